// What a walk made of each small block is kept for the next walk, which takes it as it is if three things hold: nothing
// in it has mutated, what it inherits from the blocks around it is the same, and so is every fact that it was read with.
import type { TreeElement, TreeNode } from '../../core/page-tree.ts';
import { type Evidence, isSame } from './facts.ts';
import { accessories } from './implicit-controls.ts';
import type { Box } from './measures.ts';
import type { Mutations } from './mutations.ts';
import type { Placed } from './occlusion.ts';
import { isElement } from './structure.ts';
import type { Visit } from './visit.ts';

/** A block with more elements than this is walked each time, and the blocks in it are kept. */
const MOST_ELEMENTS = 60;

/** All that reading one block added to a walk. */
export interface Subtree {
  root: Visit;
  nodes: TreeNode[];
  visits: Visit[];
  controls: Placed[];
  layers: Placed[];
  elements: number;
  characters: number;
  overhead: number;
}

interface KeptSubtree {
  subtree: Subtree;
  evidence: Evidence;
  inherited: string;
  clips: Box[];
}

/** Blocks that turned out to hold far more than their own markup, in shadow roots. */
const large = new WeakSet<Element>();

export class KeptSubtrees {
  readonly #kept = new Map<Element, KeptSubtree>();
  /** What each visit above the subtrees hands down, and whether a mutation has altered it or one above it. */
  readonly #inherited = new Map<Visit, { signature: string; isAltered: boolean }>();
  #earlier: { kept: Map<Element, KeptSubtree>; mutations: Mutations } | undefined;
  #setting: unknown;

  constructor(earlier?: { subtrees: KeptSubtrees; mutations: Mutations }) {
    this.#earlier = earlier && { kept: earlier.subtrees.#kept, mutations: earlier.mutations };
    if (earlier) this.#setting = earlier.subtrees.#setting;
  }

  /** Call as a walk starts, with whatever every subtree depends on. Only the last walk's subtrees are kept. */
  begin(setting: unknown): void {
    if (!isSame(setting, this.#setting)) this.#earlier = undefined;
    this.#setting = setting;
    this.#kept.clear();
  }

  /** Lets go of the earlier walk. */
  end(): void {
    this.#earlier = undefined;
    this.#inherited.clear();
  }

  /** A copy of what this block came to last time, if that is what it would come to now. */
  reuse(visit: Visit): Subtree | undefined {
    const { element, parent, display } = visit;
    const kept = this.#earlier?.kept.get(element);
    if (!kept || this.#earlier?.mutations.isWithin(element) || this.#earlier?.mutations.alters(element))
      return undefined;
    const { signature, isAltered } = this.#inheritedFrom(parent);
    const isPlacedAlike = !isAltered && signature === kept.inherited && display === kept.subtree.root.display;
    if (!isPlacedAlike || !isSameLineage(parent, kept.subtree.root.parent)) return undefined;
    if (!clipsAlike(kept, clipsAround(visit)) || !kept.evidence.holds()) return undefined;
    this.#kept.set(element, kept);
    kept.subtree.root.parent = parent;
    return copyOf(kept.subtree);
  }

  keep(subtree: Subtree, evidence: Evidence): void {
    const { root, visits } = subtree;
    if (visits.length > 3 * MOST_ELEMENTS) return void large.add(root.element);
    const inherited = this.#inheritedFrom(root.parent).signature;
    this.#kept.set(root.element, { subtree: copyOf(subtree), evidence, inherited, clips: clipsAround(root) });
  }

  #inheritedFrom(visit: Visit | undefined): { signature: string; isAltered: boolean } {
    if (!visit) return { signature: '', isAltered: false };
    let inherited = this.#inherited.get(visit);
    if (!inherited) {
      const { element, display, position, cursor, role, dimmed, blurred, struck, clip, innerClip, outerClip } = visit;
      const outer = this.#inheritedFrom(visit.parent);
      const own = [display, position, cursor, role, dimmed, blurred, struck];
      inherited = {
        signature: `${outer.signature}/${own},${innerClip === clip},${innerClip === outerClip}`,
        isAltered: outer.isAltered || this.#earlier?.mutations.alters(element) === true,
      };
      this.#inherited.set(visit, inherited);
    }
    return inherited;
  }
}

/** A block that has lines of its own, few elements, and is no part of a control or a drawing. */
export function isWorthKeeping({ element, ownsLines, control, drawing }: Visit): boolean {
  return ownsLines && !control && !drawing && !large.has(element) && !element.getElementsByTagName('*')[MOST_ELEMENTS];
}

/** A block passes from one slot to another with no mutation of its own. */
function isSameLineage(a: Visit | undefined, b: Visit | undefined): boolean {
  return a?.element === b?.element && (!a || isSameLineage(a.parent, b?.parent));
}

function clipsAround({ parent }: Visit): Box[] {
  return parent ? [parent.innerClip, parent.outerClip, parent.rootClip] : [];
}

/** A page that grows moves the edges that clip it, which is nothing to a block that lies well inside them. */
function clipsAlike({ clips, evidence }: KeptSubtree, now: Box[]): boolean {
  if (isSame(clips, now)) return true;
  const boxes = evidence.findings.map(({ answer }) => answer).filter(isBox);
  return clips.every((old, index) => {
    const { left, top, right, bottom } = now[index] ?? old;
    return boxes.every(
      (box) =>
        Math.max(box.left, left) === Math.max(box.left, old.left) &&
        Math.max(box.top, top) === Math.max(box.top, old.top) &&
        Math.min(box.right, right) === Math.min(box.right, old.right) &&
        Math.min(box.bottom, bottom) === Math.min(box.bottom, old.bottom),
    );
  });
}

function isBox(answer: unknown): answer is Box {
  return typeof answer === 'object' && answer !== null && 'bottom' in answer;
}

/** The blocks around a subtree go on to change its nodes, so the kept ones are never handed out. */
function copyOf(subtree: Subtree): Subtree {
  const copies = new Map<TreeElement | undefined, TreeElement>();
  const copy = (node: TreeNode): TreeNode => {
    if (!isElement(node)) return node;
    const made = { ...node, children: node.children.map(copy) };
    if (node.kind === 'control' || node.kind === 'frame') copies.set(node, made);
    if (accessories.has(node)) accessories.add(made);
    return made;
  };
  const nodes = subtree.nodes.map(copy);
  return { ...subtree, nodes, controls: subtree.controls.map((each) => ({ ...each, node: copies.get(each.node) })) };
}
