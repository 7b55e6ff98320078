// The page as Playwright can see it, for the tests that runs are exported to.
import type { Point } from '../../core/action.ts';
import { fold } from '../../core/text.ts';
import { fieldOf, frontsTextArea } from './fields.ts';
import { pointOffCentre } from './hit-test.ts';
import { elementOf } from './registry.ts';
import { selectorOf } from './selector.ts';
import { isDrawn } from './visibility.ts';

/** Playwright's queries read the whole document, and on a larger one they would hold the run up. */
const MOST_ELEMENTS = 10_000;

/** Ways to select an element by CSS. */
export interface Selectors {
  /** For it alone, by its place in the document. */
  path: string;
  /** For it and its like. */
  css: string;
  /** For the smallest box around it that has each of the texts that were asked about. */
  boxes: Array<string | undefined>;
  /** It is in a closed shadow root. The selectors are for the host, and this is its place there. */
  position?: Point;
  /** Where in the viewport it can be pressed, if not at its centre; and the width of its borders. */
  spot?: { point: Point; border: Point };
  editor: boolean;
  slider: boolean;
  /** Its corner and its centre in the viewport. */
  corner: Point;
  centre: Point;
  /** It is drawn larger or smaller than it is laid out. */
  isScaled: boolean;
}

function isTooLarge(): boolean {
  return document.getElementsByTagName('*').length > MOST_ELEMENTS;
}

/** Playwright's `>` steps from a host into its open shadow root. */
function parentOf(element: Element): Element | null {
  return element.parentNode instanceof ShadowRoot ? element.parentNode.host : element.parentElement;
}

function ancestorsOf(element: Element): Element[] {
  const parent = parentOf(element);
  return parent ? [parent, ...ancestorsOf(parent)] : [];
}

/** Playwright does not click a checkbox that is hidden behind its artwork, but does check it by its label. */
function surfaceOf(element: HTMLElement): HTMLElement {
  const isHiddenBox =
    element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type) && !isDrawn(element);
  return (isHiddenBox && element.labels?.[0]) || element;
}

export function selectorsFor(key: number, texts: string[]): Selectors | undefined {
  if (isTooLarge()) return undefined;
  const inner = surfaceOf(elementOf(key));
  const closed = [inner, ...ancestorsOf(inner)].findLast(
    ({ parentNode }) => parentNode instanceof ShadowRoot && parentNode.mode === 'closed',
  );
  const element = (closed && parentOf(closed)) ?? inner;
  const ancestors = ancestorsOf(element);
  const step = (each: Element): string =>
    `${CSS.escape(each.localName)}:nth-child(${[...(each.parentNode?.children ?? [])].indexOf(each) + 1})`;
  const field = fieldOf(key);
  const { left, top, width, height } = inner.getBoundingClientRect();
  const centre = { x: left + width / 2, y: top + height / 2 };
  const { x, y } = element.getBoundingClientRect();
  const point = closed ? undefined : pointOffCentre(element);
  return {
    path: [':root', ...[element, ...ancestors].reverse().slice(1).map(step)].join(' > '),
    css: selectorOf(element),
    boxes: texts.map((text) => boxWith(fold(text), ancestors)),
    position: closed && { x: Math.round(centre.x - x), y: Math.round(centre.y - y) },
    spot: point && { point, border: { x: element.clientLeft, y: element.clientTop } },
    slider: field?.kind === 'slider',
    corner: { x, y },
    centre,
    isScaled: Math.abs(width - inner.offsetWidth) > 1,
    editor:
      Boolean(Reflect.get(inner, 'editContext')) ||
      (field ? field.kind === 'text' && !field.drawn : frontsTextArea(inner)),
  };
}

/** It names as many parents as it takes not to select a box further out, which would hold the other rows too. */
function boxWith(text: string, ancestors: Element[]): string | undefined {
  const [box, ...outer] = ancestors.filter((each) => fold(each.textContent ?? '').includes(text));
  if (!box) return undefined;
  // Later classes tend to be states, such as `hover`.
  const kindOf = ({ localName, classList: [first = ''] }: Element): string =>
    CSS.escape(localName) + (/^[a-z][a-z_-]*$/i.test(first) && !/^(tr|li)$/.test(localName) ? `.${first}` : '');
  let css = kindOf(box);
  for (const parent of outer) if (outer.some((each) => each.matches(css))) css = `${kindOf(parent)} > ${css}`;
  return css;
}

/** The text that `getByText` can find: no label, no generated content, and nothing in a closed shadow root. */
export function drawnText(): { text: string; times: string[] } | undefined {
  if (isTooLarge()) return undefined;
  const holdersIn = (root: ParentNode): Element[] =>
    [...root.querySelectorAll('*')].flatMap(({ shadowRoot }) =>
      shadowRoot ? [...shadowRoot.children, ...holdersIn(shadowRoot)] : [],
    );
  const textOf = (element: Element): string =>
    element instanceof HTMLElement && element.checkVisibility() ? element.innerText : '';
  return {
    text: [document.documentElement, ...holdersIn(document)].map(textOf).join('\n'),
    times: [...document.querySelectorAll('time,[datetime]')].map(
      (time) => time.shadowRoot?.textContent ?? textOf(time),
    ),
  };
}
