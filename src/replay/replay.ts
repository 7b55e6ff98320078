// The planner that does a task as it was done before, and turns to another planner only where it must.
import { z } from 'zod';
import { hasEffect } from '../actions/commands.ts';
import type { Variables } from '../core/action.ts';
import { type ErrorKind, isKind, TabwrightError } from '../core/errors.ts';
import { type EventPayloads, type Events, emit } from '../core/events.ts';
import type { Observation } from '../core/observation.ts';
import { performedIn } from '../core/performed.ts';
import { asData, fill } from '../core/placeholders.ts';
import type { DecideContext, Planner } from '../core/planner.ts';
import type { Run } from '../core/run.ts';
import type { Decision } from '../core/step.ts';
import { plural } from '../core/text.ts';
import { fence } from '../inference/fence.ts';
import { withLines } from '../perception/render.ts';
import { type StoreSource, toStore } from '../store/to-store.ts';
import { readingContext, scriptOutput } from './answers.ts';
import { givenDifference, shownDifference } from './check-inputs.ts';
import { PageFacts } from './page-facts.ts';
import { Divergence, filledBasis, nextDecision, type PlaybackContext, seenIn } from './playback.ts';
import { type Probe, probe } from './probes.ts';
import { digestOfInstructions, recordingOf } from './record.ts';
import { idOf, type Recording } from './recording.ts';
import { type RecordingLimits, type RecordingSlot, RecordingStore, recordingLimits } from './recording-store.ts';

export interface ReplayOptions {
  /** `read-write` records successful runs, replays them and repairs them; `read` only replays. Default `off`. */
  replay?: 'off' | 'read' | 'read-write';
  recordings?: RecordingLimits & {
    /** How long a replay waits for a target or an effect that is not there yet. Default 2,000. */
    waitMs?: number;
    /** @internal The id of the one recording to use. It holds under any instructions, unless some are given. */
    only?: string;
  };
}

export const replayOptions = z.strictObject({
  replay: z.enum(['off', 'read', 'read-write']).optional(),
  recordings: recordingLimits.extend({ waitMs: z.number().min(0).optional(), only: z.string().optional() }).optional(),
});

type ReplayParts = ReplayOptions & PlaybackContext & { store: StoreSource; events?: Events; instructions?: string };

/** How one run stands with its recording. */
interface ReplayAttempt {
  runId: string | undefined;
  slot: RecordingSlot;
  /** Where the run is saved if it needs the model: its page has moved on since this agent last used `slot`. */
  newSlot?: RecordingSlot;
  /** Absent after a miss. */
  recording?: Recording;
  divergences: Divergence[];
  /** Why the model has the run for now. */
  handover?: Divergence;
  /** Every step has been done and checked; the model is reading the answer. */
  isReading?: boolean;
  /** By the index of their step, while the run may come to be recorded. */
  probes: Probe[];
}

const DEFAULT_WAIT_MS = 2_000;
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
  /** The ids of the recordings used since a run last opened its own starting page. */
  readonly #used = new Set<string>();
  #attempt: ReplayAttempt | undefined;

  constructor(
    private readonly inner: Planner | undefined,
    private readonly parts: ReplayParts,
  ) {
    this.#recordings = new RecordingStore(toStore(parts.store), parts.recordings);
    this.#writes = parts.replay === 'read-write';
  }

  async decide(given: DecideContext): Promise<Decision> {
    // A verdict must be reached anew, and a follow-up means what the runs before it make it mean.
    if (given.commands || given.earlier?.length)
      return this.#planner('A claim, an extraction or a follow-up is never replayed').decide(given);
    const context = this.#writes ? { ...given, recording: true } : given;
    const isKnown = this.#attempt?.runId === context.runId && context.history?.length;
    const attempt = (isKnown && this.#attempt) || (await this.#begin(context));
    const decision = await this.#next(attempt, context);
    const { history = [], observation, variables } = context;
    if (this.#writes)
      attempt.probes[history.length] = await probe(decision, observation, this.parts.executor, variables);
    return decision;
  }

  async #next(attempt: ReplayAttempt, context: DecideContext): Promise<Decision> {
    const { recording, divergences, handover } = attempt;
    if (!recording) return this.#planner('No recording fits this run').decide(context);
    if (attempt.isReading) return this.#planner('The answer has to be read again').decide(readingContext(context));

    try {
      const decision = await nextDecision(recording, context, this.parts, {
        // The model can do its own waiting.
        waitMs: handover ? 0 : (this.parts.recordings?.waitMs ?? DEFAULT_WAIT_MS),
        hasPageDiffered: divergences.some(({ reason }) => reason !== 'values' && reason !== 'page'),
      });
      attempt.handover = undefined;
      return decision ?? (await this.#finish(attempt, recording, context));
    } catch (error) {
      if (!(error instanceof Divergence)) throw error;
      // What the last page says instead may be just another answer. Where recordings are written, the model has the run.
      if (error.reason === 'end' && error.mayPass && recording.answer && this.inner && !this.#writes) {
        attempt.isReading = true;
        return this.inner.decide(readingContext(context, `The replay stopped ${error.message}.`));
      }
      if (!handover || error.needsJudgement) this.#diverge(attempt, error);
      return this.#handOver(attempt.handover ?? error, context, error.mayPass && !handover);
    }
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

  async #begin(context: DecideContext): Promise<ReplayAttempt> {
    const { history = [], variables, output, runId } = context;
    const attempt: ReplayAttempt = { runId, ...(await this.#slotFor(context)), divergences: [], probes: [] };
    this.#attempt = attempt;
    // A run that was resumed after the model had taken over stays with the model.
    if (history.some(({ decision }) => !decision.source)) return attempt;

    const { id, stored } = attempt.slot;
    const expiry = stored && this.#recordings.expiryOf(stored);
    const isExpired = expiry !== undefined && expiry.getTime() <= Date.now();
    if (isExpired && this.#writes) {
      await this.#recordings.remove(id);
      this.#report(attempt, 'dropped', 'It had expired.');
    }
    const reason = stored
      ? ((isExpired ? 'it has expired' : undefined) ??
        this.#otherInstructions(stored.recording) ??
        misfit(stored.recording, variables))
      : 'there is none for this goal and starting page';
    if (!stored || reason) {
      this.#report(attempt, 'miss', `No recording fits this run: ${reason}.`);
      this.#planner(`No recording fits this run: ${reason}`);
      return attempt;
    }
    // Better to fail now than after the steps have been done.
    if (output && !stored.recording.output) this.#planner('The output has to be read from the page again');
    attempt.recording = stored.recording;
    this.#report(attempt, 'hit');
    return attempt;
  }

  /** Of the recordings of this goal at this URL, the one whose starting page is most like this one. */
  async #slotFor({
    goal,
    url,
    observation,
    history = [],
    variables,
  }: DecideContext): Promise<Pick<ReplayAttempt, 'slot' | 'newSlot'>> {
    const { only } = this.parts.recordings ?? {};
    if (only) {
      const stored = await this.#recordings.read(only);
      return { slot: { id: only, variant: stored?.recording.variant, stored } };
    }
    if (url) this.#used.clear();
    const start = history[0]?.observation ?? observation;
    const key = { goal, url: url ?? start.url };
    const slots = await this.#recordings.variantsOf(key);
    const likeness = ({ stored }: RecordingSlot): number => {
      const texts = stored?.recording.startText ?? [];
      return texts.length
        ? texts.filter((text) => PageFacts.of(start).shows(text, variables)).length / texts.length
        : 1;
    };
    const [slot = { id: idOf(key) }] = slots.filter(({ stored }) => stored).sort((a, b) => likeness(b) - likeness(a));
    const hasMovedOn = this.#used.has(slot.id) && likeness(slot) < 1;
    this.#used.add(slot.id);
    return { slot, newSlot: hasMovedOn ? slots.find(({ stored }) => !stored) : undefined };
  }

  #otherInstructions({ instructions: recorded }: Recording): string | undefined {
    const { instructions, recordings } = this.parts;
    const isSame = recorded === digestOfInstructions(instructions) || (recordings?.only && !(recorded && instructions));
    return isSame ? undefined : 'the instructions are not those that it was recorded under';
  }

  #diverge(attempt: ReplayAttempt, divergence: Divergence): void {
    const { message, needsJudgement } = divergence;
    attempt.divergences.push(divergence);
    this.#report(attempt, 'diverged', `It diverged ${message}.`);
    if (needsJudgement) this.#planner(`The replay stopped ${message}`);
    else if (!this.inner || !this.#writes)
      throw new TabwrightError(
        'replay',
        `The replay stopped ${message}. To repair the recording, run with a model and replay: 'read-write'.`,
      );
    attempt.handover = divergence;
  }

  async #handOver({ message }: Divergence, context: DecideContext, hasWaited: boolean): Promise<Decision> {
    const { observation, notices = [], history = [] } = context;
    // The step keeps this object, so what is recorded is the page that the model was shown.
    if (hasWaited) await this.#refresh(observation, context);
    const notice = `The steps so far were replayed from an earlier run, and have been done: do not repeat them. Decide for yourself from the page as it is now.\n${fence('history', `The replay stopped ${message}.`)}`;
    const hasReplayed = history.some(({ decision }) => decision.source === 'replay');
    return this.#planner(`The replay stopped ${message}`).decide({
      ...context,
      notices: hasReplayed ? [...notices, notice] : notices,
    });
  }

  async #refresh(observation: Observation, { signal, runId }: DecideContext): Promise<void> {
    const fresh = withLines(await this.parts.perception.observe({ signal, runId }));
    if (fresh.change?.kind === 'none' && JSON.stringify(fresh.lines) === JSON.stringify(observation.lines)) return;
    for (const key of Object.keys(observation)) Reflect.deleteProperty(observation, key);
    Object.assign(observation, fresh);
  }

  async #finish(attempt: ReplayAttempt, recording: Recording, context: DecideContext): Promise<Decision> {
    const { steps, answer } = recording;
    const { variables = {}, observation } = context;
    const output = scriptOutput(recording, context);
    const difference =
      answer &&
      (givenDifference(answer.inputs, variables) ??
        shownDifference(answer.inputs, seenIn(recording, context, observation), observation));
    if (difference || (context.output && output === undefined)) {
      const reason = difference
        ? `Every step was replayed, but the answer has to be read again: ${difference}`
        : "The script's result does not fit the output's schema";
      attempt.isReading = true;
      return this.#planner(reason).decide(readingContext(context));
    }
    const message = answer ? fill(answer.message, variables) : `Replayed ${plural(steps.length, 'recorded step')}.`;
    const basis = filledBasis(recording.basis, variables);
    const given = output !== undefined && { output: asData(output, variables) };
    return {
      actions: [{ command: 'finish', status: 'succeeded', message, ...given }],
      source: 'replay',
      ...(basis && { basis }),
      ...(answer && { recordedStep: steps.length }),
    };
  }

  async #learn(attempt: ReplayAttempt, run: Run): Promise<void> {
    const { slot, newSlot, recording, divergences } = attempt;
    const succeeded = run.status === 'succeeded';
    const acted = performedIn(run.steps).some(
      ({ step, action, result }) =>
        result.ok && run.steps[step]?.decision.source !== 'replay' && !hasEffect(action, 'read'),
    );
    // A planner that found nothing left to do has not shown how the task is done.
    const taught = succeeded && (!recording || acted || divergences.at(-1)?.reason === 'end');
    const saved = taught && (await this.#save({ ...attempt, slot: newSlot ?? slot }, run));
    const isBroken = divergences.some(({ needsJudgement }) => !needsJudgement);
    const wasRefused = run.steps.some(({ results }) => results.some(({ error }) => error?.kind === 'policy'));
    const isBlameless =
      !isBroken &&
      !succeeded &&
      (divergences.length > 0 || attempt.isReading || BLAMELESS.includes(run.error?.kind ?? 'unknown'));
    if (!recording || wasRefused || isBlameless || (newSlot && divergences.length)) return;
    if (await this.#recordings.count(slot.id, saved ? 'repaired' : succeeded && !isBroken ? 'worked' : 'failed'))
      this.#report(attempt, 'dropped', 'It kept failing.');
  }

  async #save(attempt: ReplayAttempt, run: Run): Promise<boolean> {
    const { id, variant } = attempt.slot;
    const { perception, instructions } = this.parts;
    const last = run.steps.at(-1);
    // When `finish` came in one decision with other actions, no observation shows what those did.
    const end = last?.results.length === 1 ? last.observation : await perception.observe({ runId: run.id });
    try {
      const recording = await recordingOf(run, end, instructions, attempt.probes);
      const { name } = (await this.#recordings.read(id))?.recording ?? {};
      await this.#recordings.write({ ...recording, ...(name && { name }), ...(variant && { variant }) }, id);
    } catch (error) {
      if (!isKind(error, 'replay')) throw error;
      this.#report(attempt, 'unsaved', `The run was not recorded: ${error.message}.`);
      return false;
    }
    this.#used.add(id);
    this.#report(attempt, 'saved');
    for (const dropped of await this.#recordings.trim())
      this.#report({ ...attempt, slot: { id: dropped } }, 'dropped', 'The store was full.');
    return true;
  }

  /** The planner inside, which is needed for the given reason. */
  #planner(reason: string): Planner {
    if (this.inner) return this.inner;
    throw new TabwrightError('replay', `${reason}. That takes a model, and this agent has none.`);
  }

  #report({ slot, runId }: ReplayAttempt, outcome: EventPayloads['replay']['outcome'], reason?: string): void {
    emit(this.parts.events, { type: 'replay', runId, recording: slot.id, outcome, ...(reason && { reason }) });
  }
}
