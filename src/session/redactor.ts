/** Rewrites page text before anything else sees it. */
export type TextFilter = (text: string) => string;

/** Everything that must be kept out of the text that leaves a session. It is applied before any text is cut. */
export class Redactor {
  readonly #filters = new Set<TextFilter>();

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
