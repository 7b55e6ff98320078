// Puts together what the pieces of a page, and the pages of a list, have yielded.
import { isRecord } from '../actions/repair.ts';
import type { AnswerShape, ObjectShape } from './shape.ts';

/** What one piece yielded, as JSON that has been checked but not transformed. */
export type Yield = Record<string, unknown>;

/** Equal for rows that say the same, whatever the order of their fields and however they leave one out. */
export function keyOf(row: unknown): string {
  return JSON.stringify(row, (_, value: unknown) =>
    isRecord(value)
      ? Object.fromEntries(
          Object.entries(value)
            .filter(([, field]) => field !== null)
            .sort(([a], [b]) => (a < b ? -1 : 1)),
        )
      : value,
  );
}

/** The rows of one list, page by page. */
class Rows {
  /** Those of the page that is being read. */
  page: unknown[] = [];
  #previous: unknown[] = [];
  readonly #earlier: unknown[] = [];
  readonly #earlierKeys = new Set<string>();
  #navigated = false;

  get all(): unknown[] {
    return [...this.#earlier, ...this.added.rows];
  }

  /**
   * What this page adds to those before. Equal rows are two rows, as in a ledger, unless their position or their links
   * show them to be one. Where nothing shows either, the count is `unsure`.
   */
  get added(): { rows: unknown[]; unsure?: boolean } {
    if (!this.#previous.length) return { rows: this.page };
    const [before, now] = [this.#previous.map(keyOf), this.page.map(keyOf)];
    const hasRepeats = [before, now].some((keys) => new Set(keys).size < keys.length);
    const inPlace = now.filter((key, index) => key === before[index]).length;
    const shared = Math.min(before.length, now.length);
    // "Load more" leaves the rows that were there.
    if (now.length > before.length && inPlace > shared / 2) return { rows: this.page.slice(before.length) };
    const isSame = now.length > 0 && inPlace === now.length;
    if (isSame && !this.#navigated) return { rows: [], unsure: hasRepeats };
    if (hasRepeats) return { rows: this.page };

    // A list that shifts while it is paged through starts a page with the end of the last.
    const start = before.indexOf(now[0] ?? '');
    const overlap =
      start >= 0 && before.slice(start).every((key, index) => key === now[index]) ? before.length - start : 0;
    const rest = overlap > 1 && !isSame ? this.page.slice(overlap) : this.page;
    // Pinned rows head every page. Further down, an equal link may be a shop's, in two charges of a ledger.
    const pinned = rest.findIndex((row) => !hasLink(row) || !this.#earlierKeys.has(keyOf(row)));
    const rows = pinned < 0 ? [] : rest.slice(pinned);
    return { rows, unsure: overlap > 0 && rows[0] === this.page[0] && rest === this.page };
  }

  turnPage(navigated: boolean): void {
    for (const row of this.added.rows) {
      this.#earlier.push(row);
      this.#earlierKeys.add(keyOf(row));
    }
    [this.#previous, this.page, this.#navigated] = [this.page, [], navigated];
  }
}

function hasLink(row: unknown): boolean {
  return isRecord(row) ? Object.values(row).some(hasLink) : typeof row === 'string' && /^https?:\/\//.test(row);
}

/** The data so far. */
export class Findings {
  /** All but the rows. */
  #values: unknown;
  readonly #lists = new Map<AnswerShape, Rows>();

  constructor(private readonly shape: ObjectShape) {}

  /** Nothing until a piece has been added. */
  get data(): Yield | undefined {
    return this.#values === undefined ? undefined : (this.#withRows(this.shape, this.#values) as Yield);
  }

  /** The fields that are not collections, for a model to fill in or better. */
  get values(): unknown {
    return valuesIn(this.shape, this.#values);
  }

  /** Every list has as many rows as its schema takes, and there is nothing else to find. */
  get full(): boolean {
    return isFull(this.shape, this.data);
  }

  /** The rows of every list on the page that is being read. */
  get onPage(): unknown[] {
    return [...this.#lists.values()].flatMap(({ page }) => page);
  }

  /** Whether the page that is being read has added a row, and whether it is unsure of any. */
  get progress(): { grew: boolean; unsure: boolean } {
    const added = [...this.#lists.values()].map((rows) => rows.added);
    return { grew: added.some(({ rows }) => rows.length > 0), unsure: added.some(({ unsure }) => unsure) };
  }

  /** Whether a list in `found` starts with a row that this page has given before. */
  startsAlike(found: Yield): boolean {
    return rowsByList(this.shape, found).some(([list, [first]]) => {
      const key = keyOf(first);
      return this.#lists.get(list)?.page.some((row) => keyOf(row) === key);
    });
  }

  /** `repeated` is what the piece's first lines, which an earlier piece had too, yield by themselves. */
  add(found: Yield, repeated?: Yield): void {
    this.#values = mergeValues(this.shape, this.#values, found);
    const again = new Map(rowsByList(this.shape, repeated));
    for (const [list, rows] of rowsByList(this.shape, found)) {
      const known = this.#lists.get(list) ?? new Rows();
      const given = new Set(again.get(list)?.length ? known.page.map(keyOf) : []);
      const fresh = [...rows];
      for (const key of again.get(list)?.map(keyOf) ?? []) if (given.has(key) && key === keyOf(fresh[0])) fresh.shift();
      known.page = known.page.concat(fresh);
      this.#lists.set(list, known);
    }
  }

  turnPage(navigated: boolean): void {
    for (const rows of this.#lists.values()) rows.turnPage(navigated);
  }

  #withRows(shape: AnswerShape, values: unknown): unknown {
    if (shape.kind === 'list') return this.#lists.get(shape)?.all.slice(0, shape.most) ?? [];
    if (shape.kind !== 'object') return values;
    return Object.fromEntries(
      Object.entries(shape.fields).map(([name, field]) => [name, this.#withRows(field, fieldOf(values, name))]),
    );
  }
}

function fieldOf(data: unknown, name: string): unknown {
  return isRecord(data) ? data[name] : undefined;
}

function rowsByList(shape: AnswerShape, found: unknown): Array<[AnswerShape, unknown[]]> {
  if (shape.kind === 'list') return [[shape, Array.isArray(found) ? found : []]];
  if (shape.kind !== 'object') return [];
  return Object.entries(shape.fields).flatMap(([name, field]) => rowsByList(field, fieldOf(found, name)));
}

function mergeValues(shape: AnswerShape, old: unknown, found: unknown): unknown {
  if (shape.kind === 'list') return undefined;
  if (shape.kind === 'record') return { ...(old as Yield), ...(found as Yield) };
  if (shape.kind !== 'object') return found === '' ? (old ?? found) : (found ?? old ?? null);
  return Object.fromEntries(
    Object.entries(shape.fields).map(([name, field]) => [
      name,
      mergeValues(field, fieldOf(old, name), fieldOf(found, name)),
    ]),
  );
}

function valuesIn(shape: AnswerShape, data: unknown): unknown {
  if (shape.kind !== 'object') return shape.kind === 'value' ? (data ?? undefined) : undefined;
  const values = Object.entries(shape.fields)
    .map(([name, field]) => [name, valuesIn(field, fieldOf(data, name))])
    .filter(([, value]) => value !== undefined);
  return values.length ? Object.fromEntries(values) : undefined;
}

function isFull(shape: AnswerShape, data: unknown): boolean {
  if (shape.kind !== 'object') return shape.kind === 'list' && Array.isArray(data) && data.length >= shape.most;
  return Object.entries(shape.fields).every(([name, field]) => isFull(field, fieldOf(data, name)));
}

/** Whether a value that is not a collection has yet to be found. */
export function lacksValue(shape: AnswerShape, data: unknown): boolean {
  if (shape.kind !== 'object') return shape.kind === 'record' || (shape.kind === 'value' && (data ?? null) === null);
  return Object.entries(shape.fields).some(([name, field]) => lacksValue(field, fieldOf(data, name)));
}
