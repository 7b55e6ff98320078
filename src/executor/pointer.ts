// Brings the pointer to an element, through any frames, and presses only if it is really there.

import type { HitTest, HitTestOptions } from '../browser/in-page/hit-test.ts';
import type { Point } from '../core/action.ts';
import { ignore, pause } from '../core/deadline.ts';
import { TabwrightError } from '../core/errors.ts';
import { nameCover, nameElement } from '../perception/element-identity.ts';
import type { ClickOptions } from './input.ts';
import type { Located } from './locate.ts';
import type { Operation } from './operation.ts';

/** A cover that is on its way out, or a target that is sliding in, gets this many frames to finish. */
const AIM_ATTEMPTS = 4;
const PRESS_ATTEMPTS = 3;
const HOVER_ATTEMPTS = 30;

interface AimOptions extends HitTestOptions {
  /** From then until `endGuard`, the page swallows a press that would miss the target. */
  guarded?: boolean;
}

/** A point in the tab's viewport at which the pointer lands on the target. */
export async function aimAt(operation: Operation, target: Located, options: AimOptions = {}): Promise<Point> {
  if (target.point) return target.point;
  for (let attempt = 1; ; attempt++) {
    const aim = await tryAim(target, options);
    if ('point' in aim) return aim.point;
    const name = nameElement(target.element);
    if ('disabled' in aim) throw new TabwrightError('disabled', `${name} is disabled; do what enables it first.`);
    if (attempt < AIM_ATTEMPTS) await pause(attempt * 30, operation.signal);
    else if ('undrawn' in aim)
      throw new TabwrightError('not_found', `${name} is not drawn where the pointer can reach it.`);
    else {
      const cover = nameCover({ ...aim.covered, name: operation.session.redactor.clean(aim.covered.name) });
      throw new TabwrightError('covered', `${name} is covered by ${cover}; close that first.`);
    }
  }
}

/** Like `aimAt`; but a pointer that travels is taken there, and then aimed again at what it finds. */
export async function approach(operation: Operation, target: Located, options?: AimOptions): Promise<Point> {
  const aim = (): Promise<Point> => aimAt(operation, target, options);
  const point = await aim();
  if (!(await operation.input.travel(point))) return point;
  return aim().catch(async () => {
    // On its way it may have closed the menu that holds the target, or opened one over it.
    await operation.input.retreat();
    await operation.settle();
    return aim();
  });
}

async function tryAim({ frame, key }: Located, { guarded, ...options }: AimOptions): Promise<HitTest> {
  let [aim] = await Promise.all([frame.call('aim', key, options), guarded && frame.call('guardPress', key)]);
  for (let { owner } = frame; owner && 'point' in aim; { owner } = owner.frame) {
    aim = await owner.frame.call('aimThroughFrame', owner.key, aim.point, options.still);
  }
  return aim;
}

export async function hoverOver(operation: Operation, target: Located, options?: AimOptions): Promise<Point> {
  let point = await approach(operation, target, options);
  await operation.input.move(point);
  // The browser routes input to another process by the last frame that it drew, which lags a scroll or a load.
  for (
    let attempt = 1;
    target.frame.owner && attempt < HOVER_ATTEMPTS && !(await target.frame.call('isHovered', target.key));
    attempt++
  ) {
    await pause(16, operation.signal);
    point = await aimAt(operation, target, options);
    await operation.input.move(point);
  }
  return point;
}

/** With `settles`, it also waits for what the click has caused, and begins to while it asks whether that landed. */
export async function clickOn(
  operation: Operation,
  target: Located,
  { settles, ...options }: ClickOptions & { settles?: boolean } = {},
): Promise<void> {
  const { input } = operation;
  const { frame } = target;
  const settle = (): Promise<void> | undefined => (settles ? operation.settle() : undefined);
  if (target.point) return input.click(await approach(operation, target), options).then(settle);
  // A page that cannot answer, because it is leaving or asking something, has plainly been pressed.
  const endGuard = (): Promise<string | undefined> => frame.call('endGuard').catch(ignore);
  for (let attempt = 1; attempt <= PRESS_ATTEMPTS; attempt++) {
    const landedBefore = input.landed;
    try {
      await input.click(await (frame.owner ? hoverOver : approach)(operation, target, { guarded: true }), options);
    } catch (error) {
      void endGuard();
      throw error;
    }
    const [verdict] = await Promise.all([endGuard(), settle()]);
    if (verdict !== 'stopped') return;
    input.landed = landedBefore;
  }
  throw new TabwrightError(
    'covered',
    `${nameElement(target.element)} moves or is covered whenever the pointer reaches it; nothing was clicked.`,
  );
}
