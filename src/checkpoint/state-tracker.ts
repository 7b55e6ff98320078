import { hasEffect } from '../actions/commands.ts';
import type { FrameContext } from '../browser/frame-context.ts';
import type { Items } from '../browser/in-page/state.ts';
import { type LateSend, SendingPages } from '../browser/sends.ts';
import type { Session } from '../browser/session.ts';
import type { Tab } from '../browser/tab.ts';
import type { ActionResult, AnyAction } from '../core/action.ts';
import { ignore, within } from '../core/deadline.ts';
import type { Executor, Middleware } from '../executor/executor.ts';
import { signatureOf } from '../perception/element-identity.ts';
import {
  type BrowserState,
  type FieldEntry,
  isCovered,
  originOf,
  type TabState,
  withoutSecrets,
} from './browser-state.ts';
import { callState } from './page-state.ts';
import { pin } from './pinned.ts';
import { SessionStorage } from './session-storage.ts';

/** What has been filled in on one page, by field. */
interface Filled {
  frame: FrameContext;
  url: string;
  entries: Map<string, FieldEntry>;
}

/** A page that is busy for longer is recorded as it was last seen. */
const PATIENCE_MS = 5_000;

const byExecutor = new WeakMap<Executor, StateTracker>();
/** Shared by all trackers, so that a tab that outlives its agents is listened to only once. */
const sessionStorages = new WeakMap<Tab, SessionStorage>();

/** Follows an executor's actions, so that it can say where the browser has been and what has been typed there. */
export class StateTracker {
  readonly #session: Session;
  readonly #filled = new WeakMap<Tab, Filled>();
  readonly #lastSeen = new WeakMap<Tab, Pick<TabState, 'url' | 'scrolled'>>();
  /** Entries that sent something, or still may. A restore leaves their fields as the site gives them. */
  readonly #sending = new WeakMap<FieldEntry, LateSend | 'sent'>();
  readonly #localStorage = new Map<string, Items>();
  /** Origins that have been open since their storage was last read. */
  readonly #unread = new Set<string>();
  #edits = 0;

  static of(executor: Executor): StateTracker {
    const tracker = byExecutor.get(executor) ?? new StateTracker(executor);
    byExecutor.set(executor, tracker);
    return tracker;
  }

  private constructor(executor: Executor) {
    this.#session = executor.session;
    executor.use(this.follow);
  }

  /** What has been filled in on a tab's page, and not yet sent. */
  entriesOf(tab: Tab | undefined): FieldEntry[] {
    return [...(this.#filledIn(tab)?.entries.values() ?? [])];
  }

  /** The active tab, without starting the browser. */
  get tab(): Tab | undefined {
    return this.#session.tabs.find(({ page }) => page === this.#session.page);
  }

  async capture(): Promise<BrowserState> {
    const active = await this.#session.tab();
    const context = active.page.context();
    this.#noteOrigins();
    const tabs = await Promise.all(this.#session.tabs.map((tab) => this.#read(tab, tab === active)));
    // Playwright opens a hidden page for an origin that has been left, so it is asked only once for each.
    const left = [...this.#unread].filter((origin) => !tabs.some(({ url }) => originOf(url) === origin));
    const isBlocked = this.#session.tabs.some(({ dialog }) => dialog);
    const stored =
      left.length && !isBlocked ? await within(PATIENCE_MS, context.storageState().catch(ignore)) : undefined;
    for (const origin of stored ? left : []) {
      const items = stored?.origins.find((each) => each.origin === origin)?.localStorage ?? [];
      this.#localStorage.set(
        origin,
        items.map(({ name, value }) => [name, value]),
      );
      this.#unread.delete(origin);
    }
    const origins = [...this.#localStorage.keys()];
    const cookies = (await context.cookies()).filter((cookie) => isCovered(cookie, origins));
    return withoutSecrets(
      { tabs, cookies, localStorage: Object.fromEntries(this.#localStorage) },
      this.#session.redactor,
    );
  }

  /** Takes a restored state as its own, so that the next capture covers as much. */
  adopt({ localStorage }: BrowserState, tabs: Map<Tab, TabState>): void {
    for (const [origin, items] of Object.entries(localStorage)) this.#localStorage.set(origin, items);
    for (const [tab, state] of tabs) {
      this.#lastSeen.set(tab, state);
      for (const [origin, items] of Object.entries(state.sessionStorage)) sessionStorageOf(tab).set(origin, items);
    }
  }

  async #read(tab: Tab, active: boolean): Promise<TabState> {
    await tab.cdp().catch(ignore);
    const url = tab.page.url();
    const reading = tab.mainFrame().then((frame) => callState(frame, 'readState', []));
    const page = await within(PATIENCE_MS, reading.catch(ignore));
    const last = this.#lastSeen.get(tab);
    if (page && originOf(page.origin)) {
      sessionStorageOf(tab).set(page.origin, page.session);
      this.#localStorage.set(page.origin, page.local);
    }
    const seen = { url, scrolled: page?.scrolled ?? (last?.url === url ? last.scrolled : []) };
    this.#lastSeen.set(tab, seen);
    const sessionStorage = sessionStorageOf(tab).of([...this.#unread, ...this.#localStorage.keys()]);
    const state = { targetId: tab.traffic.mainFrameId, active, sessionStorage };
    const safeUrl = SendingPages.of(tab.page.context()).safeUrl(url);
    if (safeUrl !== url) return { ...state, url: safeUrl, scrolled: [], entries: [] };
    return { ...state, ...seen, entries: this.entriesOf(tab).filter((entry) => !this.#sends(entry)) };
  }

  #sends(entry: FieldEntry): boolean {
    const sending = this.#sending.get(entry);
    return sending === 'sent' || (sending !== undefined && (sending.seen || sending.until > performance.now()));
  }

  /** Following one action twice is harmless. */
  readonly follow = async (...[action, next, { variables }]: Parameters<Middleware>): Promise<ActionResult> => {
    const { tab } = this;
    this.#noteOrigins();
    const lateBefore = tab?.traffic.sends.lateSend;
    const result = await next();
    this.#noteOrigins();
    const entry = entryOf(result.edited ?? action, result);
    if (!tab || !result.element) return result;
    if (!entry && result.submitted) this.#filled.delete(tab);
    if (!entry || result.navigated) return result;
    const frame = await tab.mainFrame().catch(ignore);
    if (!frame) return result;
    const filled = this.#filledIn(tab) ?? { frame, url: tab.page.url(), entries: new Map() };
    const field = result.element.id || signatureOf(result.element);
    // A change to a part of a text builds on those before it. A whole text takes the place of them all.
    for (const key of entry.replace ? [] : filled.entries.keys())
      if (key === field || key.startsWith(`${field}\0`)) filled.entries.delete(key);
    const pinned = { ...pin(this.#session, entry), ...(variables && { variables }) };
    filled.entries.set(entry.replace ? `${field}\0${++this.#edits}` : field, pinned);
    const { lateSend } = tab.traffic.sends;
    if (result.submitted) this.#sending.set(pinned, 'sent');
    else if (lateSend && lateSend !== lateBefore) this.#sending.set(pinned, lateSend);
    this.#filled.set(tab, filled);
    return result;
  };

  #filledIn(tab: Tab | undefined): Filled | undefined {
    const filled = tab && this.#filled.get(tab);
    return filled?.frame.alive && filled.url === tab?.page.url() ? filled : undefined;
  }

  #noteOrigins(): void {
    for (const tab of this.#session.tabs) {
      const origin = originOf(tab.page.url());
      if (origin) this.#unread.add(origin);
      sessionStorageOf(tab);
    }
  }
}

/** The first call for a tab starts following it. */
function sessionStorageOf(tab: Tab): SessionStorage {
  const storage = sessionStorages.get(tab) ?? new SessionStorage(tab);
  sessionStorages.set(tab, storage);
  return storage;
}

/** Whether an action only fills a field. */
export function fillsField(action: AnyAction): boolean {
  return hasEffect(action, 'fill') && !action.submit;
}

/** The action that would give the field the same value again. */
function entryOf(action: AnyAction, { ok, element, dryRun }: ActionResult): AnyAction | undefined {
  if (!ok || !element || dryRun) return undefined;
  const target = element.id || action.target;
  if (fillsField(action)) return { ...action, target };
  if (action.command !== 'click' || !/^(checkbox|radio|switch)$/.test(element.role)) return undefined;
  return { command: 'check', target, checked: element.role === 'radio' || !element.states?.includes('checked') };
}
