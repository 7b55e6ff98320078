import { createHash } from 'node:crypto';
import type { FrameContext } from '../browser/frame-context.ts';
import type { Mark } from '../browser/in-page/screenshot-labels.ts';
import type { Tab } from '../browser/tab.ts';
import type { Point } from '../core/action.ts';
import type { Screenshot } from '../core/observation.ts';

const LONGEST_EDGE = 1_024;

/** An element to outline with its `label`, or to paint over when it has none. */
export interface Marked {
  frame: FrameContext;
  key: number;
  label?: string;
}

/** The viewport as the browser draws it, in base64. */
export async function capturePixels(tab: Tab): Promise<{ data: string; digest: string }> {
  const cdp = await tab.cdp();
  const { data } = await tab.guard(cdp.send('Page.captureScreenshot', { format: 'png', optimizeForSpeed: true }));
  return { data, digest: createHash('sha1').update(data).digest('base64') };
}

/** Scales `pixels` down and draws the marks on the copy; the page itself is never touched. A `plain` one gets only masks. */
export async function markScreenshot(
  tab: Tab,
  pixels: string,
  viewport: { width: number; height: number },
  marked: Marked[],
  plain = false,
): Promise<Screenshot> {
  const scale = Math.min(1, LONGEST_EDGE / Math.max(viewport.width, viewport.height));
  const [width, height] = [Math.round(viewport.width * scale), Math.round(viewport.height * scale)];
  const frames = [...new Set(marked.map(({ frame }) => frame))];
  const marks = await Promise.all(
    frames.map((frame) =>
      place(
        frame,
        marked.filter((each) => each.frame === frame),
      ),
    ),
  );
  const drawn = marks.flat().filter(({ label }) => !plain || !label);
  const data = await (await tab.mainFrame()).call('drawMarks', pixels, { x: width, y: height }, scale, drawn);
  const boxes = marks
    .flat()
    .flatMap(({ label, left, top, right, bottom }) =>
      label ? [[label, [left, top, right - left, bottom - top].map((length) => Math.round(length * scale))]] : [],
    );
  return { mediaType: 'image/jpeg', data, width, height, scale, boxes: Object.fromEntries(boxes) };
}

async function place(frame: FrameContext, marked: Marked[]): Promise<Mark[]> {
  const labelled = marked.filter(({ label }) => label);
  const masked = marked.filter(({ label }) => !label).map(({ key }) => key);
  const [masks, boxes] = await Promise.all([
    masked.length ? frame.call('maskBoxes', masked) : [],
    frame.call(
      'placeMarks',
      labelled.map(({ key }) => key),
    ),
  ]);
  const visible: Mark[] = [
    ...masks,
    ...boxes.flatMap((box, index) => (box ? [{ ...box, label: labelled[index]?.label }] : [])),
  ];
  let corners: Point[] = visible.flatMap(({ left, top, right, bottom }) => [
    { x: left, y: top },
    { x: right, y: bottom },
  ]);
  for (let { owner } = frame; owner; { owner } = owner.frame)
    corners = await owner.frame.call('fromFrame', owner.key, corners);
  return visible.map(({ label }, index) => {
    const [from, to] = corners.slice(2 * index) as [Point, Point];
    return { label, left: from.x, top: from.y, right: to.x, bottom: to.y };
  });
}
