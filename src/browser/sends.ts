// The ways in which a page can send something to a server, and what can be told of each.
import querystring from 'node:querystring';
import type { BrowserContext, Page, Request } from 'playwright-core';

/** Something that a page sent. */
export interface Send {
  /**
   * - `write`: a request whose method changes data.
   * - `background`: such a request as a beacon or from a page that is loading, which may as well be telemetry or a read.
   * - `form`: a form with the method GET.
   * - `query`: another GET, whose address holds what a field does.
   * - `message`: a message on a socket, or to something whose requests cannot be seen.
   */
  kind: 'write' | 'background' | 'form' | 'query' | 'message';
  method: string;
  url: string;
  /** The status that answered it, after any redirects. */
  status?: number;
  /** `tab` when its answer is a tab's next page, and `frame` when it is a frame's. */
  loads?: 'tab' | 'frame';
}

/** An action that has ended left a timer or a worker going, which may yet send something. */
export interface LateSend {
  /** By `performance.now()`. */
  until: number;
  /** Something was sent meanwhile. */
  seen: boolean;
}

/** What the fields held at an action that sent nothing. The page may have queued it, for a timer that was running anyway. */
export interface QueuedSend extends LateSend {
  values: string[];
}

const READS = new Set(['GET', 'HEAD', 'OPTIONS']);

/** By its method, but for a GraphQL query, which is posted though it only reads. */
export function isWrite(method: string, body: string | null | undefined): boolean {
  return !READS.has(method) && !isGraphQlQuery(body ?? '');
}

function isGraphQlQuery(body: string): boolean {
  if (!body.includes('"query"')) return false;
  try {
    const operations = [JSON.parse(body)].flat();
    return operations.every(({ query }) => /^\s*(query\b[^{]*)?\{\s*[\w.#]/.test(query) && !/\bmutation\b/.test(query));
  } catch {
    return false;
  }
}

/** Whether two addresses are of one site, such as a shop and its API. */
export function isSameSite(url: string, other: string): boolean {
  return URL.canParse(url) && URL.canParse(other) && siteOf(new URL(url).hostname) === siteOf(new URL(other).hostname);
}

export function siteOf(host: string): string {
  if (/^[\d.]+$|:/.test(host)) return host;
  const isUnderRegistry = /\.(ac|co|com|edu|go|gov|ne|net|or|org)\.[a-z]{2}$/.test(host);
  return host
    .split('.')
    .slice(isUnderRegistry ? -3 : -2)
    .join('.');
}

/** Shorter values turn up in a request by chance. */
export function isTelling(value: string): boolean {
  return value.length >= 3;
}

/** Whether a request's body or a message holds one of `values`: as it is, as JSON or as a form writes it. */
export function carriesAny(body: string | undefined, values: string[]): boolean {
  if (!body || !values.length) return false;
  const texts = [body, querystring.unescape(body.replaceAll('+', ' '))];
  const forms = values.filter(isTelling).flatMap((value) => [value, JSON.stringify(value).slice(1, -1)]);
  return forms.some((form) => texts.some((text) => text.includes(form)));
}

/** Those of `values` that `url` holds: as a parameter, within one that is JSON, or as a part of its path. */
export function valuesInUrl(url: string, values: string[]): string[] {
  if (!values.length || !URL.canParse(url)) return [];
  const { searchParams, pathname } = new URL(url);
  const parameters = [...searchParams.values()].map((value) => value.trim());
  const segments = pathname.split('/').map((segment) => querystring.unescape(segment));
  const isWithin = (value: string): boolean =>
    segments.includes(value) || parameters.some((parameter) => parameter.includes(JSON.stringify(value)));
  return values.filter((value) => parameters.includes(value) || (isTelling(value) && isWithin(value)));
}

export function withoutFragment(url: string): string {
  return url.replace(/#.*/s, '');
}

/** A service worker's request has no page, and neither has the first request of a new tab. */
export function pageOf(request: Request): Page | undefined {
  try {
    return request.frame().page();
  } catch {
    return undefined;
  }
}

const byContext = new WeakMap<BrowserContext, SendingPages>();
const MOST_SENDING_PAGES = 1_000;

/** The pages that send something by being opened, such as the answer to a GET form, and the page before each. */
export class SendingPages {
  readonly #before = new Map<string, string>();

  static of(context: BrowserContext): SendingPages {
    const pages = byContext.get(context) ?? new SendingPages();
    byContext.set(context, pages);
    return pages;
  }

  add(url: string, from: string): void {
    const before = this.safeUrl(from);
    this.#before.set(withoutFragment(url), withoutFragment(before) === withoutFragment(url) ? 'about:blank' : before);
    if (this.#before.size > MOST_SENDING_PAGES) this.#before.delete(this.#before.keys().next().value ?? '');
  }

  /** What to open in order to get back to `url`: itself, or else the page from which it was sent. */
  safeUrl(url: string): string {
    return this.#before.get(withoutFragment(url)) ?? url;
  }
}
