import { describe, expect, it } from 'vitest';
import { inOrder } from '../../src/eval/parallel.ts';

const numbers = Array.from({ length: 200 }, (_, n) => n);

describe('inOrder', () => {
  it('works ahead of a slow item, but only so far, and keeps the order', async () => {
    let release = () => {};
    const slow = new Promise<void>((resolve) => {
      release = resolve;
    });
    const started: number[] = [];
    const taken: number[] = [];
    const work = async (n: number) => {
      started.push(n);
      if (n === 0) await slow;
    };
    const all = inOrder(numbers, 2, work, (n) => taken.push(n));
    await new Promise(setImmediate);
    expect([started.length, taken.length]).toEqual([33, 0]);
    release();
    await all;
    expect(taken).toEqual(numbers);
  });

  it.each([3, 199])('throws when item %i cannot be taken, and takes none after it', async (bad) => {
    const taken: number[] = [];
    const take = (n: number) => {
      if (n === bad) throw new Error('The disk is full.');
      taken.push(n);
    };
    await expect(inOrder(numbers, 2, async () => {}, take)).rejects.toThrow('disk is full');
    expect(taken).toEqual(numbers.slice(0, bad));
  });
});
