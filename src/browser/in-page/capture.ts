import type { Cover, DocumentTree, TreeNode, WalkOptions } from '../../core/page-tree.ts';
import { countSuspects } from './closed-shadow-hosts.ts';
import { lineage } from './flat-tree.ts';
import { KeptSubtrees } from './kept-subtrees.ts';
import { markCovered } from './occlusion.ts';
import { busySigns } from './readiness.ts';
import { elementOf } from './registry.ts';
import { addOffsets, windowScrollRoom } from './scrolling.ts';
import { Stillness } from './stillness.ts';
import { outline, pinnedElements, ViewportRange } from './viewport-range.ts';
import { Walk, type WalkPlan } from './walk.ts';

/** Up to this many elements, walking them all is cheaper than choosing among them. */
const SMALL_PAGE = 2_500;
const NEIGHBOURHOOD = 16;

/** How far from the viewport the last walk had to go to fill a budget; the next one starts from there. */
const reaches = new Map<number, number>();

/** One pass over the document, or over as much of it as was asked for. */
export interface WalkResult {
  walk: Walk;
  children: TreeNode[];
  skipped: DocumentTree['skipped'];
}

/** Something that was made from a reading, and whether that was a kept one. */
export interface FromWalk<T> {
  value: T;
  wasKept: boolean;
  /** Goes up whenever a walk may have come upon an element that the one before did not. */
  arrivals: number;
}

let kept:
  | { reading: WalkResult; characters: number | undefined; stillness: Stillness; subtrees: KeptSubtrees }
  | undefined;
let arrivals = 0;
/** Marking what is covered changes the tree, so it is done once for each reading. */
const overlays = new WeakMap<WalkResult, Cover | undefined>();

/**
 * The document as one JSON string, which crosses the protocol several times faster than an object. `passes` is the
 * browser's count of its passes of style and layout; without it, nothing is kept or reused.
 */
export function capture(options: WalkOptions, passes?: number): FromWalk<string> {
  const { thorough, offsets } = options;
  const { value: reading, wasKept } = readingOf(options, thorough && !offsets ? passes : undefined);
  const { walk, children, skipped } = reading;
  if (offsets) addOffsets(children);
  if (thorough && !overlays.has(reading)) overlays.set(reading, markCovered(walk.controls, walk.layers));
  const tree: DocumentTree = {
    url: location.href,
    title: document.title,
    children,
    scroll: windowScrollRoom(),
    viewport: { width: innerWidth, height: innerHeight },
    skipped,
    cut: walk.isFull,
    outline: thorough && (skipped.above || skipped.below) ? outline() : [],
    overlay: overlays.get(reading),
    busy: thorough === true && busySigns() > 0,
    suspects: thorough ? countSuspects() : 0,
  };
  return { value: JSON.stringify(tree), wasKept, arrivals };
}

/** The last reading if the document is still as that found it, or else a new one. */
export function readingOf({ characters, around, within }: WalkOptions, passes?: number): FromWalk<WalkResult> {
  const unkept = (value: WalkResult): FromWalk<WalkResult> => ({ value, wasKept: false, arrivals: ++arrivals });
  if (around !== undefined) return unkept(read([neighbourhoodOf(elementOf(around))]));
  if (within !== undefined) return unkept(read(sectionOf(elementOf(within))));
  const roots = document.documentElement ? [document.documentElement] : [];
  const isLarge = document.getElementsByTagName('*')[SMALL_PAGE] !== undefined;
  const budget = isLarge ? characters : undefined;
  const readAll = (plan: WalkPlan): WalkResult =>
    budget === undefined ? read(roots, plan) : readAroundViewport(roots, budget, plan);
  // All of a large page is too much to hold on to.
  if (passes === undefined || (isLarge && budget === undefined)) return unkept(readAll({}));
  if (kept && kept.characters === budget && kept.stillness.holds(passes))
    return { value: kept.reading, wasKept: true, arrivals };

  const earlier = kept?.stillness.mutations.end() ? kept : undefined;
  const known = new Set(earlier?.reading.walk.visits.map(({ element }) => element));
  kept = undefined;
  const subtrees = new KeptSubtrees(earlier && { subtrees: earlier.subtrees, mutations: earlier.stillness.mutations });
  const reading = readAll({ subtrees });
  subtrees.end();
  if (!reading.walk.visits.every(({ element }) => known.has(element))) arrivals++;
  kept = { reading, characters: budget, stillness: new Stillness(reading.walk.visits, passes), subtrees };
  return { value: reading, wasKept: false, arrivals };
}

function read(roots: Element[], plan: WalkPlan = {}): WalkResult {
  const walk = new Walk(plan);
  const children = roots.flatMap((root) => walk.from(root));
  return { walk, children, skipped: plan.range?.skipped ?? { above: false, below: false } };
}

/** Widens or narrows the range until it holds about as many characters as were asked for. */
function readAroundViewport(roots: Element[], characters: number, plan: WalkPlan): WalkResult {
  const pinned = pinnedElements();
  for (let attempt = 0; ; attempt++) {
    const reach = reaches.get(characters) ?? innerHeight * 2;
    const reading = read(roots, { ...plan, range: new ViewportRange(reach, pinned) });
    const { walk, skipped } = reading;
    const tooLittle = walk.size < characters && !walk.isFull && (skipped.above || skipped.below);
    const tooMuch = walk.size > characters * 2 && reach > 100 && attempt === 0;
    if (!tooLittle && !tooMuch) return reading;
    const wanted = (reach + innerHeight) * Math.min(8, (1.15 * characters) / (walk.size + 1)) - innerHeight;
    reaches.set(characters, Math.max(100, wanted));
  }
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
