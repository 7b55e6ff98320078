// Things to drag. A list's items are addressed by their words, which follow any icon.
import type { AnyAction } from '../../../core/action.ts';
import { clickButton, drag, dragBy, hasState, hover, type } from '../../oracle-actions.ts';
import { notShown, type View } from '../../oracle-view.ts';
import type { Oracle } from '../../task.ts';
import { position, quoted } from './goal.ts';

const COLUMNS = 3;
/** How long the cube goes on turning once it is let go. */
const SPIN_MS = 800;

function items(view: View): string[] {
  return [...view.text.matchAll(/^- (?:.* icon\) )?(.+)/gm)].map(([, item = '']) => item);
}

function move(view: View, item: string, to: (from: number) => number): AnyAction {
  const list = items(view);
  return { command: 'drag', target: item, to: list.at(to(list.indexOf(item))) ?? notShown('such place') };
}

export const dragging: Record<string, Oracle> = {
  *'drag-box'(view) {
    yield [drag(view.get('clickable', 's'), view.get('clickable', 'L')), clickButton(view)];
  },
  *'drag-items'(view) {
    const [item, way] = view.asked(/^Drag (.+?) (?:to the )?(up|down|top|bottom|\d)/);
    yield move(
      view,
      item,
      (from) => ({ up: from - 1, down: from + 1, top: 0, bottom: -1 })[way] ?? position(view, 'position'),
    );
  },
  *'drag-items-grid'(view) {
    const [item, where] = view.asked(/^Drag (.+?) (?:to the (.*)|(?:up|down|left|right) by one)\./);
    const [, way = ''] = /(\w+) by one/.exec(view.goal) ?? [];
    const side = (first: string, last: string): number => (where.includes(first) ? 0 : where.includes(last) ? 2 : 1);
    const step = { up: -COLUMNS, down: COLUMNS, left: -1, right: 1 }[way];
    yield move(view, item, (from) => (step ? from + step : side('top', 'bottom') * COLUMNS + side('left', 'right')));
  },
  *'resize-textarea'(view) {
    const change = view.goal.includes('larger') ? 15 : -15;
    const by = view.goal.includes('width') ? { x: change, y: 0 } : { x: 0, y: change };
    yield [dragBy(view.get('clickable', /diagonal/), by), clickButton(view)];
  },
  *'drag-cube'(view) {
    const front = (): string => view.read(/(\d) \(red\)/)[0];
    let misses = 0;
    while (front() !== quoted(view)) {
      // 1 and 6 are the top and the bottom, which turning sideways neither reaches nor leaves.
      const by = /[16]/.test(front() + quoted(view)) ? { x: 0, y: 25 } : { x: 25, y: 0 };
      // Any face will do to hold it by, if the one in front cannot be reached.
      const target = misses ? String(misses) : front();
      yield [
        // The cube would count the pointer's way there as a part of the drag.
        { command: 'hover', target },
        { command: 'drag', target, by },
        // The face under the pointer is shown as a control, without its colour.
        hover(view.get('button')),
        { command: 'wait', ms: SPIN_MS },
      ];
      misses = view.result?.ok ? 0 : misses + 1;
    }
    yield clickButton(view);
  },
  *'daily-calendar'(view) {
    const [length, unit, hour, half] = view.asked(/a ([\d.]+) (min|hour).* between (\d+)([AP])M/);
    const count = Number(length) / (unit === 'min' ? 30 : 0.5);
    const start = (Number(hour) % 12) + (half === 'P' ? 12 : 0);
    // With the middle of the four hours in view, the half hours that an event lies over are shown as covered.
    yield { command: 'scroll', text: `${(start + 2) % 12}${start + 2 < 12 ? 'am' : 'pm'}` };
    const slots = view.all('clickable', 'half hour').slice(2 * start, 2 * start + 8);
    // Those at either end may be out of view, so they are the last resort.
    const runs = [3, 2, 4, 1, 5, 6, 0].map((index) => slots.slice(index, index + count));
    const free = runs.find((run) => run.length === count && !run.some((slot) => hasState('covered', slot)));
    const [first = notShown('free time'), ...rest] = free ?? [];
    const last = rest.at(-1);
    yield last ? drag(first, last) : dragBy(first, { x: 5, y: 0 });
    yield [type(view.get('textbox'), quoted(view)), clickButton(view, 'Create')];
  },
  *'drag-sort-numbers'(view) {
    for (const [place, item] of items(view)
      .sort((a, b) => Number(a) - Number(b))
      .entries()) {
      // Numbers may repeat, so these are addressed by id.
      const from = items(view).indexOf(item, place);
      if (from !== place) yield drag(view.nth('clickable', from), view.nth('clickable', place));
    }
    yield clickButton(view);
  },
};
