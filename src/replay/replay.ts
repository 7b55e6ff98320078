// The planner that does a task as it was done before, and turns to another planner only where it must.
import { z } from 'zod';
import type { Variables } from '../core/action.ts';
import { type ErrorKind, isKind, TabwrightError } from '../core/errors.ts';
import { type EventPayloads, type Events, emit } from '../core/events.ts';
import { performedIn } from '../core/performed.ts';
import type { DecideContext, Planner } from '../core/planner.ts';
import type { Run } from '../core/run.ts';
import type { Decision } from '../core/step.ts';
import { plural } from '../core/text.ts';
import { fence } from '../inference/fence.ts';
import { type StoreSource, toStore } from '../store/to-store.ts';
import { readingContext, scriptOutput } from './answers.ts';
import { Divergence, nextActions, type PlaybackContext } from './playback.ts';
import { ONLY_LOOKS, recordingOf } from './record.ts';
import { idOf, type Recording } from './recording.ts';
import { type RecordingLimits, RecordingStore, recordingLimits } from './recording-store.ts';

export interface ReplayOptions {
  /** `read-write` records successful runs, replays them and repairs them; `read` only replays. Default `off`. */
  replay?: 'off' | 'read' | 'read-write';
  recordings?: RecordingLimits;
}

export const replayOptions = z.strictObject({
  replay: z.enum(['off', 'read', 'read-write']).optional(),
  recordings: recordingLimits.optional(),
});

type ReplayParts = ReplayOptions & PlaybackContext & { store: StoreSource; events?: Events };

/** How one run stands with its recording. */
interface ReplayAttempt {
  runId: string | undefined;
  id: string;
  /** Absent after a miss. */
  recording?: Recording;
  divergence?: Divergence;
  /** Every step has been done and checked; only the output is still to be read. */
  finished?: boolean;
}

/** Ends that say nothing about the recording. */
const BLAMELESS: ErrorKind[] = ['aborted', 'limit', 'hook', 'browser', 'store'];

/** Why a recording does not serve a run with these variables today, if it does not. */
export function misfit({ variables: free, fixed, validUntil }: Recording, given: Variables = {}): string | undefined {
  if (validUntil && Date.parse(validUntil) <= Date.now()) return 'its goal is relative to a date that has passed';
  const missing = [...free, ...Object.keys(fixed)].find((name) => !Object.hasOwn(given, name));
  if (missing) return `{{${missing}}} has no value`;
  const changed = Object.keys(given).find(
    (name) => !free.includes(name) && !(Object.hasOwn(fixed, name) && String(fixed[name]) === String(given[name])),
  );
  return changed && `{{${changed}}} has changed, and its steps are not bound to that`;
}

/** Wraps another planner, or none when there is no model. */
export class Replay implements Planner {
  readonly #recordings: RecordingStore;
  readonly #writes: boolean;
  #attempt: ReplayAttempt | undefined;

  constructor(
    private readonly inner: Planner | undefined,
    private readonly parts: ReplayParts,
  ) {
    this.#recordings = new RecordingStore(toStore(parts.store), parts.recordings);
    this.#writes = parts.replay === 'read-write';
  }

  async decide(context: DecideContext): Promise<Decision> {
    // A verdict must be reached anew, and a follow-up means what the runs before it make it mean.
    if (context.commands || context.earlier?.length)
      return this.#planner('A claim, an extraction or a follow-up is never replayed').decide(context);
    const isKnown = this.#attempt?.runId === context.runId && context.history?.length;
    const attempt = (isKnown && this.#attempt) || (await this.#begin(context));
    const { recording } = attempt;
    if (!recording) return this.#planner('No recording fits this run').decide(context);
    if (attempt.divergence) return this.#repair(attempt.divergence, context);
    try {
      const actions = attempt.finished ? [] : await nextActions(recording, context, this.parts);
      if (actions.length) return { actions, source: 'replay' };
    } catch (error) {
      if (!(error instanceof Divergence)) throw error;
      attempt.divergence = error;
      this.#report(attempt, 'diverged', `It diverged ${error.message}.`);
      const { signal, runId } = context;
      return this.#repair(error, { ...context, observation: await this.parts.perception.observe({ signal, runId }) });
    }
    attempt.finished = true;
    return this.#answer(recording, context);
  }

  async conclude(run: Run): Promise<void> {
    const attempt = this.#attempt?.runId === run.id ? this.#attempt : undefined;
    this.#attempt = undefined;
    const isReal = !performedIn(run.steps).some(({ result }) => result.dryRun);
    try {
      if (attempt && this.#writes && isReal && run.status !== 'paused') await this.#learn(attempt, run);
    } finally {
      await this.inner?.conclude?.(run);
    }
  }

  async #begin({
    goal,
    url,
    observation,
    history = [],
    variables,
    output,
    runId,
  }: DecideContext): Promise<ReplayAttempt> {
    const [first] = history;
    const attempt: ReplayAttempt = { runId, id: idOf({ goal, url: url ?? (first?.observation ?? observation).url }) };
    this.#attempt = attempt;
    if (first && first.decision.source !== 'replay') return attempt;

    const entry = await this.#recordings.read(attempt.id);
    const expiry = entry && this.#recordings.expiryOf(entry);
    const isExpired = expiry !== undefined && expiry.getTime() <= Date.now();
    if (isExpired && this.#writes) {
      await this.#recordings.remove(attempt.id);
      this.#report(attempt, 'dropped', 'It had expired.');
    }
    const reason = !entry
      ? 'there is none for this goal and starting page'
      : isExpired
        ? 'it has expired'
        : misfit(entry.recording, variables);
    if (!entry || reason) {
      this.#report(attempt, 'miss', `No recording fits this run: ${reason}.`);
      this.#planner(`No recording fits this run: ${reason}`);
      return attempt;
    }
    // Better to fail now than after the steps have been done.
    if (output && !entry.recording.output) this.#planner('The output has to be read from the page again');
    attempt.recording = entry.recording;
    this.#report(attempt, 'hit');
    return attempt;
  }

  #repair({ message }: Divergence, context: DecideContext): Promise<Decision> {
    if (!this.inner || !this.#writes)
      throw new TabwrightError(
        'replay',
        `The replay stopped ${message}. To repair the recording, run with a model and replay: 'read-write'.`,
      );
    const notice = `The first steps were replayed from an earlier run, and have been done: do not repeat them. Go on from the page as it is now.\n${fence('history', `The replay stopped ${message}.`)}`;
    return this.inner.decide({ ...context, notices: [...(context.notices ?? []), notice] });
  }

  async #answer(recording: Recording, context: DecideContext): Promise<Decision> {
    const output = scriptOutput(recording, context);
    if (context.output && output === undefined)
      return this.#planner("The script's result does not fit the output's schema").decide(readingContext(context));
    const message = `Replayed ${plural(recording.steps.length, 'recorded step')}.`;
    return {
      actions: [{ command: 'finish', status: 'succeeded', message, ...(output !== undefined && { output }) }],
      source: 'replay',
    };
  }

  async #learn(attempt: ReplayAttempt, run: Run): Promise<void> {
    const { id, recording, divergence } = attempt;
    const succeeded = run.status === 'succeeded';
    const acted = performedIn(run.steps).some(
      ({ step, action, result }) =>
        result.ok && run.steps[step]?.decision.source !== 'replay' && !ONLY_LOOKS.test(action.command),
    );
    // A planner that found nothing left to do has not shown how the task is done.
    const taught = succeeded && (!recording || (divergence && (acted || divergence.atEnd)));
    const saved = taught && (await this.#save(attempt, run));
    const wasRefused = run.steps.some(({ results }) => results.some(({ error }) => error?.kind === 'policy'));
    if (!recording || wasRefused || (!divergence && BLAMELESS.includes(run.error?.kind ?? 'unknown'))) return;
    if (await this.#recordings.count(id, saved ? 'repaired' : succeeded && !divergence ? 'worked' : 'failed'))
      this.#report(attempt, 'dropped', 'It kept failing.');
  }

  async #save(attempt: ReplayAttempt, run: Run): Promise<boolean> {
    const last = run.steps.at(-1);
    // When `finish` came in one decision with other actions, no observation shows what those did.
    const end = last?.results.length === 1 ? last.observation : await this.parts.perception.observe({ runId: run.id });
    try {
      const recording = recordingOf(run, end);
      const { name } = (await this.#recordings.read(attempt.id))?.recording ?? {};
      await this.#recordings.write({ ...recording, ...(name && { name }) }, attempt.id);
    } catch (error) {
      if (!isKind(error, 'replay')) throw error;
      this.#report(attempt, 'unsaved', `The run was not recorded: ${error.message}.`);
      return false;
    }
    this.#report(attempt, 'saved');
    for (const id of await this.#recordings.trim()) this.#report({ ...attempt, id }, 'dropped', 'The store was full.');
    return true;
  }

  /** The planner inside, which is needed for the given reason. */
  #planner(reason: string): Planner {
    if (this.inner) return this.inner;
    throw new TabwrightError('replay', `${reason}. That takes a model, and this agent has none.`);
  }

  #report({ id, runId }: ReplayAttempt, outcome: EventPayloads['replay']['outcome'], reason?: string): void {
    emit(this.parts.events, { type: 'replay', runId, recording: id, outcome, ...(reason && { reason }) });
  }
}
