import { hasEffect, isCommand } from '../actions/commands.ts';
import { TabwrightError } from '../core/errors.ts';
import type { Step } from '../core/step.ts';

const TELL_AT = 2;
const STOP_AT = 4;
const CLOCK = /\b\d{1,2}:\d\d(:\d\d)?\b/g;

/** Equal for two steps that did the same to the same page, and got the same answer. */
function gistOf({ observation, decision, results }: Step): string {
  const { url, lines, elements, scroll } = observation;
  const page = JSON.stringify([url, lines, elements, scroll], (name, value) => (name === 'isNew' ? undefined : value));
  const answers = results.map(({ message, image }) => [message, image?.data]);
  return JSON.stringify([decision.actions, answers, page.replace(CLOCK, '')]);
}

/** It gave the page time, and did nothing else to it. */
function isPatient({ observation, decision: { actions }, results }: Step): boolean {
  const hasWaited = results.some(({ ok }, index) => isCommand(actions[index], 'wait') && (ok || observation.busy));
  return hasWaited && actions.every((action) => hasEffect(action, 'read', 'navigate'));
}

/** How often the last step has been taken, since the page last changed or anything new was tried. */
function countRepeats(steps: Step[]): number {
  const isIdle = ({ results }: Step): boolean => results.every(({ pageChanged }) => !pageChanged);
  const last = steps.at(-1);
  if (!last || isPatient(last)) return 0;
  const idle = steps.slice(steps.findLastIndex((step) => !isIdle(step)) + 1).map(gistOf);
  const lastNew = idle.findLastIndex((gist, index) => idle.indexOf(gist) === index);
  return idle.slice(lastNew).filter((gist) => gist === idle.at(-1)).length;
}

/** Says what a planner that repeats itself to no effect should be told. Throws once it has been told enough. */
export function checkRepetition(steps: Step[]): string[] {
  const repeats = countRepeats(steps);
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
