// Many tests, run one after another, and the record of how each went.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Variables } from '../../../core/action.ts';
import { ignore, pause } from '../../../core/deadline.ts';
import { messageOf } from '../../../core/errors.ts';
import { quote } from '../../../core/text.ts';
import { HttpError } from '../../../http/http-error.ts';
import type { Unreadable } from '../../../store/records.ts';
import { RecordCollection } from '../record-collection.ts';
import type { Status } from '../schemas.ts';
import type { SharedServiceParts } from '../service-context.ts';
import type { SavedTests } from './saved-tests.ts';
import { failureLines } from './test-failure.ts';
import type { Test } from './test-format.ts';

const testResult = z.object({
  testId: z.string(),
  name: z.string(),
  outcome: z
    .enum(['passed', 'failed', 'error', 'skipped'])
    .describe('`error`: it could not be run. `skipped`: stopped'),
  runId: z.string().optional(),
  durationMs: z.number(),
  details: z.array(z.string()).describe('Why it did not pass'),
});
export type TestResult = z.output<typeof testResult>;

export const suiteRunSchema = z.object({
  version: z.literal(1),
  id: z.string(),
  createdAt: z.string(),
  passed: z.boolean().describe('Whether every test passed'),
  results: z.array(testResult),
});
export type SuiteRun = z.output<typeof suiteRunSchema>;

/** The tests to run. One that cannot be read counts as an error, so that a damaged file does not pass. */
export interface SuiteRequest {
  items: Test[];
  unreadable?: Unreadable[];
  /** Each test takes those that it has. */
  variables?: Variables;
  onResult?(result: TestResult): void;
}

interface Progress extends NonNullable<Status['suite']> {
  runId?: string;
  isStopped?: boolean;
}

const PLACE_POLL_MS = 100;

/** Runs one suite at a time. It waits for a place among the runs in progress, where a single run is refused. */
export class SuiteRuns {
  readonly collection: RecordCollection<SuiteRun>;
  #progress: Progress | undefined;
  #ended: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly shared: SharedServiceParts,
    private readonly tests: SavedTests,
  ) {
    this.collection = new RecordCollection(shared.settings.store, {
      name: 'suite',
      version: 1,
      schema: suiteRunSchema,
    });
  }

  get status(): Status['suite'] {
    const progress = this.#progress;
    return progress && { id: progress.id, done: progress.done, total: progress.total };
  }

  /** Resolves once nothing is being run. */
  get ended(): Promise<unknown> {
    return this.#ended;
  }

  /** It goes on whether or not anyone waits for it. */
  start(request: SuiteRequest): { id: string; result: Promise<SuiteRun> } {
    const { items, unreadable = [], variables = {} } = request;
    if (this.#progress) throw new HttpError('conflict', 'The tests are being run already. Wait for that, or stop it.');
    if (!items.length && !unreadable.length) throw new HttpError('invalid', 'There are no tests to run.');
    const unknown = Object.keys(variables).find((name) => !items.some((test) => Object.hasOwn(test.variables, name)));
    if (unknown) throw new HttpError('invalid', `None of these tests has the variable ${quote(unknown)}.`);

    const progress = { id: randomUUID(), done: 0, total: items.length + unreadable.length };
    this.#progress = progress;
    const result = this.#runAll(request, progress).finally(() => {
      this.#progress = undefined;
      this.shared.activity.onChange();
    });
    this.#ended = result.catch(ignore);
    return { id: progress.id, result };
  }

  /** The test in progress, and those after it, count as skipped. */
  async stop(reason: string): Promise<void> {
    if (!this.#progress) return;
    this.#progress.isStopped = true;
    await this.shared.activity.stop([this.#progress.runId], reason);
    await this.#ended;
  }

  async latest(): Promise<SuiteRun | undefined> {
    return (await this.collection.list()).items.at(-1);
  }

  async #runAll(
    { items, unreadable = [], variables = {}, onResult }: SuiteRequest,
    progress: Progress,
  ): Promise<SuiteRun> {
    const createdAt = new Date().toISOString();
    const results: TestResult[] = [];
    const add = (result: TestResult): void => {
      progress.done = results.push(result);
      onResult?.(result);
      this.shared.activity.onChange();
    };
    for (const { id, error } of unreadable)
      add({ testId: id, name: id, outcome: 'error', durationMs: 0, details: [error.message] });
    for (const test of items)
      add({ testId: test.id, name: test.name, ...(await this.#runOne(test, variables, progress)) });
    const passed = results.every(({ outcome }) => outcome === 'passed');
    const suite: SuiteRun = { version: 1, id: progress.id, createdAt, passed, results };
    await this.collection.put(suite);
    return suite;
  }

  async #runOne(test: Test, variables: Variables, progress: Progress): Promise<Omit<TestResult, 'testId' | 'name'>> {
    const { activity } = this.shared;
    while (activity.isFull && !progress.isStopped) await pause(PLACE_POLL_MS);
    if (progress.isStopped || activity.isClosing)
      return { outcome: 'skipped', durationMs: 0, details: ['The run was stopped before this test.'] };
    try {
      const own = Object.entries(variables).filter(([name]) => Object.hasOwn(test.variables, name));
      const { id: runId, result } = this.tests.run(test, Object.fromEntries(own));
      progress.runId = runId;
      const { status, failure, message, durationMs } = await result;
      if (status === 'succeeded') return { outcome: 'passed', runId, durationMs, details: [] };
      if (failure) return { outcome: 'failed', runId, durationMs, details: failureLines(failure) };
      return { outcome: 'skipped', runId, durationMs, details: [message] };
    } catch (error) {
      return { outcome: 'error', durationMs: 0, details: [messageOf(error)] };
    }
  }
}
