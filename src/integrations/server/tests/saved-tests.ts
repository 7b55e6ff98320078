import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import type { Variables } from '../../../core/action.ts';
import { ignore } from '../../../core/deadline.ts';
import type { Run } from '../../../core/run.ts';
import { quote } from '../../../core/text.ts';
import { toPlaywrightTest } from '../../../export/playwright-test.ts';
import { HttpError } from '../../../http/http-error.ts';
import { misfit } from '../../../replay/replay.ts';
import { readRecord } from '../../../store/records.ts';
import { runFormat, runKey } from '../../../store/runs.ts';
import { isFalseStart, type StartedRun } from '../active-runs.ts';
import type { PastRuns } from '../past-runs.ts';
import { RecordCollection } from '../record-collection.ts';
import { outlineOf, type RunListItem, type ServiceRun } from '../schemas.ts';
import { requireModel, type SharedServiceParts } from '../service-context.ts';
import { type Test, type TestDescription, testFormat, withModelNeed } from './test-format.ts';
import { recordTest, runTest } from './test-run.ts';

const OUTDATED_CODE = '// The test has been edited since this was written. Record it again for new code.\n';

/** Makes tests by running them, changes them, and runs them again. */
export class SavedTests {
  readonly collection: RecordCollection<Test>;
  /** A result and an edit may come at once, and neither must undo the other. */
  readonly #inTurn = pLimit(1);

  constructor(
    private readonly shared: SharedServiceParts,
    private readonly past: PastRuns,
  ) {
    this.collection = new RecordCollection(shared.settings.store, testFormat);
  }

  /** Only a run that succeeds is saved: as a new test with the run's id, or in place of the `earlier` one. */
  record(given: TestDescription, earlier?: Test): StartedRun<{ test: Test; run: Run }> {
    const { settings, activity } = this.shared;
    requireModel(settings, 'Recording a test');
    const runId = randomUUID();
    const id = earlier?.id ?? runId;
    const about = {
      id: runId,
      kind: 'test',
      goal: given.description,
      test: { id, name: given.name, purpose: 'record' },
    } as const;
    return activity.start(about, async (slot) => {
      const { run, learned } = await recordTest(this.shared, { ...given, id }, slot);
      if (isFalseStart(run)) throw new HttpError('failed', run.message, { run: outlineOf(run) });
      await settings.store.set(runKey(run.id), run);
      if (!learned) {
        const outcome = earlier ? 'The test was left as it was' : 'No test was saved';
        throw new HttpError('failed', `${outcome}, because its run ${run.status}: ${run.message}`, {
          run: outlineOf(run),
        });
      }
      const createdAt = earlier?.createdAt ?? run.startedAt;
      const test = withModelNeed({ version: 2, id, createdAt, ...given, ...learned, code: codeOf(run, given) });
      await this.#inTurn(async () => {
        // Deleted meanwhile, it stays deleted.
        if (earlier) await this.collection.get(id);
        await settings.store.set(sourceKey(id), { ...run, steps: run.steps.map(({ screenshot: _, ...step }) => step) });
        await this.collection.put(test);
      });
      return { test, run };
    });
  }

  /** A run that somebody stops is no result. */
  run(test: Test, given: Variables = {}): StartedRun<ServiceRun> {
    const { settings, activity } = this.shared;
    const { id, name, recording, needsModel } = test;
    const variables = { ...test.variables, ...given };
    const unknown = Object.keys(given).find((name) => !Object.hasOwn(test.variables, name));
    const reason = unknown ? `it has no variable ${quote(unknown)}` : recording && misfit(recording, variables);
    if (reason) throw new HttpError('invalid', `The test cannot be run: ${reason}. Record it again.`);
    if (needsModel) requireModel(settings, `This test has no recording (${needsModel}), so it`);

    return activity.start(
      { kind: 'test', goal: test.description, test: { id, name, purpose: 'run' } },
      async (slot) => {
        const run = await runTest(this.shared, { ...test, variables }, slot);
        await settings.store.set(runKey(run.id), run);
        const lastResult = { passed: run.status === 'succeeded', runId: run.id, at: run.startedAt };
        if (run.error?.kind === 'aborted') return run;
        await this.#inTurn(async () => {
          // It may have been deleted meanwhile.
          const latest = await this.collection.get(id).catch(ignore);
          if (latest) await this.collection.put({ ...latest, lastResult });
        });
        return run;
      },
    );
  }

  /** The last result no longer stands for a test that expects something else. */
  edit(id: string, changes: Partial<Pick<Test, 'name' | 'expect'>>): Promise<Test> {
    return this.#inTurn(async () => {
      const before = await this.collection.get(id);
      const { name = before.name, expect = before.expect } = changes;
      const source = await this.#sourceOf(before);
      const code = source ? codeOf(source, { name, expect }) : OUTDATED_CODE + before.code.replace(OUTDATED_CODE, '');
      const lastResult = expect.join('\n') === before.expect.join('\n') ? before.lastResult : undefined;
      const test = withModelNeed({ ...before, name, expect, code, lastResult });
      await this.collection.put(test);
      this.shared.activity.onChange();
      return test;
    });
  }

  /** Its runs stay. */
  delete(id: string): Promise<void> {
    return this.#inTurn(async () => {
      await this.collection.delete(id);
      await this.shared.settings.store.delete(sourceKey(id));
      this.shared.activity.onChange();
    });
  }

  /** Newest first. A run from version 1 does not name its test, which knows only of its first and its last. */
  async runsOf(test: Test): Promise<RunListItem[]> {
    const { runs } = await this.past.list();
    return runs.filter((run) => run.test?.id === test.id || run.id === test.lastResult?.runId || isFirstRun(run, test));
  }

  /** The run that a test's code is written from. */
  async #sourceOf(test: Test): Promise<Run | undefined> {
    const source = await readRecord(this.shared.settings.store, sourceKey(test.id), runFormat);
    if (source) return source;
    const first = (await this.runsOf(test)).find((run) => isFirstRun(run, test));
    return first && this.past.get(first.id);
  }
}

function sourceKey(testId: string): string {
  return `test-source/${testId}`;
}

function isFirstRun({ startedAt, goal }: RunListItem, { createdAt, description }: Test): boolean {
  return startedAt === createdAt && goal === description;
}

function codeOf(run: Run, { name, expect }: Pick<Test, 'name' | 'expect'>): string {
  return toPlaywrightTest(run, { title: name, expect });
}
