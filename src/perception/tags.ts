// What is shown of one element: enough to know it by, within bounds.
import type { ShownControl, ShownGroup } from '../core/observation.ts';
import { folderOf } from '../core/page-text.ts';
import { clip } from '../core/text.ts';
import { canScroll, type PageNode } from './snapshot.ts';

/** Stands for an id until it is known which elements are shown. */
const NO_ID_YET = '\0';
const MOST_OPTIONS = 15;
const LONGEST_NAME = 160;
const LONGEST_VALUE = 600;
const LONGEST_PATH = 36;

export class Tags {
  readonly #page: URL | undefined;
  readonly #whole: boolean;
  readonly #destinations = new Map<string, string>();

  /** Links are shortened against `url`. With `whole`, values and lists of options are given in full. */
  constructor(url: string, whole: boolean) {
    this.#page = URL.canParse(url) ? new URL(url) : undefined;
    this.#whole = whole;
  }

  control({ role = '', name, value, hint, look, selection, href, options, states, problem }: PageNode): ShownControl {
    const longest = this.#whole ? Number.POSITIVE_INFINITY : LONGEST_VALUE;
    const link = href && this.#destination(href);
    const control: ShownControl = { id: NO_ID_YET, role };
    if (name) control.name = this.#whole ? name : clip(name, LONGEST_NAME);
    if (value) control.value = clip(value, longest);
    if (hint) control.hint = clip(hint, longest);
    if (look) control.look = clip(look, LONGEST_NAME);
    if (selection) control.selection = clip(selection, LONGEST_NAME);
    if (link) control.link = link;
    if (states) control.states = states;
    if (problem) control.problem = clip(problem, LONGEST_NAME);
    if (options) {
      control.options = (this.#whole ? options : options.slice(0, MOST_OPTIONS)).map((option) => clip(option, 80));
      if (control.options.length < options.length) control.moreOptions = options.length - control.options.length;
    }
    return control;
  }

  /** Only a group that scrolls has an id; any other is addressed by its name. */
  group({ kind, role = '', name, scroll }: PageNode): ShownGroup {
    return {
      role: kind === 'frame' ? kind : role,
      ...(name && { name: clip(name, LONGEST_NAME) }),
      ...(scroll && canScroll(scroll) && { id: NO_ID_YET, scroll }),
    };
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
    const short = clip(path + search, LONGEST_PATH);
    const folder = folderOf(this.#page.href);
    return folder !== '/' && short.startsWith(folder) ? `./${short.slice(folder.length)}` : short;
  }
}
