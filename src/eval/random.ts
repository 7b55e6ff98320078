import { createHash } from 'node:crypto';

/** A repeatable source of choices. Benchmark pages depend on its sequence, so that must never change. */
export class Random {
  readonly #key: string;
  #drawn = 0;

  constructor(...key: Array<string | number>) {
    this.#key = key.join('/');
  }

  /** From 0 up to, but not including, 1. */
  fraction(): number {
    return (
      createHash('sha256')
        .update(`${this.#key}#${this.#drawn++}`)
        .digest()
        .readUInt32BE() /
      2 ** 32
    );
  }

  /** A whole number from `least` to `most`, both included. */
  int(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  chance(probability = 0.5): boolean {
    return this.fraction() < probability;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.int(0, items.length - 1)] as T;
  }

  shuffle<T>(items: readonly T[]): T[] {
    return this.sample(items, items.length);
  }

  /** `count` different items, in random order. */
  sample<T>(items: readonly T[], count: number): T[] {
    const left = [...items];
    return Array.from(
      { length: Math.min(count, left.length) },
      () => left.splice(this.int(0, left.length - 1), 1)[0] as T,
    );
  }
}
