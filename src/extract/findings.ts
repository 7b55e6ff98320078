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

/** The data so far. */
export class Findings {
  #data: unknown;
  readonly #seen = new Map<AnswerShape, Set<string>>();
  /** How many rows have been offered, with those that were already here. */
  offered = 0;

  constructor(private readonly shape: ObjectShape) {}

  /** Nothing until a piece has been added. */
  get data(): Yield | undefined {
    return this.#data as Yield | undefined;
  }

  /** The fields that are not collections, for a model to fill in or better. */
  get values(): unknown {
    return valuesIn(this.shape, this.#data);
  }

  /** Every list has as many rows as its schema takes, and there is nothing else to find. */
  get full(): boolean {
    return isFull(this.shape, this.#data);
  }

  /** Equal rows within one piece are kept, as two like entries in a ledger must be, unless the piece `overlaps` itself. */
  add(found: Yield, overlaps: boolean): void {
    this.#data = this.#merge(this.shape, this.#data, found, overlaps);
  }

  #merge(shape: AnswerShape, old: unknown, found: unknown, overlaps: boolean): unknown {
    if (shape.kind === 'list') {
      const rows = this.#unseen(shape, (found ?? []) as unknown[], overlaps);
      return [...((old ?? []) as unknown[]), ...rows].slice(0, shape.most);
    }
    if (shape.kind !== 'object')
      return shape.kind === 'record'
        ? { ...(old as Yield), ...(found as Yield) }
        : found === ''
          ? (old ?? found)
          : (found ?? old ?? null);
    const merged = Object.entries(shape.fields).map(([name, field]) => [
      name,
      this.#merge(field, (old as Yield | undefined)?.[name], (found as Yield | null | undefined)?.[name], overlaps),
    ]);
    return Object.fromEntries(merged);
  }

  #unseen(list: AnswerShape, rows: unknown[], overlaps: boolean): unknown[] {
    const seen = this.#seen.get(list) ?? new Set<string>();
    this.#seen.set(list, seen);
    this.offered += rows.length;
    const distinct = overlaps ? [...new Map(rows.map((row) => [keyOf(row), row])).values()] : rows;
    const unseen = distinct.filter((row) => !seen.has(keyOf(row)));
    for (const row of unseen) seen.add(keyOf(row));
    return unseen;
  }
}

function valuesIn(shape: AnswerShape, data: unknown): unknown {
  if (shape.kind !== 'object') return shape.kind === 'value' ? (data ?? undefined) : undefined;
  const values = Object.entries(shape.fields)
    .map(([name, field]) => [name, valuesIn(field, (data as Yield | undefined)?.[name])])
    .filter(([, value]) => value !== undefined);
  return values.length ? Object.fromEntries(values) : undefined;
}

function isFull(shape: AnswerShape, data: unknown): boolean {
  if (shape.kind !== 'object') return shape.kind === 'list' && Array.isArray(data) && data.length >= shape.most;
  return Object.entries(shape.fields).every(([name, field]) => isFull(field, (data as Yield | undefined)?.[name]));
}

/** Whether a value that is not a collection has yet to be found. */
export function lacksValue(shape: AnswerShape, data: unknown): boolean {
  if (shape.kind !== 'object') return shape.kind === 'record' || (shape.kind === 'value' && (data ?? null) === null);
  return Object.entries(shape.fields).some(([name, field]) => lacksValue(field, (data as Yield | undefined)?.[name]));
}
