// The files that an extraction reads: the one that it is given, or the PDFs that the page is or embeds.
import type { Transfer } from '../browser/downloads.ts';
import { saveEmbeddedPdfs, saveShownPdf } from '../browser/pdf.ts';
import type { ActionResult } from '../core/action.ts';
import { abortable } from '../core/deadline.ts';
import { ConfigError, isKind, messageOf } from '../core/errors.ts';
import { quote } from '../core/text.ts';
import type { Executor } from '../executor/executor.ts';
import { type FileAccess, findFile, readContent } from '../executor/files.ts';
import { type FileContent, type FileTable, headerIndex, rowLine } from '../files/document.ts';
import { breakLine } from '../files/text-pages.ts';
import { PageText, type TextLine } from './page-text.ts';

export class FileSource {
  readonly #access: FileAccess;
  readonly #given = new Set<Transfer>();
  readonly #transfersBefore: number;

  constructor(
    { session, policy }: Executor,
    private readonly allowsImages: boolean,
    private readonly signal: AbortSignal,
  ) {
    this.#access = { session, policy, signal };
    this.#transfersBefore = session.downloads.transfers.length;
  }

  async read(name: string): Promise<PageText> {
    const file = await findFile(name, this.#access);
    const content = await readContent(file, this.#access);
    if ('image' in content && !this.allowsImages)
      throw new ConfigError(`${quote(file.filename)} is a picture, which no model is shown under vision: 'never'.`);
    return fileText(file.filename, content);
  }

  /** The file that an address gave instead of a page, or the PDF that the tab shows. */
  async inPlaceOfPage(arrival: ActionResult | undefined): Promise<string | undefined> {
    const { session } = this.#access;
    const tab = await session.tab();
    if (tab.dialog) return undefined;
    if (arrival && !arrival.navigated) {
      if (arrival.details?.downloadPending) await session.downloads.finish(this.signal);
      const sent = session.downloads.transfers[this.#transfersBefore];
      if (sent) return nameOf(sent);
    }
    const shown = await abortable(saveShownPdf(await tab.mainFrame(), session.downloads), this.signal);
    return shown && nameOf(shown);
  }

  /** Each is given once. One that cannot be read has no text, and its `doubt` says why. */
  async shownPdfs(): Promise<PageText[]> {
    const { session } = this.#access;
    const { frames } = await session.tab();
    const texts: PageText[] = [];
    for (const pdf of await abortable(saveEmbeddedPdfs(frames.live, session.downloads), this.signal)) {
      if (this.#given.has(pdf)) continue;
      this.#given.add(pdf);
      const unread = (error: unknown): PageText => {
        if (!isKind(error, 'invalid')) throw error;
        return fileText(session.redactor.clean(pdf.filename), { blocks: [], missing: messageOf(error) });
      };
      texts.push(await this.read(nameOf(pdf)).catch(unread));
    }
    return texts;
  }
}

function nameOf({ saved, filename }: Transfer): string {
  return saved?.path ?? filename;
}

/** Its spacing is kept, unlike a page's: in a PDF that is what shows a figure's column. */
function fileText(filename: string, content: FileContent): PageText {
  const page = new PageText({ url: '', title: filename, text: '', elements: [] });
  if ('image' in content) return Object.assign(page, { lines: linesOf('(the picture below)'), picture: content.image });
  const lines = content.blocks.flatMap((block) => (typeof block === 'string' ? linesOf(block) : rowsOf(block)));
  return Object.assign(page, { lines: lines.length ? lines : linesOf('(no text)'), doubt: content.missing });
}

function linesOf(line: string): TextLine[] {
  return breakLine(line).map((text) => ({ cells: [[text]], text, key: text }));
}

/** Titles are not marked as rows, so that the header is what each piece repeats. */
function rowsOf(table: FileTable): TextLine[] {
  const header = headerIndex(table.rows);
  return table.rows.map((cells, index) => {
    const text = rowLine(cells, table);
    return { cells: cells.map((cell) => [cell]), text, key: text, ...(index >= header && { row: true }) };
  });
}
