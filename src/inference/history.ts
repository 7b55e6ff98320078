// Retells a run so far: all that the model must remember, and its latest steps in a bounded number of tokens.
import type { AnyAction } from '../core/action.ts';
import type { Step } from '../core/step.ts';
import { clip, plural } from '../core/text.ts';
import { estimateTokens } from '../core/tokens.ts';
import { describeAnswers, describeNotes } from './memory.ts';
import { actionInModelUnits, inModelUnits, lastScreenshot, type PointUnits } from './points.ts';

/** How many steps are told, and the tokens for those before the last. */
export interface HistoryBounds {
  steps: number;
  tokens: number;
}

const EACH_STEP: HistoryBounds = { steps: 10, tokens: 1_200 };
const LONGEST_OLD_RESULT = 240;
/** In characters, shared by the results of the last step. It holds a page of `read`. */
export const LONGEST_LAST_RESULTS = 24_000;

/** The notes, then what was done, one line per action. Only the last step's results are given at length. */
export function describeHistory(history: Step[], points?: PointUnits, bounds = EACH_STEP): string {
  if (!history.length) return '';
  const from = Math.max(0, history.length - bounds.steps);
  const before = history
    .slice(from, -1)
    .map((_, index) => describeStep(history, from + index + 1, points, LONGEST_OLD_RESULT));
  const recent = latestWithin(bounds.tokens, before);
  const untold = history.length - 1 - recent.length;
  return [
    ...describeAnswers(history.slice(0, -1)),
    ...describeNotes(history),
    ...(untold ? [`(${plural(untold, 'earlier step')})`] : []),
    ...recent,
    describeStep(history, history.length, points),
  ].join('\n');
}

/** The last of `texts`, as many as fit. */
export function latestWithin(tokens: number, texts: string[]): string[] {
  let room = tokens;
  const overflow = texts.findLastIndex((text) => {
    room -= estimateTokens(text) + 1;
    return room < 0;
  });
  return texts.slice(overflow + 1);
}

/** `number` counts from 1. `longest` is for each result; by default the long ones share the room of a last step. */
export function describeStep(history: Step[], number: number, points?: PointUnits, longest?: number): string {
  const step = history[number - 1];
  if (!step) return '';
  const { decision, results } = step;
  const { screenshot } = lastScreenshot(history.slice(0, number));
  const spell = (action: AnyAction | undefined): string =>
    clip(JSON.stringify(action && actionInModelUnits(action, screenshot, points)) ?? '', LONGEST_OLD_RESULT);
  const done = results.map(({ ok, message, edited }, index) => {
    const action = decision.actions[index];
    const said = clip(inModelUnits(message, action, screenshot, points), longest ?? shareOfRoom(step));
    return ok ? `${number}. ${said}` : `${number}. FAILED ${spell(edited ?? action)}: ${said}`;
  });
  const skipped = decision.actions.slice(results.length).map((action) => `${number}. Not run: ${spell(action)}`);
  return [...done, ...skipped].join('\n');
}

function shareOfRoom({ results }: Step): number {
  const long = results.filter(({ message }) => message.length > LONGEST_OLD_RESULT).length;
  return Math.ceil(LONGEST_LAST_RESULTS / Math.max(1, long));
}
