// Tells the total at the foot of a table from its rows.

const TOTAL = /^((grand|sub)?totals?|sum|summe|gesamt|totale|totaal|合計|合计)$/;

/** Whether the first cell that has letters or digits is a word for a total. It could also be a company's name. */
export function isCalledTotal(cells: string[] = []): boolean {
  const words = cells.map((cell) => cell.normalize('NFKD').replace(/[^\p{L}\p{N}]/gu, ''));
  return TOTAL.test(words.find(Boolean)?.toLowerCase() ?? '');
}

/** Whether the last row adds up a column, and is called a total or, in any language, leaves another column empty. */
export function endsInSum(rows: string[][]): boolean {
  const [above, last = []] = [rows.slice(0, -1), rows.at(-1)];
  const isSum = (cell: string, column: number): boolean =>
    amountOf(cell) !== 0 &&
    Math.abs(above.reduce((sum, cells) => sum + amountOf(cells[column]), 0) - amountOf(cell)) < 0.005;
  const isGap = (_: string, column: number): boolean => !last[column] && above.every((cells) => cells[column]);
  const hasGap = above.length > 1 && above[0]?.some(isGap) === true;
  return (hasGap || isCalledTotal(last)) && last.some(isSum);
}

/** A mark before three digits is taken to group thousands, and any other to start the decimals. */
function amountOf(cell = ''): number {
  return Number(cell.replace(/[.,](?=\d{3})|[^\d.,-]/g, '').replace(',', '.'));
}
