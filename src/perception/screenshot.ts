import { createHash } from 'node:crypto';
import type { FrameContext } from '../browser/frame-context.ts';
import type { ScreenshotMark } from '../browser/in-page/screenshot-labels.ts';
import type { Tab } from '../browser/tab.ts';
import type { Point } from '../core/action.ts';
import type { Screenshot } from '../core/observation.ts';

const LONGEST_EDGE = 1_024;
const LARGEST_ZOOM = 4;
const MARGIN_PX = 8;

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
  const marks = await placeAll(marked);
  const drawn = marks.filter(({ label }) => !plain || !label);
  const view = { left: 0, top: 0, right: viewport.width, bottom: viewport.height };
  const data = await (await tab.mainFrame()).call(
    'drawMarks',
    pixels,
    viewport.width,
    view,
    { x: width, y: height },
    drawn,
  );
  const boxes = marks.flatMap(({ label, left, top, right, bottom }) =>
    label ? [[label, [left, top, right - left, bottom - top].map((length) => Math.round(length * scale))]] : [],
  );
  return { mediaType: 'image/jpeg', data, width, height, scale, boxes: Object.fromEntries(boxes) };
}

/** What is in view of one element, enlarged and with only `masks` drawn on it. Nothing if none of it is in view. */
export async function zoomScreenshot(
  tab: Tab,
  viewport: { width: number; height: number },
  target: Marked,
  masks: Marked[],
): Promise<Screenshot | undefined> {
  const [{ data: pixels }, marks] = await Promise.all([capturePixels(tab), placeAll([...masks, target])]);
  const box = marks.find(({ label }) => label);
  if (!box) return undefined;
  const view = {
    left: Math.max(0, box.left - MARGIN_PX),
    top: Math.max(0, box.top - MARGIN_PX),
    right: Math.min(viewport.width, box.right + MARGIN_PX),
    bottom: Math.min(viewport.height, box.bottom + MARGIN_PX),
  };
  const [across, down] = [view.right - view.left, view.bottom - view.top];
  const scale = Math.min(LARGEST_ZOOM, LONGEST_EDGE / Math.max(across, down));
  const [width, height] = [Math.round(across * scale), Math.round(down * scale)];
  const drawn = marks.filter(({ label }) => !label);
  const data = await (await tab.mainFrame()).call(
    'drawMarks',
    pixels,
    viewport.width,
    view,
    { x: width, y: height },
    drawn,
  );
  return { mediaType: 'image/jpeg', data, width, height, scale };
}

/** In the tab's viewport. */
async function placeAll(marked: Marked[]): Promise<ScreenshotMark[]> {
  const frames = [...new Set(marked.map(({ frame }) => frame))];
  const inFrame = (frame: FrameContext): Marked[] => marked.filter((each) => each.frame === frame);
  return (await Promise.all(frames.map((frame) => place(frame, inFrame(frame))))).flat();
}

async function place(frame: FrameContext, marked: Marked[]): Promise<ScreenshotMark[]> {
  const labelled = marked.filter(({ label }) => label);
  const masked = marked.filter(({ label }) => !label).map(({ key }) => key);
  const [masks, boxes] = await Promise.all([
    masked.length ? frame.call('maskBoxes', masked) : [],
    frame.call(
      'placeMarks',
      labelled.map(({ key }) => key),
    ),
  ]);
  let marks: ScreenshotMark[] = [
    ...masks,
    ...boxes.flatMap((box, index) => (box ? [{ ...box, label: labelled[index]?.label }] : [])),
  ];
  for (let { owner } = frame; owner; { owner } = owner.frame) marks = await throughFrame(owner.frame, owner.key, marks);
  return marks;
}

/** Moves marks from a child frame into `parent`, which may show only a part of that frame. */
async function throughFrame(parent: FrameContext, key: number, marks: ScreenshotMark[]): Promise<ScreenshotMark[]> {
  const inner = marks.flatMap(({ left, top, right, bottom }) => [
    { x: left, y: top },
    { x: right, y: bottom },
  ]);
  const [corners, [shown]] = await Promise.all([
    parent.call('fromFrame', key, inner),
    parent.call('placeMarks', [key]),
  ]);
  return marks.flatMap(({ label }, index) => {
    const [from, to] = corners.slice(2 * index) as [Point, Point];
    if (!label) return { left: from.x, top: from.y, right: to.x, bottom: to.y };
    if (!shown) return [];
    const [left, top] = [Math.max(from.x, shown.left), Math.max(from.y, shown.top)];
    const [right, bottom] = [Math.min(to.x, shown.right), Math.min(to.y, shown.bottom)];
    return right > left && bottom > top ? { label, left, top, right, bottom } : [];
  });
}
