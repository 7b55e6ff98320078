// Writes a run down as it goes, so that what is stored is always what would be true if the process died now.
import pLimit from 'p-limit';
import type { CommandEffect } from '../actions/commands.ts';
import type { LateSend } from '../browser/sends.ts';
import { type ActionResult, type AnyAction, failed, type Pending } from '../core/action.ts';
import { abortError, type Deadline, ignore } from '../core/deadline.ts';
import { type Failure, messageOf } from '../core/errors.ts';
import { isOver, RUN_VERSION, type Run } from '../core/run.ts';
import type { Store } from '../core/store.ts';
import type { Executor, Middleware } from '../executor/executor.ts';
import type { ExecuteOptions } from '../executor/options.ts';
import { RecordWriter } from '../store/amendments.ts';
import type { Lease } from '../store/lease.ts';
import { runKey } from '../store/runs.ts';
import { defer } from './deferred-approval.ts';
import { type Progress, progressKey } from './progress.ts';
import { StateTracker } from './state-tracker.ts';
import {
  canBeHeldBack,
  findRepeated,
  guard,
  refuseRepeat,
  type Submission,
  type SubmissionAttempt,
  submissionOf,
  submittedIn,
} from './submissions.ts';
import { HELD_BACK, withoutSending } from './without-sending.ts';

/** How a run ended. */
export type RunOutcome = Pick<Run, 'status' | 'message' | 'error' | 'output' | 'pending' | 'verification' | 'gathered'>;

/** The run that is being written down. Its `steps` and `usage` grow as it goes. */
export interface JournalledRun
  extends Pick<Run, 'goal' | 'url' | 'variables' | 'strategy' | 'claim' | 'steps' | 'usage'> {
  runId: string;
  /** The record that it was resumed from. */
  past?: Run;
  /** Aborted when the run can no longer be written down. */
  deadline: Deadline;
}

/** A page may post as it loads, so opening one is among them. */
const SENDING_EFFECTS: CommandEffect[] = ['fill', 'press', 'code', 'navigate'];

const INTERRUPTION: Failure = {
  kind: 'interrupted',
  message: 'The run has not ended: it is still in progress, or its process died. Run the same id again, or resume it.',
};
const INTERRUPTED: RunOutcome = { status: 'stopped', message: INTERRUPTION.message, error: INTERRUPTION };

const OUTCOME_UNKNOWN: ActionResult = {
  ...failed({
    kind: 'interrupted',
    message: 'The run was interrupted during this action, so its outcome is unknown. Look before repeating it.',
  }),
  submitted: 'unknown',
};

/** Each executor's open journals, by run id. */
const openJournals = new WeakMap<Executor, Map<string | undefined, Journal>>();

export class Journal {
  readonly #tracker: StateTracker;
  readonly #inTurn = pLimit(1);
  readonly #started = new Date();
  readonly #transfersBefore: number;
  /** Actions that have sent nothing so far, but have left something going that still may. */
  readonly #lateSends = new Map<Submission, LateSend>();
  readonly #writers: { run: RecordWriter; progress: RecordWriter };
  /** The redactor's, when the records were last written whole. */
  #revision: number;
  /** The latest action whose values the page may have queued. It counts as sent only once they are. */
  #queued: { submission: Submission; send: LateSend } | undefined;
  #depth = 0;

  /** Passes each of an executor's actions, those within a script too, through the journal of its run. */
  static follow(executor: Executor): void {
    if (openJournals.has(executor)) return;
    const journals = new Map<string | undefined, Journal>();
    openJournals.set(executor, journals);
    executor.use((action, next, options) => {
      const journal = journals.get(options.runId);
      return journal ? journal.#follow(action, next, options) : next();
    });
  }

  /** With no lease the store is only this process's memory, and is written to once, at the end. */
  constructor(
    private readonly executor: Executor,
    store: Store,
    private readonly run: JournalledRun,
    private readonly progress: Progress,
    private readonly lease?: Lease,
  ) {
    this.#tracker = StateTracker.of(executor);
    this.#writers = {
      run: new RecordWriter(store, runKey(run.runId)),
      progress: new RecordWriter(store, progressKey(run.runId)),
    };
    this.#revision = executor.session.redactor.revision;
    lease?.lost.addEventListener('abort', () => run.deadline.abort(abortError(lease.lost)));
    this.#transfersBefore = executor.session.downloads.transfers.length;
  }

  get isOpen(): boolean {
    return openJournals.get(this.executor)?.get(this.run.runId) === this;
  }

  /** Until this is called nothing is written, so a run that could not be resumed stays as it was stored. */
  async open(): Promise<void> {
    openJournals.get(this.executor)?.set(this.run.runId, this);
    this.executor.session.downloads.beginRun(this.run.past?.downloads ?? [], this.#transfersBefore);
    if (this.lease) await this.#write(this.#record(INTERRUPTED));
    // In memory the browser is remembered only at a pause, and would be out of date by the next end.
    else this.progress.browser = undefined;
  }

  /** Waits for the run's downloads, and writes it as it ended. A run that could not be written has failed. */
  async close(outcome: RunOutcome): Promise<Run> {
    if (outcome.pending) await this.#suspend(outcome.pending);
    if (this.isOpen) await this.executor.session.downloads.finish(this.run.deadline.signal).catch(ignore);
    this.#dropSilent();
    if (!this.isOpen) return this.#record(outcome);

    const run = this.abandon(outcome);
    if (isOver(run)) this.progress.browser = undefined;
    try {
      await this.#write(asJson(run), isOver(run) || !this.lease ? 'replace' : 'rest');
      return run;
    } catch (error) {
      if (outcome.error?.kind === 'store') return run;
      const message = `${messageOf(error)} The run was not saved. Its status had been "${outcome.status}": ${outcome.message}`;
      return this.#record({ status: 'failed', message, error: { kind: 'store', message } });
    }
  }

  /** The record as it would be if the run ended like this. */
  preview(outcome: RunOutcome): Run {
    return this.#record(outcome);
  }

  /** Gives the record without writing it. What is still going on after an abort writes nothing more. */
  abandon(outcome: RunOutcome): Run {
    if (this.isOpen) openJournals.get(this.executor)?.delete(this.run.runId);
    return this.#record(outcome);
  }

  async #follow(...[action, next, options]: Parameters<Middleware>): Promise<ActionResult> {
    const { session, actions } = this.executor;
    const { sent } = this.progress;
    const { effect } = actions.traitsOf(action);
    // A script's own actions each come through here.
    const isScript = action.command === 'script';
    const maySend = SENDING_EFFECTS.includes(effect) && !isScript;
    this.#dropSilent();
    const attempt = await this.#attempt(action, options, maySend);
    const repeated = maySend && !options.approved ? findRepeated(session, sent, attempt) : undefined;
    if (repeated && !canBeHeldBack(repeated)) return refuseRepeat(repeated, attempt);

    const underWay = submissionOf(session, attempt);
    const sentBefore = new Set(sent);
    const sends = this.#tracker.tab?.traffic.sends;
    const [lateBefore, queuedBefore] = [sends?.lateSend, sends?.queuedSend];
    let result: ActionResult;
    try {
      this.#depth++;
      if (maySend) {
        sent.push(underWay);
        await this.#save(options, OUTCOME_UNKNOWN);
      }
      // The tracker's own turn comes after this one, too late for what is saved here.
      const act = (): Promise<ActionResult> => this.#tracker.follow(action, next, options);
      result = await (repeated ? this.#repeatWithoutSending(repeated, attempt, act, options) : act());
    } finally {
      this.#depth--;
      this.#forget(underWay);
    }

    const late = maySend && sends?.lateSend !== lateBefore ? sends?.lateSend : undefined;
    if (!isScript && (result.submitted || late)) {
      const submission = submissionOf(session, attempt, result);
      sent.push(submission);
      if (late && !result.submitted) this.#lateSends.set(submission, late);
    }
    this.#countQueued();
    if (maySend && !result.submitted && sends?.queuedSend && sends.queuedSend !== queuedBefore)
      this.#queued = { submission: submissionOf(session, attempt, result), send: sends.queuedSend };
    // A script that stopped part way may be rewritten from its top.
    if (isScript && !result.ok) guard(sent.filter((each) => !sentBefore.has(each)));

    const isWorthSaving = this.#depth ? result.submitted || late : action.command !== 'finish';
    if (!this.lease || !isWorthSaving || options.signal?.aborted) return result;
    if (effect !== 'speak') await this.#look();
    // The action's own result stands; a failure here has already ended the run.
    await this.#save(options, this.#depth ? OUTCOME_UNKNOWN : result).catch(ignore);
    return result;
  }

  async #repeatWithoutSending(
    earlier: Submission,
    attempt: SubmissionAttempt,
    act: () => Promise<ActionResult>,
    { opening }: ExecuteOptions,
  ): Promise<ActionResult> {
    const { value: result, heldBack } = await withoutSending(this.executor.session, act);
    if (!heldBack) return result;
    const { navigated, element } = result;
    const refusal = refuseRepeat(earlier, attempt);
    if (!opening)
      return { ...refusal, pageChanged: true, ...(navigated && { navigated }), ...(element && { element }) };
    // The run's first page is no step of the planner's, and must not end the run.
    this.progress.notes.push(HELD_BACK);
    return result;
  }

  /** Forgets the actions whose timers have run out with nothing sent. */
  #dropSilent(): void {
    this.#countQueued();
    for (const [submission, { seen, until }] of this.#lateSends) {
      if (!seen && until > performance.now()) continue;
      this.#lateSends.delete(submission);
      if (!seen) this.#forget(submission);
    }
  }

  #countQueued(): void {
    if (!this.#queued?.send.seen) return;
    this.progress.sent.push(this.#queued.submission);
    this.#queued = undefined;
  }

  #forget(submission: Submission): void {
    const { sent } = this.progress;
    if (sent.includes(submission)) sent.splice(sent.indexOf(submission), 1);
  }

  /** Notes what resuming a paused run will need: the browser, and the form that an approval is for. */
  async #suspend(pending: Pending): Promise<void> {
    if (pending.kind === 'approval') {
      const { decision, results = [] } = this.run.steps.at(-1) ?? {};
      const [waiting, ...rest] = decision?.actions.slice(results.length - 1) ?? [];
      // What follows a script, or an action of the caller's own, was planned for after the whole of it.
      const actions = [pending.action, ...(waiting?.command === pending.action.command ? rest : [])];
      this.progress.deferred = await defer(this.executor, actions, this.run.variables).catch(ignore);
    }
    await this.#look();
  }

  /** A browser that has gone is remembered as it last was. */
  async #look(): Promise<void> {
    this.progress.browser = (await this.#tracker.capture().catch(ignore)) ?? this.progress.browser;
  }

  async #attempt(action: AnyAction, { variables }: ExecuteOptions, maySend: boolean): Promise<SubmissionAttempt> {
    const { tab } = this.#tracker;
    const isAimed = maySend && this.executor.actions.traitsOf(action).effect !== 'navigate';
    const isNeeded = isAimed && (this.lease || this.progress.sent.some(({ guard }) => guard));
    const preview = isNeeded ? await this.executor.preview(action, { variables }).catch(ignore) : undefined;
    return {
      url: tab?.page.url() ?? '',
      action,
      variables,
      element: preview?.element,
      dialog: tab?.dialog?.message(),
      // An address is the same address whatever was typed on the page that is left for it.
      entries: isAimed ? this.#tracker.entriesOf(tab) : [],
    };
  }

  /** Saves the run as if the action in progress had this result. */
  async #save({ batch }: ExecuteOptions, result: ActionResult): Promise<void> {
    if (!this.isOpen || !this.lease) return;
    const steps = this.run.steps.map((step) =>
      step.decision.actions === batch && step === this.run.steps.at(-1)
        ? { ...step, results: [...step.results, result] }
        : step,
    );
    await this.#write(this.#record(INTERRUPTED, steps)).catch((error) => {
      this.run.deadline.abort(error);
      throw error;
    });
  }

  #transfers() {
    return this.executor.session.downloads.transfers.slice(this.#transfersBefore);
  }

  #record(outcome: RunOutcome, steps = this.run.steps): Run {
    const { runId, goal, url, variables, strategy, claim, usage, past } = this.run;
    // Whatever a later release added to the stored run is carried along.
    const {
      error: _error,
      pending: _pending,
      output: _output,
      verification: _verification,
      gathered: _gathered,
      ...kept
    }: Partial<Run> = past ?? {};
    const record = this.executor.session.redactor.hide({
      ...kept,
      version: RUN_VERSION,
      id: runId,
      goal,
      ...(url && { url }),
      ...(variables && { variables: this.executor.session.redactor.hideVariables(variables) }),
      ...(strategy && { strategy }),
      ...(claim && { claim }),
      ...(past && { resumes: (past.resumes ?? 0) + 1 }),
      ...outcome,
      steps,
      downloads: [...(past?.downloads ?? []), ...this.#transfers().flatMap(({ saved }) => saved ?? [])],
      submitted: submittedIn(this.progress.sent, steps, past?.submitted),
      usage,
    });
    return {
      ...record,
      // These are ours, and a short secret could match within them by chance.
      id: runId,
      startedAt: past?.startedAt ?? this.#started.toISOString(),
      durationMs: (past?.durationMs ?? 0) + Date.now() - this.#started.getTime(),
    } as Run;
  }

  #write(run: Run, wanted: keyof RecordWriter = 'amend'): Promise<void> {
    const { tabs, redactor } = this.executor.session;
    const { notes, earlier } = this.progress;
    const { revision } = redactor;
    const targetIds = tabs.map(({ traffic }) => traffic.mainFrameId);
    return this.#inTurn(async () => {
      await this.lease?.check();
      // An earlier state may hold what has since turned out to be a secret.
      const how = revision === this.#revision ? wanted : 'replace';
      // The progress goes first, so that a run never lacks the guard against repeating what it sent.
      await this.#writers.progress[how]({ ...this.progress, ...redactor.hide({ notes, earlier }), tabs: targetIds });
      await this.#writers.run[how](run);
      this.#revision = revision;
    });
  }
}

/** A schema may turn the output into something that JSON cannot hold; what the planner gave is then stored instead. */
function asJson(run: Run): Run {
  try {
    JSON.stringify(run.output);
    return run;
  } catch {
    return { ...run, output: run.steps.at(-1)?.results.at(-1)?.data } as Run;
  }
}
