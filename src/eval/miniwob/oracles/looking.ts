// The answer is in the pixels alone.
import type { Point } from '../../../core/action.ts';
import { check, clickButton, screenshot, type } from '../../oracle-actions.ts';
import type { Picture, Rgb } from '../../oracle-picture.ts';
import { notShown } from '../../oracle-view.ts';
import type { Oracle } from '../../task.ts';
import { boxOf, distance, least, moved, offset, pointsIn } from './figures.ts';

/** Where a zoomed picture is darker than the grey around the page. */
function inkIn({ width, height, colourAt }: Picture): Point[] {
  return pointsIn([0, 0, width, height], 2).filter((point) => Math.max(...colourAt(point)) < 70);
}

function differ(a: Rgb, b: Rgb): boolean {
  return a.some((part, index) => Math.abs(part - (b[index] ?? 0)) > 12);
}

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** The outline of a regular polygon swells and shrinks once for each side, on its way around the centre. */
function sidesOf(outline: Point[], choices: number[]): number {
  const centre = { x: mean(outline.map(({ x }) => x)), y: mean(outline.map(({ y }) => y)) };
  const radius = mean(outline.map((point) => distance(point, centre)));
  const wave = (sides: number, phase: (angle: number) => number): number =>
    mean(
      outline.map((point) => {
        const { x, y } = offset(centre, point);
        return (Math.hypot(x, y) - radius) * phase(sides * Math.atan2(y, x));
      }),
    );
  return least(choices, (sides) => -Math.hypot(wave(sides, Math.cos), wave(sides, Math.sin)));
}

/** The colour of the one flat patch that lies on a plain background, among text, in a zoomed picture. */
function swatchIn({ width, height, colourAt }: Picture): Rgb {
  const [margin, reach] = [48, 10];
  const isFlat = (point: Point): boolean =>
    pointsIn([-reach, -reach, 2 * reach + 1, 2 * reach + 1], reach / 2).every(
      (step) => !differ(colourAt(point), colourAt(moved(point, step))),
    );
  const flat = pointsIn([reach, reach, width - margin - reach, height - margin - reach], 2)
    .filter(isFlat)
    .map(colourAt);
  const background = flat.at(-1) ?? notShown('background');
  const patch = flat.filter((colour) => differ(colour, background));
  const part = (index: 0 | 1 | 2): number => Math.round(mean(patch.map((colour) => colour[index])));
  return patch.length ? [part(0), part(1), part(2)] : background;
}

const [COLUMNS, ROWS] = [4, 7];

export const looking: Record<string, Oracle> = {
  *'count-sides'(view) {
    yield screenshot(view.get('canvas'));
    const choices = view.all('button').map(({ name }) => Number(name));
    yield clickButton(view, String(sidesOf(inkIn(view.picture), choices)));
  },
  *'use-colorwheel-2'(view) {
    yield { command: 'screenshot', target: view.read(/(with the color picker)/)[0] };
    yield [type(view.get('textbox'), Buffer.from(swatchIn(view.picture)).toString('hex')), clickButton(view)];
  },
  *'number-checkboxes'(view) {
    // The example is a dark grid beside the tick boxes, whose labels hide a part of it until it is zoomed in on.
    yield screenshot();
    const [left, top, width] = boxOf(view, view.nth('checkbox', COLUMNS * 3 - 1));
    yield { command: 'screenshot', target: { x: left + 3 * width, y: top } };
    const grid = inkIn(view.picture);
    const middleOf = (axis: 'x' | 'y', index: number, count: number): number => {
      const [first, last] = [least(grid, (point) => point[axis]), least(grid, (point) => -point[axis])];
      return first[axis] + ((index + 0.5) * (last[axis] - first[axis])) / count;
    };
    const ticked = view.all('checkbox').filter((_, index) => {
      const cell = { x: middleOf('x', index % COLUMNS, COLUMNS), y: middleOf('y', Math.floor(index / COLUMNS), ROWS) };
      return Math.min(...view.picture.colourAt(cell)) > 180;
    });
    yield [...ticked.map(check), clickButton(view)];
  },
};
