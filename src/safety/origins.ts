// Origin patterns: `https://shop.example`, `https://*.shop.example`, `http://localhost:*`, `shop.example` and `*`.
import { z } from 'zod';

/** A parsed pattern. A part that is absent matches anything. */
export interface OriginPattern {
  secure?: boolean;
  host?: string;
  /** It stands for the subdomains of `host`, at any depth, and not for `host` itself. */
  subdomains: boolean;
  port?: number;
}

const SHAPE = /^(?:(https?|wss?):\/\/)?(?:\*|(\*\.)?(\[[\da-f:.]+\]|[^\s/\\:*?#@[\]]+))(?::(\d{1,5}|\*))?\/?$/i;

export function parseOrigin(text: string): OriginPattern | undefined {
  const [whole, scheme, wildcard, name, port] = SHAPE.exec(text) ?? [];
  if (!whole || Number(port) > 65_535 || (name && !URL.canParse(`http://${name}`))) return undefined;
  const secure = scheme ? /^(https|wss)$/i.test(scheme) : undefined;
  const usualPort = secure === undefined || !name ? undefined : secure ? 443 : 80;
  const host = name && hostOf(new URL(`http://${name}`));
  if (host === '' || host?.startsWith('.')) return undefined;
  return {
    secure,
    host,
    subdomains: Boolean(wildcard),
    port: port === '*' ? undefined : port ? Number(port) : usualPort,
  };
}

/** Whether any of the patterns matches. A WebSocket counts as the origin that it is upgraded from. */
export function matchesOrigin(patterns: readonly string[], address: string): boolean {
  if (!isNetworkAddress(address)) return false;
  const url = new URL(address);
  const secure = /^(https|wss):$/.test(url.protocol);
  const [host, port] = [hostOf(url), Number(url.port || (secure ? 443 : 80))];
  return patterns
    .flatMap((text) => parseOrigin(text) ?? [])
    .some(
      (pattern) =>
        (pattern.secure ?? secure) === secure &&
        (pattern.port ?? port) === port &&
        (!pattern.host || (pattern.subdomains ? host.endsWith(`.${pattern.host}`) : host === pattern.host)),
    );
}

export function isNetworkAddress(address: string): boolean {
  return /^(http|ws)s?:/i.test(address) && URL.canParse(address);
}

/** `example.com.` is the same host as `example.com`. */
export function hostOf({ hostname }: URL): string {
  return hostname.replace(/\.+$/, '');
}

export const originList = z.array(
  z.string().refine((text) => parseOrigin(text) !== undefined, {
    error: ({ input }) =>
      `${JSON.stringify(input)} is not an origin; write one without a path, such as "https://example.com" or "https://*.example.com"`,
  }),
  'expected a list of origins, such as ["https://example.com"]',
);
