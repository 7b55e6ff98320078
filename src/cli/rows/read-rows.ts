// Reads and checks the whole file before anything is sent.
import { ConfigError, TabwrightError } from '../../core/errors.ts';
import { closest, quote } from '../../core/text.ts';
import { withoutFormulaGuard } from '../../files/csv.ts';
import type { SheetRow } from '../../files/sheet-row.ts';
import { fileLabel, readBytes, textOf } from '../files.ts';
import type { Settings } from '../settings-schema.ts';
import { parseCsv } from './csv.ts';
import { parseJsonLines } from './json-lines.ts';
import { describeRow, keyOf, type Sheet } from './sheet.ts';

/** What the results add to a row's own columns. */
export const RESULT_COLUMNS = ['run_status', 'run_message', 'run_output', 'run_submitted', 'run_cost_usd', 'run_id'];

const ZIP_SIGNATURE = '504b0304';
/** Of an `.xls` file, and of a workbook with a password. */
const OLD_OFFICE_SIGNATURE = 'd0cf11e0';

export type Row = SheetRow & { variables: Record<string, string> };

export interface Rows extends Sheet {
  rows: Row[];
}

type ReadOptions = Pick<Settings, 'encoding' | 'allowEmpty' | 'sheet'>;

/** `wanted` are the names that each row must have a value for. */
export async function readRows(file: string, wanted: string[], options: ReadOptions = {}): Promise<Rows> {
  const bytes = readBytes(file);
  const signature = bytes.toString('hex', 0, 4);
  if (signature === OLD_OFFICE_SIGNATURE)
    throw new ConfigError(`${fileLabel(file)} is an .xls file, or has a password. Save it as .xlsx with no password.`);
  const advice = 'Save it as "CSV UTF-8", or name its encoding, as in --encoding windows-1252.';
  const text = signature === ZIP_SIGNATURE ? undefined : textOf(bytes, file, options.encoding, advice);
  try {
    const sheet =
      text === undefined
        ? (await import('./workbook.ts')).parseWorkbook(bytes, wanted, options.sheet)
        : parseText(text.replace(/\r\n?/g, '\n'), file, wanted, options);
    return withVariables(withoutGuards(sheet), wanted, options.allowEmpty);
  } catch (cause) {
    if (cause instanceof TabwrightError) throw new ConfigError(`${fileLabel(file)}: ${cause.message}`, { cause });
    throw cause;
  }
}

function parseText(text: string, file: string, wanted: string[], { allowEmpty, sheet }: ReadOptions): Sheet {
  if (sheet) throw new ConfigError('it is not a workbook, so leave --sheet out.');
  const isJson = /\.(jsonl?|ndjson)$/i.test(file) || /^\s*\{\s*"/.test(text);
  return isJson ? parseJsonLines(text) : parseCsv(text, wanted, allowEmpty);
}

/** Results that are given again have the values that they were written from. */
function withoutGuards(sheet: Sheet): Sheet {
  if (!sheet.columns.some((name) => RESULT_COLUMNS.includes(name))) return sheet;
  const rows = sheet.rows.map((row) => ({ ...row, cells: row.cells.map(withoutFormulaGuard) }));
  return { ...sheet, columns: sheet.columns.map(withoutFormulaGuard), rows };
}

function withVariables(sheet: Sheet, wanted: string[], allowEmpty = false): Rows {
  if (!sheet.columns.length) throw new ConfigError('it is empty.');
  const places = wanted.map((name) => [name, columnOf(name, sheet.columns)] as const);
  if (!sheet.rows.length) throw new ConfigError('it has a header, but no rows.');
  const rows = sheet.rows.map((row) => {
    if (row.hidden)
      throw new ConfigError(
        `${describeRow(row)} is hidden. Show it to have it sent, or copy the other rows to a new sheet.`,
      );
    for (const [name, column] of places) {
      const doubt = row.doubts?.[column];
      if (doubt) throw new ConfigError(`on line ${row.line}, {{${name}}} ${doubt}.`);
      if (/[^\P{Cc}\t\r\n]/u.test(row.cells[column] ?? ''))
        throw new ConfigError(`${describeRow(row)} has a control character in {{${name}}}. Remove it.`);
      // A footnote under the table looks like this, and must not be sent.
      if (!row.cells[column] && !allowEmpty)
        throw new ConfigError(
          `${describeRow(row)} has no value for {{${name}}}. Fill it in, remove the line, or pass --allow-empty.`,
        );
    }
    return { ...row, variables: Object.fromEntries(places.map(([name, column]) => [name, row.cells[column] ?? ''])) };
  });
  return { ...sheet, rows };
}

function columnOf(name: string, columns: string[]): number {
  const [match, rival] = columns.flatMap((column, index) => (keyOf(column) === keyOf(name) ? index : []));
  if (rival !== undefined)
    throw new ConfigError(
      `columns ${(match ?? 0) + 1} and ${rival + 1} could both be {{${name}}}. Rename one of them.`,
    );
  if (match !== undefined) return match;
  const named = columns.filter(Boolean);
  const meant = closest(name, named);
  throw new ConfigError(
    `no column is called ${quote(name)}${meant ? ` (is it ${quote(meant)}?)` : ''}. The header seems to be ${named.map((column) => quote(column, 40)).join(', ')}. Rename the column, or pass --var ${name}=….`,
  );
}
