// The words, symbols and status dots that `::before`, `::after` and `::marker` draw.
import { numeral } from '../../core/numerals.ts';
import type { MarkedText, TreeNode } from '../../core/page-tree.ts';
import { colourName, parseColour, signalOf } from './colours.ts';
import type { Counters } from './counters.ts';
import { type Pseudo, type Style, styleOf } from './measures.ts';
import { isContent } from './structure.ts';
import { shareDrawn, shareFilled } from './text-reader.ts';
import { isStyledToShow } from './visibility.ts';
import type { Visit } from './visit.ts';

const WORDS = /[\p{L}\p{N}]/u;
/** Ticks, stars and signs; not the arrows, bullets and separators that only ornament. */
const SYMBOLS = /^(?:(?![←-⇿─-╿▲-◅➔-➾⬅-⬇⯅-⯈])[\p{So}\p{Sc}×√%− ]\ufe0f?)+$/u;

const SMALLEST_DOT = 4;
const LARGEST_DOT = 20;

/** The styles of those of an element's pseudo-elements that have content. */
export type Pseudos = Array<[Pseudo, Style]>;

const PSEUDOS: Pseudo[] = ['::before', '::after'];
const ITEM_PSEUDOS: Pseudo[] = [...PSEUDOS, '::marker'];

export function pseudosOf({ element, display }: Visit): Pseudos {
  const found: Pseudos = [];
  for (const pseudo of display === 'list-item' ? ITEM_PSEUDOS : PSEUDOS) {
    const style = styleOf(element, pseudo);
    const { content } = style;
    if (content !== 'none' && content !== 'normal') found.push([pseudo, style]);
  }
  return found;
}

/** Adds to an element's content what is drawn before and after it. */
export function addGeneratedContent(visit: Visit, pseudos: Pseudos, counters: Counters): void {
  const drawn = new Map(pseudos.map(([pseudo, style]) => [pseudo, contentOf(visit, pseudo, style, counters)]));
  const [before, after] = [drawn.get('::before') ?? drawn.get('::marker'), drawn.get('::after')];
  if ((!before && !after) || !visit.visible) return;
  if (before) visit.children.unshift(before, ' ');
  if (after) visit.children.push(' ', after);
  visit.worded = [before, after].some((node) => node && isContent(node));
}

function contentOf(visit: Visit, pseudo: Pseudo, style: Style, counters: Counters): TreeNode | undefined {
  const text = lineInWindow(style, visit) ?? drawnBy(style, (name) => counters.valuesAt(visit.element, pseudo, name));
  const node = textNodeFor(text);
  if (typeof node !== 'object') return node ?? dotOf(style);
  const colour = parseColour(style.color);
  const isRating = /^(.)\1\1/u.test(text);
  const parts = isRating ? [colourName(colour), shareFilled(style) || shareOf(style, visit)] : [signalOf(colour)];
  const note = parts.filter(Boolean).join(', ');
  return note ? { ...node, note } : node;
}

/** A rolling number is a column of every value, moved up until one shows through the element. */
function lineInWindow(style: Style, visit: Visit): string | undefined {
  const { content } = style;
  if (!content.includes('\\a ') || visit.style.overflowY === 'visible') return undefined;
  const { top, transform, height } = style;
  const lines = content.split('\\a ').filter((line) => WORDS.test(line));
  const window = visit.box.bottom - visit.box.top;
  const lineHeight = Number.parseFloat(height) / lines.length || window;
  if (lines.length < 3 || window > 1.5 * lineHeight) return undefined;
  const lift = -((Number.parseFloat(top) || 0) + new DOMMatrix(transform).f);
  return lines[Math.round(lift / lineHeight)]?.replaceAll('"', '').trim();
}

/** Nothing for text that only ornaments. */
export function textNodeFor(text: string): string | MarkedText | undefined {
  if (WORDS.test(text)) return text;
  return SYMBOLS.test(text) ? { kind: 'text', text, symbol: true } : undefined;
}

function dotOf(style: Style): MarkedText | undefined {
  const colour = style.content === '""' && isStyledToShow(style) && signalOf(parseColour(style.backgroundColor));
  if (!colour) return undefined;
  const size = Number.parseFloat(style.width);
  const isDot = size >= SMALLEST_DOT && size <= LARGEST_DOT && style.width === style.height;
  return isDot ? { kind: 'text', text: '', note: `${colour} dot` } : undefined;
}

/** A rating is often five filled stars that are cut short over five empty ones. */
function shareOf({ overflowX, width }: Style, visit: Visit): string {
  const share = overflowX === 'visible' ? 1 : Number.parseFloat(width) / (visit.box.right - visit.box.left);
  return share < 0.98 ? `${Math.round(share * 100)}% drawn` : shareDrawn(visit);
}

const STRING_OR_COUNTER = /"(?:[^"\\]|\\.)*"|counters?\(([\w-]+)(?:, "([^"]*)")?(?:, ([\w-]+))?\)/g;

function drawnBy(style: Style, valuesOf?: (counter: string) => number[] | undefined): string {
  const { content } = style;
  if (!/"|counter\(/.test(content) || !isStyledToShow(style)) return '';
  const counted = content.replace(STRING_OR_COUNTER, (found, name?: string, between?: string, type?: string) => {
    if (!name) return found;
    // A rule that sets the counter that it draws needs no counting.
    const [set, value] =
      style.counterIncrement === 'none' && between === undefined ? style.counterReset.split(' ') : [];
    const numerals = (set === name ? [Number(value)] : valuesOf?.(name))?.map((each) => numeral(each, type)) ?? ['?'];
    return `"${between === undefined ? numerals.at(-1) : numerals.join(between)}"`;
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
    const style = styleOf(element, pseudo);
    const { content } = style;
    if (content === 'none' || !isStyledToShow(style) || dotOf(style) || textNodeFor(drawnBy(style))) continue;
    const image = /url\(.*/.exec(content + style.backgroundImage + style.maskImage)?.[0];
    if (image || /\p{Co}/u.test(content)) return { drawing: image ?? content, colour: style.color };
    const { borderWidth, borderBottomColor, backgroundColor, width } = style;
    const isShape =
      Number.parseFloat(width) <= LARGEST_DOT && (borderWidth !== '0px' || parseColour(backgroundColor)[3]);
    if (isShape) return { drawing: borderWidth + backgroundColor, colour: borderBottomColor };
  }
  const { backgroundImage, listStyleImage } = styleOf(element);
  const image = /url\(.*/.exec(backgroundImage + listStyleImage)?.[0];
  return image ? { drawing: image, colour: 'transparent' } : undefined;
}

/** The words or symbols that are drawn before or after an element. An icon font's own characters are neither. */
export function generatedText(element: Element): string {
  const texts = (['::before', '::after'] as const).map((pseudo) => drawnBy(styleOf(element, pseudo)));
  return texts.find((text) => WORDS.test(text) || SYMBOLS.test(text)) ?? '';
}
