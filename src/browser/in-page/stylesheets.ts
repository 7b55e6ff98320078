// Finds elements by the rules that style them, where reading every element's style would cost as much as a whole walk.

/** Selectors for what a sheet fixes to the viewport, gives words through `::before` or `::after`, or may veil. */
interface Digest {
  rules: number;
  fixed: string[];
  worded: string[];
  veiled: string[];
}

const digests = new WeakMap<CSSStyleSheet, Digest>();

type Kind = Exclude<keyof Digest, 'rules'>;

/** The elements that may be of this kind. */
export function styledAs(kind: Kind): Element[] {
  // One simple selector at a time, because the browser can then pass over whole subtrees.
  return selectorsFor(kind).flatMap((selector) => [...document.querySelectorAll(selector)]);
}

/** Another origin's sheet cannot be read, and is passed over. */
export function selectorsFor(kind: Kind): string[] {
  const selectors = new Set<string>();
  for (const sheet of [...document.styleSheets, ...document.adoptedStyleSheets]) {
    const rules = rulesOf(sheet);
    let digest = digests.get(sheet);
    if (digest?.rules !== rules.length) {
      digest = { rules: rules.length, fixed: [], worded: [], veiled: [] };
      collect(rules, digest);
      digests.set(sheet, digest);
    }
    for (const selector of digest[kind]) selectors.add(selector);
  }
  return [...selectors];
}

function rulesOf(sheet: CSSStyleSheet | null): ArrayLike<CSSRule> {
  try {
    return sheet?.cssRules ?? [];
  } catch {
    return [];
  }
}

function collect(rules: ArrayLike<CSSRule>, digest: Digest): void {
  for (const rule of Array.from(rules)) {
    if (rule instanceof CSSImportRule) collect(rulesOf(rule.styleSheet), digest);
    else if (rule instanceof CSSStyleRule) {
      const { position, content, filter, contentVisibility } = rule.style;
      if (filter.includes('opacity') || contentVisibility === 'hidden')
        digest.veiled.push(...simplified(rule.selectorText));
      if (position === 'fixed') digest.fixed.push(...simplified(rule.selectorText));
      if (/attr\(|^"[^"]*[\p{L}\p{N}]/u.test(content)) digest.worded.push(...simplified(rule.selectorText));
    } else if (rule instanceof CSSGroupingRule && !(rule instanceof CSSMediaRule && rule.conditionText === 'print'))
      collect(rule.cssRules, digest);
  }
}

/** The last class or id that each selector asks for: it matches more, but far sooner. */
function simplified(selectors: string): string[] {
  return selectors.split(/,(?![^(]*\))/).map((each) => {
    const selector = each.replace(/::(before|after)$/, '');
    return /([.#][a-z_][\w-]*)(?:[.#][a-z_][\w-]*)*$/i.exec(selector)?.[1] ?? `:is(${selector})`;
  });
}

/** The words that `::before` or `::after` draws on an element. A lone glyph is an icon, not a word. */
export function generatedText(element: Element, pseudo: '::before' | '::after'): string {
  const { content, display, visibility, opacity } = getComputedStyle(element, pseudo);
  const text = /^"(.*?)"(?: \/|$)/.exec(content)?.[1] ?? '';
  return /[\p{L}\p{N}]/u.test(text) && display !== 'none' && visibility === 'visible' && opacity !== '0' ? text : '';
}
