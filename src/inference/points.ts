// A model gives points in the screenshot that it saw, in its pixels or in thousandths; the executor takes CSS pixels.
import { pointSchema } from '../actions/commands.ts';
import type { Action, Point } from '../core/action.ts';
import { TabwrightError } from '../core/errors.ts';
import type { Model } from '../core/model.ts';
import type { Screenshot } from '../core/observation.ts';

export type PointUnits = Model['points'];

export function isPoint(value: unknown): value is Point {
  return pointSchema.safeParse(value).success;
}

/** The screenshot's size in the model's units, and how many of them make a CSS pixel each way. */
function gridOf({ width, height, scale }: Screenshot, units: PointUnits): { size: Point; perPixel: Point } {
  const size = units === 'thousandths' ? { x: 1_000, y: 1_000 } : { x: width, y: height };
  return { size, perPixel: { x: scale * (size.x / width), y: scale * (size.y / height) } };
}

/** Throws an error of kind `invalid` for a point that is not in the picture. */
export function toViewport({ x, y }: Point, screenshot: Screenshot, units?: PointUnits): Point {
  const { size, perPixel } = gridOf(screenshot, units);
  if (x < 0 || y < 0 || x >= size.x || y >= size.y)
    throw new TabwrightError('invalid', `(${x}, ${y}) is outside the screenshot, which is ${size.x} by ${size.y}.`);
  const round = (pixels: number): number => Math.round(pixels * 100) / 100;
  return { x: round(x / perPixel.x), y: round(y / perPixel.y) };
}

/** The action with its points moved from the screenshot to the viewport. */
export function aimInViewport(action: Action, screenshot: Screenshot, units?: PointUnits): Action {
  const { target, to } = action;
  return {
    ...action,
    ...(isPoint(target) && { target: toViewport(target, screenshot, units) }),
    ...(isPoint(to) && { to: toViewport(to, screenshot, units) }),
  };
}

/** A result names a point in CSS pixels, but the model chose it in its own units. */
export function inModelUnits(message: string, action?: Action, screenshot?: Screenshot, units?: PointUnits): string {
  if (!screenshot) return message;
  const { perPixel } = gridOf(screenshot, units);
  const spell = (x: number, y: number): string => `(${Math.round(x)}, ${Math.round(y)})`;
  return [action?.target, action?.to]
    .filter(isPoint)
    .reduce((text, { x, y }) => text.replace(spell(x, y), spell(x * perPixel.x, y * perPixel.y)), message);
}
