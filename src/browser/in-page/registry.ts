// What this world remembers about the page. None of it is written into the DOM.

const keys = new WeakMap<Element, number>();
const elements = new Map<number, WeakRef<Element>>();
let lastKey = 0;
let sweepAt = 20_000;
let tell: ((node: Node) => void) | undefined;

/** Has `listener`, and no earlier one, told of each node about which something is learnt that a walk would show. */
export function whenLearnt(listener: (node: Node) => void): void {
  tell = listener;
}

export function keyOf(element: Element): number {
  let key = keys.get(element);
  if (key === undefined) {
    key = ++lastKey;
    keys.set(element, key);
    elements.set(key, new WeakRef(element));
    if (elements.size > sweepAt) sweep();
  }
  return key;
}

function sweep(): void {
  for (const [key, reference] of elements) if (!reference.deref()) elements.delete(key);
  sweepAt = Math.max(sweepAt, elements.size * 4);
}

export function findElement(key: number): HTMLElement | undefined {
  const element = elements.get(key)?.deref();
  return element?.isConnected ? (element as HTMLElement) : undefined;
}

/** The host turns this message into a `stale` failure. */
export function elementOf(key: number): HTMLElement {
  const element = findElement(key);
  if (!element) throw new Error('detached');
  return element;
}

/** What a listener waits for. A `press` is the pointer going down or up, and a `drop` anything dragged over. */
export type ListenerKind = 'click' | 'dblclick' | 'press' | 'drop' | 'wheel';

/** Elements with listeners of their own, as found through the debugging protocol. */
const listeners = new WeakMap<Node, ListenerKind[]>();

export function listensFor(node: Node, kind: ListenerKind): boolean {
  return listeners.get(node)?.includes(kind) === true;
}

export function listensToPointer(node: Node): boolean {
  return listeners.get(node)?.some((kind) => kind !== 'drop' && kind !== 'wheel') === true;
}

export const closedRoots = new WeakMap<Element, ShadowRoot>();

/** Takes note of what each node listens for. One may also reveal a closed root. */
export function adoptListeners(kinds: ListenerKind[][], ...nodes: Node[]): void {
  for (const [index, node] of nodes.entries()) listeners.set(node, kinds[index] ?? []);
  adoptRoots(...nodes);
}

/** Takes note of the closed shadow roots that these nodes are or lie in. */
export function adoptRoots(...nodes: Node[]): void {
  for (const node of nodes) {
    tell?.(node);
    for (let root = node.getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode()) {
      if (root.mode === 'open' || closedRoots.has(root.host)) continue;
      closedRoots.set(root.host, root);
      tell?.(root.host);
    }
  }
}

/** Elements that have been a password field: a "show password" toggle must not reveal the value. */
export const passwords = new WeakSet<Element>();

/** What to show for each field that holds a secret, such as `{{password}}`. */
export const standIns = new WeakMap<Element, string>();

export function setStandIn(field: Element, standIn: string | undefined): void {
  tell?.(field);
  if (standIn === undefined) standIns.delete(field);
  else standIns.set(field, standIn);
}
