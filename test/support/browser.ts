import { type Browser, type BrowserContextOptions, chromium } from 'playwright-core';
import { type Action, Executor, type ExecutorOptions, Perception } from 'tabwright';
import { afterAll, expect, onTestFinished } from 'vitest';
import { findBrowser } from '../../src/session/find-browser.ts';
import { type Route, serve } from './server.ts';

export const executablePath = findBrowser(undefined, chromium.executablePath(), true);

/** Keeps the browser, and any page that links to the outside, on this machine. */
export const OFFLINE_ARGS = [
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.1',
];

let launched: Promise<Browser> | undefined;
afterAll(async () => (await launched)?.close());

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

/** A page in a context of its own, for the length of the current test. */
export async function newPage(options?: BrowserContextOptions) {
  const context = await (await sharedBrowser()).newContext(options);
  onTestFinished(() => context.close());
  return context.newPage();
}

/** Serves some HTML, or routes with `/` among them, and opens it with a perception and an executor. */
export async function open(routes: string | Record<string, Route>, options?: ExecutorOptions) {
  const site = await serve(typeof routes === 'string' ? { '/': `<!doctype html>${routes}` } : routes);
  const page = await newPage();
  const perception = new Perception(page);
  const executor = new Executor(page, options);
  /** Performs an action that must succeed. */
  const perform = async (action: Action) => {
    const result = await executor.execute(action);
    expect(result.ok, result.message).toBe(true);
    return result;
  };
  const see = async () => (await perception.observe()).text;
  await perform({ command: 'navigate', url: `${site.url}/` });
  return { site, page, perception, executor, perform, see };
}
