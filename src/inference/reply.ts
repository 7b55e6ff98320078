// Reads a reply as models really write one. Each function throws an error of kind `invalid` that says what to change.
import type { z } from 'zod';
import type { ActionSpace } from '../actions/action-space.ts';
import { isCommand } from '../actions/commands.ts';
import { parseOutput } from '../actions/output.ts';
import { isRecord, splitCommand } from '../actions/repair.ts';
import type { AnyAction } from '../core/action.ts';
import { messageOf, TabwrightError } from '../core/errors.ts';
import { asData } from '../core/placeholders.ts';
import type { Decision, Step } from '../core/step.ts';
import { parseBasis } from './basis.ts';
import { type Found, jsonIn } from './json-in-text.ts';
import { aimInViewport, isSameView, lastScreenshot, pointsIn } from './points.ts';
import type { StepQuestion } from './step-question.ts';

const FORM = 'Reply with JSON only, such as {"actions":[{"command":"click","target":"<id>"}]}.';
const REMARKS = ['note', 'replaceNotes', 'basis', 'outputFromScript'];

/** As much of a step's question as its reply is held to. */
type ReplyTerms = Pick<StepQuestion, 'actions'> & Partial<StepQuestion>;

/** The decision in a reply's text. */
export function parseDecision(reply: string, question: ReplyTerms): Decision {
  return decisionOf(theDecision(jsonIn(reply)), question);
}

/** The decision that `{ actions, note, … }` stands for, with its points in the viewport. */
export function decisionOf(json: unknown, question: ReplyTerms): Decision {
  const proposed = actionsIn(json);
  if (!proposed.length)
    throw new TabwrightError('invalid', `The reply has no action; use finish if there is nothing left to do. ${FORM}`);

  const actions: AnyAction[] = [];
  for (const [index, input] of proposed.slice(0, question.maxActions).entries()) {
    // Its output is to be the value of a script that has yet to run, so it has to be given again.
    if (wantsScriptValue(input) && actions.some((action) => isCommand(action, 'script'))) break;
    try {
      actions.push(actionOf(input, question));
    } catch (error) {
      throw new TabwrightError('invalid', `${proposed.length > 1 ? `Action ${index + 1}: ` : ''}${messageOf(error)}`);
    }
  }
  const fields = isRecord(json) ? json : {};
  const note = typeof fields.note === 'string' ? fields.note.trim() : '';
  const replacesNotes = note && fields.replaceNotes === true && question.mayReplaceNotes;
  const basis = parseBasis(fields.basis);
  return { actions, ...(note && { note }), ...(replacesNotes && { replacesNotes }), ...(basis && { basis }) };
}

function actionOf(input: unknown, question: ReplyTerms): AnyAction {
  const { actions, output, history = [], variables } = question;
  const action = actions.parse(withoutRemarks(input, actions));
  if (isCommand(action, 'finish') && action.status === 'succeeded') {
    const value = wantsScriptValue(input) ? lastScriptValue(history) : action.output;
    if (output) parseOutput(output, value);
    if (wantsScriptValue(input)) action.output = asData(value, variables);
  }
  return aimed(action, question);
}

/** A bare action may carry the fields of a whole reply. */
function withoutRemarks(input: unknown, actions: ActionSpace): unknown {
  if (!isRecord(input)) return input;
  const own = actions.get(splitCommand(input, actions.names).command ?? '')?.schema.shape ?? {};
  return Object.fromEntries(Object.entries(input).filter(([name]) => !REMARKS.includes(name) || name in own));
}

/** Points are in the latest screenshot, for as long as the view stays as it was. Before any, they are CSS pixels. */
function aimed(action: AnyAction, { history = [], observation, shown, points }: ReplyTerms): AnyAction {
  if (shown) return aimInViewport(action, shown, points);
  const { screenshot, at } = lastScreenshot(history);
  if (!screenshot) return action;
  if (pointsIn(action).length && !isSameView(history.slice(at), observation))
    throw new TabwrightError('invalid', 'The view has moved since the last screenshot. Use an id, or take another.');
  return aimInViewport(action, screenshot, points);
}

function wantsScriptValue(input: unknown): boolean {
  return isRecord(input) && input.outputFromScript === true;
}

function lastScriptValue(history: Step[]): unknown {
  const result = history.flatMap(({ results }) => results).findLast(({ script }) => script);
  if (result?.ok && result.data !== undefined) return result.data;
  throw new TabwrightError('invalid', 'outputFromScript needs the last script to have returned a value.');
}

/** The last object in a reply, checked against `schema`. */
export function parseAnswer<Schema extends z.ZodObject>(reply: string, schema: Schema): z.output<Schema> {
  const json = jsonIn(reply).findLast(({ value }) => isRecord(value));
  if (!json) throw new TabwrightError('invalid', 'The reply has no JSON object. Reply with JSON only.');
  return parseOutput(schema, json.value);
}

/** Prose may quote JSON, from the page or as an example, so a choice between two decisions is never guessed. */
function theDecision(found: Found[]): unknown {
  const candidates = found.filter(({ value }) => isEnvelope(value) || actionsIn(value).some(namesCommand));
  const [first, ...others] = candidates;
  if (!first) {
    const object = found.findLast(({ value }) => [value].flat().some(isRecord));
    if (!object) throw new TabwrightError('invalid', `The reply has no JSON action. ${FORM}`);
    return object.value;
  }
  // Bare actions, one after another, are a list without its brackets.
  const adjoining = found.length > 1 && found.slice(1).every(({ lead }) => /^[\s,]*$/.test(lead));
  if (adjoining && found.every(({ value }) => !isEnvelope(value))) return found.flatMap(({ value }) => value ?? null);
  if (others.every(({ value }) => JSON.stringify(value) === JSON.stringify(first.value))) return first.value;
  const [fenced, ...alsoFenced] = candidates.filter(({ lead }) => /```(json)?$/i.test(lead.trimEnd()));
  if (fenced && !alsoFenced.length && isEnvelope(fenced.value)) return fenced.value;
  throw new TabwrightError('invalid', `The reply has ${candidates.length} answers; give one. ${FORM}`);
}

function isEnvelope(json: unknown): boolean {
  return isRecord(json) && 'actions' in json;
}

function namesCommand(input: unknown): boolean {
  return isRecord(input) && splitCommand(input, []).command !== undefined;
}

function actionsIn(json: unknown): unknown[] {
  if (!isRecord(json)) return [json].flat();
  return [json.actions ?? (typeof json.action === 'object' ? json.action : json)].flat();
}
