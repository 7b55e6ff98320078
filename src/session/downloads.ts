import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Download as BrowserDownload } from 'playwright-core';
import type { Download } from '../core/action.ts';
import { causeOf } from '../core/errors.ts';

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
  #temporary: Promise<string> | undefined;

  receive(download: BrowserDownload): void {
    this.#save(download.suggestedFilename(), download.url(), (file) => download.saveAs(file));
  }

  keep(name: string, url: string, bytes: Promise<Buffer>): void {
    this.#save(name, url, async (file) => writeFile(file, await bytes));
  }

  #save(name: string, url: string, write: (file: string) => Promise<void>): void {
    const transfer: Transfer = { filename: safeName(name), done: Promise.resolve() };
    const save = async (): Promise<void> => {
      const file = await this.#reserve(transfer.filename);
      await write(file).catch(async (error) => {
        await rm(file, { force: true });
        throw error;
      });
      transfer.filename = path.basename(file);
      transfer.saved = { path: file, filename: transfer.filename, url: url.startsWith('data:') ? 'data:' : url };
    };
    transfer.done = save().catch((error) => {
      transfer.problem = causeOf(error);
    });
    this.transfers.push(transfer);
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
        if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
      }
    }
  }
}

function safeName(name: string): string {
  const plain = (name.split(/[\\/]/).at(-1) ?? '').replace(/[\p{C}<>:"|?*]/gu, '_').replace(/^[. ]+|[. ]+$/g, '');
  const { name: stem, ext } = path.parse(plain);
  return plain ? [...stem].slice(0, 60).join('') + ext.slice(0, 12) : 'download';
}

export function describeTransfer({ filename, saved, problem }: Transfer): string {
  if (problem) return `The download of "${filename}" failed: ${problem}.`;
  return saved ? `Downloaded "${filename}".` : `Downloading "${filename}".`;
}
