// One element during a walk. A style read costs about a microsecond and a box five, so each is made only if it is asked for.
import type { TreeNode } from '../../core/page-tree.ts';
import { shadowOf } from './flat-tree.ts';
import { CONTROL_ROLES } from './roles.ts';
import { type Box, hasVisibleText, intersect, isClippedAway, overlaps, styleOf } from './visibility.ts';

const TALLEST_LINE = 40;

/** Which of an element's nodes came from one of its children. */
export interface ChildSpan {
  visit: Visit;
  start: number;
  end: number;
}

export class Visit {
  readonly children: TreeNode[] = [];
  /** For the children that are boxes or hold a control. */
  readonly spans: ChildSpan[] = [];
  position = 'static';
  /** It, or something that holds it, is half transparent. */
  dimmed: boolean;
  /** The declared control that it lies in. */
  control: Visit | undefined;
  /** The SVG drawing that it is or lies in; an icon is not one. */
  drawing: Visit | undefined;
  /** For a drawing, how many shapes it has. */
  shapeCount = 0;
  /** Its text is read otherwise than its source runs, so other tools would not find it by that. */
  reworded = false;
  /** A style sheet draws a line across its text by other means than `text-decoration`. */
  ruledOut = false;
  role = '';
  cursor = 'auto';
  /** Whether a style sheet has added words of its own to it. */
  worded = false;
  /** Nothing of this element is drawn outside this box. */
  clip: Box;
  /** The same for its content. */
  innerClip: Box;
  /** The same for absolutely positioned content, which escapes unpositioned ancestors. */
  outerClip: Box;
  readonly inCode: boolean;
  #keeps: 'nothing' | 'lines' | 'spaces' | undefined;
  #struck: boolean | undefined;
  #inert: boolean | undefined;
  #inDisabled: boolean | undefined;
  #ink: string | undefined;
  #box: Box | undefined;
  #holds: boolean | undefined;

  constructor(
    readonly element: HTMLElement,
    readonly tag: string,
    readonly style: CSSStyleDeclaration,
    readonly display: string,
    readonly parent: Visit | undefined,
    clip: Box,
  ) {
    this.clip = this.innerClip = clip;
    this.outerClip = parent?.outerClip ?? clip;
    this.inCode = tag === 'pre' || tag === 'code' || parent?.inCode === true;
    this.dimmed = parent?.dimmed ?? false;
    this.control = parent && CONTROL_ROLES.has(parent.role) ? parent : parent?.control;
    this.drawing = parent?.drawing;
  }

  /** Which of the source's white space is drawn. */
  get keeps(): 'nothing' | 'lines' | 'spaces' {
    if (!this.#keeps) {
      const collapse = this.style.getPropertyValue('white-space-collapse');
      this.#keeps = collapse === 'collapse' ? 'nothing' : collapse === 'preserve-breaks' ? 'lines' : 'spaces';
    }
    return this.#keeps;
  }

  /** A line through an element runs through all of its content that is not a box apart. */
  get struck(): boolean {
    this.#struck ??=
      this.ruledOut ||
      this.style.textDecorationLine.includes('line-through') ||
      (this.parent?.struck === true && !this.display.startsWith('inline-') && !/absolute|fixed/.test(this.position));
    return this.#struck;
  }

  /** Its text is drawn as dots, as a password is. */
  get isMasked(): boolean {
    return (
      this.element.hasAttributes() && /disc|circle|square/.test(this.style.getPropertyValue('-webkit-text-security'))
    );
  }

  get inert(): boolean {
    // A modal dialog escapes the inertness around it.
    this.#inert ??= this.element.hasAttribute('inert') || (this.parent?.inert === true && this.tag !== 'dialog');
    return this.#inert;
  }

  get inDisabled(): boolean {
    this.#inDisabled ??= this.element.getAttribute('aria-disabled') === 'true' || this.parent?.inDisabled === true;
    return this.#inDisabled;
  }

  /** The colour of its text. */
  get ink(): string {
    this.#ink ??= this.style.webkitTextFillColor;
    return this.#ink;
  }

  /** Its own background colour. */
  get background(): string {
    return this.style.backgroundColor;
  }

  /** In controls, headings, code and drawings, colour is the page's style rather than a signal. */
  get isPlainText(): boolean {
    return !this.control && !this.inCode && !this.drawing && this.role !== 'heading' && !CONTROL_ROLES.has(this.role);
  }

  /** Whether it is one of an editor's lines, which counts even when it is blank. */
  get isEditorLine(): boolean {
    if (this.control?.role !== 'textbox' && this.cursor !== 'text') return false;
    const { element, children } = this;
    const isRepeated = [element.previousElementSibling, element.nextElementSibling].some(
      (other) => other?.localName === this.tag && other.textContent,
    );
    return children.includes('\n') || (isRepeated && this.shown && this.box.bottom - this.box.top < TALLEST_LINE);
  }

  markReworded(): void {
    for (let at: Visit | undefined = this; at && !at.reworded; at = at.parent) at.reworded = true;
  }

  /** Whether its content simply runs on in its parent's lines. */
  get flows(): boolean {
    return this.display === 'inline' || this.display === 'contents' || this.display.startsWith('ruby');
  }

  get box(): Box {
    this.#box ??= this.display === 'contents' ? contentBox(this.element) : plain(this.element.getBoundingClientRect());
    return this.#box;
  }

  /** Whether its own box can be seen; its descendants may be seen regardless. */
  get shown(): boolean {
    return overlaps(this.box, this.clip);
  }

  get visible(): boolean {
    return this.shown && this.style.visibility === 'visible';
  }

  /** Whether text directly inside it can be read. */
  showsText(text: Text): boolean {
    const { element, style } = this;
    if (!hasVisibleText(element, style, this.ink)) return false;
    if (this.flows) {
      // Within a line, only an offset or a clip can hide one piece and not the next.
      let block: Visit = this;
      while (block.flows && block.parent && block.style.position === 'static') block = block.parent;
      return block.flows || block.innerClip !== block.outerClip ? this.shown : block.#holdsItsText || this.shown;
    }
    if (style.clipPath !== 'none' && isClippedAway(style)) return false;
    return this.#holdsItsText || overlaps(contentBox(text), this.innerClip);
  }

  /** Text can spill out of a box that has no size, or be pushed out of one that has. */
  get #holdsItsText(): boolean {
    this.#holds ??= this.shown && this.style.textIndent === '0px';
    return this.#holds;
  }

  /** Narrows what can be seen of its content to its own box, or widens that to all that scrolling it can reach. */
  applyOverflow(): void {
    const { element, tag, clip } = this;
    const { overflow } = this.style;
    if (overflow === 'visible' || tag === 'html') return;
    if (tag === 'body' && styleOf(document.documentElement).overflow === 'visible') return;
    const { box } = this;
    const [x = '', y = x] = overflow.split(' ');
    const own = intersect(box, clip);
    const reachable = this.shown;
    const spareWidth = reachable && /auto|scroll/.test(x) ? element.scrollWidth - element.clientWidth : 0;
    const spareHeight = reachable && /auto|scroll/.test(y) ? element.scrollHeight - element.clientHeight : 0;
    this.innerClip = {
      left: x === 'visible' ? clip.left : spareWidth ? box.left - spareWidth : own.left,
      right: x === 'visible' ? clip.right : spareWidth ? box.right + spareWidth : own.right,
      top: y === 'visible' ? clip.top : spareHeight ? box.top - spareHeight : own.top,
      bottom: y === 'visible' ? clip.bottom : spareHeight ? box.bottom + spareHeight : own.bottom,
    };
  }
}

/** Reading a `DOMRect` calls into the browser each time. */
function plain({ left, top, right, bottom }: DOMRect): Box {
  return { left, top, right, bottom };
}

function contentBox(node: Node): Box {
  const range = document.createRange();
  const assigned = node instanceof HTMLSlotElement ? node.assignedNodes({ flatten: true }) : [];
  range.selectNodeContents(node instanceof Element ? (shadowOf(node) ?? node) : node);
  if (assigned[0]) {
    range.setStartBefore(assigned[0]);
    range.setEndAfter(assigned.at(-1) ?? assigned[0]);
  }
  return plain(range.getBoundingClientRect());
}
