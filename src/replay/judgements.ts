// The strict rule's reading of a step: whether it only carried out what the user wrote, or took a judgement.
import { isCommand, traitsOf } from '../actions/commands.ts';
import type { Action } from '../core/action.ts';
import type { Observation, PageElement } from '../core/observation.ts';
import { placeholdersIn } from '../core/placeholders.ts';
import { splitAddress } from './addresses.ts';
import type { Wording } from './bindings.ts';
import { mayBeDate } from './dates.ts';
import { bareLabel, isField, isTick } from './page-facts.ts';
import { figuresIn, normal, PLACEHOLDER } from './patterns.ts';
import type { RecordedStep, RecordedTarget } from './recording.ts';

/** What a step may have depended on, beyond the text around it. */
export interface Judgement {
  /** On the values of the variables. */
  variables?: boolean;
  /** On anything that had been shown, and its order. */
  everything?: boolean;
  date?: boolean;
}

/** The texts and numbers that an action enters, with their placeholders. */
export function enteredBy(action: Action): string[] {
  if (isCommand(action, 'navigate'))
    return splitAddress(action.url)[1]
      .split(/[/?#&=]/)
      .filter((part) => /\d|\{\{/.test(part));
  if (isCommand(action, 'type') || isCommand(action, 'dialog')) return action.text ? [action.text] : [];
  if (isCommand(action, 'select')) return [action.value].flat();
  if (isCommand(action, 'upload')) return action.files;
  if (isCommand(action, 'save_as')) return leavesOf(action.rows);
  if (traitsOf(action).effect !== 'code' || isCode(action)) return [];
  const { command: _, ...fields } = action;
  return leavesOf(fields);
}

export function isCode(action: Action): action is Action & { code: string } {
  return isCommand(action, 'script') || isCommand(action, 'evaluate');
}

export function leavesOf(value: unknown): string[] {
  if (value === null || value === undefined) return [];
  return typeof value === 'object' ? Object.values(value).flatMap(leavesOf) : [String(value)];
}

/** What an action enters that neither a variable nor the user's words spell out. */
export function derivedIn(action: Action, wording: Wording): string[] {
  return enteredBy(action)
    .flatMap((text) => text.split(PLACEHOLDER))
    .filter((text) => /[\p{L}\p{N}]/u.test(text) && !wording.says(text));
}

/** The text that says which element a target is. */
export function identityTexts({ name, row = [], after = [] }: RecordedTarget): string[] {
  return [name, ...row, ...after].filter((text) => text !== '*' && text !== '#');
}

function hasPlaceholder(texts: string[]): boolean {
  return texts.some((text) => placeholdersIn(text).length > 0);
}

/** A tick or a choice of an option that no variable makes. */
export function isFreeChoice({ action, target }: RecordedStep): boolean {
  if (isCommand(action, 'select')) return !enteredBy(action).every((value) => hasPlaceholder([value]));
  const ticks =
    isCommand(action, 'check') || (target && (isTick(target) || target.role === 'option' || 'on' in target));
  return Boolean(ticks) && !hasPlaceholder(target ? identityTexts(target) : []);
}

/** `picked` are its targets that were one among several, and that neither a variable nor the user's words name. */
export function judgementOf(step: RecordedStep, picked: RecordedTarget[], wording: Wording): Judgement {
  const derived = derivedIn(step.action, wording);
  const { target } = step;
  const isChoice = isFreeChoice(step);
  const ticked = isChoice && target && !isField(target) && !wording.says(bareLabel(target.name)) ? [target] : [];
  // A field is picked for the value that it is to get, and a twin for its place; a link may be what the goal asks for.
  const isByValue = (each: RecordedTarget): boolean =>
    !isField(each) && !each.position && !(each.role === 'link' && wording.echoes(each.name));
  // A bare number in a row is a count; as the name of what was pressed, it may be a day in a calendar.
  const named = [...picked.filter((each) => !isField(each)), ...ticked].flatMap((each) =>
    identityTexts(each).filter((text) => text === each.name || !/^\d+$/.test(text)),
  );
  return {
    variables: isChoice || derived.length > 0 || picked.some(isByValue),
    everything: derived.length + picked.length + ticked.length > 0,
    date: [...derived, ...named].some((text) => !wording.says(text) && mayBeDate(text)),
  };
}

/** Whether the user's words mention a control that the run left alone, which may have been a choice too. */
export function leavesAlone(page: Observation, used: PageElement[], wording: Wording): boolean {
  const usedNames = new Set(used.map(({ name }) => normal(name)));
  return page.elements.some((element) => {
    const { role, name, options } = element;
    if (usedNames.has(normal(name))) return false;
    if (isTick(element) || options) return wording.echoes(name) || wording.says(bareLabel(name));
    return (role === 'button' || isField(element)) && wording.says(bareLabel(name));
  });
}

/** Whether the user's words have a figure that no step enters or aims at, which may be a bound. */
export function hasLooseFigure(steps: RecordedStep[], wording: Wording): boolean {
  const texts = steps.flatMap(({ action, target }) => [...enteredBy(action), ...(target ? identityTexts(target) : [])]);
  const used = texts.flatMap(figuresIn);
  return wording.figures.some((figure) => !used.includes(figure));
}
