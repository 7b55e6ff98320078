// Brings the browser and the history to where a run can go on from.
import type { Checkpoint } from '../checkpoint/checkpoints.ts';
import type { Progress } from '../checkpoint/progress.ts';
import { reopen, restore } from '../checkpoint/restore.ts';
import { guard } from '../checkpoint/submissions.ts';
import type { Run } from '../core/run.ts';
import type { Executor } from '../executor/executor.ts';
import { type Answer, applyAnswer } from './answers.ts';
import type { Task } from './loop.ts';

/** A run as it was left, and how to go on with it. */
export interface Resumption {
  run: Run;
  progress: Progress;
  answer?: Answer;
  from?: Checkpoint;
  /** Another run has taken the browser elsewhere since. */
  displaced: boolean;
}

export async function resumeRun(executor: Executor, task: Task, resumption: Resumption): Promise<void> {
  const { run, progress, answer, from, displaced } = resumption;
  const isAsLeft = !from && !displaced && (await hasTab(executor, progress.tabs ?? []));
  const state = from?.browser ?? progress.browser;
  const lastUrl = run.steps.at(-1)?.observation.url;
  if (!isAsLeft && state) await restore(executor, state, task.signal);
  else if (!isAsLeft && lastUrl) await reopen(executor, lastUrl, task.signal);

  // A page that was loaded again may not show that its form was sent.
  const isDoubtful = !isAsLeft || run.error?.kind === 'interrupted';
  guard(progress.sent.filter(({ outcome }) => isDoubtful || outcome === 'unknown'));
  if (from) {
    task.steps.splice(0, task.steps.length, ...from.history);
    Object.assign(progress, { browser: from.browser, notes: [] });
  }
  if (!isAsLeft && task.steps.length) {
    const note = `After step ${task.steps.length} the page was loaded again. What was sent before still stands; do not send it again.`;
    if (!progress.notes.includes(note)) progress.notes.push(note);
  }
  await applyAnswer(executor, task, progress, from ? undefined : run.pending, answer);
  progress.deferred = undefined;
}

async function hasTab({ session }: Executor, targetIds: string[]): Promise<boolean> {
  await (await session.tab()).cdp();
  return session.tabs.some(({ traffic }) => targetIds.includes(traffic.mainFrameId));
}
