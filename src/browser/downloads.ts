import { mkdir, mkdtemp, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Download as BrowserDownload, CDPSession } from 'playwright-core';
import type { Download } from '../core/action.ts';
import { ignore } from '../core/deadline.ts';
import { causeOf, codeOf, TabwrightError } from '../core/errors.ts';
import type { DownloadInfo } from '../core/observation.ts';
import type { Redactor } from './redactor.ts';

/** A download, from the moment it starts. */
export interface Transfer {
  filename: string;
  /** Resolves when `saved` or `problem` is set. */
  done: Promise<void>;
  saved?: Download;
  problem?: string;
}

/** Saves what the browser receives, under its own name, in a folder that outlives the browser. */
export class Downloads {
  readonly transfers: Transfer[] = [];
  /** By default, a new folder in the system's temporary one. */
  folder: string | undefined;
  maxBytes = 2 ** 30;
  readonly #arriving = new Set<BrowserDownload>();
  readonly #tooLarge = new WeakSet<BrowserDownload>();
  #temporary: Promise<string> | undefined;

  constructor(private readonly redactor: Redactor) {}

  /** Cancels what a tab downloads as soon as it is known to pass the limit. */
  settler(cdp: CDPSession): void {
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

  receive(download: BrowserDownload): void {
    this.#arriving.add(download);
    this.#save(download.suggestedFilename(), download.url(), (file) =>
      download
        .saveAs(file)
        .catch((error) => Promise.reject(this.#tooLarge.has(download) ? this.#refusal() : error))
        .finally(() => this.#arriving.delete(download)),
    );
  }

  keep(name: string, url: string, bytes: Promise<Buffer>): void {
    this.#save(name, url, async (file) => writeFile(file, await bytes));
  }

  #save(name: string, url: string, write: (file: string) => Promise<void>): void {
    // The path is kept in the run, so the file itself must not be named after a secret.
    const transfer: Transfer = { filename: safeName(this.redactor.hide(name)), done: Promise.resolve() };
    const save = async (): Promise<void> => {
      const file = await this.#reserve(transfer.filename);
      try {
        await write(file);
        if ((await stat(file)).size > this.maxBytes) throw this.#refusal();
      } catch (error) {
        await rm(file, { force: true });
        throw error;
      }
      transfer.filename = path.basename(file);
      transfer.saved = { path: file, filename: transfer.filename, url: url.startsWith('data:') ? 'data:' : url };
    };
    transfer.done = save().catch((error) => {
      transfer.problem = causeOf(error);
    });
    this.transfers.push(transfer);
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

function safeName(name: string): string {
  const plain = (name.split(/[\\/]/).at(-1) ?? '').replace(/[\p{C}<>:"|?*]/gu, '_').replace(/^[. ]+|[. ]+$/g, '');
  const { name: stem, ext } = path.parse(plain);
  return plain ? [...stem].slice(0, 60).join('') + ext.slice(0, 12) : 'download';
}

export function describeTransfer({ filename, saved, problem }: Transfer | DownloadInfo): string {
  if (problem) return `The download of "${filename}" failed: ${problem}.`;
  return saved ? `Downloaded "${filename}".` : `Downloading "${filename}".`;
}
