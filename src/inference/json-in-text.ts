// Finds the JSON in a reply, among fences, prose and reasoning. What was cut off is never mended into something valid.
import { jsonrepair } from 'jsonrepair';
import { TabwrightError } from '../core/errors.ts';

/** A longer reply is not read at all. */
export const LONGEST_REPLY = 200_000;
const DEEPEST_NESTING = 64;

/** An object or a list in the text. */
export interface Found {
  value: unknown;
  /** The text between it and the one before. */
  lead: string;
}

/** A reasoning tag, or a bracket that starts JSON rather than an aside such as `[e12 button]` or `{{name}}`. */
const LANDMARK = /<(\/?)(think|thinking|reasoning)>|\{(?=\s*(?:["'“}/]|\w+\s*(?::|$)|$))|\[(?=\s*(?:[{["\]/]|$))/g;
/** A chat template may write the opening tag itself, so that the reply has only the closing one. */
const UNOPENED_REASONING = /^[\s\S]*?\n<\/think>/;

/** Throws an error of kind `invalid` if the reply is too large or stops part of the way through. */
export function jsonIn(reply: string): Found[] {
  if (reply.length > LONGEST_REPLY) throw invalid(`The reply is over ${LONGEST_REPLY} characters. Give a shorter one.`);
  const text = reply.replace(UNOPENED_REASONING, '');
  const landmarks = new RegExp(LANDMARK);
  let found: Found[] = [];
  let after = 0;
  for (let match = landmarks.exec(text); match; match = landmarks.exec(text)) {
    const [, closing, tag] = match;
    if (closing) found = [];
    else if (tag) landmarks.lastIndex = endOfReasoning(text, tag, match.index);
    else {
      const end = endOfValue(text, match.index);
      found.push({ value: parseLeniently(text.slice(match.index, end)), lead: text.slice(after, match.index) });
      landmarks.lastIndex = after = end;
    }
  }
  return found;
}

function endOfReasoning(text: string, tag: string, start: number): number {
  const close = text.indexOf(`</${tag}>`, start);
  if (close < 0) throw invalid(`The reply ends inside <${tag}>. Think less, and give the JSON.`);
  return close + `</${tag}>`.length;
}

function endOfValue(text: string, start: number): number {
  let depth = 0;
  let previous = '';
  for (let at = start; at < text.length; at++) {
    const character = text.charAt(at);
    // Anywhere but at the start of a key or a value, a single quote is an apostrophe.
    if (character === '"' || (character === "'" && '{[,:'.includes(previous))) at = endOfString(text, at);
    else if ('{['.includes(character) && ++depth > DEEPEST_NESTING)
      throw invalid(`The JSON is nested over ${DEEPEST_NESTING} deep.`);
    else if ('}]'.includes(character) && --depth === 0) return at + 1;
    if (character.trim()) previous = character;
  }
  throw invalid('The JSON is not complete: a bracket or a quotation mark is never closed.');
}

function endOfString(text: string, open: number): number {
  let at = open + 1;
  while (at < text.length && text[at] !== text[open]) at += text[at] === '\\' ? 2 : 1;
  return at;
}

function parseLeniently(text: string): unknown {
  for (const mend of [String, jsonrepair]) {
    try {
      return JSON.parse(mend(text));
    } catch {
      // Brackets in prose are not JSON.
    }
  }
  return undefined;
}

function invalid(message: string): TabwrightError {
  return new TabwrightError('invalid', message);
}
