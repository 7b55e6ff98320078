// Turns a target into one element, or says exactly why it cannot.

import type { FrameContext } from '../browser/frame-context.ts';
import type { Session } from '../browser/session.ts';
import type { Tab } from '../browser/tab.ts';
import type { Point, Target, TargetQuery } from '../core/action.ts';
import { isKind, TabwrightError } from '../core/errors.ts';
import type { PageElement } from '../core/observation.ts';
import { clip, closest, quote } from '../core/text.ts';
import { findAgain, nameElement, rowKey, signatureOf, textOf, toPageElement } from '../perception/element-identity.ts';
import { ElementIds, type Shown } from '../perception/element-ids.ts';
import { type Match, search } from '../perception/search.ts';
import { nodesOf, type PageNode, type Snapshot, snapshotAround, takeSnapshot } from '../perception/snapshot.ts';
import { isSameRow } from './changed-rows.ts';

/** A target that has been found. */
export interface Located {
  frame: FrameContext;
  key: number;
  element: PageElement;
  /** Set when the target was a point, which is then used as it is. */
  point?: Point;
}

/** Picks out the controls that a command can operate, when several have the name. */
export type Suits = (node: PageNode) => boolean;

const MOST_CANDIDATES = 8;

export class TargetResolver {
  readonly #ids: ElementIds;

  constructor(
    private readonly session: Session,
    private readonly tab: Tab,
  ) {
    this.#ids = ElementIds.of(session);
  }

  async locate(target: Target, suits?: Suits): Promise<Located> {
    if (typeof target === 'string') {
      return /^e\d+$/.test(target) && this.#ids.wasIssued(target)
        ? this.#byId(target)
        : this.#byName({ name: target }, suits);
    }
    if ('selector' in target) return this.#bySelector(target.selector);
    return 'name' in target ? this.#byName(target, suits) : this.#byPoint(target);
  }

  /** All of the tab, however large. */
  snapshot(): Promise<Snapshot> {
    return takeSnapshot(this.tab, this.session.redactor, { thorough: true });
  }

  async locateMatch({ node, text }: Match): Promise<Located> {
    if (text === undefined) return { frame: node.frame, key: node.key, element: this.#ids.show(node) };
    return { frame: node.frame, key: await node.frame.call('holderOf', node.key, text), element: textIn(node, text) };
  }

  /** What the element with this key means now, if it is drawn. */
  async nodeOf(frame: FrameContext, key: number): Promise<PageNode | undefined> {
    try {
      const { root } = await snapshotAround(this.tab, this.session.redactor, frame, key);
      return nodesOf(root).findLast((node) => node.key === key);
    } catch (error) {
      if (isKind(error, 'stale')) return undefined;
      throw error;
    }
  }

  /** The id that an element has now, though its page may have been loaded again, and in another browser. */
  async idOf(element: PageElement): Promise<string | undefined> {
    const shown = this.#ids.get(element.id);
    if (shown?.frame.alive && findAgain(element, [shown.element]).found) return element.id;
    const { found } = this.#findAmong(element, nodesOf((await this.snapshot()).root));
    return found && this.#ids.show(found.node).id;
  }

  #findAmong(element: PageElement, nodes: PageNode[]) {
    return findAgain(element, this.#ids.candidates(nodes.filter((node) => (node.name ?? '') === element.name)));
  }

  async #byId(id: string): Promise<Located> {
    const shown = this.#ids.get(id);
    if (!shown?.frame.alive)
      throw new TabwrightError('stale', `${id} was on a page that has gone; use an id from the latest observation.`);
    const { element, frame, key } = shown;
    if (frame.tab !== this.tab)
      throw new TabwrightError('stale', `${nameElement(element)} is in another tab; use switch_tab first.`);
    const node = await this.nodeOf(frame, key);
    const now = node && toPageElement(node, id);
    if (now?.name === element.name && rowKey(now.row) === rowKey(element.row)) {
      return { frame, key, element: { ...element, value: now.value, states: now.states } };
    }
    return this.#rebind(shown);
  }

  /** The node was redrawn or reused. Its successor takes over its id. */
  async #rebind({ element, frame, key }: Shown): Promise<Located> {
    const nodes = nodesOf((await this.snapshot()).root).filter(
      (node) => node.frame === frame && (node.role ?? node.kind) === element.role,
    );
    // One that already looked the same, and had an id of its own, is not this one.
    const isTwin = (node: PageNode): boolean => {
      const shown = this.#ids.peek(node);
      return shown !== undefined && shown.id !== element.id && signatureOf(shown) === signatureOf(element);
    };
    const { found, matches } = this.#findAmong(
      element,
      nodes.filter((node) => !isTwin(node)),
    );
    const same = nodes.find((node) => node.key === key);
    const now = same && toPageElement(same, element.id);
    // Outside a list, a count or a clock may tick in an element's name, and the text beside it may change.
    const ticked = now && !isInList(same, nodes) && now.name.replace(/\d+/g, '') === element.name.replace(/\d+/g, '');
    const hasStayed = ticked || (same && now?.name === element.name && isSameRow(this.#ids, same, element, now));
    const successor = found?.node ?? (hasStayed ? same : undefined);
    if (successor) return { frame, key: successor.key, element: this.#ids.show(successor, element.id) };
    const fate = now
      ? `is now ${describe({ ...now, id: '' })}`
      : matches.length
        ? 'was redrawn, and several elements look the same'
        : 'is no longer on the page';
    throw new TabwrightError('stale', `${describe(element)} ${fate}; use an id from the latest observation.`);
  }

  async #byName(query: TargetQuery, suits: Suits | undefined): Promise<Located> {
    const { root } = await this.snapshot();
    const matches = search(root, query, suits);
    const wanted = `${query.role ?? ''} ${quote(query.name)}${query.near ? ` near ${quote(query.near)}` : ''}`.trim();
    const [first] = matches;
    if (first && matches.length === 1) return this.locateMatch(first);
    if (first) {
      const listed = matches
        .slice(0, MOST_CANDIDATES)
        .map(({ node, text }) => (text ? `text in ${quote(textOf(node), 60)}` : describe(this.#ids.show(node))));
      const more = matches.length > listed.length ? '; and more' : '';
      throw new TabwrightError(
        'ambiguous',
        `${matches.length} elements match ${wanted}: ${listed.join('; ')}${more}. Use the id of one.`,
      );
    }
    const names = nodesOf(root).flatMap((node) =>
      node.kind === 'control' && node.name && Math.abs(node.name.length - query.name.length) < 6 ? [node.name] : [],
    );
    const meant = query.near ? undefined : closest(query.name, names.slice(0, 2_000));
    throw new TabwrightError(
      'not_found',
      `Nothing on the page matches ${wanted}.${meant ? ` The closest is ${quote(meant)}.` : ''} Use an id from the latest observation.`,
    );
  }

  async #bySelector(selector: string): Promise<Located> {
    const frames = new Set(nodesOf((await this.snapshot()).root).map((node) => node.frame));
    if (this.session.redactor.hasSecrets) await this.#refuseProbing(selector, [...frames]);
    const keysIn = async (frame: FrameContext) =>
      (await frame.call('keysOf', selector)).map((key) => this.#byKey(frame, key, selector));
    const found = await Promise.all((await Promise.all([...frames].map(keysIn))).flat());
    const [first] = found;
    if (!first) throw new TabwrightError('not_found', `Nothing on the page matches the selector ${quote(selector)}.`);
    if (found.length === 1) return first;
    const listed = found.slice(0, MOST_CANDIDATES).map(({ element }) => describe(element));
    throw new TabwrightError(
      'ambiguous',
      `Several elements match the selector ${quote(selector)}: ${listed.join('; ')}. Use the id of one.`,
    );
  }

  /** Whether a selector matches would give a secret away, so the answer here does not depend on its guess. */
  async #refuseProbing(selector: string, frames: FrameContext[]): Promise<void> {
    const values = await Promise.all(frames.map((frame) => frame.call('valuesTestedBy', selector)));
    if (values.flat().some((value) => this.session.redactor.holdsSecret(value)))
      throw new TabwrightError('policy', 'That selector tests an attribute that holds a secret; use an id or a name.');
  }

  async #byPoint(point: Point): Promise<Located> {
    const frame = await this.tab.mainFrame();
    const key = await frame.call('keyAt', point);
    if (key === undefined)
      throw new TabwrightError('not_found', `The point (${point.x}, ${point.y}) is outside the viewport.`);
    return { ...(await this.#byKey(frame, key, '')), point };
  }

  async #byKey(frame: FrameContext, key: number, fallbackName: string): Promise<Located> {
    const node = await this.nodeOf(frame, key);
    if (node?.kind === 'control') return { frame, key, element: this.#ids.peek(node) ?? this.#ids.show(node) };
    const holder = node ?? (fallbackName ? undefined : await this.#blockAround(frame, key));
    const element = holder ? textIn(holder, clip(textOf(holder), 80)) : { id: '', role: 'text', name: fallbackName };
    return { frame, key, element };
  }

  /** Inline text has no node of its own, so it is known by the closest one around it. */
  async #blockAround(frame: FrameContext, key: number): Promise<PageNode | undefined> {
    const nodes = nodesOf((await this.snapshot()).root).filter((node) => node.frame === frame);
    const lineage = await frame.call('lineageOf', key);
    const holder = lineage.map((each) => nodes.findLast((node) => node.key === each)).find(Boolean);
    return holder?.children.some((child) => typeof child === 'string' && child.trim()) ? holder : undefined;
  }
}

/** Plain text as an element, with the row and the group that it is in. */
function textIn(node: PageNode, text: string): PageElement {
  return toPageElement({ ...node, parent: node, role: 'text', name: text, value: undefined, href: undefined }, '');
}

/** Boxes that merely look alike are taken for a list only if another of them has such a control too. */
function isInList(node: PageNode, ofItsRole: PageNode[]): boolean {
  const hasNamesake = ofItsRole.some((other) => other !== node && other.name === node.name);
  for (let at: PageNode | undefined = node; at; at = at.parent)
    if ((at.kind === 'row' && (hasNamesake || !at.guessed)) || at.scroll) return true;
  return /^(option|treeitem|clickable|link)$/.test(node.role ?? '');
}

function describe(element: PageElement): string {
  const place = element.row ?? element.group;
  return `${nameElement(element)}${place ? ` in ${quote(place, 60)}` : ''}`;
}
