import type { FormValues } from './in-page/form-values.ts';
import type { Send } from './sends.ts';

const MOST_SENDS = 200;

/** What one action has set in motion in a tab. Each item is awaited until it ends or its own time is up. */
export class PendingActivity {
  /** What was sent, by whatever names its request. */
  readonly sends = new Map<unknown, Send>();
  /** What the fields held just before the input. */
  form: FormValues | undefined;
  /** Why the page itself first asked for another, in the protocol's words, such as `anchorClick`. */
  navigationReason: string | undefined;
  /** The tab's address or document changed, or one of its frames' documents did. */
  navigated = false;
  openedFileChooser = false;
  /** Something was still going when its time ran out. */
  overdue = false;
  /** A download or a new tab was asked for, and had not come when its time ran out. */
  missed: 'download' | 'popup' | undefined;
  /** The status of the main document, if one was loaded. */
  status: number | undefined;
  /** Why the main document could not be loaded. */
  loadError: string | undefined;
  /** How often each address was requested. */
  readonly repeats = new Map<string, number>();
  readonly #pending = new Map<string, { until: number; expired?: () => void }>();
  readonly #ownWrites = new Set<string>();
  #changed: (() => void) | undefined;

  /** `endsAt` is when the action's time is up, by `performance.now`. */
  constructor(readonly endsAt = 0) {}

  /** A request that changes something on a server was sent. */
  get submitted(): boolean {
    return [...this.sends.values()].some(({ kind }) => kind === 'write');
  }

  noteSend(key: unknown, send: Send): void {
    if (this.sends.size < MOST_SENDS) this.sends.set(key, send);
  }

  /** The tab's own session reports a write. Playwright may report the same one, earlier or later. */
  ownWrite(line: string): void {
    this.#ownWrites.add(line);
    for (const [key, { method, url }] of this.sends)
      if (typeof key !== 'string' && `${method} ${url}` === line) this.sends.delete(key);
    this.finish(`request ${line}`);
  }

  /** Playwright reports a write, which is awaited for `ms` if it is a worker's or another tab's. */
  otherWrite(request: object, send: Send, ms: number): void {
    const line = `${send.method} ${send.url}`;
    if (this.#ownWrites.has(line)) return;
    this.noteSend(request, send);
    this.expect(`request ${line}`, ms);
  }

  expect(id: string, ms: number, expired?: () => void): void {
    this.#pending.set(id, { until: performance.now() + ms, expired });
    this.#changed?.();
  }

  /** Like `expect`, for what may still come after the action has ended. */
  expectArrival(what: 'download' | 'popup', ms: number): void {
    this.expect(what, ms, () => {
      this.missed = what;
    });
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
