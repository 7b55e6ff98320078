// The commands that read and write files.
import path from 'node:path';
import type { ArgsOf } from '../../actions/commands.ts';
import { checkSignal } from '../../core/deadline.ts';
import { TabwrightError } from '../../core/errors.ts';
import { plural, quote } from '../../core/text.ts';
import { textPages } from '../../files/text-pages.ts';
import { fileAccessOf, findFile, readContent } from '../files.ts';
import type { CommandOutcome, Handler, Operation } from '../operation.ts';

/** `read` with a file. */
export async function readFilePage(
  name: string,
  page: number,
  maxTokens: number,
  operation: Operation,
): Promise<CommandOutcome> {
  const fileAccess = fileAccessOf(operation);
  const file = await findFile(name, fileAccess);
  const { filename } = file;
  // Its first lines would only repeat this.
  for (const transfer of operation.session.downloads.transfers) transfer.isTold ||= transfer.saved?.path === file.path;
  const content = await readContent(file, fileAccess);
  if ('image' in content)
    return { message: `${quote(filename)} is a picture.`, ...content, files: [{ filename, text: '' }] };

  const pages = [...textPages(content, maxTokens)];
  if (page > Math.max(1, pages.length))
    throw new TabwrightError('invalid', `${quote(filename)} has only ${plural(pages.length, 'page')} to read.`);
  const text = pages[page - 1]?.join('\n') ?? '';
  const place = pages.length > 1 ? `, page ${page} of ${pages.length}` : '';
  return {
    message: [`Text of ${quote(filename)}${place}:`, text, content.missing].filter(Boolean).join('\n'),
    data: { page, pages: pages.length },
    files: [{ filename, text }],
  };
}

export const saveAs: Handler<ArgsOf<'save_as'>> = {
  async run({ file, rows }, operation) {
    const { session, tab, signal } = operation;
    const bytes = rows ? await tableFile(file, session.redactor.hide(rows)) : await pagePdf(file, operation);
    checkSignal(signal);
    const transfer = session.downloads.keep(file, tab.page.url(), bytes);
    // The file is this command's own doing, and the model knows what it holds.
    transfer.isTold = true;
    await transfer.done;
    if (!transfer.saved) throw new TabwrightError('invalid', `${quote(file)} could not be saved: ${transfer.problem}.`);
    const what = rows ? plural(rows.length, 'row') : 'the page';
    return { message: `Saved ${what} as ${quote(transfer.filename)}.`, changed: false };
  },
};

async function tableFile(file: string, rows: NonNullable<ArgsOf<'save_as'>['rows']>): Promise<Uint8Array> {
  const extension = path.extname(file).toLowerCase();
  if (extension !== '.csv' && extension !== '.xlsx')
    throw new TabwrightError('invalid', 'Rows are saved under a name that ends in .csv or .xlsx.');
  const width = rows[0]?.length ?? 0;
  const uneven = rows.findIndex(({ length }) => length !== width);
  if (uneven >= 0)
    throw new TabwrightError(
      'invalid',
      `Row ${uneven + 1} does not have the ${plural(width, 'cell')} of the first. Give "" for an empty cell.`,
    );
  const { csvFile, xlsxFile } = await import('../../files/write-table.ts');
  return extension === '.csv' ? csvFile(rows) : xlsxFile(rows);
}

async function pagePdf(file: string, { tab }: Operation): Promise<Uint8Array> {
  if (path.extname(file).toLowerCase() !== '.pdf')
    throw new TabwrightError('invalid', 'The page is saved under a name that ends in .pdf. For a table, give rows.');
  return tab.guard(tab.page.pdf({ printBackground: true, preferCSSPageSize: true }), Number.POSITIVE_INFINITY);
}
