// Whether something that has a box is actually drawn.
import { fact } from './facts.ts';
import { lineage, parentOf } from './flat-tree.ts';
import { type Box, boxOf, type Style, type StyleProperty, styleOf } from './measures.ts';

const FAR = 1e9;
export const EVERYWHERE: Box = { left: -FAR, top: -FAR, right: FAR, bottom: FAR };

export function viewportBox(): Box {
  return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
}

/** All that scrolling the window can bring into view. */
export function documentBox(): Box {
  const root = document.scrollingElement ?? document.documentElement;
  const width = Math.max(root.scrollWidth, innerWidth);
  const rightToLeft = getComputedStyle(document.body ?? root).direction === 'rtl';
  const left = -scrollX - (rightToLeft ? width - innerWidth : 0);
  return { left, top: -scrollY, right: left + width, bottom: Math.max(root.scrollHeight, innerHeight) - scrollY };
}

export function intersect(a: Box, b: Box): Box {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

/** Whether more than a sliver of `a` lies in `b`. Screen-reader text is left one pixel. */
export function overlaps(a: Box, b: Box): boolean {
  return (
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1
  );
}

export function isClippedAway(style: Style): boolean {
  const edges = /^rect\((\S+)px, (\S+)px, (\S+)px, (\S+)px/.exec(style.clip)?.slice(1).map(Number);
  if (edges) {
    const [top = 0, right = 0, bottom = 0, left = 0] = edges;
    return right - left <= 1 || bottom - top <= 1;
  }
  return /^(inset\((50|100)%|circle\(0(px|%)|polygon\((0px 0px(, |\)))+$)/.test(style.clipPath);
}

const SMALLEST_FONT_PX = 4;

/** Whether text directly inside `element` leaves a mark that a person could read. */
export function hasVisibleText(
  element: Element,
  style = styleOf(element),
  colour = style.webkitTextFillColor,
): boolean {
  if (style.visibility !== 'visible' || Number.parseFloat(style.fontSize) < SMALLEST_FONT_PX) return false;
  if (element instanceof SVGElement) return style.fill !== 'none' || style.stroke !== 'none';
  if (!isTransparent(colour) && colour !== backdropOf(element)) return true;
  if (style.textShadow !== 'none' || Number.parseFloat(style.webkitTextStrokeWidth) > 0) return true;
  return mayShowThrough(element, isTransparent(colour));
}

function isTransparent(colour: string): boolean {
  return colour.startsWith('rgba') ? /, 0(\.0[0-4]\d*)?\)$/.test(colour) : colour.endsWith('/ 0)');
}

/** The background colour behind an element. */
export const backdropOf = fact((element: Element | null): string => {
  if (!element) return 'rgb(255, 255, 255)';
  const colour = styleOf(element).backgroundColor;
  return colour === 'rgba(0, 0, 0, 0)' ? backdropOf(parentOf(element)) : colour;
});

/** Text of its background's colour can still be read over a picture, or over whatever a positioned box lies on. */
function mayShowThrough(element: Element, transparent: boolean): boolean {
  for (const at of lineage(element)) {
    const style = styleOf(at);
    if (style.backgroundClip === 'text' || (!transparent && style.backgroundImage !== 'none')) return true;
    if (!transparent && style.backgroundColor !== 'rgba(0, 0, 0, 0)') return false;
    if (!transparent && (style.position !== 'static' || style.mixBlendMode !== 'normal')) return true;
  }
  return false;
}

/** How opaque an element is. One that is fading in counts as it will end. */
export function opacityOf(element: Element, style: Style): number {
  const { opacity } = style;
  if (opacity === '1') return 1;
  return Math.max(Number(opacity), ...endingFramesOf(element).map((frame) => Number(frame?.opacity ?? 1)));
}

const endingFramesOf = fact((element: Element): Array<ComputedKeyframe | undefined> => {
  const running = element.getAnimations().filter(({ playState }) => playState === 'running');
  return running.map(lastFrameOf);
});

const transitionEndsOf = fact((element: Element): ComputedKeyframe[] =>
  element.getAnimations().flatMap((each) => (each instanceof CSSTransition && lastFrameOf(each)) || []),
);

function lastFrameOf({ effect }: Animation): ComputedKeyframe | undefined {
  return effect instanceof KeyframeEffect ? effect.getKeyframes().at(-1) : undefined;
}

/** Reads an element's style as it will be once its transitions have ended. */
export function restingStyleOf(element: Element): (property: StyleProperty) => string {
  const ends = transitionEndsOf(element);
  return (property) => String(ends.find((end) => property in end)?.[property] ?? styleOf(element)[property]);
}

/** Two rare ways to hide everything inside an element. */
export function isVeiled(style: Style, isInline: boolean): boolean {
  return (!isInline && style.contentVisibility === 'hidden') || /opacity\(0(\.0[0-4]\d*)?\)/.test(style.filter);
}

const LEAST_BLUR_PX = 2;

/** Whether a filter blurs an element, and is not just clearing. */
export function isBlurred(element: Element, style: Style): boolean {
  if (style.filter === 'none') return false;
  const filter = endingFramesOf(element).findLast((frame) => frame?.filter)?.filter ?? style.filter;
  return Number(/blur\(([\d.]+)px/.exec(String(filter))?.[1]) >= LEAST_BLUR_PX;
}

/** For a pseudo-element, which has no box to ask about. */
export function isStyledToShow({ display, visibility, opacity }: Style): boolean {
  return display !== 'none' && visibility === 'visible' && opacity !== '0';
}

/** A quick test for one element, where there is no visit to ask. */
export const isDrawn = fact((element: Element): boolean => {
  if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
  const { left, top, right, bottom } = boxOf(element);
  return right - left > 1 && bottom - top > 1 && right + scrollX > 0 && !isClippedAway(styleOf(element));
});
