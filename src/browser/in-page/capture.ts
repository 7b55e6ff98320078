import type { DocumentTree, TreeNode, WalkOptions } from '../../core/page-tree.ts';
import { countSuspects } from './closed-shadow-hosts.ts';
import { lineage } from './flat-tree.ts';
import { markCovered } from './occlusion.ts';
import { busySigns } from './readiness.ts';
import { elementOf } from './registry.ts';
import { addOffsets, windowScrollRoom } from './scrolling.ts';
import { outline, pinnedElements, ViewportRange } from './viewport-range.ts';
import type { Visit } from './visit.ts';
import { Walk } from './walk.ts';

/** Up to this many elements, walking them all is cheaper than choosing among them. */
const SMALL_PAGE = 2_500;
const NEIGHBOURHOOD = 16;

/** How far from the viewport the last walk had to go to fill a budget; the next one starts from there. */
const reaches = new Map<number, number>();

/** The document as one JSON string, which crosses the protocol several times faster than an object. */
export function capture(options: WalkOptions): string {
  return JSON.stringify(treeOf(options));
}

/** `onVisit` is told of each element that is drawn. */
export function treeOf(
  { characters, around, within, thorough, offsets }: WalkOptions,
  onVisit?: (visit: Visit) => void,
): DocumentTree {
  const root = around === undefined ? document.documentElement : neighbourhoodOf(elementOf(around));
  let range: ViewportRange | undefined;
  let walk = new Walk(undefined, onVisit);
  let children: TreeNode[] = [];
  if (within !== undefined) {
    children = sectionOf(elementOf(within)).flatMap((element) => walk.from(element));
  } else if (characters === undefined || around !== undefined || !document.getElementsByTagName('*')[SMALL_PAGE]) {
    children = root ? walk.from(root) : [];
  } else {
    const pinned = pinnedElements();
    for (let attempt = 0; ; attempt++) {
      const reach = reaches.get(characters) ?? innerHeight * 2;
      range = new ViewportRange(reach, pinned);
      walk = new Walk(range, onVisit);
      children = walk.from(root);
      const tooLittle = walk.size < characters && !walk.isFull && (range.skipped.above || range.skipped.below);
      const tooMuch = walk.size > characters * 2 && reach > 100 && attempt === 0;
      if (!tooLittle && !tooMuch) break;
      const wanted = (reach + innerHeight) * Math.min(8, (1.15 * characters) / (walk.size + 1)) - innerHeight;
      reaches.set(characters, Math.max(100, wanted));
    }
  }
  if (offsets) addOffsets(children);
  const skipped = range?.skipped ?? { above: false, below: false };
  return {
    url: location.href,
    title: document.title,
    children,
    scroll: windowScrollRoom(),
    viewport: { width: innerWidth, height: innerHeight },
    skipped,
    cut: walk.isFull,
    outline: thorough && (skipped.above || skipped.below) ? outline() : [],
    overlay: thorough ? markCovered(walk.controls, walk.layers) : undefined,
    busy: thorough === true && busySigns() > 0,
    suspects: thorough ? countSuspects() : 0,
  };
}

const HEADINGS = 'h1,h2,h3,h4,h5,h6,[role=heading]';

/** A heading stands for all that follows it, up to the next of its rank, and a caption for what holds it. */
function sectionOf(element: Element): Element[] {
  const heading = element.closest(HEADINGS);
  if (!heading) return [element.closest('caption,legend,figcaption,summary')?.parentElement ?? element];
  const rankOf = (each: Element): number => Number(each.ariaLevel ?? each.localName[1]) || 2;
  const isPeer = (each: Element): boolean =>
    [each, ...each.querySelectorAll(HEADINGS)].some(
      (inner) => inner.matches(HEADINGS) && rankOf(inner) <= rankOf(heading),
    );
  let first = heading;
  while (!first.nextElementSibling && first.parentElement) first = first.parentElement;
  const section = [first];
  for (let next = first.nextElementSibling; next && !isPeer(next); next = next.nextElementSibling) section.push(next);
  return section;
}

/** Enough around an element to hold its label and its row. */
function neighbourhoodOf(element: Element): Element {
  let root = element;
  for (const ancestor of lineage(element)) {
    if (ancestor.getElementsByTagName('*')[NEIGHBOURHOOD] && !ancestor.matches('tr,[role=row],label')) break;
    root = ancestor;
  }
  return root;
}
