// The picture that a `screenshot` command gives a model, as pixels for an oracle.
import type { ActionResult, Point } from '../core/action.ts';
import type { Screenshot } from '../core/observation.ts';

/** Red, green and blue, each from 0 to 255. */
export type Rgb = [red: number, green: number, blue: number];

/** A screenshot of the whole view, or of the target that was zoomed in on. */
export interface Picture extends Pick<Screenshot, 'width' | 'height'>, Partial<Pick<Screenshot, 'scale' | 'boxes'>> {
  colourAt(point: Point): Rgb;
}

/** Nothing, unless `result` is that of a `screenshot`. */
export async function pictureIn(result: ActionResult | undefined): Promise<Picture | undefined> {
  const whole = isScreenshot(result?.data) ? result.data : undefined;
  const image = whole ?? result?.image;
  if (image?.mediaType !== 'image/jpeg') return undefined;
  const { default: jpeg } = await import('jpeg-js');
  const { width, height, data } = jpeg.decode(Buffer.from(image.data, 'base64'), { formatAsRGBA: false });
  const colourAt = ({ x, y }: Point): Rgb => {
    const at = 3 * (Math.floor(y) * width + Math.floor(x));
    return [data[at] ?? 0, data[at + 1] ?? 0, data[at + 2] ?? 0];
  };
  return { width, height, scale: whole?.scale, boxes: whole?.boxes, colourAt };
}

function isScreenshot(data: unknown): data is Screenshot {
  return typeof data === 'object' && data !== null && 'mediaType' in data && 'scale' in data;
}
