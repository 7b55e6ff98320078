// Writes a run down as it goes, so that what is stored is always what would be true if the process died now.
import type { Action, ActionResult, Pending, Variables } from '../core/action.ts';
import { failed } from '../core/action.ts';
import { ignore } from '../core/deadline.ts';
import type { TabwrightError } from '../core/errors.ts';
import { isOver, type Run } from '../core/run.ts';
import type { Step } from '../core/step.ts';
import type { Store } from '../core/store.ts';
import type { Executor, Middleware } from '../executor/executor.ts';
import type { ExecuteOptions } from '../executor/options.ts';
import type { Lease } from '../store/lease.ts';
import { runKey } from '../store/runs.ts';
import { defer } from './deferred-approval.ts';
import { type Progress, progressKey } from './progress.ts';
import { StateTracker } from './state-tracker.ts';
import { guard, refuseRepeat, type SubmissionAttempt, sentBy } from './submissions.ts';

/** The run that is being written down. */
export interface JournalledRun {
  steps: Step[];
  /** Its record, were it to be cut short with these steps. */
  interrupted(steps: Step[]): Run;
  /** Ends it, because it can no longer be written down. */
  abort(reason: TabwrightError): void;
}

/** Commands that change nothing in the browser. */
const READING = ['find', 'read', 'screenshot', 'ask_user', 'finish'];
/** Commands that press nothing. A script's own actions each come through here. */
const NOT_SENDING = [...READING, 'wait', 'scroll', 'hover', 'navigate', 'back', 'switch_tab', 'close_tab', 'script'];

const OUTCOME_UNKNOWN: ActionResult = {
  ...failed({
    kind: 'interrupted',
    message: 'The run was interrupted during this action, so its outcome is unknown. Look before repeating it.',
  }),
  submitted: 'unknown',
};

export class Journal {
  readonly #tracker: StateTracker;
  #subject: JournalledRun | undefined;
  #writing: Promise<unknown> = Promise.resolve();
  #depth = 0;

  /** With no lease the store is only this process's memory, and is written to once, at the end. */
  constructor(
    private readonly executor: Executor,
    private readonly store: Store,
    readonly progress: Progress,
    private readonly lease?: Lease,
  ) {
    this.#tracker = StateTracker.of(executor);
  }

  get isOpen(): boolean {
    return this.#subject !== undefined;
  }

  /** Until this is called nothing is written, so a run that could not be taken up stays as it was stored. */
  async open(subject: JournalledRun): Promise<void> {
    this.#subject = subject;
    // In memory the browser is remembered only at a pause, and would be out of date by the next end.
    if (!this.lease) this.progress.browser = undefined;
    if (this.lease) await this.#write(subject.interrupted(subject.steps));
  }

  /** For each action of the run, those within a script too. */
  readonly middleware: Middleware = async (action, next, options) => {
    const { session } = this.executor;
    const { sent } = this.progress;
    const sends = !NOT_SENDING.includes(action.command);
    const attempt = await this.#attempt(action, options, sends);
    const expected = sentBy(session, attempt, 'unknown');
    const refusal = options.approved ? undefined : refuseRepeat(sent, expected, attempt);
    if (refusal) return refusal;

    const forget = (): unknown => sends && sent.splice(sent.indexOf(expected), 1);
    if (sends) {
      sent.push(expected);
      await this.#save(options, OUTCOME_UNKNOWN).catch((error) => {
        forget();
        throw error;
      });
    }
    this.#depth++;
    const sentBefore = sent.length;
    // The tracker's own turn comes after this one, too late for what is saved here.
    const result = await this.#tracker.follow(action, next, options).finally(() => {
      this.#depth--;
      forget();
    });
    const element = result.element ?? attempt.element;
    const isScript = action.command === 'script';
    if (result.submitted && !isScript) sent.push(sentBy(session, { ...attempt, element }, result.submitted));
    // A script that stopped part way may be rewritten from its top.
    if (isScript && !result.ok) guard(sent.slice(sentBefore));

    const isWorthSaving = this.#depth ? result.submitted : action.command !== 'finish';
    if (!this.lease || !isWorthSaving || options.signal?.aborted) return result;
    if (!READING.includes(action.command)) await this.#look();
    // The action's own result stands; a failure here has already ended the run.
    await this.#save(options, this.#depth ? OUTCOME_UNKNOWN : result).catch(ignore);
    return result;
  };

  /** Notes what resuming a paused run will need: the browser, and the form that an approval is for. */
  async suspend(pending: Pending, variables: Variables | undefined): Promise<void> {
    if (pending.kind === 'approval') {
      const { decision, results = [] } = this.#subject?.steps.at(-1) ?? {};
      const [waiting, ...rest] = decision?.actions.slice(results.length - 1) ?? [];
      // What follows a script, or an action of the caller's own, was planned for after the whole of it.
      const actions = [pending.action, ...(waiting?.command === pending.action.command ? rest : [])];
      this.progress.deferred = await defer(this.executor, actions, variables).catch(ignore);
    }
    await this.#look();
  }

  /** Writes the run as it ended. What is still going on after an abort writes nothing more. */
  async close(run: Run): Promise<void> {
    if (!this.#subject) return;
    this.#subject = undefined;
    if (isOver(run)) this.progress.browser = undefined;
    await this.#write(asJson(run));
  }

  /** A browser that has gone is remembered as it last was. */
  async #look(): Promise<void> {
    this.progress.browser = (await this.#tracker.capture().catch(ignore)) ?? this.progress.browser;
  }

  async #attempt(action: Action, { variables }: ExecuteOptions, sends: boolean): Promise<SubmissionAttempt> {
    const { tab } = this.#tracker;
    const isNeeded = sends && (this.lease || this.progress.sent.some(({ guard }) => guard));
    const preview = isNeeded ? await this.executor.preview(action, { variables }).catch(ignore) : undefined;
    return { url: tab?.page.url() ?? '', action, element: preview?.element, entries: this.#tracker.entriesOf(tab) };
  }

  /** Saves the run as if the action in progress had this result. */
  async #save({ batch }: ExecuteOptions, result: ActionResult): Promise<void> {
    const subject = this.#subject;
    if (!subject || !this.lease) return;
    const steps = subject.steps.map((step) =>
      step.decision.actions === batch && step === subject.steps.at(-1)
        ? { ...step, results: [...step.results, result] }
        : step,
    );
    await this.#write(subject.interrupted(steps)).catch((error) => {
      subject.abort(error);
      throw error;
    });
  }

  #write(run: Run): Promise<void> {
    const { tabs, redactor } = this.executor.session;
    const { notes, earlier } = this.progress;
    const targetIds = tabs.map(({ traffic }) => traffic.mainFrameId);
    const written = this.#writing.then(async () => {
      await this.lease?.check();
      // The progress goes first, so that a run never lacks the guard against repeating what it sent.
      await this.store.set(progressKey(run.id), {
        ...this.progress,
        ...redactor.hide({ notes, earlier }),
        tabs: targetIds,
      });
      await this.store.set(runKey(run.id), run);
    });
    this.#writing = written.catch(ignore);
    return written;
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
