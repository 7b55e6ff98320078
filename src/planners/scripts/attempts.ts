// What a run's scripts have done so far, read from its steps.
import type { ActionResult, AnyAction } from '../../core/action.ts';
import type { Step } from '../../core/step.ts';
import { clip, plural } from '../../core/text.ts';
import { fence } from '../../inference/fence.ts';
import { withoutTemplates } from './template.ts';

export interface ScriptAttempt {
  code: string;
  result: ActionResult;
}

export const MOST_REWRITES = 3;
const MOST_DONE_SHOWN = 60;
const LONGEST_LINE = 200;
const LONGEST_CODE = 6_000;

/** The scripts that ran to an end. One that stopped to wait for a person neither worked nor failed. */
export function attemptsIn(steps: Step[]): ScriptAttempt[] {
  return steps.flatMap(({ decision, results }) =>
    results.flatMap((result, index) => {
      const action: AnyAction | undefined = decision.actions[index];
      return action?.command === 'script' && !wasPaused(result) ? [{ code: String(action.code), result }] : [];
    }),
  );
}

/** Whether a script and all of its rewrites have failed, one after another. */
export function isOutOfRewrites(history: Step[]): boolean {
  const attempts = attemptsIn(history);
  return attempts.length - 1 - attempts.findLastIndex(({ result }) => result.ok) > MOST_REWRITES;
}

/** For whoever takes over from a script that did not finish: its code, and all that must not be done again. */
export function describeUnfinished(history: Step[], withCode: boolean): string[] {
  const scripts = history.flatMap(({ decision, results }) =>
    results.flatMap((result, index) => (result.script ? [{ code: decision.actions[index]?.code, result }] : [])),
  );
  const last = scripts.at(-1);
  if (!last || (last.result.ok && !wasPaused(last.result))) return [];
  const done = describeDone(history);
  return [
    ...(withCode ? [`The script that stopped:\n${clip(withoutTemplates(String(last.code)), LONGEST_CODE)}`] : []),
    ...(done ? [`Already done, and not to be done again:\n${fence('history', done)}`] : []),
  ];
}

/** Resuming a run rewrites the script's own result, but not that of the action that waited. */
function wasPaused({ pending, script }: ActionResult): boolean {
  return (pending ?? script?.actions.at(-1)?.result.pending) !== undefined;
}

function describeDone(history: Step[]): string {
  const results = history
    .flatMap((step) => step.results)
    .flatMap((result) => result.script?.actions.map((inner) => inner.result) ?? [result])
    .filter(({ ok, pageChanged, submitted }) => submitted || (ok && pageChanged));
  // However old, a submission is never left out.
  const shown = results.filter(({ submitted }, index) => submitted || index >= results.length - MOST_DONE_SHOWN);
  const lines = shown.map(({ message, element, submitted }) => {
    const row = element?.row ? ` (row: ${clip(element.row, 60)})` : '';
    const mark = submitted ? (submitted === 'yes' ? 'SUBMITTED: ' : 'MAYBE SUBMITTED: ') : '';
    return `${mark}${clip(message, LONGEST_LINE)}${row}`;
  });
  const hidden = results.length - shown.length;
  return [...(hidden ? [`(${plural(hidden, 'earlier action')} left out)`] : []), ...lines].join('\n');
}
