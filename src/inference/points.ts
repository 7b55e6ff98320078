// A model gives points in the screenshot that it saw, in its pixels or in thousandths; the executor takes CSS pixels.
import { pointSchema } from '../actions/commands.ts';
import type { AnyAction, Point } from '../core/action.ts';
import { TabwrightError } from '../core/errors.ts';
import type { Model } from '../core/model.ts';
import type { Observation, Screenshot } from '../core/observation.ts';
import type { Step } from '../core/step.ts';

export type PointUnits = Model['points'];

export function isPoint(value: unknown): value is Point {
  return pointSchema.safeParse(value).success;
}

/** The screenshot's size in the model's units, and how many of them make a CSS pixel each way. */
function gridOf({ width, height, scale }: Screenshot, units: PointUnits): { size: Point; perPixel: Point } {
  const size = units === 'thousandths' ? { x: 1_000, y: 1_000 } : { x: width, y: height };
  return { size, perPixel: { x: scale * (size.x / width), y: scale * (size.y / height) } };
}

function round(pixels: number): number {
  return Math.round(pixels * 100) / 100;
}

/** Throws an error of kind `invalid` for a point that is not in the picture. */
export function toViewport({ x, y }: Point, screenshot: Screenshot, units?: PointUnits): Point {
  const { size, perPixel } = gridOf(screenshot, units);
  if (x < 0 || y < 0 || x >= size.x || y >= size.y)
    throw new TabwrightError('invalid', `(${x}, ${y}) is outside the screenshot, which is ${size.x} by ${size.y}.`);
  return { x: round(x / perPixel.x), y: round(y / perPixel.y) };
}

/** An action's points in the viewport, apart from `by`, which is a distance. */
export function pointsIn({ target, to, path }: AnyAction): Point[] {
  return [target, to, ...(Array.isArray(path) ? path : [])].filter(isPoint);
}

function mapPoints(action: AnyAction, place: (point: Point) => Point, distance = place): AnyAction {
  const { target, to, by, path } = action;
  const isDrag = action.command === 'drag';
  return {
    ...action,
    ...(isPoint(target) && { target: place(target) }),
    ...(isPoint(to) && { to: place(to) }),
    ...(isDrag && isPoint(by) && { by: distance(by) }),
    ...(isDrag && Array.isArray(path) && { path: path.map((each) => (isPoint(each) ? place(each) : each)) }),
  };
}

/** The action with its points moved from the screenshot to the viewport. */
export function aimInViewport(action: AnyAction, screenshot: Screenshot, units?: PointUnits): AnyAction {
  const { perPixel } = gridOf(screenshot, units);
  return mapPoints(
    action,
    (point) => toViewport(point, screenshot, units),
    ({ x, y }) => ({ x: round(x / perPixel.x), y: round(y / perPixel.y) }),
  );
}

/** The action as the model wrote it. */
export function actionInModelUnits(action: AnyAction, screenshot?: Screenshot, units?: PointUnits): AnyAction {
  if (!screenshot) return action;
  const { perPixel } = gridOf(screenshot, units);
  return mapPoints(action, ({ x, y }) => ({ x: Math.round(x * perPixel.x), y: Math.round(y * perPixel.y) }));
}

/** A result names a point in CSS pixels, but the model chose it in its own units. */
export function inModelUnits(message: string, action?: AnyAction, screenshot?: Screenshot, units?: PointUnits): string {
  if (!screenshot || !action) return message;
  const spelt = (each: AnyAction): string[] =>
    [...pointsIn(each), each.by].filter(isPoint).map(({ x, y }) => `(${Math.round(x)}, ${Math.round(y)})`);
  const [done, written] = [spelt(action), spelt(actionInModelUnits(action, screenshot, units))];
  return message.replace(/\(-?\d+, -?\d+\)/g, (point) => written[done.indexOf(point)] ?? point);
}

/** The screenshot that a step's own `screenshot` command took of the whole view. */
export function requestedScreenshot(step: Step | undefined): Screenshot | undefined {
  const taken = step?.results.findLast(
    ({ ok, data }, index) => ok && data && step.decision.actions[index]?.command === 'screenshot',
  );
  return taken?.data as Screenshot | undefined;
}

/** The latest screenshot that the model had seen when it decided the last of `steps`, and that step's index. */
export function lastScreenshot(steps: Step[]): { screenshot?: Screenshot; at: number } {
  const shownAt = (index: number): Screenshot | undefined =>
    steps[index]?.observation?.screenshot ?? requestedScreenshot(steps[index - 1]);
  const at = steps.findLastIndex((_, index) => shownAt(index));
  return { screenshot: shownAt(at), at };
}

/** Whether what `steps` did, from the first of them on, has left the view where it was. */
export function isSameView(steps: Step[], now: Observation | undefined): boolean {
  const viewOf = (page: Observation | undefined): string => JSON.stringify([page?.url, page?.scroll, page?.overlay]);
  const moves = ({ decision, results }: Step): boolean =>
    results.some(
      ({ navigated, script }, index) => navigated || script || decision.actions[index]?.command === 'scroll',
    );
  return viewOf(steps[0]?.observation) === viewOf(now) && !steps.some(moves);
}
