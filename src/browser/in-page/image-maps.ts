// The links of an image map have no boxes of their own, and lie elsewhere in the document than their picture.
import { restsOn } from './facts.ts';
import type { Box } from './measures.ts';

export function areasOf(image: Element): HTMLAreaElement[] {
  restsOn();
  const name = CSS.escape(image.getAttribute('usemap')?.slice(1) ?? '');
  return [...image.ownerDocument.querySelectorAll<HTMLAreaElement>(`map[name="${name}"] area[href]`)];
}

export function imageOf(area: HTMLAreaElement): Element | null {
  return document.querySelector(`img[usemap="#${CSS.escape(area.closest('map')?.name ?? '')}"]`);
}

/** The box around an area's shape. */
export function boxOfArea(area: HTMLAreaElement): Box | undefined {
  const image = imageOf(area)?.getBoundingClientRect();
  const numbers = (area.coords.match(/-?[\d.]+/g) ?? []).map(Number);
  if (!image || numbers.length < 3) return image;
  const [x = 0, y = 0, radius = 0] = numbers;
  const corners = numbers.length === 3 ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const xs = corners.filter((_, index) => index % 2 === 0).map((each) => image.left + each);
  const ys = corners.filter((_, index) => index % 2 === 1).map((each) => image.top + each);
  return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
}
