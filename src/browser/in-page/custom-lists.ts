// What the markup around a list that a page has built itself can tell.
import { holds, lineage } from './flat-tree.ts';
import { styleOf } from './measures.ts';
import { elementOf, findElement, keyOf, listensFor } from './registry.ts';
import { isDrawn } from './visibility.ts';

const FIELDS = 'select,textarea,input:not([type=hidden]),[role=combobox]';
const DEEPEST_WRAPPING = 6;

/**
 * What a list shows while it is closed, such as its tags: the words in the box that holds it and none of its options,
 * and which of the elements with `otherKeys` are in that box.
 */
export function captionOfList(
  key: number,
  optionKeys: number[],
  otherKeys: number[],
): { text: string; keys: number[] } {
  const list = elementOf(key);
  const isIn = (box: Element | undefined, each: number): boolean => {
    const element = findElement(each);
    return box !== undefined && element !== undefined && holds(box, element);
  };
  const isOwn = (at: Element): boolean =>
    !at.matches('body,form,main') &&
    at.querySelectorAll(FIELDS).length <= 2 &&
    at.scrollHeight <= 4 * Math.max(list.offsetHeight, 24) &&
    ![...at.querySelectorAll('[role=listbox]')].some(isDrawn) &&
    !optionKeys.some((each) => isIn(at, each));
  const box = [...lineage(list)].slice(0, DEEPEST_WRAPPING).findLast(isOwn);
  return {
    text: `${box?.innerText ?? ''} ${list instanceof HTMLInputElement ? list.value : ''}`,
    keys: otherKeys.filter((each) => isIn(box, each)),
  };
}

/** The box that clips an option and may have more to show, when the wheel is turned that `way`: 1 or -1. */
export function wheelBoxAround(key: number, way: number): { key: number; height: number } | undefined {
  const box = [...lineage(elementOf(key))]
    .slice(1, DEEPEST_WRAPPING)
    .find(
      (at) =>
        !at.matches('body,html') &&
        /hidden|clip/.test(styleOf(at).overflowY) &&
        (at.scrollHeight > at.clientHeight + 4 || listensFor(at, 'wheel')),
    );
  // At its end, the wheel would move the page.
  const isAtEnd = box && way > 0 && box.scrollTop > 0 && box.scrollTop + box.clientHeight >= box.scrollHeight - 1;
  return box && !isAtEnd ? { key: keyOf(box), height: box.clientHeight } : undefined;
}
