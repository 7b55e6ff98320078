// One run of a test, in a browser of its own: by its recording, by a look at its page, or by the model.

import { hasEffect } from '../../../actions/commands.ts';
import type { AgentOptions } from '../../../agent/create-agent.ts';
import { ignore } from '../../../core/deadline.ts';
import { isKind } from '../../../core/errors.ts';
import { performedIn } from '../../../core/performed.ts';
import type { Planner } from '../../../core/planner.ts';
import type { Run } from '../../../core/run.ts';
import { recordingOf } from '../../../replay/record.ts';
import { Recordings } from '../../../replay/recordings.ts';
import { memoryStore } from '../../../store/memory-store.ts';
import { isFalseStart, type RunSlot } from '../active-runs.ts';
import type { ServiceRun } from '../schemas.ts';
import { ServiceContext, type SharedServiceParts } from '../service-context.ts';
import { showsTexts } from './expected-text.ts';
import { describeFailure } from './test-failure.ts';
import type { Test, TestDescription } from './test-format.ts';

type Subject = TestDescription & Pick<Test, 'id'>;

/** How a test can be run again. */
type Learned = Pick<Test, 'recording' | 'onlyLooks' | 'needsModel'>;

const TESTING =
  'The goal describes a test of this site. Do its steps as written. Confirm each outcome that it expects with wait, giving text that proves it. If the site does not behave as described, do not work around that: finish with status "failed" and say what differed.';

/** Claims success at once, which the expected texts then bear out or not. */
const LOOKING: Planner = {
  async decide({ history = [] }) {
    const refusal = history.at(-1)?.results.at(-1)?.message;
    const [status, message] = refusal ? ['failed', refusal] : ['succeeded', 'The page shows what is expected.'];
    return { actions: [{ command: 'finish', status, message }] };
  },
};

/** Has the model carry out a description. Nothing is `learned` from a run that did not succeed. */
export async function recordTest(
  shared: SharedServiceParts,
  test: Subject,
  slot: RunSlot,
): Promise<{ run: ServiceRun; learned?: Learned }> {
  // An agent that records asks its model what each decision rested on. Its store is empty, so nothing is replayed.
  await using context = await openBrowser(shared, { ...withModel(shared), replay: 'read-write' });
  const run = await carryOut(context, test, slot, 'record');
  if (run.status !== 'succeeded') return { run };
  try {
    return { run, learned: { recording: await recordingOf(run, await context.perception.observe()) } };
  } catch (error) {
    if (!isKind(error, 'replay')) throw error;
    return { run, learned: onlyLooked(run) ? { onlyLooks: true } : { needsModel: error.message } };
  }
}

export async function runTest(shared: SharedServiceParts, test: Test, slot: RunSlot): Promise<ServiceRun> {
  await using context = await openBrowser(shared, await optionsFor(shared, test));
  const { goal: description = test.description, url = test.url } = test.recording ?? {};
  return await carryOut(context, { ...test, description, url }, slot, 'run');
}

async function optionsFor(shared: SharedServiceParts, { recording, needsModel }: Test): Promise<AgentOptions> {
  if (needsModel) return withModel(shared);
  if (!recording) return { model: undefined, planner: LOOKING, recovery: false };
  // With no model, and with only this recording: a test that repaired itself could not fail.
  const store = memoryStore();
  const recordings = { only: await new Recordings(store).add(recording), maxAgeDays: Number.POSITIVE_INFINITY };
  return { store, recordings, replay: 'read', model: undefined, planner: undefined };
}

function withModel({ settings }: SharedServiceParts): AgentOptions {
  return { instructions: [settings.agent.instructions, TESTING].filter(Boolean).join('\n') };
}

function openBrowser(shared: SharedServiceParts, changes: AgentOptions): Promise<ServiceContext> {
  const { actions, browser } = shared.settings.agent;
  // A saved profile belongs to the conversation's browser, and nobody is there to answer a question.
  const { userDataDir: _, ...fresh } = browser;
  const own = { store: memoryStore(), browser: fresh, actions: actions.without('ask_user') };
  return ServiceContext.open(shared, { ...own, replay: 'off', ...changes });
}

async function carryOut(
  context: ServiceContext,
  { id, name, description, url, variables, expect }: Subject,
  slot: RunSlot,
  purpose: 'record' | 'run',
): Promise<ServiceRun> {
  const { session } = context.executor;
  const verify = showsTexts(session, expect, variables);
  const run = await context.agent.run(description, { url, variables, verify, ...slot });
  const test = { id, name, purpose };
  if (run.status === 'succeeded' || run.error?.kind === 'aborted') return { ...run, test };
  // A step keeps the page before it, and a tester needs the page after.
  const screenshot = isFalseStart(run) ? undefined : await context.screenshot().catch(ignore);
  return { ...run, test, failure: { ...describeFailure(run, session.log.take().entries), screenshot } };
}

function onlyLooked({ steps }: Run): boolean {
  return performedIn(steps, { unfold: () => true }).every(({ action, result }) =>
    result.ok ? hasEffect(action, 'read') : !result.submitted,
  );
}
