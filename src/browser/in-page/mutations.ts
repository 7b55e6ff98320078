// Where a document's markup has changed since a walk.
import { lineage } from './flat-tree.ts';
import { whenLearnt } from './registry.ts';

const EVERYTHING = { subtree: true, childList: true, attributes: true, characterData: true };
/** Past this many it is cheaper to walk everything, and a page that nobody looks at is no longer watched. */
const MOST_CHANGES = 500;

export class Mutations {
  readonly #observer = new MutationObserver((records) => this.#note(records));
  /** Elements that have changed, or hold something that has. */
  readonly #holders = new Set<Node>();
  /** Nodes that may mean something else to all that is inside them, such as by having moved or become inert. */
  readonly #altered = new Set<Node>();
  #count = 0;

  constructor(roots: Array<Document | ShadowRoot>) {
    for (const root of roots) this.#observer.observe(root, EVERYTHING);
    whenLearnt((node) => this.#add(node, [node]));
  }

  /** How many there have been. Asking takes in those that are still on their way. */
  count(): number {
    this.#note(this.#observer.takeRecords());
    return this.#count;
  }

  /** Ends the watch. Returns whether it is known where every change was. */
  end(): boolean {
    const isKnown = this.count() <= MOST_CHANGES;
    this.#observer.disconnect();
    return isKnown && !this.#altered.has(document);
  }

  isWithin(element: Element): boolean {
    return this.#holders.has(element);
  }

  alters(element: Element): boolean {
    return this.#altered.has(element);
  }

  #note(records: MutationRecord[]): void {
    for (const { target, attributeName, addedNodes } of records) {
      // These two reach other elements only through their styles.
      const reachesInside = attributeName !== null && attributeName !== 'class' && attributeName !== 'style';
      this.#add(target, reachesInside ? [target] : addedNodes);
    }
  }

  #add(target: Node, altered: Iterable<Node>): void {
    if (++this.#count > MOST_CHANGES) return void this.#observer.disconnect();
    for (const node of altered) this.#altered.add(node);
    for (const element of lineage(target instanceof ShadowRoot ? target.host : target)) this.#holders.add(element);
  }
}
