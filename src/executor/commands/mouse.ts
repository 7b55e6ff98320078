import type { ArgsOf } from '../../actions/commands.ts';
import type { Point } from '../../core/action.ts';
import { nameElement } from '../../perception/element-identity.ts';
import type { Located } from '../locate.ts';
import type { Handler } from '../operation.ts';
import { aimAt, approach, clickOn, hoverOver } from '../pointer.ts';

function nameOf({ point, element }: Located): string {
  return point
    ? `(${Math.round(point.x)}, ${Math.round(point.y)})${element.name ? ` on ${nameElement(element)}` : ''}`
    : nameElement(element);
}

export const click: Handler<ArgsOf<'click'>> = {
  async run({ button = 'left', count = 1 }, operation) {
    await operation.begin({ compare: true });
    await clickOn(operation, operation.target, button, count);
    await operation.settle();
    const manner = count > 1 ? ['Double', 'Triple'][count - 2] : { left: '', right: 'Right', middle: 'Middle' }[button];
    return { message: `${manner ? `${manner}-clicked` : 'Clicked'} ${nameOf(operation.target)}.` };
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

/** A sortable list makes room only once the pointer has crossed the middle of an item. */
function justPast(from: Point, to: Point): Point {
  const beyond = (start: number, end: number): number => end + Math.sign(Math.round(end - start)) * OVERSHOOT_PX;
  return { x: beyond(from.x, to.x), y: beyond(from.y, to.y) };
}

export const drag: Handler<ArgsOf<'drag'>> = {
  async run({ to }, operation) {
    const destination = await operation.locate(to);
    await operation.begin({ compare: true });
    await aimAt(operation, destination, { evenDisabled: true });
    const from = await approach(operation, operation.target);
    // Taken before the drag, if both ends are in view: once it starts, the thing dragged may lie over the place.
    const planned = await aimAt(operation, destination, { evenDisabled: true, still: true }).catch(() => undefined);
    await operation.input.drag(from, async () => {
      const place = planned ?? (await aimAt(operation, destination, { evenDisabled: true }));
      return destination.point ? place : justPast(from, place);
    });
    await operation.settle();
    return { message: `Dragged ${nameOf(operation.target)} to ${nameOf(destination)}.`, to: destination.element };
  },
};
