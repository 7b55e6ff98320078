import { createHash, randomUUID } from 'node:crypto';
import { z } from 'zod';

export type Seed = number | string;

export const aSeed: z.ZodType = z.union([z.number(), z.string()], 'expected a number or a string');

/** Chance that can be repeated: one seed always gives the same draws. Not for secrets. */
export class Random {
  #draws = 0;

  constructor(private readonly seed: Seed = randomUUID()) {}

  /** From `low` up to, but not including, `high`. */
  between(low: number, high: number): number {
    const digest = createHash('sha256')
      .update(`${this.seed}:${this.#draws++}`)
      .digest();
    return low + (digest.readUInt32BE() / 2 ** 32) * (high - low);
  }

  chance(probability: number): boolean {
    return this.between(0, 1) < probability;
  }

  /** One of `items`, which must not be empty. */
  pick<Item>(items: ArrayLike<Item>): Item {
    return items[Math.floor(this.between(0, items.length))] as Item;
  }
}
