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

/** What a person who approves an action on `element` takes to be settled. */
export interface FormState {
  /** Where it is sent, and how. */
  destination: string;
  text: string;
  fields: Array<{ name: string; type: string; value: string }>;
}

const FORMS = 'form,[role=form],dialog,[role=dialog],[role=alertdialog]';

export function readForm(element: Element = focusedIn(document)): FormState {
  const form = (element as HTMLInputElement).form ?? closest(element, FORMS);
  const around = form ?? closest(element, 'tr,li,section,article,main') ?? document.body;
  // A field named "action" or "elements" shadows the form's own property.
  const attribute = (name: string): string =>
    element.getAttribute(`form${name}`) ?? (form && Element.prototype.getAttribute.call(form, name)) ?? '';
  const fields = fieldsIn(document).filter((field) => !form || field.form === form || closest(field, FORMS) === form);
  return {
    destination: `${attribute('method')} ${attribute('action')} ${element.getAttribute('href') ?? ''}`,
    text: (around as HTMLElement).innerText ?? '',
    fields: fields.map((field) => ({ name: field.name, type: field.type, value: contentOf(field) })),
  };
}

function focusedIn(root: DocumentOrShadowRoot): Element {
  const active = root.activeElement ?? document.body;
  return active.shadowRoot?.activeElement ? focusedIn(active.shadowRoot) : active;
}

function closest(element: Element, selector: string): Element | undefined {
  const root = element.getRootNode();
  return element.closest(selector) ?? (root instanceof ShadowRoot ? closest(root.host, selector) : undefined);
}

function fieldsIn(root: ParentNode): HTMLInputElement[] {
  return [...root.querySelectorAll('*')].flatMap((element) => {
    if (element.shadowRoot) return fieldsIn(element.shadowRoot);
    return /^(input|select|textarea)$/.test(element.localName) ? [element as HTMLInputElement] : [];
  });
}

function contentOf(field: HTMLInputElement | HTMLSelectElement): string {
  if (field instanceof HTMLSelectElement) return [...field.selectedOptions].map(({ value }) => value).join('\n');
  if (field.type === 'password') return field.value && 'filled';
  if (field.type === 'file') return [...(field.files ?? [])].map(({ name, size }) => `${name} ${size}`).join('\n');
  return /^(checkbox|radio)$/.test(field.type) && !field.checked ? '' : field.value;
}
