import type { Step } from '../core/step.ts';
import { clip, plural } from '../core/text.ts';

const RECENT_STEPS = 10;
const LONGEST_OLD_RESULT = 240;

/** What was done, one line per action. Only the last step's results are given whole. */
export function describeHistory(history: Step[]): string {
  const first = Math.max(0, history.length - RECENT_STEPS);
  const lines = history
    .slice(first)
    .flatMap((step, offset) => describeStep(step, first + offset + 1, first + offset === history.length - 1));
  return [...(first ? [`(${plural(first, 'earlier step')})`] : []), ...lines].join('\n');
}

function describeStep({ decision, results }: Step, number: number, whole: boolean): string[] {
  const done = results.map(({ ok, message }, index) => {
    const said = whole ? message : clip(message, LONGEST_OLD_RESULT);
    return ok
      ? `${number}. ${said}`
      : `${number}. FAILED ${clip(JSON.stringify(decision.actions[index]), LONGEST_OLD_RESULT)}: ${said}`;
  });
  const skipped = decision.actions.slice(results.length).map(({ command }) => command);
  return [
    ...done,
    ...(skipped.length ? [`${number}. Not run: ${skipped.join(', ')}.`] : []),
    ...(decision.note ? [`${number}. Note: ${decision.note}`] : []),
  ];
}
