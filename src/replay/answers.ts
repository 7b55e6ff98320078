// A replay never returns last time's answer: it is kept out of the recording, and read again.
import { isDeepStrictEqual } from 'node:util';
import { parseOutput } from '../actions/output.ts';
import { literalPattern } from '../core/literal-pattern.ts';
import { piecesOf } from '../core/page-text.ts';
import { type Performed, performedIn } from '../core/performed.ts';
import type { DecideContext } from '../core/planner.ts';
import type { Run } from '../core/run.ts';
import { clip, fold, hasPhrase } from '../core/text.ts';
import { fence } from '../inference/fence.ts';
import { type Bindings, wordsOf } from './bindings.ts';
import { readingsIn } from './preconditions.ts';
import type { Recording } from './recording.ts';

const ASKS = /\?|^\s*(what|which|who|when|where|how|is|are|does)\b|\b(find|read|tell|report|get|look up|check)\b/i;
/** In characters, for all that is shown of the pages before the last. */
const EARLIER_PAGES = 60_000;

function leavesOf(value: unknown, key = ''): Array<{ key: string; text: string }> {
  if (typeof value === 'string' || typeof value === 'number') return [{ key, text: fold(String(value)) }];
  if (Array.isArray(value)) return value.flatMap((item) => leavesOf(item));
  return Object.entries(value ?? {}).flatMap(([name, item]) => leavesOf(item, name));
}

/** The text that answered a run, which no check may expect to see again. */
export function answersOf(run: Run, bindings: Bindings): string[] {
  const asked = run.output === undefined && ASKS.test(run.goal);
  const texts = asked ? wordsOf(run.message) : leavesOf(run.output).map(({ text }) => text);
  return texts.filter((text) => !bindings.inGoal(text));
}

/** Says that the last script gave the run's output, unless its author wrote the answer into the code. */
export function outputSource(run: Run, performed: Performed[]): Recording['output'] {
  const script = performed.findLast(({ action }) => action.command === 'script');
  const { data } = script?.result ?? {};
  const output = run.steps.at(-1)?.results.at(-1)?.data;
  if (data === undefined || output === undefined || isWrittenOut(data, String(script?.action.code))) return undefined;
  if (isDeepStrictEqual(output, data)) return { from: 'script' };
  const [field] = Object.keys(output ?? {});
  return field && isDeepStrictEqual(output, { [field]: data }) ? { from: 'script', field } : undefined;
}

function isWrittenOut(data: unknown, code: string): boolean {
  const text = fold(code);
  const leaves = leavesOf(data);
  // Only what is returned counts: the same words may rightly be in a target.
  const returned = text.slice(Math.max(0, text.lastIndexOf('return')));
  const isAssigned = ({ key, text: value }: { key: string; text: string }): boolean => {
    const literal = `['"\`]?${literalPattern(value)}['"\`]?\\s*(?:[,;}]|$)`;
    const name = literalPattern(fold(key));
    return (
      key !== '' &&
      (new RegExp(`\\b${name}['"]?\\s*:\\s*${literal}`).test(returned) ||
        new RegExp(`const ${name}\\s*=\\s*${literal}`).test(text))
    );
  };
  const readsPage = /\b(elements|text|tables|links|location|read|find|evaluate)\s*\(/.test(code);
  const counts = /\+\+|\+=|\.length\b/.test(code);
  const isLiteral = (leaf: { text: string }): boolean =>
    hasPhrase(/^[\d.-]+$/.test(leaf.text) ? returned : text, leaf.text);
  return !(readsPage || counts) || leaves.some(isAssigned) || (leaves.length > 0 && leaves.every(isLiteral));
}

/** What the replayed script has just returned, if that is the output and fits its schema. */
export function scriptOutput({ output: source }: Recording, { history = [], output: schema }: DecideContext): unknown {
  const data = performedIn(history).findLast(({ action }) => action.command === 'script')?.result.data;
  if (!source || data === undefined) return undefined;
  const output = source.field ? { [source.field]: data } : data;
  try {
    if (schema) parseOutput(schema, output);
    return output;
  } catch {
    return undefined;
  }
}

/** Asks a planner for the answer alone. It is shown all that the replay passed on its way, and can only read. */
export function readingContext(context: DecideContext): DecideContext {
  const { history = [], observation, notices = [] } = context;
  const seen = new Set(piecesOf(observation).map(({ text }) => text));
  const pages = history.flatMap(({ observation: page }) => {
    const fresh = piecesOf(page).filter(({ text }) => !seen.has(text));
    for (const { text } of fresh) seen.add(text);
    return fresh.length ? page.text : [];
  });
  const earlier = [...pages, ...readingsIn(history)];
  const share = Math.floor(EARLIER_PAGES / earlier.length);
  const shown = fence('history', earlier.map((text) => clip(text, share)).join('\n\n'));
  return {
    ...context,
    commands: ['find', 'read', 'finish'],
    strategy: 'step',
    purpose: 'extraction',
    notices: [
      ...notices,
      ...(earlier.length ? [`What was seen on the way:\n${shown}`] : []),
      'Every step of the task has been done. Finish now, with the output.',
    ],
  };
}
