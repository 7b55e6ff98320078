// Retells a run so far in a bounded number of tokens, however long it has been.
import type { Action } from '../core/action.ts';
import type { Step } from '../core/step.ts';
import { clip, plural } from '../core/text.ts';
import { estimateTokens } from '../core/tokens.ts';
import { isPoint } from './points.ts';

const MOST_STEPS = 10;
/** For the steps before the last. */
const RECENT_TOKENS = 1_200;
/** For the notes and the user's answers from steps that are no longer told. */
const MEMORY_TOKENS = 250;
const LONGEST_OLD_RESULT = 240;
/** In characters, shared by the results of the last step. It holds a page of `read`. */
const LONGEST_LAST_RESULTS = 24_000;
const LONGEST_NOTE = 1_000;

/** What was done, one line per action. Only the last step's results are given at length, and never an image. */
export function describeHistory(history: Step[]): string {
  const last = history.at(-1);
  if (!last) return '';
  const from = Math.max(0, history.length - MOST_STEPS);
  const before = history.slice(from, -1).map((step, index) => describeStep(step, from + index + 1, LONGEST_OLD_RESULT));
  const recent = latestWithin(RECENT_TOKENS, before);
  const untold = history.slice(0, history.length - 1 - recent.length);
  const long = last.results.filter(({ message }) => message.length > LONGEST_OLD_RESULT).length;
  return [
    ...(untold.length ? [`(${plural(untold.length, 'earlier step')})`] : []),
    ...remember(untold, MEMORY_TOKENS),
    ...recent,
    describeStep(last, history.length, Math.ceil(LONGEST_LAST_RESULTS / Math.max(1, long))),
  ].join('\n');
}

/** What cannot be read off the page again. The user's answers come before the model's own notes. */
function remember(steps: Step[], tokens: number): string[] {
  const answered = steps.flatMap(({ decision, results }, index) =>
    results.flatMap(({ ok, message }, position) => {
      const { command, question } = decision.actions[position] ?? { command: '' };
      return ok && command === 'ask_user'
        ? [`${index + 1}. ${clip(String(question), 80)} ${clip(message, LONGEST_OLD_RESULT)}`]
        : [];
    }),
  );
  const answers = latestWithin(tokens, answered);
  const notes = steps.flatMap(({ decision }, index) => noteOf(decision, index + 1));
  return [...answers, ...latestWithin(tokens - estimateTokens(answers.join('\n')), notes)];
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

function describeStep({ observation, decision, results }: Step, number: number, longest: number): string {
  const done = results.map(({ ok, message }, index) => {
    const action = decision.actions[index];
    const said = clip(inImagePixels(message, action, observation?.screenshot?.scale), longest);
    return ok
      ? `${number}. ${said}`
      : `${number}. FAILED ${clip(JSON.stringify(action) ?? '', LONGEST_OLD_RESULT)}: ${said}`;
  });
  const skipped = decision.actions.slice(results.length).map(({ command }) => command);
  return [
    ...done,
    ...(skipped.length ? [`${number}. Not run: ${skipped.join(', ')}.`] : []),
    ...noteOf(decision, number),
  ].join('\n');
}

function noteOf({ note }: Step['decision'], number: number): string[] {
  return note ? [`${number}. Note: ${clip(note, LONGEST_NOTE)}`] : [];
}

/** A result names a point in CSS pixels, but the model chose it in those of a scaled screenshot. */
export function inImagePixels(message: string, action: Action | undefined, scale = 1): string {
  return [action?.target, action?.to].filter(isPoint).reduce((text, { x, y }) => {
    const at = (factor: number): string => `(${Math.round(x * factor)}, ${Math.round(y * factor)})`;
    return text.replace(at(1), at(scale));
  }, message);
}
