// The words, symbols and status dots that `::before`, `::after` and `::marker` draw.
import type { MarkedText, TreeNode } from '../../core/page-tree.ts';
import { colourName, parseColour, signalOf } from './colours.ts';
import { isContent } from './structure.ts';
import { hasUnreadableSheets, styledAs } from './stylesheets.ts';
import { shareDrawn, shareFilled } from './text-reader.ts';
import type { Visit } from './visit.ts';

type Pseudo = '::marker' | '::before' | '::after';

const WORDS = /[\p{L}\p{N}]/u;
/** Ticks, stars and signs; not the arrows, bullets and separators that only ornament. */
const SYMBOLS = /^(?:(?![←-⇿─-╿▲-◅➔-➾⬅-⬇⯅-⯈])[\p{So}\p{Sc}×√%− ]\ufe0f?)+$/u;

const SMALLEST_DOT = 4;
const LARGEST_DOT = 20;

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
    const marker = visit.display === 'list-item' ? contentOf(visit, '::marker') : undefined;
    const [before, after] = [contentOf(visit, '::before') ?? marker, contentOf(visit, '::after')];
    if (!before && !after) return void (markup && this.#silent.add(markup));
    if (!visit.visible) return;
    if (before) children.unshift(before, ' ');
    if (after) children.push(' ', after);
    visit.worded = [before, after].some((node) => node && isContent(node));
  }
}

function markupOf(element: Element): string {
  const classes = `${element.parentElement?.getAttribute('class')} > ${element.getAttribute('class')}`;
  return `${element.localName} ${classes} ${element.getAttributeNames()}`;
}

function contentOf(visit: Visit, pseudo: Pseudo): TreeNode | undefined {
  const style = getComputedStyle(visit.element, pseudo);
  const text = drawnBy(style);
  const node = textNodeFor(text);
  if (typeof node !== 'object') return node ?? dotOf(style);
  const colour = parseColour(style.color);
  const isRating = /^(.)\1\1/u.test(text);
  const parts = isRating ? [colourName(colour), shareFilled(style) || shareOf(style, visit)] : [signalOf(colour)];
  const note = parts.filter(Boolean).join(', ');
  return note ? { ...node, note } : node;
}

/** Nothing for text that only ornaments. */
export function textNodeFor(text: string): string | MarkedText | undefined {
  if (WORDS.test(text)) return text;
  return SYMBOLS.test(text) ? { kind: 'text', text, symbol: true } : undefined;
}

function dotOf(style: CSSStyleDeclaration): MarkedText | undefined {
  const colour = style.content === '""' && isDrawn(style) && signalOf(parseColour(style.backgroundColor));
  if (!colour) return undefined;
  const size = Number.parseFloat(style.width);
  const isDot = size >= SMALLEST_DOT && size <= LARGEST_DOT && style.width === style.height;
  return isDot ? { kind: 'text', text: '', note: `${colour} dot` } : undefined;
}

/** A rating is often five filled stars that are cut short over five empty ones. */
function shareOf({ overflowX, width }: CSSStyleDeclaration, visit: Visit): string {
  const share = overflowX === 'visible' ? 1 : Number.parseFloat(width) / (visit.box.right - visit.box.left);
  return share < 0.98 ? `${Math.round(share * 100)}% drawn` : shareDrawn(visit);
}

function isDrawn({ display, visibility, opacity }: CSSStyleDeclaration): boolean {
  return display !== 'none' && visibility === 'visible' && opacity !== '0';
}

function drawnBy(style: CSSStyleDeclaration): string {
  const { content } = style;
  if (!/"|counter\(/.test(content) || !isDrawn(style)) return '';
  // The browser does not tell a counter's value, which is known only where the same rule sets it.
  const counted = content.replace(/"(?:[^"\\]|\\.)*"|counters?\(([\w-]+)[^)]*\)/g, (found, name?: string) => {
    if (!name) return found;
    const [set, value] = style.counterIncrement === 'none' ? style.counterReset.split(' ') : [];
    return `"${set === name ? value : '?'}"`;
  });
  return stringsIn(counted);
}

/** The strings in a CSS value, joined. What follows a slash is for screen readers. */
export function stringsIn(value: string): string {
  if (!value.includes('"')) return '';
  const [drawn = ''] = /^(?:"(?:[^"\\]|\\.)*"|[^"/])*/.exec(value.replace(/url\(".*?"\)/g, '')) ?? [];
  const strings = [...drawn.matchAll(/"((?:[^"\\]|\\.)*)"/g)].map(([, string]) => string);
  return strings.join('').replace(/\\a ?/g, ' ').replace(/\\(.)/g, '$1').trim();
}

/** What a style sheet draws on an element besides words, such as a font's icon or a tick made of borders. */
export function ornamentOf(element: Element): { drawing: string; colour: string } | undefined {
  for (const pseudo of ['::before', '::after'] as const) {
    const style = getComputedStyle(element, pseudo);
    const { content } = style;
    if (content === 'none' || !isDrawn(style) || dotOf(style) || textNodeFor(drawnBy(style))) continue;
    const image = /url\(.*/.exec(content + style.backgroundImage + style.maskImage)?.[0];
    if (image || /\p{Co}/u.test(content)) return { drawing: image ?? content, colour: style.color };
    const { borderWidth, borderBottomColor, backgroundColor, width } = style;
    const isShape =
      Number.parseFloat(width) <= LARGEST_DOT && (borderWidth !== '0px' || parseColour(backgroundColor)[3]);
    if (isShape) return { drawing: borderWidth + backgroundColor, colour: borderBottomColor };
  }
  const { backgroundImage, listStyleImage } = getComputedStyle(element);
  const image = /url\(.*/.exec(backgroundImage + listStyleImage)?.[0];
  return image ? { drawing: image, colour: 'transparent' } : undefined;
}

/** The words or symbols that are drawn before or after an element. An icon font's own characters are neither. */
export function generatedText(element: Element): string {
  const texts = (['::before', '::after'] as const).map((pseudo) => drawnBy(getComputedStyle(element, pseudo)));
  return texts.find((text) => WORDS.test(text) || SYMBOLS.test(text)) ?? '';
}
