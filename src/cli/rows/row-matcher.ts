// Which rows of a file an earlier run could have been for, whichever columns its goal named.
import type { Variables } from '../../core/action.ts';
import type { Run } from '../../core/run.ts';
import { withoutFormulaGuard } from '../../files/csv.ts';
import type { Row, Rows } from './read-rows.ts';
import { keyOf } from './sheet.ts';

/** Finds rows by the values that a run was given. */
export class RowMatcher {
  readonly #columns: string[];
  /** For each set of columns that was asked about, the rows by their values in it. */
  readonly #indexes = new Map<string, Map<string, Row[]>>();

  constructor(
    private readonly sheet: Rows,
    private readonly shared: Variables,
  ) {
    this.#columns = sheet.columns.map(keyOf);
  }

  /** The row of a results file that names this run. */
  rowNaming({ id }: Run): Row | undefined {
    const column = this.sheet.columns.indexOf('run_id');
    return column < 0 ? undefined : this.#indexBy([column]).get(signatureOf([id]))?.[0];
  }

  /** The rows that agree with the run in every column that both have. */
  rowsFor({ variables = {}, status }: Run): Row[] {
    // A secret is stored as its placeholder.
    const values = Object.entries(variables).filter(
      ([name, value]) => !(name in this.shared) && value !== `{{${name}}}`,
    );
    const known = values.filter(([name]) => this.#columns.includes(keyOf(name)));
    if (known.length) {
      const columns = known.map(([name]) => this.#columns.indexOf(keyOf(name)));
      const sent = known.map(([, value]) => comparable(value));
      const rows = this.#indexBy(columns).get(signatureOf(sent)) ?? [];
      const exact = rows.filter(({ cells }) =>
        columns.every((at, index) => comparable(cells[at] ?? '') === sent[index]),
      );
      // After a refusal, other zeros may be the correction.
      return exact.length || status !== 'succeeded' ? exact : rows;
    }
    // Its columns may have been renamed, so its values are looked for in any.
    const texts = values.map(([, value]) => comparable(value));
    const withFirst = this.#columns.flatMap(
      (_, column) => this.#indexBy([column]).get(signatureOf(texts.slice(0, 1))) ?? [],
    );
    return withFirst.filter(({ cells }) => texts.every((text) => text && cells.map(comparable).includes(text)));
  }

  #indexBy(columns: number[]): Map<string, Row[]> {
    let index = this.#indexes.get(columns.join());
    if (index) return index;
    index = new Map();
    for (const row of this.sheet.rows) {
      const signature = signatureOf(columns.map((column) => row.cells[column] ?? ''));
      const rows = index.get(signature) ?? [];
      rows.push(row);
      index.set(signature, rows);
    }
    this.#indexes.set(columns.join(), index);
    return index;
  }
}

function signatureOf(values: unknown[]): string {
  return JSON.stringify(values.map(comparable).map(withoutZeros));
}

/** A spreadsheet saves `007` as `7`, and `5.50` as `5.5`. Three decimals are kept, since `1,000` is not `1`. */
function withoutZeros(text: string): string {
  if (!/^-?\d+([.,]\d\d?)?$/.test(text)) return text;
  return text.replace(/(?<=^-?)0+(?=\d)|[.,]0+$|(?<=[.,]\d)0$/g, '');
}

/** A value without what saving the file another way adds: spaces, quotes and the guard against formulas. */
function comparable(value: unknown): string {
  const text = String(value).normalize().trim();
  return withoutFormulaGuard(text.replace(/^"(.*)"$/s, '$1')).trim();
}
