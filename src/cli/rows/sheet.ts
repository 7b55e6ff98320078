// Finds the table in a file's rows: under its titles, and across exports that were joined.
import { ConfigError } from '../../core/errors.ts';
import { quote } from '../../core/text.ts';
import type { SheetRow } from '../../files/sheet-row.ts';
import { endsInSum, isCalledTotal } from '../../files/total-row.ts';

/** How far down a header is looked for. */
export const MOST_TITLE_ROWS = 50;

/** A number, a sum of money or a date. */
const FIGURE = /^[-+\p{Sc}\s]*\d[-\d\p{Sc}\s.,:/%]*$/u;

/** A file of rows, whatever its format. */
export interface Sheet {
  columns: string[];
  rows: SheetRow[];
  /** Of a CSV file. */
  delimiter?: string;
}

/** A row that could be a header, with the number of wanted columns that it names, and of all that it names. */
export interface HeaderCandidate {
  row: SheetRow;
  found: number;
  width: number;
}

/** What a column and a `{{name}}` must have in common: "First Name" is `{{first_name}}` and `{{firstName}}`. */
export function keyOf(name: string): string {
  return name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}

export function headerCandidates(rows: SheetRow[], wanted: string[]): HeaderCandidate[] {
  return rows.slice(0, MOST_TITLE_ROWS).map((row) => {
    const keys = keysIn(row);
    return { row, found: wanted.filter((name) => keys.includes(keyOf(name))).length, width: keys.length };
  });
}

/** Puts the likeliest header first. A title may be the very word that is wanted, but it is not as wide as the header. */
export function byLikelihood(a: HeaderCandidate, b: HeaderCandidate): number {
  return b.found - a.found || b.width - a.width || a.row.line - b.row.line;
}

/** Such as `line 4 ("Total, 2")`. */
export function describeRow({ line, cells }: SheetRow): string {
  return `line ${line} (${quote(cells.filter(Boolean).join(', '), 50)})`;
}

/** The rows of every export in the file, under the columns of them all. `check` sees each row with its own header. */
export function sheetOf(rows: SheetRow[], wanted: string[], check?: (row: SheetRow, header: SheetRow) => void): Sheet {
  const [best] = headerCandidates(rows, wanted).sort(byLikelihood);
  if (!best || best.found < wanted.length) return { columns: best?.row.cells ?? [], rows: [] };

  const sheet: Sheet = { columns: [], rows: [] };
  const places = new Map<string, number>();
  for (const { header, body } of splitExports(rows, best.row, wanted)) {
    if (!body.length) continue;
    const missing = wanted.find((name) => !keysIn(header).includes(keyOf(name)));
    if (missing) throw new ConfigError(`${describeRow(header)} is a header with no column for {{${missing}}}.`);
    checkTotal(body);
    checkRenamedHeader(body, header, wanted);
    const seen = new Map<string, number>();
    const order = header.cells.map((name) => {
      // Two columns of one name stay two.
      seen.set(keyOf(name), (seen.get(keyOf(name)) ?? 0) + 1);
      const id = `${keyOf(name)} ${seen.get(keyOf(name))}`;
      const place = places.get(id) ?? sheet.columns.push(name) - 1;
      places.set(id, place);
      return place;
    });
    const sources = sheet.columns.map((_, place) => order.indexOf(place));
    for (const row of body) {
      check?.(row, header);
      const [cells, doubts] = [sources.map((at) => row.cells[at] ?? ''), sources.map((at) => row.doubts?.[at])];
      sheet.rows.push({ ...row, cells, doubts });
    }
  }
  return sheet.rows.length ? sheet : { columns: best.row.cells, rows: [] };
}

/** A header is known by its names, which a later export may have in another order, or with others. */
function splitExports(
  rows: SheetRow[],
  model: SheetRow,
  wanted: string[],
): Array<{ header: SheetRow; body: SheetRow[] }> {
  const [known, wantedKeys] = [new Set(keysIn(model)), wanted.map(keyOf)];
  const exports: Array<{ header: SheetRow; body: SheetRow[] }> = [];
  const titles: SheetRow[] = [];
  const titleTexts = new Set<string>();
  for (const row of rows) {
    const [keys, current] = [keysIn(row), exports.at(-1)];
    const shared = new Set(keys.filter((key) => known.has(key))).size;
    const named = wantedKeys.filter((key) => keys.includes(key)).length;
    const hasAll = named === wanted.length;
    // A row's values may happen to be the names of columns.
    const hasNewFigure = row.cells.some((cell) => FIGURE.test(cell) && !known.has(keyOf(cell)));
    if (shared >= Math.min(2, known.size) && (hasAll || shared * 2 > keys.length) && !(current && hasNewFigure)) {
      if (current) checkLastRow(current.body.at(-1), current.header);
      else checkTitles(titles, row);
      exports.push({ header: row, body: [] });
    } else if (named && (current || isAboveRows(row, rows))) {
      // A column may be called Total too.
      if (row === rows.at(-1) && isCalledTotal(row.cells)) throw totalRefusal(row);
      throw new ConfigError(
        `${describeRow(row)} could be a header or a row. If it is a header, give it the columns of line ${model.line}. If not, rename the column.`,
      );
    } else if (!current) {
      titles.push(row);
      titleTexts.add(keys.join());
    } else if (!keys.length || !titleTexts.has(keys.join())) current.body.push(row);
  }
  return exports;
}

/** Whether the next line has the same cells filled, as a row under its header has. */
function isAboveRows(row: SheetRow, rows: SheetRow[]): boolean {
  const next = rows[rows.indexOf(row) + 1];
  const isHeader = next && keysIn(row).every((key) => keysIn(next).includes(key));
  return !isHeader && next?.line === row.line + 1 && keysIn(next).length === keysIn(row).length;
}

/** Lines above the header are dropped as titles, which rows must not be. */
function checkTitles(titles: SheetRow[], header: SheetRow): void {
  const [first, second] = titles.slice(-2);
  const width = Math.max(2, keysIn(header).length);
  if (first && second?.line === header.line - 1 && [first, second].every((row) => keysIn(row).length >= width))
    throw new ConfigError(
      `${describeRow(second)} looks like a row, but is above the header. Move the header up, or remove what is above it.`,
    );
}

/** A later export may bring its own title. */
function checkLastRow(row: SheetRow | undefined, header: SheetRow): void {
  if (row && row.cells.filter(Boolean).length === 1 && keysIn(header).length > 1)
    throw new ConfigError(
      `${describeRow(row)} could be a row, or the title of the next header. Fill it in, or remove it.`,
    );
}

/** A later export may name its columns otherwise. Its header then shows as words amid a column of figures. */
function checkRenamedHeader(body: SheetRow[], header: SheetRow, wanted: string[]): void {
  for (const name of wanted) {
    const column = header.cells.findIndex((cell) => keyOf(cell) === keyOf(name));
    const at = body.findIndex(({ cells }) => !FIGURE.test(cells[column] ?? ''));
    const [row, next] = at < 2 ? [] : body.slice(at, at + 2);
    const isWords = row && keysIn(row).length >= keysIn(header).length && !/\d/.test(row.cells.join());
    if (isWords && next?.cells.some((cell) => FIGURE.test(cell)))
      throw new ConfigError(
        `${describeRow(row)} could be a header or a row. If it is a header, give it the columns of line ${header.line}. If not, move it to the top.`,
      );
  }
}

function checkTotal(body: SheetRow[]): void {
  const last = body.at(-1);
  if (last && body.length > 1 && (isCalledTotal(last.cells) || endsInSum(body.map(({ cells }) => cells))))
    throw totalRefusal(last);
}

function totalRefusal(row: SheetRow): ConfigError {
  return new ConfigError(`${describeRow(row)} looks like a total. Remove it or, if it is a row, move it up.`);
}

function keysIn({ cells }: SheetRow): string[] {
  return cells.map(keyOf).filter(Boolean);
}
