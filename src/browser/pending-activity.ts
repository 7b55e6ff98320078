/** What one action has set in motion in a tab. Each item is awaited until it ends or its own time is up. */
export class PendingActivity {
  /** A request that changes something on a server was sent. */
  submitted = false;
  /** The tab's address or document changed, or one of its frames' documents did. */
  navigated = false;
  openedFileChooser = false;
  /** Something was still going when its time ran out. */
  overdue = false;
  /** The status of the main document, if one was loaded. */
  status: number | undefined;
  /** Why the main document could not be loaded. */
  loadError: string | undefined;
  /** How often each address was requested. */
  readonly repeats = new Map<string, number>();
  readonly #pending = new Map<string, { until: number; expired?: () => void }>();
  #changed: (() => void) | undefined;

  expect(id: string, ms: number, expired?: () => void): void {
    this.#pending.set(id, { until: performance.now() + ms, expired });
    this.#changed?.();
  }

  has(id: string): boolean {
    return this.#pending.has(id);
  }

  finish(id: string): void {
    if (this.#pending.delete(id)) this.#changed?.();
  }

  finishAll(prefix: string): void {
    for (const id of this.#pending.keys()) if (id.startsWith(prefix)) this.finish(id);
  }

  get idle(): boolean {
    for (const [id, { until, expired }] of this.#pending) {
      if (until > performance.now()) continue;
      this.#pending.delete(id);
      expired?.();
    }
    return this.#pending.size === 0;
  }

  /** Resolves when an item starts or ends, or after `ms`. */
  change(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms);
      this.#changed = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}
