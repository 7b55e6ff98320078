// Puts a browser back as it was. Pages are opened and fields are filled through the executor, so the policy holds.
import { randomUUID } from 'node:crypto';
import type { Dialog } from 'playwright-core';
import type { Items } from '../browser/in-page/state.ts';
import { SendingPages } from '../browser/sends.ts';
import type { Session } from '../browser/session.ts';
import type { Tab } from '../browser/tab.ts';
import { checkSignal, ignore } from '../core/deadline.ts';
import { causeOf, TabwrightError } from '../core/errors.ts';
import type { Executor } from '../executor/executor.ts';
import { type BrowserState, isCovered, originOf, type TabState } from './browser-state.ts';
import { callState } from './page-state.ts';
import { unpin } from './pinned.ts';
import { StateTracker } from './state-tracker.ts';
import { withoutSending } from './without-sending.ts';

/**
 * Sends nothing: pages are asked for with GET, and any write of theirs is held back. Resolves with whether one was, and
 * throws if the active tab's page cannot be opened.
 */
export async function restore(executor: Executor, state: BrowserState, signal?: AbortSignal): Promise<boolean> {
  const { session } = executor;
  const work = async (): Promise<void> => {
    const tabs = await arrange(session, state.tabs);
    const toLoad = [...tabs].filter(([tab, { url }]) => originOf(url) || url !== tab.page.url());
    // A page that is still running would write over what is put back.
    for (const [tab] of toLoad) await leave(tab);
    await restoreCookies(await session.tab(), state);
    for (const [index, [tab, { sessionStorage }]] of toLoad.entries()) {
      checkSignal(signal);
      await restoreStorage(tab, index ? {} : state.localStorage, sessionStorage);
    }
    StateTracker.of(executor).adopt(state, tabs);
    for (const [tab, wanted] of toLoad) await load(executor, tab, wanted, signal);
    for (const [tab, { active }] of tabs) if (active) await session.activate(tab);
  };
  try {
    for (const tab of session.tabs) await tab.answerDialog(false).catch(ignore);
    return (await session.drive(() => withoutSending(session, work))).heldBack;
  } catch (cause) {
    if (cause instanceof TabwrightError) throw cause;
    throw new TabwrightError('browser', `The browser could not be put back as it was: ${causeOf(cause)}`, { cause });
  }
}

/** Like `restore`, for a run of which only its last address is known. */
export async function reopen(executor: Executor, url: string, signal: AbortSignal): Promise<boolean> {
  return (await withoutSending(executor.session, () => openAgain(executor, url, signal))).heldBack;
}

/** Gives each stored tab an open one, its own if that is still there, and closes the rest. */
async function arrange(session: Session, wanted: TabState[]): Promise<Map<Tab, TabState>> {
  await session.tab();
  await Promise.all(session.tabs.map((tab) => tab.cdp().catch(ignore)));
  const isOf = (tab: Tab, { targetId }: TabState): boolean => tab.traffic.mainFrameId === targetId;
  const spare = session.tabs.filter((tab) => !wanted.some((state) => isOf(tab, state)));
  const tabs = new Map<Tab, TabState>();
  for (const state of wanted)
    tabs.set(session.tabs.find((tab) => isOf(tab, state)) ?? spare.shift() ?? (await session.openTab()), state);
  for (const tab of spare) if (!session.isBorrowed(tab)) await tab.page.close();
  return tabs;
}

async function leave(tab: Tab): Promise<void> {
  const accept = (dialog: Dialog): Promise<void> => dialog.accept().catch(ignore);
  await tab.answerDialog(false).catch(ignore);
  tab.page.on('dialog', accept);
  await tab.page.goto('about:blank').finally(() => tab.page.off('dialog', accept));
}

async function restoreCookies({ page }: Tab, { cookies, localStorage }: BrowserState): Promise<void> {
  const context = page.context();
  const nameOf = ({ name, domain, path }: BrowserState['cookies'][number]): string => `${domain} ${path} ${name}`;
  const kept = new Set(cookies.map(nameOf));
  const added = (await context.cookies()).filter(
    (cookie) => isCovered(cookie, Object.keys(localStorage)) && !kept.has(nameOf(cookie)),
  );
  // They are expired one by one, because `clearCookies` would touch every other site's too.
  await context.addCookies([
    ...added.map((cookie) => ({ ...cookie, expires: 1 })),
    ...cookies.flatMap(({ value, ...cookie }) => (value === null ? [] : { ...cookie, value })),
  ]);
}

/** Storage can only be written from a document of its origin, so an empty one is served without asking the site. */
async function restoreStorage(tab: Tab, local: Record<string, Items>, session: Record<string, Items>): Promise<void> {
  const { page } = tab;
  const cdp = await tab.cdp();
  const path = `/${randomUUID()}`;
  const isEmptyPage = (url: URL): boolean => url.pathname === path;
  await page.route(isEmptyPage, (route) =>
    route.fulfill({ contentType: 'text/html', body: '<link rel="icon" href="data:,">' }),
  );
  try {
    await cdp.send('Network.setBypassServiceWorker', { bypass: true });
    for (const origin of Object.keys({ ...local, ...session })) {
      await page.goto(origin + path);
      const frame = await tab.mainFrame();
      if (local[origin]) await callState(frame, 'writeStorage', ['localStorage', local[origin]]);
      await callState(frame, 'writeStorage', ['sessionStorage', session[origin] ?? []]);
    }
    await page.goto('about:blank');
  } finally {
    await cdp.send('Network.setBypassServiceWorker', { bypass: false }).catch(ignore);
    await page.unroute(isEmptyPage).catch(ignore);
  }
}

async function load(executor: Executor, tab: Tab, state: TabState, signal: AbortSignal | undefined): Promise<void> {
  const { session } = executor;
  if (!originOf(state.url)) return;
  await session.activate(tab);
  try {
    await openAgain(executor, state.url, signal);
  } catch (error) {
    checkSignal(signal);
    if (state.active) throw error;
    return;
  }
  for (const { variables, ...entry } of state.entries) {
    const action = await unpin(session, entry).catch(ignore);
    if (action) await executor.execute(action, { signal, variables, approved: true });
    checkSignal(signal);
  }
  // A page that greets its visitor with a dialog cannot be scrolled.
  await tab
    .mainFrame()
    .then((frame) => callState(frame, 'scrollBack', [state.scrolled]))
    .catch(ignore);
}

async function openAgain(executor: Executor, address: string, signal: AbortSignal | undefined): Promise<void> {
  const { page } = await executor.session.tab();
  // Braces are escaped, so that an address that a page chose cannot name a secret.
  const url = SendingPages.of(page.context()).safeUrl(address).replaceAll('{{', '%7B%7B');
  if (!originOf(url)) return;
  const { error } = await executor.execute({ command: 'navigate', url }, { signal, opening: true });
  checkSignal(signal);
  if (error) throw new TabwrightError(error.kind, `The page could not be opened again. ${error.message}`);
}
