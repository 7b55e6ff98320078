// One element during a walk. Its styles and its box are read only if they are asked for.
import type { TreeNode } from '../../core/page-tree.ts';
import { checked, fact } from './facts.ts';
import { type Box, boxOf, contentBoxOf, type Style, styleOf } from './measures.ts';
import { CONTROL_ROLES } from './roles.ts';
import { hasVisibleText, intersect, isClippedAway, overlaps } from './visibility.ts';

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
  /** A filter blurs it, or something that holds it. */
  blurred: boolean;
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
  /** All that scrolling the window can bring into view. */
  readonly rootClip: Box;
  readonly inCode: boolean;
  #struck: boolean | undefined;
  #inert: boolean | undefined;
  #inDisabled: boolean | undefined;

  constructor(
    readonly element: HTMLElement,
    readonly tag: string,
    readonly style: Style,
    readonly display: string,
    public parent: Visit | undefined,
    clip: Box,
  ) {
    this.clip = this.innerClip = clip;
    this.outerClip = parent?.outerClip ?? clip;
    this.rootClip = parent?.rootClip ?? clip;
    this.inCode = tag === 'pre' || tag === 'code' || parent?.inCode === true;
    this.dimmed = parent?.dimmed ?? false;
    this.blurred = parent?.blurred ?? false;
    this.control = parent && CONTROL_ROLES.has(parent.role) ? parent : parent?.control;
    this.drawing = parent?.drawing;
  }

  /** Which of the source's white space is drawn. */
  get keeps(): 'nothing' | 'lines' | 'spaces' {
    const collapse = this.style.whiteSpaceCollapse;
    return collapse === 'collapse' ? 'nothing' : collapse === 'preserve-breaks' ? 'lines' : 'spaces';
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
    return this.element.hasAttributes() && /disc|circle|square/.test(this.style.webkitTextSecurity);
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
    return this.style.webkitTextFillColor;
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
    const isRepeated = checked(() =>
      [element.previousElementSibling, element.nextElementSibling].some(
        (other) => other?.localName === this.tag && other.textContent,
      ),
    );
    return children.includes('\n') || (isRepeated && this.shown && this.box.bottom - this.box.top < TALLEST_LINE);
  }

  /** Stands for an earlier visit of its element, in what its parent goes on to ask. */
  takeOver({ children, role, position, reworded }: Visit): void {
    Object.assign(this, { children, role, position });
    if (reworded) this.markReworded();
  }

  markReworded(): void {
    for (let at: Visit | undefined = this; at && !at.reworded; at = at.parent) at.reworded = true;
  }

  /** Whether its content simply runs on in its parent's lines. */
  get flows(): boolean {
    return this.display === 'inline' || this.display === 'contents' || this.display.startsWith('ruby');
  }

  /** Whether it starts and ends a line. */
  get ownsLines(): boolean {
    return !this.flows && !this.display.startsWith('inline');
  }

  get box(): Box {
    return this.display === 'contents' ? contentBoxOf(this.element) : boxOf(this.element);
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
    return this.#holdsItsText || overlaps(contentBoxOf(text), this.innerClip);
  }

  /** Text can spill out of a box that has no size, or be pushed out of one that has. */
  get #holdsItsText(): boolean {
    return this.shown && this.style.textIndent === '0px';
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
    const spareWidth = reachable && /auto|scroll/.test(x) ? spareWidthOf(element) : 0;
    const spareHeight = reachable && /auto|scroll/.test(y) ? spareHeightOf(element) : 0;
    this.innerClip = {
      left: x === 'visible' ? clip.left : spareWidth ? box.left - spareWidth : own.left,
      right: x === 'visible' ? clip.right : spareWidth ? box.right + spareWidth : own.right,
      top: y === 'visible' ? clip.top : spareHeight ? box.top - spareHeight : own.top,
      bottom: y === 'visible' ? clip.bottom : spareHeight ? box.bottom + spareHeight : own.bottom,
    };
  }
}

const spareWidthOf = fact((pane: Element): number => pane.scrollWidth - pane.clientWidth);
const spareHeightOf = fact((pane: Element): number => pane.scrollHeight - pane.clientHeight);
