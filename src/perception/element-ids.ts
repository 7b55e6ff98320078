import type { FrameContext } from '../browser/frame-context.ts';
import type { Session } from '../browser/session.ts';
import type { PageElement } from '../core/observation.ts';
import { findAllAgain, toPageElement } from './element-identity.ts';
import type { PageNode } from './snapshot.ts';

/** An element as it was last shown. */
export interface Shown {
  element: PageElement;
  frame: FrameContext;
  key: number;
}

const bySession = new WeakMap<Session, ElementIds>();
const FEWEST_KEPT = 5_000;

/** Gives out ids. None is ever used twice in a session, so an id from an old page cannot hit something on a new one. */
export class ElementIds {
  readonly #shown = new Map<string, Shown>();
  readonly #byKey = new WeakMap<FrameContext, Map<number, string>>();
  #last = 0;
  #latest: Shown[] = [];

  static of(session: Session): ElementIds {
    const ids = bySession.get(session) ?? new ElementIds();
    bySession.set(session, ids);
    return ids;
  }

  get(id: string): Shown | undefined {
    return this.#shown.get(id);
  }

  /** The node as it was last shown, if it has been. */
  peek(node: PageNode): PageElement | undefined {
    return this.#shown.get(this.#keys(node.frame).get(node.key) ?? '')?.element;
  }

  /** Describes nodes for `findAgain`, without giving an id to any that has none. */
  candidates(nodes: PageNode[]): Array<PageElement & { node: PageNode }> {
    return nodes.map((node) => ({ ...toPageElement(node, this.#keys(node.frame).get(node.key) ?? ''), node }));
  }

  wasIssued(id: string): boolean {
    return Number(id.slice(1)) <= this.#last;
  }

  /** Describes a node, and remembers it as described. */
  show(node: PageNode, id = this.#keys(node.frame).get(node.key) ?? `e${++this.#last}`): PageElement {
    const element = toPageElement(node, id);
    this.#keys(node.frame).set(node.key, id);
    this.#shown.delete(id);
    this.#shown.set(id, { element, frame: node.frame, key: node.key });
    return element;
  }

  /** Describes the nodes of one observation. If they are `all` there is, a redrawn element keeps its forerunner's id. */
  showAll(nodes: PageNode[], all: boolean): PageElement[] {
    const inherited = all ? this.#inherit(nodes) : undefined;
    const elements = nodes.map((node) => this.show(node, inherited?.get(node)));
    this.#latest = elements.flatMap(({ id }) => this.#shown.get(id) ?? []);
    this.#forgetOld(Math.max(FEWEST_KEPT, nodes.length * 2));
    return elements;
  }

  #inherit(nodes: PageNode[]): Map<PageNode, string> {
    const inherited = new Map<PageNode, string>();
    const idOf = (node: PageNode): string | undefined => this.#keys(node.frame).get(node.key);
    const present = new Set(nodes.map(idOf));
    if (!this.#latest.some(({ element, frame }) => frame.alive && !present.has(element.id))) return inherited;

    const before = this.#latest.map(({ element, frame, key }) => ({ ...element, frame, key }));
    for (const [old, { node }] of findAllAgain(before, this.candidates(nodes))) {
      if (idOf(node) || old.frame !== node.frame || present.has(old.id)) continue;
      this.#keys(old.frame).delete(old.key);
      inherited.set(node, old.id);
    }
    return inherited;
  }

  #forgetOld(kept: number): void {
    for (const [id, { frame, key }] of this.#shown) {
      if (frame.alive && this.#shown.size <= kept) break;
      this.#shown.delete(id);
      this.#keys(frame).delete(key);
    }
  }

  #keys(frame: FrameContext): Map<number, string> {
    const keys = this.#byKey.get(frame) ?? new Map<number, string>();
    this.#byKey.set(frame, keys);
    return keys;
  }
}
