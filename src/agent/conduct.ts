// Takes one run from its start to its record, whichever way it ends.
import { abortable, Deadline, ignore, within } from '../core/deadline.ts';
import { type ErrorKind, failureOf, isKind, messageOf, TabwrightError } from '../core/errors.ts';
import { report } from '../core/events.ts';
import { RUN_VERSION, type Run } from '../core/run.ts';
import type { Step } from '../core/step.ts';
import { Meter } from '../core/usage.ts';
import { type Ending, execute, loop, type Parts, type Task } from './loop.ts';

export type Brief = Omit<Task, 'signal' | 'steps' | 'meter' | 'deadline'> & { signal?: AbortSignal };

const STOPS: ErrorKind[] = ['limit', 'aborted', 'stuck'];
const DOWNLOAD_PATIENCE_MS = 120_000;

export async function conduct(parts: Parts, brief: Brief): Promise<Run> {
  const { runId, goal, url, variables, strategy, limits } = brief;
  const { session } = parts.executor;
  const started = new Date();
  const expired = (): TabwrightError =>
    new TabwrightError(
      'limit',
      `Stopped at the limit of ${limits.timeoutMs} ms. Raise limits.timeoutMs to allow more.`,
    );
  const deadline = new Deadline(limits.timeoutMs, expired, brief.signal);
  const meter = new Meter(limits);
  const task: Task = {
    ...brief,
    signal: deadline.signal,
    deadline,
    steps: [],
    meter,
    secrets: parts.executor.secretNames,
  };
  const transfersBefore = session.downloads.transfers.length;

  report(parts.events, { type: 'run:start', runId, goal });
  try {
    const ending = await session.drive(() => begin(parts, task, url)).then(withError, endingFrom);
    const transfers = session.downloads.transfers.slice(transfersBefore);
    await abortable(within(DOWNLOAD_PATIENCE_MS, Promise.all(transfers.map(({ done }) => done))), task.signal).catch(
      ignore,
    );
    const run = session.redactor.hide({
      version: RUN_VERSION,
      id: runId,
      goal,
      ...(url && { url }),
      ...(variables && { variables }),
      ...(strategy && { strategy }),
      ...ending,
      steps: task.steps,
      downloads: transfers.flatMap(({ saved }) => saved ?? []),
      submitted: submittedIn(task.steps),
      usage: meter.usage,
      startedAt: started.toISOString(),
      durationMs: Date.now() - started.getTime(),
    } as Run);
    await parts.planner
      .conclude?.(run)
      .catch((error) => process.emitWarning(`What the run taught was not kept: ${messageOf(error)}`));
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
