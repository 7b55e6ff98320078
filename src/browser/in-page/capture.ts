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
  { characters, around, thorough, offsets }: WalkOptions,
  onVisit?: (visit: Visit) => void,
): DocumentTree {
  const root = around === undefined ? document.documentElement : neighbourhoodOf(elementOf(around));
  let range: ViewportRange | undefined;
  let walk = new Walk(undefined, onVisit);
  let children: TreeNode[] = [];
  if (characters === undefined || around !== undefined || !document.getElementsByTagName('*')[SMALL_PAGE]) {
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

/** Enough around an element to hold its label and its row. */
function neighbourhoodOf(element: Element): Element {
  let root = element;
  for (const ancestor of lineage(element)) {
    if (ancestor.getElementsByTagName('*')[NEIGHBOURHOOD] && !ancestor.matches('tr,[role=row],label')) break;
    root = ancestor;
  }
  return root;
}
