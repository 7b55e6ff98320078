// The commands that only read.
import type { ArgsOf } from '../../actions/commands.ts';
import { saveEmbeddedPdfs, saveShownPdf } from '../../browser/pdf.ts';
import type { Target } from '../../core/action.ts';
import { pause, timeLeft } from '../../core/deadline.ts';
import { isKind, TabwrightError } from '../../core/errors.ts';
import { wordsIn } from '../../core/page-text.ts';
import { fold, hasText, plural, quote } from '../../core/text.ts';
import { costOf } from '../../perception/budget.ts';
import { nameElement, textOf } from '../../perception/element-identity.ts';
import { ElementIds } from '../../perception/element-ids.ts';
import { describeDialog } from '../../perception/header.ts';
import { type Line, linesOf, withIds } from '../../perception/lines.ts';
import { masksOf } from '../../perception/masks.ts';
import { Perception } from '../../perception/perception.ts';
import { renderLine, renderLines } from '../../perception/render.ts';
import { zoomScreenshot } from '../../perception/screenshot.ts';
import { nodesOf, type PageNode } from '../../perception/snapshot.ts';
import type { Located } from '../locate.ts';
import type { CommandOutcome, Handler, Operation } from '../operation.ts';
import { aimAt } from '../pointer.ts';
import { readFilePage } from './files.ts';

const FIND_TOKENS = 1_000;
const READ_TOKENS = 3_000;
const DEFAULT_WAIT_MS = 1_000;
const LONGEST_WAIT_MS = 10_000;
const POLL_MS = 100;
const LAST_LOOK_MS = 2_000;

function show({ session, details }: Operation, lines: Line[]): string {
  const ids = ElementIds.of(session);
  const elements = lines.flatMap((line) => line.nodes).map((node) => ids.show(node));
  details.lines = withIds(lines, elements);
  return renderLines(details.lines);
}

function paginate(lines: Line[], maxTokens: number): Line[][] {
  const pages: Line[][] = [];
  let room = 0;
  for (const line of lines) {
    const cost = costOf(line);
    if (cost > room) {
      pages.push([]);
      room = maxTokens;
    }
    pages.at(-1)?.push(line);
    room -= cost;
  }
  return pages;
}

/** A line as a person reads it, with its controls' names and values in place of their tags. */
function wordsOf({ content }: Line): string {
  return fold(wordsIn(content).join(' ')).replace(/ (?=[.,;:)])/g, '');
}

export const find: Handler<ArgsOf<'find'>> = {
  async run({ text }, operation) {
    const wanted = fold(text);
    const lines = linesOf(await operation.locator.snapshot(), { whole: true });
    const hits = lines.filter(
      (line) => fold(renderLine(line.content)).includes(wanted) || wordsOf(line).includes(wanted),
    );
    if (!hits.length)
      return {
        message: `${quote(text)} is not on the page. If a list loads as it scrolls, use scroll with text.`,
        data: { matches: 0 },
      };
    const [shown = []] = paginate(
      hits.map((line) => ({ ...line, content: { ...line.content, depth: 0 } })),
      FIND_TOKENS,
    );
    const cut = shown.length < hits.length ? `; the first ${shown.length}` : '';
    return {
      message: `${quote(text)} is in ${plural(hits.length, 'line')}${cut}:\n${show(operation, shown)}`,
      data: { matches: hits.length },
    };
  },
};

/** A heading stands for its section: all that follows it, up to the next of its rank. */
function sectionOf(heading: PageNode, lines: Line[]): Line[] {
  const start = lines.findIndex(({ owner }) => owner === heading);
  const end = lines.findIndex(
    ({ owner }, index) => index > start && owner.kind === 'heading' && (owner.level ?? 2) <= (heading.level ?? 2),
  );
  return start < 0 ? [] : lines.slice(start, end < 0 ? undefined : end);
}

export const read: Handler<ArgsOf<'read'>> = {
  async run({ file, page = 1 }, operation) {
    const { located, session, tab } = operation;
    const ownPdf = file ? undefined : await saveShownPdf(await tab.mainFrame(), session.downloads);
    const name = file || (ownPdf?.saved?.path ?? ownPdf?.filename);
    if (name) return readFilePage(name, page, READ_TOKENS, operation);

    const snapshot = await operation.locator.snapshot();
    // They are shown with this result, as any file is that has just arrived.
    if (page === 1 && (!located || located.element.role === 'frame'))
      for (const pdf of await saveEmbeddedPdfs(tab.frames.live, session.downloads)) pdf.isTold = false;
    const keys = located ? await located.frame.call('lineageOf', located.key) : [];
    const nodes = new Map(
      nodesOf(snapshot.root).flatMap((node) => (node.frame === located?.frame ? [[node.key, node] as const] : [])),
    );
    const node = keys.map((key) => nodes.get(key)).find(Boolean) ?? snapshot.root;
    const section = node.kind === 'heading' ? sectionOf(node, linesOf(snapshot, { whole: true })) : [];
    const pages = paginate(section.length ? section : linesOf(snapshot, { whole: true }, node), READ_TOKENS);
    if (page > Math.max(1, pages.length))
      throw new TabwrightError(
        'invalid',
        `There ${pages.length === 1 ? 'is' : 'are'} only ${plural(pages.length, 'page')} to read.`,
      );
    const text = show(operation, pages[page - 1] ?? []);
    const place = pages.length > 1 ? `, page ${page} of ${pages.length}` : '';
    return {
      message: `Text of ${located ? nameElement(located.element) : 'the page'}${place}:\n${text}`,
      data: { page, pages: pages.length },
    };
  },
};

export const screenshot: Handler<ArgsOf<'screenshot'>> = {
  async run(_, operation) {
    const { session, signal, located } = operation;
    if (located) return zoomIn(operation, located);
    const { screenshot: data, dialog, problem } = await new Perception(session).observe({ screenshot: true, signal });
    if (!data)
      throw new TabwrightError('timeout', `No screenshot could be taken. ${dialog ? describeDialog(dialog) : problem}`);
    return { message: `Took a screenshot, ${data.width} by ${data.height}.`, data };
  },
};

/** The picture is not given as `data`, which is where the screenshot is that points are counted in. */
async function zoomIn(operation: Operation, located: Located): Promise<CommandOutcome> {
  const { tab, session, locator, details } = operation;
  const { frame, key, element } = located;
  const name = nameElement(element);
  if (!(await frame.call('isWhollyInView', key))) {
    await operation.begin();
    await frame.call('reveal', key);
    await operation.settle(2);
    details.scrolled = 'into-view';
  }
  // Whatever lies over it would be taken for it.
  await aimAt(operation, located, { evenDisabled: true }).catch((error) => {
    if (!isKind(error, 'not_found')) throw error;
  });
  const snapshot = await locator.snapshot();
  const masks = masksOf(snapshot, session.redactor);
  const picture = await zoomScreenshot(tab, snapshot.viewport, { frame, key, label: name }, masks);
  if (!picture) throw new TabwrightError('not_found', `${name} is not drawn.`);
  const part = (await frame.call('isWhollyInView', key)) ? name : `the part of ${name} that fits in view`;
  return {
    message: `Took a picture of ${part}, at ${Number(picture.scale.toFixed(1))} times its size. Points cannot be given in it.`,
    image: { mediaType: picture.mediaType, data: picture.data },
    changed: details.scrolled !== undefined,
  };
}

export const wait: Handler<ArgsOf<'wait'>> = {
  async run({ text, target, gone = false, ms }, operation) {
    const { signal, tab, batch } = operation;
    const condition = text || target;
    if (!condition && ms !== undefined && batch.isExactPause) {
      await operation.begin();
      await batch.pauseExactly(ms, signal);
      return { message: 'Waited.', changed: false };
    }
    await operation.begin({ compare: true });
    const started = performance.now();
    const until = started + (ms ?? (condition ? LONGEST_WAIT_MS : DEFAULT_WAIT_MS));
    const name = quote(typeof condition === 'string' ? condition : JSON.stringify(condition ?? ''));
    while (!tab.dialog) {
      if (condition && (await isThere(operation, text, target)) !== gone && !tab.dialog)
        return { message: `${name} is ${gone ? 'not ' : ''}on the page.` };
      const left = until - performance.now();
      if (left <= 0 && !(condition && ms === undefined && (await isStillAtWork(operation)))) break;
      await pause(left > 0 ? Math.min(left, POLL_MS) : POLL_MS, signal);
    }
    if (!condition || tab.dialog) return { message: 'Waited.' };
    const waited = ms ?? Math.floor((performance.now() - started) / 1_000) * 1_000;
    throw new TabwrightError(
      'timeout',
      `${name} ${gone ? 'is still on the page after' : 'did not appear within'} ${waited} ms.`,
    );
  },
};

/** A page that shows that it is busy is waited for as long as the action may last. */
async function isStillAtWork({ locator, signal }: Operation): Promise<boolean> {
  return timeLeft(signal) > LAST_LOOK_MS && (await locator.snapshot()).busy;
}

async function isThere({ locator }: Operation, text: string | undefined, target: Target | undefined): Promise<boolean> {
  try {
    if (target) await locator.locate(target);
    return !text || hasText(fold(textOf((await locator.snapshot()).root)), fold(text));
  } catch (error) {
    if (isKind(error, 'not_found', 'stale', 'dialog', 'ambiguous')) return error.kind === 'ambiguous';
    throw error;
  }
}
