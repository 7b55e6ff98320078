// What is drawn without words: icons, swatches, bars, shapes and pictures.
import type { MarkedText } from '../../core/page-tree.ts';
import { hashOf, squash } from '../../core/text.ts';
import { colourName, parseColour, signalOf } from './colours.ts';
import { checked, fact } from './facts.ts';
import { type Box, styleOf } from './measures.ts';
import { iconWord, plainWords } from './names.ts';
import { hasTwin } from './structure.ts';
import { backdropOf } from './visibility.ts';
import type { Visit } from './visit.ts';

const LARGEST_ICON = 64;
/** Anything thinner is a rule or a border. */
const THINNEST_SHAPE = 4;
const FAINTEST_SHAPE = 0.25;
/** A drawing with more shapes than this is one to look at, not to list. */
const MOST_LISTED_SHAPES = 30;
export const SHAPES = 'rect,circle,ellipse,line,polygon,polyline,path';

/** Icons that are filled in to show a state. */
const TOGGLE_ICON = /star|heart|bookmark|flag|thumb|circle|\bpin\b/;
const TICK_ICON = /\b(check|checkmark|tick|done)\b/;

/** A shape in an SVG drawing, or a box that is only a patch of colour. */
export interface Shape {
  colour: string;
  kind: string;
  /** Its size and position, where those say something. */
  place: string;
}

export function isIconSized({ left, top, right, bottom }: Box): boolean {
  return right - left <= LARGEST_ICON && bottom - top <= LARGEST_ICON;
}

/** Our words for an element that shows no text of its own, if it draws something. */
export function graphicNote(visit: Visit): MarkedText | undefined {
  const { tag, element, drawing } = visit;
  if (element instanceof SVGElement && tag !== 'svg') {
    const isListed = drawing && tag !== 'path' && drawing.shapeCount <= MOST_LISTED_SHAPES;
    return isListed ? shapeNote(visit) : undefined;
  }
  if (!visit.visible) return undefined;
  if (tag === 'svg') return drawing === visit ? note('drawing', true) : iconNote(visit, svgIconName(visit));
  if (tag === 'img') return isIconSized(visit.box) ? imageIconNote(visit) : pictureNote(visit, iconWord(element));
  const word = iconWord(element);
  if (word && isIconSized(visit.box)) return iconNote(visit, word);
  return shapeNote(visit) ?? (visit.control ? undefined : backgroundNote(visit));
}

function note(words: string, minor = false): MarkedText {
  return { kind: 'text', text: '', note: squash(words), ...(minor && { minor: true }) };
}

function pictureNote({ element }: Visit, fileName: string): MarkedText {
  return note(`picture ${element.getAttribute('alt') || !/[a-z]{3}/.test(fileName) ? '' : fileName}`, true);
}

function imageIconNote(visit: Visit): MarkedText | undefined {
  const { element } = visit;
  if (element.getAttribute('alt') || !standsForValue(visit)) return undefined;
  return note(`${iconWord(element) || tagFor(element.getAttribute('src') ?? '')} icon`, true);
}

/** An icon in a table, a row of them or a sentence is read as a value; elsewhere it more often ornaments the words beside it. */
function standsForValue({ element, parent }: Visit): boolean {
  const isAmongWords = (): boolean =>
    [element.previousSibling, element.nextSibling].every((node) => node instanceof Text && /\p{L}/u.test(node.data));
  return (
    [parent, parent?.parent].some((at) => at?.role === 'cell' || at?.role === 'listitem') ||
    hasTwin(element) ||
    checked(isAmongWords)
  );
}

function svgIconName(visit: Visit): string {
  const { element } = visit;
  const word = iconWord(element) || (element.firstElementChild && iconWord(element.firstElementChild));
  return word || (!visit.control && standsForValue(visit) ? tagFor(element.innerHTML) : '');
}

/** An icon that has no name can still be told from the others, and known again. */
function tagFor(source: string): string {
  return `#${(hashOf(source) >>> 0) % 997}`;
}

function iconNote(visit: Visit, name: string): MarkedText | undefined {
  if (!name) return undefined;
  const { element, style } = visit;
  const shape = element instanceof SVGElement ? styleOf(element.querySelector(SHAPES) ?? element) : undefined;
  const ink = parseColour(shape ? (shape.fill === 'none' ? shape.stroke : shape.fill) : style.color);
  const isToggle = TOGGLE_ICON.test(name);
  // An icon font keeps its outlines in its lighter weights.
  const isHollow = shape ? shape.fill === 'none' : element.matches('.far,.fal,.fa-regular,.fa-light');
  const isRating = isToggle || name.startsWith('#');
  const colour = isRating && hasTwin(element) ? colourName(ink) : signalOf(ink);
  const words = `${colour} ${isRating && isHollow ? 'hollow' : ''} ${name} icon`;
  const isTelling = isToggle || TICK_ICON.test(name);
  return isTelling || colour || standsForValue(visit) ? note(words, !isTelling) : undefined;
}

/** A picture, or an icon that a style sheet draws, is known only by what its developer called the element. */
function backgroundNote(visit: Visit): MarkedText | undefined {
  const { element, style, box, role } = visit;
  const isIcon = isIconSized(box) || role === 'cell';
  if (isIcon && role !== 'cell' && !standsForValue(visit)) return undefined;
  const source = /url\("(.*?)"\)/.exec(style.backgroundImage + style.maskImage)?.[1];
  if (!isIcon) return source && box.bottom - box.top > LARGEST_ICON ? note('picture', true) : undefined;
  const classes = element.getAttribute('class');
  if (!source && !classes) return undefined;
  const drawn = source ?? styleOf(element, '::before').content + styleOf(element, '::after').content;
  if (drawn === 'nonenone') return undefined;
  return styledIconNote(element, classes + drawn, style.color);
}

/** `drawing` is whatever in the style makes this icon what it is. */
export function styledIconNote(element: Element, drawing: string, colour: string): MarkedText {
  return note(`${signalOf(parseColour(colour))} ${plainWords(element)} ${tagFor(drawing)} icon`, true);
}

function shapeNote(visit: Visit): MarkedText | undefined {
  const shape = shapeOf(visit);
  return shape && note(`${shape.colour} ${shape.kind} ${shape.place}`);
}

export function shapeOf(visit: Visit): Shape | undefined {
  if (visit.element instanceof SVGElement) return visit.element.matches(SHAPES) ? drawnShapeOf(visit) : undefined;
  const { element, style, box, background } = visit;
  const colour = colourName(parseColour(background));
  const [width, height] = [box.right - box.left, box.bottom - box.top];
  if (!colour || background === backdropOf(visit.parent?.element ?? null)) return undefined;
  // A faint layer over a control only shades it.
  if (visit.dimmed && visit.position === 'absolute' && Number(style.opacity) < FAINTEST_SHAPE) return undefined;
  if (visit.role === 'cell') return { colour, kind: 'fill', place: '' };
  const share = [element.style.width, element.style.height].find((size) => /^[\d.]+%$/.test(size) && size !== '100%');
  if (share) return { colour, kind: 'bar', place: share };
  // A large pale box is a backdrop, or holds a place for what is still loading.
  if (Math.min(width, height) < THINNEST_SHAPE || width > innerWidth * 0.9) return undefined;
  if (!isIconSized(box) && /white|light grey/.test(colour)) return undefined;
  const isEven = Math.abs(width - height) <= 2;
  const radius = style.borderTopLeftRadius;
  const isRound = Number.parseFloat(radius) >= (radius.endsWith('%') ? 40 : height * 0.4);
  const kind = isEven ? (isRound ? 'circle' : 'square') : 'rectangle';
  const size = isEven && isIconSized(box) ? '' : sizeOf(box);
  return { colour, kind, place: squash(`${size} ${offsetOf(visit)}`) };
}

/** Where a freely placed box lies in the box that holds it. */
export function offsetOf({ element, box, position }: Visit): string {
  const origin = position === 'absolute' && originOf(element);
  return origin ? centreOf(box, origin) : '';
}

const originOf = fact(({ offsetParent: holder }: HTMLElement): Pick<Box, 'left' | 'top'> | null => {
  if (!holder) return null;
  const { left, top } = holder.getBoundingClientRect();
  const [x, y] = holder === document.body ? [0, 0] : [holder.scrollLeft, holder.scrollTop];
  return { left: left - x, top: top - y };
});

function drawnShapeOf({ tag, style, box, drawing, element }: Visit): Shape | undefined {
  const isHollow = style.fill === 'none' || tag === 'line';
  const colour = colourName(parseColour(isHollow ? style.stroke : style.fill));
  if (!colour || !drawing || style.visibility !== 'visible') return undefined;
  const isEven = Math.abs(box.right - box.left - (box.bottom - box.top)) <= 1;
  const corners = element instanceof SVGPolygonElement ? element.points.length : 0;
  const kinds: Record<string, string> = {
    rect: isEven ? 'square' : 'rectangle',
    polygon: corners === 3 ? 'triangle' : `${corners}-sided shape`,
    polyline: 'line',
    path: isHollow ? 'line' : 'shape',
  };
  const kind = kinds[tag] ?? tag;
  return {
    colour,
    kind: isHollow && kind !== 'line' ? `hollow ${kind}` : kind,
    place: `${sizeOf(box)} ${centreOf(box, drawing.box)}`,
  };
}

/** Text in a drawing means something by its colour, size and place, as a shape does. */
export function letteringOf({ tag, style, box, drawing }: Visit): string {
  if (tag !== 'text' || !drawing || drawing.shapeCount > MOST_LISTED_SHAPES) return '';
  return squash(`${colourName(parseColour(style.fill))} ${sizeOf(box)} ${centreOf(box, drawing.box)}`);
}

function sizeOf({ left, top, right, bottom }: Box): string {
  return `${Math.round(right - left)}x${Math.round(bottom - top)}`;
}

function centreOf({ left, top, right, bottom }: Box, origin: Pick<Box, 'left' | 'top'>): string {
  return `at ${Math.round((left + right) / 2 - origin.left)},${Math.round((top + bottom) / 2 - origin.top)}`;
}

/** A diagram's node is called by the text on it, and a part of a node by that and its own word: `debug input`. */
export function nameInDiagram({ element, box }: Visit): string {
  if (!(element instanceof SVGElement) || !element.ownerSVGElement) return '';
  const wordsOn = (labels: Element[]): string => squash(labels.map((label) => label.textContent).join(' '));
  let part: Element = element;
  for (let group = element.parentElement, depth = 0; group && depth < 3; group = group.parentElement, depth++) {
    const all = [...group.querySelectorAll('text,foreignObject')].slice(0, 200);
    const labels = all.filter((label) => label.checkVisibility({ opacityProperty: true, visibilityProperty: true }));
    const inside = labels.filter((label) => holdsCentreOf(box, label.getBoundingClientRect()));
    if (inside.length) return inside.length <= 3 ? wordsOn(inside) : '';
    if (group.localName === 'svg' || labels.length > 2) break;
    const ownWord = (plainWords(part) || plainWords(element)).split(' ').at(-1);
    if (labels.length) return squash(`${wordsOn(labels)} ${ownWord}`);
    part = group;
  }
  return '';
}

function holdsCentreOf(outer: Box, inner: Box): boolean {
  const [x, y] = [(inner.left + inner.right) / 2, (inner.top + inner.bottom) / 2];
  return x >= outer.left && x <= outer.right && y >= outer.top && y <= outer.bottom;
}
