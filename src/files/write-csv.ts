// CSV that a spreadsheet opens without running any of it.
import { stringify } from 'csv-stringify/sync';

/** Without it, Excel reads UTF-8 as something else. */
export const BYTE_ORDER_MARK = '\ufeff';

/** Text that already starts with a guard gets another, so that taking one off gives it back. */
const FORMULA = /^'*\s*[=+\-@＝＋－＠]/;
const NEGATIVE_NUMBER = /^-\d[\d.,]*%?$/;

/** One line. A cell that a spreadsheet would take for a formula gets a `'` in front. */
export function csvLine(cells: string[], delimiter = ','): string {
  const guarded = cells.map((cell) => (FORMULA.test(cell) && !NEGATIVE_NUMBER.test(cell) ? `'${cell}` : cell));
  // Quotes keep a spreadsheet that expects another delimiter from starting a cell, and so a formula, in mid-text.
  return stringify([guarded], { delimiter, quoted_match: /[,;\t]/ });
}

/** A cell as it was before `csvLine` guarded it. */
export function withoutFormulaGuard(cell: string): string {
  return cell.startsWith("'") && FORMULA.test(cell) ? cell.slice(1) : cell;
}
