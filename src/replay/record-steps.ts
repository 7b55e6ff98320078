// Turns each action of a run into a step that can be done on another day, with other values of the variables.
import { dropTargetOf, hasEffect, isCommand, traitsOf } from '../actions/commands.ts';
import type { AnyAction, Target } from '../core/action.ts';
import { TabwrightError } from '../core/errors.ts';
import type { PageElement } from '../core/observation.ts';
import { isElementId, type Performed } from '../core/performed.ts';
import { mapStrings } from '../core/placeholders.ts';
import { addressTemplate } from './addresses.ts';
import type { Bindings } from './bindings.ts';
import { isCode } from './judgements.ts';
import type { RecordedStep } from './recording.ts';
import { readScript, type ScriptReading } from './scripts.ts';
import { type DescribedTarget, describeTarget, matchesOf, nameTarget } from './targets.ts';

/** A step without its inputs and its effect, and what is needed to work those out. */
export interface DraftStep {
  performed: Performed;
  step: RecordedStep;
  element?: PageElement;
  targets: Array<DescribedTarget & { element: PageElement }>;
  script?: ScriptReading;
  /** The variables whose part in it is in doubt. */
  doubts: string[];
}

/** Fields whose words are the command's own, never a variable's. */
const KEYWORDS = ['command', 'code', 'button', 'direction', 'modifiers', 'key'];

export function refuse(reason: string): never {
  throw new TabwrightError('replay', reason);
}

/** Call it for the actions in order, since what one entered bears on how the next is read. `tabs` are in opening order. */
export async function draftStep(performed: Performed, bindings: Bindings, tabs: string[]): Promise<DraftStep> {
  const { action, result, before } = performed;
  const element = result.element ?? before.elements.find(({ id }) => id === action.target);
  const { target, to, ...rest } = action;
  const fields: AnyAction = { ...rest, ...(!element && target && { target }), ...(!result.to && to ? { to } : {}) };
  const tab = hasEffect(action, 'tab') ? tabs.indexOf(String(action.tab)) : -1;
  if (tab >= 0) delete fields.tab;
  else if (hasEffect(action, 'tab')) fields.tab = before.tabs?.find(({ id }) => id === action.tab)?.title ?? action.tab;
  const strays = Object.entries(fields).filter(([name]) => name !== 'text' && name !== 'value');
  if (strays.some(([, value]) => isElementId(value))) refuse(`${action.command} names an element only by its id`);

  const script = isCode(action) ? await readScript(action) : undefined;
  if (script) bindings.carryInCode(String(action.code), script.constants);
  const from = element && describe(element, target, performed, bindings);
  const onto =
    result.to && describe(result.to, isCommand(action, 'drag') ? dropTargetOf(action) : undefined, performed, bindings);
  const step = {
    action: templateOf(fields, bindings),
    target: from?.target,
    to: onto?.target,
    ...(tab >= 0 && { tab }),
  };
  const targets = [from ?? [], onto ?? []].flat();
  return { performed, step, element, targets, script, doubts: bindings.takeDoubts() };
}

function templateOf(action: AnyAction, bindings: Bindings): AnyAction {
  if (isCommand(action, 'navigate')) return { ...action, url: addressTemplate(action.url, bindings) };
  if (isCommand(action, 'press')) bindings.doubt(bindings.tracesIn(bindings.carry(action.key)));
  // Looking for a variable is not acting on it.
  const looks = traitsOf(action).effect === 'read';
  const change = (text: string): string => (looks ? bindings.template(text) : bindings.entered(text));
  const fields = Object.entries(action).map(([name, value]) => [
    name,
    KEYWORDS.includes(name) ? value : mapStrings(value, change),
  ]);
  return Object.fromEntries(fields);
}

function describe(
  element: PageElement,
  given: Target | undefined,
  { action, before, first }: Performed,
  bindings: Bindings,
): DraftStep['targets'][number] {
  const { target, choice } = describeTarget(element, action, before, bindings);
  const isPlace = typeof given === 'object' && !('name' in given);
  const needsPlace = !element.id || !element.name || /^(canvas|slider|video|frame)$/.test(element.role);
  if (isPlace && needsPlace) {
    if ('selector' in given) bindings.carryInCode(given.selector, [given.selector]);
    // A place says nothing of why it was chosen, unless what is there has a name that the user gave.
    const isNamed = choice === 'named' && element.role === 'text';
    if (!isNamed && !('selector' in given)) bindings.doubt(Object.keys(bindings.values));
    return { element, target: { ...target, position: undefined, at: given }, choice: isNamed ? 'named' : 'picked' };
  }
  if (first && !target.position && matchesOf(target, before, bindings.values).length > 1)
    refuse(`nothing tells ${nameTarget(target, bindings.values)} from another like it`);
  return { element, target, choice };
}
