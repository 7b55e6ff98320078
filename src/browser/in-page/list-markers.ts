// What is drawn before the items of a list, where that is more than a bullet or their place in it.
import { stringsIn, textNodeFor } from './generated-content.ts';
import { isElement } from './structure.ts';
import type { Visit } from './visit.ts';

/** Starts each item with its number, in a list that does not count up from 1, or with a tick or a word of its own. */
export function addMarkers(list: Visit): void {
  const numbers = list.element instanceof HTMLOListElement ? unusualNumbersIn(list.element) : undefined;
  for (const { visit, start } of list.spans) {
    const item = list.children[start];
    if (visit.display !== 'list-item' || !isElement(item) || item.kind === 'control') continue;
    const type = visit.style.listStyleType;
    const number = type.startsWith('decimal') ? numbers?.get(visit.element) : undefined;
    const marker = number === undefined ? textNodeFor(stringsIn(type)) : `${number}.`;
    if (marker) item.children.unshift(marker, ' ');
  }
}

function unusualNumbersIn(list: HTMLOListElement): Map<Element, number> | undefined {
  if (list.start === 1 && !list.reversed && !list.querySelector(':scope > li[value]')) return undefined;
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
