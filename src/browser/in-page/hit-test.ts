// Finds a point at which the pointer really lands on an element, and makes sure that it still does.
import type { Point } from '../../core/action.ts';
import type { Cover } from '../../core/page-tree.ts';
import { fold } from '../../core/text.ts';
import { descendants, elementAt, holds, lineage, parentOf } from './flat-tree.ts';
import { boxOfArea, imageOf } from './image-maps.ts';
import { type Box, styleOf } from './measures.ts';
import { labelsOf } from './names.ts';
import { describeCover, reaches } from './occlusion.ts';
import { elementOf, keyOf } from './registry.ts';
import { CONTROL_ROLES, isDisabled, isNativeField, roleOf } from './roles.ts';
import { intersect, isDrawn, viewportBox } from './visibility.ts';

export type HitTest = { point: Point } | { covered: Cover } | { disabled: true } | { undrawn: true };

export interface HitTestOptions {
  /** Aim at a disabled control too, as hovering may. */
  evenDisabled?: boolean;
  /** Leave the page scrolled as it is. */
  still?: boolean;
}

const SPOTS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.04, 0.5],
  [0.96, 0.5],
  [0.1, 0.1],
  [0.9, 0.9],
] as const;

export function aim(key: number, { evenDisabled, still }: HitTestOptions = {}): HitTest {
  const element = elementOf(key);
  if (!evenDisabled && [...lineage(element)].some((at) => at.localName !== 'fieldset' && isDisabled(at)))
    return { disabled: true };
  const surfaces = [element, ...(isNativeField(element) && !isDrawn(element) ? labelsOf(element) : [])];
  let result = probe(element, surfaces);
  // Sticky bars may cover any one of these positions.
  for (const block of still ? [] : (['center', 'start', 'end', 'center'] as const)) {
    if ('point' in result) break;
    const boxed =
      (element instanceof HTMLAreaElement ? imageOf(element) : undefined) ??
      surfaces.findLast((surface) => surface.getClientRects().length) ??
      element.firstElementChild ??
      element;
    boxed.scrollIntoView({ block, inline: 'nearest', behavior: 'instant' });
    const next = probe(element, surfaces);
    if ('point' in next || !('covered' in result)) result = next;
  }
  return 'undrawn' in result && [...lineage(element)].some((at) => at.inert) ? { disabled: true } : result;
}

function probe(element: Element, surfaces: Element[]): HitTest {
  let cover: Element | undefined;
  let fallback: Point | undefined;
  for (const box of surfaces.flatMap(boxesOf)) {
    const { left, top, right, bottom } = intersect(box, viewportBox());
    if (right - left < 1 || bottom - top < 1) continue;
    for (const [across, down] of SPOTS) {
      const point = { x: left + (right - left) * across, y: top + (bottom - top) * down };
      const hit = elementAt(point.x, point.y);
      if (!hit) continue;
      if (!reaches(hit, element)) cover ??= holds(hit, element) ? undefined : hit;
      else if (isOtherControl(hit, element)) fallback ??= point;
      else return { point };
    }
  }
  if (fallback) return { point: fallback };
  return cover ? { covered: describeCover(cover) } : { undrawn: true };
}

/** A point on the element, if a press at its centre would miss it. The page is left scrolled as it is. */
export function pointOffCentre(element: Element): Point | undefined {
  const box = element.getClientRects()[0];
  const hit = box && elementAt(box.left + box.width / 2, box.top + box.height / 2);
  if (hit && reaches(hit, element) && !isOtherControl(hit, element)) return undefined;
  const found = hit && probe(element, [element]);
  if (found) return 'point' in found ? found.point : undefined;
  // Out of view, only a line's geometry can tell.
  const [along] = element instanceof SVGGeometryElement && styleOf(element).fill === 'none' ? boxesAlong(element) : [];
  return along && { x: along.left + 1, y: along.top + 1 };
}

/** A link inside a label, or a button inside a row, would take the click for itself. */
function isOtherControl(hit: Element, target: Element): boolean {
  for (const element of lineage(hit)) {
    if (element === target || holds(element, target)) return false;
    if (CONTROL_ROLES.has(roleOf(element))) return !isFace(element, target);
    if (element.localName === 'li' && target.localName === 'li') return true;
  }
  return false;
}

/** A tab or a menu item often only wraps the link that does its work, and its own padding does nothing. */
function isFace(inner: Element, target: Element): boolean {
  const words = fold(inner.textContent ?? '');
  return words !== '' && words === fold(target.textContent ?? '') && /^(tab|menuitem|treeitem)$/.test(roleOf(target));
}

/** One box per line for a wrapped link; the content's boxes for an element that has none of its own. */
function boxesOf(element: Element): Box[] {
  if (element instanceof HTMLAreaElement) return [boxOfArea(element) ?? []].flat();
  const own = [...element.getClientRects()].filter((box) => box.width >= 1 && box.height >= 1);
  // A link may fill nearly all of a label, whose own words are then the only place to click.
  const words = element.localName === 'label' ? [...element.childNodes].filter((node) => node instanceof Text) : [];
  if (element instanceof SVGGeometryElement) return [...own, ...boxesAlong(element)];
  // An upload button is often a huge, transparent file input, cut down to size by the box that it is positioned in.
  const holder = element instanceof HTMLInputElement ? element.offsetParent : null;
  if (holder && getComputedStyle(holder).overflow === 'hidden')
    return [...own.map((box) => intersect(box, holder.getBoundingClientRect())), ...own];
  // An open branch of a tree is mostly the items in it, so its own words come first.
  if (element.querySelector(':scope :is(li,[role=treeitem])')) return [...firstWordsOf(element), ...own];
  return own.length ? [...own, ...words.flatMap(contentBoxes)] : contentBoxes(element);
}

function firstWordsOf(element: Element): Box[] {
  for (const node of descendants(element)) if (node instanceof Text && node.data.trim()) return contentBoxes(node);
  return [];
}

/** A bent line leaves nearly all of its box empty. */
function boxesAlong(shape: SVGGeometryElement): Box[] {
  const toViewport = shape.getScreenCTM() ?? undefined;
  return [0.5, 0.3, 0.7, 0.1, 0.9].map((share) => {
    const { x, y } = shape.getPointAtLength(share * shape.getTotalLength()).matrixTransform(toViewport);
    return { left: x - 1, top: y - 1, right: x + 1, bottom: y + 1 };
  });
}

function contentBoxes(node: Node): Box[] {
  const range = document.createRange();
  range.selectNodeContents(node);
  return [...range.getClientRects()].slice(0, 8);
}

/** The innermost element within `key` that holds all of `text`. */
export function holderOf(key: number, text: string): number {
  const root = elementOf(key);
  const wanted = fold(text);
  const holders: Element[] = [];
  for (const node of descendants(root)) {
    const holder = node instanceof Text ? parentOf(node) : (node as Element);
    if (holder instanceof Element && fold(node.textContent ?? '').includes(wanted) && isDrawn(holder))
      holders.push(holder);
  }
  const innermost = holders.filter((holder) => !holders.some((other) => other !== holder && holds(holder, other)));
  return keyOf(innermost.find((holder) => fold(holder.textContent ?? '') === wanted) ?? innermost[0] ?? root);
}

const PRESS_EVENTS = [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'auxclick',
  'dblclick',
  'contextmenu',
];
let guard: { verdict: 'unseen' | 'landed' | 'stopped'; listening: AbortController } | undefined;

/** Between aiming and pressing, the page may move. A press that would land on something else is swallowed whole. */
export function guardPress(key: number): void {
  const element = elementOf(key);
  endGuard();
  const current: NonNullable<typeof guard> = { verdict: 'unseen', listening: new AbortController() };
  guard = current;
  const check = (event: Event): void => {
    if (!event.isTrusted) return;
    if (current.verdict === 'unseen') {
      const hit = elementAt((event as MouseEvent).clientX, (event as MouseEvent).clientY);
      current.verdict = hit && element.isConnected && reaches(hit, element) ? 'landed' : 'stopped';
    }
    if (current.verdict === 'landed') return void current.listening.abort();
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of PRESS_EVENTS) addEventListener(type, check, { capture: true, signal: current.listening.signal });
}

export function endGuard(): 'unseen' | 'landed' | 'stopped' {
  const verdict = guard?.verdict ?? 'unseen';
  guard?.listening.abort();
  guard = undefined;
  return verdict;
}

export function isHovered(key: number): boolean {
  const element = elementOf(key);
  return (
    element.matches(':hover') ||
    (!element.getClientRects().length && document.querySelector(':hover') !== null) ||
    labelsOf(element).some((label) => label.matches(':hover'))
  );
}

export function keyAt(point: Point): number | undefined {
  const hit = elementAt(point.x, point.y);
  return hit ? keyOf([...lineage(hit)].find((element) => CONTROL_ROLES.has(roleOf(element))) ?? hit) : undefined;
}

/** The drawn elements that match a CSS selector. */
export function keysOf(selector: string): number[] {
  const light = [...document.querySelectorAll(selector)];
  const isMatch = (node: Node): node is Element => node instanceof Element && node.matches(selector);
  const matches = light.length ? light : [...descendants(document.documentElement)].filter(isMatch);
  const drawn = matches.filter(isDrawn);
  return (drawn.length ? drawn : matches).slice(0, 20).map(keyOf);
}

/** The keys of an element and of its ancestors. */
export function lineageOf(key: number): number[] {
  return [...lineage(elementOf(key))].map(keyOf);
}
