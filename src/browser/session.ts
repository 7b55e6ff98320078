import type { CDPSession, Page } from 'playwright-core';
import { ignore, within } from '../core/deadline.ts';
import { ConfigError, TabwrightError } from '../core/errors.ts';
import { checkOptions, hasMethod } from '../core/options.ts';
import { type BrowserOptions, type BrowserSource, browserOptions, optionsOf } from './browser-options.ts';
import { Downloads, type IncomingDownload } from './downloads.ts';
import { checkChromium, type Opened, open } from './open.ts';
import { PageLog } from './page-log.ts';
import { Redactor } from './redactor.ts';
import { Tab } from './tab.ts';

const byPage = new WeakMap<Page, Session>();

/** A browser and the tabs that the agent works in. It closes only what it opened. */
export class Session {
  /** @internal */
  readonly redactor = new Redactor();
  /** @internal */
  readonly downloads = new Downloads(this.redactor, () => this.#anyTab());
  /** @internal */
  readonly log = new PageLog(this.redactor);
  readonly #options: BrowserOptions;
  #opening: Promise<void> | undefined;
  #opened: Opened | undefined;
  #borrowed: Page | undefined;
  #borrowers = 0;
  /** In the order in which they were last active. */
  #tabs: Tab[] = [];
  #lastTabId = 0;
  #drivers = 0;
  #drivenAt: number | undefined;
  #navigatedAt = 0;
  /** Tabs that opened as a result of an action. */
  readonly #popups = new WeakSet<Page>();
  #closing: Promise<void> | undefined;

  /** A session that starts its browser when it is first needed. */
  constructor(source: BrowserSource = {}) {
    this.#options = optionsOf(source);
    checkOptions('new Session', browserOptions, this.#options);
  }

  /** Starts a browser, headless unless told otherwise. */
  static async launch(options: BrowserOptions = {}): Promise<Session> {
    const session = new Session(options);
    await session.tab();
    return session;
  }

  /** Opens a tab in a remote browser, through CDP or a Playwright server. */
  static async connect(endpoint: string): Promise<Session> {
    const session = new Session(endpoint);
    await session.tab();
    return session;
  }

  /** Borrows a page. All who attach to one page share one session; when the last has closed it, the page is as it was. */
  static attach(page: Page): Session {
    if (!hasMethod(page, 'mainFrame'))
      throw new ConfigError('Expected a Playwright Page or a Session. If it comes from a promise, await it.');
    checkChromium(page.context().browser());
    let session = byPage.get(page);
    if (!session) {
      session = new Session();
      session.#borrowed = page;
      session.#opening = Promise.resolve();
      session.#adopt(page);
    }
    session.#borrowers++;
    return session;
  }

  /** @internal How a part gets its session. Only a borrowed page's session ends with its last part. */
  static lease(source: Page | Session): { session: Session; release(): Promise<void> } {
    const session = source instanceof Session ? source : Session.attach(source);
    let held = session !== source && session.#borrowed !== undefined;
    const release = async (): Promise<void> => {
      if (!held) return;
      held = false;
      await session.close();
    };
    return { session, release };
  }

  /** The active tab. */
  get page(): Page {
    const page = this.#tabs.at(-1)?.page ?? this.#borrowed ?? this.#opened?.page;
    if (!page) throw new ConfigError('There is no page yet: the browser starts with the first run or observation.');
    return page;
  }

  /** @internal */
  get isProxied(): boolean {
    return Boolean(this.#options.proxy ?? this.#options.context?.proxy);
  }

  /** @internal The open tabs, oldest first. */
  get tabs(): Tab[] {
    return this.#tabs.toSorted((a, b) => Number(a.id.slice(1)) - Number(b.id.slice(1)));
  }

  /** @internal The active tab, starting the browser if need be. */
  async tab(): Promise<Tab> {
    if (!this.#closing) {
      this.#opening ??= this.#open();
      await this.#opening;
    }
    if (this.#closing) throw new TabwrightError('browser', 'The session has been closed.');
    const tab = this.#tabs.at(-1);
    if (!tab) throw new TabwrightError('browser', 'The tab or its browser was closed.');
    return tab;
  }

  /** @internal */
  async activate(tab: Tab): Promise<void> {
    this.#tabs = [...this.#tabs.filter((other) => other !== tab), tab];
    await within(1_000, tab.page.bringToFront().catch(ignore));
  }

  /** @internal Opens a blank tab, which is closed with the session. It is not active until something chooses it. */
  async openTab(): Promise<Tab> {
    const page = await (await this.tab()).page.context().newPage();
    this.#adopt(page);
    this.#popups.add(page);
    const tab = this.#tabs.find((each) => each.page === page);
    if (!tab) throw new TabwrightError('browser', 'The new tab was closed.');
    return tab;
  }

  /** @internal */
  isBorrowed(tab: Tab): boolean {
    return tab.page === this.#borrowed;
  }

  /** @internal While `work` runs, dialogs and new tabs are the agent's doing, and are kept for it. */
  async drive<T>(work: () => Promise<T>): Promise<T> {
    this.#drivers++;
    try {
      return await work();
    } finally {
      this.#drivers--;
      this.#drivenAt = Date.now();
    }
  }

  /** Writes the logins to `storageState` or `userDataDir` now. The end of a run and closing do so by themselves. */
  async saveState(): Promise<void> {
    await this.#opened?.save(Date.now());
  }

  /** Closes the browser, context or tabs that this session opened. A borrowed page stays open. */
  async close(): Promise<void> {
    if (this.#borrowed && --this.#borrowers > 0) return;
    this.#closing ??= this.#close();
    await this.#closing;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #open(): Promise<void> {
    try {
      this.#opened = await open(this.#options);
    } catch (error) {
      this.#opening = undefined;
      throw error;
    }
    if (this.#opened.defaultContext) this.#opened.defaultContext.onDownload = this.#receive;
    this.#adopt(this.#opened.page);
    this.#opened.page.on('framenavigated', () => {
      this.#navigatedAt = Date.now();
    });
    if (this.#opened.ownsContext) this.#opened.page.context().on('page', this.#adopt);
  }

  readonly #adopt = (page: Page): void => {
    if (byPage.has(page) || page.isClosed() || this.#closing) return;
    byPage.set(page, this);
    if (this.#drivers && this.#tabs.length) this.#popups.add(page);
    // A new tab is not active until something chooses it.
    const tab = new Tab(`t${++this.#lastTabId}`, page, this.log, () => this.#drivers > 0);
    this.#tabs.unshift(tab);
    tab.frames.onSession = (cdp) => {
      this.downloads.limitSizeIn(cdp);
      this.#opened?.defaultContext?.follow(cdp).catch(ignore);
    };
    page.on('popup', this.#onPopup).on('download', this.#onDownload).on('close', this.#onClose);
  };

  readonly #onPopup = (page: Page): void => {
    this.#adopt(page);
    for (const tab of this.#tabs) tab.traffic.arrived('popup');
  };

  /** Also while the session is closing. A tab that was opened for a download has no document to ask. */
  async #anyTab(): Promise<CDPSession> {
    const tab = this.#tabs.findLast(({ page, dialog }) => page.url() && !dialog) ?? this.#tabs.at(-1);
    if (!tab) throw new TabwrightError('browser', 'the tab or its browser was closed');
    return tab.cdp();
  }

  readonly #onDownload = (download: IncomingDownload): void => {
    if (!this.#opened?.defaultContext) this.#receive(download);
  };

  readonly #receive = (download: IncomingDownload): void => {
    this.downloads.receive(download);
    for (const tab of this.#tabs) tab.traffic.arrived('download');
  };

  readonly #onClose = (page: Page): void => {
    this.#tabs = this.#tabs.filter((tab) => tab.page !== page);
  };

  async #close(): Promise<void> {
    const tabs = this.#tabs;
    for (const { page } of tabs) byPage.delete(page);
    await this.#opening?.catch(ignore);
    await within(5_000, Promise.all(this.downloads.transfers.map((transfer) => transfer.done)));
    for (const { page } of tabs)
      page.off('popup', this.#onPopup).off('download', this.#onDownload).off('close', this.#onClose);
    await Promise.all(tabs.map((tab) => tab.release()));
    await Promise.all(tabs.filter(({ page }) => this.#popups.has(page)).map(({ page }) => page.close().catch(ignore)));
    this.#tabs = [];
    // An agent's idle page may navigate by itself, as when its login runs out. With no agent, a person is at work.
    const usedAt = this.#drivers ? Date.now() : (this.#drivenAt ?? this.#navigatedAt);
    await this.#opened?.save(usedAt).finally(() => this.#opened?.close());
  }
}
