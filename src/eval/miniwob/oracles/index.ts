import type { Level, Oracle } from '../../task.ts';
import { choosing } from './choosing.ts';
import { clicking } from './clicking.ts';
import { dragging } from './dragging.ts';
import { messaging } from './messaging.ts';
import { picking } from './picking.ts';
import { probing } from './probing.ts';
import { reading } from './reading.ts';
import { revealing } from './revealing.ts';
import { typing } from './typing.ts';

/** Each file's keys are task names; a key that lists several serves them all. */
const GROUPS: Array<[Level, Record<string, Oracle>]> = [
  [1, clicking],
  [2, choosing],
  [2, typing],
  [2, reading],
  [2, revealing],
  [2, dragging],
  [3, picking],
  [3, probing],
  [3, messaging],
];

export const ORACLES = new Map(
  GROUPS.flatMap(([level, oracles]) =>
    Object.entries(oracles).flatMap(([names, oracle]) =>
      names.split(' ').map((name) => [name, { level, oracle }] as const),
    ),
  ),
);
