import { type Browser, chromium } from 'playwright-core';
import { findBrowser } from '../../src/browser/find-browser.ts';

export const executablePath = findBrowser(undefined, chromium.executablePath(), true);

/** Keeps the browser, and any page that links to the outside, on this machine. */
export const OFFLINE_ARGS = [
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.1',
];

let launched: Promise<Browser> | undefined;
let program = executablePath;

/** For a file that tests what a headless shell lacks, such as the PDF viewer. */
export function useFullBrowser() {
  program = findBrowser(undefined, chromium.executablePath());
}

/** One browser for the whole test file. */
export function sharedBrowser() {
  launched ??= chromium.launch({ executablePath: program, args: [...OFFLINE_ARGS, '--site-per-process'] });
  return launched;
}

/** Leaves nothing of one file's browser to the next file in the process. */
export async function closeSharedBrowser() {
  const closing = launched;
  [launched, program] = [undefined, executablePath];
  await (await closing)?.close();
}
