// Which column a cell or a field lies in.
import { squash } from '../../core/text.ts';
import { fact } from './facts.ts';
import { elementsIn, lineage } from './flat-tree.ts';
import { styleOf } from './measures.ts';
import { spokenText } from './names.ts';
import { hasTwin } from './structure.ts';
import { isDrawn } from './visibility.ts';

/** A place in a row that a cell from its left or from above reaches into. */
export interface SpanningCell {
  cell: Element;
  from: 'left' | 'above';
}

/** A row's cells and continuations, column by column, each with how many more rows it reaches down. */
type RowLayout = Array<{ cell: Element; from?: SpanningCell['from']; rowsLeft: number }>;

/** A walk that starts in the middle of a table looks this far back for cells that reach down to it. */
const MOST_ROWS_BACK = 200;
const MOST_COLUMNS = 100;
const NO_SPANS: RowLayout = [];

/** For a row that spanning cells touch, the cell or continuation in each column. */
export const columnsOf = fact((row: Element) => spansIn(document).columnsOf(row));

const spansIn = fact((_: Document) => new TableSpans());

/** Lays out the rows of one walk. */
class TableSpans {
  readonly #layouts = new Map<Element, RowLayout>();

  columnsOf(row: Element): Array<Element | SpanningCell> | undefined {
    const layout = this.#layoutOf(row, MOST_ROWS_BACK);
    // A caption or a divider that spans the row shifts nothing.
    if (layout.every(({ cell }) => cell === layout[0]?.cell)) return undefined;
    return layout.map(({ cell, from }) => (from ? { cell, from } : cell));
  }

  #layoutOf(row: Element, back: number): RowLayout {
    let layout = this.#layouts.get(row);
    if (!layout) {
      const previous = row.previousElementSibling;
      layout = layOut(row, previous && back ? this.#layoutOf(previous, back - 1) : NO_SPANS);
      this.#layouts.set(row, layout);
    }
    return layout;
  }
}

function spanOf(cell: Element, name: 'colspan' | 'rowspan'): number {
  const written = cell.getAttribute(name) ?? cell.getAttribute(`aria-${name}`);
  if (name === 'rowspan' && written === '0') return Number.POSITIVE_INFINITY;
  return Number.parseInt(written ?? '', 10) || 1;
}

function layOut(row: Element, above: RowLayout): RowLayout {
  const isReached = above.some(({ rowsLeft }) => rowsLeft > 0);
  let isSpanning = false;
  for (let cell = row.firstElementChild; cell && !isSpanning; cell = cell.nextElementSibling)
    isSpanning = cell.hasAttributes() && (spanOf(cell, 'colspan') > 1 || spanOf(cell, 'rowspan') > 1);
  if (!isReached && !isSpanning) return NO_SPANS;
  if (styleOf(row).display === 'none') return above;

  const layout: RowLayout = [];
  const carryDown = (): void => {
    for (let over = above[layout.length]; over?.rowsLeft; over = above[layout.length])
      layout.push({ cell: over.cell, from: 'above', rowsLeft: over.rowsLeft - 1 });
  };
  for (const cell of elementsIn(row)) {
    if (styleOf(cell).display === 'none') continue;
    carryDown();
    const rowsLeft = Math.max(0, spanOf(cell, 'rowspan') - 1);
    layout.push({ cell, rowsLeft });
    for (let more = Math.min(spanOf(cell, 'colspan'), MOST_COLUMNS) - 1; more > 0; more--)
      layout.push({ cell, from: 'left', rowsLeft });
  }
  carryDown();
  return layout;
}

const FIELDS = 'input:not([type=hidden],[type=checkbox]),select,textarea';
const LONGEST_HEADER = 60;

/** The heading over an element, in a table or in rows of plain boxes. Its place on the screen decides, so spans do not mislead. */
export const columnName = fact((element: Element): string => {
  const headers = headersFor(element);
  if (!headers.length) return '';
  const { left, right } = element.getBoundingClientRect();
  const x = Math.min((left + right) / 2, left + 20);
  const over = headers.filter((header) => {
    const box = header.getBoundingClientRect();
    return x >= box.left && x <= box.right && !header.contains(element) && isDrawn(header);
  });
  const name = squash(over.map(spokenText).join(' '));
  return name.length <= LONGEST_HEADER ? name : '';
});

function headersFor(element: Element): Element[] {
  const row = element.closest('tr,[role=row]');
  if (!row) return headersOfBoxes(element);
  const table = row.closest('table,[role=grid],[role=table],[role=treegrid]');
  const head = table instanceof HTMLTableElement ? table.tHead : null;
  const first = (head ?? table)?.querySelector('tr,[role=row]');
  const headers: Element[] = [];
  for (let at = first; at && at !== row && (head || isHeaderRow(at, row)); at = at.nextElementSibling) {
    const cells = at.querySelectorAll('th,td,[role=columnheader]');
    if (cells.length > 1) headers.push(...cells);
    if (!head && !at.querySelector('th,[role=columnheader]')) break;
  }
  return headers;
}

function isHeaderRow(candidate: Element, row: Element): boolean {
  if (candidate.querySelector('[role=columnheader]')) return true;
  if (!candidate.querySelector(':scope > td:not(:empty),[role=gridcell],[role=cell]')) return true;
  return !candidate.previousElementSibling && couldHead(candidate, row);
}

/** With no markup to say so, a heading row is one of words alone, as many as the row has parts, over several such rows. */
function couldHead(candidate: Element, row: Element): boolean {
  const count = row.childElementCount;
  const isRepeated = [row.previousElementSibling, row.nextElementSibling].some(
    (other) => other?.childElementCount === count && other.querySelector(FIELDS),
  );
  const isWide = count > 2 || (count === 2 && !row.firstElementChild?.textContent?.trim());
  return (
    candidate !== row &&
    candidate.childElementCount === count &&
    isWide &&
    (isRepeated || candidate === row.previousElementSibling) &&
    !candidate.querySelector('input,select,textarea')
  );
}

function headersOfBoxes(element: Element): Element[] {
  for (const row of [...lineage(element)].slice(1, 4)) {
    const holder = row.parentElement;
    const candidates = [holder?.firstElementChild, hasTwin(row) && holder?.previousElementSibling];
    const header = candidates.find((candidate) => candidate && couldHead(candidate, row) && isAligned(candidate, row));
    if (header) return [...elementsIn(header)];
  }
  return [];
}

/** Whether two rows have their parts side by side, one over the other. */
export function isAligned(header: Element, row: Element): boolean {
  const leftsOf = (holder: Element): number[] =>
    [...elementsIn(holder)].map((part) => part.getBoundingClientRect().left);
  const [over, under] = [leftsOf(header), leftsOf(row)];
  return under.every(
    (left, index) => Math.abs(left - (over[index] ?? 0)) < 24 && left > (under[index - 1] ?? left - 1),
  );
}
