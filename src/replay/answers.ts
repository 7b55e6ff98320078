// An answer is given again only while all that it rested on is the same, and an output is always read again.
import { isDeepStrictEqual } from 'node:util';
import { isCommand } from '../actions/commands.ts';
import { parseOutput } from '../actions/output.ts';
import type { Observation } from '../core/observation.ts';
import { performedIn } from '../core/performed.ts';
import type { DecideContext } from '../core/planner.ts';
import type { Run } from '../core/run.ts';
import type { Basis } from '../core/step.ts';
import { clip } from '../core/text.ts';
import { fence } from '../inference/fence.ts';
import type { Bindings } from './bindings.ts';
import { PageFacts } from './page-facts.ts';
import { figuresIn, isTelling, masked, wordsOf } from './patterns.ts';
import { everythingIn, pickValues, textsOf } from './record-inputs.ts';
import type { Recording } from './recording.ts';
import { isWrittenOut, type ScriptReading } from './scripts.ts';
import { Seen } from './seen.ts';

const QUESTION_MARK = /[?？؟](?![\w=])/;
/** In characters, for all that is shown of the pages before the last. */
const EARLIER_PAGES = 60_000;

/**
 * The run's message with what it rested on, if it told of what had been seen. Under the strict rule it did if it has
 * words from a page or a figure of its own.
 */
export function answerOf(
  { goal, message, steps }: Run,
  basis: Basis | undefined,
  seen: Seen,
  bindings: Bindings,
  day: string,
): Recording['answer'] {
  const { source, recordedStep } = steps.at(-1)?.decision ?? {};
  if (source === 'replay' && recordedStep === undefined) return undefined;
  const template = bindings.shown(message);
  const whole = {
    message: template,
    inputs: {
      ...everythingIn(seen, bindings),
      variables: pickValues(seen.variables, Object.keys(seen.variables)),
      picture: seen.hasPicture || undefined,
    },
  };
  if (basis?.answer || QUESTION_MARK.test(goal)) return { ...whole, inputs: { ...whole.inputs, day } };
  if (basis) return undefined;

  const words = bindings.wording.unexplained(template).filter(isTelling);
  const has = (text: string, some: string[]): boolean => wordsOf(text).some((word) => some.includes(word));
  const sources = seen.facts.facts.filter(({ text }) => has(text, words));
  const elsewhere = words.filter((word) => !sources.some(({ text }) => has(text, [word])));
  const earlier = [...seen.results, ...seen.earlierPages.flatMap(({ facts }) => facts.map(({ text }) => text))];
  if (elsewhere.some((word) => /\d/.test(word)) || earlier.some((text) => has(text, elsewhere))) return whole;
  if (!sources.length) return undefined;
  // A run that sent nothing was there to look, and words of the model's own may sum up anything that it saw.
  const hasSent = performedIn(steps).some(({ result }) => result.submitted === 'yes' || result.downloads?.length);
  const isOwn = (word: string): boolean => !sources.some(({ text }) => has(text, [word]));
  if (!hasSent && bindings.wording.unexplained(template).some(isOwn)) return whole;
  const shows = textsOf(seen.facts, sources, bindings).map((text) => masked(text, figuresIn(message)));
  return { message: template, inputs: { shows, variables: pickValues(seen.variables, bindings.tracesIn(template)) } };
}

/** Says that the last script gave the run's output, unless its author wrote the answer into the code. */
export function outputSource(run: Run, data: unknown, script: ScriptReading | undefined): Recording['output'] {
  const output = run.steps.at(-1)?.results.at(-1)?.data;
  if (!script || data === undefined || output === undefined || isWrittenOut(data, script)) return undefined;
  if (isDeepStrictEqual(output, data)) return { from: 'script' };
  const [field] = Object.keys(output ?? {});
  return field && isDeepStrictEqual(output, { [field]: data }) ? { from: 'script', field } : undefined;
}

/** What the replayed script has just returned, if that is the output and fits its schema. */
export function scriptOutput({ output: source }: Recording, { history = [], output: schema }: DecideContext): unknown {
  const data = performedIn(history).findLast(({ action }) => isCommand(action, 'script'))?.result.data;
  if (!source || data === undefined) return undefined;
  const output = source.field ? { [source.field]: data } : data;
  try {
    if (schema) parseOutput(schema, output);
    return output;
  } catch {
    return undefined;
  }
}

/** Asks a planner for the answer alone. It is shown all that the replay passed on its way, and can only read. `doubt` says how the end is not as recorded. */
export function readingContext(context: DecideContext, doubt?: string): DecideContext {
  const { history = [], observation, notices = [] } = context;
  const linesOf = (page: Observation): string[] => PageFacts.of(page).everything.map(({ text }) => text);
  const known = new Set(linesOf(observation));
  // As plain text, with no header and no ids, so that none is taken for the page that is open.
  const pages = history.flatMap(({ observation: page }) => {
    const lines = linesOf(page);
    if (lines.every((line) => known.has(line))) return [];
    for (const line of lines) known.add(line);
    return [`Earlier, at ${page.url}`, ...lines].join('\n');
  });
  const earlier = [...pages, ...new Seen(observation, history).results];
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
      ...(doubt
        ? [`The page is not as it was last time. If the task failed, say so.\n${fence('history', doubt)}`]
        : []),
      `Every step of the task has been done. Finish now, with the ${context.output ? 'output' : 'answer'}.`,
    ],
  };
}
