// Styles and boxes, as facts. A style costs about a microsecond to read, and a box ten.
import { fact, gathering } from './facts.ts';
import { shadowOf } from './flat-tree.ts';

const PROPERTIES = [
  ...(['backfaceVisibility', 'backgroundClip', 'backgroundColor', 'backgroundImage', 'borderBottomColor'] as const),
  ...(['backgroundPosition', 'backgroundRepeat', 'backgroundSize'] as const),
  ...(['borderBottomWidth', 'borderLeftColor', 'borderLeftWidth', 'borderTopColor', 'borderTopLeftRadius'] as const),
  ...([
    'borderTopWidth',
    'borderWidth',
    'boxShadow',
    'clip',
    'clipPath',
    'color',
    'content',
    'contentVisibility',
  ] as const),
  ...(['counterIncrement', 'counterReset', 'counterSet', 'cursor', 'direction', 'display', 'fill', 'filter'] as const),
  ...(['flexDirection', 'flexFlow', 'flexWrap', 'float', 'fontFamily', 'fontSize', 'fontWeight'] as const),
  ...([
    'gridTemplateColumns',
    'height',
    'left',
    'listStyleImage',
    'listStyleType',
    'maskImage',
    'mixBlendMode',
  ] as const),
  ...(['opacity', 'order', 'outlineStyle', 'overflow', 'overflowX', 'overflowY', 'pointerEvents', 'position'] as const),
  ...(['stroke', 'textDecorationLine', 'textIndent', 'textShadow', 'top', 'transform', 'transformStyle'] as const),
  ...(['unicodeBidi', 'userSelect', 'visibility', 'webkitTextFillColor', 'webkitTextSecurity'] as const),
  ...(['webkitTextStrokeWidth', 'whiteSpaceCollapse', 'width', 'writingMode'] as const),
];

export type StyleProperty = (typeof PROPERTIES)[number];
export type Style = Readonly<Record<StyleProperty, string>>;
export type Pseudo = '::marker' | '::before' | '::after';

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** A walk reads thousands of values, so this does for styles what `fact` does, without a search for each. */
class ComputedStyle {
  /** The number of the evidence that has its values. */
  #notedIn = 0;
  #values: Array<string | undefined> = [];

  constructor(private readonly live: CSSStyleDeclaration) {}

  static {
    PROPERTIES.forEach((property, index) => {
      const name = property.replace(/^webkit|[A-Z]/g, (start) => `-${start.toLowerCase()}`);
      Object.defineProperty(ComputedStyle.prototype, property, {
        get(this: ComputedStyle): string {
          return this.#valueOf(name, index);
        },
      });
    });
  }

  #valueOf(name: string, index: number): string {
    if (!gathering) return this.live.getPropertyValue(name);
    if (this.#notedIn !== gathering.number) [this.#notedIn, this.#values] = [gathering.number, []];
    this.#values[index] ??= gathering.readStyle(this.live, name);
    return this.#values[index];
  }
}

const styles: Record<Pseudo | '', WeakMap<Element, Style>> = {
  '': new WeakMap(),
  '::marker': new WeakMap(),
  '::before': new WeakMap(),
  '::after': new WeakMap(),
};

/** A computed style is live, so one serves for as long as its element does. */
export function styleOf(element: Element, pseudo: Pseudo | '' = ''): Style {
  let style = styles[pseudo].get(element);
  if (!style) {
    style = new ComputedStyle(getComputedStyle(element, pseudo)) as unknown as Style;
    styles[pseudo].set(element, style);
  }
  return style;
}

export const boxOf = fact((element: Element): Box => plain(element.getBoundingClientRect()));

/** Around what a node holds, for text or for an element that has no box of its own. */
export const contentBoxOf = fact((node: Node): Box => {
  const range = document.createRange();
  const assigned = node instanceof HTMLSlotElement ? node.assignedNodes({ flatten: true }) : [];
  range.selectNodeContents(node instanceof Element ? (shadowOf(node) ?? node) : node);
  if (assigned[0]) {
    range.setStartBefore(assigned[0]);
    range.setEndAfter(assigned.at(-1) ?? assigned[0]);
  }
  return plain(range.getBoundingClientRect());
});

/** Reading a `DOMRect` calls into the browser each time. */
function plain({ left, top, right, bottom }: DOMRect): Box {
  return { left, top, right, bottom };
}
