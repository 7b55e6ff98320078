import { TabwrightError } from './errors.ts';

/** Why a signal fired, as one of our errors. */
export function abortError(signal: AbortSignal): TabwrightError {
  const { reason } = signal;
  return reason instanceof TabwrightError
    ? reason
    : new TabwrightError('aborted', 'Aborted by the caller.', { cause: reason });
}

export function checkSignal(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw abortError(signal);
}

/** Stops waiting for `work` when the signal fires. The work itself goes on, and its failure is ignored. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(abortError(signal));
    if (signal.aborted) stop();
    else signal.addEventListener('abort', stop, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
  });
}

/** The outcome of `work`, or `undefined` if it takes longer than `ms`. */
export function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  let timer: NodeJS.Timeout;
  const elapsed = new Promise<void>((resolve) => {
    timer = setTimeout(resolve, ms);
  });
  return abortable(elapsed, signal).finally(() => clearTimeout(timer));
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

const deadlines = new WeakMap<AbortSignal, Deadline>();

/** Milliseconds until a `Deadline`'s signal fires; `Infinity` for any other signal. */
export function timeLeft(signal: AbortSignal | undefined): number {
  return (signal && deadlines.get(signal)?.remainingMs) ?? Number.POSITIVE_INFINITY;
}

/** A signal that fires with `parent`, or with `expired()` after `ms` on its clock. Call `end` when the work is over. */
export class Deadline {
  readonly #controller = new AbortController();
  readonly #parent: AbortSignal | undefined;
  readonly #expired: () => TabwrightError;
  #remainingMs: number;
  #since = 0;
  #waits = 0;
  #timer: NodeJS.Timeout | undefined;
  #ended = false;

  constructor(ms: number | undefined, expired: () => TabwrightError, parent?: AbortSignal) {
    this.#remainingMs = ms ?? Number.POSITIVE_INFINITY;
    this.#expired = expired;
    this.#parent = parent;
    deadlines.set(this.signal, this);
    if (parent?.aborted) this.#follow();
    else parent?.addEventListener('abort', this.#follow);
    this.#start();
  }

  /** For a call's `limits.timeoutMs`. */
  static ofCall(ms: number | undefined, parent?: AbortSignal): Deadline {
    const expired = (): TabwrightError =>
      new TabwrightError('limit', `Stopped at the limit of ${ms} ms. Raise limits.timeoutMs to allow more.`);
    return new Deadline(ms, expired, parent);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** How long until the signal fires, by this clock or its parent's; `Infinity` when there is no limit. */
  get remainingMs(): number {
    return Math.min(this.#ownMs(), timeLeft(this.#parent));
  }

  /** Stops the clock while `work` is awaited. Waits may overlap. A function is called once the clock has stopped. */
  async excluding<T>(work: Promise<T> | (() => Promise<T>)): Promise<T> {
    clearTimeout(this.#timer);
    this.#remainingMs = this.#ownMs();
    this.#waits++;
    try {
      return await (typeof work === 'function' ? work() : work);
    } finally {
      if (--this.#waits === 0) this.#start();
    }
  }

  abort(reason: TabwrightError): void {
    this.#controller.abort(reason);
  }

  end(): void {
    this.#ended = true;
    clearTimeout(this.#timer);
    this.#parent?.removeEventListener('abort', this.#follow);
  }

  readonly #follow = (): void => this.#parent && this.abort(abortError(this.#parent));

  #ownMs(): number {
    return this.#remainingMs - (this.#waits ? 0 : performance.now() - this.#since);
  }

  #start(): void {
    this.#since = performance.now();
    if (this.#ended || this.#remainingMs > LONGEST_TIMER_MS) return;
    this.#timer = setTimeout(() => this.abort(this.#expired()), Math.max(0, this.#remainingMs));
  }
}

/** For `.catch()` on clean-up whose failure changes nothing, such as releasing a page that has closed. */
export function ignore(): undefined {
  return undefined;
}
