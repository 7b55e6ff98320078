import { mapStrings } from '../core/placeholders.ts';

/** Rewrites page text before anything else sees it. */
export type TextFilter = (text: string) => string;

/** Everything that must be kept out of the text that leaves a session. It is applied before any text is cut. */
export class Redactor {
  readonly #filters = new Set<TextFilter>();

  readonly #secrets = new Map<string, string>();

  get secretNames(): string[] {
    return [...new Set(this.#secrets.values())];
  }

  /** A copy of any JSON value with each secret replaced by its `{{name}}`. */
  hide<T>(value: T): T {
    const hideIn = (text: string): string =>
      [...this.#secrets].reduce((hidden, [secret, name]) => hidden.replaceAll(secret, `{{${name}}}`), text);
    return this.#secrets.size ? mapStrings(value, hideIn) : value;
  }

  /** Whether there is anything to do. */
  get active(): boolean {
    return this.#filters.size > 0;
  }

  /** Returns a function that removes the filter again. */
  addFilter(filter: TextFilter): () => void {
    this.#filters.add(filter);
    return () => this.#filters.delete(filter);
  }

  /** For text that came from the page. */
  readonly clean: TextFilter = (text) => [...this.#filters].reduce((cleaned, filter) => filter(cleaned), text);
}
