import type { Level, Oracle } from '../../task.ts';
import { choosing } from './choosing.ts';
import { clicking } from './clicking.ts';
import { colouring } from './colouring.ts';
import { dragging } from './dragging.ts';
import { editing } from './editing.ts';
import { looking } from './looking.ts';
import { messaging } from './messaging.ts';
import { picking } from './picking.ts';
import { playing } from './playing.ts';
import { pointing } from './pointing.ts';
import { probing } from './probing.ts';
import { reading } from './reading.ts';
import { revealing } from './revealing.ts';
import { shapes } from './shapes.ts';
import { timing } from './timing.ts';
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
  [2, colouring],
  [2, shapes],
  [2, editing],
  [3, playing],
  [3, timing],
];

/** These read a screenshot, or aim at points, which only a model that is shown one is offered. */
const VISUAL_GROUPS: typeof GROUPS = [
  [2, looking],
  [3, pointing],
];

export const ORACLES = new Map(
  [GROUPS, VISUAL_GROUPS].flatMap((groups) =>
    groups.flatMap(([level, oracles]) =>
      Object.entries(oracles).flatMap(([names, oracle]) =>
        names.split(' ').map((name) => [name, { level, oracle, needsScreenshot: groups === VISUAL_GROUPS }] as const),
      ),
    ),
  ),
);
