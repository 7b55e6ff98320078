// How one element is written: `[e4 textbox "Email" = "ann@example.test" required]`.
import type { ScrollRoom } from '../core/page-tree.ts';
import { clip, quote } from '../core/text.ts';
import type { PageNode } from './snapshot.ts';

/** Stands for an id until it is known which elements are shown. Page text never holds it. */
export const ID = '\0';

export interface TagOptions {
  /** The page's address, against which links are shortened. */
  url: string;
  /** Give values and option lists in full. */
  whole?: boolean;
}

const MOST_OPTIONS = 15;
const LONGEST_VALUE = 600;
const LONGEST_PATH = 36;

export class Tags {
  readonly #page: URL | undefined;
  readonly #whole: boolean;
  readonly #destinations = new Map<string, string>();

  constructor({ url, whole = false }: TagOptions) {
    this.#page = URL.canParse(url) ? new URL(url) : undefined;
    this.#whole = whole;
  }

  control({ role, name, value, hint, href, options, states, problem }: PageNode): string {
    const longest = this.#whole ? Number.POSITIVE_INFINITY : LONGEST_VALUE;
    let tag = `[${ID} ${role}`;
    if (name) tag += ` ${quote(name, Math.max(160, longest / 4))}`;
    if (value) tag += ` = ${quote(value, longest)}`;
    if (hint) tag += ` (${plain(clip(hint, longest))})`;
    const destination = href && this.#destination(href);
    if (destination) tag += ` ${destination}`;
    if (states) tag += ` ${states.join(' ')}`;
    if (problem) tag += `: ${quote(problem, 160)}`;
    if (options) {
      const shown = this.#whole ? options : options.slice(0, MOST_OPTIONS);
      tag += ` options: ${plain(shown.map((option) => clip(option, 80)).join(' | '))}`;
      if (shown.length < options.length) tag += ` | +${options.length - shown.length} more`;
    }
    return `${tag}]`;
  }

  /** Only a group that scrolls has an id; any other is addressed by its name. */
  group({ kind, role, name, scroll }: PageNode): { text: string; hasId: boolean } {
    const label = `${kind === 'frame' ? kind : role}${name ? ` ${quote(name, 160)}` : ''}`;
    const room = scroll && describeRoom(scroll);
    return room ? { text: `[${ID} ${label} scrolls ${room}]:`, hasId: true } : { text: `${label}:`, hasId: false };
  }

  #destination(href: string): string {
    const [address = ''] = href.split('#');
    let short = this.#destinations.get(address);
    if (short === undefined) {
      short = this.#shorten(address);
      this.#destinations.set(address, short);
    }
    // In a single-page application, the fragment is the route.
    return short || clip(/#!?\/.+/.exec(href)?.[0] ?? '', LONGEST_PATH);
  }

  #shorten(address: string): string {
    if (!URL.canParse(address)) return '';
    const { protocol, origin, host, pathname, search } = new URL(address);
    if (!protocol.startsWith('http')) return /^(mailto|tel):/.test(protocol) ? clip(address, LONGEST_PATH) : '';
    if (origin !== this.#page?.origin)
      return clip(host + pathname.replace(/\/$/, ''), Math.max(host.length + 1, LONGEST_PATH));
    if (pathname === this.#page.pathname)
      return search === this.#page.search ? '' : clip(search || pathname, LONGEST_PATH);
    const path = pathname.length > LONGEST_PATH ? `…${/\/[^/]+\/?$/.exec(pathname)?.[0] ?? ''}` : pathname;
    return clip(path + search, LONGEST_PATH);
  }
}

/** Page text must not be able to pass for a tag. */
export function plain(text: string): string {
  return text.replace(/\[(?=e\d+\b)/g, '(');
}

/** Such as `120px up, 900px down`; empty when there is nowhere to go. */
export function describeRoom(room: ScrollRoom): string {
  return Object.entries(room)
    .filter(([, pixels]) => pixels)
    .map(([way, pixels]) => `${pixels}px ${way}`)
    .join(', ');
}
