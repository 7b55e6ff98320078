// One pass over what is drawn. Every style read costs about a microsecond, so each is made only where it can matter.
import type { TreeElement, TreeKind, TreeNode } from '../core/page-tree.ts';
import { squash } from '../core/text.ts';
import { type Band, distanceOf } from './band.ts';
import { describeControl } from './controls.ts';
import type { Placed } from './cover.ts';
import { childrenOf, shadowOf } from './flat-tree.ts';
import {
  Backdrops,
  type Box,
  documentBox,
  EVERYWHERE,
  hasInk,
  intersect,
  isClippedAway,
  isDrawn,
  isFadedOut,
  overlaps,
  type Surroundings,
  viewportBox,
} from './ink.ts';
import { ariaName, Labels } from './names.ts';
import { keyOf, listening } from './registry.ts';
import { CONTROL_ROLES, FIELD_ROLES, isNativeField, roleOf } from './roles.ts';
import { scrollRoomOf } from './scrolling.ts';
import { controlsIn, isRepeated, kindOf, textOf } from './structure.ts';
import { suspect } from './suspects.ts';

const NEVER_DRAWN = new Set([
  'script',
  'style',
  'head',
  'template',
  'noscript',
  'link',
  'meta',
  'title',
  'defs',
  'symbol',
  'desc',
  'wbr',
]);
const OPAQUE = new Set([
  'input',
  'select',
  'textarea',
  'img',
  'canvas',
  'video',
  'audio',
  'iframe',
  'frame',
  'progress',
  'meter',
]);
const ACTIVE_CURSORS = new Set(['pointer', 'grab', 'move']);
const LONGEST_NAME = 120;
const DEEPEST = 400;

/** An element in the middle of its visit. */
interface Visit {
  element: HTMLElement;
  tag: string;
  role: string;
  display: string;
  style: CSSStyleDeclaration;
  box: Box;
  /** Whether its own box can be seen; its descendants may be seen regardless. */
  shown: boolean;
  children: TreeNode[];
}

export class Walk {
  /** How much has been collected, in characters. */
  size = 0;
  readonly controls: Placed[] = [];
  /** Positioned boxes in the viewport, which are all that can cover a control. */
  readonly layers: Placed[] = [];
  readonly #band: Band | undefined;
  readonly #labels = new Labels();
  readonly #backdrops = new Backdrops();
  readonly #viewport = viewportBox();
  /** Hidden inputs that a label has stood in for. */
  readonly #merged = new Set<Element>();
  #depth = 0;

  constructor(band?: Band) {
    this.#band = band;
  }

  from(root: Element): TreeNode[] {
    const whole = root === document.documentElement;
    const clip = whole ? documentBox() : EVERYWHERE;
    const cursor = root.parentElement ? getComputedStyle(root.parentElement).cursor : 'auto';
    const out: TreeNode[] = [];
    this.#visit(root as HTMLElement, { clip, outerClip: clip, cursor }, out);
    return out;
  }

  #visit(element: HTMLElement, around: Surroundings, out: TreeNode[]): void {
    const tag = element.localName;
    if (NEVER_DRAWN.has(tag)) return;
    if (tag === 'br') return void out.push('\n');
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === 'none') return;
    const boxless = display === 'contents';
    const box = boxless ? contentBox(element) : plain(element.getBoundingClientRect());
    if (this.#band && box.bottom > box.top && this.#band.excludes(element, box)) return;
    const role = roleOf(element, tag);
    if (!boxless && isFadedOut(element, style) && !this.#isOperatedBlind(element)) return;

    // Out-of-flow elements are always blocks, so an inline one needs no look at its position.
    const position = display === 'inline' || boxless ? 'static' : style.position;
    const floats = position === 'absolute' || position === 'fixed';
    if (floats && isClippedAway(style)) return;
    const clip = !floats ? around.clip : position === 'absolute' ? around.outerClip : this.#fixedClip(element, around);
    const visit: Visit = { element, tag, role, display, style, box, shown: overlaps(box, clip), children: [] };
    if ((floats || position === 'sticky') && overlaps(box, this.#viewport)) this.layers.push({ element, box });

    const { cursor } = style;
    const inner = display === 'inline' || boxless ? clip : innerClip(visit, clip);
    if (!OPAQUE.has(tag)) {
      const outerClip = position === 'static' ? around.outerClip : inner;
      const same = inner === around.clip && outerClip === around.outerClip && cursor === around.cursor;
      this.#enter(visit, same ? around : { clip: inner, outerClip, cursor });
    }
    this.#emit(visit, cursor !== around.cursor && ACTIVE_CURSORS.has(cursor), inner !== clip, out);
  }

  /** A transparent tick box, list or file input that lies over its own artwork is still what a person operates. */
  #isOperatedBlind(element: HTMLElement): boolean {
    return isNativeField(element) && /^(checkbox|radio|file|range|select-one)$/.test(element.type);
  }

  /** A transformed ancestor makes `fixed` act like `absolute`, and then shows as the offset parent. */
  #fixedClip(element: HTMLElement, around: Surroundings): Box {
    return element.offsetParent ? around.outerClip : this.#viewport;
  }

  #enter(visit: Visit, around: Surroundings): void {
    const { element, tag, style, children } = visit;
    if (this.#depth >= DEEPEST) return void children.push('(nested too deeply to show)');
    if (tag === 'details' && !element.hasAttribute('open')) {
      const summary = element.querySelector<HTMLElement>(':scope > summary');
      if (summary) this.#visit(summary, around, children);
      return;
    }
    if (element.hasAttribute('hidden') && style.contentVisibility === 'hidden') return;

    let inked: boolean | undefined;
    const take = (node: Node): void => {
      if (node.nodeType === Node.ELEMENT_NODE) this.#visit(node as HTMLElement, around, children);
      else if (node.nodeType === Node.TEXT_NODE) {
        const { data } = node as Text;
        if (!data.trim()) {
          if (children.length) children.push(data.includes('\n') && keepsLines(visit) ? '\n' : ' ');
          return;
        }
        inked ??= this.#showsText(visit, node as Text, around.clip);
        if (!inked) return;
        const text = data.includes('\n') && keepsLines(visit) ? data : data.replace(/\s+/g, ' ');
        this.size += text.length;
        children.push(text);
      }
    };
    this.#depth++;
    const nodes = tag === 'slot' || shadowOf(element) ? childrenOf(element) : this.#band?.childrenOf(element);
    if (nodes) for (const node of nodes) take(node);
    else for (let node = element.firstChild; node; node = node.nextSibling) take(node);
    this.#depth--;
    if (visit.shown && !nodes) suspect(element, tag, visit.box, children.length === 0);
  }

  #showsText({ element, style, shown, display }: Visit, text: Text, clip: Box): boolean {
    if (!hasInk(element, style, this.#backdrops)) return false;
    if (display === 'inline') return shown;
    if (style.contentVisibility === 'hidden' || (style.clipPath !== 'none' && isClippedAway(style))) return false;
    // Text can spill out of a box that has no size, or be pushed out of one that has.
    return shown && style.textIndent === '0px' ? true : overlaps(contentBox(text), clip);
  }

  #emit(visit: Visit, pointer: boolean, clips: boolean, out: TreeNode[]): void {
    const { element, tag, role, display, children } = visit;
    const visible = (): boolean => visit.shown && visit.style.visibility === 'visible';
    if (tag === 'iframe' || tag === 'frame') {
      if (visible()) out.push(this.#frame(visit));
      return;
    }
    if (tag === 'label' && this.#emitLabel(visit, out)) return;

    const hinted = !CONTROL_ROLES.has(role) && (pointer || this.#listens(visit));
    const operable = (hinted || CONTROL_ROLES.has(role)) && !this.#merged.has(element);
    if (operable && (visible() || (!hinted && children.some(isContent)))) {
      const control = hinted ? this.#clickable(visit, pointer) : this.#control(visit, role);
      if (control) return void place(control, display, out);
    }
    if ((role === 'img' || role === 'progressbar' || tag === 'svg') && visible())
      children.push(captionOf(element, role));

    if (!children.some(isContent)) {
      if (role === 'cell' && visit.shown) out.push(this.#node('cell', visit));
      else if (children.length || display !== 'inline') out.push(' ');
      return;
    }
    const scroll = clips ? scrollRoomOf(element, visit.style) : undefined;
    const kind = scroll ? 'group' : kindOf(element, role, display, children);
    if (!kind) {
      const spaced = display !== 'inline' && display !== 'contents';
      if (spaced) out.push(' ');
      for (const child of children) out.push(child);
      if (spaced) out.push(' ');
      return;
    }
    // A block that only wraps another adds nothing.
    const content = kind === 'block' ? children.filter(isContent) : [];
    const only = content.length === 1 ? content[0] : undefined;
    if (typeof only === 'object' && only.kind !== 'control') return void out.push(only);

    const node = this.#node(kind, visit);
    if (visit.box.bottom - visit.box.top > 2 * this.#viewport.bottom) node.span = [visit.box.top, visit.box.bottom];
    if (kind === 'heading') node.level = Number(element.getAttribute('aria-level') ?? tag[1]) || 2;
    if (kind === 'group') Object.assign(node, { role: role || 'pane', name: groupName(element, children), scroll });
    if (kind === 'row' && element.getAttribute('aria-selected') === 'true') node.states = ['selected'];
    out.push(node);
  }

  #node(kind: TreeKind, { element, box, children }: Visit): TreeElement {
    return { kind, key: keyOf(element), away: distanceOf(box, this.#viewport.bottom), children };
  }

  #frame(visit: Visit): TreeElement {
    const { element, box } = visit;
    const node = this.#node('frame', visit);
    node.name = ariaName(element) || element.title || element.getAttribute('name') || '';
    this.controls.push({ element, box, node });
    return node;
  }

  #listens({ element, tag }: Visit): boolean {
    return (listening.has(element) || element.getAttribute('draggable') === 'true') && tag !== 'body' && tag !== 'html';
  }

  #control(visit: Visit, role: string): TreeElement | undefined {
    const { element, box, children } = visit;
    const inner = controlsIn(children);
    // A wrapper that claims a field's role around a real field would be the same control twice.
    if (FIELD_ROLES.has(role) && !element.isContentEditable && inner.some((node) => FIELD_ROLES.has(node.role ?? '')))
      return undefined;
    const node = this.#node('control', visit);
    node.role = role;
    const isField = FIELD_ROLES.has(role);
    const text = isField ? textOf(children, '\n') : squash(textOf(children, ' '));
    // Whatever only looks clickable inside a control is a part of it.
    const nested = element.isContentEditable ? [] : inner.filter((control) => control.role !== 'clickable');
    const whole = !nested.length && (isField || text.length <= LONGEST_NAME);
    describeControl(node, element, whole ? text : squash(textOf(children, ' ', 1)), this.#labels);
    if (whole) node.children = [];
    this.size += 16 + (node.children.length ? 0 : (node.name?.length ?? 0) - text.length);
    this.controls.push({ element, box, node });
    return node;
  }

  /** An element with no role that reacts to the pointer. It may be a control, or only listen on behalf of its content. */
  #clickable(visit: Visit, pointer: boolean): TreeElement | undefined {
    const { element, role, box, children } = visit;
    const inner = controlsIn(children);
    const text = squash(textOf(children, ' '));
    if (inner.length === 1 && text === (inner[0]?.name ?? '') && inner[0]?.role !== 'clickable') return undefined;
    if (!pointer && element.getAttribute('draggable') !== 'true') {
      const delegates = inner.length > 0 && !(role === 'row' || role === 'listitem');
      if (delegates || this.#offerItems(children) || text.length > LONGEST_NAME || hasList(children)) return undefined;
      if (!text && box.right - box.left > this.#viewport.right / 2) return undefined;
    }
    if (
      role === 'row' ||
      role === 'cell' ||
      role === 'heading' ||
      inner.length > 1 ||
      text.length > LONGEST_NAME ||
      (inner.length && text)
    ) {
      // It keeps its structure, behind a handle to click it by.
      const handle: TreeElement = { ...this.#node('control', visit), role: 'clickable', name: '', children: [] };
      if (!inner.length && role !== 'row' && text.length <= LONGEST_NAME) {
        describeControl(handle, element, text, this.#labels);
        children.length = 0;
      }
      children.unshift(handle);
      this.controls.push({ element, box, node: handle });
      return undefined;
    }
    return this.#control(visit, 'clickable');
  }

  /** Under a listening container, each of several like items is what a person would click. */
  #offerItems(children: TreeNode[]): boolean {
    const items = children.filter(isContent);
    const isPlainItem = (item: TreeNode): item is TreeElement =>
      typeof item === 'object' && item.children.every((part) => typeof part === 'string') && isRepeated(item.key);
    if (items.length < 2 || !items.every(isPlainItem)) return false;
    for (const item of items) {
      const name = squash(item.children.join(''));
      if (name.length <= LONGEST_NAME)
        item.children = [{ ...item, kind: 'control', role: 'clickable', name, children: [] }];
    }
    return true;
  }

  /** A label's words are its field's name, so they are not said twice; and it stands in for a field that is hidden. */
  #emitLabel(visit: Visit, out: TreeNode[]): boolean {
    const field = (visit.element as HTMLLabelElement).control;
    if (!field || !isNativeField(field) || !visit.shown || visit.style.visibility !== 'visible') return false;
    const inner = controlsIn(visit.children).filter((control) => control.role !== 'clickable');
    const key = keyOf(field);
    const emitted = this.#merged.has(field) || this.controls.some((control) => control.element === field);
    if (!emitted && !isDrawn(field)) {
      if (!/^(checkbox|radio|file)$/.test(field.type)) return false;
      const merged = this.#control({ ...visit, element: field, children: [] }, roleOf(field));
      if (merged) inner.unshift(merged);
      this.#merged.add(field);
    }
    const renamed = field.hasAttribute('aria-label') || field.hasAttribute('aria-labelledby');
    if (renamed || textOf(visit.children, ' ').length > LONGEST_NAME) {
      visit.children.unshift(
        ...inner.filter((control) => control.key === key && !controlsIn(visit.children).includes(control)),
      );
      out.push(this.#node('block', visit));
    } else for (const control of inner) place(control, visit.display, out);
    return true;
  }
}

function hasList(nodes: TreeNode[]): boolean {
  return nodes.some((node) => typeof node === 'object' && (node.kind === 'row' || hasList(node.children)));
}

function isContent(node: TreeNode): boolean {
  return typeof node === 'string' ? node.trim() !== '' : true;
}

function place(control: TreeElement, display: string, out: TreeNode[]): void {
  const inline = display.startsWith('inline') || display === 'contents';
  out.push(inline ? control : { kind: 'block', key: control.key, away: control.away, children: [control] });
}

function keepsLines({ style }: Visit): boolean {
  return style.getPropertyValue('white-space-collapse') !== 'collapse';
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

/** What an element lets be seen of its content: its own box, or all that scrolling it can reach. */
function innerClip({ element, tag, style, box, shown }: Visit, clip: Box): Box {
  const { overflow } = style;
  if (
    overflow === 'visible' ||
    tag === 'html' ||
    (tag === 'body' && getComputedStyle(document.documentElement).overflow === 'visible')
  )
    return clip;
  const [x = '', y = x] = overflow.split(' ');
  const own = intersect(box, clip);
  if (!shown && x !== 'visible' && y !== 'visible') return own;
  const spareWidth = /auto|scroll/.test(x) ? element.scrollWidth - element.clientWidth : 0;
  const scrollsDown = /auto|scroll/.test(y) && element.scrollHeight > element.clientHeight;
  return {
    left: x === 'visible' ? clip.left : spareWidth ? box.left - spareWidth : own.left,
    right: x === 'visible' ? clip.right : spareWidth ? box.right + spareWidth : own.right,
    top: y === 'visible' ? clip.top : scrollsDown ? box.top - element.scrollHeight : own.top,
    bottom: y === 'visible' ? clip.bottom : scrollsDown ? box.bottom + element.scrollHeight : own.bottom,
  };
}

function captionOf(element: Element, role: string): string {
  if (role === 'progressbar') {
    const value = element.getAttribute('aria-valuenow') ?? element.getAttribute('value');
    return value
      ? ` (progress ${value} of ${element.getAttribute('aria-valuemax') ?? element.getAttribute('max') ?? (element.localName === 'div' ? 100 : 1)}) `
      : '';
  }
  const caption = ariaName(element) || squash(element.getAttribute('alt') ?? '');
  return caption && ` ${caption} `;
}

function groupName(element: Element, children: TreeNode[]): string {
  const first = children.find(isContent);
  const titled =
    typeof first === 'object' && (first.kind === 'heading' || element.firstElementChild?.matches('legend,caption'));
  return ariaName(element) || (titled ? squash(textOf([first], ' ')) : '');
}
