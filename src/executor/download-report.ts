// What a result says of downloads: their first lines, those that ended since the last action, and those still to begin.
import { describeTransfer, type Transfer } from '../browser/downloads.ts';
import type { ActionResult, FileExcerpt } from '../core/action.ts';
import { Deadline, ignore } from '../core/deadline.ts';
import { TabwrightError } from '../core/errors.ts';
import { clip, quote } from '../core/text.ts';
import { textPages } from '../files/text-pages.ts';
import { type FileAccess, fileAccessOf, readContent } from './files.ts';
import type { Operation } from './operation.ts';

const MOST_FILES = 3;
const PREVIEW_TOKENS = 250;
const LONGEST_PREVIEW = 1_500;
const PREVIEW_MS = 5_000;
const LATE_START_MS = 30_000;
/** How long a file may take to begin once a timer has asked for it. */
const AFTER_TIMER_MS = 3_000;
/** Words can only make a run wait longer. */
const FILE_WORDS =
  /download|export|\b(pdf|csv|xlsx?|excel|zip)\b|herunterladen|télécharg|descarg|scaric|baixar|ダウンロード|下载/i;

export async function withDownloadReport(result: ActionResult, operation: Operation): Promise<ActionResult> {
  // The message of such a command is the model's own answer or question.
  if (operation.context.traits.effect === 'speak') return result;
  const { downloads, redactor } = operation.session;
  const isPending = expectLateDownload(result, operation);
  const ended = downloads.transfers.filter(({ isTold, saved, problem }) => !isTold && (saved ?? problem));
  if (!isPending && !ended.length) return result;

  const late = ended.filter((transfer) => !operation.transfers.includes(transfer));
  const notes = late.map((transfer) => redactor.clean(describeTransfer(transfer)));
  if (isPending) notes.push('A download was asked for and has not begun; wait for it, and do not ask again.');
  const { paragraphs, excerpts } = await previewFiles(ended, fileAccessOf(operation));
  const message = [[result.message, ...notes].join(' '), ...paragraphs].join('\n');
  return {
    ...result,
    message,
    ...(excerpts.length > 0 && { files: [...(result.files ?? []), ...excerpts] }),
    ...(isPending && { details: { ...result.details, downloadPending: true } }),
  };
}

/** Keeps the run open for a file that the action may have set off. Says whether the page is known to have asked for one. */
function expectLateDownload({ ok, element }: ActionResult, { session, settler, transfers }: Operation): boolean {
  if (!ok || !settler) return false;
  const { missed, overdue } = settler.activity;
  const expectFor = (ms: number, isOpen = () => true): void => {
    const until = performance.now() + ms;
    session.downloads.expect(() => performance.now() < until && isOpen());
  };
  const tabs = session.tabs.length;
  // A new tab is not reported until its server has answered, be it with a page or with a file.
  if (missed) expectFor(LATE_START_MS, () => missed === 'download' || session.tabs.length <= tabs);
  else if (!transfers.length && FILE_WORDS.test(element?.name ?? '')) {
    if (overdue) expectFor(LATE_START_MS);
    else if (settler.laterMs) expectFor(Math.min(LATE_START_MS, settler.laterMs + AFTER_TIMER_MS));
  }
  return missed === 'download';
}

/** `paragraphs` go at the end of a result's message. A file that cannot be read quickly has none, and fails nothing. */
export async function previewFiles(
  transfers: Transfer[],
  access: FileAccess,
): Promise<{ paragraphs: string[]; excerpts: FileExcerpt[] }> {
  const deadline = new Deadline(PREVIEW_MS, () => new TabwrightError('timeout', 'No preview.'), access.signal);
  const paragraphs: string[] = [];
  const excerpts: FileExcerpt[] = [];
  for (const transfer of transfers) transfer.isTold = true;
  for (const file of transfers.flatMap(({ saved }) => saved ?? []).slice(0, MOST_FILES)) {
    const filename = access.session.redactor.clean(file.filename);
    const content = await readContent({ ...file, filename }, { ...access, signal: deadline.signal }).catch(ignore);
    if (!content) continue;
    const readOn = `use read with file ${quote(filename, 200)}`;
    if ('image' in content) {
      paragraphs.push(`${quote(filename)} is a picture; ${readOn} to see it.`);
      continue;
    }
    const [first = [], second] = textPages(content, PREVIEW_TOKENS);
    const text = clip(first.join('\n'), LONGEST_PREVIEW);
    const isWhole = !second && text === first.join('\n');
    const heading = `${quote(filename)} ${isWhole ? 'holds' : `starts as below; ${readOn} for all of it`}:`;
    paragraphs.push(
      [text && heading, text, content.missing].filter(Boolean).join('\n') || `${quote(filename)} is empty.`,
    );
    excerpts.push({ filename, text });
  }
  deadline.end();
  return { paragraphs, excerpts };
}
