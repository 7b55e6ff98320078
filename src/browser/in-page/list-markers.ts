// What is drawn before the items of a list, where that is more than a bullet or their place in it.
import { numeral } from '../../core/numerals.ts';
import { stringsIn, textNodeFor } from './generated-content.ts';
import { isElement } from './structure.ts';
import type { Visit } from './visit.ts';

const NUMBERED = /^(decimal|(lower|upper)-(alpha|latin|roman))/;

/** Starts each item with its number, in a list that does not count up from 1 in figures, or with a tick or a word of its own. */
export function addMarkers(list: Visit): void {
  const numbers =
    list.element instanceof HTMLOListElement ? unusualNumbersIn(list.element, list.style.listStyleType) : undefined;
  for (const { visit, start } of list.spans) {
    const item = list.children[start];
    if (visit.display !== 'list-item' || !isElement(item) || item.kind === 'control') continue;
    const type = visit.style.listStyleType;
    const number = NUMBERED.test(type) ? numbers?.get(visit.element) : undefined;
    const marker = number === undefined ? textNodeFor(stringsIn(type)) : `${numeral(number, type)}.`;
    if (marker) item.children.unshift(marker, ' ');
  }
}

function unusualNumbersIn(list: HTMLOListElement, type: string): Map<Element, number> | undefined {
  const isLettered = /^(lower|upper)-/.test(type);
  if (!isLettered && list.start === 1 && !list.reversed && !list.querySelector(':scope > li[value]')) return undefined;
  const items = [...list.children].filter((item) => item.localName === 'li' && item.checkVisibility());
  const step = list.reversed ? -1 : 1;
  let number = (list.reversed && !list.hasAttribute('start') ? items.length : list.start) - step;
  return new Map(
    items.map((item) => {
      number = item instanceof HTMLLIElement && item.hasAttribute('value') ? item.value : number + step;
      return [item, number];
    }),
  );
}
