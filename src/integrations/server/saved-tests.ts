// A test is data: a goal, and the recording of a run that reached it. Its Playwright code is for export, and never run.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { AgentOptions } from '../../agent/create-agent.ts';
import type { Variables } from '../../core/action.ts';
import { isKind } from '../../core/errors.ts';
import type { Run } from '../../core/run.ts';
import { clip, quote, squash } from '../../core/text.ts';
import { toPlaywrightTest } from '../../export/playwright-test.ts';
import { recordingOf } from '../../replay/record.ts';
import type { Recording } from '../../replay/recording.ts';
import { recordingFormat } from '../../replay/recording-format.ts';
import { Recordings } from '../../replay/recordings.ts';
import { misfit } from '../../replay/replay.ts';
import { memoryStore } from '../../store/memory-store.ts';
import { runKey } from '../../store/runs.ts';
import type { RunSlot } from './active-runs.ts';
import { showsTexts } from './expected-text.ts';
import { HttpError } from './http-error.ts';
import { RecordCollection } from './record-collection.ts';
import { outlineOf, variables } from './schemas.ts';
import { requireModel, ServiceContext, type SharedServiceParts } from './service-context.ts';

export const testSchema = z.object({
  version: z.literal(1),
  id: z.string(),
  createdAt: z.string(),
  name: z.string(),
  description: z.string(),
  url: z.string().optional(),
  variables,
  expect: z.array(z.string()),
  recording: recordingFormat.schema.optional(),
  needsModel: z.string().optional().describe('Why it has no recording, so that a model runs it each time'),
  code: z.string().describe('A @playwright/test file that does the same'),
  lastResult: z.object({ passed: z.boolean(), runId: z.string(), at: z.string() }).optional(),
});
export type Test = z.output<typeof testSchema>;

type Described = Pick<Test, 'description' | 'url' | 'variables' | 'expect'>;

const TESTING =
  'The goal describes a test of this site. Do its steps as written. Confirm each outcome that it expects with wait, giving text that proves it. If the site does not behave as described, do not work around that: finish with status "failed" and say what differed.';

/** Makes tests by running them, and runs them again. Each run has a new browser. */
export class SavedTests {
  readonly collection: RecordCollection<Test>;

  constructor(private readonly shared: SharedServiceParts) {
    this.collection = new RecordCollection(shared.settings.store, { name: 'test', version: 1, schema: testSchema });
  }

  generate(given: Described & { name?: string }): Promise<{ test: Test; run: Run }> {
    requireModel(this.shared.settings, 'Generating a test');
    const { description, name = clip(squash(description), 80) } = given;
    return this.shared.activity.start({ kind: 'test', goal: description }, async (slot) => {
      const { run, ...learned } = await this.#byModel(given, slot, learnFrom);
      if (run.status !== 'succeeded')
        throw new HttpError('failed', `No test was saved, because its run ${run.status}: ${run.message}`, {
          run: outlineOf(run),
        });
      const code = toPlaywrightTest(run, { title: name, expect: given.expect });
      const test: Test = { version: 1, id: randomUUID(), createdAt: run.startedAt, ...given, name, ...learned, code };
      await this.collection.put(test);
      return { test, run };
    }).result;
  }

  async execute(id: string, given: Variables = {}): Promise<Run> {
    const { settings, activity } = this.shared;
    const test = await this.collection.get(id);
    const { recording } = test;
    const variables = { ...test.variables, ...given };
    const unknown = Object.keys(given).find((name) => !Object.hasOwn(test.variables, name));
    const reason = unknown ? `it has no variable ${quote(unknown)}` : recording && misfit(recording, variables);
    if (reason) throw new HttpError('invalid', `The test cannot be run: ${reason}. Generate another.`);
    if (!recording) requireModel(settings, `This test has no recording (${test.needsModel}), so it`);

    return activity.start({ kind: 'test', goal: test.description }, async (slot) => {
      const run = recording
        ? await this.#replay(recording, { ...test, variables }, slot)
        : await this.#byModel({ ...test, variables }, slot, async (run) => run);
      const lastResult = { passed: run.status === 'succeeded', runId: run.id, at: run.startedAt };
      // It may have been deleted meanwhile.
      await this.collection.get(id).then(
        (latest) => this.collection.put({ ...latest, lastResult }),
        () => undefined,
      );
      return run;
    }).result;
  }

  async #byModel<T>(
    test: Described,
    slot: RunSlot,
    conclude: (run: Run, service: ServiceContext) => Promise<T>,
  ): Promise<T> {
    const { description, url, variables, expect } = test;
    const { instructions } = this.shared.settings.agent;
    // An agent that records asks its model what each decision rested on. Its store is empty, so nothing is replayed.
    const service = await this.#open({
      store: memoryStore(),
      replay: 'read-write',
      instructions: [instructions, TESTING].filter(Boolean).join('\n'),
    });
    try {
      const verify = showsTexts(service.executor.session, expect, variables);
      const run = await service.agent.run(description, { url, variables, verify, ...slot });
      await this.shared.settings.store.set(runKey(run.id), run);
      return await conclude(run, service);
    } finally {
      await service.close();
    }
  }

  /** With no model, and with only this recording: a test that repaired itself could not fail. */
  async #replay(recording: Recording, { variables, expect }: Described, slot: RunSlot): Promise<Run> {
    const store = memoryStore();
    const only = await new Recordings(store).add(recording);
    const recordings = { only, maxAgeDays: Number.POSITIVE_INFINITY };
    const service = await this.#open({ store, recordings, replay: 'read', model: undefined, planner: undefined });
    try {
      const verify = showsTexts(service.executor.session, expect, variables);
      const run = await service.agent.run(recording.goal, { url: recording.url, variables, verify, ...slot });
      await this.shared.settings.store.set(runKey(run.id), run);
      return run;
    } finally {
      await service.close();
    }
  }

  #open(changes: AgentOptions): Promise<ServiceContext> {
    const { actions, browser } = this.shared.settings.agent;
    // A saved profile belongs to the conversation's browser, and nobody is there to answer a question.
    const { userDataDir: _, ...fresh } = browser;
    return ServiceContext.open(this.shared, { ...changes, browser: fresh, actions: actions.without('ask_user') });
  }
}

async function learnFrom(
  run: Run,
  service: ServiceContext,
): Promise<{ run: Run } & Pick<Test, 'recording' | 'needsModel'>> {
  if (run.status !== 'succeeded') return { run };
  try {
    return { run, recording: await recordingOf(run, await service.perception.observe()) };
  } catch (error) {
    if (!isKind(error, 'replay')) throw error;
    return { run, needsModel: error.message };
  }
}
