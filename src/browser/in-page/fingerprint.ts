// A number that changes when a page would look different, but not when it is merely rebuilt, scrolled or hovered over.
import type { TreeNode } from '../../core/page-tree.ts';
import { hashOf } from '../../core/text.ts';
import { type FromWalk, readingOf, type WalkResult } from './capture.ts';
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

interface ReadingDigest {
  json: string;
  hash: number;
  moving: Visit[];
}

const digests = new WeakMap<WalkResult, ReadingDigest>();
/** A visit is kept only while its element's attributes stay as they are. */
let painted = { sheets: '', hashes: new WeakMap<Visit, number>() };

export function fingerprint(characters: number, passes?: number): FromWalk<number> {
  const { value: reading, ...rest } = readingOf({ characters }, passes);
  const digest = digests.get(reading) ?? digestOf(reading);
  digests.set(reading, digest);
  lastRead = digest.json;
  return { value: hashOf(digest.moving.map(pictureOf).join(), digest.hash), ...rest };
}

function digestOf({ children, walk: { visits } }: WalkResult): ReadingDigest {
  const isHook = styleHooks();
  const sheets = sheetsVersion();
  if (sheets !== painted.sheets) painted = { sheets, hashes: new WeakMap() };
  let paint = hashOf(sheets);
  for (const visit of visits) {
    const own = painted.hashes.get(visit) ?? hashOf(paintOf(visit, isHook));
    painted.hashes.set(visit, own);
    if (own) paint = (Math.imul(paint, 31) + own) | 0;
  }
  const json = JSON.stringify(children, lasting);
  const moving = visits.filter(({ tag }) => tag === 'canvas' || tag === 'video' || tag === 'audio');
  return { json, hash: hashOf(document.title + json, paint), moving };
}

function lasting(field: string, value: unknown): unknown {
  // What is covered is marked only once the tree has been captured.
  if (field === 'states' && Array.isArray(value))
    return value.filter((state) => state !== 'covered').join() || undefined;
  if (field !== 'children' || !Array.isArray(value)) return PASSING.has(field) ? undefined : value;
  return value.map((node: TreeNode) =>
    isElement(node) || typeof node === 'string' || node.selected ? node : node.text,
  );
}

/** What decides how an element is painted and placed. Its computed style would also change under the pointer. */
function paintOf(visit: Visit, isHook: (name: string) => boolean): string {
  const { element } = visit;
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
  return paint && `${visit.tag} ${paint}`;
}

/** What a canvas or a player shows, which changes while all else is still. */
function pictureOf({ element, box }: Visit): string {
  if (element instanceof HTMLMediaElement) return `${element.paused} ${element.muted}`;
  if (!(element instanceof HTMLCanvasElement)) return '';
  // Reading pixels is dear, so a canvas that is out of view is taken to be as it was.
  if (!thumbnails.has(element) || overlaps(box, viewportBox())) thumbnails.set(element, thumbnailOf(element));
  return thumbnails.get(element) ?? '';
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
