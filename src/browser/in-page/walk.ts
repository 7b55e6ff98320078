// One pass over what is drawn.
import { noticeNode, type TreeNode } from '../../core/page-tree.ts';
import { keepEmptyColumns } from './box-tables.ts';
import { suspect } from './closed-shadow-hosts.ts';
import { Counters } from './counters.ts';
import { TreeBuilder } from './emit.ts';
import { fact, gatherEvidence, rememberingFacts } from './facts.ts';
import { childrenOf, shadowOf } from './flat-tree.ts';
import { writeFormula } from './formulas.ts';
import { addGeneratedContent, pseudosOf } from './generated-content.ts';
import { isIconSized, SHAPES } from './graphics.ts';
import { isWorthKeeping, type KeptSubtrees, type Subtree } from './kept-subtrees.ts';
import { addMarkers } from './list-markers.ts';
import { type Box, styleOf } from './measures.ts';
import type { Placed } from './occlusion.ts';
import { listensToPointer } from './registry.ts';
import { CONTROL_ROLES, isNativeField, roleOf } from './roles.ts';
import { joinSplitFigure } from './split-figures.ts';
import { isRuledOut } from './strikes.ts';
import { isElement } from './structure.ts';
import { markItems } from './styled-states.ts';
import { noteBlur, reverseOverridden, TextReader } from './text-reader.ts';
import type { ViewportRange } from './viewport-range.ts';
import {
  documentBox,
  EVERYWHERE,
  isBlurred,
  isClippedAway,
  isVeiled,
  opacityOf,
  overlaps,
  viewportBox,
} from './visibility.ts';
import { Visit } from './visit.ts';
import { putInVisualOrder } from './visual-order.ts';

const NEVER_DRAWN = new Set('script style head template noscript link meta title defs symbol desc wbr path'.split(' '));
const OPAQUE = new Set('input select textarea img canvas video audio iframe frame progress meter'.split(' '));
const DEEPEST = 400;
const MOST_ELEMENTS = 200_000;
const MOST_CHARACTERS = 5_000_000;
const CUT = `(the rest is not shown: the page has over ${MOST_ELEMENTS} elements or ${MOST_CHARACTERS} characters)`;
/** Under this many pixels, an element's children lie wherever it does. */
const SHORT = 300;
/** Under these opacities, an element cannot be seen, or looks unavailable. */
const FADED = 0.05;
const DIMMED = 0.66;

export interface WalkPlan {
  /** Only what lies in it is read. */
  range?: ViewportRange;
  /** Gives what an earlier walk made of the blocks that have not changed, and takes the rest for the next. */
  subtrees?: KeptSubtrees;
}

export class Walk {
  /** Of each element that is drawn, in a walk that keeps its subtrees. */
  readonly visits: Visit[] = [];
  /** Positioned boxes in the viewport, which are all that can cover a control. */
  readonly layers: Placed[] = [];
  readonly #viewport = viewportBox();
  readonly #emitter = new TreeBuilder(this.#viewport);
  readonly #text = new TextReader();
  readonly #counters = new Counters();
  #isInSubtree = false;
  #rootClip = EVERYWHERE;
  #characters = 0;
  #elements = 0;
  #depth = 0;

  constructor(private readonly plan: WalkPlan = {}) {}

  get controls(): Placed[] {
    return this.#emitter.controls;
  }

  /** Roughly how many characters an observation would make of what has been collected. */
  get size(): number {
    return this.#characters + this.#emitter.overhead;
  }

  /** Whether it has taken all that one walk may. */
  get isFull(): boolean {
    return this.#elements > MOST_ELEMENTS || this.#characters >= MOST_CHARACTERS;
  }

  from(root: Element): TreeNode[] {
    if (root === document.documentElement) this.#rootClip = documentBox();
    const out: TreeNode[] = [];
    const { range, subtrees } = this.plan;
    subtrees?.begin([this.#viewport, document.baseURI, document.designMode, this.#text.setting]);
    rememberingFacts(() => this.#visit(root as HTMLElement, undefined, range, out));
    return this.isFull ? [...out, '\n', noticeNode(CUT)] : out;
  }

  #visit(element: HTMLElement, parent: Visit | undefined, range: ViewportRange | undefined, out: TreeNode[]): void {
    this.#elements++;
    const tag = element.localName;
    if (NEVER_DRAWN.has(tag) && !(tag === 'path' && (parent?.drawing || hasMeaning(element)))) return;
    if (tag === 'br') {
      this.#text.separate(true);
      return void out.push('\n');
    }
    const style = styleOf(element);
    let { display } = style;
    if (display === 'none') return;
    // The browser's short name for `inline math`.
    if (display === 'math') display = 'inline-math';
    const visit = new Visit(element, tag, style, display, parent, parent?.innerClip ?? this.#rootClip);
    if (range && heightOf(visit) && range.excludes(element, visit.box)) return;

    const start = out.length;
    const isSubtree =
      parent && (range || this.plan.subtrees) && !this.#isInSubtree && !range?.pins(element) && isWorthKeeping(visit);
    if (isSubtree) this.#readSubtree(visit, out);
    else this.#read(visit, range, out);
    const isBox = visit.flows ? isElement(out[start]) : out.length > start + 1 || typeof out[start] === 'object';
    if (isBox) parent?.spans.push({ visit, start, end: out.length });
  }

  /** A small block is read whole or not at all, so that what it comes to does not depend on the range. */
  #readSubtree(visit: Visit, out: TreeNode[]): void {
    const { subtrees } = this.plan;
    if (!subtrees) return void this.#read(visit, undefined, out);
    const kept = subtrees.reuse(visit);
    if (kept && this.#adopt(kept, visit, out)) return;

    const [nodes, visits, controls, layers] = [out, this.visits, this.controls, this.layers].map(
      ({ length }) => length,
    );
    const [elements, characters, overhead] = [this.#elements, this.#characters, this.#emitter.overhead];
    this.#isInSubtree = true;
    const evidence = gatherEvidence(visit.element, () => this.#read(visit, undefined, out));
    this.#isInSubtree = false;
    if (this.isFull) return;
    const subtree: Subtree = {
      root: visit,
      nodes: out.slice(nodes),
      visits: this.visits.slice(visits),
      controls: this.controls.slice(controls),
      layers: this.layers.slice(layers),
      elements: this.#elements - elements,
      characters: this.#characters - characters,
      overhead: this.#emitter.overhead - overhead,
    };
    subtrees.keep(subtree, evidence);
  }

  /** Does to this walk what reading the block would have. */
  #adopt(
    { root, nodes, visits, controls, layers, elements, characters, overhead }: Subtree,
    visit: Visit,
    out: TreeNode[],
  ): boolean {
    if (this.#characters + characters >= MOST_CHARACTERS || !this.#emitter.adopt(controls, overhead)) return false;
    for (const node of nodes) out.push(node);
    this.visits.push(...visits);
    this.layers.push(...layers);
    this.#elements += elements;
    this.#characters += characters;
    if (visits.length) this.#text.separate(true);
    visit.takeOver(root);
    return true;
  }

  #read(visit: Visit, range: ViewportRange | undefined, out: TreeNode[]): void {
    const { element, tag, style, display } = visit;
    const opacity = display === 'contents' ? 1 : opacityOf(element, style);
    if (opacity < FADED && !isOperatedBlind(element)) {
      if (roleOf(element, tag) === 'cell') this.#emitter.keepCell(visit, out);
      return;
    }
    visit.dimmed ||= opacity >= FADED && opacity < DIMMED;
    if (element.hasAttributes() && isVeiled(style, visit.flows)) return;
    visit.blurred ||= element.hasAttributes() && isBlurred(element, style);
    // Out-of-flow elements are always blocks, so an inline one needs no look at its position.
    if (!visit.flows && !this.#position(visit)) return;

    visit.role = roleOf(element, tag);
    visit.cursor = style.cursor;
    if (this.plan.subtrees) this.visits.push(visit);
    if (tag === 'svg' && !visit.drawing && !isIconSized(visit.box)) {
      visit.drawing = visit;
      visit.shapeCount = element.querySelectorAll(SHAPES).length;
    }
    const pseudos = pseudosOf(visit);
    visit.ruledOut = isRuledOut(visit, pseudos);
    const isApart = !visit.flows || tag === 'rt' || OPAQUE.has(tag) || CONTROL_ROLES.has(visit.role);
    if (isApart) this.#text.separate(visit.ownsLines);
    if (!OPAQUE.has(tag)) {
      const height = range ? heightOf(visit) : 0;
      const isShort = height > 0 && height < SHORT && element.childElementCount < 20 && !range?.pins(element);
      this.#enter(visit, isShort && visit.innerClip === visit.clip ? undefined : range);
    }
    if (isApart) this.#text.separate(visit.ownsLines);
    reverseOverridden(visit);
    writeFormula(visit);
    joinSplitFigure(visit);
    if (visit.spans.length) {
      markItems(visit);
      if (visit.role === 'list') addMarkers(visit);
      putInVisualOrder(visit);
      visit.spans.length = 0;
      keepEmptyColumns(visit);
    }
    if (tag === 'rt' && visit.children.length) visit.children.splice(0, Infinity, '(', ...visit.children, ')');
    if (pseudos.length) addGeneratedContent(visit, pseudos, this.#counters);
    noteBlur(visit);
    this.#emitter.emit(visit, out);
  }

  /** Works out what clips a block and its content. Returns false if none of it can be drawn. */
  #position(visit: Visit): boolean {
    const { element, style } = visit;
    const { position } = style;
    visit.position = position;
    if (position === 'absolute' || position === 'fixed') {
      if (isClippedAway(style) || isLineNumber(visit) || facesAway(visit)) return false;
      // A transformed ancestor makes `fixed` act like `absolute`, and then shows as the offset parent.
      let clip: Box = position === 'absolute' || hasOffsetParent(element) ? visit.outerClip : this.#viewport;
      if (isInTopLayer(element)) {
        clip = position === 'absolute' ? this.#rootClip : this.#viewport;
        visit.dimmed = visit.blurred = false;
      }
      visit.clip = visit.innerClip = clip;
    }
    if (position !== 'static' && position !== 'relative' && overlaps(visit.box, this.#viewport)) {
      this.layers.push({ element, box: visit.box });
    }
    if (!OPAQUE.has(visit.tag)) visit.applyOverflow();
    if (position !== 'static') visit.outerClip = visit.innerClip;
    return true;
  }

  #enter(visit: Visit, range: ViewportRange | undefined): void {
    const { element, tag, children } = visit;
    if (this.#depth >= DEEPEST) return void children.push(noticeNode('(nested too deeply to show)'));

    let nodes: Iterable<Node> | undefined;
    if (tag === 'details' && !element.hasAttribute('open')) nodes = element.querySelectorAll(':scope > summary');
    else nodes = borrowedChildrenOf(element) ?? range?.childrenOf(element);

    this.#depth++;
    let inked: boolean | undefined;
    if (nodes) for (const node of nodes) inked = this.#take(node, visit, range, inked);
    else
      for (let node = element.firstChild; node; node = node.nextSibling) inked = this.#take(node, visit, range, inked);
    this.#depth--;
    if (!nodes) suspect(visit);
  }

  /** `inked` is whether the parent's text is drawn, once that is known. It is handed back for the next child. */
  #take(node: Node, parent: Visit, range: ViewportRange | undefined, inked: boolean | undefined): boolean | undefined {
    const { children } = parent;
    if (this.isFull) return inked;
    const type = node.nodeType;
    if (type === 1) this.#visit(node as HTMLElement, parent, range, children);
    if (type !== 3) return inked;

    const { data } = node as Text;
    if (!/\S/.test(data)) {
      if (data) this.#text.addSpace(data, parent);
      return inked;
    }
    if (!(inked ?? parent.showsText(node as Text))) return false;
    this.#characters += this.#text.addText(node as Text, parent, MOST_CHARACTERS - this.#characters);
    return true;
  }
}

/** What an element shows in the place of its own children. A shadow root is attached without a mutation. */
const borrowedChildrenOf = fact((element: Element): Node[] | null =>
  element.localName === 'slot' || shadowOf(element) ? [...childrenOf(element)] : null,
);

const hasOffsetParent = fact((element: HTMLElement) => element.offsetParent !== null);

function heightOf({ box }: Visit): number {
  return box.bottom - box.top;
}

/** Most paths are parts of an icon; a seat or a country has a name or a listener. */
function hasMeaning(path: Element): boolean {
  return path.hasAttribute('aria-label') || path.firstElementChild !== null || listensToPointer(path);
}

/** A code editor may draw its gutter among its lines, and that is no part of its text. */
function isLineNumber({ element, parent }: Visit): boolean {
  return parent?.cursor === 'text' && element.ariaHidden === 'true' && /^\d+$/.test(element.textContent ?? '');
}

/** The back of a card that flips. */
function facesAway(visit: Visit): boolean {
  if (visit.style.backfaceVisibility !== 'hidden') return false;
  let turn = new DOMMatrix(visit.style.transform);
  for (let at = visit.parent; at?.style.transformStyle === 'preserve-3d'; at = at.parent)
    turn = new DOMMatrix(at.style.transform).multiply(turn);
  return turn.m33 < 0;
}

/** Popovers and modal dialogs are drawn over the whole page, wherever they are written. */
const isInTopLayer = fact((element: Element): boolean => {
  return (element.localName === 'dialog' || element.hasAttribute('popover')) && element.matches(':modal,:popover-open');
});

/** A transparent tick box, list or file input that lies over its own artwork is still what a person operates. */
function isOperatedBlind(element: HTMLElement): boolean {
  if (!isNativeField(element)) return false;
  return /^(checkbox|radio|file|range|select-one)$/.test(element.type) || element.role === 'combobox';
}
