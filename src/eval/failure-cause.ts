// Says why an episode failed, by comparing it with what the oracle made of the same seed, perception and executor.
import { isCommand, isPassive, traitsOf } from '../actions/commands.ts';
import type { ActionResult, AnyAction } from '../core/action.ts';
import type { ErrorKind } from '../core/errors.ts';
import type { Run } from '../core/run.ts';
import { quote } from '../core/text.ts';
import type { Attempt } from './attempt.ts';

export const CAUSES = ['perception', 'logic', 'execution', 'command', 'format', 'limit', 'unknown'] as const;

/**
 * `perception`: what was needed was not shown. `logic`: it was shown, but the choice was wrong. `execution`: a right
 * choice was not carried out. `command`: an action that the task needs is missing or not allowed. `format`: the reply
 * was no valid action. `limit`: steps, time, tokens or money ran out. `unknown`: the evidence does not say.
 */
export type Cause = (typeof CAUSES)[number];

export interface EpisodeDiagnosis {
  cause: Cause;
  reason: string;
  /** The index of the step to look at first. */
  step?: number;
}

interface Deed {
  step: number;
  action: AnyAction;
  result: ActionResult;
}

/** Failures that say nothing against the choice of action. */
const MISHAPS: ErrorKind[] = ['timeout', 'browser', 'action', 'unknown'];

export function diagnose({ run, endedByPage }: Attempt, reference: Attempt | undefined): EpisodeDiagnosis {
  const { kind } = run.error ?? {};
  const deeds = deedsOf(run);
  if (isOutage(run)) return { cause: 'execution', reason: run.message };
  const shared = reference && !reference.completed ? oracleFault(reference) : undefined;
  // A model that keeps asking for a command that is missing also ends with a reply that cannot be used.
  if (kind === 'model' && shared?.cause !== 'command') return { cause: 'format', reason: run.message };
  if (shared) return shared;
  const unmended = deeds.filter(
    (deed, index) => !deeds.slice(index).some((later) => later.result.ok && alike(later, deed)),
  );
  const right = reference && deedsOf(reference.run);
  const mishap = unmended.find(
    (deed) =>
      MISHAPS.includes(deed.result.error?.kind ?? 'unknown') && (right?.some((other) => alike(other, deed)) ?? true),
  );
  if (mishap) return { cause: 'execution', reason: mishap.result.message, step: mishap.step };
  const last = deeds.at(-1);
  if (last && isRefused(last) && last.result.error?.kind === 'invalid')
    return { cause: 'format', reason: last.result.message, step: last.step };
  if (reference && hasLooked(reference.run) && !hasLooked(run))
    return { cause: 'perception', reason: 'The oracle needed a screenshot, and this episode was shown none.' };
  if (kind === 'limit' && !endedByPage) return { cause: 'limit', reason: run.message };
  return right && reference.completed ? wrongChoice(run, deeds, right) : unexplained(run, unmended, reference);
}

/** The model's service or the browser broke down, which is no verdict on the planner. */
export function isOutage({ error }: Run): boolean {
  return error?.kind === 'browser' || (error?.kind === 'model' && !error.badReply);
}

/** Where even the oracle fails, the fault may lie with the parts that it shares with the planner. */
function oracleFault({ run, endedByPage }: Attempt): EpisodeDiagnosis | undefined {
  const deeds = deedsOf(run);
  const failed = deeds.find(({ result }) => !result.ok && result.error?.kind !== 'limit');
  if (failed)
    return {
      cause: isRefused(failed) ? 'command' : 'execution',
      reason: `The oracle failed too: ${failed.result.message}`,
    };
  if (run.error?.kind === 'limit') return { cause: 'limit', reason: `The oracle failed too: ${run.message}` };
  // What an action should have brought about cannot be shown if the action did nothing.
  const acted = deeds.filter(({ action }) => !isPassive(traitsOf(action)));
  const lastStep = acted.filter(({ step }) => step === acted.at(-1)?.step);
  if (!endedByPage && lastStep.length && lastStep.every(({ result }) => !result.pageChanged))
    return {
      cause: 'execution',
      reason: `The oracle's last actions were reported as done, but had no effect. ${run.message}`,
    };
  return run.error?.kind === 'not_found' ? { cause: 'perception', reason: run.message } : undefined;
}

/** The action never got as far as an element: there is no such command or field, or it is not allowed. */
function isRefused({ result: { error, element } }: Deed): boolean {
  return (error?.kind === 'invalid' || error?.kind === 'policy') && !element;
}

function hasLooked(run: Run): boolean {
  const asked = deedsOf(run).some(({ action, result }) => result.ok && isCommand(action, 'screenshot'));
  return asked || run.steps.some(({ observation }) => observation.screenshot);
}

/** The oracle reached the goal, so all that it takes was shown and worked. */
function wrongChoice(run: Run, deeds: Deed[], right: Deed[]): EpisodeDiagnosis {
  const astray = deeds.find((deed) => deed.action.command !== 'finish' && !right.some((other) => alike(other, deed)));
  if (astray)
    return { cause: 'logic', reason: `The oracle did not do this: ${astray.result.message}`, step: astray.step };
  const skipped = right.find((other) => other.action.command !== 'finish' && !deeds.some((deed) => alike(other, deed)));
  const reason = skipped
    ? `It left out what the oracle did: ${skipped.result.message}`
    : `It ended with ${quote(run.message, 200)}, which the check rejected.`;
  return { cause: 'logic', reason, ...(deeds.length > 0 && { step: run.steps.length - 1 }) };
}

/** Nothing shows that the goal was within reach, so a wrong choice cannot be told from a target that was never shown. */
function unexplained(run: Run, unmended: Deed[], reference: Attempt | undefined): EpisodeDiagnosis {
  const doubt = reference ? 'The oracle did not reach the goal either' : 'The task has no oracle to compare with';
  const failed = unmended.at(-1);
  return failed
    ? { cause: 'unknown', reason: `${doubt}. This was never put right: ${failed.result.message}`, step: failed.step }
    : { cause: 'unknown', reason: `${doubt}. It ended with ${quote(run.message, 200)}.` };
}

function deedsOf({ steps }: Run): Deed[] {
  return steps.flatMap(({ decision, results }, step) =>
    results.flatMap((result, index) => {
      const action = decision.actions[index];
      return action ? { step, action, result } : [];
    }),
  );
}

/** Ids differ from run to run, so actions are compared by what they were aimed at. */
function alike(a: Deed, b: Deed): boolean {
  const gist = ({ action, result: { element } }: Deed): string =>
    JSON.stringify([action.command, action.text, action.value, element?.role, element?.name, element?.row]);
  return gist(a) === gist(b);
}
