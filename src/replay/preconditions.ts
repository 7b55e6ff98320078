// A planner may have taken a value from the page, or picked one thing out of many. Doing the same again is right only
// while the page still says the same.
import type { Action } from '../core/action.ts';
import type { Observation } from '../core/observation.ts';
import { piecesOf } from '../core/page-text.ts';
import type { Performed } from '../core/performed.ts';
import type { DecideContext } from '../core/planner.ts';
import type { Step } from '../core/step.ts';
import { fold, hasPhrase, quote } from '../core/text.ts';
import { splitAddress } from './addresses.ts';
import { type Bindings, literalsOf } from './bindings.ts';
import { masked, matcher } from './patterns.ts';
import { digestOf, type Precondition, type RecordedStep } from './recording.ts';

/** Words that make the right row depend on all the others. */
const COMPARES =
  /\b((cheap|dear|low|high|lat|new|old|earli|larg|small|bigg|near|clos|long|short|fast|few|soon)est|best|worst|most|least|top|all|every|each|(first|last)(?! (name|week|month|quarter|year)))\b/i;
const LEAD = 40;

/** What `step` went by. `earlier` are the run's steps before its own, and `entered` the values that those gave. */
export function premiseOf(
  step: RecordedStep,
  { before, first, script }: Performed,
  { goal, earlier, entered, bindings }: { goal: string; earlier: Step[]; entered: Set<string>; bindings: Bindings },
): Precondition | undefined {
  const premise: Precondition = {};
  const values = valuesIn(step.action).filter((value) => !bindings.inGoal(value) && !entered.has(value));
  const lines = values.length ? linesSeen(earlier, before) : [];
  for (const value of values) {
    entered.add(value);
    const line = lines.findLast((each) => hasPhrase(each, value));
    const end = (line?.lastIndexOf(value) ?? 0) + value.length;
    if (line) premise.copied = [...(premise.copied ?? []), leadingTo(line.slice(0, end), value.length)];
    else if (step.action.command === 'type' && /^-?[\d.,]+$/.test(value)) premise.figures = figuresIn(before);
  }
  // Which value was taken may have depended on any of the variables.
  if (premise.copied || premise.figures) bindings.fix();

  const { target } = step;
  const isChoice = target && (target.row || (target.role === 'link' && !bindings.inGoal(target.name)));
  if (first && (script || (isChoice && COMPARES.test(goal)))) premise.choices = choicesIn(before);
  if (step.action.command === 'dialog' && before.dialog && first)
    premise.dialog = masked(bindings.template(before.dialog.message));
  return Object.keys(premise).length ? premise : undefined;
}

/** Why the premise no longer holds, if it does not. */
export function premiseFault(
  { premise = {} }: RecordedStep,
  { observation, history = [], variables }: DecideContext,
): string | undefined {
  const lines = premise.copied ? linesSeen(history, observation) : [];
  const lost = premise.copied?.find((text) => !lines.some((line) => hasPhrase(line, text)));
  if (lost) return `its value was copied from ${quote(lost)}, which the page no longer says`;
  if (premise.figures && premise.figures !== figuresIn(observation))
    return 'its value was worked out from figures on the page, which have changed';
  if (premise.choices && premise.choices !== choicesIn(observation))
    return 'it was chosen from a list that has changed since';
  if (premise.dialog === undefined) return undefined;
  const { dialog } = observation;
  if (!dialog) return 'no dialog is open';
  return matcher(premise.dialog, variables)(dialog.message)
    ? undefined
    : `the dialog now says ${quote(dialog.message)}`;
}

/** What an action enters that is not a variable: each stretch of text, and the references and figures within it. */
function valuesIn({ command, ...fields }: Action): string[] {
  if (/^(script|evaluate|press|wait|find|read|scroll|switch_tab|close_tab|click|upload)$/.test(command)) return [];
  const given = command === 'navigate' ? [splitAddress(String(fields.url))[1]] : Object.values(fields).flat();
  const literals = given.flatMap((value) => (typeof value === 'string' ? literalsOf(value).map(fold) : []));
  const references = literals.flatMap((text) => text.split(' ').filter((word) => /\d/.test(word)));
  return [...new Set(command === 'navigate' ? references : [...literals, ...references])].filter((value) =>
    /[\p{L}\p{N}]/u.test(value),
  );
}

/** The value with a few whole words before it, which are usually its label. */
function leadingTo(text: string, length: number): string {
  const cut = text.length - length - LEAD;
  const space = text.indexOf(' ', cut);
  return cut <= 0 ? text : text.slice(space >= 0 && space < text.length - length ? space + 1 : -length);
}

/** Each line that the planner has been shown, less the options that it could choose from. */
function linesSeen(earlier: Step[], now: Observation): string[] {
  const read = readingsIn(earlier).flatMap((message) => message.replace(/\[e\d+ /g, '[').split('\n'));
  const shown = [...earlier.map(({ observation }) => observation), now].flatMap((page) => {
    const lines: string[][] = [];
    for (const { line, text, role } of piecesOf(page))
      if (/^(text|heading|link|clickable)$/.test(role)) lines[line] = [...(lines[line] ?? []), text];
    return [
      ...lines.flatMap((pieces) => pieces.join(' ')),
      ...page.elements.flatMap(({ name, value, href, options }) =>
        href ? `${name} ${href}` : value && !options ? `${name} ${value}` : [],
      ),
      page.dialog?.message ?? '',
    ];
  });
  return [...read, ...shown].map(fold);
}

/** What the run's reading commands, scripts and own actions came back with. */
export function readingsIn(steps: Step[]): string[] {
  return steps.flatMap(({ decision, results }) =>
    results.flatMap(({ ok, data, message }, index) =>
      ok && data !== undefined && !/^(screenshot|finish)$/.test(decision.actions[index]?.command ?? '') ? message : [],
    ),
  );
}

function figuresIn(page: Observation): string {
  const figures = piecesOf(page).flatMap(({ text }) => text.match(/\d+/g) ?? []);
  return digestOf(figures.join());
}

function choicesIn({ elements }: Observation): string {
  const choices = elements.flatMap(({ role, name, row }) => (row || role === 'link' ? `${name}\n${row}` : []));
  return digestOf(choices.join('\n'));
}
