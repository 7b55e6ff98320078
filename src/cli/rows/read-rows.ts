// Reads and checks the whole file before anything is sent.
import { ConfigError, isKind } from '../../core/errors.ts';
import { closest, quote } from '../../core/text.ts';
import { fileLabel, readText } from '../files.ts';
import { parseCsv } from './csv.ts';
import { parseJsonLines } from './json-lines.ts';
import { keyOf, type Sheet } from './sheet.ts';

export type Row = Sheet['rows'][number] & { variables: Record<string, string> };

export interface Rows extends Sheet {
  rows: Row[];
}

/** `wanted` are the names that each row must have a value for. */
export function readRows(
  file: string,
  wanted: string[],
  { encoding, allowEmpty }: { encoding?: string; allowEmpty?: boolean } = {},
): Rows {
  if (/\.(xls[xmb]?|ods|numbers)$/i.test(file))
    throw new ConfigError(`${file} is a workbook. Save its sheet as "CSV UTF-8", and give that file.`);
  const advice = 'Save it as "CSV UTF-8", or name its encoding, as in --encoding windows-1252.';
  const text = readText(file, { encoding, advice }).replace(/\r\n?/g, '\n');
  try {
    const isJson = /\.(jsonl?|ndjson)$/i.test(file) || /^\s*\{\s*"/.test(text);
    return withVariables(isJson ? parseJsonLines(text) : parseCsv(text, wanted), wanted, allowEmpty);
  } catch (cause) {
    if (isKind(cause, 'config')) throw new ConfigError(`${fileLabel(file)}: ${cause.message}`, { cause });
    throw cause;
  }
}

function withVariables(sheet: Sheet, wanted: string[], allowEmpty = false): Rows {
  if (!sheet.columns.length) throw new ConfigError('it is empty.');
  const places = wanted.map((name) => [name, columnOf(name, sheet.columns)] as const);
  if (!sheet.rows.length) throw new ConfigError('it has a header, but no rows.');
  const rows = sheet.rows.map((row) => {
    const variables = Object.fromEntries(places.map(([name, column]) => [name, row.cells[column] ?? '']));
    const empty = wanted.find((name) => !variables[name]);
    // A total or a footnote under the table looks like this, and must not be sent.
    if (empty && !allowEmpty)
      throw new ConfigError(
        `line ${row.line} (${quote(row.cells.filter(Boolean).join(', '), 50)}) has no value for {{${empty}}}. Fill it in, remove the line, or pass --allow-empty.`,
      );
    return { ...row, variables };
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
