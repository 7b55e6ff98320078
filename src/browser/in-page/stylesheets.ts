// Finds elements by the rules that style them, where reading every element's style would cost more than the rules do.

/** What is remembered of a sheet for as long as it has the same number of rules. */
interface Digest {
  rules: number;
  /** Selectors for what it fixes to the viewport. */
  fixed?: string[];
  /** The classes and attributes that its selectors ask for. */
  hooks?: Set<string>;
}

const digests = new WeakMap<CSSStyleSheet, Digest>();

/** Selectors for the elements that may be fixed to the viewport. Another origin's sheet is passed over. */
export function fixedSelectors(): string[] {
  const selectors = sheets().flatMap((sheet) => {
    const digest = digestOf(sheet);
    digest.fixed ??= styleRulesIn(sheet).flatMap((rule) => (rule.style.position === 'fixed' ? subjectsOf(rule) : []));
    return digest.fixed;
  });
  return [...new Set(selectors)];
}

/** A test for whether some rule may ask for a class or an attribute of this name. */
export function styleHooks(): (name: string) => boolean {
  if (sheets().some(isUnreadable)) return () => true;
  const sets = sheets().map((sheet) => {
    const digest = digestOf(sheet);
    digest.hooks ??= new Set(
      hooksIn(
        styleRulesIn(sheet)
          .map(({ selectorText }) => selectorText)
          .join(),
      ),
    );
    return digest.hooks;
  });
  return (name) => sets.some((hooks) => hooks.has(name));
}

function hooksIn(selectors: string): string[] {
  return [...new Set(selectors.match(/[.[](?:[\w-]|\\.)+/g))].map((name) => name.slice(1).replace(/\\(.)/g, '$1'));
}

/** Changes when a sheet is added, removed, switched off or rewritten. */
export function sheetsVersion(): string {
  const versionOf = (sheet: CSSStyleSheet): string =>
    `${rulesOf(sheet)?.length} ${sheet.href ?? sheet.ownerNode?.textContent?.length} ${sheet.disabled}`;
  return sheets().map(versionOf).join();
}

function sheets(): CSSStyleSheet[] {
  return [...document.styleSheets, ...document.adoptedStyleSheets];
}

function digestOf(sheet: CSSStyleSheet): Digest {
  const rules = rulesOf(sheet)?.length ?? 0;
  const known = digests.get(sheet);
  if (known?.rules === rules) return known;
  const digest = { rules };
  digests.set(sheet, digest);
  return digest;
}

function rulesOf(holder: CSSStyleSheet | CSSGroupingRule): CSSRuleList | undefined {
  try {
    return holder.cssRules;
  } catch {
    return undefined;
  }
}

/** It, or one that it imports, comes from another origin. */
function isUnreadable(sheet: CSSStyleSheet): boolean {
  const rules = rulesOf(sheet);
  for (const rule of rules ?? []) {
    // Imports come before any rule that styles something.
    if (rule instanceof CSSStyleRule) return false;
    if (rule instanceof CSSImportRule && rule.styleSheet && isUnreadable(rule.styleSheet)) return true;
  }
  return !rules;
}

/** Every style rule that can be read, at any depth. */
function styleRulesIn(sheet: CSSStyleSheet): CSSStyleRule[] {
  const found: CSSStyleRule[] = [];
  const search = (holder: CSSStyleSheet | CSSGroupingRule): void => {
    for (const rule of rulesOf(holder) ?? []) {
      if (rule instanceof CSSStyleRule) found.push(rule);
      if (rule instanceof CSSImportRule && rule.styleSheet) search(rule.styleSheet);
      else if ('cssRules' in rule && !(rule instanceof CSSMediaRule && rule.conditionText === 'print'))
        search(rule as CSSGroupingRule);
    }
  };
  search(sheet);
  return found;
}

/** The last class or id that each selector asks for: it matches more, but far sooner. */
function subjectsOf(rule: CSSStyleRule): string[] {
  return rule.selectorText.split(/,(?![^(]*\))/).flatMap((each) => {
    const selector = each.replace(/::(before|after|marker)$/, '').trim();
    const last = /(?<!\\)([.#][a-z_][\w-]*)(?:[.#][a-z_][\w-]*)*$/i.exec(selector)?.[1];
    if (last) return last;
    const outer = outerRuleOf(rule);
    if (outer && selector.includes('&')) return subjectsOf(outer).map((subject) => `:is(${subject}, ${subject} *)`);
    return `:is(${selector.replace(/^$|[>+~]$/, '$& *')})`;
  });
}

function outerRuleOf({ parentRule }: CSSRule): CSSStyleRule | undefined {
  return parentRule instanceof CSSStyleRule ? parentRule : parentRule ? outerRuleOf(parentRule) : undefined;
}
