// Reads text as it is drawn: with its indentation, the seams between its pieces, and the marks that change its meaning.
import type { Mark, TreeNode } from '../../core/page-tree.ts';
import { blend, colourDistance, colourName, hueOf, parseColour, signalOf } from './colours.ts';
import { checked } from './facts.ts';
import { type Style, styleOf } from './measures.ts';
import { CONTROL_ROLES } from './roles.ts';
import { isContent, isElement } from './structure.ts';
import { backdropOf } from './visibility.ts';
import type { Visit } from './visit.ts';

/** Longer text in a colour is the page's own style, and no signal. */
const LONGEST_SIGNAL = 200;
const FAINTEST_BADGE = 0.18;
const UNUSUAL_SPACE = /\s\s|[^\S ]/;
const ENDS_WORD = /[\p{L}\p{N}%]/u;
const STARTS_WORD = /^[-+−]?[\p{L}\p{N}\p{Sc}]/u;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}]/u;

/** Is given a walk's text in order. All that it remembers is how the current line ends. */
export class TextReader {
  readonly #selection = selectedRange();
  readonly #pageHue = hueOf(parseColour(styleOf(document.body ?? document.documentElement).color));
  /** The text that the next piece would run on from. */
  #last: Text | undefined;
  #atLineStart = true;
  #afterSpace = false;

  /** What all of its reading depends on. */
  get setting(): unknown[] {
    const { startContainer, startOffset, endContainer, endOffset } = this.#selection ?? {};
    return [this.#pageHue, startContainer, startOffset, endContainer, endOffset];
  }

  /** What follows is apart from what came before, and with `newLine` it starts a line. */
  separate(newLine: boolean): void {
    this.#last = undefined;
    this.#atLineStart ||= newLine;
    this.#afterSpace &&= !newLine;
  }

  /** For a text node that has only white space. */
  addSpace(data: string, parent: Visit): void {
    this.#last = undefined;
    const matters = data.includes('\u00a0') || ((data !== ' ' || this.#atLineStart) && parent.keeps !== 'nothing');
    if (matters) parent.children.push(this.#spaced(data, parent));
    else if (parent.children.length || parent.flows) parent.children.push(' ');
  }

  /** Returns how many characters it added, which is at most `room`. */
  addText(node: Text, parent: Visit, room: number): number {
    const data = parent.isMasked ? node.data.replace(/\S/g, '•') : node.data;
    const seam = this.#last && runsOn(this.#last, node) && seamBetween(this.#last, node);
    if (seam) {
      parent.children.push(seam);
      parent.markReworded();
    }
    this.#last = node;
    const mark = this.#markOf(node, parent);
    const [start, end] = this.#selectedPart(node);
    let added = 0;
    const add = (piece: string, pieceMark: Mark | undefined): void => {
      const text = this.#spaced(piece, parent).slice(0, room - added);
      added += text.length;
      if (text) parent.children.push(pieceMark ? { kind: 'text', text, ...pieceMark } : text);
    };
    if (start === end) add(data, mark);
    else {
      add(data.slice(0, start), mark);
      add(data.slice(start, end), { ...mark, selected: true });
      add(data.slice(end), mark);
    }
    return added;
  }

  /** Indentation is written in no-break spaces, which tells it from the space that a page's source leaves about. */
  #spaced(data: string, parent: Visit): string {
    if (!data) return '';
    const startsLine = this.#atLineStart;
    const isPlain = !UNUSUAL_SPACE.test(data) && !(startsLine && data[0] === ' ');
    let text = isPlain ? data : spacedAs(parent.keeps, data, startsLine);
    // Code is also indented after a prompt or a line number.
    if (!isPlain && parent.inCode && parent.keeps === 'spaces') text = keepGaps(text, this.#afterSpace);
    this.#afterSpace = data.endsWith(' ');
    if (!isPlain && text.includes('\n')) this.#atLineStart = !text.slice(text.lastIndexOf('\n')).trim();
    else if (startsLine) this.#atLineStart = !text.trim();
    return text;
  }

  #markOf(node: Text, parent: Visit): Mark | undefined {
    const note = parent.isPlainText && node.length <= LONGEST_SIGNAL ? this.#paintOf(node, parent) : '';
    if (parent.struck) return note ? { struck: true, note } : { struck: true };
    return note ? { note } : undefined;
  }

  #paintOf(node: Text, parent: Visit): string {
    const ink = parseColour(parent.ink);
    // A row of stars says what it does by its colours, and by how much of it is drawn.
    if (/^\s*\p{So}[\p{So}\s]*$/u.test(node.data) && !/\p{Emoji_Presentation}|[©®™°]/u.test(node.data)) {
      const colour = parent.ink === parent.parent?.ink ? signalOf(ink) : colourName(ink);
      return [colour, shareFilled(parent.style) || shareDrawn(parent)].filter(Boolean).join(', ');
    }
    const ground = groundOf(parent);
    if (ground) return `on ${ground}`;
    const hue = hueOf(ink);
    if (!hue || hue === this.#pageHue) return '';
    // Any other hue is the page's own, unless it sets a few words apart within their line.
    return signalOf(ink) || (parent.flows && hue !== hueOf(parseColour(parent.parent?.ink ?? parent.ink)) ? hue : '');
  }

  #selectedPart(node: Text): [number, number] {
    const range = this.#selection;
    if (!range?.intersectsNode(node)) return [0, 0];
    return [
      node === range.startContainer ? range.startOffset : 0,
      node === range.endContainer ? range.endOffset : node.length,
    ];
  }
}

/** Turns an element's text round, if it is forced to run from right to left and is not written that way. */
export function reverseOverridden(visit: Visit): void {
  const { children, element, tag, style } = visit;
  if (!children.length || (tag !== 'bdo' && !element.hasAttributes()) || children.some(isElement)) return;
  if (style.direction !== 'rtl' || !style.unicodeBidi.endsWith('override')) return;
  if (RIGHT_TO_LEFT.test(element.textContent ?? '')) return;
  const backwards = (text: string): string => [...text].reverse().join('');
  const turned = (node: TreeNode): TreeNode =>
    typeof node === 'string' ? backwards(node) : isElement(node) ? node : { ...node, text: backwards(node.text) };
  children.splice(0, children.length, ...children.map(turned).reverse());
  visit.markReworded();
}

/** Says so once for each blurred line, cell or control, or after the words, where only they are blurred. */
export function noteBlur({ blurred, children, ownsLines, parent, role }: Visit): void {
  if (!blurred || (parent?.blurred && !ownsLines && !CONTROL_ROLES.has(role))) return;
  const hasWords = children.some((child) => !isElement(child) && isContent(child));
  if (hasWords) children.push({ kind: 'text', text: '', note: 'blurred' });
}

/** The colour of an element's own fill, where that is a signal, or is strong and makes a badge of it. */
function groundOf({ background, display, tag, element, parent }: Visit): string {
  const fill = parseColour(background);
  if (!fill[3]) return '';
  const isBadge = display.startsWith('inline') || (tag === 'td' && element.hasAttributes());
  const backdrop = isBadge ? blend(parseColour(backdropOf(parent?.element ?? null))) : undefined;
  const isStrong = backdrop && colourDistance(blend(fill, backdrop), backdrop) > FAINTEST_BADGE;
  return signalOf(fill) || (isStrong ? hueOf(fill) || colourName(fill) : '');
}

function selectedRange(): Range | undefined {
  const selection = getSelection();
  return selection?.rangeCount && !selection.isCollapsed ? selection.getRangeAt(0) : undefined;
}

function spacedAs(keeps: Visit['keeps'], data: string, startsLine: boolean): string {
  if (keeps === 'lines') return data.replace(/[^\S\n]+/g, ' ');
  if (keeps === 'nothing') {
    const indent = startsLine && data.includes('\u00a0\u00a0') ? /^[ \n\t]*(\u00a0{2,})/.exec(data) : null;
    return (indent?.[1] ?? '') + data.slice(indent?.[0].length).replace(/\s+/g, ' ');
  }
  return data
    .replaceAll('\u00a0', ' ')
    .replace(startsLine ? /^[ \t]+/gm : /(?<=\n)[ \t]+/g, (indent) => indent.replaceAll(' ', '\u00a0'));
}

/** Each gap starts with one plain space, as no indentation does. */
function keepGaps(text: string, afterSpace: boolean): string {
  return text.replace(afterSpace ? /^ +|(?<= ) /g : /(?<= ) /g, (spaces) => '\u00a0'.repeat(spaces.length));
}

/** Such as `60% drawn`, for symbols that a narrower box cuts short. */
export function shareDrawn(visit: Visit): string {
  const holder = [visit, visit.parent].find((each) => each && each.innerClip !== each.clip)?.element;
  const share = holder ? checked(() => holder.clientWidth / holder.scrollWidth) : 1;
  return share < 0.98 ? `${Math.round(share * 100)}% drawn` : '';
}

/** Such as `60% filled`, for symbols that are painted with a gradient. */
export function shareFilled({ backgroundClip, backgroundImage }: Style): string {
  const stop = backgroundClip === 'text' && /\) (?!0%)([\d.]+)%/.exec(backgroundImage)?.[1];
  return stop ? `${Math.round(Number(stop))}% filled` : '';
}

/** Words seldom meet across an element's edge, so these few can be measured. */
function runsOn(before: Text, after: Text): boolean {
  return (
    ENDS_WORD.test(before.data.at(-1) ?? '') && STARTS_WORD.test(after.data) && before.parentNode !== after.parentNode
  );
}

/**
 * What goes between two pieces, by how they are drawn: `^` before a raised figure, `_` before a lowered one, a space, or
 * nothing. Pieces `inBoxes` of their own are apart unless they are seen to meet.
 */
export function seamBetween(before: Text, after: Text, inBoxes = false): string {
  return checked(() => measuredSeam(before, after, inBoxes));
}

function measuredSeam(before: Text, after: Text, inBoxes: boolean): string {
  const [ending, start] = [before.data.trimEnd(), after.data.trimStart()];
  const [a, b] = [boxOfCharacter(before, ending.length - 1), boxOfCharacter(after, after.length - start.length)];
  const endsInDigit = /\d$/.test(ending);
  const startsWithDigit = /^[-+−]?\d/.test(start);
  if (inBoxes && (b.top >= a.bottom - 1 || a.top >= b.bottom - 1 || b.left < a.left)) return ' ';
  if (!a.height || !b.height) return '';
  if (b.top >= a.bottom - 1) return endsInDigit || startsWithDigit ? ' ' : '';
  // On one baseline, a smaller font ends higher by its smaller descent.
  const lift = (a.bottom - b.bottom - 0.22 * (a.height - b.height)) / Math.max(a.height, b.height);
  const gap = Math.max(b.left - a.right, a.left - b.right) / a.height;
  const isRaised = startsWithDigit && lift > 0.1 && b.height <= a.height;
  // Cents in a box of their own are often given a little room.
  if (gap > (inBoxes && isRaised && endsInDigit ? 0.3 : 0.15)) return ' ';
  if (isRaised) return '^';
  if (startsWithDigit && endsInDigit && lift < -0.1 && b.height <= a.height) return '_';
  const isResized = Math.abs(a.height - b.height) > 1;
  return endsInDigit && isResized && (startsWithDigit || lift < -0.1) ? ' ' : '';
}

function boxOfCharacter(node: Text, offset: number): DOMRect {
  const range = document.createRange();
  range.setStart(node, offset);
  range.setEnd(node, offset + 1);
  return range.getBoundingClientRect();
}
