import { unescape as decode } from 'node:querystring';
import type { LaunchOptions } from 'playwright-core';
import { z } from 'zod';

type ProxySettings = NonNullable<LaunchOptions['proxy']>;

/** An address such as `http://user:password@host:3128` or `socks5://host:1080`, or its parts. */
export type ProxyServer = string | ProxySettings;

// No message repeats an address, since it may hold a password.
const oneProxy = z
  .strictObject({
    server: z.string().refine(isAddress, {
      error: 'expected an address such as http://host:3128 or socks5://host:1080',
      abort: true,
    }),
    bypass: z.string().optional(),
    username: z.string().optional(),
    password: z.string().optional(),
  })
  .refine((proxy) => {
    const { server, username } = settingsOf(proxy);
    return !(username && server.startsWith('socks'));
  }, 'Chromium cannot log in to a SOCKS proxy; use an http one');

export const proxyList: z.ZodType = z.preprocess(
  (given) => [given].flat().map((proxy) => (typeof proxy === 'string' ? { server: proxy } : proxy)),
  z.array(oneProxy).min(1, 'the list is empty; give a proxy or leave the option out'),
);

/** How many sessions each list has served. A list is known by its content, since callers write it out anew. */
const turns = new Map<string, number>();

/** The proxy whose turn it is. */
export function nextProxy(proxies: ProxyServer | ProxyServer[]): ProxySettings | undefined {
  const list = [proxies].flat().map(settingsOf);
  if (list.length === 1) return list[0];
  const key = JSON.stringify(list, ['server', 'username']);
  const turn = turns.get(key) ?? 0;
  turns.set(key, turn + 1);
  return list[turn % list.length];
}

/** Playwright would drop a login that is written in the address. */
function settingsOf(proxy: ProxyServer): ProxySettings {
  const settings = typeof proxy === 'string' ? { server: proxy } : proxy;
  const { protocol, host, username, password } = new URL(withScheme(settings.server));
  const login = username ? { username: decode(username), password: decode(password) } : {};
  return { ...login, ...settings, server: `${protocol}//${host}` };
}

function withScheme(server: string): string {
  return server.includes('://') ? server : `http://${server}`;
}

function isAddress(server: string): boolean {
  return /^(https?|socks[45]):\/\/[^/]/.test(withScheme(server)) && URL.canParse(withScheme(server));
}
