import type { Point } from '../../core/action.ts';
import { elementAt, holds, lineage } from './flat-tree.ts';
import type { HitTest } from './hit-test.ts';
import { describeCover } from './occlusion.ts';
import { elementOf } from './registry.ts';

/** Where points in a child frame's viewport lie in this one, whatever scales, turns or pads the frame. */
export function fromFrame(key: number, points: Point[]): Point[] {
  const frame = elementOf(key);
  let matrix = new DOMMatrix().scale(frame.currentCSSZoom ?? 1);
  for (const element of lineage(frame)) {
    const { transform, scale, rotate } = getComputedStyle(element);
    const parts = [
      rotate !== 'none' && `rotate(${rotate})`,
      scale !== 'none' && `scale(${scale.split(' ').slice(0, 2)})`,
      transform !== 'none' && transform,
    ];
    matrix = new DOMMatrix(parts.filter(Boolean).join(' ')).multiply(matrix);
  }
  const style = getComputedStyle(frame);
  const box = frame.getBoundingClientRect();
  return points.map((point) => {
    // The centre of the bounding box is the centre of the frame under any flat transform.
    const dx = frame.clientLeft + Number.parseFloat(style.paddingLeft) + point.x - frame.offsetWidth / 2;
    const dy = frame.clientTop + Number.parseFloat(style.paddingTop) + point.y - frame.offsetHeight / 2;
    return {
      x: box.left + box.width / 2 + matrix.a * dx + matrix.c * dy,
      y: box.top + box.height / 2 + matrix.b * dx + matrix.d * dy,
    };
  });
}

/** Carries an aimed point out of a child frame, scrolling this document until the pointer can reach it there. */
export function aimThroughFrame(key: number, inner: Point, still = false): HitTest {
  const frame = elementOf(key);
  const probe = (): HitTest => {
    const [point = inner] = fromFrame(key, [inner]);
    const hit = elementAt(point.x, point.y);
    if (hit === frame) return { point };
    return hit && !holds(hit, frame) ? { covered: describeCover(hit) } : { undrawn: true };
  };
  if (still || 'point' in probe()) return probe();
  frame.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  // A frame can be taller than the window, so it is the point that is centred.
  if (!('point' in probe()))
    scrollBy({ top: (fromFrame(key, [inner])[0]?.y ?? 0) - innerHeight / 2, behavior: 'instant' });
  return probe();
}
