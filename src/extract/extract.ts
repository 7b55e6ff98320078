// `agent.extract`: typed data from a page or a file, under the caller's limits, and honest about what it may have missed.
import type { z } from 'zod';
import type { Action, ActionResult } from '../core/action.ts';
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
  { url, file, maxPages = 1, limits = {}, signal }: Options,
): Promise<{ data: unknown; complete: boolean; reason?: string; usage: Usage }> {
  const expired = (): TabwrightError =>
    new TabwrightError(
      'limit',
      `Stopped at the limit of ${limits.timeoutMs} ms. Raise limits.timeoutMs to allow more.`,
    );
  const deadline = new Deadline(limits.timeoutMs, expired, signal);
  const meter = new Meter(limits);
  try {
    const files = new FileSource(parts.executor, parts.inference.allowsImages, deadline.signal);
    const means = { ...meansOf(parts, limits, deadline, meter), shownPdfs: () => files.shownPdfs() };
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
  limits: Limits,
  deadline: Deadline,
  meter: Meter,
): Omit<ExtractionContext, 'shownPdfs'> {
  const { signal } = deadline;
  /** The text of the page while a request that an action caused had no answer. */
  let unanswered: { text?: string } | undefined;
  const look = async (): Promise<Observation> => {
    const observing = perception.observe({ maxTokens: Number.POSITIVE_INFINITY, offsets: true, signal });
    const page = withLines(await abortable(observing, signal));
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
  const perform = async (action: Action): Promise<ActionResult> => {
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
  return { look, awaitLoaded, perform, inference, scripts, context: { signal, meter, purpose: 'extraction' } };
}
