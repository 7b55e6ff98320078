// One pass over what is drawn.
import { noticeNode, type TreeNode } from '../../core/page-tree.ts';
import { keepEmptyColumns } from './box-tables.ts';
import { suspect } from './closed-shadow-hosts.ts';
import { TreeBuilder } from './emit.ts';
import { childrenOf, shadowOf } from './flat-tree.ts';
import { GeneratedContent } from './generated-content.ts';
import { isIconSized, SHAPES } from './graphics.ts';
import { addMarkers } from './list-markers.ts';
import type { Placed } from './occlusion.ts';
import { listensToPointer } from './registry.ts';
import { CONTROL_ROLES, isNativeField, roleOf } from './roles.ts';
import { joinSplitFigure } from './split-figures.ts';
import { isElement } from './structure.ts';
import { markItems } from './styled-states.ts';
import { styledAs } from './stylesheets.ts';
import { reverseOverridden, TextReader } from './text-reader.ts';
import type { ViewportRange } from './viewport-range.ts';
import {
  type Box,
  documentBox,
  EVERYWHERE,
  isClippedAway,
  isVeiled,
  opacityOf,
  overlaps,
  rememberingBackdrops,
  styleOf,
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

export class Walk {
  /** Positioned boxes in the viewport, which are all that can cover a control. */
  readonly layers: Placed[] = [];
  readonly #viewport = viewportBox();
  readonly #emitter = new TreeBuilder(this.#viewport);
  readonly #text = new TextReader();
  readonly #generated = new GeneratedContent();
  readonly #veiled = new Set(styledAs('veiled'));
  readonly #range: ViewportRange | undefined;
  readonly #onVisit: ((visit: Visit) => void) | undefined;
  #rootClip = EVERYWHERE;
  #characters = 0;
  #elements = 0;
  #depth = 0;

  constructor(range?: ViewportRange, onVisit?: (visit: Visit) => void) {
    this.#range = range;
    this.#onVisit = onVisit;
  }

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
    rememberingBackdrops(() => this.#visit(root as HTMLElement, undefined, this.#range, out));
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
    const { display } = style;
    if (display === 'none') return;
    const visit = new Visit(element, tag, style, display, parent, parent?.innerClip ?? this.#rootClip);
    const height = range ? visit.box.bottom - visit.box.top : 0;
    if (height && range?.excludes(element, visit.box)) return;
    const opacity = display === 'contents' ? 1 : opacityOf(element, style);
    if (opacity < FADED && !isOperatedBlind(element)) {
      if (roleOf(element, tag) === 'cell') this.#emitter.keepCell(visit, out);
      return;
    }
    visit.dimmed ||= opacity >= FADED && opacity < DIMMED;
    if ((element.hasAttribute('style') || element.hidden || this.#veiled.has(element)) && isVeiled(style)) return;
    // Out-of-flow elements are always blocks, so an inline one needs no look at its position.
    if (!visit.flows && !this.#position(visit)) return;

    visit.role = roleOf(element, tag);
    visit.cursor = style.cursor;
    this.#onVisit?.(visit);
    if (tag === 'svg' && !visit.drawing && !isIconSized(visit.box)) {
      visit.drawing = visit;
      visit.shapeCount = element.querySelectorAll(SHAPES).length;
    }
    visit.ruledOut = this.#generated.rulesOut(visit);
    const isApart = !visit.flows || tag === 'rt' || OPAQUE.has(tag) || CONTROL_ROLES.has(visit.role);
    const ownsLines = !display.startsWith('inline') && !visit.flows;
    if (isApart) this.#text.separate(ownsLines);
    if (!OPAQUE.has(tag)) {
      const isShort = height > 0 && height < SHORT && element.childElementCount < 20 && !range?.pins(element);
      this.#enter(visit, isShort && visit.innerClip === visit.clip ? undefined : range);
    }
    if (isApart) this.#text.separate(ownsLines);
    reverseOverridden(visit);
    joinSplitFigure(visit);
    if (visit.spans.length) {
      markItems(visit);
      if (visit.role === 'list') addMarkers(visit);
      putInVisualOrder(visit);
      visit.spans.length = 0;
      keepEmptyColumns(visit);
    }
    if (tag === 'rt' && visit.children.length) visit.children.splice(0, Infinity, '(', ...visit.children, ')');
    this.#generated.addTo(visit);

    const start = out.length;
    this.#emitter.emit(visit, out);
    const isBox = visit.flows ? isElement(out[start]) : out.length > start + 1 || typeof out[start] === 'object';
    if (isBox) parent?.spans.push({ visit, start, end: out.length });
  }

  /** Works out what clips a block and its content. Returns false if none of it can be drawn. */
  #position(visit: Visit): boolean {
    const { element, style } = visit;
    const { position } = style;
    visit.position = position;
    if (position === 'absolute' || position === 'fixed') {
      if (isClippedAway(style) || isLineNumber(visit) || facesAway(visit)) return false;
      // A transformed ancestor makes `fixed` act like `absolute`, and then shows as the offset parent.
      let clip: Box = position === 'absolute' || element.offsetParent ? visit.outerClip : this.#viewport;
      if (isInTopLayer(element)) {
        clip = position === 'absolute' ? this.#rootClip : this.#viewport;
        visit.dimmed = false;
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

    const shadow = shadowOf(element);
    if (shadow) this.#generated.enter(shadow);
    let nodes: Iterable<Node> | undefined;
    if (tag === 'details' && !element.hasAttribute('open')) nodes = element.querySelectorAll(':scope > summary');
    else nodes = tag === 'slot' || shadow ? childrenOf(element) : range?.childrenOf(element);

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
function isInTopLayer(element: Element): boolean {
  return (element.localName === 'dialog' || element.hasAttribute('popover')) && element.matches(':modal,:popover-open');
}

/** A transparent tick box, list or file input that lies over its own artwork is still what a person operates. */
function isOperatedBlind(element: HTMLElement): boolean {
  if (!isNativeField(element)) return false;
  return /^(checkbox|radio|file|range|select-one)$/.test(element.type) || element.role === 'combobox';
}
