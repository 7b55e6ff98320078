import { type ArgsOf, dropTargetOf } from '../../actions/commands.ts';
import type { Point } from '../../core/action.ts';
import { timeLeft } from '../../core/deadline.ts';
import { TabwrightError } from '../../core/errors.ts';
import { nameElement } from '../../perception/element-identity.ts';
import type { Located } from '../locate.ts';
import type { CommandOutcome, Handler, Operation } from '../operation.ts';
import { aimAt, approach, clickOn, hoverOver } from '../pointer.ts';

function spell({ x, y }: Point): string {
  return `(${Math.round(x)}, ${Math.round(y)})`;
}

function nameOf({ point, element }: Located): string {
  return point ? `${spell(point)}${element.name ? ` on ${nameElement(element)}` : ''}` : nameElement(element);
}

export const click: Handler<ArgsOf<'click'>> = {
  async run({ button = 'left', count = 1, modifiers = [], holdMs }, operation) {
    if (holdMs && holdMs >= timeLeft(operation.signal))
      throw new TabwrightError('invalid', `A hold of ${holdMs} ms would outlast the action's time limit.`);
    await operation.begin({ compare: true });
    const options = { button, count, modifiers: [...new Set(modifiers)], holdMs };
    await clickOn(operation, operation.target, { ...options, settles: true });
    const manner = count > 1 ? ['Double', 'Triple'][count - 2] : { left: '', right: 'Right', middle: 'Middle' }[button];
    const keys = modifiers.length ? ` with ${modifiers.join('+')}` : '';
    const held = holdMs ? `, holding for ${holdMs} ms` : '';
    return { message: `${manner ? `${manner}-clicked` : 'Clicked'} ${nameOf(operation.target)}${keys}${held}.` };
  },
};

export const hover: Handler<ArgsOf<'hover'>> = {
  async run(_, operation) {
    await operation.begin({ compare: true });
    await hoverOver(operation, operation.target, { evenDisabled: true });
    await operation.settle();
    return { message: `Hovering over ${nameOf(operation.target)}.` };
  },
};

const OVERSHOOT_PX = 2;

/**
 * A sortable list makes room only once the pointer has crossed the middle of an item. In a grid, it is the side that
 * counts: an item from a later row must cross to the left, and one from an earlier row to the right.
 */
function justPast(from: Point, to: Point): Point[] {
  const [across, down] = [Math.sign(Math.round(to.x - from.x)), Math.sign(Math.round(to.y - from.y))];
  const turnsBack = across * down < 0;
  const past = { x: to.x + (turnsBack ? down : across) * OVERSHOOT_PX, y: to.y + down * OVERSHOOT_PX };
  return turnsBack ? [to, past] : [past];
}

export const drag: Handler<ArgsOf<'drag'>> = {
  async run(args, operation) {
    const { by = { x: 0, y: 0 }, path = [] } = args;
    const to = dropTargetOf(args);
    if (!to) return dragBy(operation, by);
    const destination = await operation.locate(to);
    await operation.begin({ compare: true });
    // A path is in the viewport as it is now, so nothing may scroll.
    const still = path.length > 0;
    await aimAt(operation, destination, { evenDisabled: true, still });
    const start = await startOf(operation, path);
    if (start) operation.details.pressedAt = start;
    const from = start ?? (await approach(operation, operation.target, { still }));
    // Taken before the drag, if both ends are in view: once it starts, the thing dragged may lie over the place.
    const planned = await aimAt(operation, destination, { evenDisabled: true, still: true }).catch(() => undefined);
    const stops = async (): Promise<Point[]> => {
      const place = planned ?? (await aimAt(operation, destination, { evenDisabled: true }));
      return [...path, ...(destination.point ? [place] : justPast(path.at(-1) ?? from, place))];
    };
    await operation.input.drag(from, { stops, exact: still || Boolean(operation.target.point && destination.point) });
    await operation.settle();
    const message = `Dragged ${nameOf(operation.target)}${still ? ' along the path' : ''} to ${nameOf(destination)}.`;
    return { message, to: destination.element };
  },
};

/** A path that begins on the target, as a stroke on a canvas does, is pressed there and not at the target's middle. */
async function startOf({ target, tab }: Operation, [first, second]: Point[]): Promise<Point | undefined> {
  if (!first || !second || target.point) return undefined;
  let { frame, key } = target;
  while (frame.owner) ({ frame, key } = frame.owner);
  const main = await tab.mainFrame();
  const hit = await main.call('keyAt', first);
  return hit !== undefined && (await main.call('lineageOf', hit)).includes(key) ? first : undefined;
}

async function dragBy(operation: Operation, by: Point): Promise<CommandOutcome> {
  await operation.begin({ compare: true });
  const from = await approach(operation, operation.target);
  await operation.input.drag(from, { stops: async () => [{ x: from.x + by.x, y: from.y + by.y }], exact: true });
  await operation.settle();
  return { message: `Dragged ${nameOf(operation.target)} by ${spell(by)}.` };
}
