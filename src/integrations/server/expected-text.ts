import type { Hooks } from '../../agent/options.ts';
import type { Action, Variables } from '../../core/action.ts';
import { fill } from '../../core/placeholders.ts';
import { quote } from '../../core/text.ts';
import type { Executor } from '../../executor/executor.ts';

const PATIENCE_MS = 3_000;

/**
 * Hooks under which a run succeeds only if the page ends up showing these texts, whatever the model claims. The checks
 * become steps of the run, and so of its recording and its Playwright test.
 */
export function expectedTextHooks(
  texts: string[],
  variables: Variables,
  executor: () => Executor,
  own: Hooks = {},
): Hooks {
  const checks: Action[] = texts.map((text) => ({ command: 'wait', text, ms: PATIENCE_MS }));
  return {
    ...own,
    async beforeStep(step) {
      const decision = (await own.beforeStep?.(step)) ?? step.decision;
      const { actions } = decision;
      const end = actions.findIndex(({ command, status }) => command === 'finish' && status === 'succeeded');
      if (end < 0 || !checks.length) return decision;
      // What comes before it has to be done first; the model finishes again in the next step.
      if (end > 0) return { ...decision, actions: actions.slice(0, end) };
      for (const check of checks) {
        if ((await executor().execute(check, { variables })).ok) continue;
        const message = `Expected ${quote(fill(String(check.text), variables), 200)} on the page, and it is not there.`;
        return { ...decision, actions: [{ command: 'finish', status: 'failed', message }] };
      }
      return { ...decision, actions: [...checks, ...actions] };
    },
  };
}
