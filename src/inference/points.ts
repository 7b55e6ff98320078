// A model gives points in the pixels of the screenshot that it saw; the executor takes CSS pixels.
import { pointSchema } from '../actions/commands.ts';
import type { Action, Point } from '../core/action.ts';
import { TabwrightError } from '../core/errors.ts';
import type { Screenshot } from '../core/observation.ts';

export function isPoint(value: unknown): value is Point {
  return pointSchema.safeParse(value).success;
}

/** Throws an error of kind `invalid` for a point that is not in the picture. */
export function toViewport({ x, y }: Point, { width, height, scale }: Screenshot): Point {
  if (x < 0 || y < 0 || x >= width || y >= height)
    throw new TabwrightError('invalid', `(${x}, ${y}) is outside the screenshot, which is ${width} by ${height}.`);
  const css = (pixels: number): number => Math.round((pixels / scale) * 100) / 100;
  return { x: css(x), y: css(y) };
}

/** The action with its points moved from the screenshot to the viewport. */
export function aimInViewport(action: Action, screenshot: Screenshot): Action {
  const { target, to } = action;
  return {
    ...action,
    ...(isPoint(target) && { target: toViewport(target, screenshot) }),
    ...(isPoint(to) && { to: toViewport(to, screenshot) }),
  };
}
