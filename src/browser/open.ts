// From a session's options to its first page.
import path from 'node:path';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { ignore } from '../core/deadline.ts';
import { ConfigError, causeOf } from '../core/errors.ts';
import type { BrowserOptions } from './browser-options.ts';
import { DefaultContext } from './default-context.ts';
import { connect, type Launch, launch } from './launch.ts';
import { drawProfile, type Profile, userAgentOf } from './profile.ts';
import { nextProxy } from './proxy.ts';
import { LoginFile, type StorageState, sessionCookies, wholeState } from './storage-state.ts';

export type { BrowserOptions, BrowserSource } from './browser-options.ts';

export interface Opened {
  page: Page;
  /** Whether every page of the context is ours. */
  ownsContext: boolean;
  /** Set when the page is in the default context of a browser that was attached to. */
  defaultContext?: DefaultContext;
  /** Writes the logins to disk, if they are to be kept. `usedAt` is when the page was last worked with. */
  save(usedAt: number): Promise<void>;
  /** Closes what was opened to get the page, and nothing else. */
  close(): Promise<void>;
}

/** The options, with what they left to the disk or to chance settled. */
interface OpenPlan {
  launch: Launch;
  headers: BrowserOptions['headers'];
  context: BrowserContextOptions;
  state: StorageState | undefined;
  profileFor?(userAgent: string): Profile;
  /** Notes something that has been opened, so that it gets closed. */
  own<Thing extends Closable>(thing: Thing): Thing;
}

type Closable = { close(): Promise<void> };

const SESSION_COOKIES_FILE = 'tabwright-session.json';

export async function open(options: BrowserOptions): Promise<Opened> {
  const { connect: running, headers, storageState, userDataDir, proxy: proxies, profile, context, ...rest } = options;
  const kept = userDataDir ? path.join(userDataDir, SESSION_COOKIES_FILE) : storageState;
  const file = kept && path.resolve(kept);
  const proxy = proxies ? nextProxy(proxies) : undefined;
  const owned: Closable[] = [];
  const close = async (): Promise<void> => {
    for (const thing of owned.toReversed()) await thing.close().catch(ignore);
  };
  const logins = file ? await LoginFile.open(file) : undefined;
  const plan: OpenPlan = {
    launch: { ...rest, proxy, full: Boolean(profile || userDataDir) },
    headers,
    context: { ...(proxy && { proxy }), ...context },
    state: logins?.initial,
    // A site that has seen a login expects it back on the same computer.
    ...(profile && { profileFor: (userAgent) => drawProfile({ seed: file, ...(profile as object) }, userAgent) }),
    own(thing) {
      owned.push(thing);
      return thing;
    },
  };

  try {
    const isPlain = !(proxy || profile || storageState || context);
    const found = userDataDir
      ? { page: await persistentPage(userDataDir, plan), ownsContext: true }
      : await pageIn(running, isPlain, plan);
    const save = async (usedAt: number): Promise<void> =>
      logins?.save(found.page.context(), userDataDir ? sessionCookies : wholeState, usedAt);
    return { ...found, save, close };
  } catch (cause) {
    await close();
    if (cause instanceof ConfigError) throw cause;
    throw new ConfigError(`The browser could not open a page: ${causeOf(cause)}`, { cause });
  }
}

async function pageIn(
  running: Browser | string | undefined,
  isPlain: boolean,
  plan: OpenPlan,
): Promise<Pick<Opened, 'page' | 'ownsContext' | 'defaultContext'>> {
  const browser =
    typeof running === 'object'
      ? running
      : plan.own(await (running ? connect(running, plan.headers) : launchBrowser(plan.launch)));
  checkChromium(browser);
  // A remote browser's default context holds the person's logins, so the work is done there unless it has to differ.
  const [theirs] = typeof running === 'string' && isPlain ? browser.contexts() : [];
  if (theirs) {
    const defaultContext = plan.own(await DefaultContext.of(browser));
    return { page: plan.own(await theirs.newPage()), ownsContext: false, defaultContext };
  }

  const profile = plan.profileFor?.(await userAgentOf(browser));
  // A headless shell refuses what any other browser allows, so a page's Copy button would fail.
  const mayBeShell = !running && !plan.launch.full && plan.launch.headless !== false;
  const permissions = mayBeShell ? ['clipboard-write'] : undefined;
  const context = plan.own(
    await browser.newContext({ permissions, ...profile?.context, storageState: plan.state, ...plan.context }),
  );
  if (profile) await context.addInitScript(profile.script);
  return { page: await context.newPage(), ownsContext: true };
}

async function persistentPage(folder: string, plan: OpenPlan): Promise<Page> {
  // This context is set up as its browser starts, so another has to be asked what it is.
  const askAnother = async (): Promise<string> => {
    const browser = await launchBrowser({ ...plan.launch, headless: true });
    return userAgentOf(browser).finally(() => browser.close());
  };
  const profile = plan.profileFor?.(await askAnother());
  const context = await launch(plan.launch, (chromium, options) =>
    chromium.launchPersistentContext(folder, { ...options, ...profile?.context, ...plan.context }),
  );
  plan.own(context);
  if (profile) await context.addInitScript(profile.script);
  if (plan.state) await context.addCookies(plan.state.cookies);
  return context.pages()[0] ?? context.newPage();
}

function launchBrowser(options: Launch): Promise<Browser> {
  return launch(options, (chromium, found) => chromium.launch(found));
}

export function checkChromium(browser: Browser | null): void {
  const name = browser?.browserType().name() ?? 'chromium';
  if (name !== 'chromium') {
    throw new ConfigError(
      `Tabwright drives Chromium-family browsers only, and this is ${name}. Use Chrome, Chromium or Edge.`,
    );
  }
}
