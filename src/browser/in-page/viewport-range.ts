// On a large page the walk covers only a range around the viewport, so that its cost stays nearly flat.
import type { Heading } from '../../core/page-tree.ts';
import { squash } from '../../core/text.ts';
import { elementAt, elementsIn, focused, lineage } from './flat-tree.ts';
import type { Box } from './measures.ts';
import { spokenText } from './names.ts';
import { selectWatching } from './selector-cache.ts';
import { fixedSelectors } from './stylesheets.ts';
import { isDrawn } from './visibility.ts';

/** Pixels between a box and the viewport: negative above it. */
export function distanceOf(box: Box, viewportHeight: number): number {
  if (box.bottom < 0) return Math.floor(box.bottom);
  return box.top > viewportHeight ? Math.ceil(box.top - viewportHeight) : 0;
}

function inDocumentOrder(a: Node, b: Node): number {
  return a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
}

const LONG_LIST = 48;

export class ViewportRange {
  readonly skipped = { above: false, below: false };
  readonly #top: number;
  readonly #bottom: number;
  readonly #pinned: Set<Element>;

  /** `pinned` elements are entered wherever their box lies. */
  constructor(reach: number, pinned: Set<Element>) {
    this.#top = -reach / 2;
    this.#bottom = innerHeight + reach;
    this.#pinned = pinned;
  }

  pins(element: Element): boolean {
    return this.#pinned.has(element);
  }

  excludes(element: Element, box: Box): boolean {
    if (this.#pinned.has(element)) return false;
    if (box.top > this.#bottom) this.skipped.below = true;
    else if (box.bottom < this.#top && box.top + element.scrollHeight < this.#top) this.skipped.above = true;
    else return false;
    return true;
  }

  /** For a long list laid out top to bottom, the children in the range, found by bisection. */
  childrenOf(parent: Element): Node[] | undefined {
    const count = parent.childElementCount;
    if (count < LONG_LIST) return undefined;
    const children = elementsIn(parent);
    // A child without a box takes the position of the next that has one.
    const topOf = (index: number): number => {
      for (let at = index; at < count; at++) {
        const box = children[at]?.getBoundingClientRect();
        if (box?.height) return box.top;
      }
      return Number.POSITIVE_INFINITY;
    };
    const samples = Array.from({ length: 12 }, (_, step) => topOf(Math.floor((step * (count - 1)) / 12)));
    if (samples.some((top, step) => top < (samples[step - 1] ?? top))) return undefined;

    const firstBelow = (y: number): number => {
      let [low, high] = [0, count];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (topOf(middle) < y) low = middle + 1;
        else high = middle;
      }
      return low;
    };
    const start = Math.max(0, firstBelow(this.#top) - 1);
    const end = firstBelow(this.#bottom);
    this.skipped.above ||= start > 0;
    this.skipped.below ||= topOf(end) < Number.POSITIVE_INFINITY;

    const nodes: Node[] = [];
    const stop = children[end] ?? null;
    const first = start ? children.item(start) : parent.firstChild;
    for (let node = first; node && node !== stop; node = node.nextSibling) nodes.push(node);
    const strays = [...this.#pinned].filter((element) => element.parentNode === parent && !nodes.includes(element));
    strays.sort(inDocumentOrder);
    return [...nodes, ...strays];
  }
}

/**
 * What is on screen although its ancestors are not: fixed bars, toasts and dialogs. They are found by the rules that
 * position them, and by hit testing.
 */
export function pinnedElements(): Set<Element> {
  const selectors = [...fixedSelectors(), 'dialog', '[popover]', '[style*=fixed]'];
  const found: Array<Element | null> = [focused(), ...selectors.flatMap(selectWatching)];
  const spots = [
    [0.5, 0.5],
    [0.5, 0.03],
    [0.5, 0.97],
    [0.97, 0.95],
  ] as const;
  for (const [x, y] of spots) found.push(elementAt(x * innerWidth, y * innerHeight));
  return new Set(found.flatMap((element) => (element ? [...lineage(element)] : [])));
}

const MOST_HEADINGS = 60;

const titles = new WeakMap<Element, { written: string | null; spoken: string }>();

/** Worked out again only when the heading's words change. */
function titleOf(heading: Element): string {
  let title = titles.get(heading);
  if (title?.written !== heading.textContent) {
    title = { written: heading.textContent, spoken: squash(spokenText(heading)) };
    titles.set(heading, title);
  }
  return title.spoken;
}

export function outline(): Heading[] {
  const all = ['h1', 'h2', 'h3'].flatMap(selectWatching);
  all.sort(inDocumentOrder);
  const major = all.length > MOST_HEADINGS ? all.filter((heading) => heading.localName !== 'h3') : all;
  const stride = Math.ceil(major.length / MOST_HEADINGS);
  return major
    .filter((heading, index) => index % stride === 0 && isDrawn(heading))
    .map((heading) => ({
      text: titleOf(heading),
      away: distanceOf(heading.getBoundingClientRect(), innerHeight),
    }));
}
