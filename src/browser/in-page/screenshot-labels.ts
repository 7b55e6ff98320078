// Draws ids on a screenshot, on a canvas that is never attached to the page.
import type { Point } from '../../core/action.ts';
import { rememberingFacts } from './facts.ts';
import { elementAt, holds, lineage } from './flat-tree.ts';
import { type Box, styleOf } from './measures.ts';
import { labelsOf } from './names.ts';
import { elementOf, findElement } from './registry.ts';
import { intersect, overlaps, viewportBox } from './visibility.ts';

export interface ScreenshotMark extends Box {
  /** Absent for a mask, which is painted over. */
  label?: string;
}

/** The part of each element that can be seen in this frame's viewport; null for one that cannot be. */
export function placeMarks(keys: number[]): Array<Box | null> {
  return rememberingFacts(() =>
    keys.map((key) => {
      const element = findElement(key);
      const boxes = element ? [element, ...labelsOf(element)].map(visiblePartOf) : [];
      return boxes.find(({ left, top, right, bottom }) => right - left >= 1 && bottom - top >= 1) ?? null;
    }),
  );
}

export function isWhollyInView(key: number): boolean {
  const element = elementOf(key);
  return shareOf(element.getBoundingClientRect(), visiblePartOf(element)) > 0.98;
}

function visiblePartOf(element: Element): Box {
  const whole = intersect(element.getBoundingClientRect(), viewportBox());
  const clipped = [...lineage(element)]
    .slice(1)
    .filter((at) => !at.matches('body,html') && styleOf(at).overflow !== 'visible' && at.getClientRects().length)
    .reduce((box, at) => intersect(box, at.getBoundingClientRect()), whole);
  if (overlaps(clipped, whole)) return clipped;
  // What is fixed, or in the top layer, escapes the boxes around it.
  const hit = elementAt((whole.left + whole.right) / 2, (whole.top + whole.bottom) / 2);
  return hit && holds(element, hit) ? whole : clipped;
}

const COLOURS = ['#c2185b', '#1565c0', '#2e7d32', '#6a1b9a', '#bf360c'];
const LABEL_PX = 12;
/** A label that would hide more of some target than this is left out. */
const MOST_HIDDEN = 0.3;

/** Returns the picture at `size`, as base64 JPEG. `view` is the part of the viewport to show, which is `width` wide. */
export async function drawMarks(
  base64: string,
  width: number,
  view: Box,
  size: Point,
  marks: ScreenshotMark[],
): Promise<string> {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const pixels = await createImageBitmap(new Blob([bytes]));
  const canvas = new OffscreenCanvas(size.x, size.y);
  const pen = canvas.getContext('2d', { willReadFrequently: true }) as OffscreenCanvasRenderingContext2D;
  const scale = size.x / (view.right - view.left);
  const inPicture = ({ left, top, right, bottom }: Box): Box => ({
    left: (left - view.left) * scale,
    top: (top - view.top) * scale,
    right: (right - view.left) * scale,
    bottom: (bottom - view.top) * scale,
  });
  pen.imageSmoothingQuality = 'high';
  const height = (width * pixels.height) / pixels.width;
  pen.drawImage(pixels, ...rectOf(inPicture({ left: 0, top: 0, right: width, bottom: height })));
  for (const mask of marks) if (!mask.label) pen.fillRect(...rectOf(inPicture(mask)));
  drawLabels(
    pen,
    marks.flatMap(({ label, ...box }) => (label ? { label, box: inPicture(box) } : [])),
  );
  const picture = new Uint8Array(
    await (await canvas.convertToBlob({ type: 'image/jpeg', quality: 0.8 })).arrayBuffer(),
  );
  return btoa(Array.from(picture, (byte) => String.fromCharCode(byte)).join(''));
}

function drawLabels(pen: OffscreenCanvasRenderingContext2D, targets: Array<{ label: string; box: Box }>): void {
  pen.font = 'bold 11px sans-serif';
  pen.textBaseline = 'top';
  const picture = { left: 0, top: 0, right: pen.canvas.width, bottom: pen.canvas.height };
  const taken = targets.map(({ box }) => box);
  for (const [index, { label, box }] of targets.entries()) {
    pen.fillStyle = pen.strokeStyle = COLOURS[index % COLOURS.length] ?? '';
    const [x, y, width, height] = rectOf(box);
    pen.strokeRect(x - 0.5, y - 0.5, width + 1, height + 1);
    const places = placesFor(box, pen.measureText(label).width + 4).filter((place) => shareOf(place, picture) > 0.9);
    const harms = places.map((place) => Math.max(...taken.map((other) => shareOf(other, place))));
    // The usual place is kept unless another is plainly better, so that labels can be told from their neighbours'.
    const least = Math.min(...harms);
    const place = places[harms.findIndex((harm) => harm <= least + 0.05)];
    if (!place || least > MOST_HIDDEN) continue;
    taken.push(place);
    pen.fillRect(...rectOf(place));
    pen.fillStyle = '#fff';
    pen.fillText(label, place.left + 2, place.top + 1);
  }
}

/** Above, before, after and below a box, and in its corners. */
function placesFor({ left, top, right, bottom }: Box, width: number): Box[] {
  const corners = [
    [left, top - LABEL_PX],
    [left - width, top],
    [right, top],
    [left, bottom],
    [right - width, top - LABEL_PX],
    [right - width, bottom],
    [right - width, top],
    [left, top],
  ] as const;
  return corners.map(([x, y]) => ({ left: x, top: y, right: x + width, bottom: y + LABEL_PX }));
}

/** How much of `box` lies within `other`, from 0 to 1. */
function shareOf(box: Box, other: Box): number {
  const area = ({ left, top, right, bottom }: Box): number => Math.max(0, right - left) * Math.max(0, bottom - top);
  return area(intersect(box, other)) / (area(box) || 1);
}

function rectOf({ left, top, right, bottom }: Box): [x: number, y: number, width: number, height: number] {
  return [left, top, right - left, bottom - top];
}
