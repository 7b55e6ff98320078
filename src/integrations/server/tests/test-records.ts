// A test's own record is meant to be committed, so it holds neither a result nor a password. Those are kept beside it.
import { z } from 'zod';
import type { Variables } from '../../../core/action.ts';
import { ignore } from '../../../core/deadline.ts';
import { isWithheld } from '../../../core/placeholders.ts';
import type { Store } from '../../../core/store.ts';
import { digestOf } from '../../../replay/recording.ts';
import { readRecord, type Unreadable } from '../../../store/records.ts';
import { RecordCollection } from '../record-collection.ts';
import { variables } from '../schemas.ts';
import { type Test, testFormat, testSchema } from './test-format.ts';

const notesSchema = z.object({
  version: z.literal(1),
  passwords: variables,
  lastResult: testSchema.shape.lastResult,
  /** The digest of the test that `lastResult` is a result of. */
  tested: z.string().optional(),
});
type Notes = z.output<typeof notesSchema>;

const notesFormat = { name: 'test-notes', version: 1, schema: notesSchema };
const NO_NOTES: Notes = { version: 1, passwords: {} };

/** The saved tests, each with what only this store knows of it. Writes to one test must take turns. */
export class TestRecords {
  readonly #tests: RecordCollection<Test>;

  constructor(private readonly store: Store) {
    this.#tests = new RecordCollection(store, testFormat);
  }

  async get(id: string): Promise<Test> {
    return this.#withNotes(await this.#tests.get(id));
  }

  /** Oldest first. */
  async list(): Promise<{ items: Test[]; unreadable: Unreadable[] }> {
    const { items, unreadable } = await this.#tests.list();
    return { items: await Promise.all(items.map((test) => this.#withNotes(test))), unreadable };
  }

  /** `passwordNames` are those of the variables that went into a password field. */
  async put(test: Test, passwordNames: string[]): Promise<void> {
    const { id, lastResult } = test;
    const passwords: Variables = {};
    const shared = { ...test.variables };
    for (const [name, value] of Object.entries(test.variables)) {
      if (!passwordNames.includes(name)) continue;
      passwords[name] = value;
      shared[name] = `{{${name}}}`;
    }
    await this.store.set(notesKey(id), { version: 1, passwords, lastResult, tested: digestOfTest(test) });
    await this.#tests.put({ ...test, variables: shared, lastResult: undefined });
  }

  /** Changes a test, whose passwords stay apart. */
  async update(test: Test): Promise<void> {
    await this.put(test, Object.keys((await this.#notes(test.id)).passwords));
  }

  /** `test` is as it was run, and may have been changed or deleted since. */
  async noteResult(test: Test, lastResult: Test['lastResult']): Promise<void> {
    const [tested, latest] = [digestOfTest(test), await this.get(test.id).catch(ignore)];
    if (latest && digestOfTest(latest) === tested)
      await this.store.set(notesKey(test.id), { ...(await this.#notes(test.id)), lastResult, tested });
  }

  async delete(id: string): Promise<void> {
    await this.#tests.delete(id);
    await this.store.delete(notesKey(id));
  }

  /** Version 1 kept the last result in the test. */
  async #withNotes(test: Test): Promise<Test> {
    const { passwords, lastResult, tested } = await this.#notes(test.id);
    const withheld = Object.entries(passwords).filter(([name]) => isWithheld(name, test.variables[name]));
    const whole = { ...test, variables: { ...test.variables, ...Object.fromEntries(withheld) } };
    return tested === digestOfTest(whole) ? { ...whole, lastResult } : whole;
  }

  async #notes(id: string): Promise<Notes> {
    // A test is whole without them, as in a fresh checkout.
    return (await readRecord(this.store, notesKey(id), notesFormat).catch(ignore)) ?? NO_NOTES;
  }
}

function notesKey(testId: string): string {
  return `${notesFormat.name}/${testId}`;
}

/** A result no longer stands once any of this has changed, by an edit or by a pull. */
function digestOfTest({ description, url, variables, expect, recording }: Test): string {
  return digestOf(JSON.stringify([description, url, variables, expect, recording?.recordedAt]));
}
