import { placeholdersIn } from '../core/placeholders.ts';
import { patternOf } from './secret-pattern.ts';

/** Rewrites page text before anything else sees it. */
export type TextFilter = (text: string) => string;

/** A shorter secret, such as a PIN, turns up by chance within ids, times and words. */
const SHORTEST_DISTINCT = 6;
const STARTS_WORD = String.raw`(?:(?<![a-z\d])|(?<=%[\da-f]{2}|\\[nrt]))`;
const ENDS_WORD = String.raw`(?![a-z\d])`;

/** Everything that must be kept out of the text that leaves a session. It is applied before any text is cut. */
export class Redactor {
  readonly #filters = new Set<TextFilter>();
  readonly #names = new Set<string>();
  /** Each value's name. None is ever forgotten, since the page may show it long after it was typed. */
  readonly #secrets = new Map<string, string>();
  #hideInPage: TextFilter = (text) => text;
  #hideInRecord: TextFilter = (text) => text;

  get secretNames(): string[] {
    return [...this.#names];
  }

  /** Whether there is anything to do. */
  get active(): boolean {
    return this.#filters.size > 0 || this.#secrets.size > 0;
  }

  /** From now on `value` is shown as `{{name}}`. A secret that comes from a function has no value at first. */
  addSecret(name: string, value = ''): void {
    this.#names.add(name);
    if (value.trim() && !this.#secrets.has(value)) this.#secrets.set(value, name);
    this.#hideInPage = this.#hider(patternOf);
    this.#hideInRecord = this.#hider((secret) =>
      secret.length < SHORTEST_DISTINCT ? STARTS_WORD + patternOf(secret) + ENDS_WORD : patternOf(secret),
    );
  }

  /** Returns a function that removes the filter again. */
  addFilter(filter: TextFilter): () => void {
    this.#filters.add(filter);
    return () => this.#filters.delete(filter);
  }

  /** For text that came from the page. Secrets go first, so that no filter can see one or change it beyond recognition. */
  readonly clean: TextFilter = (text) =>
    [...this.#filters].reduce((cleaned, filter) => filter(cleaned), this.#hideInPage(text));

  /** A copy of any JSON value with each secret replaced by its `{{name}}`. */
  hide<T>(value: T): T {
    return this.#secrets.size ? (this.#hide(value, false) as T) : value;
  }

  /** Whether a secret's `{{name}}` stands in `text`. */
  standsIn(text: string): boolean {
    return placeholdersIn(text).some((name) => this.#names.has(name));
  }

  /** The keys are ours, except within `data` and `output`. */
  #hide(value: unknown, foreign: boolean): unknown {
    if (typeof value === 'string') return this.#hideInRecord(value);
    if (Array.isArray(value)) return value.map((item) => this.#hide(item, foreign));
    if (value === null || typeof value !== 'object' || Object.getPrototypeOf(value) !== Object.prototype) return value;
    // A picture's base64 holds no text, and a chance match would ruin it.
    if ('mediaType' in value && 'scale' in value && value.mediaType === 'image/jpeg') return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [
        foreign ? this.#hideInRecord(key) : key,
        this.#hide(item, foreign || key === 'data' || key === 'output'),
      ]),
    );
  }

  /** One pass, longest secret first. A `{{name}}` that is already there is stepped over, so hiding twice is harmless. */
  #hider(sourceOf: (secret: string) => string): TextFilter {
    const secrets = [...this.#secrets].sort(([a], [b]) => b.length - a.length);
    const groups = secrets.map(([secret]) => `(${sourceOf(secret)})`);
    const pattern = new RegExp([...groups, String.raw`\{\{(?:${this.secretNames.join('|')})\}\}`].join('|'), 'gi');
    return (text) =>
      text.replace(pattern, (whole, ...matched) => {
        const name = secrets.find((_, index) => matched[index] !== undefined)?.[1];
        return name ? `{{${name}}}` : whole;
      });
  }
}
