// Records and replays the calls that only read: a claim, and an extraction.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { toJsonSchema } from '../../actions/json-schema.ts';
import { parseOutput } from '../../actions/output.ts';
import { isRecord } from '../../actions/repair.ts';
import type { AgentParts, Extracted, ExtractOptions } from '../../agent/options.ts';
import type { Session } from '../../browser/session.ts';
import type { Variables } from '../../core/action.ts';
import { pause } from '../../core/deadline.ts';
import { isKind, TabwrightError } from '../../core/errors.ts';
import { isWithheld, placeholdersIn } from '../../core/placeholders.ts';
import type { DecideContext } from '../../core/planner.ts';
import type { Decision } from '../../core/step.ts';
import { clip, hasPhrase, quote } from '../../core/text.ts';
import { Meter } from '../../core/usage.ts';
import type { Executor } from '../../executor/executor.ts';
import { isLocator } from '../../executor/locator-targets.ts';
import { QUERIES } from '../../executor/script/queries.ts';
import { FileSource } from '../../extract/file-source.ts';
import { fence } from '../../inference/fence.ts';
import type { Inference } from '../../inference/inference.ts';
import { leavesOf } from '../../replay/judgements.ts';
import { type PageData, readPage, readVerdict, runPageScript, writePageScript } from './page-script.ts';
import type { SavedCall } from './recording-file.ts';

type SavedScript = Extract<SavedCall, { script: string[] }>;

interface ExtractionTask {
  instruction: string;
  schema: z.ZodType;
  options: ExtractOptions;
  /** Has the model read the page. */
  extracting(): Promise<Extracted>;
}

const POLL_MS = 100;
const LONGEST_ANSWER = 8_000;
const LONGEST_SHOWN = 600;
/** A shorter value may be in a script by chance, as an index is. */
const SHORTEST_COPIED = 3;

const listEnd = z.object({ next: z.unknown(), doubt: z.string(), unshown: z.string() }).partial();

export function recordClaim(
  inference: Inference,
  claim: string,
  page: PageData,
  variables: Variables = {},
): Promise<SavedCall> {
  const named = placeholdersIn(claim).filter((name) => name in variables && !isWithheld(name, variables[name]));
  const faultIn = async (code: string): Promise<string | undefined> => {
    const unused = named.find((name) => !code.includes('variables') || !hasPhrase(code, name));
    return unused && `It does not use variables.${unused}, which will have other values.`;
  };
  const request = `Return true if this claim holds, and false if it does not. It holds now.\nThe claim: ${claim}`;
  const task = { request, page, variables, expected: true, read: readVerdict, faultIn };
  return writePageScript(inference, task, { purpose: 'verification' });
}

/** Like one of Playwright's assertions, it waits for the page to make it true. */
export async function replayClaim(
  session: Session,
  { script }: SavedScript,
  { variables, signal }: DecideContext,
  waitMs: number,
): Promise<Decision> {
  const verdictOn = async (page: PageData): Promise<boolean> =>
    readVerdict(await runPageScript(script.join('\n'), page, variables, signal));
  const { answer, page } = await poll(
    () => readPage(session),
    verdictOn,
    (holds) => holds,
    { waitMs, signal },
  );
  const denial = `Its saved check returned false:\n${script.join('\n')}\nThe page says: ${quote(String(page.text), LONGEST_SHOWN)}`;
  const finish = answer
    ? { status: 'succeeded', message: 'Its saved check returned true.' }
    : { status: 'failed', message: denial };
  return { actions: [{ command: 'finish', ...finish }], source: 'replay' };
}

/**
 * Opens `url` if there is one, and lets the page finish loading. Returns the server's status, if that is an error, and
 * the file that came in place of a page, if one did.
 */
export async function arrive(
  { executor, perception }: AgentParts,
  url: string | undefined,
  waitMs: number,
  signal: AbortSignal | undefined,
): Promise<{ errorStatus?: number; file?: string }> {
  const files = new FileSource(executor, false, signal ?? new AbortController().signal);
  const result = url ? await executor.execute({ command: 'navigate', url }, { signal, opening: true }) : undefined;
  if (result?.error) throw new TabwrightError(result.error.kind, result.message);
  const until = performance.now() + waitMs;
  while ((await perception.observe({ signal })).busy && performance.now() < until) await pause(POLL_MS, signal);
  return { errorStatus: result?.details?.errorStatus, file: result && (await files.inPlaceOfPage(result)) };
}

/** The names and descriptions in a JSON Schema. The rest of it may be written otherwise after an upgrade. */
export function fieldsIn(schema: unknown): string[] {
  if (typeof schema !== 'object' || !schema) return [];
  const { properties, description } = Object(schema);
  const own = [
    ...(isRecord(properties) ? Object.keys(properties) : []),
    ...(typeof description === 'string' ? [description] : []),
  ];
  return [...own, ...Object.values(schema).flatMap(fieldsIn)].sort();
}

/** `within`, as text. */
export function partOf(within: ExtractOptions['within']): string {
  return isLocator(within) ? String(within) : JSON.stringify(within);
}

/** The part is found each time, since a page may redraw it. */
async function readWithin(executor: Executor, { within, limits, signal }: ExtractOptions): Promise<PageData> {
  const part = within ? await executor.locate(within, { timeoutMs: limits?.actionTimeoutMs, signal }) : undefined;
  return readPage(executor.session, part);
}

/** The script has to find the data on the page as it was before the model scrolled or turned it, as a replay will. */
export async function recordExtraction(
  executor: Executor,
  inference: Inference,
  { instruction, schema, options, extracting }: ExtractionTask,
): Promise<{ extracted: Extracted; recorded: SavedCall }> {
  if (options.file !== undefined) return { extracted: await extracting(), recorded: { needsModel: 'it reads a file' } };
  const page = await readWithin(executor, options);
  const extracted = await extracting();
  const { data, reason, usage } = extracted;
  const request = [
    `Return this, as JSON of the schema ${JSON.stringify(toJsonSchema(schema))}: ${instruction}`,
    'If page does not hold all of the answer, say so as a judgement. The answer now is:',
    fence('history', clip(JSON.stringify(data) ?? 'null', LONGEST_ANSWER)),
  ].join('\n');
  const faultIn = async (code: string): Promise<string | undefined> => {
    const isCopied = (leaf: string): boolean =>
      leaf.length >= SHORTEST_COPIED &&
      !/^(true|false)$/.test(leaf) &&
      hasPhrase(code, leaf) &&
      !hasPhrase(instruction, leaf);
    const copied = leavesOf(data).find(isCopied);
    return copied && `It has ${quote(copied)} written in it. Read that from the page.`;
  };
  const task = { request, page, expected: data, read: (json: unknown) => parseOutput(schema, json), faultIn };
  const context = { signal: options.signal, meter: new Meter(options.limits, usage), purpose: 'extraction' as const };
  const written = await writePageScript(inference, task, context);
  if ('needsModel' in written) return { extracted, recorded: written };
  const listGoesOn = (await signOfMore(executor.session, data)) !== undefined;
  return { extracted, recorded: { ...written, ...(reason && { reason }), ...(listGoesOn && { listGoesOn }) } };
}

export async function replayExtraction(
  executor: Executor,
  saved: SavedScript,
  schema: z.ZodType,
  options: ExtractOptions & { waitMs: number },
): Promise<Extracted> {
  if (options.file !== undefined) throw new TabwrightError('replay', 'It was recorded on a page, and this is a file.');
  const dataOn = async (page: PageData): Promise<unknown> =>
    parseOutput(schema, await runPageScript(saved.script.join('\n'), page, undefined, options.signal));
  // A list that is empty may be about to arrive.
  const isFilled = (data: unknown): boolean => leavesOf(data).length > 0;
  const { answer: data } = await poll(() => readWithin(executor, options), dataOn, isFilled, options);
  const sign = saved.listGoesOn ? undefined : await signOfMore(executor.session, data);
  const reason = sign ?? saved.reason ?? (isFilled(data) ? undefined : 'The saved script found nothing on the page.');
  return { data, complete: !reason, ...(reason && { reason }), usage: new Meter().usage };
}

/** What suggests that the list in `data`, if it has one, is longer than the page shows. */
async function signOfMore(session: Session, data: unknown): Promise<string | undefined> {
  const rows = [data, ...(isRecord(data) ? Object.values(data) : [])].find(Array.isArray);
  if (!rows) return undefined;
  const { next, doubt, unshown } = listEnd.parse(await QUERIES.pager?.(session, { rows, vouched: true }));
  return next ? 'The list has a further page, which it did not have when it was recorded.' : (unshown ?? doubt);
}

/** Reads the page until its answer will do or time is up. A script may throw on a page that is not ready yet. */
async function poll<T>(
  read: () => Promise<PageData>,
  answerOn: (page: PageData) => Promise<T>,
  willDo: (answer: T) => boolean,
  { waitMs, signal }: { waitMs: number; signal?: AbortSignal },
): Promise<{ answer: T; page: PageData }> {
  const until = performance.now() + waitMs;
  let last: { page: PageData; answering: Promise<T> } | undefined;
  for (; ; await pause(POLL_MS, signal)) {
    const isLast = performance.now() >= until;
    try {
      const page = await read();
      if (!last || !isDeepStrictEqual(page, last.page)) last = { page, answering: answerOn(page) };
      const answer = await last.answering;
      if (isLast || willDo(answer)) return { answer, page };
    } catch (error) {
      if (isLast || !isKind(error, 'script', 'invalid', 'stale', 'not_found')) throw error;
    }
  }
}
