// Reads a reply as models really write one. Each function throws an error of kind `invalid` that says what to change.
import type { z } from 'zod';
import type { ActionSpace } from '../actions/action-space.ts';
import { parseOutput } from '../actions/output.ts';
import { isRecord, splitCommand } from '../actions/repair.ts';
import { messageOf, TabwrightError } from '../core/errors.ts';
import type { Decision } from '../core/step.ts';
import { parseBasis } from './basis.ts';
import { type Found, jsonIn } from './json-in-text.ts';

const FORM = 'Reply with JSON only, such as {"actions":[{"command":"click","target":"<id>"}]}.';

export function parseDecision(reply: string, actions: ActionSpace, output?: z.ZodType): Decision {
  const json = theDecision(jsonIn(reply));
  const proposed = actionsIn(json);
  if (!proposed.length)
    throw new TabwrightError('invalid', `The reply has no action; use finish if there is nothing left to do. ${FORM}`);

  const parsed = proposed.map((input, index) => {
    try {
      const action = actions.parse(input);
      if (output && action.command === 'finish' && action.status === 'succeeded') parseOutput(output, action.output);
      return action;
    } catch (error) {
      throw new TabwrightError('invalid', `${proposed.length > 1 ? `Action ${index + 1}: ` : ''}${messageOf(error)}`);
    }
  });
  const note = isRecord(json) && typeof json.note === 'string' ? json.note.trim() : '';
  const basis = isRecord(json) ? parseBasis(json.basis) : undefined;
  return { actions: parsed, ...(note && { note }), ...(basis && { basis }) };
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
