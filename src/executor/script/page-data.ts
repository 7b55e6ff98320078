// A snapshot's text and tables, as plain data for a script.
import { squash } from '../../core/text.ts';
import { ancestorsOf, nodesOf, type PageNode } from '../../perception/snapshot.ts';
import { keyedRows } from './table.ts';

/** A line for each block. A field reads as its value, any other control as its name, and struck text as `~~£48~~`. */
export function plainText(root: PageNode): string {
  const flow = (node: PageNode): string => {
    if (node.kind === 'control' && !node.children.length) return ` ${wordsOfControl(node)} `;
    const pieces = node.children.map((child, index) => {
      if (typeof child !== 'string') return flow(child);
      return node.marks?.get(index)?.struck ? child.replace(/\S(.*\S)?/gs, '~~$&~~') : child;
    });
    const inner = pieces.join('').replaceAll('~~~~', '');
    return node.kind === 'cell' || node.kind === 'control' ? ` ${squash(inner)} ` : `\n${inner}\n`;
  };
  const indentOf = (line: string): string => /^ *([\u00a0\t]*)/.exec(line)?.[1]?.replaceAll('\u00a0', ' ') ?? '';
  const lines = flow(root).split('\n');
  return lines.flatMap((line) => (line.trim() ? indentOf(line) + squash(line) : [])).join('\n');
}

function wordsOfControl({ value, name = '', states }: PageNode): string {
  if (states?.includes('empty')) return '';
  return value ?? (states?.includes('struck') ? `~~${name}~~` : name);
}

function isTable({ kind, role }: PageNode): boolean {
  return kind === 'group' && (role === 'table' || role === 'grid' || role === 'treegrid');
}

/** A table's cells, row by row. */
type Grid = PageNode[][];

/** Libraries that keep the headings in view put them in a table of their own, which is joined to the one that follows. */
export function readTables(root: PageNode): object[] {
  const tables: Array<{ name: string; grid: Grid }> = [];
  for (const table of nodesOf(root).filter(isTable)) {
    const [last, grid] = [tables.at(-1), gridOf(table)];
    if (last && isHeadOf(last.grid, grid)) last.grid = last.grid.concat(grid);
    else tables.push({ name: table.name ?? '', grid });
  }
  return tables.map(({ name, grid }) => readTable(name, grid));
}

function gridOf(table: PageNode): Grid {
  const partsOf = (holder: PageNode, kind: 'row' | 'cell'): PageNode[] =>
    nodesOf(holder).filter((node) => node.kind === kind && [...ancestorsOf(node)].find(isTable) === table);
  return partsOf(table, 'row')
    .map((row) => partsOf(row, 'cell'))
    .filter((row) => row.length > 0);
}

/** The head may have one more cell, over the body's scroll bar. */
function isHeadOf(head: Grid, [first = []]: Grid): boolean {
  const spare = (head[0]?.length ?? 0) - first.length;
  return first.length > 0 && (spare === 0 || spare === 1) && head.flat().every(isHeading) && !first.every(isHeading);
}

function isHeading({ header, continues, children }: PageNode): boolean {
  return Boolean(header || continues || !children.length);
}

/** The first row names the columns. `cells` has every row as it stands, for a table that has no headers. */
function readTable(name: string, grid: Grid): object {
  // A spanning cell has its text in every place that it covers.
  const texts = new Map(grid.flat().map((cell) => [cell.key, cellText(cell)]));
  const cells = grid.map((row) => row.map((cell) => texts.get(cell.continues ?? cell.key) ?? ''));

  const depth = headerDepth(grid);
  const names = (cells[0] ?? []).map((_, at) =>
    squash([...new Set(cells.slice(0, depth).map((row) => row[at]))].join(' ')),
  );
  return { name, ...keyedRows(names, cells.slice(depth)), cells };
}

/** A cell with no words may have its answer in an icon or a colour. */
function cellText(cell: PageNode): string {
  const notes = [...(cell.marks?.values() ?? [])].flatMap(({ note }) => (note ? `(${note})` : []));
  return plainText(cell) || (cell.continues ? '' : notes.join(' '));
}

/** A heading that spans columns has their own headings in the rows under it. */
function headerDepth([first = [], ...rest]: Grid): number {
  if (!first.some((cell) => cell.continues)) return 1;
  return (
    1 +
    Math.max(
      0,
      rest.findIndex((row) => !row.every(isHeading)),
    )
  );
}
