import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import type { BrowserSource } from '../browser/browser-options.ts';
import { Session } from '../browser/session.ts';
import { ignore } from '../core/deadline.ts';
import { ConfigError } from '../core/errors.ts';

/** Playwright remembers the requests of a page for as long as it is open, so none is kept for ever. */
const MOST_LOANS = 25;

/** Lends out pages of one browser, each in a context of its own. */
export class PagePool {
  readonly #source: BrowserSource;
  readonly #reuse: boolean;
  readonly #idle: Array<{ page: Page; loans: number }> = [];
  #session: Session | undefined;

  constructor({
    browser = {},
    model,
    planner,
    suite,
  }: { browser?: BrowserSource; model?: unknown; planner?: unknown; suite?: unknown }) {
    this.#source = browser;
    // A new context costs more than most episodes do. The baselines and our own tasks leave nothing behind in a page,
    // but a model could go back through its history, and a caller's task may add cookies or routes.
    this.#reuse = !model && typeof planner !== 'function' && [suite].flat().every((part) => typeof part !== 'object');
  }

  async lend<T>(work: (page: Page) => Promise<T>): Promise<T> {
    const { page, loans } = this.#idle.pop() ?? { page: await this.#open(), loans: 1 };
    let reusable = false;
    try {
      const outcome = await work(page);
      reusable = this.#reuse && loans < MOST_LOANS && !page.isClosed() && page.context().pages().length === 1;
      return outcome;
    } finally {
      if (reusable) this.#idle.push({ page, loans: loans + 1 });
      else await page.context().close().catch(ignore);
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.#idle.splice(0).map(({ page }) => page.context().close().catch(ignore)));
    await this.#session?.close();
  }

  async #open(): Promise<Page> {
    const browser = await this.#browser();
    return (await browser.newContext(this.#contextOptions())).newPage();
  }

  async #browser(): Promise<Browser> {
    if (typeof this.#source !== 'string' && 'newContext' in this.#source) return this.#source;
    this.#session ??= new Session(this.#source);
    const browser = (await this.#session.tab()).page.context().browser();
    if (!browser) throw new ConfigError('Episodes need contexts of their own, so they cannot run in a saved profile.');
    return browser;
  }

  #contextOptions(): BrowserContextOptions {
    const given = typeof this.#source !== 'string' && 'context' in this.#source ? this.#source.context : undefined;
    // Goals hold dates and times, which must read the same on every machine.
    return { locale: 'en-US', timezoneId: 'UTC', ...given };
  }
}
