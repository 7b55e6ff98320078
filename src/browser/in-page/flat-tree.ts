// The tree as it is drawn: through shadow roots and slots.
import { closedRoots } from './registry.ts';

export function shadowOf(element: Element): ShadowRoot | undefined {
  return element.shadowRoot ?? closedRoots.get(element);
}

export function childrenOf(element: Element): Iterable<Node> {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : (shadowOf(element) ?? element).childNodes;
}

/** A form's own `children` is shadowed by a field of that name. */
export function elementsIn(parent: Element): HTMLCollection {
  return Reflect.get(Element.prototype, 'children', parent);
}

export function parentOf(node: Node): Element | null {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const slots = shadowOf(parent)?.querySelectorAll('slot');
  return (slots && [...slots].find((slot) => slot.assignedNodes().includes(node))) ?? parent;
}

/** `node` if it is an element, then its ancestors. */
export function* lineage(node: Node): Generator<HTMLElement> {
  for (let at = node instanceof Element ? node : parentOf(node); at; at = parentOf(at)) yield at as HTMLElement;
}

export function holds(ancestor: Element, node: Node): boolean {
  if (ancestor.contains(node)) return true;
  if (ancestor.getRootNode() === node.getRootNode()) return false;
  for (const element of lineage(node)) if (element === ancestor) return true;
  return false;
}

export function* descendants(element: Element): Generator<Node> {
  for (const child of childrenOf(element)) {
    yield child;
    if (child instanceof Element) yield* descendants(child);
  }
}

/** `element` itself or its first descendant that passes the test. */
export function firstWithin(element: HTMLElement, test: (element: HTMLElement) => boolean): HTMLElement | undefined {
  if (test(element)) return element;
  for (const node of descendants(element)) if (node instanceof HTMLElement && test(node)) return node;
  return undefined;
}

export function focused(): HTMLElement | null {
  let active = document.activeElement;
  while (active && shadowOf(active)?.activeElement) active = shadowOf(active)?.activeElement ?? null;
  return active as HTMLElement | null;
}

export function elementAt(x: number, y: number): Element | null {
  let hit = document.elementFromPoint(x, y);
  while (hit) {
    const inner = shadowOf(hit)?.elementFromPoint(x, y);
    if (!inner || inner === hit || inner.getRootNode() !== shadowOf(hit)) break;
    hit = inner;
  }
  return hit;
}
