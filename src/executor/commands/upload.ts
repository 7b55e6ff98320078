import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import type { FileChooser } from 'playwright-core';
import type { ArgsOf } from '../../actions/commands.ts';
import { lookUpInBrowser } from '../../browser/browser-disk.ts';
import type { SentFile } from '../../browser/in-page/drop-files.ts';
import { checkSignal, within } from '../../core/deadline.ts';
import { TabwrightError } from '../../core/errors.ts';
import { quote } from '../../core/text.ts';
import { nameElement } from '../../perception/element-identity.ts';
import { checkSecretsIn, fileAccessOf, pathToUpload } from '../files.ts';
import type { Handler, Operation } from '../operation.ts';
import { aimAt, clickOn } from '../pointer.ts';

const CHOOSER_PATIENCE_MS = 5_000;
const NO_CHOOSER_MS = 300;
/** As Playwright allows through a file chooser. */
const MOST_SENT_MB = 50;

export const upload: Handler<ArgsOf<'upload'>> = {
  suits: ({ states }) => states?.includes('file') === true,

  async run({ files }, operation) {
    const { target, tab } = operation;
    const name = nameElement(target.element);
    const paths = await Promise.all(files.map((file) => pathToUpload(file, fileAccessOf(operation))));
    const origin = await target.frame.call('documentOrigin');
    for (const file of paths) await checkSecretsIn(file, origin, operation);
    const names = paths.map((file) => quote(path.basename(file))).join(', ');
    const { activity } = await operation.begin({ compare: true });

    const chooser = await openChooser(operation);
    activity.openedFileChooser = false;
    checkSignal(operation.signal);
    if (!chooser) {
      if (await drop(operation, paths)) return { message: `Dropped ${names} on ${name}.` };
      throw new TabwrightError(
        'invalid',
        `${name} was clicked, but it opens no file chooser and takes no dropped file.`,
      );
    }
    if (paths.length > 1 && !chooser.isMultiple())
      throw new TabwrightError('invalid', `${name} takes one file at a time.`);
    await tab.guard(chooser.setFiles(paths));
    await operation.settle(2);
    return { message: `Attached ${names} through ${name}.` };
  },
};

/** The click is what tells which of a page's hidden file inputs belongs to this button. */
async function openChooser(operation: Operation): Promise<FileChooser | undefined> {
  const { page } = operation.tab;
  let onChooser!: (chooser: FileChooser) => void;
  const opened = new Promise<FileChooser>((resolve) => {
    onChooser = resolve;
  });
  page.on('filechooser', onChooser);
  try {
    await clickOn(operation, operation.target);
    await operation.settle();
    return await within(operation.settler?.activity.openedFileChooser ? CHOOSER_PATIENCE_MS : NO_CHOOSER_MS, opened);
  } finally {
    page.off('filechooser', onChooser);
  }
}

async function drop(operation: Operation, files: string[]): Promise<boolean> {
  const { tab, target } = operation;
  // A file that the page does not take would be opened in place of the page.
  if (operation.navigated || !(await target.frame.call('takesDrops', target.key))) return false;
  const cdp = await tab.cdp();
  const sent = await filesToSend(operation, files);
  const point = await aimAt(operation, target);
  checkSignal(operation.signal);
  if (sent) await target.frame.call('dropFiles', target.key, sent);
  else
    for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
      checkSignal(operation.signal);
      await tab.guard(
        cdp.send('Input.dispatchDragEvent', { type, ...point, data: { items: [], files, dragOperationsMask: 1 } }),
      );
    }
  operation.details.dropped = true;
  await operation.settle(2);
  return true;
}

/** The files with their bytes, unless the browser can read them itself. Given only a path, a remote one drops an empty file. */
async function filesToSend({ tab }: Operation, paths: string[]): Promise<SentFile[] | undefined> {
  const cdp = await tab.cdp();
  const lookUp = async (file: string) => ({ file, stats: await stat(file), ...(await lookUpInBrowser(cdp, file)) });
  const found = await tab.guard(Promise.all(paths.map(lookUp)));
  if (found.every(({ isShared }) => isShared)) return undefined;
  if (found.reduce((sum, { stats }) => sum + stats.size, 0) > MOST_SENT_MB * 2 ** 20)
    throw new TabwrightError('invalid', `A remote browser can be sent at most ${MOST_SENT_MB} MB of files at once.`);
  return Promise.all(
    found.map(async ({ file, type, stats }) => ({
      name: path.basename(file),
      type,
      lastModified: Math.round(stats.mtimeMs),
      data: await readFile(file, 'base64'),
    })),
  );
}
