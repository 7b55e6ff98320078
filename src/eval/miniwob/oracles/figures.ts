// Where things are: the shapes and letters of a drawing as the observation describes them, and the geometry between them.
import type { Point } from '../../../core/action.ts';
import { isControl, linesIn } from '../../../core/page-text.ts';
import { notShown, type View } from '../../oracle-view.ts';

export type Area = [left: number, top: number, width: number, height: number];

/** Its point is its centre, from the corner of the drawing. */
export interface Figure extends Point {
  /** Empty for one that cannot be clicked. */
  id: string;
  /** Such as `red circle`, or for a letter `Q`. */
  name: string;
  /** Its name and its look, which between them give its colour. */
  words: string;
  width: number;
  height: number;
}

export function figuresIn(view: View): Figure[] {
  return linesIn(view.observation).flatMap(({ cells, marks = [] }) =>
    [...cells.flat().filter(isControl), ...marks.map(({ note }) => ({ id: '', name: undefined, look: note }))].flatMap(
      ({ id, name, look = '' }) => {
        const [, said = '', ...place] = /^(.*?) ?(\d+)x(\d+) at (-?\d+),(-?\d+)/.exec(look) ?? [];
        const [width = 0, height = 0, x = 0, y = 0] = place.map(Number);
        return place.length ? { id, name: name ?? said, words: `${name ?? ''} ${said}`, width, height, x, y } : [];
      },
    ),
  );
}

/** The figure with such a name at a position among them, counted from 0, or from the end if negative. */
export function figure(view: View, name: RegExp, index = 0): Figure {
  return (
    figuresIn(view)
      .filter((each) => name.test(each.name))
      .at(index) ?? notShown(`figure like ${name}`)
  );
}

/** In the viewport, as the screenshot that was just taken outlines it. */
export function boxOf(view: View, { id }: { id: string }): Area {
  const { boxes, scale = 1 } = view.picture;
  const [left, top, width, height] = boxes?.[id] ?? notShown(`outline of ${id}`);
  return [Math.floor(left / scale), Math.floor(top / scale), Math.round(width / scale), Math.round(height / scale)];
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

export function offset(from: Point, to: Point): Point {
  return { x: to.x - from.x, y: to.y - from.y };
}

export function moved({ x, y }: Point, by: Point): Point {
  return { x: x + by.x, y: y + by.y };
}

/** The first of `items` for which `cost` is least. */
export function least<T>(items: T[], cost: (item: T) => number): T {
  const costs = items.map(cost);
  return items[costs.indexOf(costs.reduce((a, b) => Math.min(a, b), Infinity))] ?? notShown('candidate');
}

/** Points `step` apart, row by row, that fill a box. */
export function pointsIn([left, top, width, height]: Area, step = 1): Point[] {
  const along = (start: number, length: number): number[] =>
    Array.from({ length: Math.ceil(length / step) }, (_, index) => start + index * step);
  return along(top, height).flatMap((y) => along(left, width).map((x) => ({ x, y })));
}
