// Searching a large document takes milliseconds, so what a simple selector matches is kept up to date from mutations.

/** A tag, a class, an id or an attribute: nothing but the element itself decides whether it matches. */
const SIMPLE = /^([.#]?[\w-]+|\[[^\]]+\])$/;
/** Past this many changes it is cheaper to search again, and a page that nobody looks at is no longer watched. */
const MOST_CHANGES = 100;

const matches = new Map<string, Set<Element>>();
const added = new Set<Element>();
const altered = new Set<Element>();
const observer = new MutationObserver(note);
let changes = 0;

/** As `querySelectorAll`, but in no particular order. It starts to watch the document. */
export function selectWatching(selector: string): Element[] {
  if (!SIMPLE.test(selector)) return [...document.querySelectorAll(selector)];
  catchUp();
  let found = matches.get(selector);
  if (!found) {
    if (!matches.size) observer.observe(document, { subtree: true, childList: true, attributes: true });
    found = new Set(document.querySelectorAll(selector));
    matches.set(selector, found);
  }
  for (const element of found) if (!document.contains(element) || !element.matches(selector)) found.delete(element);
  return [...found];
}

function note(records: MutationRecord[]): void {
  for (const { type, target, addedNodes } of records) {
    changes += addedNodes.length || 1;
    if (changes > MOST_CHANGES) break;
    if (type === 'attributes' && target instanceof Element) altered.add(target);
    for (const node of addedNodes) if (node instanceof Element) added.add(node);
  }
  if (changes > MOST_CHANGES) forget();
}

function catchUp(): void {
  note(observer.takeRecords());
  for (const [selector, found] of matches) {
    const within = [...added].flatMap((element) => [...element.querySelectorAll(selector)]);
    for (const element of [...altered, ...added, ...within]) if (element.matches(selector)) found.add(element);
  }
  dropChanges();
}

function dropChanges(): void {
  added.clear();
  altered.clear();
  changes = 0;
}

function forget(): void {
  observer.disconnect();
  matches.clear();
  dropChanges();
}
