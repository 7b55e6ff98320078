import { TabwrightError } from '../core/errors.ts';
import type { Step } from '../core/step.ts';

const TELL_AT = 2;
const STOP_AT = 4;

/** Says what a planner that repeats itself to no effect should be told. Throws once it has been told enough. */
export function checkRepetition(steps: Step[]): string[] {
  const isIdle = ({ results }: Step): boolean => results.every(({ pageChanged }) => !pageChanged);
  const idle = steps
    .slice(steps.findLastIndex((step) => !isIdle(step)) + 1)
    .map(({ decision }) => JSON.stringify(decision.actions));
  const repeats = idle.filter((actions) => actions === idle.at(-1)).length;
  // After a fourth failed script, the strategy falls back to steps, which deserve a turn.
  const grace = steps.at(-1)?.results.at(-1)?.script ? 1 : 0;
  if (repeats >= STOP_AT + grace) {
    const last = steps.at(-1)?.results.at(-1)?.message.split('\n')[0];
    throw new TabwrightError(
      'stuck',
      `Stopped after the same step was taken ${repeats} times without changing the page. Its last result: ${last}`,
    );
  }
  return repeats >= TELL_AT
    ? [`You have repeated the same step ${repeats} times and the page has not changed. Do something else, or finish.`]
    : [];
}
