import { mkdir, mkdtemp, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Download as BrowserDownload, CDPSession } from 'playwright-core';
import type { Download } from '../core/action.ts';
import { abortable, ignore, pause, within } from '../core/deadline.ts';
import { causeOf, codeOf, TabwrightError } from '../core/errors.ts';
import type { DownloadInfo } from '../core/observation.ts';
import { quote } from '../core/text.ts';
import { copyFromBrowser } from './browser-disk.ts';
import type { Redactor } from './redactor.ts';

const TRANSFER_PATIENCE_MS = 120_000;
const POLL_MS = 50;
/** The tab that a file is fetched through may navigate or close meanwhile. */
const COPY_ATTEMPTS = 3;

/** A file that the browser is receiving. `path` is on the browser's disk, and without `saveAs` it is fetched from there. */
export type IncomingDownload = Pick<BrowserDownload, 'url' | 'suggestedFilename' | 'path' | 'cancel'> &
  Partial<Pick<BrowserDownload, 'saveAs'>>;

/** A download, from the moment it starts. */
export interface Transfer {
  filename: string;
  /** Resolves when `saved` or `problem` is set. */
  done: Promise<void>;
  saved?: Download;
  problem?: string;
  /** A result has said how it ended. */
  isTold?: boolean;
}

/** Saves what the browser receives, under its own name, in a folder that outlives the browser. */
export class Downloads {
  readonly transfers: Transfer[] = [];
  /** By default, a new folder in the system's temporary one. */
  folder: string | undefined;
  maxBytes = 2 ** 30;
  /** Hears of each file as it is saved, which may be between two actions. */
  onSaved: ((download: Download) => void) | undefined;
  /** Where the latest run's transfers start, and those that it had before it was resumed. */
  #run: { from: number; earlier: Transfer[] } = { from: 0, earlier: [] };
  /** For each download that was set off and has not begun, whether it may still come. */
  #awaited: Array<() => boolean> = [];
  readonly #arriving = new Set<IncomingDownload>();
  readonly #tooLarge = new WeakSet<IncomingDownload>();
  #temporary: Promise<string> | undefined;

  /** `anyTab` gives the protocol session of an open tab. */
  constructor(
    private readonly redactor: Redactor,
    private readonly anyTab: () => Promise<CDPSession>,
  ) {}

  /** From now on a name means this run's download. A resumed run had `earlier` ones; its transfers start at `from`. */
  beginRun(earlier: Download[], from: number): void {
    const done = Promise.resolve();
    for (const transfer of this.transfers) transfer.isTold = true;
    this.#run = {
      from,
      earlier: earlier.map((saved) => ({ filename: saved.filename, saved, done, isTold: true })),
    };
    this.#awaited = [];
  }

  /** The latest run's transfers, oldest first. */
  get ofRun(): Transfer[] {
    return [...this.#run.earlier, ...this.transfers.slice(this.#run.from)];
  }

  /** The run will not end while a download that has not begun `mayCome`. */
  expect(mayCome: () => boolean): void {
    this.#awaited.push(mayCome);
  }

  /** Waits for the run's downloads to begin, and to end. */
  async finish(signal: AbortSignal): Promise<void> {
    while (this.#awaited.some((mayCome) => mayCome())) await pause(POLL_MS, signal);
    await abortable(within(TRANSFER_PATIENCE_MS, Promise.all(this.ofRun.map(({ done }) => done))), signal);
  }

  /** By its path or its name. A name that this run was sent never means an older file, whose name it could not have. */
  find(name: string): Transfer | undefined {
    const { ofRun } = this;
    const isNamed = ({ filename }: Transfer): boolean => filename === name || this.redactor.clean(filename) === name;
    const exact = [...this.transfers, ...ofRun].find(({ saved }) => saved?.path === name) ?? ofRun.findLast(isNamed);
    if (exact) return exact;
    const renamed = ofRun.filter(({ filename }) => withoutCopyNumber(filename) === withoutCopyNumber(name));
    if (!renamed.length) return this.transfers.findLast(isNamed);
    if (renamed.length === 1 && name === withoutCopyNumber(name)) return renamed[0];
    const names = renamed.slice(-10).map(({ filename }) => quote(this.redactor.clean(filename)));
    throw new TabwrightError(
      'ambiguous',
      `This run did not save a file as ${quote(name)}. It has ${names.join(', ')}.`,
    );
  }

  /** Cancels what a tab downloads as soon as it is known to pass the limit. */
  limitSizeIn(cdp: CDPSession): void {
    const addresses = new Map<string, string>();
    cdp.on('Page.downloadWillBegin', ({ guid, url }) => addresses.set(guid, url));
    cdp.on('Page.downloadProgress', ({ guid, state, totalBytes, receivedBytes }) => {
      const isOver = Math.max(totalBytes, receivedBytes) > this.maxBytes;
      for (const download of isOver ? this.#arriving : []) {
        if (download.url() !== addresses.get(guid)) continue;
        this.#tooLarge.add(download);
        download.cancel().catch(ignore);
      }
      if (state !== 'inProgress') addresses.delete(guid);
    });
  }

  receive(download: IncomingDownload): void {
    this.#awaited = this.#awaited.filter((mayCome) => mayCome()).slice(1);
    this.#arriving.add(download);
    this.#save(download.suggestedFilename(), download.url(), (file) =>
      this.#fetch(download, file)
        .catch((error) => Promise.reject(this.#tooLarge.has(download) ? this.#refusal() : error))
        .finally(() => this.#arriving.delete(download)),
    );
  }

  keep(name: string, url: string, bytes: Uint8Array | Promise<Uint8Array>): Transfer {
    return this.#save(name, url, async (file) => writeFile(file, await bytes));
  }

  #save(name: string, url: string, write: (file: string) => Promise<void>): Transfer {
    // The path is kept in the run, so the file itself must not be named after a secret.
    const transfer: Transfer = { filename: safeName(this.redactor.hide(name)), done: Promise.resolve() };
    const save = async (): Promise<void> => {
      const file = await this.#reserve(transfer.filename);
      try {
        await write(file);
        this.#checkSize((await stat(file)).size);
      } catch (error) {
        await rm(file, { force: true });
        throw error;
      }
      transfer.filename = path.basename(file);
      transfer.saved = { path: file, filename: transfer.filename, url: url.startsWith('data:') ? 'data:' : url };
      this.onSaved?.(transfer.saved);
    };
    transfer.done = save().catch((error) => {
      transfer.problem = causeOf(error);
    });
    this.transfers.push(transfer);
    return transfer;
  }

  async #fetch(download: IncomingDownload, file: string): Promise<void> {
    try {
      if (download.saveAs) return await download.saveAs(file);
    } catch (error) {
      // Over CDP, Playwright looks on this machine for what the browser has saved on its own.
      if (!causeOf(error).includes('ENOENT')) throw error;
    }
    const from = await download.path();
    for (let attempt = 1; ; attempt++) {
      try {
        return await copyFromBrowser(await this.anyTab(), from, file, (bytes) => this.#checkSize(bytes));
      } catch (error) {
        if (error instanceof TabwrightError || attempt === COPY_ATTEMPTS) throw error;
      }
    }
  }

  #checkSize(bytes: number): void {
    if (bytes > this.maxBytes) throw this.#refusal();
  }

  #refusal(): TabwrightError {
    return new TabwrightError('limit', `it is larger than policy.maxDownloadBytes (${this.maxBytes})`);
  }

  /** Claims a name that no file has, so that nothing is overwritten and no link is followed. */
  async #reserve(name: string): Promise<string> {
    if (this.folder) await mkdir(this.folder, { recursive: true });
    else this.#temporary ??= mkdtemp(path.join(tmpdir(), 'tabwright-downloads-'));
    const folder = this.folder ?? (await this.#temporary) ?? '';
    const { name: stem, ext } = path.parse(name);
    for (let copy = 0; ; copy++) {
      const file = path.resolve(folder, copy ? `${stem} (${copy})${ext}` : name);
      try {
        await writeFile(file, '', { flag: 'wx' });
        return file;
      } catch (error) {
        if (codeOf(error) !== 'EEXIST') throw error;
      }
    }
  }
}

/** A second file of one name is saved as `name (1).ext`. */
export function withoutCopyNumber(filename: string): string {
  return filename.replace(/ \(\d+\)(?=\.[^.]*$|$)/, '');
}

function safeName(name: string): string {
  const plain = (name.split(/[\\/]/).at(-1) ?? '').replace(/[\p{C}<>:"|?*]/gu, '_').replace(/^[. ]+|[. ]+$/g, '');
  const { name: stem, ext } = path.parse(plain);
  return plain ? [...stem].slice(0, 60).join('') + ext.slice(0, 12) : 'download';
}

export function describeTransfer({ filename, saved, problem }: Transfer | DownloadInfo): string {
  if (problem) return `The download of "${filename}" failed: ${problem}.`;
  return saved ? `Downloaded "${filename}".` : `Downloading "${filename}".`;
}
