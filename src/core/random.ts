import { createHash, randomUUID } from 'node:crypto';
import { z } from 'zod';

export type Seed = number | string;

export const aSeed: z.ZodType = z.union([z.number(), z.string()], 'expected a number or a string');

/** A repeatable source of choices, not for secrets. Benchmark pages depend on its sequence, so that must never change. */
export class Random {
  readonly #key: string;
  #drawn = 0;

  constructor(seed: Seed = randomUUID(), ...more: Seed[]) {
    this.#key = [seed, ...more].join('/');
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

  /** From `low` up to, but not including, `high`. */
  between(low: number, high: number): number {
    return low + this.fraction() * (high - low);
  }

  /** A whole number from `least` to `most`, both included. */
  int(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  chance(probability = 0.5): boolean {
    return this.fraction() < probability;
  }

  pick<T>(items: ArrayLike<T>): T {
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
