// Places that have no id, and so are given as points. The outlines on a screenshot say where things are in the view.
import type { Point } from '../../../core/action.ts';
import { clickButton, screenshot } from '../../oracle-actions.ts';
import type { View } from '../../oracle-view.ts';
import type { Moves, Oracle } from '../../task.ts';
import { type Area, boxOf, distance, type Figure, figure, least, moved, offset, pointsIn } from './figures.ts';

/** The part of a drawing in which its page puts points, which is surely in it. */
const ROOM: Area = [5, 5, 135, 115];

/** Puts the page's blue dot at `wanted` in the drawing that holds `landmark`, and then once more if it is a little off. */
function* placeDot(view: View, landmark: Figure, wanted: Point): Moves {
  yield screenshot();
  const [left, top, width, height] = boxOf(view, landmark);
  const near = moved({ x: Math.round(left + width / 2), y: Math.round(top + height / 2) }, offset(landmark, wanted));
  yield { command: 'click', target: near };
  const dot = figure(view, /blue circle/, -1);
  if (distance(dot, wanted)) yield { command: 'click', target: moved(near, offset(dot, wanted)) };
  yield clickButton(view);
}

function bearing(from: Point, to: Point): number {
  return Math.atan2(to.y - from.y, to.x - from.x);
}

/** The whole pixel that lies most truly in one of the `bearings` from `vertex`. Further out, a pixel is a finer angle. */
function pointTowards(vertex: Point, ...bearings: number[]): Point {
  const error = (point: Point): number =>
    Math.min(...bearings.map((wanted) => Math.acos(Math.cos(bearing(vertex, point) - wanted))));
  return least(pointsIn(ROOM), (point) => error(point) + 0.5 / distance(vertex, point));
}

/** Drags the pointer through points that are given from the dot on the drawing pad. */
function* stroke(view: View, fromDot: Point[]): Moves {
  const dot = figure(view, /circle/);
  yield screenshot();
  const [x, y] = boxOf(view, dot);
  const [target, ...path] = fromDot.map((point) => moved(moved({ x, y }, dot), point));
  yield [{ command: 'drag', target, path }, clickButton(view)];
}

/** How far from the spot each answer is given, in pixels. */
const REACH: Record<string, [nearest: number, furthest: number]> = {
  HOT: [0, 5],
  WARM: [5, 10],
  COLD: [10, 40],
  'ICE COLD': [40, Infinity],
};

export const pointing: Record<string, Oracle> = {
  *'circle-center'(view) {
    const circle = figure(view, /circle/);
    yield* placeDot(view, circle, circle);
  },
  *'find-midpoint'(view) {
    const [a, b] = [figure(view, /circle/), figure(view, /circle/, 1)];
    yield* placeDot(view, a, { x: Math.round((a.x + b.x) / 2), y: Math.round((a.y + b.y) / 2) });
  },
  *'right-angle'(view) {
    const vertex = figure(view, /blue circle/);
    const arm = bearing(vertex, figure(view, /black circle/));
    yield* placeDot(view, vertex, pointTowards(vertex, arm + Math.PI / 2, arm - Math.PI / 2));
  },
  *'bisect-angle'(view) {
    const vertex = figure(view, /blue circle/);
    const [a, b] = [bearing(vertex, figure(view, /black circle/)), bearing(vertex, figure(view, /black circle/, 1))];
    yield* placeDot(
      view,
      vertex,
      pointTowards(vertex, Math.atan2(Math.sin(a) + Math.sin(b), Math.cos(a) + Math.cos(b))),
    );
  },
  *'draw-line'(view) {
    const along = view.goal.includes('horizontal') ? (x: number) => ({ x, y: 0 }) : (y: number) => ({ x: 0, y });
    yield* stroke(view, [-25, -4, 50].map(along));
  },
  *'draw-circle'(view) {
    const angles = Array.from({ length: 25 }, (_, index) => (index * Math.PI) / 12);
    yield* stroke(
      view,
      angles.map((angle) => ({ x: Math.round(18 * Math.cos(angle)), y: Math.round(18 * Math.sin(angle)) })),
    );
  },
  *'hot-cold'(view) {
    yield screenshot();
    const [left, top, width, height] = boxOf(view, view.get('clickable', 'touch area'));
    let places = pointsIn([left + 2, top + 2, width - 4, height - 4], 2);
    const leftBy = (probe: Point, [nearest, furthest]: [number, number]): Point[] =>
      places.filter((place) => distance(place, probe) >= nearest && distance(place, probe) < furthest + 1.5);
    for (;;) {
      // The probe whose worst answer leaves the fewest places.
      const some = places.filter((_, index) => index % Math.ceil(places.length / 97) === 0);
      const probe = least(some, (each) => Math.max(...Object.values(REACH).map((reach) => leftBy(each, reach).length)));
      yield { command: 'hover', target: probe };
      const [answer] = view.read(/(ICE COLD|COLD|WARM|HOT)/);
      if (answer === 'HOT') return yield { command: 'click', target: probe };
      places = leftBy(probe, REACH[answer] ?? [0, 0]);
    }
  },
};
