// Reads a decision out of a reply as models really write one.
import { jsonrepair } from 'jsonrepair';
import type { z } from 'zod';
import type { ActionSpace } from '../actions/action-space.ts';
import { isRecord } from '../actions/normalise.ts';
import { parseOutput } from '../actions/output.ts';
import { messageOf, TabwrightError } from '../core/errors.ts';
import type { Decision } from '../core/step.ts';

const FORM = 'Reply with JSON only, such as {"actions":[{"command":"click","target":"e12"}]}.';

/** Throws an error of kind `invalid` whose message tells the model what to change. */
export function parseDecision(reply: string, actions: ActionSpace, output?: z.ZodType): Decision {
  const json = jsonValuesIn(reply).findLast((value) => (Array.isArray(value) ? value.some(isRecord) : isRecord(value)));
  if (json === undefined) throw new TabwrightError('invalid', `The reply has no complete JSON. ${FORM}`);
  const listed = isRecord(json) ? (json.actions ?? (isRecord(json.action) ? json.action : json)) : json;
  const proposed: unknown[] = [listed].flat();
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
  return { actions: parsed, ...(note && { note }) };
}

/** Each balanced object or list in the text. One that never closes was cut off, and is not mended into something valid. */
export function jsonValuesIn(reply: string): unknown[] {
  const text = reply.replace(/^\s*<think>[\s\S]*?(<\/think>|$)/, '');
  const values: unknown[] = [];
  let depth = 0;
  let start = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (depth && character === '"') at = endOfString(text, at);
    else if (character === '{' || character === '[') start = depth++ ? start : at;
    else if (depth && (character === '}' || character === ']') && --depth === 0)
      values.push(...parseLeniently(text.slice(start, at + 1)));
  }
  return depth ? [] : values;
}

function endOfString(text: string, open: number): number {
  let at = open + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at;
}

function parseLeniently(text: string): unknown[] {
  for (const mend of [String, jsonrepair]) {
    try {
      return [JSON.parse(mend(text))];
    } catch {
      // Brackets in prose are not JSON.
    }
  }
  return [];
}
