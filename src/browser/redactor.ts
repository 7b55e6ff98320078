import type { Variables } from '../core/action.ts';
import { literalPattern } from '../core/literal-pattern.ts';
import { placeholdersIn } from '../core/placeholders.ts';
import { isShort, patternOf, standaloneOf } from './secret-pattern.ts';

/** Rewrites page text before anything else sees it. */
export type TextFilter = (text: string) => string;

interface HiddenValue {
  /** What is shown in its place, such as `{{password}}`. */
  standIn: string;
  pattern: string;
  /** Whether a match can be the secret just now, and not the same digits by chance. */
  isInPlay(): boolean;
}

/** Fields whose values are words of our own, which a secret such as "password" must not rewrite. */
const OWN_WORDS = new Set(['command', 'kind', 'purpose', 'risk', 'role', 'states', 'status', 'submitted', 'type']);

/** Everything that must be kept out of the text that leaves a session. It is applied before any text is cut. */
export class Redactor {
  readonly #filters = new Set<TextFilter>();
  readonly #names = new Set<string>();
  /** By value. A secret is never forgotten, since the page may show it long after it was typed. */
  readonly #hidden = new Map<string, HiddenValue>();
  /** The variables that were typed into a password field, each with its latest value. */
  readonly #passwords = new Map<string, Variables[string]>();
  #hideText: TextFilter = (text) => text;

  /** Goes up with each value that is newly hidden, which text from before may still hold. */
  revision = 0;

  get secretNames(): string[] {
    return [...this.#names];
  }

  /** Whether there is any secret, or any variable that is treated as one. */
  get hasSecrets(): boolean {
    return this.#names.size > 0 || this.#passwords.size > 0;
  }

  /** The variables that are treated as secrets. */
  get passwordVariables(): Variables {
    return Object.fromEntries(this.#passwords);
  }

  /** Whether there is anything to do. */
  get active(): boolean {
    return this.#filters.size > 0 || this.#hidden.size > 0;
  }

  /**
   * From now on `value` is shown as `{{name}}`. A secret that comes from a function has no value at first. A short one
   * is hidden only while `isInPlay`.
   */
  addSecret(name: string, value = '', isInPlay?: () => boolean): void {
    this.#names.add(name);
    this.addText(value, `{{${name}}}`, isInPlay);
  }

  /** Treats a variable as a secret. Its earlier value is forgotten, or a job of many rows would slow with each. */
  addPasswordVariable(name: string, value: Variables[string]): void {
    const earlier = String(this.#passwords.get(name));
    if (this.#hidden.get(earlier)?.standIn === `{{${name}}}`) this.#hidden.delete(earlier);
    this.#passwords.set(name, value);
    this.addText(String(value), `{{${name}}}`);
  }

  /** From now on `text` is shown as `standIn`. */
  addText(text: string, standIn: string, isInPlay = () => true): void {
    if (!text.trim()) return;
    const known = this.#hidden.get(text);
    if (!known) this.revision++;
    const [name = ''] = placeholdersIn(standIn);
    this.#hidden.set(text, {
      standIn: known?.standIn ?? standIn,
      pattern: known?.pattern ?? (isShort(text) ? standaloneOf(text, name) : patternOf(text)),
      isInPlay: isShort(text) ? isInPlay : () => true,
    });
    this.#hideText = this.#hider();
  }

  /** Returns a function that removes the filter again. */
  addFilter(filter: TextFilter): () => void {
    this.#filters.add(filter);
    return () => this.#filters.delete(filter);
  }

  /** For text that came from the page. Secrets go first, so that no filter can see one or change it beyond recognition. */
  readonly clean: TextFilter = (text) =>
    [...this.#filters].reduce((cleaned, filter) => filter(cleaned), this.#hideText(text));

  /** A copy of any JSON value with each secret replaced by its `{{name}}`. */
  hide<T>(value: T): T {
    return this.#hidden.size ? (this.#hide(value, false) as T) : value;
  }

  /** Variables as they may be shown and kept: one that is a password has its own `{{name}}` for a value. */
  hideVariables(variables: Variables): Variables {
    return Object.fromEntries(
      Object.entries(variables).map(([name, value]) => [
        name,
        this.#passwords.get(name) === value ? `{{${name}}}` : this.hide(value),
      ]),
    );
  }

  /** Whether `text` shows a secret, or the `{{name}}` of one. */
  holdsSecret(text: string): boolean {
    return placeholdersIn(this.#hideText(text)).some((name) => this.#names.has(name) || this.#passwords.has(name));
  }

  /** The keys are ours, except within `data` and `output`. */
  #hide(value: unknown, foreign: boolean): unknown {
    if (typeof value === 'string') return this.#hideText(value);
    if (Array.isArray(value)) return value.map((item) => this.#hide(item, foreign));
    if (value === null || typeof value !== 'object' || Object.getPrototypeOf(value) !== Object.prototype) return value;
    // A picture's base64 holds no text, and a chance match would ruin it.
    if ('mediaType' in value && 'data' in value && String(value.mediaType).startsWith('image/')) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [
        foreign ? this.#hideText(key) : key,
        !foreign && isOwnWord(key, item) ? item : this.#hide(item, foreign || key === 'data' || key === 'output'),
      ]),
    );
  }

  /** One pass, longest value first. A `{{name}}` that is already there is stepped over, so hiding twice is harmless. */
  #hider(): TextFilter {
    const values = [...this.#hidden].sort(([a], [b]) => b.length - a.length).map(([, hidden]) => hidden);
    const groups = values.map(({ pattern }) => `(${pattern})`);
    const standIns = new Set(values.map(({ standIn }) => literalPattern(standIn)));
    const anyValue = new RegExp([...groups, ...standIns].join('|'), 'gi');
    return (text) =>
      text.replace(anyValue, (whole, ...matched) => {
        const hidden = values.find((_, index) => matched[index] !== undefined);
        return hidden?.isInPlay() ? hidden.standIn : whole;
      });
  }
}

function isOwnWord(key: string, value: unknown): boolean {
  return OWN_WORDS.has(key) && [value].flat().every((word) => typeof word === 'string' && /^[a-z_-]+$/.test(word));
}
