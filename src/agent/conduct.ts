// Takes one call from its start to its record, whichever way it ends.
import type { Journal } from '../checkpoint/journal.ts';
import { submittedIn } from '../checkpoint/submissions.ts';
import { abortable, ignore, within } from '../core/deadline.ts';
import { type ErrorKind, failureOf, isKind, messageOf, TabwrightError } from '../core/errors.ts';
import { emit } from '../core/events.ts';
import { RUN_VERSION, type Run } from '../core/run.ts';
import type { Step } from '../core/step.ts';
import type { Ending, LoopParts, Task } from './loop.ts';

type RunOutcome = Pick<Run, 'status' | 'message' | 'error' | 'output' | 'pending'>;

/** One call. `work` is handed a function to call once the run is under way, and from then on it is written down. */
export interface RunCall {
  task: Task;
  journal: Journal;
  /** The run so far, when it is being resumed. */
  past?: Run;
  work(open: () => Promise<void>): Promise<Ending>;
}

const STOPS: ErrorKind[] = ['limit', 'aborted', 'stuck', 'interrupted'];
const DOWNLOAD_PATIENCE_MS = 120_000;
const TAKEOVER = 'Paused, so that a person can use the browser.';
const INTERRUPTED = new TabwrightError(
  'interrupted',
  'The run has not ended: it is still in progress, or its process died. Run the same id again, or resume it.',
);

export async function conduct({ executor, events, planner }: LoopParts, call: RunCall): Promise<Run> {
  const { task, journal } = call;
  const { runId, goal } = task;
  const { session } = executor;
  const transfersBefore = session.downloads.transfers.length;
  const transfers = (): typeof session.downloads.transfers => session.downloads.transfers.slice(transfersBefore);
  const started = new Date();
  const record = (outcome: RunOutcome, steps = task.steps): Run =>
    ({
      ...session.redactor.hide(
        recordOf(
          call,
          outcome,
          steps,
          transfers().flatMap(({ saved }) => saved ?? []),
        ),
      ),
      // These are ours, and a short secret could match within them by chance.
      id: runId,
      startedAt: call.past?.startedAt ?? started.toISOString(),
      durationMs: (call.past?.durationMs ?? 0) + Date.now() - started.getTime(),
    }) as Run;
  const open = (): Promise<void> =>
    journal.open({
      steps: task.steps,
      interrupted: (steps) => record(outcomeOf(INTERRUPTED), steps),
      abort: (reason) => task.deadline.abort(reason),
    });

  emit(events, { type: 'run:start', runId, goal });
  const outcome = await session
    .drive(() => call.work(open))
    .then(withError, (cause) => {
      if (!isKind(cause, 'config')) return outcomeOf(cause);
      // The call rejects, but whoever heard the run start must hear it end.
      emit(events, { type: 'run:end', runId, run: record(outcomeOf(cause)) });
      throw cause;
    });
  if (outcome.pending) await journal.suspend(outcome.pending, task.variables);
  const downloads = Promise.all(transfers().map(({ done }) => done));
  await abortable(within(DOWNLOAD_PATIENCE_MS, downloads), task.signal).catch(ignore);

  let run = record(outcome);
  const wasOpened = journal.isOpen;
  await journal.close(run).catch((error) => {
    if (outcome.error?.kind === 'store') return;
    const message = `${messageOf(error)} The run was not saved. Its status had been "${outcome.status}": ${outcome.message}`;
    run = record(outcomeOf(new TabwrightError('store', message)));
  });
  const warn = (error: unknown): void => process.emitWarning(`What the run taught was not kept: ${messageOf(error)}`);
  if (wasOpened) await planner.conclude?.(run).catch(warn);
  await session.saveState().catch((error) => process.emitWarning(messageOf(error)));
  emit(events, { type: 'run:end', runId, run });
  return run;
}

function recordOf(
  { task, journal, past }: RunCall,
  outcome: RunOutcome,
  steps: Step[],
  downloads: Run['downloads'],
): object {
  const { runId: id, goal, url, variables, strategy, claim } = task;
  // Whatever a later release added to the stored run is carried along.
  const { error: _error, pending: _pending, output: _output, ...kept }: Partial<Run> = past ?? {};
  return {
    ...kept,
    version: RUN_VERSION,
    id,
    goal,
    ...(url && { url }),
    ...(variables && { variables }),
    ...(strategy && { strategy }),
    ...(claim && { claim }),
    ...(past && { resumes: (past.resumes ?? 0) + 1 }),
    ...outcome,
    steps,
    downloads: [...(past?.downloads ?? []), ...downloads],
    submitted: submittedIn(journal.progress.sent, steps, past?.submitted),
    usage: task.meter.usage,
  };
}

function withError(ending: Ending): RunOutcome {
  return ending.status === 'failed' ? { ...ending, error: { kind: 'goal', message: ending.message } } : ending;
}

function outcomeOf(cause: unknown): RunOutcome {
  if (isKind(cause, 'paused')) return { status: 'paused', message: TAKEOVER, pending: { kind: 'takeover' } };
  const error = failureOf(cause);
  return { status: STOPS.includes(error.kind) ? 'stopped' : 'failed', message: error.message, error };
}
