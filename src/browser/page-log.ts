import { format } from 'node:util';
import type { CDPSession, ConsoleMessage, Page } from 'playwright-core';
import type { LogEntry } from '../core/action.ts';
import { clip, squash } from '../core/text.ts';
import { Habits } from './habits.ts';
import type { Redactor } from './redactor.ts';

const MOST_UNREAD = 30;
const MOST_FOR_AN_ACTION = 5;
const MOST_OPEN_REQUESTS = 1_000;
const LONGEST_TEXT = 300;
/** Text is cut only after secrets are out of it, and this much is searched for them. */
const SEARCHED_CHARACTERS = 20_000;
/**
 * A URL's query, fragment, session id and login often hold a token that nobody has named as a secret. The browser's own
 * errors, such as for CORS or a WebSocket, quote the whole URL.
 */
const URL_CREDENTIALS = /(?<=\S)(?:[?#][\w.%[\]-]+|;jsessionid)=[^\s'"]*|(?<=:\/\/)[^\s/?#@]+@/gi;

/** What is logged while one action lasts. */
export interface LogWatch {
  /** Gives the first few entries. With `discard` it gives none, and `take` will not either. */
  end(discard: boolean): LogEntry[];
}

/** The console errors, uncaught exceptions and failed requests of a session's tabs. */
export class PageLog {
  readonly #redactor: Redactor;
  /** By text, oldest first. */
  readonly #unread = new Map<string, LogEntry>();
  readonly #watches = new Set<Map<string, LogEntry>>();
  readonly #habits = new Habits();
  #dropped = 0;

  constructor(redactor: Redactor) {
    this.#redactor = redactor;
  }

  follow(page: Page): void {
    page.on('console', this.#onConsole).on('pageerror', this.#onException);
  }

  release(page: Page): void {
    page.off('console', this.#onConsole).off('pageerror', this.#onException);
  }

  /** Follows the requests of one protocol session, whose `Network` domain is on. */
  listen(cdp: CDPSession): void {
    const open = new Map<string, { method: string; url: string }>();
    const ended = (requestId: string, problem?: number | string): void => {
      const request = open.get(requestId);
      open.delete(requestId);
      if (!request || !problem) return;
      const url = this.#tidy(request.url).replace(/[?#].*/s, '');
      const outcome = typeof problem === 'number' ? `was answered ${problem}` : `failed (${problem})`;
      const text = `${request.method} ${url} ${outcome}`;
      this.#add({ kind: 'request', text, url, ...(typeof problem === 'number' && { status: problem }) });
    };
    cdp.on('Network.requestWillBeSent', ({ requestId, type, request: { method, url } }) => {
      if (type !== 'Other' || !url.endsWith('/favicon.ico')) open.set(requestId, { method, url });
      if (open.size > MOST_OPEN_REQUESTS) ended(open.keys().next().value ?? '');
    });
    // A response that starts well can still be cut off.
    cdp.on('Network.responseReceived', ({ requestId, response: { status } }) => {
      if (status >= 400) ended(requestId, status);
    });
    cdp.on('Network.loadingFinished', ({ requestId }) => ended(requestId));
    // The policy tells of what it blocks itself.
    cdp.on('Network.loadingFailed', ({ requestId, errorText, canceled }) =>
      ended(requestId, canceled || errorText.includes('ERR_BLOCKED_BY_CLIENT') ? undefined : errorText),
    );
  }

  /** Gathers what arrives from now on, except what the page keeps logging by itself. */
  watch(): LogWatch {
    const caused = new Map<string, LogEntry>();
    const before = new Set(this.#unread.keys());
    this.#watches.add(caused);
    return {
      end: (discard) => {
        this.#watches.delete(caused);
        if (!discard) return [...caused.values()];
        for (const text of this.#unread.keys()) if (!before.has(text)) this.#unread.delete(text);
        return [];
      },
    };
  }

  /** The latest entries since this was last called, and how many older ones there was no room for. */
  take(): { entries: LogEntry[]; dropped: number } {
    const taken = { entries: [...this.#unread.values()], dropped: this.#dropped };
    this.#unread.clear();
    this.#dropped = 0;
    return taken;
  }

  readonly #onConsole = (message: ConsoleMessage): void => {
    if (message.type() !== 'error' && message.type() !== 'assert') return;
    // The browser's own line about a failed request names neither its method nor its address.
    if (!message.args().length && message.text().startsWith('Failed to load resource')) return;
    this.#add({ kind: 'console', text: this.#tidy(this.#asShown(message)) });
  };

  /** Frameworks log with `%s` and `%c`. Secrets come out first, since one may hold a `%` itself. */
  #asShown(message: ConsoleMessage): string {
    const parts = message.args().map((part) => String(part).slice(0, SEARCHED_CHARACTERS));
    if (parts.length < 2 || !/%[sc]/.test(parts[0] ?? '')) return message.text();
    return format(...parts.map((part) => this.#redactor.clean(part)));
  }

  readonly #onException = ({ name, message }: Error): void =>
    this.#add({ kind: 'exception', text: this.#tidy(name ? `${name}: ${message}` : message) });

  #tidy(text: string): string {
    const cleaned = this.#redactor.clean(text.slice(0, SEARCHED_CHARACTERS));
    return clip(squash(cleaned.replace(URL_CREDENTIALS, '')), LONGEST_TEXT);
  }

  #add(entry: LogEntry): void {
    const { text } = entry;
    const earlier = this.#unread.get(text);
    this.#unread.set(text, earlier ? { ...entry, times: (earlier.times ?? 1) + 1 } : entry);
    if (this.#unread.size > MOST_UNREAD) {
      this.#unread.delete(this.#unread.keys().next().value ?? '');
      this.#dropped++;
    }
    if (!this.#watches.size) this.#habits.learn(text);
    if (this.#habits.has(text)) return;
    for (const caused of this.#watches) if (caused.size < MOST_FOR_AN_ACTION) caused.set(text, entry);
  }
}
