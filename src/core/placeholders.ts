import type { AnyAction, Variables } from './action.ts';
import { TabwrightError } from './errors.ts';
import { quote, wellFormed } from './text.ts';

const NAME = /[A-Za-z_][\w-]*/;
const PLACEHOLDER = new RegExp(String.raw`\{\{\s*(${NAME.source})\s*\}\}`, 'g');

/** Whether `name` can be written as `{{name}}`. */
export function isPlaceholderName(name: string): boolean {
  return NAME.exec(name)?.[0] === name;
}

/** The names that `text` writes as `{{name}}`. */
export function placeholdersIn(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].map((match) => match[1] ?? '');
}

/** A run keeps a variable that was typed into a password field as its own `{{name}}`. */
export function isWithheld(name: string, value: unknown): boolean {
  return value === `{{${name}}}`;
}

/** `text` with each `{{name}}` replaced, in one pass. */
export function replacePlaceholders(
  text: string,
  replace: (name: string, at: number, whole: string) => string,
): string {
  return text.replace(PLACEHOLDER, (whole, name: string, at: number) => replace(name, at, whole));
}

/** Fills in `{{name}}` in one pass, so a value that holds a placeholder stays text. Unknown names are left alone. */
export function fill(text: string, values: Variables = {}): string {
  return text.replace(PLACEHOLDER, (whole, name: string) =>
    Object.hasOwn(values, name) ? String(values[name]) : whole,
  );
}

/** A copy of a JSON value with every string in it passed through `change`. */
export function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change)) as T;
  if (value === null || typeof value !== 'object' || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)])) as T;
}

/** A variable that every action has, so that a brace can be written without starting a placeholder. */
const BRACE: Variables = { _brace: '{' };

/**
 * For a value that may have been filled in once already, and is about to be again: any `{{name}}` that could have come
 * from a variable's value is rewritten so that it fills in as itself.
 */
export function keepAsText<T>(value: T, variables: Variables = {}): T {
  return escapeNames(value, new Set(Object.values(variables).flatMap((each) => placeholdersIn(String(each)))));
}

/** For data from a page that goes into an action: whatever `{{name}}` it holds fills in as itself. */
export function asData<T>(value: T, variables: Variables = {}): T {
  return escapeNames(value, new Set(Object.keys({ ...BRACE, ...variables })));
}

function escapeNames<T>(value: T, names: Set<string>): T {
  return mapStrings(value, (text) =>
    text.replace(PLACEHOLDER, (whole, name: string) => (names.has(name) ? `{{_brace}}${whole.slice(1)}` : whole)),
  );
}

/** A copy of a JSON value with its variables filled in. */
export function fillAll<T>(value: T, variables: Variables = {}): T {
  return mapStrings(value, (text) => fill(text, { ...BRACE, ...variables }));
}

/** An action as it is done. */
export function fillAction(action: AnyAction, variables: Variables = {}): AnyAction {
  const filled = fillAll(action, variables);
  const { command, url } = action;
  return command === 'navigate' && typeof url === 'string' ? { ...filled, url: fillUrl(url, variables) } : filled;
}

/**
 * Fills in an address, with each value encoded so that it stays one value. Only a variable at the very start is taken
 * as it is: that is the address itself, or its beginning.
 */
export function fillUrl(template: string, variables: Variables = {}): string {
  const values: Variables = { ...BRACE, ...variables };
  const address = template.trim();
  return replacePlaceholders(address, (name, at, whole) =>
    Object.hasOwn(values, name) ? valueInUrl(address.slice(0, at), name, values) : whole,
  );
}

/** The variable `name` as it stands in an address, after what is `written` before it. */
export function valueInUrl(written: string, name: string, values: Variables): string {
  const value = String(values[name]);
  if (!written || Object.hasOwn(BRACE, name)) return value;
  // The first variable may reach into the path or the query, as in `{{search}}{{name}}`.
  const before = replacePlaceholders(written, (_name, at, whole) => (at ? whole : fill(whole, values)));
  const isInHost = /^(\w+:\/\/)?[^/?#]*$/.test(before);
  // A host or a port.
  if (isInHost && /^[\p{L}\p{N}_.:[\]-]*$/u.test(value)) return value;
  // `https://shop.example{{path}}`, or `{{site}}{{path}}`.
  const endsStart = isInHost ? !before.endsWith('/') : !written.replace(PLACEHOLDER, '') && !/[?#]/.test(before);
  if (endsStart && value.startsWith('/')) return value;
  // No encoding keeps a browser from reading these as steps through the path.
  if (isInHost || (/^\.\.?$/.test(value) && !/[?#]/.test(before)))
    throw new TabwrightError('invalid', `{{${name}}} is ${quote(value)}, which cannot stand there in an address.`);
  return encodeURIComponent(wellFormed(value));
}
