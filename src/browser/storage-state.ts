// Logins on disk, in Playwright's storage state format with a version added, so that either can read the other's.

import { randomUUID } from 'node:crypto';
import { access, constants, mkdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import type { BrowserContext } from 'playwright-core';
import { z } from 'zod';
import { ignore, pause, within } from '../core/deadline.ts';
import { ConfigError, causeOf, codeOf, messageOf, TabwrightError } from '../core/errors.ts';
import { describeIssues } from '../core/options.ts';
import { type Logins, mergeLogins } from './merge-logins.ts';

export type StorageState = Awaited<ReturnType<BrowserContext['storageState']>>;

const VERSION = 1;
const PATIENCE_MS = 30_000;
const LOCK_POLL_MS = 20;
/** A lock this old belongs to a process that died while saving. */
const ABANDONED_MS = 10_000;
const NO_LOGINS: Logins = { cookies: [], origins: [] };

const stateFile = z.object({
  version: z.literal(VERSION, 'it was written by a newer Tabwright').optional(),
  /** When a session that saved it was last used, in milliseconds since 1970. */
  usedAt: z.number().optional(),
  cookies: z.array(z.looseObject({ name: z.string(), value: z.string() })),
  origins: z.array(z.looseObject({ origin: z.string() })).default([]),
}) as z.ZodType as z.ZodType<Logins & { usedAt?: number }>;

/** One session's use of a file of logins, which other sessions and processes may be using too. */
export class LoginFile {
  readonly #inTurn = pLimit(1);
  /** What the session started with, or had when it last saved. */
  #base: Logins;

  /** A place that cannot be written is refused now, before a login is lost to it. */
  static async open(file: string): Promise<LoginFile> {
    try {
      await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
      await access(path.dirname(file), constants.W_OK);
      return new LoginFile(file, (await read(file))?.logins);
    } catch (error) {
      throw new ConfigError(
        `${file} cannot keep a login (${messageOf(error)}). It was left as it is; move it away to log in afresh, or name another file.`,
      );
    }
  }

  private constructor(
    private readonly file: string,
    /** What the file held, if there was one. */
    readonly initial: StorageState | undefined,
  ) {
    this.#base = initial ?? NO_LOGINS;
  }

  /**
   * Adds what the session has changed to what the file holds now. `usedAt` is when the session was last worked with,
   * which decides between two changes to one cookie. If the browser has gone, the last saved state stands.
   */
  save(
    context: BrowserContext,
    capture: (context: BrowserContext) => Promise<StorageState>,
    usedAt: number,
  ): Promise<void> {
    return this.#inTurn(async () => {
      try {
        const ours = await within(PATIENCE_MS, capture(context));
        if (!ours) throw new Error('a page is not responding');
        await whileLocked(this.file, () => this.#merge(ours, usedAt));
        this.#base = ours;
      } catch (cause) {
        if (context.isClosed()) return;
        throw new TabwrightError('store', `The login could not be saved to ${this.file}: ${causeOf(cause)}`, { cause });
      }
    });
  }

  async #merge(ours: Logins, usedAt: number): Promise<void> {
    const saved = await read(this.file);
    if (!saved) return replace(this.file, { usedAt, ...ours });
    const merged = mergeLogins({ base: this.#base, ours, theirs: saved.logins }, usedAt >= saved.usedAt);
    if (isDeepStrictEqual(merged, saved.logins)) return;
    await replace(this.file, { usedAt: Math.max(usedAt, saved.usedAt), ...merged });
  }
}

async function read(file: string): Promise<{ logins: Logins; usedAt: number } | undefined> {
  try {
    const { cookies, origins, usedAt } = stateFile.parse(JSON.parse(await readFile(file, 'utf8')));
    return { logins: { cookies, origins }, usedAt: usedAt ?? Math.floor((await stat(file)).mtimeMs) };
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    if (error instanceof z.ZodError) throw new Error(describeIssues(error));
    // A syntax error quotes the file, cookies and all.
    throw error instanceof SyntaxError ? new Error('not JSON') : error;
  }
}

/** In one step, and readable only by its owner. */
async function replace(file: string, state: Logins & { usedAt: number }): Promise<void> {
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    await writeFile(draft, JSON.stringify({ version: VERSION, ...state }), { mode: 0o600, flush: true });
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true }).catch(ignore);
  }
}

/** Keeps another session from saving between this one's read and its write. */
async function whileLocked(file: string, work: () => Promise<void>): Promise<void> {
  const lock = `${file}.lock`;
  for (;;) {
    try {
      await writeFile(lock, '', { flag: 'wx' });
      break;
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
    const held = await stat(lock).catch(ignore);
    if (held && Math.abs(Date.now() - held.mtimeMs) > ABANDONED_MS) await rm(lock, { force: true });
    else await pause(LOCK_POLL_MS);
  }
  await work().finally(() => rm(lock, { force: true }));
}

/** Cookies, local storage and, unless it holds something that cannot be written down, IndexedDB. */
export function wholeState(context: BrowserContext): Promise<StorageState> {
  return context.storageState({ indexedDB: true }).catch(() => context.storageState());
}

/** All that a persistent profile would forget: Chromium drops cookies that have no expiry when it closes. */
export async function sessionCookies(context: BrowserContext): Promise<StorageState> {
  return { cookies: (await context.cookies()).filter(({ expires }) => expires < 0), origins: [] };
}
