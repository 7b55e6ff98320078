// Keeps a run that started on the public web out of the caller's own network.
import dns from 'node:dns/promises';
import { BlockList, isIP } from 'node:net';
import type { Variables } from '../core/action.ts';
import { hostOf, isNetworkAddress, matchesOrigin, parseOrigin } from './origins.ts';

export type AddressScope = 'public' | 'loopback' | 'private' | 'link-local';

/** The IP addresses of a host name. */
export type HostResolver = (host: string) => Promise<string[]>;

export const resolveWithSystem: HostResolver = async (host) =>
  (await dns.lookup(host, { all: true })).map(({ address }) => address);

const RANGES: Array<[AddressScope, BlockList]> = [
  // Connecting to the unspecified address reaches this machine.
  ['loopback', rangesOf('127.0.0.0/8', '0.0.0.0/8', '::/127')],
  ['link-local', rangesOf('169.254.0.0/16', 'fe80::/10')],
  ['private', rangesOf('10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', 'fc00::/7', 'fec0::/10')],
  // Providers' own networks, where some clouds keep their metadata services.
  ['private', rangesOf('100.64.0.0/10', '192.0.0.0/24', '198.18.0.0/15', '168.63.129.16/32')],
];

function rangesOf(...subnets: string[]): BlockList {
  const list = new BlockList();
  for (const subnet of subnets) {
    const [network = '', bits] = subnet.split('/');
    if (isIP(network) === 6) {
      list.addSubnet(network, Number(bits), 'ipv6');
      continue;
    }
    list.addSubnet(network, Number(bits));
    // The same addresses through NAT64. The list knows the IPv4-mapped form by itself.
    list.addSubnet(`64:ff9b::${network}`, 96 + Number(bits), 'ipv6');
  }
  return list;
}

/** Where an IP address or a reserved name leads. Nothing, for a name that has to be looked up. */
export function scopeOfHost(host: string): AddressScope | undefined {
  const address = host.replace(/^\[|\]$/g, '');
  const version = isIP(address);
  if (version) return RANGES.find(([, list]) => list.check(address, version === 6 ? 'ipv6' : 'ipv4'))?.[0] ?? 'public';
  if (/(^|\.)localhost$/.test(host)) return 'loopback';
  return /\.(local|internal|home\.arpa)$/.test(host) ? 'private' : undefined;
}

/** A name that does not resolve here counts as public: only a proxy or a remote browser can reach it. */
export async function scopeOf(url: string, resolve: HostResolver): Promise<AddressScope> {
  const host = hostOf(new URL(url));
  const known = scopeOfHost(host);
  if (known) return known;
  const addresses = await resolve(host).catch(() => []);
  return addresses.map(scopeOfHost).find((scope) => scope !== 'public') ?? 'public';
}

const WRITTEN_ORIGIN = /(https?:\/\/)?(?:(?<=\/\/)[^\s/@]*@)?(\[[\da-f:.]+\]|[\w-]+(?:\.[\w-]+)*)(:\d+)?/gi;

/** The origins that a caller has written, as patterns: anywhere in the goal, or as the whole of a variable. */
export function originsNamedIn(goal: string, variables: Variables = {}): string[] {
  // Not an origin within its query, or the host of an email address.
  const addresses = Object.values(variables).flatMap(
    (value) => /^(https?:\/\/[^\s/?#]+|[\w.:[\]-]+)(?:[/?#]\S*)?$/i.exec(String(value))?.[1] ?? [],
  );
  return [goal, ...addresses].flatMap((text) =>
    [...text.matchAll(WRITTEN_ORIGIN)].flatMap(([, scheme, name = '', port = '']) => {
      const host = name.toLowerCase();
      // A plain word is no host, and neither is "10.5", which a browser would read as 10.0.0.5.
      const isHost = scheme || port || host === 'localhost' || /[.:]/.test(host);
      if (!isHost || parseOrigin(host + port)?.host !== host) return [];
      return scheme && !port ? [`http://${host}`, `https://${host}`] : [host + port];
    }),
  );
}

const REMEDY = 'the caller can name it in the goal or in policy.allowedOrigins';
const MOST_REMEMBERED = 1_000;

/** One run's rule: it reaches no address outside the public web, but for the `named` origins. */
export class PublicOnly {
  /** Those under way. A page asks for many things of one host at once. */
  readonly #lookups = new Map<string, Promise<AddressScope>>();
  readonly #publicHosts = new Set<string>();

  constructor(
    readonly named: string[],
    private readonly resolve: HostResolver,
  ) {}

  /** Whether a request is known to be allowed, without a look-up. */
  allows(url: string): boolean {
    return !isNetworkAddress(url) || this.#publicHosts.has(new URL(url).hostname) || matchesOrigin(this.named, url);
  }

  /** Why a request is forbidden, if it is. */
  async refusalOf(url: string): Promise<string | undefined> {
    if (!isNetworkAddress(url) || matchesOrigin(this.named, url)) return undefined;
    const { hostname, origin, protocol } = new URL(url);
    if (protocol.startsWith('ws') && /[\d\]]$/.test(hostname))
      return `${origin} is an IP address, to which a run from a public address opens no WebSocket (${REMEDY})`;
    if (this.#publicHosts.has(hostname)) return undefined;
    const lookup = this.#lookups.get(hostname) ?? scopeOf(url, this.resolve);
    this.#lookups.set(hostname, lookup);
    const scope = await lookup;
    this.#lookups.delete(hostname);
    if (scope === 'public') {
      if (this.#publicHosts.size >= MOST_REMEMBERED) this.#publicHosts.clear();
      this.#publicHosts.add(hostname);
      return undefined;
    }
    return `${origin} is a ${scope} address, and the run started on a public one (${REMEDY})`;
  }
}
