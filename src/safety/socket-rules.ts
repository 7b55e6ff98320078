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
  const parse = (texts: string[]): OriginPattern[] => texts.flatMap((text) => parseOrigin(text) ?? []);
  const allowed = policies.reduce(
    (soFar, { allowedOrigins = ['*'] }) => soFar.flatMap((a) => parse(allowedOrigins).flatMap((b) => overlap(a, b) ?? [])),
    [ANYWHERE],
  );
  const blocked = parse(policies.flatMap(({ blockedOrigins = [] }) => blockedOrigins));
  const rules = (patterns: OriginPattern[], offline: boolean): SocketRule[] =>
    patterns.flatMap(urlPatternsOf).map((urlPattern) => ({ urlPattern, offline }));
  return [...rules(blocked, true), ...rules(allowed, false), ...rules([ANYWHERE], true)];
}

/** The pattern for what both match, if anything. */
function overlap(a: OriginPattern, b: OriginPattern): OriginPattern | undefined {
  const narrower = covers(a, b) ? b : covers(b, a) ? a : undefined;
  const [secure, port] = [a.secure ?? b.secure, a.port ?? b.port];
  return narrower && secure === (b.secure ?? secure) && port === (b.port ?? port) ? { ...narrower, secure, port } : undefined;
}

function covers(outer: OriginPattern, { host, subdomains }: OriginPattern): boolean {
  if (!outer.host || (outer.host === host && outer.subdomains === subdomains)) return true;
  return outer.subdomains && host?.endsWith(`.${outer.host}`) === true;
}

function urlPatternsOf({ secure, host, subdomains, port }: OriginPattern): string[] {
  const name = host ? `${subdomains ? '*.' : ''}${host.replace(/[:+(){}]/g, '\\$&')}` : '*';
  const names = host && !/^\[|^[\d.]+$/.test(host) ? [name, `${name}.`] : [name];
  return (secure === undefined ? [false, true] : [secure]).flatMap((each) => {
    const suffix = port === (each ? 443 : 80) ? '' : `:${port ?? '*'}`;
    return names.map((hostname) => `${each ? 'wss' : 'ws'}://${hostname}${suffix}/*`);
  });
}
