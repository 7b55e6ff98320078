// The browser at one moment, as it is stored.
import type { Cookie } from 'playwright-core';
import { z } from 'zod';
import type { Items, Scrolled } from '../browser/in-page/state.ts';
import type { Redactor } from '../browser/redactor.ts';
import { siteOf } from '../browser/sends.ts';
import type { Variables } from '../core/action.ts';
import { type Pinned, pinnedSchema } from './pinned.ts';

/** An action that filled a field. Secrets and variables are still `{{name}}` in it. */
export interface FieldEntry extends Pinned {
  variables?: Variables;
}

export interface TabState {
  /** The browser's own name for the tab, which tells whether it is still open. */
  targetId: string;
  url: string;
  active: boolean;
  scrolled: Scrolled[];
  /** By origin. */
  sessionStorage: Record<string, Items>;
  entries: FieldEntry[];
}

/** It covers the sites that the agent has had open, and no others: the browser may be a person's own. */
export interface BrowserState {
  tabs: TabState[];
  /** A null value was withheld, and that cookie is left as it is. */
  cookies: Array<Omit<Cookie, 'value'> & { value: string | null }>;
  /** By origin, with a key for every origin that is covered. */
  localStorage: Record<string, Items>;
}

const storage = z.record(z.url({ protocol: /^https?$/ }), z.array(z.tuple([z.string(), z.string().nullable()])));

export const browserStateSchema = z.looseObject({
  tabs: z
    .array(
      z.looseObject({
        targetId: z.string(),
        url: z.string(),
        active: z.boolean(),
        scrolled: z.array(z.looseObject({ path: z.array(z.number()), x: z.number(), y: z.number() })),
        sessionStorage: storage,
        entries: z.array(pinnedSchema),
      }),
    )
    .min(1),
  cookies: z.array(
    z.looseObject({ name: z.string(), value: z.string().nullable(), domain: z.string(), path: z.string() }),
  ),
  localStorage: storage,
}) as z.ZodType as z.ZodType<BrowserState>;

export function originOf(url: string): string | undefined {
  return /^https?:/.test(url) ? new URL(url).origin : undefined;
}

/** Whether a cookie belongs to one of these origins, or to a neighbour such as the site's API. */
export function isCovered({ domain }: { domain: string }, origins: string[]): boolean {
  return origins.some((origin) => siteOf(new URL(origin).hostname) === siteOf(domain.replace(/^\./, '')));
}

/** A site may copy a secret into a cookie, its storage or an address. Such a value is withheld whole. */
export function withoutSecrets({ tabs, cookies, localStorage }: BrowserState, redactor: Redactor): BrowserState {
  const isClean = (text: string): boolean => redactor.hide(text) === text;
  const withhold = (value: string | null): string | null => (value !== null && isClean(value) ? value : null);
  const cleanStorage = (origins: Record<string, Items>): Record<string, Items> =>
    Object.fromEntries(
      Object.entries(origins).map(([origin, items]) => [
        origin,
        items.filter(([key]) => isClean(key)).map(([key, value]): Items[number] => [key, withhold(value)]),
      ]),
    );
  const cleanUrl = (url: string): string =>
    [url, url.replace(/[?#].*/, ''), originOf(url)].find((part) => part && isClean(part)) ?? 'about:blank';
  return {
    tabs: tabs.map((tab) => ({
      ...tab,
      url: cleanUrl(tab.url),
      sessionStorage: cleanStorage(tab.sessionStorage),
      entries: tab.entries.map(({ variables, ...entry }) => ({
        ...redactor.hide(entry),
        ...(variables && { variables: redactor.hideVariables(variables) }),
      })),
    })),
    cookies: cookies.filter(({ name }) => isClean(name)).map((each) => ({ ...each, value: withhold(each.value) })),
    localStorage: cleanStorage(localStorage),
  };
}
