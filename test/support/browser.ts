import type { BrowserContextOptions } from 'playwright-core';
import { type Action, Executor, type ExecutorOptions, Perception } from 'tabwright';
import { expect, onTestFinished } from 'vitest';
import { sharedBrowser } from './launch.ts';
import { type Route, serve } from './server.ts';

export { executablePath, OFFLINE_ARGS, sharedBrowser, useFullBrowser } from './launch.ts';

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
