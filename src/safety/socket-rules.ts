// A policy's lists, as the browser's own rules for WebSockets.
import { type OriginPattern, parseOrigin } from './origins.ts';
import type { Policy } from './policy.ts';

/** The first rule whose `URLPattern` matches decides. */
export interface SocketRule {
  urlPattern: string;
  offline: boolean;
}

const ANYWHERE: OriginPattern = { subdomains: false };

/** A pattern can hold no range of addresses. So names are let through, known by their last letter, and no IP address is. */
const PUBLIC_NAMES_ONLY: SocketRule[] = [
  ...['localhost', '*.localhost', '*.local', '*.internal', '*.home.arpa'].flatMap((name) => rulesForName(name, true)),
  ...[...'abcdefghijklmnopqrstuvwxyz'].flatMap((letter) => rulesForName(`*${letter}`, false)),
];

function rulesForName(name: string, offline: boolean): SocketRule[] {
  return [name, `${name}.`].map((host) => ({ urlPattern: `ws{s}?://${host}:*/*`, offline }));
}

/** What holds for a session's WebSockets. */
export interface SocketLimits {
  rules: SocketRule[];
  /** For where the rules do not reach. There is none without an allow-list. */
  csp?: string;
}

/** `namedPrivate` is set while private addresses are forbidden, and lists the exceptions. */
export function socketLimits(policies: Policy[], namedPrivate?: string[]): SocketLimits {
  const hasAllowList = policies.some(({ allowedOrigins }) => allowedOrigins);
  return { rules: socketRules(policies, namedPrivate), csp: hasAllowList ? socketCsp(policies) : undefined };
}

/** Rules that let through only what all of the policies allow. */
function socketRules(policies: Policy[], namedPrivate: string[] | undefined): SocketRule[] {
  const blocked = parse(policies.flatMap(({ blockedOrigins = [] }) => blockedOrigins));
  const rules = (patterns: OriginPattern[], offline: boolean): SocketRule[] =>
    patterns.flatMap(urlPatternsOf).map((urlPattern) => ({ urlPattern, offline }));
  const allowed = namedPrivate
    ? [...rules(parse(namedPrivate), false), ...PUBLIC_NAMES_ONLY]
    : rules(allowedBy(policies), false);
  return [...rules(blocked, true), ...allowed, ...rules([ANYWHERE], true)];
}

/** The allow-lists as a content security policy that limits WebSockets and nothing else. It cannot hold a block list. */
function socketCsp(policies: Policy[]): string {
  const sources = allowedBy(policies).flatMap((pattern) => {
    // Its grammar has no IPv6 addresses and no underscores.
    const name = /[[_]/.test(nameOf(pattern)) ? '*' : nameOf(pattern);
    return schemesOf(pattern).map((scheme) => `${scheme}://${name}:${pattern.port ?? '*'}`);
  });
  return ['connect-src http: https: data: blob:', ...sources].join(' ');
}

function parse(texts: string[]): OriginPattern[] {
  return texts.flatMap((text) => parseOrigin(text) ?? []);
}

function allowedBy(policies: Policy[]): OriginPattern[] {
  return policies.reduce(
    (soFar, { allowedOrigins = ['*'] }) =>
      soFar.flatMap((a) => parse(allowedOrigins).flatMap((b) => overlap(a, b) ?? [])),
    [ANYWHERE],
  );
}

/** The pattern for what both match, if anything. */
function overlap(a: OriginPattern, b: OriginPattern): OriginPattern | undefined {
  const narrower = covers(a, b) ? b : covers(b, a) ? a : undefined;
  const [secure, port] = [a.secure ?? b.secure, a.port ?? b.port];
  return narrower && secure === (b.secure ?? secure) && port === (b.port ?? port)
    ? { ...narrower, secure, port }
    : undefined;
}

function covers(outer: OriginPattern, { host, subdomains }: OriginPattern): boolean {
  if (!outer.host || (outer.host === host && outer.subdomains === subdomains)) return true;
  return outer.subdomains && host?.endsWith(`.${outer.host}`) === true;
}

function schemesOf({ secure }: OriginPattern): string[] {
  return secure === undefined ? ['ws', 'wss'] : [secure ? 'wss' : 'ws'];
}

function nameOf({ host, subdomains }: OriginPattern): string {
  return host ? `${subdomains ? '*.' : ''}${host}` : '*';
}

function urlPatternsOf(pattern: OriginPattern): string[] {
  const name = nameOf(pattern).replace(/[:+(){}]/g, '\\$&');
  // A domain can also be written with a dot at its end; an IP address cannot.
  const names = /^(\*|[\d.]+|\[.*)$/.test(name) ? [name] : [name, `${name}.`];
  return schemesOf(pattern).flatMap((scheme) => {
    const port = pattern.port === (scheme === 'wss' ? 443 : 80) ? '' : `:${pattern.port ?? '*'}`;
    return names.map((hostname) => `${scheme}://${hostname}${port}/*`);
  });
}
