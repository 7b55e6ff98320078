import type { DecideContext, Planner } from '../core/planner.ts';
import type { Decision } from '../core/step.ts';
import type { LocatorTargets } from '../executor/locator-targets.ts';

/** Does the actions that a caller has chosen, one in each step, and gives up at the first that fails. */
export function givenActions(actions: Array<{ command: string }>, locators: LocatorTargets): Planner {
  return {
    async decide({ history = [] }: DecideContext): Promise<Decision> {
      const { ok = true, message = '' } = history.at(-1)?.results.at(-1) ?? {};
      const next = ok && actions[history.length];
      if (next) return { actions: [await locators.inAction(next)] };
      return { actions: [{ command: 'finish', status: ok ? 'succeeded' : 'failed', message }] };
    },
  };
}
