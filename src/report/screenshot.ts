import type { ActionResult } from '../core/action.ts';
import { type Html, html } from '../core/html.ts';
import type { Screenshot } from '../core/observation.ts';
import type { Step } from '../core/step.ts';

type ImageBox = NonNullable<Screenshot['boxes']>[string];

const POINT_RADIUS = 12;
const MARGIN = 4;

/** The page as it was before a step, with what each action was aimed at outlined and numbered. */
export function picture(step: Step, number: number): Html | undefined {
  const shot = step.screenshot ?? step.observation.screenshot;
  if (!shot) return undefined;
  const marks = step.results.map((result, index) => {
    const { target, to } = result.edited ?? step.decision.actions[index] ?? { command: '' };
    const boxes = [boxOf(shot, target, result.element?.id), boxOf(shot, to, result.to?.id)];
    return boxes.map((box) => box && mark(box, index + 1, result));
  });
  return html`<figure tabindex="0"><img alt="The page before step ${number}" width="${shot.width}" height="${shot.height}" src="data:image/jpeg;base64,${shot.data}">
<svg viewBox="0 0 ${shot.width} ${shot.height}" aria-hidden="true">${marks}</svg></figure>`;
}

function boxOf({ boxes = {}, scale }: Screenshot, target: unknown, found: string | undefined): ImageBox | undefined {
  const { x, y } = Object(target);
  if (typeof x === 'number' && typeof y === 'number')
    return [x * scale - POINT_RADIUS, y * scale - POINT_RADIUS, 2 * POINT_RADIUS, 2 * POINT_RADIUS];
  const box = boxes[found ?? (typeof target === 'string' ? target : '')];
  return Array.isArray(box) ? box : undefined;
}

function mark([left, top, width, height]: ImageBox, number: number, { ok }: ActionResult): Html {
  const [x, y] = [left - MARGIN, top - MARGIN];
  const [cx, cy] = [Math.max(16, x - 6), Math.max(16, y)];
  return html`<g class="mark ${!ok && 'failed'}"><rect x="${x}" y="${y}" width="${width + 2 * MARGIN}" height="${height + 2 * MARGIN}" rx="8"/>
<circle cx="${cx}" cy="${cy}" r="15"/><text x="${cx}" y="${cy}">${number}</text></g>`;
}
