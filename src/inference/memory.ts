// What a model cannot read off the page again: its own notes, and what the user answered.
import { isCommand } from '../actions/commands.ts';
import type { Step } from '../core/step.ts';
import { estimateTokens } from '../core/tokens.ts';

/** The room for notes. One that does not fit is left out of the prompt, and the model is told. */
const NOTE_TOKENS = 8_000;
/** From here on the model is asked to shorten them. */
const CROWDED_TOKENS = 7_000;

interface Note {
  /** From 1. */
  step: number;
  text: string;
}

/** Every note since the model last replaced them. */
export function notesIn(steps: Step[]): Note[] {
  const from = steps.findLastIndex(({ decision }) => decision.replacesNotes);
  return steps.flatMap(({ decision: { note } }, index) =>
    note && index >= from ? { step: index + 1, text: note } : [],
  );
}

/** The earliest notes have first claim on the room. A note is kept whole or not at all. */
function sortNotes(steps: Step[]): { kept: Note[]; leftOut: Note[]; tokens: number } {
  const [kept, leftOut]: [Note[], Note[]] = [[], []];
  let tokens = 0;
  for (const note of notesIn(steps)) {
    const size = estimateTokens(note.text);
    if (tokens + size > NOTE_TOKENS) {
      leftOut.push(note);
    } else {
      kept.push(note);
      tokens += size;
    }
  }
  return { kept, leftOut, tokens };
}

/** One line for each note that is kept. */
export function describeNotes(steps: Step[]): string[] {
  return sortNotes(steps).kept.map(({ step, text }) => `${step}. Note: ${text}`);
}

/** One line for each question that the user answered. */
export function describeAnswers(steps: Step[]): string[] {
  return steps.flatMap(({ decision, results }, index) =>
    results.flatMap(({ ok, message }, position) => {
      const action = decision.actions[position];
      return ok && isCommand(action, 'ask_user') ? `${index + 1}. ${action.question} ${message}` : [];
    }),
  );
}

/** What the model must be told of its notes, once their room is nearly gone. Only then may it replace them. */
export function notesWarning(steps: Step[]): string | undefined {
  const { leftOut, tokens } = sortNotes(steps);
  const last = leftOut.at(-1);
  if (!last && tokens < CROWDED_TOKENS) return undefined;
  const others = leftOut.length > 1 ? `, like ${leftOut.length - 1} before it` : '';
  const loss = last ? ` The note of step ${last.step} did not fit and is NOT kept${others}.` : '';
  return `Your notes take ${tokens} of the ${NOTE_TOKENS} tokens that are kept.${loss} To make room, write one shorter note with all that still matters, and set replaceNotes to true.`;
}
