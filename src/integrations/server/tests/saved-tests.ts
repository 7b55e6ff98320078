import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import type { Variables } from '../../../core/action.ts';
import { isWithheld } from '../../../core/placeholders.ts';
import type { Run } from '../../../core/run.ts';
import { quote } from '../../../core/text.ts';
import { toPlaywrightTest } from '../../../export/playwright-test.ts';
import { HttpError } from '../../../http/http-error.ts';
import { misfit } from '../../../replay/replay.ts';
import { readRecord } from '../../../store/records.ts';
import { runFormat, runKey } from '../../../store/runs.ts';
import type { StartedRun } from '../active-runs.ts';
import type { PastRuns } from '../past-runs.ts';
import { outlineOf, type RunListItem, type ServiceRun } from '../schemas.ts';
import { requireModel, type SharedServiceParts } from '../service-context.ts';
import { type Test, type TestDescription, withModelNeed } from './test-format.ts';
import { TestRecords } from './test-records.ts';
import { recordTest, runTest } from './test-run.ts';

const OUTDATED_CODE = '// The test has been edited since this was written. Record it again for new code.\n';

/** Makes tests by running them, changes them, and runs them again. */
export class SavedTests {
  readonly collection: TestRecords;
  /** A result and an edit may come at once, and neither must undo the other. */
  readonly #inTurn = pLimit(1);

  constructor(
    private readonly shared: SharedServiceParts,
    private readonly past: PastRuns,
  ) {
    this.collection = new TestRecords(shared.settings.store);
  }

  /** Only a run that succeeds is saved: as a new test with the run's id, or in place of the `earlier` one. */
  record(given: TestDescription, earlier?: Test): StartedRun<{ test: Test; run: Run }> {
    const { settings, activity } = this.shared;
    requireModel(settings, 'Recording a test');
    checkPasswords(given.variables);
    const runId = randomUUID();
    const id = earlier?.id ?? runId;
    const about = {
      id: runId,
      kind: 'test',
      goal: given.description,
      mustOpen: true,
      test: { id, name: given.name, purpose: 'record' },
    } as const;
    return activity.start(about, async (slot) => {
      const { run, learned } = await recordTest(this.shared, { ...given, id }, slot);
      if (activity.refuses(run)) throw new HttpError('failed', run.message, { run: outlineOf(run) });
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
        const passwords = Object.keys(test.variables).filter((name) => isWithheld(name, run.variables?.[name]));
        await this.collection.put(test, passwords);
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
    checkPasswords(variables);
    if (needsModel) requireModel(settings, `This test has no recording (${needsModel}), so it`);

    return activity.start(
      { kind: 'test', goal: test.description, test: { id, name, purpose: 'run' } },
      async (slot) => {
        const run = await runTest(this.shared, { ...test, variables }, slot);
        await settings.store.set(runKey(run.id), run);
        const lastResult = { passed: run.status === 'succeeded', runId: run.id, at: run.startedAt };
        if (run.error?.kind !== 'aborted') await this.#inTurn(() => this.collection.noteResult(test, lastResult));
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
      await this.collection.update(test);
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
    // The test may since have been recorded again elsewhere, and pulled.
    const isCurrent = ({ startedAt }: Pick<Run, 'startedAt'>): boolean =>
      !test.recording || test.recording.recordedAt === startedAt;
    if (source) return isCurrent(source) ? source : undefined;
    const first = (await this.runsOf(test)).find((run) => isFirstRun(run, test) && isCurrent(run));
    return first && this.past.get(first.id);
  }
}

/** A test that came from another store has no values for its passwords. */
function checkPasswords(variables: Variables): void {
  const name = Object.keys(variables).find((each) => isWithheld(each, variables[each]));
  if (!name) return;
  const advice = `Record the test again with its value, or pass --var ${name}=….`;
  throw new HttpError('invalid', `{{${name}}} is a password, which a test's file does not hold. ${advice}`);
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
