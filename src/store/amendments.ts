// A record that changes often is written once, and after that only its changes are, each under a key of its own. The
// record names its first amendment and each amendment the next, so whatever a crash leaves is a state that it once had.

import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { TabwrightError } from '../core/errors.ts';
import { describeIssues } from '../core/options.ts';
import { AMENDMENT_PREFIX, type Store } from '../core/store.ts';
import { applyChanges, changeSchema, changesBetween, copyOf } from './json-changes.ts';
import { asStoreCall } from './to-store.ts';

const amendableSchema = z.looseObject({ nextAmendment: z.string() });
const amendmentSchema = z.object({
  version: z.literal(1),
  id: z.string(),
  nextAmendment: z.string(),
  changes: z.array(changeSchema),
});

type Amendment = z.output<typeof amendmentSchema>;

/** A record as the store has it. */
interface AmendedValue {
  value: unknown;
  /** The id that the next amendment must have. Absent for a record that takes none. */
  nextAmendment?: string;
  count: number;
  /** The length of the amendments, as JSON. */
  amendedSize: number;
}

/** The value under `key`, with its amendments applied. */
export async function readAmended(store: Store, key: string): Promise<unknown> {
  return (await load(store, key)).value;
}

/** Deletes a record and its amendments. */
export async function deleteRecord(store: Store, key: string): Promise<void> {
  await store.delete(key);
  await deleteAmendments(store, key, 0);
}

/** Deletes amendments whose record has gone, which a crash or a gap among them leaves behind. */
export async function deleteStrayAmendments(store: Store): Promise<void> {
  const isStray = new Map<string, boolean>();
  for (const id of (await store.keys(AMENDMENT_PREFIX)).map((key) => key.slice(AMENDMENT_PREFIX.length))) {
    const owner = id.slice(id.indexOf('/') + 1);
    if (!isStray.has(owner)) isStray.set(owner, (await store.get(owner).catch(() => 'damaged')) === undefined);
    if (isStray.get(owner)) await store.delete(AMENDMENT_PREFIX + id);
  }
}

/** Writes one record again and again, at the cost of what changed. It must be the only writer, and calls must not overlap. */
export class RecordWriter {
  #stored: AmendedValue | undefined;

  constructor(
    private readonly store: Store,
    private readonly key: string,
  ) {}

  /** Writes what differs from the stored value. */
  async amend(value: object): Promise<void> {
    const stored = this.#stored ?? (await load(this.store, this.key));
    if (!stored.nextAmendment) return this.#writeWhole(value, newId());
    const changes = await asStoreCall(`write "${this.key}"`, async () => changesBetween(stored.value, value));
    this.#stored = stored;
    if (!changes.length) return;

    const amendment: Amendment = { version: 1, id: stored.nextAmendment, nextAmendment: newId(), changes };
    // A write that fails may have arrived all the same, so the next one looks first.
    this.#stored = undefined;
    await this.store.set(amendmentKey(this.key, stored.count), amendment);
    this.#stored = withAmendment(stored, amendment);
  }

  /**
   * For a record that is left for a while: folds its amendments in, unless they are small beside it. A run that pauses
   * at every step is then not written whole at every step.
   */
  async rest(value: object): Promise<void> {
    await this.amend(value);
    const amendedSize = this.#stored?.amendedSize ?? 0;
    if (amendedSize > JSON.stringify(value).length / 4) await this.#writeWhole(value, newId());
  }

  /** Writes the value as a plain record, and leaves nothing of its earlier states in the store. */
  replace(value: object): Promise<void> {
    return this.#writeWhole(value);
  }

  async #writeWhole(given: object, nextAmendment?: string): Promise<void> {
    const value = await asStoreCall(`write "${this.key}"`, async () => copyOf(given));
    const count = this.#stored?.count ?? 0;
    this.#stored = undefined;
    await this.store.set(this.key, Object.assign({}, value, nextAmendment && { nextAmendment }));
    await deleteAmendments(this.store, this.key, count);
    this.#stored = { value, nextAmendment, count: 0, amendedSize: 0 };
  }
}

async function load(store: Store, key: string): Promise<AmendedValue> {
  const record = await store.get(key);
  const { data } = amendableSchema.safeParse(record);
  if (!data) return { value: record, count: 0, amendedSize: 0 };

  const { nextAmendment, ...value } = data;
  const has = async (index: number): Promise<boolean> => (await store.get(amendmentKey(key, index))) !== undefined;
  let stored: AmendedValue = { value: copyOf(value), nextAmendment, count: 0, amendedSize: 0 };
  for (;;) {
    const amendment = await readAmendment(store, amendmentKey(key, stored.count));
    // One with another id was left by a crash, and belongs to an earlier state.
    if (!amendment || amendment.id !== stored.nextAmendment) break;
    stored = withAmendment(stored, amendment);
  }
  // Asked in this order, since its writer may be adding both.
  const hasGap = (await has(stored.count + 1)) && !(await has(stored.count));
  // It may also have folded the amendments in, and deleted them, while they were being read.
  if (amendableSchema.safeParse(await store.get(key)).data?.nextAmendment !== nextAmendment) return load(store, key);
  if (!hasGap) return stored;
  // An earlier state could lack the note of something that was sent.
  throw damaged(key, `"${amendmentKey(key, stored.count)}" is missing`);
}

async function readAmendment(store: Store, key: string): Promise<Amendment | null> {
  const { data, error } = amendmentSchema.nullable().safeParse(copyOf(await store.get(key)));
  if (error) throw damaged(key, describeIssues(error));
  return data;
}

function damaged(key: string, reason: string): TabwrightError {
  return new TabwrightError(
    'store',
    `The record "${key}" is damaged (${reason}). It was left as it is; mend or delete it.`,
  );
}

function withAmendment(stored: AmendedValue, amendment: Amendment): AmendedValue {
  return {
    value: applyChanges(stored.value, amendment.changes),
    nextAmendment: amendment.nextAmendment,
    count: stored.count + 1,
    amendedSize: stored.amendedSize + JSON.stringify(amendment).length,
  };
}

/** From the last to the first, so that those which a crash leaves can still be found. */
async function deleteAmendments(store: Store, key: string, known: number): Promise<void> {
  let count = known;
  while ((await store.get(amendmentKey(key, count))) !== undefined) count++;
  while (count > 0) await store.delete(amendmentKey(key, --count));
}

function amendmentKey(key: string, index: number): string {
  return `${AMENDMENT_PREFIX}${index}/${key}`;
}

function newId(): string {
  return randomUUID().slice(0, 13);
}
