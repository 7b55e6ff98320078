import fc from 'fast-check';
import { expect, it } from 'vitest';
import { HumanMotion, type Speed } from '../../src/executor/human-motion.ts';

const keyTimes = (speed: Speed, seed?: number) => {
  const hand = new HumanMotion(speed, seed);
  return [...'a few plain words, typed'].map((character) => hand.dwell() + hand.gap(character));
};
const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each);

it('ends every path exactly on its point', () => {
  const point = fc.record({ x: fc.double({ min: 0, max: 4_000, noNaN: true }), y: fc.integer({ min: 0, max: 4_000 }) });
  fc.assert(
    fc.property(point, point, fc.integer(), (from, to, seed) => {
      const path = new HumanMotion('normal', seed).path(from, to);
      expect(path.at(-1)).toBe(to);
      expect(path.every(({ x, y }) => Number.isFinite(x + y))).toBe(true);
    }),
  );
});

it('curves, and is quickest in the middle', () => {
  const path = new HumanMotion('normal', 1).path({ x: 0, y: 300 }, { x: 800, y: 300 });
  const stride = (at: number) => path[at].x - path[at - 1].x;
  expect(Math.max(...path.map(({ y }) => Math.abs(y - 300)))).toBeGreaterThan(30);
  expect(stride(path.length >> 1)).toBeGreaterThan(2 * Math.max(stride(1), stride(path.length - 1)));
});

it('varies key timing, in three speeds, and repeats it for a seed', () => {
  expect(new Set(keyTimes('normal', 1)).size).toBe(24);
  expect(sum(keyTimes('slow', 1))).toBeGreaterThan(1.5 * sum(keyTimes('normal', 1)));
  expect(sum(keyTimes('normal', 1))).toBeGreaterThan(1.5 * sum(keyTimes('fast', 1)));
  expect(keyTimes('fast', 1)).toEqual(keyTimes('fast', 1));
  expect(keyTimes('fast')).not.toEqual(keyTimes('fast'));
});

it('slips only from a letter to the one beside it', () => {
  const hand = new HumanMotion('normal', 1);
  expect([...'qPa7 é😀K'].map((character) => hand.slip(character, 1)).join('')).toMatch(/^wOs[JL]$/);
});
