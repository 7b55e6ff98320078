// What a checkpoint reads from a document and writes back. It is built on its own, and sent only when needed.
import { elementsIn } from './flat-tree.ts';

/** A null value is one that was withheld: the item is left as it is. */
export type Items = Array<[key: string, value: string | null]>;

/** A scrolled element, by its place among its parents' children. An empty path is the page itself. */
export interface Scrolled {
  path: number[];
  x: number;
  y: number;
}

const MOST_PANES = 20;

export function readState(): { origin: string; local: Items; session: Items; scrolled: Scrolled[] } {
  const scrolled: Scrolled[] = [{ path: [], x: scrollX, y: scrollY }];
  for (const element of document.querySelectorAll('html *')) {
    if (scrolled.length > MOST_PANES) break;
    if (element !== document.scrollingElement && (element.scrollTop || element.scrollLeft))
      scrolled.push({ path: pathOf(element), x: element.scrollLeft, y: element.scrollTop });
  }
  return { origin, local: itemsOf('localStorage'), session: itemsOf('sessionStorage'), scrolled };
}

function itemsOf(name: 'localStorage' | 'sessionStorage'): Items {
  try {
    const storage = window[name];
    return keysOf(storage).map((key) => [key, storage.getItem(key)]);
  } catch {
    // A blank or sandboxed document has no storage.
    return [];
  }
}

function keysOf(storage: Storage): string[] {
  return Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? '');
}

function pathOf(element: Element): number[] {
  const parent = element.parentElement;
  return parent ? [...pathOf(parent), [...elementsIn(parent)].indexOf(element)] : [];
}

export function writeStorage(name: 'localStorage' | 'sessionStorage', items: Items): void {
  const storage = window[name];
  const wanted = new Map(items);
  for (const key of keysOf(storage)) if (!wanted.has(key)) storage.removeItem(key);
  for (const [key, value] of items) if (value !== null) storage.setItem(key, value);
}

export function scrollBack(scrolled: Scrolled[]): void {
  for (const { path, x, y } of scrolled) {
    const pane = path.reduce<Element | undefined>((at, index) => at && elementsIn(at)[index], document.documentElement);
    (path.length ? pane : window)?.scrollTo({ left: x, top: y, behavior: 'instant' });
  }
}
