import type { Point } from '../../core/action.ts';
import type { ScrollRoom, TreeNode } from '../../core/page-tree.ts';
import { fact } from './facts.ts';
import { elementAt, lineage, parentOf } from './flat-tree.ts';
import { styleOf } from './measures.ts';
import { elementOf, findElement, keyOf } from './registry.ts';
import { isElement } from './structure.ts';
import { intersect, isDrawn, viewportBox } from './visibility.ts';

const NO_ROOM: ScrollRoom = { up: 0, down: 0, left: 0, right: 0 };
/** Rounding leaves a pixel or two of overflow on many boxes. */
const SLACK = 4;
/** The wheel's own step, in pixels. */
const SMALLEST_TURN = 100;

/** Whether a pane that has not been scrolled shows its right end, and its bottom. */
function startOf(pane: Element): { right: boolean; bottom: boolean } {
  const isWindow = pane === document.scrollingElement;
  const { display, direction, writingMode, flexDirection, flexWrap } = styleOf((isWindow && document.body) || pane);
  const isFlex = display.endsWith('flex') && !isWindow;
  const [reversed, wrapsBack] = [isFlex && flexDirection.endsWith('reverse'), isFlex && flexWrap === 'wrap-reverse'];
  const isColumn = flexDirection.startsWith('column');
  const inlineEnd = (direction === 'rtl') !== (isColumn ? wrapsBack : reversed);
  const blockEnd = writingMode.endsWith('-rl') !== (isColumn ? reversed : wrapsBack);
  return writingMode === 'horizontal-tb'
    ? { right: inlineEnd, bottom: blockEnd }
    : { right: blockEnd, bottom: inlineEnd };
}

function roomOf(element: Element, across: boolean, along: boolean): ScrollRoom {
  const beyond = (pixels: number): number => (pixels > SLACK ? Math.round(pixels) : 0);
  const [width, height] = [element.scrollWidth - element.clientWidth, element.scrollHeight - element.clientHeight];
  if (!(across && width > SLACK) && !(along && height > SLACK)) return NO_ROOM;
  // Reversed panes count their scroll offset downward from zero.
  const { scrollLeft, scrollTop } = element;
  const start = startOf(element);
  const left = scrollLeft < 0 || (!scrollLeft && start.right) ? width + scrollLeft : scrollLeft;
  const up = scrollTop < 0 || (!scrollTop && start.bottom) ? height + scrollTop : scrollTop;
  return {
    up: along ? beyond(up) : 0,
    down: along ? beyond(height - up) : 0,
    left: across ? beyond(left) : 0,
    right: across ? beyond(width - left) : 0,
  };
}

/** Gives each node its distance from the top of the content that it scrolls with, which scrolling does not change. */
export function addOffsets(nodes: TreeNode[], origins = new Map<Element, number | undefined>()): void {
  /** Where, in the viewport, the content that holds an element's children starts. */
  const originIn = (element: Element | null): number | undefined => {
    if (!element || element === document.documentElement) return -scrollY;
    if (!origins.has(element))
      origins.set(
        element,
        scrollRoomOf(element) ? element.getBoundingClientRect().top - element.scrollTop : originOf(element),
      );
    return origins.get(element);
  };
  const originOf = (element: Element): number | undefined =>
    /fixed|sticky/.test(styleOf(element).position) ? undefined : originIn(parentOf(element));

  for (const node of nodes.filter(isElement)) {
    const element = findElement(node.key);
    const origin = element && originOf(element);
    if (element && origin !== undefined) node.offset = Math.round(element.getBoundingClientRect().top - origin);
    addOffsets(node.children, origins);
  }
}

/** How far a pane can scroll, or nothing when the element is no pane. */
export const scrollRoomOf = fact((element: Element): ScrollRoom | undefined => {
  const style = styleOf(element);
  const room = roomOf(element, /auto|scroll/.test(style.overflowX), /auto|scroll/.test(style.overflowY));
  return room.up + room.down + room.left + room.right ? room : undefined;
});

export function windowScrollRoom(): ScrollRoom {
  return document.scrollingElement ? roomOf(document.scrollingElement, true, true) : NO_ROOM;
}

function roomIn(pane: Element): ScrollRoom {
  return pane === document.scrollingElement ? windowScrollRoom() : (scrollRoomOf(pane) ?? NO_ROOM);
}

/** The pane that a person would scroll: the one in or around `key`; otherwise the window, unless a pane has taken its place. */
export function paneFor(key: number | undefined, vertical: boolean): number | undefined {
  const scrolls = (element: Element): boolean => {
    const room = roomIn(element);
    return (vertical ? room.up + room.down : room.left + room.right) > 0;
  };
  const largestIn = (root: Element): Element | undefined =>
    [root, ...root.querySelectorAll('*')]
      .filter((element) =>
        vertical ? element.scrollHeight > element.clientHeight : element.scrollWidth > element.clientWidth,
      )
      .filter((element) => scrolls(element) && isDrawn(element))
      .sort((a, b) => areaInView(b) - areaInView(a))[0];

  let pane: Element | undefined;
  if (key !== undefined) {
    const element = elementOf(key);
    pane = scrolls(element) ? element : (largestIn(element) ?? [...lineage(element)].find(scrolls));
  } else {
    const centre = [...lineage(elementAt(innerWidth / 2, innerHeight / 2) ?? document.documentElement)];
    const floating = centre.findLast((element) => styleOf(element).position === 'fixed');
    const root = document.scrollingElement ?? document.documentElement;
    pane = (floating && largestIn(floating)) ?? (scrolls(root) ? root : (centre.find(scrolls) ?? largestIn(root)));
  }
  return pane && keyOf(pane);
}

function areaInView(element: Element): number {
  const { left, top, right, bottom } = intersect(element.getBoundingClientRect(), viewportBox());
  return Math.max(0, right - left) * Math.max(0, bottom - top);
}

/** Scrolls a pane by a number of its own screens. Returns how many pixels it moved, and the room that is left. */
export function scrollPane(key: number, screens: Point): { moved: number; room: ScrollRoom } {
  const pane = elementOf(key);
  const [left, top] = [pane.scrollLeft, pane.scrollTop];
  const [width, height] = [Math.min(pane.clientWidth, innerWidth), Math.min(pane.clientHeight, innerHeight)];
  pane.scrollBy({ left: screens.x * width, top: screens.y * height, behavior: 'instant' });
  return { moved: Math.round(Math.abs(pane.scrollLeft - left) + Math.abs(pane.scrollTop - top)), room: roomIn(pane) };
}

export function reveal(key: number): void {
  elementOf(key).scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
}

/** How much of an element the viewport and the boxes that clip it can show at once. */
export function sizeInView(key: number): { width: number; height: number } {
  const element = elementOf(key);
  const clipping = [...lineage(element)].filter((at) => at === element || styleOf(at).overflow !== 'visible');
  const { left, top, right, bottom } = clipping.reduce(
    (box, at) => intersect(box, at.getBoundingClientRect()),
    viewportBox(),
  );
  return { width: Math.max(right - left, SMALLEST_TURN), height: Math.max(bottom - top, SMALLEST_TURN) };
}
