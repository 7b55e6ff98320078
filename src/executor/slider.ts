// Sets a slider or a spinner that a page has built itself, as a person would: with the keys, or else by its thumb.
import type { Field } from '../browser/in-page/fields.ts';
import type { Point } from '../core/action.ts';
import { TabwrightError } from '../core/errors.ts';
import { nameElement } from '../perception/element-identity.ts';
import type { Operation } from './operation.ts';
import { approach } from './pointer.ts';

const MOST_KEYS = 1_000;
const MOST_DRAGS = 8;
const KEY_PAIRS = [
  ['PageUp', 'PageDown'],
  ['ArrowRight', 'ArrowLeft'],
  ['ArrowUp', 'ArrowDown'],
] as const;

/** How far the value is below what is wanted. */
type Gap = () => Promise<number>;

/** Goes on until it gets there, or gets no closer. */
export async function slide(operation: Operation, field: Field, text: string): Promise<void> {
  const { frame, element } = operation.target;
  const wanted = Number(text);
  if (!text.trim() || Number.isNaN(wanted))
    throw new TabwrightError('invalid', `${nameElement(element)} takes a number.`);
  const gap: Gap = async () => wanted - Number(await frame.call('valueIn', field.key));
  const before = await gap();
  if (await frame.call('focus', field.key)) await slideByKeys(operation, gap);
  if (before !== 0 && (await gap()) === before) await slideByPointer(operation, field, gap);
}

async function slideByKeys({ input }: Operation, gap: Gap): Promise<void> {
  for (const [up, down] of KEY_PAIRS) {
    for (let step = 0, left = await gap(); left !== 0 && step < MOST_KEYS; step++) {
      await input.press(left > 0 ? up : down);
      const now = await gap();
      if (Math.abs(now) >= Math.abs(left)) break;
      left = now;
    }
  }
}

/** The track's length only gives a first guess, since a scale may be reversed, padded or uneven. */
async function slideByPointer(operation: Operation, field: Field, gap: Gap): Promise<void> {
  const { target, input } = operation;
  // Keys that it ignored may have set the page scrolling.
  await operation.settle(2);
  let correction = 1;
  for (let drags = 0, misses = 0, left = await gap(); left !== 0 && drags < MOST_DRAGS && misses < 3; drags++) {
    const scale = await target.frame.call('sliderScale', field.key);
    if (!scale) return;
    const from = along(await approach(operation, { ...target, key: field.key, point: undefined }), scale.grip, 1);
    await input.drag(from, { stops: async () => [along(from, scale.perUnit, left * correction)], exact: true });
    await operation.settle();
    const now = await gap();
    // One that stands still may be at its end, and be laid out the other way.
    correction *= now === left ? (drags ? 2 : -1) : left / (left - now);
    if (Math.abs(now) >= Math.abs(left)) misses++;
    left = now;
  }
}

function along(from: Point, step: Point, times: number): Point {
  return { x: from.x + step.x * times, y: from.y + step.y * times };
}
