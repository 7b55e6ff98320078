// A policy's lists, as the browser's own rules for WebSockets.
import { type OriginPattern, parseOrigin } from './origins.ts';
import type { Policy } from './policy.ts';

/** The first rule whose `URLPattern` matches decides. */
export interface SocketRule {
  urlPattern: string;
  offline: boolean;
}

const ANYWHERE: OriginPattern = { subdomains: false };

/** Rules that let through only what all of the policies allow. */
export function socketRules(policies: Policy[]): SocketRule[] {
  const blocked = parse(policies.flatMap(({ blockedOrigins = [] }) => blockedOrigins));
  const rules = (patterns: OriginPattern[], offline: boolean): SocketRule[] =>
    patterns.flatMap(urlPatternsOf).map((urlPattern) => ({ urlPattern, offline }));
  return [...rules(blocked, true), ...rules(allowedBy(policies), false), ...rules([ANYWHERE], true)];
}

/** The allow-lists as a content security policy that limits WebSockets and nothing else. It cannot hold a block list. */
export function socketCsp(policies: Policy[]): string {
  const sources = allowedBy(policies).flatMap((pattern) =>
    schemesOf(pattern).map((scheme) => `${scheme}://${nameOf(pattern)}:${pattern.port ?? '*'}`),
  );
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
