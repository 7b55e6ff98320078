import type { DocumentTree, TreeNode, WalkOptions } from '../../core/page-tree.ts';
import { countSuspects } from './closed-shadow-hosts.ts';
import { lineage } from './flat-tree.ts';
import { markCovered } from './occlusion.ts';
import { busySigns } from './readiness.ts';
import { elementOf } from './registry.ts';
import { addOffsets, windowScrollRoom } from './scrolling.ts';
import { outline, pinnedElements, ViewportRange } from './viewport-range.ts';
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

const PLACEMENT = new Set(['key', 'away', 'span', 'scroll']);

/** A number that changes when what an observation would say does, but not when the same content is merely rebuilt. */
export function fingerprint(characters: number): number {
  const { title, children } = treeOf({ characters });
  const text = title + JSON.stringify(children, (field, value) => (PLACEMENT.has(field) ? undefined : value));
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  return hash;
}

function treeOf({ characters, around, thorough, offsets }: WalkOptions): DocumentTree {
  const root = around === undefined ? document.documentElement : neighbourhoodOf(elementOf(around));
  let range: ViewportRange | undefined;
  let walk = new Walk();
  let children: TreeNode[] = [];
  if (characters === undefined || around !== undefined || !document.getElementsByTagName('*')[SMALL_PAGE]) {
    children = root ? walk.from(root) : [];
  } else {
    const pinned = pinnedElements();
    for (let attempt = 0; ; attempt++) {
      const reach = reaches.get(characters) ?? innerHeight * 2;
      range = new ViewportRange(reach, pinned);
      walk = new Walk(range);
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
