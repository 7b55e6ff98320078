// A number that changes when a page would look different, but not when it is merely rebuilt, scrolled or hovered over.
import type { TreeNode } from '../../core/page-tree.ts';
import { hashOf } from '../../core/text.ts';
import { treeOf } from './capture.ts';
import { isElement } from './structure.ts';
import { sheetsVersion, styleHooks } from './stylesheets.ts';
import { overlaps, viewportBox } from './visibility.ts';
import type { Visit } from './visit.ts';

/** These say where things are, or come from computed styles, which change under the pointer. `paintOf` stands in for them. */
const PASSING = new Set(['key', 'away', 'span', 'scroll', 'continues', 'look', 'note']);
const THUMBNAIL_PX = 96;
const thumbnails = new WeakMap<Element, string>();

/** What the last fingerprint was made from, as JSON. */
export let lastRead = '';

export function fingerprint(characters: number): number {
  const isHook = styleHooks();
  // A large page may be walked more than once, until enough of it is in hand.
  let visits: Visit[] = [];
  const { title, children } = treeOf({ characters }, (visit) => {
    if (visit.parent) visits.push(visit);
    else visits = [visit];
  });
  const paint = visits.reduce((hash, visit) => hashOf(paintOf(visit, isHook), hash), hashOf(sheetsVersion()));
  lastRead = JSON.stringify(children, lasting);
  return hashOf(title + lastRead, paint);
}

function lasting(field: string, value: unknown): unknown {
  if (field !== 'children' || !Array.isArray(value)) return PASSING.has(field) ? undefined : value;
  return value.map((node: TreeNode) =>
    isElement(node) || typeof node === 'string' || node.selected ? node : node.text,
  );
}

/** What decides how an element is painted and placed. Its computed style would also change under the pointer. */
function paintOf(visit: Visit, isHook: (name: string) => boolean): string {
  const { element } = visit;
  if (element instanceof HTMLCanvasElement) {
    // Reading pixels is dear, so a canvas that is out of view is taken to be as it was.
    if (!thumbnails.has(element) || overlaps(visit.box, viewportBox())) thumbnails.set(element, thumbnailOf(element));
    return thumbnails.get(element) ?? '';
  }
  if (!element.hasAttributes()) return '';
  const isUnknown = element instanceof SVGElement || element.getRootNode() !== document;
  let paint = '';
  for (const name of element.getAttributeNames()) {
    // Ids are often made anew at each redraw.
    if (/^(id|for|name|value|aria-(labelledby|describedby|controls|owns))$/.test(name)) continue;
    if (name === 'class') paint += [...element.classList].filter((each) => isUnknown || isHook(each)).sort();
    else if (isUnknown || name === 'style' || name === 'src' || isHook(name))
      paint += element.getAttribute(name) || name;
  }
  if (element instanceof HTMLMediaElement) paint += [element.paused, element.muted];
  return paint && `${visit.tag} ${paint}`;
}

/** Empty for a canvas that holds another origin's picture, which cannot be read. */
function thumbnailOf(canvas: HTMLCanvasElement): string {
  try {
    const pen = new OffscreenCanvas(THUMBNAIL_PX, THUMBNAIL_PX).getContext('2d', { willReadFrequently: true });
    if (!pen) return '';
    pen.imageSmoothingQuality = 'high';
    pen.drawImage(canvas, 0, 0, THUMBNAIL_PX, THUMBNAIL_PX);
    return String(pen.getImageData(0, 0, THUMBNAIL_PX, THUMBNAIL_PX).data.reduce((sum, byte) => (sum * 31 + byte) | 0));
  } catch {
    return '';
  }
}
