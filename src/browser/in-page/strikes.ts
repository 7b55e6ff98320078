// Lines that a style sheet draws across text by other means than `text-decoration`.
import { parseColour } from './colours.ts';
import type { Pseudos } from './generated-content.ts';
import { boxOf, contentBoxOf, type Style, styleOf } from './measures.ts';
import { isStyledToShow } from './visibility.ts';
import type { Visit } from './visit.ts';

const THICKEST = 4;
/** How far a strike may reach beyond its text. A divider with a word on it goes further. */
const OVERHANG = 24;
/** As a share of its gradient. A highlighter's band or a button's sheen is wider. */
const WIDEST_STRIPE = 0.15;
/** A colour in a computed gradient, with the first term of its position. */
const STOP = /((?:rgba?|color|(?:ok)?l(?:ab|ch))\([^)]*\))(?: (?:calc\()?([\d.]+)(%|px))?/g;

/** Whether a pseudo-element or a background puts a line through an element's text. */
export function isRuledOut({ element, style }: Visit, pseudos: Pseudos): boolean {
  if (!element.hasChildNodes()) return false;
  return pseudos.some(([, drawn]) => isLaidAcross(element, drawn)) || isPaintedAcross(element, style);
}

function isLaidAcross(element: Element, style: Style): boolean {
  if (style.content !== '""' || style.position !== 'absolute' || !isStyledToShow(style)) return false;
  const [top = 0, width = 0, height = 0, over = 0, under = 0] = (
    ['top', 'width', 'height', 'borderTopWidth', 'borderBottomWidth'] as const
  ).map((property) => Number.parseFloat(style[property]));
  const thickness = Math.max(height, over + under);
  if (!(thickness > 0 && thickness <= THICKEST)) return false;
  const [text, box] = [contentBoxOf(element), boxOf(element)];
  const level = (box.top + top + thickness / 2 - text.top) / (text.bottom - text.top);
  const length = text.right - text.left;
  const isAcross = isMiddle(level) && width > 0.7 * length && width < length + OVERHANG;
  const isOver = Math.abs(box.left + Number.parseFloat(style.left) - text.left) < Math.min(OVERHANG, width / 2);
  return isAcross && isOver;
}

function isPaintedAcross(element: Element, style: Style): boolean {
  if (element.childElementCount > 2 || !style.backgroundImage.startsWith('linear-gradient')) return false;
  if (style.backgroundClip === 'text' || (!isThinLayer(style) && !isStripe(style))) return false;
  // Behind boxes, a line joins or parts them, as in a stepper or the corner of a table.
  if ([...element.children].some((child) => !/^(inline|none)$/.test(styleOf(child).display))) return false;
  const [text, box] = [contentBoxOf(element), boxOf(element)];
  // A size that is sold out is a letter in a square.
  return box.right - box.left < text.right - text.left + Math.max(OVERHANG, box.bottom - box.top);
}

/** The whole background is as thin as a line, and lies half way down. */
function isThinLayer({ backgroundSize, backgroundPosition, backgroundRepeat }: Style): boolean {
  const thickness = Number(/^100% ([\d.]+)px$/.exec(backgroundSize)?.[1]);
  const level = Number(/ ([\d.]+)%$/.exec(backgroundPosition)?.[1]) / 100;
  return thickness > 0 && thickness <= THICKEST && isMiddle(level) && /^(no-repeat|repeat-x)$/.test(backgroundRepeat);
}

/** A gradient that is clear but for a stripe through its middle, level or slanting. */
function isStripe({ backgroundImage, backgroundSize }: Style): boolean {
  if (backgroundSize !== 'auto' || /\((to left|to right|-?90deg|270deg),/.test(backgroundImage)) return false;
  const stops = [...backgroundImage.matchAll(STOP)].map(([, colour = '', place, unit]) => ({
    isClear: parseColour(colour)[3] === 0,
    unit,
    level: Number(place) / 100,
  }));
  const stripe = stops.slice(
    stops.findIndex(({ isClear }) => !isClear) - 1,
    stops.findLastIndex(({ isClear }) => !isClear) + 2,
  );
  const [above, below] = [stripe[0], stripe.at(-1)];
  const isEdged = stripe.length > 2 && above?.isClear === true && below?.isClear === true;
  if (!isEdged || !above.level || !below.unit) return false;
  // A stop at 0 stands where the one before it does.
  const placed = stripe.filter(({ level }) => level);
  return placed.every(({ unit, level }) => unit === '%' && isMiddle(level) && level - above.level < WIDEST_STRIPE);
}

function isMiddle(level: number): boolean {
  return level > 0.3 && level < 0.7;
}
