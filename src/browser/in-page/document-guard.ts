// What a network policy needs done inside a document. It is built on its own, and runs before the page's scripts.

const HTML = 'http://www.w3.org/1999/xhtml';
/** Marks a document, in the guard's own world. A window can pass from one document to the next. */
const GIVEN_POLICY = Symbol.for('given policy');

/**
 * Adds a content security policy, which the document's inline frames and `blob:` workers inherit. The policy stays when
 * its element has gone, so the page is left as it was.
 */
export function addCsp(policy: string): void {
  // A script that is added while a page navigates can run twice, and each copy of the policy would report a socket.
  if (Reflect.get(document, GIVEN_POLICY) === policy) return;
  Reflect.set(document, GIVEN_POLICY, policy);
  const head = document.createElementNS(HTML, 'head');
  const meta = head.appendChild(document.createElementNS(HTML, 'meta'));
  meta.setAttribute('http-equiv', 'Content-Security-Policy');
  meta.setAttribute('content', policy);
  (document.documentElement ?? document).appendChild(head).remove();
}

/** The browser acts on new rules in a microtask that comes after the observer's. */
export function ignoreSpeculationRules(): void {
  disarmWithin(document);
  new MutationObserver((records) => {
    for (const { target, addedNodes } of records) {
      if (target instanceof Element) disarm(target);
      for (const node of addedNodes) if (node instanceof Element) disarmWithin(node);
    }
  }).observe(document, { childList: true, subtree: true });
}

function disarmWithin(root: Document | Element): void {
  if (root instanceof Element) disarm(root);
  if (root.firstElementChild) root.querySelectorAll('script').forEach(disarm);
}

/** Taking the script out withdraws its rules. It is put back, since a framework may count on finding it there. */
function disarm(element: Element): void {
  if (element.localName !== 'script' || element.getAttribute('type')?.trim().toLowerCase() !== 'speculationrules')
    return;
  element.setAttribute('type', 'text/plain');
  element.parentNode?.insertBefore(element, element.nextSibling);
}
