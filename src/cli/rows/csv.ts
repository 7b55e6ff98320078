import { CsvError, type Info, parse } from 'csv-parse/sync';
import { ConfigError } from '../../core/errors.ts';
import { keyOf, type Sheet } from './sheet.ts';

type CsvRow = Sheet['rows'][number];

/** A tab comes first, so that in a file of one column a comma or a semicolon is part of the value. */
const DELIMITERS = ['\t', ',', ';', '|'];
const MOST_TITLE_ROWS = 50;

/** The header is the first row that has the `wanted` columns, and the delimiter is whichever makes it so. */
export function parseCsv(text: string, wanted: string[]): Sheet {
  const candidates = DELIMITERS.flatMap((delimiter) =>
    recordsOf(text, delimiter, MOST_TITLE_ROWS).map(({ line, cells }) => {
      const keys = cells.map(keyOf);
      const found = wanted.filter((name) => keys.includes(keyOf(name))).length;
      return { delimiter, line, columns: cells, found, width: keys.filter(Boolean).length };
    }),
  );
  // A title may be the very word that is wanted, but it is not as wide as the header.
  const [header] = candidates.sort((a, b) => b.found - a.found || b.width - a.width || a.line - b.line);
  if (!header) return { columns: [], rows: [] };

  const { delimiter, columns } = header;
  const isHeader = ({ cells }: CsvRow): boolean => cells.join() === columns.join();
  // Files that were joined repeat their header.
  const rows = recordsOf(text, delimiter).filter((row) => row.line > header.line && !isHeader(row));
  const long = header.found === wanted.length && rows.find(({ cells }) => cells.slice(columns.length).some(Boolean));
  if (long)
    throw new ConfigError(
      `line ${long.line} has ${long.cells.length} cells, and the header has ${columns.length}. Put quotes around a value that holds ${JSON.stringify(delimiter)}.`,
    );
  return { columns, rows, delimiter: columns.length > 1 ? delimiter : ',' };
}

/** The rows that are not empty. With `most`, only the first ones, and whatever can be read of them. */
function recordsOf(text: string, delimiter: string, most?: number): CsvRow[] {
  const rows: CsvRow[] = [];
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

/** Exports write `="007"` to keep a spreadsheet from dropping the zeros. */
function cellOf(cell: string): string {
  return cell.trim().replace(/^="([^"]*)"$/, '$1');
}
