// In a table that is made of plain boxes, an empty one keeps its place: which column a figure is in is part of what it says.
import type { TreeElement } from '../../core/page-tree.ts';
import { checked } from './facts.ts';
import { elementsIn } from './flat-tree.ts';
import { type Box, boxOf } from './measures.ts';
import { findElement, keyOf } from './registry.ts';
import { hasTwin, isElement, isShort } from './structure.ts';
import { isAligned } from './tables.ts';
import type { Visit } from './visit.ts';

const MOST_COLUMNS = 30;
const PLAIN_BOX = 'div,span,p,li,dt,dd';

/** Makes cells of the boxes in a row, or rows of those in a grid, where some are empty. */
export function keepEmptyColumns(visit: Visit): void {
  const { element, display, children } = visit;
  if (!/flex|grid|table-row/.test(display) || (visit.role && visit.role !== 'listitem') || visit.control) return;
  const parts = children.filter(isElement);
  const hasOnlyBoxes = children.every((child) => isElement(child) || child === ' ');
  if (parts.length < 2 || parts.length >= element.childElementCount || !hasOnlyBoxes) return;
  if (!parts.every((part) => isShort([part]))) return;
  const boxes = [...elementsIn(element)];
  if (!boxes.some((box) => !hasWords(box) && box.matches(PLAIN_BOX))) return;
  const columns = display.endsWith('grid') ? visit.style.gridTemplateColumns.split('px').length - 1 : 0;
  const rows =
    columns > 1 && boxes.length > columns
      ? rowsOfGrid(boxes, columns)
      : checked(() => isRow(element, boxes)) && [boxes];
  const cellRows = rows ? cellsOf(rows, parts) : undefined;
  if (!cellRows?.every((cells) => isShort(cells))) return;
  const asRow = (cells: TreeElement[]): TreeElement[] =>
    cells[0] && cells.some((cell) => cell.children.length) ? [{ ...cells[0], kind: 'row', children: cells }] : [];
  children.length = 0;
  for (const node of cellRows.length > 1 ? cellRows.flatMap(asRow) : cellRows.flat()) children.push(node);
}

function hasWords(box: Element | undefined): boolean {
  return /\S/.test(box?.textContent ?? '');
}

/** Whether a like row, with its boxes in line with these, has words where this one has none. */
function isRow(element: Element, boxes: Element[]): boolean {
  if (boxes.length < 3 || boxes.length > MOST_COLUMNS || !hasTwin(element)) return false;
  const { parentElement, previousElementSibling, nextElementSibling } = element;
  const others = [parentElement?.firstElementChild, previousElementSibling, nextElementSibling];
  return [...others, parentElement?.previousElementSibling].some(
    (other) =>
      other?.childElementCount === boxes.length &&
      boxes.some((box, index) => !hasWords(box) && hasWords(elementsIn(other)[index])) &&
      isAligned(other, element),
  );
}

/** Nothing, unless the boxes fill the grid in their order, one to a place. */
function rowsOfGrid(boxes: Element[], columns: number): Element[][] | undefined {
  if (columns > MOST_COLUMNS || boxes.length % columns) return undefined;
  const places = boxes.map(boxOf);
  const isInPlace = ({ left, right }: Box, index: number): boolean => {
    const head = places[index % columns];
    const isAfter = index % columns === 0 || left > (places[index - 1]?.left ?? left);
    return isAfter && head !== undefined && left <= head.right && right >= head.left;
  };
  if (!places.every(isInPlace)) return undefined;
  return Array.from({ length: boxes.length / columns }, (_, row) => boxes.slice(row * columns, (row + 1) * columns));
}

/** Nothing, if a part lies in none of the boxes or is a card or a region of its own. */
function cellsOf(rows: Element[][], parts: TreeElement[]): TreeElement[][] | undefined {
  let next = 0;
  const cellOf = (box: Element): TreeElement => {
    const start = next;
    const away = (parts[next] ?? parts.at(-1))?.away ?? 0;
    while (box.contains(findElement(parts[next]?.key ?? 0) ?? null)) next++;
    return { kind: 'cell', key: keyOf(box), away, children: parts.slice(start, next) };
  };
  const cells = rows.map((boxes) => boxes.map(cellOf));
  return next === parts.length && !parts.some(({ kind }) => /group|frame|row/.test(kind)) ? cells : undefined;
}
