import { deleteRun } from '../../checkpoint/progress.ts';
import type { Store } from '../../core/store.ts';
import { memoryStore } from '../../store/memory-store.ts';
import { runKey } from '../../store/runs.ts';

const MB = 2 ** 20;
const RUN_PREFIX = runKey('');
/** Beside runs, what the service can do without. Tests and recordings are the user's work, and stay. */
const EXPENDABLE_PREFIXES = ['message/', 'report/', 'suite/'];

/** The store of a service that was given none. It keeps count of its size, so that the oldest can make room. */
export class MemoryHistory implements Store {
  readonly #records = memoryStore();
  /** By key, with what was written longest ago first. */
  readonly #sizes = new Map<string, number>();
  #size = 0;

  constructor(private readonly maxMb: number) {}

  get(key: string): Promise<unknown> {
    return this.#records.get(key);
  }

  keys(prefix: string): Promise<string[]> {
    return this.#records.keys(prefix);
  }

  async set(key: string, value: unknown): Promise<void> {
    const size = Buffer.byteLength(key + JSON.stringify(value));
    this.#discount(key);
    this.#sizes.set(key, size);
    this.#size += size;
    await this.#records.set(key, value);
  }

  async delete(key: string): Promise<void> {
    this.#discount(key);
    await this.#records.delete(key);
  }

  /** Deletes the oldest runs, messages and reports until the rest fit. The latest run stays, whatever its size. */
  async trim(runsInUse: () => Array<string | undefined>): Promise<void> {
    const keys = [...this.#sizes.keys()];
    const latest = keys.findLastIndex((key) => key.startsWith(RUN_PREFIX));
    for (const key of keys.slice(0, Math.max(0, latest))) {
      if (this.#size <= this.maxMb * MB) return;
      const id = key.slice(RUN_PREFIX.length);
      if (EXPENDABLE_PREFIXES.some((prefix) => key.startsWith(prefix))) await this.delete(key);
      else if (key.startsWith(RUN_PREFIX) && !runsInUse().includes(id)) await deleteRun(this, id);
    }
  }

  #discount(key: string): void {
    this.#size -= this.#sizes.get(key) ?? 0;
    this.#sizes.delete(key);
  }
}
