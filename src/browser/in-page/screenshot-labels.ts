// Draws ids on a screenshot, on a canvas that is never attached to the page.
import type { Point } from '../../core/action.ts';
import { Labels } from './names.ts';
import { findElement } from './registry.ts';
import { type Box, overlaps, viewportBox } from './visibility.ts';

export interface Mark extends Box {
  /** Absent for a mask, which is painted over. */
  label?: string;
}

/** Where each element is in this frame's viewport; null for one that is out of view. */
export function placeMarks(keys: number[]): Array<Box | null> {
  const labels = new Labels();
  return keys.map((key) => {
    const element = findElement(key);
    const boxes = element ? [element, ...labels.of(element)].map((surface) => surface.getBoundingClientRect()) : [];
    const box = boxes.find((candidate) => overlaps(candidate, viewportBox()));
    return box ? { left: box.left, top: box.top, right: box.right, bottom: box.bottom } : null;
  });
}

const COLOURS = ['#c2185b', '#1565c0', '#2e7d32', '#6a1b9a', '#bf360c'];

/** Returns the picture at `size`, as base64 JPEG. `scale` is its pixels per CSS pixel. */
export async function drawMarks(base64: string, size: Point, scale: number, marks: Mark[]): Promise<string> {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const canvas = new OffscreenCanvas(size.x, size.y);
  const pen = canvas.getContext('2d', { willReadFrequently: true }) as OffscreenCanvasRenderingContext2D;
  pen.imageSmoothingQuality = 'high';
  pen.drawImage(await createImageBitmap(new Blob([bytes])), 0, 0, size.x, size.y);
  pen.font = 'bold 11px sans-serif';
  pen.textBaseline = 'top';
  for (const [index, { label, ...box }] of marks.entries()) {
    const [x, y, width, height] = [
      box.left * scale,
      box.top * scale,
      (box.right - box.left) * scale,
      (box.bottom - box.top) * scale,
    ];
    pen.fillStyle = pen.strokeStyle = (label && COLOURS[index % COLOURS.length]) || '#000';
    if (!label) {
      pen.fillRect(x, y, width, height);
      continue;
    }
    pen.strokeRect(x, y, width, height);
    const top = Math.max(0, y - 12);
    pen.fillRect(Math.max(0, x), top, pen.measureText(label).width + 4, 12);
    pen.fillStyle = '#fff';
    pen.fillText(label, Math.max(0, x) + 2, top + 1);
  }
  const picture = new Uint8Array(
    await (await canvas.convertToBlob({ type: 'image/jpeg', quality: 0.8 })).arrayBuffer(),
  );
  return btoa(Array.from(picture, (byte) => String.fromCharCode(byte)).join(''));
}
