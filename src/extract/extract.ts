// `agent.extract`: typed data from a page or a file, under the caller's limits, and honest about what it may have missed.
import type { Locator } from 'playwright-core';
import type { z } from 'zod';
import type { ActionResult, AnyAction, Target } from '../core/action.ts';
import { abortable, checkSignal, Deadline, pause } from '../core/deadline.ts';
import { isKind, messageOf, TabwrightError } from '../core/errors.ts';
import type { Observation, Observer } from '../core/observation.ts';
import { linesIn, wordsIn } from '../core/page-text.ts';
import type { Limits } from '../core/run.ts';
import { Meter, type Usage } from '../core/usage.ts';
import type { Executor } from '../executor/executor.ts';
import type { Inference } from '../inference/inference.ts';
import { nameElement } from '../perception/element-identity.ts';
import { describeDialog } from '../perception/header.ts';
import { Perception } from '../perception/perception.ts';
import { withLines } from '../perception/render.ts';
import { Extraction, type ExtractionContext } from './extraction.ts';
import { FileSource } from './file-source.ts';

interface ExtractParts {
  executor: Executor;
  perception: Observer;
  inference: Inference;
}

interface Options {
  url?: string;
  file?: string;
  within?: Target | Locator;
  maxPages?: number;
  limits?: Limits;
  signal?: AbortSignal;
}

const LONGEST_LOAD_MS = 15_000;
const POLL_MS = 200;

/** Whatever stops it, what was gathered is returned as partial if it fits the schema. With nothing that does, it throws. */
export async function extract(
  parts: ExtractParts,
  instruction: string,
  schema: z.ZodType,
  { url, file, within, maxPages = 1, limits = {}, signal }: Options,
): Promise<{ data: unknown; complete: boolean; reason?: string; usage: Usage }> {
  const deadline = Deadline.ofCall(limits.timeoutMs, signal);
  const meter = new Meter(limits);
  try {
    const files = new FileSource(parts.executor, parts.inference.allowsImages, deadline.signal);
    const means = {
      ...meansOf(parts, { limits, within }, deadline, meter),
      shownPdfs: async () => (within ? [] : files.shownPdfs()),
    };
    const extraction = new Extraction(means, instruction, schema);
    const ending = await parts.executor.session
      .drive(async () => {
        const arrival = url ? await means.perform({ command: 'navigate', url }) : undefined;
        const named = file ?? (await files.inPlaceOfPage(arrival));
        return named ? extraction.readFiles([await files.read(named)]) : extraction.run(maxPages, arrival);
      })
      .catch((error: unknown) => {
        if (!(error instanceof TabwrightError) || error.kind === 'config' || !extraction.findings.data) throw error;
        return error;
      });
    const reason = ending instanceof TabwrightError ? ending.message : ending;
    return { data: dataOf(extraction, ending), complete: !reason, ...(reason && { reason }), usage: meter.usage };
  } finally {
    deadline.end();
  }
}

function dataOf({ reader, findings }: Extraction, ending: TabwrightError | string | undefined): unknown {
  try {
    return reader.conclude(findings.data ?? {});
  } catch (cause) {
    if (!isKind(cause, 'invalid')) throw cause;
    if (ending instanceof TabwrightError) throw ending;
    const advice = ending ?? 'Make optional what a page may lack.';
    throw new TabwrightError('validation', `The page did not yield what was asked for. ${messageOf(cause)} ${advice}`, {
      cause,
    });
  }
}

function meansOf(
  { executor, perception, inference }: ExtractParts,
  { limits, within }: Pick<Options, 'within'> & { limits: Limits },
  deadline: Deadline,
  meter: Meter,
): Omit<ExtractionContext, 'shownPdfs'> {
  const { signal } = deadline;
  /** The text of the page while a request that an action caused had no answer. */
  let unanswered: { text?: string } | undefined;
  const everything = { maxTokens: Number.POSITIVE_INFINITY, offsets: true, signal };
  const lookAround = async (): Promise<Observation> =>
    withLines(await abortable(perception.observe(everything), signal));
  // It is found each time, since a page may redraw it, and the next page has its own.
  const lookWithin = async (target: Target | Locator): Promise<Observation> => {
    const part = await executor.locate(target, { timeoutMs: limits.actionTimeoutMs, signal });
    return new Perception(executor.session).observePart(part, everything);
  };
  const look = async (): Promise<Observation> => {
    const page = await (within ? abortable(lookWithin(within), signal) : lookAround());
    if (page.dialog) throw new TabwrightError('dialog', describeDialog(page.dialog));
    if (!unanswered) return page;
    const text = linesIn(page).flatMap(wordsIn).join('\n');
    unanswered.text ??= text;
    if (text === unanswered.text) return { ...page, busy: true };
    unanswered = undefined;
    return page;
  };
  const awaitLoaded = async (first: Observation): Promise<Observation> => {
    const until = performance.now() + (limits.actionTimeoutMs ?? LONGEST_LOAD_MS);
    let page = first;
    while (page.busy && performance.now() < until) {
      await pause(POLL_MS, signal);
      page = await look();
    }
    return page;
  };
  const perform = async (action: AnyAction): Promise<ActionResult> => {
    // A page can talk a model into naming any control as the way to the next page.
    const { risk, element } =
      action.command === 'click' ? await executor.preview(action) : { risk: 'none', element: undefined };
    // A pager is often a button, whose script cannot be judged; `confirm` is still asked about it.
    if (risk !== 'none' && risk !== 'unknown')
      throw new TabwrightError(
        'policy',
        `${element ? nameElement(element) : 'The control'} may lead to more, but extract does not click what has the risk "${risk}".`,
      );
    const offTheClock = deadline.excluding.bind(deadline);
    const result = await executor.execute(action, { signal, timeoutMs: limits.actionTimeoutMs, offTheClock });
    checkSignal(signal);
    if (!result.ok) throw new TabwrightError(result.error?.kind ?? 'unknown', result.message);
    if (result.details?.overdue) unanswered = {};
    return result;
  };
  const scripts = executor.actions.names.includes('script');
  return {
    look,
    ...(within && { lookAround }),
    awaitLoaded,
    perform,
    inference,
    scripts,
    context: { signal, meter, purpose: 'extraction' },
  };
}
