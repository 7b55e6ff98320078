// Puts an element's children in the order in which they are seen, where styles have moved them out of the source's.
import type { Box } from './measures.ts';
import type { ChildSpan, Visit } from './visit.ts';

/** Boxes may overlap by this much and still follow one another. */
const SLACK = 2;

export function putInVisualOrder(visit: Visit): void {
  const items = movableItems(visit);
  if (items.length < 2 || !mayBeMoved(visit, items)) return;
  const backwards = visit.style.direction === 'rtl';
  const isMoved = items.some((item, index) => {
    const previous = items[index - 1];
    return previous && comesBefore(item.visit.box, previous.visit.box, backwards);
  });
  if (!isMoved) return;

  const sorted = linesOf(items).flatMap((line) =>
    line.sort((a, b) => (a.visit.box.left - b.visit.box.left) * (backwards ? -1 : 1)),
  );
  const { children } = visit;
  const source = children.splice(0);
  let next = 0;
  const copy = (start: number, end: number): void => {
    for (const node of source.slice(start, end)) children.push(node);
  };
  items.forEach((slot, index) => {
    const { start, end } = sorted[index] ?? slot;
    copy(next, slot.start);
    copy(start, end);
    next = slot.end;
  });
  copy(next, source.length);
  visit.markReworded();
}

/** The boxes that are laid out together, or else like ones that are each placed freely, as a virtual list's rows are. */
function movableItems({ spans }: Visit): ChildSpan[] {
  const blocks = spans.filter(({ visit }) => !visit.flows);
  const flowing = blocks.filter(({ visit }) => visit.position === 'static' || visit.position === 'relative');
  if (flowing.length > 1) return flowing;
  const placed = blocks.filter(({ visit }) => visit.position === 'absolute');
  const first = placed[0]?.visit;
  return placed.filter(({ visit }) => visit.tag === first?.tag && visit.role === first.role);
}

/** Measuring every child would be dear, so it takes a sign that one has been moved. */
function mayBeMoved({ display, style }: Visit, items: ChildSpan[]): boolean {
  const [first, last] = [items[0]?.visit, items.at(-1)?.visit];
  if (!first || !last || display === 'table-row') return false;
  if (first.position === 'absolute' || display.endsWith('grid')) return true;
  if (display.endsWith('flex') && (style.flexFlow.includes('reverse') || items.some(isReordered))) return true;
  // Older HTML wanted a table's foot before its body.
  if (display === 'table' && items.some(({ visit }) => visit !== last && visit.tag === 'tfoot')) return true;
  if (first.tag !== last.tag) return false;
  if (items.some(({ visit }) => /translate|top:/.test(visit.element.getAttribute('style') ?? ''))) return true;
  // A list that is flipped or floated shows it at its ends.
  return (items.length > 2 || first.role === 'listitem') && comesBefore(last.box, first.box, false);
}

function isReordered({ visit }: ChildSpan): boolean {
  return visit.style.order !== '0';
}

/** Whether `a` lies above `b`, or before it on one line. The top of a next column does neither. */
function comesBefore(a: Box, b: Box, backwards: boolean): boolean {
  const isBefore = backwards ? a.left >= b.right - SLACK : a.right <= b.left + SLACK;
  const isAfter = backwards ? a.right <= b.left + SLACK : a.left >= b.right - SLACK;
  if (a.bottom <= b.top + SLACK) return !isAfter;
  return isBefore && a.top < b.bottom - SLACK;
}

function linesOf(items: ChildSpan[]): ChildSpan[][] {
  const lines: ChildSpan[][] = [];
  let bottom = Number.NEGATIVE_INFINITY;
  for (const item of items.toSorted((a, b) => a.visit.box.top - b.visit.box.top)) {
    const { box } = item.visit;
    if (box.top >= bottom - SLACK) {
      lines.push([]);
      bottom = box.bottom;
    }
    lines.at(-1)?.push(item);
    bottom = Math.min(bottom, box.bottom);
  }
  return lines;
}
