import { CsvError, type Info, parse } from 'csv-parse/sync';
import { ConfigError } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import type { SheetRow } from '../../files/sheet-row.ts';
import { byLikelihood, describeRow, headerCandidates, MOST_TITLE_ROWS, type Sheet, sheetOf } from './sheet.ts';

/** A tab comes first, so that in a file of one column a comma or a semicolon is part of the value. */
const DELIMITERS = ['\t', ',', ';', '|'];

/** The delimiter is whichever gives a header with the `wanted` columns. */
export function parseCsv(source: string, wanted: string[], allowEmpty = false): Sheet {
  // A file that was joined to another brings its byte order mark, and the first may lack its last line break.
  const text = source.replace(/\n?\ufeff/g, '\n');
  const candidates = DELIMITERS.flatMap((delimiter) =>
    headerCandidates(recordsOf(text, delimiter, MOST_TITLE_ROWS), wanted).map((each) => ({ ...each, delimiter })),
  ).sort(byLikelihood);
  const [best] = candidates;
  if (!best) return { columns: [], rows: [] };
  if (best.found < wanted.length) return { columns: best.row.cells, rows: [] };

  const { delimiter } = best;
  const rival = candidates.find(
    (each) =>
      each.delimiter !== delimiter && each.found === best.found && each.width > 1 && each.row.line !== best.row.line,
  );
  if (rival)
    throw new ConfigError(
      `${describeRow(rival.row)} and line ${best.row.line} are headers with different delimiters. Give each export by itself.`,
    );
  const sheet = sheetOf(recordsOf(text, delimiter), wanted, (row, header) =>
    checkLength(row, header, delimiter, allowEmpty),
  );
  return { ...sheet, delimiter: sheet.columns.length > 1 ? delimiter : ',' };
}

/** With a cell too many or too few, nobody can tell which values are in the wrong column. */
function checkLength({ line, cells }: SheetRow, header: SheetRow, delimiter: string, allowEmpty: boolean): void {
  const counts = `line ${line} has ${plural(cells.length, 'cell')}, and the header has ${header.cells.length}`;
  if (cells.slice(header.cells.length).some(Boolean))
    throw new ConfigError(`${counts}. Put quotes around a value that holds ${JSON.stringify(delimiter)}.`);
  if (header.cells.slice(cells.length).some(Boolean) && !(allowEmpty && cells.length === 1))
    throw new ConfigError(`${counts}. Add a ${JSON.stringify(delimiter)} where a cell is empty, or remove the line.`);
}

/** The rows that are not empty. With `most`, only the first ones, and whatever can be read of them. */
function recordsOf(source: string, delimiter: string, most?: number): SheetRow[] {
  const text = withoutSpaceAfterQuotes(source, delimiter);
  const rows: SheetRow[] = [];
  let line = 1;
  const keep = (record: string[], { lines }: Pick<Info, 'lines'>): string[] | undefined => {
    // Read leniently, a quote that is left open takes in the rows below, up to the next quote. Read strictly, it throws.
    if (!most && record.some((cell) => /^".*\n/.test(cell)))
      parse(
        text
          .split('\n')
          .slice(line - 1, lines)
          .join('\n'),
        { delimiter, trim: true },
      );
    const cells = record.map(cellOf);
    if (cells.some(Boolean)) rows.push({ line, cells });
    line = lines + 1;
    return most && cells.some(Boolean) ? cells : undefined;
  };
  try {
    const leniency = { relax_column_count: true, relax_quotes: true, ltrim: true };
    parse(text, { ...leniency, delimiter, record_delimiter: '\n', to: most, on_record: keep });
  } catch (cause) {
    if (!(cause instanceof CsvError)) throw cause;
    const problem = /QUOTE/.test(cause.code) ? 'opens a quote that is never closed' : `is not CSV (${cause.message})`;
    if (!most) throw new ConfigError(`line ${line} ${problem}.`, { cause });
  }
  return rows;
}

/** The parser takes quotes that a space follows for a part of the value. */
function withoutSpaceAfterQuotes(text: string, delimiter: string): string {
  const [edge, space] = [`[${delimiter}]`, `[^\\S\\n${delimiter}]*`];
  return text.replace(new RegExp(`(?<=^|${edge})${space}("[^"]*(?:""[^"]*)*")${space}(?=${edge}|$)`, 'gm'), '$1');
}

/** Exports write `="007"` to keep a spreadsheet from dropping the zeros. */
function cellOf(cell: string): string {
  return cell.trim().replace(/^="([^"]*)"$/, '$1');
}
