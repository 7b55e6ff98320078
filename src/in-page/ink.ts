// Whether something that has a box is actually drawn.

/** What the ancestors of an element decide about it. */
export interface Surroundings {
  /** Nothing outside this box is drawn. */
  clip: Box;
  /** The clip that applies to absolutely positioned descendants, which escape unpositioned ancestors. */
  outerClip: Box;
  cursor: string;
}

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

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

export function isClippedAway(style: CSSStyleDeclaration): boolean {
  const edges = /^rect\((\S+)px, (\S+)px, (\S+)px, (\S+)px/.exec(style.clip)?.slice(1).map(Number);
  if (edges) {
    const [top = 0, right = 0, bottom = 0, left = 0] = edges;
    return right - left <= 1 || bottom - top <= 1;
  }
  return /^(inset\((50|100)%|circle\(0(px|%)|polygon\((0px 0px(, |\)))+$)/.test(style.clipPath);
}

const SMALLEST_FONT_PX = 4;

/** Whether text directly inside `element` leaves a mark that a person could read. */
export function hasInk(element: Element, style: CSSStyleDeclaration, backdrops: Backdrops): boolean {
  if (style.visibility !== 'visible' || Number.parseFloat(style.fontSize) < SMALLEST_FONT_PX) return false;
  if (element instanceof SVGElement) return style.fill !== 'none' || style.stroke !== 'none';
  const colour = style.webkitTextFillColor;
  if (!isTransparent(colour) && colour !== backdrops.behind(element, style)) return true;
  if (style.textShadow !== 'none' || Number.parseFloat(style.webkitTextStrokeWidth) > 0) return true;
  return backdrops.mayShowThrough(element, isTransparent(colour));
}

function isTransparent(colour: string): boolean {
  return colour.startsWith('rgba') ? /, 0(\.0[0-4]\d*)?\)$/.test(colour) : colour.endsWith('/ 0)');
}

/** The background colour behind each element, remembered for the length of one walk. */
export class Backdrops {
  readonly #colours = new Map<Element, string>();

  behind(element: Element, style = getComputedStyle(element)): string {
    let colour = this.#colours.get(element);
    if (colour === undefined) {
      colour = style.backgroundColor;
      const parent = element.parentElement;
      if (colour === 'rgba(0, 0, 0, 0)') {
        colour = parent ? this.behind(parent) : element === document.documentElement ? 'rgb(255, 255, 255)' : '';
      }
      this.#colours.set(element, colour);
    }
    return colour;
  }

  /** Text of its background's colour can still be read over a picture, or over whatever a positioned box lies on. */
  mayShowThrough(element: Element, transparent: boolean): boolean {
    for (let at: Element | null = element; at; at = at.parentElement) {
      const style = getComputedStyle(at);
      if (style.backgroundClip === 'text' || (!transparent && style.backgroundImage !== 'none')) return true;
      if (!transparent && style.backgroundColor !== 'rgba(0, 0, 0, 0)') return false;
      if (!transparent && (style.position !== 'static' || style.mixBlendMode !== 'normal')) return true;
    }
    return false;
  }
}

/** An element that is fading in counts as drawn. */
export function isFadedOut(element: Element, style: CSSStyleDeclaration): boolean {
  if (Number(style.opacity) >= 0.05) return false;
  return !element.getAnimations().some((animation) => {
    const last = (animation.effect as KeyframeEffect | null)?.getKeyframes().at(-1);
    return animation.playState === 'running' && Number(last?.opacity ?? 1) > 0;
  });
}

/** A quick test for one element, outside a walk. */
export function isDrawn(element: Element): boolean {
  if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
  const box = element.getBoundingClientRect();
  return box.width > 1 && box.height > 1 && box.right + scrollX > 0 && !isClippedAway(getComputedStyle(element));
}
