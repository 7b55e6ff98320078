// A run's steps as one list of what was done, for whatever is made from a run.
import type { ActionResult, AnyAction } from './action.ts';
import type { Observation } from './observation.ts';
import type { Step } from './step.ts';

/** One action that was attempted. */
export interface Performed {
  action: AnyAction;
  result: ActionResult;
  /** The index of its step. */
  step: number;
  /** Its step's observation. Unless it is the step's `first` action, others have been done since. */
  before: Observation;
  first: boolean;
  /** The next observation, if nothing else was done in between. */
  after?: Observation;
  /** The code of the script that called it. */
  script?: string;
}

export interface PerformedOptions {
  /** Picks out the scripts that are to be listed as the actions that they called. */
  unfold?: (script: AnyAction, result: ActionResult) => boolean;
  /** The page after the last step. */
  end?: Observation;
}

/** Every action that was attempted and not rolled back, but for `finish`. */
export function performedIn(steps: Step[], { unfold, end }: PerformedOptions = {}): Performed[] {
  return steps.flatMap(({ observation: before, decision, results, rolledBack }, step) => {
    if (rolledBack) return [];
    const attempts = results.flatMap((result, index): Array<Pick<Performed, 'action' | 'result' | 'script'>> => {
      const action = result.edited ?? decision.actions[index];
      if (!action || action.command === 'finish') return [];
      return result.script && unfold?.(action, result)
        ? result.script.actions.map((inner) => ({
            action: inner.result.edited ?? inner.action,
            result: inner.result,
            script: String(action.code),
          }))
        : [{ action, result }];
    });
    return attempts.map((attempt, index) => ({
      ...attempt,
      step,
      before,
      first: index === 0,
      after: index === attempts.length - 1 ? (steps[step + 1]?.observation ?? end) : undefined,
    }));
  });
}

/** The id of the tab that a run began in, then those of the tabs that it opened. Ids differ between runs; this order does not. */
export function tabOrder(observations: Observation[]): string[] {
  const atStart = observations[0]?.tabs ?? [];
  const others = new Set(atStart.filter(({ active }) => !active).map(({ id }) => id));
  const seen = new Set(observations.flatMap(({ tabs = [] }) => tabs.map(({ id }) => id)));
  return [...seen].filter((id) => !others.has(id));
}

export function isElementId(value: unknown): value is string {
  return typeof value === 'string' && /^e\d+$/.test(value);
}
