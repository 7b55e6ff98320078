// Takes one run from its start to its record, whichever way it ends.
import { abortable, Deadline, ignore, within } from '../core/deadline.ts';
import { type ErrorKind, failureOf, isKind, TabwrightError } from '../core/errors.ts';
import { report } from '../core/events.ts';
import type { Step } from '../core/planner.ts';
import { RUN_VERSION, type Run } from '../core/run.ts';
import { Meter } from '../core/usage.ts';
import { type Ending, execute, loop, type Parts, type Task } from './loop.ts';

export type Brief = Omit<Task, 'signal' | 'steps' | 'meter'> & { url?: string; signal?: AbortSignal };

const STOPS: ErrorKind[] = ['limit', 'aborted', 'stuck'];
const DOWNLOAD_PATIENCE_MS = 120_000;

export async function conduct(parts: Parts, { url, ...brief }: Brief): Promise<Run> {
  const { runId, goal, variables, limits } = brief;
  const { session } = parts.executor;
  const started = new Date();
  const expired = (): TabwrightError =>
    new TabwrightError(
      'limit',
      `Stopped at the limit of ${limits.timeoutMs} ms. Raise limits.timeoutMs to allow more.`,
    );
  const deadline = new Deadline(limits.timeoutMs, expired, brief.signal);
  const meter = new Meter();
  const task: Task = { ...brief, signal: deadline.signal, steps: [], meter };
  const transfersBefore = session.downloads.transfers.length;

  report(parts.events, { type: 'run:start', runId, goal });
  try {
    const ending = await session.drive(() => begin(parts, task, url)).then(withError, endingFrom);
    const transfers = session.downloads.transfers.slice(transfersBefore);
    await abortable(within(DOWNLOAD_PATIENCE_MS, Promise.all(transfers.map(({ done }) => done))), task.signal).catch(
      ignore,
    );
    const run = {
      version: RUN_VERSION,
      id: runId,
      goal,
      ...(url && { url }),
      ...(variables && { variables }),
      ...ending,
      steps: task.steps,
      downloads: transfers.flatMap(({ saved }) => saved ?? []),
      submitted: submittedIn(task.steps),
      usage: meter.usage,
      startedAt: started.toISOString(),
      durationMs: Date.now() - started.getTime(),
    } as Run;
    report(parts.events, { type: 'run:end', runId, run });
    return run;
  } finally {
    deadline.end();
  }
}

async function begin(parts: Parts, task: Task, url: string | undefined): Promise<Ending> {
  if (url) {
    const { error } = await execute(parts, { ...task, commands: undefined }, { command: 'navigate', url });
    if (error) throw new TabwrightError(error.kind, error.message);
  }
  return loop(parts, task);
}

type Outcome = Pick<Run, 'status' | 'message' | 'error' | 'output' | 'pending'>;

function withError(ending: Ending): Outcome {
  return ending.status === 'failed' ? { ...ending, error: { kind: 'goal', message: ending.message } } : ending;
}

function endingFrom(cause: unknown): Outcome {
  if (isKind(cause, 'config')) throw cause;
  const error = failureOf(cause);
  return { status: STOPS.includes(error.kind) ? 'stopped' : 'failed', message: error.message, error };
}

function submittedIn(steps: Step[]): Run['submitted'] {
  const marks = steps.flatMap(({ results }) => results.map(({ submitted }) => submitted));
  return marks.includes('yes') ? 'yes' : marks.includes('unknown') ? 'unknown' : 'no';
}
