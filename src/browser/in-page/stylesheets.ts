// Finds elements by the rules that style them, where reading every element's style would cost as much as a whole walk.

/** Selectors for what a sheet fixes to the viewport, gives words or a dot through `::before` or `::after`, or may veil. */
interface Digest {
  rules: number;
  /** It, or one that it imports, comes from another origin. */
  unreadable: boolean;
  fixed: string[];
  worded: string[];
  veiled: string[];
  /** A `::before` or `::after` is placed half way down them, as a line through their text would be. */
  ruled: string[];
  /** The classes and attributes that its selectors ask for, once that has been needed. */
  hooks?: Set<string>;
}

type Kind = 'fixed' | 'worded' | 'veiled' | 'ruled';
type Scope = Document | ShadowRoot;

const digests = new WeakMap<CSSStyleSheet, Digest>();

/** The elements that may be of this kind. */
export function styledAs(kind: Kind, scope: Scope = document): Element[] {
  // One simple selector at a time, because the browser can then pass over whole subtrees.
  return selectorsFor(kind, scope).flatMap((selector) => {
    const found = [...scope.querySelectorAll(selector)];
    if (!(scope instanceof ShadowRoot) || !/:host|::slotted/.test(selector)) return found;
    return [...found, scope.host, ...scope.host.children];
  });
}

/** Another origin's sheet cannot be read, and is passed over. */
export function selectorsFor(kind: Kind, scope: Scope = document): string[] {
  return [...new Set(sheetsOf(scope).flatMap((sheet) => digestOf(sheet)[kind]))];
}

export function hasUnreadableSheets(): boolean {
  return sheetsOf(document).some((sheet) => digestOf(sheet).unreadable);
}

/** A test for whether some rule may ask for a class or an attribute of this name. */
export function styleHooks(): (name: string) => boolean {
  if (hasUnreadableSheets()) return () => true;
  const sets = sheetsOf(document).map((sheet) => {
    const digest = digestOf(sheet);
    digest.hooks ??= new Set([...styleRulesIn(sheet)].flatMap((rule) => (rule ? hooksIn(rule.selectorText) : [])));
    return digest.hooks;
  });
  return (name) => sets.some((hooks) => hooks.has(name));
}

function hooksIn(selector: string): string[] {
  return (selector.match(/(?<=[.[])(?:[\w-]|\\.)+/g) ?? []).map((name) => name.replace(/\\(.)/g, '$1'));
}

/** Changes when a sheet is added, removed, switched off or rewritten. */
export function sheetsVersion(): string {
  const versionOf = (sheet: CSSStyleSheet): string =>
    `${digestOf(sheet).rules} ${sheet.href ?? sheet.ownerNode?.textContent?.length} ${sheet.disabled}`;
  return sheetsOf(document).map(versionOf).join();
}

function sheetsOf(scope: Scope): CSSStyleSheet[] {
  return [...scope.styleSheets, ...scope.adoptedStyleSheets];
}

function digestOf(sheet: CSSStyleSheet): Digest {
  const rules = rulesOf(sheet)?.length ?? 0;
  const known = digests.get(sheet);
  if (known?.rules === rules) return known;
  const digest: Digest = { rules, unreadable: false, fixed: [], worded: [], veiled: [], ruled: [] };
  for (const rule of styleRulesIn(sheet)) {
    if (!rule) {
      digest.unreadable = true;
      continue;
    }
    const { position, content, filter, contentVisibility } = rule.style;
    if (filter.includes('opacity') || contentVisibility === 'hidden') digest.veiled.push(...subjectsOf(rule));
    if (position === 'fixed') digest.fixed.push(...subjectsOf(rule));
    if (mayDrawStrike(rule)) digest.ruled.push(...subjectsOf(rule));
    const isWorded = /(attr|var|counters?)\(|"[^"]*[\p{L}\p{N}\p{S}%][^"]*"/u.test(content);
    if (isWorded || mayDrawDot(rule)) digest.worded.push(...subjectsOf(rule));
  }
  digests.set(sheet, digest);
  return digest;
}

function mayDrawDot({ style, selectorText }: CSSStyleRule): boolean {
  return style.content === '""' && style.borderRadius !== '' && /::(before|after)/.test(selectorText);
}

function mayDrawStrike({ style, selectorText }: CSSStyleRule): boolean {
  return (
    /::(before|after)/.test(selectorText) && /\b[45]\d(\.\d+)?%|1 ?\/ ?2|^0\.[4-7]\d*em/.test(style.top || style.bottom)
  );
}

function rulesOf(holder: CSSStyleSheet | CSSGroupingRule): CSSRuleList | undefined {
  try {
    return holder.cssRules;
  } catch {
    return undefined;
  }
}

/** Every style rule at any depth, and `undefined` for each sheet that cannot be read. */
function* styleRulesIn(holder: CSSStyleSheet | CSSGroupingRule): Generator<CSSStyleRule | undefined> {
  const rules = rulesOf(holder);
  if (!rules) yield undefined;
  for (const rule of rules ?? []) {
    if (rule instanceof CSSStyleRule) {
      yield rule;
      if (rule.cssRules.length) yield* styleRulesIn(rule);
    } else if (rule instanceof CSSImportRule && rule.styleSheet) yield* styleRulesIn(rule.styleSheet);
    else if (rule instanceof CSSGroupingRule && !(rule instanceof CSSMediaRule && rule.conditionText === 'print'))
      yield* styleRulesIn(rule);
  }
}

/** The last class or id that each selector asks for: it matches more, but far sooner. */
function subjectsOf(rule: CSSStyleRule): string[] {
  return rule.selectorText.split(/,(?![^(]*\))/).flatMap((each) => {
    const selector = each.replace(/::(before|after|marker)$/, '').trim();
    const last = /(?<!\\)([.#][a-z_][\w-]*)(?:[.#][a-z_][\w-]*)*$/i.exec(selector)?.[1];
    if (last) return last;
    const outer = outerRuleOf(rule);
    if (outer && selector.includes('&')) return subjectsOf(outer).map((subject) => `:is(${subject}, ${subject} *)`);
    return `:is(${selector.replace(/^:host(\(.*?\))?[ >]+/, '').replace(/^$|[>+~]$/, '$& *')})`;
  });
}

function outerRuleOf({ parentRule }: CSSRule): CSSStyleRule | undefined {
  return parentRule instanceof CSSStyleRule ? parentRule : parentRule ? outerRuleOf(parentRule) : undefined;
}
