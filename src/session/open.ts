import type { Browser, BrowserContext, BrowserContextOptions, BrowserType, LaunchOptions, Page } from 'playwright-core';
import { ignore } from '../core/deadline.ts';
import { ConfigError, causeOf } from '../core/errors.ts';
import { findBrowser } from './find-browser.ts';

/** Playwright's launch options, and those of the context that the agent works in. Headless by default. */
export interface BrowserOptions extends LaunchOptions {
  context?: BrowserContextOptions;
}

/** Options to launch with, a running `Browser`, or the endpoint of a remote one (CDP or a Playwright server). */
export type BrowserSource = BrowserOptions | Browser | string;

export interface Opened {
  page: Page;
  /** Whether every page of the context is ours. */
  ownsContext: boolean;
  /** Closes what was opened to get the page, and nothing else. */
  close(): Promise<void>;
}

export async function open(source: BrowserSource): Promise<Opened> {
  if (typeof source === 'string') return connect(source);
  if ('newContext' in source) {
    checkChromium(source);
    const context = await source.newContext();
    return firstPage(context, true, () => context.close());
  }
  const { context: contextOptions, ...options } = source;
  const browser = await launch(options);
  return firstPage(browser.newContext(contextOptions), true, () => browser.close());
}

async function firstPage(
  context: BrowserContext | Promise<BrowserContext>,
  ownsContext: boolean,
  close: () => Promise<void>,
): Promise<Opened> {
  try {
    return { page: await (await context).newPage(), ownsContext, close };
  } catch (cause) {
    await close().catch(ignore);
    throw new ConfigError(`The browser could not open a page: ${causeOf(cause)}`, { cause });
  }
}

async function launch(options: LaunchOptions): Promise<Browser> {
  const chromium = await driver();
  const executablePath = options.channel
    ? options.executablePath
    : findBrowser(options.executablePath, chromium.executablePath());
  try {
    return await chromium.launch({ ...options, executablePath });
  } catch (cause) {
    const fix =
      options.headless === false && process.platform === 'linux' && !process.env.DISPLAY
        ? 'There is no display: leave "headless" on, or run under xvfb-run.'
        : 'Check that it starts by hand; "npx playwright-core install --with-deps chromium" installs one with its libraries.';
    throw new ConfigError(
      `The browser ${executablePath ?? options.channel} did not start (${causeOf(cause)}). ${fix}`,
      { cause },
    );
  }
}

async function connect(endpoint: string): Promise<Opened> {
  const url = URL.canParse(endpoint) ? new URL(endpoint) : undefined;
  if (!url || !/^(http|ws)s?:$/.test(url.protocol)) {
    throw new ConfigError('A browser endpoint starts with http:// or ws://. For a path, pass { executablePath }.');
  }
  const chromium = await driver();
  const overCdp = (): Promise<Browser> => chromium.connectOverCDP(endpoint);
  const isCdp = url.protocol.startsWith('http') || url.pathname.startsWith('/devtools/');
  // A hosted browser's address often holds a token, so only the origin is named, and the cause is left behind.
  const browser = await (isCdp ? overCdp() : chromium.connect(endpoint, { timeout: 10_000 }).catch(overCdp)).catch(
    (error) => {
      const cause = causeOf(error).replaceAll(endpoint, url.origin);
      throw new ConfigError(
        `No browser answers at ${url.origin} (${cause}). Start one with --remote-debugging-port, or a Playwright server, and pass its address.`,
      );
    },
  );
  // Closing a connected browser only disconnects. Its default context holds the person's logins, so the work is done there.
  const [existing] = browser.contexts();
  const opened = await firstPage(existing ?? browser.newContext(), !existing, () => browser.close());
  return { ...opened, close: () => opened.page.close().catch(ignore).then(opened.close) };
}

async function driver(): Promise<BrowserType> {
  try {
    return (await import('playwright-core')).chromium;
  } catch (cause) {
    throw new ConfigError('Tabwright needs its peer playwright-core. Run "npm install playwright-core".', { cause });
  }
}

export function checkChromium(browser: Browser | null): void {
  const name = browser?.browserType().name() ?? 'chromium';
  if (name !== 'chromium') {
    throw new ConfigError(
      `Tabwright drives Chromium-family browsers only, and this is ${name}. Use Chrome, Chromium or Edge.`,
    );
  }
}
