// The words and symbols that `::before` and `::after` draw.
import type { TreeNode } from '../../core/page-tree.ts';
import { colourName, parseColour, signalOf } from './colours.ts';
import { hasUnreadableSheets, styledAs } from './stylesheets.ts';
import { shareDrawn } from './text-reader.ts';
import type { Visit } from './visit.ts';

type Pseudo = '::before' | '::after';

const WORDS = /[\p{L}\p{N}]/u;
/** Ticks, stars and signs; not the arrows, bullets and separators that only ornament. */
const SYMBOLS = /^(?:(?![←-⇿─-╿▲-◅➔-➾⬅-⬇⯅-⯈])[\p{So}\p{Sc}×√%− ]\ufe0f?)+$/u;

/** Knows which elements are worth asking, since the browser must work out a whole style to answer. */
export class GeneratedContent {
  readonly #worded = new Set(styledAs('worded'));
  readonly #isBlind = hasUnreadableSheets();
  /** Under a sheet that cannot be read, elements with the markup of one that drew nothing are taken to do the same. */
  readonly #silent = new Set<string>();

  /** A shadow root has sheets of its own, which may also dress its host and what is slotted into it. */
  enter(root: ShadowRoot): void {
    for (const element of styledAs('worded', root)) this.#worded.add(element);
  }

  /** Adds to an element's content what is drawn before and after it. */
  addTo(visit: Visit): void {
    const { element, children } = visit;
    const isKnown = this.#worded.has(element);
    const markup = !isKnown && this.#isBlind ? markupOf(element) : undefined;
    if (markup === undefined ? !isKnown : this.#silent.has(markup)) return;
    const [before, after] = [contentOf(visit, '::before'), contentOf(visit, '::after')];
    if (!before && !after) return void (markup && this.#silent.add(markup));
    if (!visit.visible) return;
    if (before) children.unshift(before, ' ');
    if (after) children.push(' ', after);
    visit.worded = true;
  }
}

function markupOf(element: Element): string {
  const classes = `${element.parentElement?.getAttribute('class')} > ${element.getAttribute('class')}`;
  return `${element.localName} ${classes} ${element.getAttributeNames()}`;
}

function contentOf(visit: Visit, pseudo: Pseudo): TreeNode | undefined {
  const style = getComputedStyle(visit.element, pseudo);
  const text = drawnBy(style);
  if (WORDS.test(text)) return text;
  if (!SYMBOLS.test(text)) return undefined;
  const colour = parseColour(style.color);
  const isRating = /^(.)\1\1/u.test(text);
  const note = [isRating ? colourName(colour) : signalOf(colour), isRating && shareOf(style, visit)].filter(Boolean);
  return { kind: 'text', text, symbol: true, ...(note.length > 0 && { note: note.join(', ') }) };
}

/** A rating is often five filled stars that are cut short over five empty ones. */
function shareOf({ overflowX, width }: CSSStyleDeclaration, visit: Visit): string {
  const share = overflowX === 'visible' ? 1 : Number.parseFloat(width) / (visit.box.right - visit.box.left);
  return share < 0.98 ? `${Math.round(share * 100)}% drawn` : shareDrawn(visit);
}

function drawnBy(style: CSSStyleDeclaration): string {
  const { content } = style;
  if (!content.includes('"') || style.display === 'none' || style.visibility !== 'visible' || style.opacity === '0')
    return '';
  // What follows a slash is for screen readers.
  const [drawn = ''] = /^(?:"(?:[^"\\]|\\.)*"|[^"/])*/.exec(content.replace(/url\(".*?"\)/g, '')) ?? [];
  const strings = [...drawn.matchAll(/"((?:[^"\\]|\\.)*)"/g)].map(([, string]) => string);
  return strings.join('').replace(/\\a ?/g, ' ').replace(/\\(.)/g, '$1').trim();
}

/** The words or symbols that are drawn before or after an element. An icon font's own characters are neither. */
export function generatedText(element: Element): string {
  const texts = (['::before', '::after'] as const).map((pseudo) => drawnBy(getComputedStyle(element, pseudo)));
  return texts.find((text) => WORDS.test(text) || SYMBOLS.test(text)) ?? '';
}
