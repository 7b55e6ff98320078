// Says why an episode failed, by comparing it with what the oracle made of the same seed, perception and executor.
import type { ActionResult, AnyAction } from '../core/action.ts';
import type { ErrorKind } from '../core/errors.ts';
import type { Run } from '../core/run.ts';
import { quote } from '../core/text.ts';
import type { Attempt } from './attempt.ts';

export const CAUSES = ['perception', 'logic', 'execution', 'format', 'limit'] as const;

/**
 * `perception`: what was needed was not shown. `logic`: it was shown, but the choice was wrong. `execution`: a right
 * choice was not carried out. `format`: the reply was no valid action. `limit`: steps, time, tokens or money ran out.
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
  if (kind === 'model') return { cause: 'format', reason: run.message };
  if (reference && !reference.completed) {
    const fault = oracleFault(reference.run);
    if (fault) return fault;
  }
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
  // An action that does not parse never gets as far as an element.
  if (last?.result.error?.kind === 'invalid' && !last.result.element)
    return { cause: 'format', reason: last.result.message, step: last.step };
  if (kind === 'limit' && !endedByPage) return { cause: 'limit', reason: run.message };
  return wrongChoice(run, deeds, right);
}

/** The model's service or the browser broke down, which is no verdict on the planner. */
export function isOutage({ error }: Run): boolean {
  return error?.kind === 'browser' || (error?.kind === 'model' && !error.badReply);
}

/** Where even the oracle fails, the fault lies with the parts that it shares with the planner. */
function oracleFault(run: Run): EpisodeDiagnosis | undefined {
  const failed = deedsOf(run).find(({ result }) => !result.ok && result.error?.kind !== 'limit');
  if (failed) return { cause: 'execution', reason: `The oracle failed too: ${failed.result.message}` };
  if (run.error?.kind === 'limit') return { cause: 'limit', reason: `The oracle failed too: ${run.message}` };
  if (run.error?.kind !== 'not_found') {
    return run.status === 'succeeded' || run.error?.kind === 'aborted'
      ? { cause: 'execution', reason: "The oracle's actions were reported as done, but did not reach the goal." }
      : undefined;
  }
  const last = run.steps.at(-1)?.results ?? [];
  // What an action should have brought about cannot be shown if the action did nothing.
  return last.length && last.every(({ pageChanged }) => !pageChanged)
    ? { cause: 'execution', reason: `The oracle's last step had no effect. ${run.message}` }
    : { cause: 'perception', reason: run.message };
}

function wrongChoice(run: Run, deeds: Deed[], right: Deed[] | undefined): EpisodeDiagnosis {
  const astray =
    right && deeds.find((deed) => deed.action.command !== 'finish' && !right.some((other) => alike(other, deed)));
  if (astray)
    return { cause: 'logic', reason: `The oracle did not do this: ${astray.result.message}`, step: astray.step };
  const skipped = right?.find(
    (other) => other.action.command !== 'finish' && !deeds.some((deed) => alike(other, deed)),
  );
  const reason = skipped
    ? `It left out what the oracle did: ${skipped.result.message}`
    : `It ended with ${quote(run.message, 200)}, which the check rejected.`;
  return { cause: 'logic', reason, ...(deeds.length > 0 && { step: run.steps.length - 1 }) };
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
