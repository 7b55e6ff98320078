// The strict rule's reading of a step: whether it only carried out what the user wrote, or took a judgement.
import { hasEffect, isCommand, traitsOf } from '../actions/commands.ts';
import type { ActionResult, AnyAction, Variables } from '../core/action.ts';
import type { Observation, PageElement } from '../core/observation.ts';
import { piecesOf } from '../core/page-text.ts';
import type { Performed } from '../core/performed.ts';
import { placeholdersIn } from '../core/placeholders.ts';
import { splitAddress } from './addresses.ts';
import type { Wording } from './bindings.ts';
import { mayBeDate } from './dates.ts';
import { bareLabel, isField, isTick } from './page-facts.ts';
import { figuresIn, normal, PLACEHOLDER, says } from './patterns.ts';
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
export function enteredBy(action: AnyAction): string[] {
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

export function isCode(action: AnyAction): action is AnyAction & { code: string } {
  return isCommand(action, 'script') || isCommand(action, 'evaluate');
}

export function leavesOf(value: unknown): string[] {
  if (value === null || value === undefined) return [];
  return typeof value === 'object' ? Object.values(value).flatMap(leavesOf) : [String(value)];
}

/** What an action enters that neither a variable nor the user's words spell out. */
export function derivedIn(action: AnyAction, wording: Wording): string[] {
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
  // How far or how often is as much a value as one that is typed.
  const isMeasured = step.action.by !== undefined || Number(step.action.times) > 1;
  // A bare number in a row is a count; as the name of what was pressed, it may be a day in a calendar.
  const named = [...picked.filter((each) => !isField(each)), ...ticked].flatMap((each) =>
    identityTexts(each).filter((text) => text === each.name || !/^\d+$/.test(text)),
  );
  return {
    variables: isChoice || isMeasured || derived.length > 0 || picked.some(isByValue),
    everything: derived.length + picked.length + ticked.length > 0,
    date: [...derived, ...named].some((text) => !wording.says(text) && mayBeDate(text)),
  };
}

/** The other controls of its role that stand in one run with it, with no text between. */
export function neighboursOf({ id, role, name }: PageElement, page: Observation): PageElement[] {
  const pieces = piecesOf(page);
  const at = pieces.findIndex((piece) => piece.id === id);
  const ids = at < 0 ? [] : [pieces[at - 1]?.id, pieces[at + 1]?.id];
  return page.elements.filter((each) => ids.includes(each.id) && each.role === role && each.name !== name);
}

/**
 * Whether a button that the user's words do not name was pressed as one value among its neighbours: it sent nothing and
 * led nowhere, or the page then had its name as text.
 */
export function picksValue({ action, result, before, after }: Performed, wording: Wording): boolean {
  const { element } = result;
  if (!element || !isCommand(action, 'click') || element.role === 'link' || isField(element)) return false;
  if (wording.says(element.name) || !neighboursOf(element, before).length) return false;
  const mentions = (page: Observation): number =>
    piecesOf(page).filter(({ id, text }) => !id && says(text, element.name)).length;
  const known = new Set(before.elements.map(({ id }) => id));
  const leadsOn = result.navigated || after?.elements.some(({ id }) => !known.has(id));
  return result.submitted ? after !== undefined && mentions(after) > mentions(before) : !leadsOn;
}

/** The variables that may have said how often a key or a control was pressed, counting from 0 or from 1. */
export function countedBy(performed: Performed[], variables: Variables): string[] {
  const presses = new Map<string, number>();
  for (const { action, result } of performed.filter((each) => hasEffect(each.action, 'press'))) {
    const what = `${action.key} ${result.element?.id}`;
    presses.set(what, (presses.get(what) ?? 0) + Number(action.times ?? 1));
  }
  const counts = [...presses.values()].flatMap((count) => (count > 1 ? [count, count + 1] : []));
  return Object.keys(variables).filter((name) => counts.includes(Number(variables[name])));
}

/** The names of the controls that an action used. Enter that submits a form presses the form's button. */
export function controlsUsedBy({ element, to, details, script }: ActionResult): string[] {
  const inner = script?.actions.flatMap(({ result }) => controlsUsedBy(result)) ?? [];
  return [element?.name ?? [], to?.name ?? [], details?.submitter ?? [], inner].flat();
}

/** Whether the user's words mention a control that the run left alone, which may have been a choice too. */
export function leavesAlone(page: Observation, used: string[], wording: Wording): boolean {
  const usedNames = new Set(used.map(normal));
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
