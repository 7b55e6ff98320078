import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll } from 'vitest';
import { findBrowser } from '../../src/browser/find-browser.ts';

export const executablePath = findBrowser(undefined, chromium.executablePath(), true);

/** Keeps the browser, and any page that links to the outside, on this machine. */
export const OFFLINE_ARGS = [
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.1',
];

let launched: Promise<Browser> | undefined;
let program = executablePath;

/** The one browser of this worker, which quits with the worker's process. */
export function sharedBrowser() {
  launched ??= chromium.launch({
    executablePath: program,
    args: [...OFFLINE_ARGS, '--site-per-process', '--disable-in-process-stack-traces'],
  });
  return launched;
}

/** For a file that tests what a headless shell lacks, such as the PDF viewer. */
export function useFullBrowser() {
  beforeAll(() => switchTo(findBrowser(undefined, chromium.executablePath())));
  afterAll(() => switchTo(executablePath));
}

async function switchTo(next: string) {
  const closing = launched;
  [launched, program] = [undefined, next];
  await (await closing)?.close();
}

/** Leaves nothing of one file to the next file in the worker. */
export async function resetSharedBrowser() {
  const browser = await launched;
  if (browser?.isConnected()) await Promise.all(browser.contexts().map((context) => context.close()));
  else launched = undefined;
}
