// CSV as people and spreadsheets write it, and as a spreadsheet can open it without running any of it.
import Papa from 'papaparse';
import type { SheetRow } from './sheet-row.ts';

/** Without it, Excel reads UTF-8 as something else. */
export const BYTE_ORDER_MARK = '\ufeff';

/** Text that already starts with a guard gets another, so that taking one off gives it back. */
const FORMULA = /^'*\s*[=+\-@＝＋－＠]/;
const NEGATIVE_NUMBER = /^-\d[\d.,]*%?$/;

/** The rows that are not empty, up to `most`, and up to a quote that is never closed. Lines end in `\n`. */
export function csvRows(text: string, delimiter: string, most?: number): { rows: SheetRow[]; openQuoteLine?: number } {
  const rows: SheetRow[] = [];
  let openQuoteLine: number | undefined;
  let line = 1;
  Papa.parse<string[]>(withStrictQuotes(text, delimiter), {
    delimiter,
    newline: '\n',
    step({ data, errors }, parser) {
      const cells = data.map(cellOf);
      if (errors.length) openQuoteLine = line;
      else if (cells.some(Boolean)) rows.push({ line, cells });
      if (errors.length || rows.length === most) parser.abort();
      line += data.join('').split('\n').length;
    },
  });
  return { rows, openQuoteLine };
}

/** People type spaces around a quoted cell, and start a cell that is not quoted with a quotation: `"Big" Al`. */
function withStrictQuotes(text: string, delimiter: string): string {
  const space = `[^\\S\\n${delimiter}]*`;
  const quoted = `("[^"]*(?:""[^"]*)*")${space}(?![^\\n${delimiter}])`;
  const quotation = `("[^"\\n${delimiter}]*"[^\\n${delimiter}]*)`;
  return text.replace(
    new RegExp(`(?<![^\\n${delimiter}])${space}(?:${quoted}|${quotation})`, 'g'),
    (_, whole?: string, loose = '') => whole ?? `"${loose.replaceAll('"', '""')}"`,
  );
}

/** Exports write `="007"` to keep a spreadsheet from dropping the zeros. */
function cellOf(cell: string): string {
  return cell.trim().replace(/^="([^"]*)"$/, '$1');
}

/** One line. A cell that a spreadsheet would take for a formula gets a `'` in front. */
export function csvLine(cells: string[], delimiter = ','): string {
  const guarded = cells.map((cell) => (FORMULA.test(cell) && !NEGATIVE_NUMBER.test(cell) ? `'${cell}` : cell));
  // Quotes keep a spreadsheet that expects another delimiter from starting a cell, and so a formula, in mid-text.
  return `${Papa.unparse([guarded], { delimiter, quotes: (cell: string) => /[,;\t]/.test(cell) })}\n`;
}

/** A cell as it was before `csvLine` guarded it. */
export function withoutFormulaGuard(cell: string): string {
  return cell.startsWith("'") && FORMULA.test(cell) ? cell.slice(1) : cell;
}
