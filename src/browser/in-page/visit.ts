// One element during a walk. A style read costs about a microsecond and a box five, so each is made only if it is asked for.

import type { TreeNode } from '../../core/page-tree.ts';
import { shadowOf } from './flat-tree.ts';
import { type Box, hasVisibleText, intersect, isClippedAway, overlaps, styleOf } from './visibility.ts';

export class Visit {
  readonly children: TreeNode[] = [];
  role = '';
  cursor = 'auto';
  /** Whether a style sheet may add words of its own to it. */
  worded = false;
  /** Nothing of this element is drawn outside this box. */
  clip: Box;
  /** The same for its content. */
  innerClip: Box;
  /** The same for absolutely positioned content, which escapes unpositioned ancestors. */
  outerClip: Box;
  /** Whether it is known to keep its line breaks. */
  preformatted: boolean;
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
    this.preformatted = tag === 'pre' || parent?.preformatted === true;
  }

  /** Whether its content simply runs on in its parent's lines. */
  get flows(): boolean {
    return this.display === 'inline' || this.display === 'contents';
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
    if (!hasVisibleText(element, style)) return false;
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
