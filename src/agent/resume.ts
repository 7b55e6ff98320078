// Going on with a stored run: whether to, putting the browser back, and what becomes of a person's answer.

import { z } from 'zod';
import { toJsonSchema } from '../actions/json-schema.ts';
import { parseOutput } from '../actions/output.ts';
import type { Redactor } from '../browser/redactor.ts';
import type { Checkpoint } from '../checkpoint/checkpoints.ts';
import { type Reload, recheck } from '../checkpoint/deferred-approval.ts';
import { unpin } from '../checkpoint/pinned.ts';
import { newProgress, type Progress } from '../checkpoint/progress.ts';
import { reopen, restore } from '../checkpoint/restore.ts';
import { guard } from '../checkpoint/submissions.ts';
import { HELD_BACK } from '../checkpoint/without-sending.ts';
import { type ActionResult, type AnyAction, failed, type Pending } from '../core/action.ts';
import { ignore } from '../core/deadline.ts';
import { ConfigError, type ErrorKind, messageOf } from '../core/errors.ts';
import { isWithheld } from '../core/placeholders.ts';
import type { EarlierRun } from '../core/planner.ts';
import { isOver, type Run } from '../core/run.ts';
import type { Decision } from '../core/step.ts';
import { quote } from '../core/text.ts';
import { denied, editNotice } from '../executor/authorize.ts';
import type { Executor } from '../executor/executor.ts';
import type { ResumeOptions, RunOptions } from './options.ts';
import type { StoredRun } from './run-store.ts';
import type { Verify } from './verification.ts';

/** Text for a question or after a takeover. For an approval: `'allow'`, `'deny'`, or an action to do instead. */
export type Answer = string | boolean | AnyAction;

/** What one call of `run` or `resume` asks for. */
export interface RunRequest extends Omit<RunOptions<z.ZodType>, 'id' | 'followUp'> {
  runId: string;
  /** The caller chose the id, so the store may know it. */
  isNamed?: boolean;
  goal: string;
  /** Set for an `assert`. */
  claim?: string;
  earlier?: EarlierRun[];
  /** Fires on `pause()`. Unlike `signal`, it lets the action in progress finish. */
  pausing: AbortSignal;
  /** Set by `resume`, with the run as its caller saw it. */
  resumption?: Resumption;
}

/** A run as it was left, and how to go on with it. */
export interface Resumption extends StoredRun {
  answer?: Answer;
  from?: Checkpoint;
}

/** What an answer leaves for the first step to do. */
export interface Continuation {
  /** In place of the planner's. */
  decision?: Decision;
  /** An action that a person has allowed, to be done once. */
  approved?: AnyAction;
}

/** Ends that say nothing about the goal, so that running the same id again goes on from there. */
const CUT_SHORT: Array<ErrorKind | undefined> = ['interrupted', 'aborted', 'browser', 'model', 'navigation', 'store'];
const VERDICTS = { allow: /^(allow|approve|yes|y|true)$/i, deny: /^(deny|reject|no|n|false)$/i };

/** What must be kept of a new run's request, for `requestToResume`. */
export function progressFor({ limits, earlier, output, verify }: RunRequest): Progress {
  return {
    ...newProgress(),
    limits,
    earlier,
    output: output && tolerantly(() => toJsonSchema(output)),
    verify: typeof verify === 'function' ? 'function' : verify === undefined ? undefined : { claim: verify },
  };
}

/** A zod schema cannot be stored. One that is not given again is rebuilt from its JSON Schema, without its transforms. */
export function requestToResume(
  resumption: Resumption,
  options: ResumeOptions<z.ZodType>,
): Omit<RunRequest, 'pausing'> {
  const { id: runId, goal, url, variables, strategy, claim } = resumption.run;
  const { output: jsonSchema, limits: firstLimits } = resumption.progress;
  const output = options.output ?? (jsonSchema && tolerantly(() => z.fromJSONSchema(jsonSchema)));
  const limits = { ...firstLimits, ...options.limits };
  return { runId, goal, url, variables, strategy, claim, output, limits, verify: options.verify, resumption };
}

/** A run is held to the check that it began with, unless it is given another. */
export function verifyFor({ runId, verify }: RunRequest, { verify: stored }: Progress): Verify | undefined {
  if (verify) return verify;
  if (stored !== 'function') return stored?.claim;
  throw new ConfigError(`The run ${quote(runId)} began with a verify function. Give it again, as { verify }.`);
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

/** How a request goes on with the run that is stored under its id; nothing, if that run is to be returned as it is. */
export function resumptionOf(stored: StoredRun, request: RunRequest, redactor: Redactor): Resumption | undefined {
  checkSameWork(stored.run, request, redactor);
  const asked = request.resumption;
  // An answer is for the pause that the caller saw, not for one that another caller has brought about since.
  if (asked && asked.run.resumes === stored.run.resumes)
    return asked.from || !isOver(stored.run) ? { ...asked, ...stored } : undefined;
  return CUT_SHORT.includes(stored.run.error?.kind) ? stored : undefined;
}

/** An id names one piece of work. Returning another's result would hide that this one was never done. */
function checkSameWork(run: Run, request: RunRequest, redactor: Redactor): void {
  // A password was not stored, so there is nothing to compare it with.
  const workOf = ({ goal, variables = {} }: RunRequest | Run): string => {
    const kept = Object.entries(redactor.hide(variables)).filter(([name]) => !isWithheld(name, run.variables?.[name]));
    return JSON.stringify([redactor.hide(goal), kept.sort()]);
  };
  const isSameWork = workOf(run) === workOf(request);
  // With no address, a call goes on from wherever the run is.
  if (isSameWork && (!request.url || redactor.hide(request.url) === run.url)) return;
  const other = isSameWork
    ? `this goal at ${run.url ? quote(run.url) : 'no address'}`
    : run.goal === request.goal
      ? 'this goal with other variables'
      : `the goal ${quote(run.goal)}`;
  throw new ConfigError(`The store already has a run ${quote(run.id)}, for ${other}. Use another id, or deleteRun().`);
}

/** A stored output went through JSON, so it is read again from what the planner gave. */
export function withOutput(run: Run, schema: z.ZodType | undefined): Run {
  if (run.status !== 'succeeded' || !schema) return run;
  const given = run.pruned ? run.output : run.steps.at(-1)?.results.at(-1)?.data;
  const output = tolerantly(() => parseOutput(schema, given) ?? null);
  if (output !== undefined) return { ...run, output };
  throw new ConfigError(
    `The stored output of run ${quote(run.id)} does not fit this schema. Use another id, or deleteRun().`,
  );
}

/** Brings the browser and the history to where the run can go on. It `isDisplaced` if another run has moved the browser. */
export async function resume(
  executor: Executor,
  resumption: Resumption,
  isDisplaced: boolean,
  signal: AbortSignal,
): Promise<Continuation> {
  const { run, progress, from } = resumption;
  const { steps } = run;
  const isAsLeft = !from && !isDisplaced && (await hasTab(executor, progress.tabs ?? []));
  const state = from?.browser ?? progress.browser;
  const lastUrl = steps.at(-1)?.observation.url;
  const load = async (): Promise<void> => {
    const heldBack = state
      ? await restore(executor, state, signal)
      : lastUrl && (await reopen(executor, lastUrl, signal));
    if (heldBack && !progress.notes.includes(HELD_BACK)) progress.notes.push(HELD_BACK);
  };
  if (from) progress.notes = [];
  if (!isAsLeft) await load();

  // A page that was loaded again may not show that its form was sent.
  const isDoubtful = !isAsLeft || run.error?.kind === 'interrupted';
  guard(progress.sent.filter(({ outcome, completed }) => isDoubtful || (outcome === 'unknown' && !completed)));
  if (from) {
    steps.splice(0, steps.length, ...from.history);
    progress.browser = from.browser;
  }
  if (!isAsLeft && steps.length) {
    const note = `After step ${steps.length} the page was loaded again. What was sent before still stands; do not send it again.`;
    if (!progress.notes.includes(note)) progress.notes.push(note);
  }
  const continuation = await applyAnswer(executor, resumption, isAsLeft ? undefined : load);
  progress.deferred = undefined;
  return continuation;
}

async function hasTab({ session }: Executor, targetIds: string[]): Promise<boolean> {
  await (await session.tab()).cdp();
  return session.tabs.some(({ traffic }) => targetIds.includes(traffic.mainFrameId));
}

/** Writes the answer into the run's history. There is a `reload` if the page has had to be loaded again. */
async function applyAnswer(executor: Executor, resumption: Resumption, reload?: Reload): Promise<Continuation> {
  const { run, progress, answer, from } = resumption;
  const pending = from ? undefined : run.pending;
  if (pending?.kind === 'approval') return applyVerdict(executor, resumption, reload);
  if (pending?.kind === 'question') {
    const message =
      answer === undefined ? 'The user gave no answer, and asked you to go on.' : `The user answered: ${answer}`;
    replaceWaitingResult(run, { ok: true, message, pageChanged: false, ...(answer !== undefined && { data: answer }) });
    return {};
  }
  const when = `After step ${run.steps.length}`;
  if (pending) progress.notes.push(`${when} the user took over the browser for a while, so the page may have changed.`);
  if (answer !== undefined) progress.notes.push(`${when} the user said: ${answer}`);
  return {};
}

async function applyVerdict(
  executor: Executor,
  { run, progress, answer }: Resumption,
  reload?: Reload,
): Promise<Continuation> {
  const verdict = verdictOf(answer);
  if (verdict === 'deny') {
    replaceWaitingResult(run, denied('this'));
    return {};
  }
  const { deferred = { actions: [] } } = progress;
  const { actions, changed } = await recheck(executor, deferred, run.variables, reload);
  const elements = [...(deferred.actions[0]?.elements ?? []), ...(run.steps.at(-1)?.observation.elements ?? [])];
  const first =
    typeof verdict === 'object'
      ? await unpin(executor.session, { action: executor.actions.parse(verdict), elements })
      : actions[0];
  if (changed || !first) {
    const message = `This was not done: ${changed ?? 'its target'} changed while it waited for approval. Look at the page again.`;
    replaceWaitingResult(run, failed({ kind: 'stale', message }));
    return {};
  }
  const edit = typeof verdict === 'object' && (await executor.inspect(first, run.variables).catch(ignore));
  const message = edit
    ? `This was not done. ${editNotice(edit.proposed.element)} That is done in the next step.`
    : 'This waited for the user, and is taken up in the next step.';
  replaceWaitingResult(run, failed({ kind: 'paused', message }));
  // With no verdict it goes to `confirm` again.
  return { decision: { actions: [first, ...actions.slice(1)], source: 'approval' }, approved: verdict && first };
}

function verdictOf(answer: Answer | undefined): 'allow' | 'deny' | AnyAction | undefined {
  if (typeof answer === 'object') return answer;
  return (['allow', 'deny'] as const).find((verdict) => VERDICTS[verdict].test(String(answer).trim()));
}

/** A script stopped where it waited, so its record stays and the news is added to it. */
function replaceWaitingResult({ steps }: Run, result: ActionResult): void {
  const results = steps.at(-1)?.results ?? [];
  const { pending, error: _, ...waiting } = results.at(-1) ?? result;
  if (!pending) return;
  const { pageChanged, script } = waiting;
  const message = script ? `${waiting.message}\nThe script ended there. ${result.message}` : result.message;
  results.splice(-1, 1, { ...waiting, ...result, message, pageChanged });
}

function tolerantly<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
