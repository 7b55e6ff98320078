// Logins on disk, in Playwright's storage state format with a version added, so that either can read the other's.
import { randomUUID } from 'node:crypto';
import { access, constants, mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { BrowserContext } from 'playwright-core';
import { z } from 'zod';
import { ignore, within } from '../core/deadline.ts';
import { ConfigError, causeOf, messageOf, TabwrightError } from '../core/errors.ts';
import { describeIssues } from '../core/options.ts';

export type StorageState = Awaited<ReturnType<BrowserContext['storageState']>>;

const VERSION = 1;
const PATIENCE_MS = 30_000;

const stateFile = z.object({
  version: z.literal(VERSION, 'it was written by a newer Tabwright').optional(),
  cookies: z.array(z.looseObject({ name: z.string(), value: z.string() })),
  origins: z.array(z.looseObject({ origin: z.string() })).default([]),
});

/** The state in `file`, if there is one yet. A place that cannot be written is refused now, before a login is lost to it. */
export async function readState(file: string): Promise<StorageState | undefined> {
  try {
    await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
    await access(path.dirname(file), constants.W_OK);
    const { cookies, origins } = stateFile.parse(JSON.parse(await readFile(file, 'utf8')));
    return { cookies, origins } as unknown as StorageState;
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' && syscall === 'open') return undefined;
    // A syntax error quotes the file, cookies and all.
    const cause =
      error instanceof z.ZodError
        ? describeIssues(error)
        : error instanceof SyntaxError
          ? 'not JSON'
          : messageOf(error);
    throw new ConfigError(
      `${file} cannot keep a login (${cause}). It was left as it is; move it away to log in afresh, or name another file.`,
    );
  }
}

/** Replaces `file` in one step, readable only by its owner. If the browser has gone, the last saved state stands. */
export async function saveState(
  file: string,
  context: BrowserContext,
  capture: (context: BrowserContext) => Promise<StorageState>,
): Promise<void> {
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    const state = await within(PATIENCE_MS, capture(context));
    if (!state) throw new Error('a page is not responding');
    await writeFile(draft, JSON.stringify({ version: VERSION, ...state }), { mode: 0o600, flush: true });
    await rename(draft, file);
  } catch (cause) {
    await rm(draft, { force: true }).catch(ignore);
    if (context.isClosed()) return;
    throw new TabwrightError('store', `The login could not be saved to ${file}: ${causeOf(cause)}`, { cause });
  }
}

/** Cookies, local storage and, unless it holds something that cannot be written down, IndexedDB. */
export function wholeState(context: BrowserContext): Promise<StorageState> {
  return context.storageState({ indexedDB: true }).catch(() => context.storageState());
}

/** All that a persistent profile would forget: Chromium drops cookies that have no expiry when it closes. */
export async function sessionCookies(context: BrowserContext): Promise<StorageState> {
  return { cookies: (await context.cookies()).filter(({ expires }) => expires < 0), origins: [] };
}
