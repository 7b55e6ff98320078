// A field that was given a secret shows a stand-in, so that it gives nothing away even if it cuts or reformats the value.
import { rememberingFacts } from './facts.ts';
import { fieldOf } from './fields.ts';
import { descendants, focused, lineage } from './flat-tree.ts';
import type { Box } from './measures.ts';
import { labelsOf } from './names.ts';
import { elementOf, findElement, setStandIn, standIns } from './registry.ts';
import { overlaps, viewportBox } from './visibility.ts';

export function conceal(key: number, standIn: string): void {
  setStandIn(elementOf(key), standIn);
}

/** For a field whose secret has been typed over. */
export function unconceal(key: number): void {
  const field = findElement(key);
  if (field) setStandIn(field, undefined);
}

/** Conceals whichever field has the focus. Returns false when the next key would go to another document. */
export function concealFocused(standIn: string): boolean {
  const field = focused();
  if (!field || !document.hasFocus() || field.matches('iframe,frame,object,embed')) return false;
  if (field !== document.body || field.isContentEditable) setStandIn(field, standIn);
  return true;
}

/** Unlike its address, this is right for a blank or a sandboxed frame too. */
export function documentOrigin(): string {
  return origin;
}

/** The text that a key or a drag could copy or alter: a field's, and all that a selection cuts into. */
export function textWithinReach(key?: number): string {
  const field = key === undefined ? undefined : fieldOf(key);
  const own = field && (standIns.get(elementOf(field.key)) ?? field.value);
  const selection = getSelection();
  const around = selection?.toString() ? selection.getRangeAt(0).commonAncestorContainer : undefined;
  const block = around && [...lineage(around)].find((at) => getComputedStyle(at).display !== 'inline');
  return `${own ?? ''}\n${block?.innerText ?? ''}`;
}

/**
 * The values of the attributes that a selector names, which it could guess at letter by letter. The browser's own
 * parser undoes any escapes and comments first.
 */
export function valuesTestedBy(selector: string): string[] {
  const sheet = new CSSStyleSheet();
  // Only a selector that is whole can be read back. `matches` would close its brackets for it.
  sheet.replaceSync(`${selector}{}`);
  const [rule] = sheet.cssRules;
  const plain = rule instanceof CSSStyleRule ? rule.selectorText.toLowerCase() : undefined;
  const isTested = (name: string): boolean =>
    plain === undefined || ['[', '|'].some((before) => plain.includes(before + CSS.escape(name.toLowerCase())));
  if (plain?.includes('[') === false) return [];
  return [...descendants(document.documentElement), document.documentElement].flatMap((node) => {
    if (!(node instanceof Element)) return [];
    const values = [...node.attributes].filter(({ localName }) => isTested(localName)).map(({ value }) => value);
    const standIn = standIns.get(node);
    // A field may hold only a part of its secret, and copy that to an attribute at any time.
    const isMirrored = standIn && (isTested('value') || ('value' in node && values.includes(String(node.value))));
    return isMirrored ? [standIn] : values;
  });
}

/** All that each element draws text in: its box, what overflows that, and its labels. */
export function maskBoxes(keys: number[]): Box[] {
  const elements = keys.flatMap((key) => findElement(key) ?? []);
  const range = document.createRange();
  return rememberingFacts(() => elements.flatMap((element) => [element, ...labelsOf(element)]))
    .flatMap((surface) => {
      range.selectNodeContents(surface);
      return [surface.getBoundingClientRect(), range.getBoundingClientRect()];
    })
    .filter((box) => overlaps(box, viewportBox()))
    .map(({ left, top, right, bottom }) => ({ left, top, right, bottom }));
}
