// What becomes of a paused run's open question when a person answers it.
import { recheck } from '../checkpoint/deferred-approval.ts';
import { unpin } from '../checkpoint/pinned.ts';
import type { Progress } from '../checkpoint/progress.ts';
import type { Action, ActionResult, Pending } from '../core/action.ts';
import { failed } from '../core/action.ts';
import { ConfigError, messageOf } from '../core/errors.ts';
import { quote } from '../core/text.ts';
import { denied } from '../executor/authorize.ts';
import type { Executor } from '../executor/executor.ts';
import type { Task } from './loop.ts';

/** Text for a question or after a takeover. For an approval: `'allow'`, `'deny'`, or an action to do instead. */
export type Answer = string | boolean | Action;

const VERDICTS = { allow: /^(allow|approve|yes|y|true)$/i, deny: /^(deny|reject|no|n|false)$/i };

function verdictOf(answer: Answer | undefined): 'allow' | 'deny' | Action | undefined {
  if (typeof answer === 'object') return answer;
  return (['allow', 'deny'] as const).find((verdict) => VERDICTS[verdict].test(String(answer).trim()));
}

/** Throws a `ConfigError`, before anything is touched, for an answer that does not suit what is waiting. */
export function checkAnswer({ actions }: Executor, pending: Pending | undefined, answer: Answer | undefined): void {
  if (answer === undefined) return;
  if (pending?.kind !== 'approval') {
    if (typeof answer === 'object')
      throw new ConfigError('resume: this run is not waiting for an approval; answer with text.');
    return;
  }
  const verdict = verdictOf(answer);
  if (!verdict)
    throw new ConfigError(
      `resume: this run waits for an approval. Answer 'allow', 'deny' or an action, not ${quote(String(answer))}.`,
    );
  try {
    if (typeof verdict === 'object') actions.parse(verdict);
  } catch (cause) {
    throw new ConfigError(`resume: ${messageOf(cause)}`, { cause });
  }
}

/** Writes the answer into the run's history. An action that may now be done becomes the task's first decision. */
export async function applyAnswer(
  executor: Executor,
  task: Task,
  progress: Progress,
  pending: Pending | undefined,
  answer: Answer | undefined,
): Promise<void> {
  if (pending?.kind === 'approval') return approve(executor, task, progress, verdictOf(answer));
  if (pending?.kind === 'question') {
    const message =
      answer === undefined ? 'The user gave no answer, and asked you to go on.' : `The user answered: ${answer}`;
    return settle(task, { ok: true, message, pageChanged: false, ...(answer !== undefined && { data: answer }) });
  }
  const when = `After step ${task.steps.length}`;
  if (pending) progress.notes.push(`${when} the user took over the browser for a while, so the page may have changed.`);
  if (answer !== undefined) progress.notes.push(`${when} the user said: ${answer}`);
}

async function approve(
  executor: Executor,
  task: Task,
  { deferred = { actions: [] } }: Progress,
  verdict: ReturnType<typeof verdictOf>,
): Promise<void> {
  if (verdict === 'deny') return settle(task, denied('this'));
  const { actions, changed } = await recheck(executor, deferred, task.variables);
  const elements = [...(deferred.actions[0]?.elements ?? []), ...(task.steps.at(-1)?.observation.elements ?? [])];
  const first =
    typeof verdict === 'object'
      ? await unpin(executor.session, { action: executor.actions.parse(verdict), elements })
      : actions[0];
  if (changed || !first) {
    const message = `This was not done: ${changed ?? 'its target'} changed while it waited for approval. Look at the page again.`;
    return settle(task, failed({ kind: 'stale', message }));
  }
  settle(task, failed({ kind: 'paused', message: 'This waited for the user, and is taken up in the next step.' }));
  task.course.opening = { actions: [first, ...actions.slice(1)], source: 'approval' };
  // With no verdict it goes to `confirm` again.
  if (verdict) task.course.approved = first;
}

/** Replaces the result that was waiting. A script stopped there, so its record stays and the news is added to it. */
function settle({ steps }: Task, result: ActionResult): void {
  const results = steps.at(-1)?.results ?? [];
  const { pending, error: _, ...waiting } = results.at(-1) ?? result;
  if (!pending) return;
  const { pageChanged, script } = waiting;
  const message = script ? `${waiting.message}\nThe script ended there. ${result.message}` : result.message;
  results.splice(-1, 1, { ...waiting, ...result, message, pageChanged });
}
