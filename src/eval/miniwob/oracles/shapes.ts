// Drawings whose shapes the observation lists, with their colours, sizes and places.
import type { AnyAction, Point } from '../../../core/action.ts';
import { click, clickButton, dragBy } from '../../oracle-actions.ts';
import { notShown, type View } from '../../oracle-view.ts';
import type { Oracle } from '../../task.ts';
import { shownAs } from './colouring.ts';
import { distance, type Figure, figure, figuresIn, least, offset } from './figures.ts';

const SMALLEST_LARGE = 16;
const KINDS: Record<string, RegExp> = {
  item: /./,
  shape: /../,
  letter: /^[a-z]$/i,
  digit: /^\d$/,
  rectangle: /square|rectangle/,
  circle: /circle/,
  triangle: /triangle/,
};

/** The figures that fit words such as `small red letter`, `blue shape` or `Q`. */
function described(view: View, description: string): Figure[] {
  const [, size, colour, kind = ''] = /^(?:(small|large) )?(?:(\w+) )?(\w+)$/.exec(description) ?? [];
  return figuresIn(view).filter(
    ({ id, name, words, height }) =>
      id &&
      (KINDS[kind]?.test(name) ?? name === kind) &&
      (!size || (size === 'large') === height >= SMALLEST_LARGE) &&
      (!colour || words.includes(shownAs(colour))),
  );
}

function dragInto(view: View, box: number, shapes: Figure[]): AnyAction[] {
  return shapes.map((shape) => dragBy(shape, offset(shape, figure(view, /hollow/, box))));
}

const STEPS: Record<string, Point> = {
  left: { x: -20, y: 0 },
  right: { x: 20, y: 0 },
  up: { x: 0, y: -20 },
  down: { x: 0, y: 20 },
};

export const shapes: Record<string, Oracle> = {
  *'click-shape'(view) {
    yield click(described(view, view.asked(/on a (.*)/)[0])[0] ?? notShown('such figure'));
  },
  *'count-shape'(view) {
    yield click(view.get('button', String(described(view, view.asked(/many (.*)s are/)[0]).length)));
  },
  *'identify-shape'(view) {
    const { name } = view.get('clickable');
    const answers = {
      Number: 'digit',
      Letter: 'letter',
      Rectangle: 'rectangle',
      Circle: 'circle',
      Triangle: 'triangle',
    };
    const [answer] = Object.entries(answers).find(([, kind]) => KINDS[kind]?.test(name)) ?? notShown('known figure');
    yield clickButton(view, answer);
  },
  *'ascending-numbers'(view) {
    // After the first click, blank squares take the numbers' places.
    const places = figuresIn(view).sort((a, b) => Number(a.name) - Number(b.name));
    for (const place of places) yield click(least(figuresIn(view), (each) => distance(each, place)));
  },
  *'grid-coordinate'(view) {
    const [x, y] = view.asked(/\((-?\d),(-?\d)\)/);
    const origin = figure(view, /line/);
    const dots = figuresIn(view).filter(({ id }) => id);
    const unit = Math.min(...dots.map((dot) => distance(dot, origin)).filter(Boolean));
    yield click(
      least(dots, (dot) => distance(dot, { x: origin.x + Number(x) * unit, y: origin.y - Number(y) * unit })),
    );
  },
  *'drag-circle drag-single-shape'(view) {
    const by = STEPS[view.asked(/(\w+) then/)[0]] ?? notShown('direction');
    yield [dragBy(view.get('clickable'), by), clickButton(view)];
  },
  *'drag-shapes'(view) {
    yield [...dragInto(view, 0, described(view, view.asked(/all (.*?)s into/)[0])), clickButton(view)];
  },
  *'drag-shapes-2'(view) {
    const chosen = described(view, view.asked(/all (.*?)s into/)[0]);
    const others = described(view, 'item').filter(({ id }) => !chosen.some((each) => each.id === id));
    yield [...dragInto(view, 0, chosen), ...dragInto(view, 1, others), clickButton(view)];
  },
};
