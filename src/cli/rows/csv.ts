import { ConfigError } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import { csvRows } from '../../files/csv.ts';
import type { SheetRow } from '../../files/sheet-row.ts';
import { byLikelihood, describeRow, headerCandidates, MOST_TITLE_ROWS, type Sheet, sheetOf } from './sheet.ts';

/** A tab comes first, so that in a file of one column a comma or a semicolon is part of the value. */
const DELIMITERS = ['\t', ',', ';', '|'];

/** The delimiter is whichever gives a header with the `wanted` columns. */
export function parseCsv(source: string, wanted: string[], allowEmpty = false): Sheet {
  // A file that was joined to another brings its byte order mark, and the first may lack its last line break.
  const text = source.replace(/\n?\ufeff/g, '\n');
  const candidates = DELIMITERS.flatMap((delimiter) =>
    headerCandidates(csvRows(text, delimiter, MOST_TITLE_ROWS).rows, wanted).map((each) => ({ ...each, delimiter })),
  ).sort(byLikelihood);
  const [best] = candidates;
  const { delimiter = ',' } = best ?? {};
  const { rows, openQuoteLine } = csvRows(text, delimiter);
  if (openQuoteLine) throw new ConfigError(`line ${openQuoteLine} opens a quote that is never closed.`);
  if (!best || best.found < wanted.length) return { columns: best?.row.cells ?? [], rows: [] };

  const rival = candidates.find(
    (each) =>
      each.delimiter !== delimiter && each.found === best.found && each.width > 1 && each.row.line !== best.row.line,
  );
  if (rival)
    throw new ConfigError(
      `${describeRow(rival.row)} and line ${best.row.line} are headers with different delimiters. Give each export by itself.`,
    );
  const sheet = sheetOf(rows, wanted, (row, header) => checkLength(row, header, delimiter, allowEmpty));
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
