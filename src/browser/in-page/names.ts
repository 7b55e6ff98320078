// Names as a person would give them: the accessible-name algorithm, then what else is on screen.
import { squash } from '../../core/text.ts';
import { fact } from './facts.ts';
import { childrenOf, descendants, elementsIn, lineage, parentOf } from './flat-tree.ts';
import { formulaText } from './formulas.ts';
import { generatedText } from './generated-content.ts';
import { styleOf } from './measures.ts';
import { isNativeField } from './roles.ts';
import { hasVisibleText, isDrawn, overlaps } from './visibility.ts';

/** `element.labels` searches the document on every call, which is quadratic on a long table. */
export const labelsOf = fact(
  (control: Element): HTMLLabelElement[] => labelsIn(control.getRootNode() as Document | ShadowRoot).get(control) ?? [],
);

const labelsIn = fact((root: Document | ShadowRoot) => {
  const byControl = new Map<Element | null, HTMLLabelElement[]>();
  for (const label of root.querySelectorAll('label')) {
    const control = controlOf(label);
    byControl.get(control)?.push(label) ?? byControl.set(control, [label]);
  }
  return byControl;
});

export const controlOf = fact((label: HTMLLabelElement) => label.control);

export function referenced(element: Element, attribute: string): Element[] {
  const ids = element.getAttribute(attribute);
  if (!ids) return [];
  const root = element.getRootNode() as Document | ShadowRoot;
  return ids.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
}

/** The name that the page gives outright, through ARIA. */
export function ariaName(element: Element): string {
  const name = element.hasAttribute('aria-labelledby') && labelledName(element);
  return name || (element.hasAttribute('aria-label') ? squash(element.getAttribute('aria-label') ?? '') : '');
}

const labelledName = fact((element: Element): string => {
  const labels = referenced(element, 'aria-labelledby');
  return squash(labels.map((label) => label.getAttribute('aria-label') ?? spokenText(label)).join(' '));
});

export const labelName = fact((field: Element): string => squash(labelsOf(field).map(spokenText).join(' ')));

/** What a screen reader would say for the content, less any text that is merely painted invisible. */
export function spokenText(element: Element): string {
  // Of MathML's elements, only the tokens have text of their own.
  if (element instanceof MathMLElement && !/^m(i|n|o|s|text)$/.test(element.localName))
    return formulaText(element, [...element.children].map(spokenPart));
  let text = '';
  for (const child of childrenOf(element)) {
    if (child instanceof Text) {
      if (!child.data.trim() || hasVisibleText(element)) text += child.data;
    } else if (child instanceof Element) text += spokenPart(child);
  }
  return text;
}

function spokenPart(element: Element): string {
  if (isNativeField(element) || UNSPOKEN.test(element.localName)) return '';
  const { display, opacity } = styleOf(element);
  if (display === 'none' || opacity === '0') return '';
  const part = element.getAttribute('aria-label') ?? element.getAttribute('alt') ?? spokenText(element);
  return display === 'inline' || display === 'contents' ? part : ` ${part} `;
}

const UNSPOKEN = /^(script|style|title|desc)$/;
const TOOLTIPS = [
  'title',
  'data-tooltip',
  'data-tip',
  'data-title',
  'data-original-title',
  'data-bs-original-title',
  'data-bs-title',
  'data-tippy-content',
  'data-tooltip-content',
];

export function tooltipOf(element: Element): string {
  for (const attribute of TOOLTIPS) {
    const text = element.getAttribute(attribute);
    if (text) return squash(text);
  }
  return '';
}

const MOST_ICON_PARTS = 12;

/** For a control that shows no words: screen-reader text, a tooltip on it or its icon, then the icon's own name. */
export const iconName = fact((control: Element): string => {
  const parts = [control];
  for (const node of descendants(control)) {
    if (node instanceof Element && parts.push(node) > MOST_ICON_PARTS) break;
  }
  const first = (read: (part: Element) => string): string => {
    for (const part of parts) {
      const name = read(part);
      if (name) return name;
    }
    return '';
  };
  return (
    squash(spokenText(control)) ||
    first((part) => (part.localName === 'title' ? squash(part.textContent ?? '') : tooltipOf(part))) ||
    first(iconWord) ||
    first(generatedText) ||
    plainWords(control)
  );
});

const ICON_CLASS =
  /(?:^|\s)(?:fa|bi|mdi|ti|ri|la|pi|ion|icon|glyphicon|octicon|lucide|feather|ui-icon|i)[-_]+([a-z][\w-]*)|(?:^|\s)([a-z][\w-]*?)[-_]icon(?=\s|$)/g;
const ICON_STYLE =
  /^(solid|regular|light|thin|brands|duotone|fw|xs|sm|md|lg|xl|spin|only|button|btn|svg|ui|nav|left|right)$/;

export function iconWord(part: Element): string {
  for (const match of (part.getAttribute('class') ?? '').matchAll(ICON_CLASS)) {
    const word = match[1] ?? match[2] ?? '';
    if (!ICON_STYLE.test(word)) return spaced(word);
  }
  const source =
    part.getAttribute('data-icon') ??
    (part.localName === 'use' ? (part as SVGUseElement).href.baseVal : part.getAttribute('src'));
  if (!source || source.startsWith('data:')) return '';
  return spaced(/([\w-]+)(\.\w+)?(\?.*)?$/.exec(source)?.[1]?.replace(/^icon[-_]/, '') ?? '');
}

/** The developer's own word for the element, where it reads like one. */
export function plainWords(element: Element): string {
  const candidates = [element.getAttribute('name'), element.getAttribute('id'), ...[...element.classList].reverse()];
  const readable = (word: string | null): boolean =>
    /^[a-z][a-z_-]{2,30}$/i.test(word ?? '') && !/^(btn(?!-close)|form-control|active|input)\b/.test(word ?? '');
  return spaced(candidates.find(readable) ?? '');
}

function spaced(identifier: string): string {
  return squash(identifier.replace(/([a-z])([A-Z])/g, '$1 $2').replace(/[-_]+/g, ' ')).toLowerCase();
}

const LONGEST_CAPTION = 60;

const overlays = new WeakMap<Element, string>();

/** A placeholder or a floating label that the page lays over a field. It is remembered, since typing takes it away. */
export const overlaidText = fact((field: Element): string => {
  const box = field.getBoundingClientRect();
  const isOver = (other: Element): boolean => {
    const over = other.getBoundingClientRect();
    const isApart = !other.contains(field) && !other.matches(OTHER_CONTROLS) && !other.querySelector(OTHER_CONTROLS);
    return isApart && over.height <= box.height + 24 && overlaps(over, box) && isDrawn(other);
  };
  const wrappers = [...lineage(field)].slice(1, 4);
  const neighbours = wrappers.flatMap((wrapper) => (wrapper.childElementCount < 6 ? [...elementsIn(wrapper)] : []));
  const overlay = neighbours.find((other) => isOver(other) && spokenText(other).trim());
  const text = overlay ? squash(spokenText(overlay)) : '';
  if (/\p{L}{2}/u.test(text) && text.length <= LONGEST_CAPTION && !overlays.has(field)) overlays.set(field, text);
  return overlays.get(field) ?? '';
});

/**
 * The caption that a person reads as the field's label: the text before it, or after it for a tick box. It is looked
 * for no further out than the elements that match `bounds`.
 */
export function nearbyText(field: Element, after: boolean, bounds = 'body,tr,li,form'): string {
  const step = (node: Node): Node | null => (after ? node.nextSibling : node.previousSibling);
  let at: Element | null = field;
  for (let depth = 0; at && depth < 3 && !at.matches(bounds); depth++, at = parentOf(at)) {
    for (let node = step(at); node; node = step(node)) {
      if (node instanceof Element) {
        if (!isDrawn(node)) continue;
        if (node.matches(OTHER_CONTROLS) || node.querySelector(OTHER_CONTROLS)) return '';
      } else if (!(node instanceof Text && node.parentElement && hasVisibleText(node.parentElement))) continue;
      const text = squash(node instanceof Element ? spokenText(node) : node.data);
      // Such as an editor's line numbers.
      if (/^\d+( \d+)+$/.test(text)) continue;
      if (text) return text.length <= LONGEST_CAPTION ? text.replace(/\s*:$/, '') : '';
    }
  }
  return '';
}

const OTHER_CONTROLS = 'input:not([type=hidden]),select,textarea,button,a[href],h1,[aria-haspopup],[aria-expanded]';
