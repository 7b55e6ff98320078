// The words that the oracles are written in.
import type { Action } from '../core/action.ts';
import type { PageElement } from '../core/observation.ts';
import type { View } from './oracle-view.ts';

export const click = ({ id }: PageElement): Action => ({ command: 'click', target: id });
export const hover = ({ id }: PageElement): Action => ({ command: 'hover', target: id });
export const type = ({ id }: PageElement, text: string): Action => ({ command: 'type', target: id, text });
export const select = ({ id }: PageElement, value: string | string[]): Action => ({
  command: 'select',
  target: id,
  value,
});
export const check = ({ id }: PageElement): Action => ({ command: 'check', target: id });
export const uncheck = (element: PageElement): Action => ({ ...check(element), checked: false });
export const drag = ({ id }: PageElement, to: PageElement): Action => ({ command: 'drag', target: id, to: to.id });
export const press = (key: string, on?: PageElement): Action => ({
  command: 'press',
  key,
  ...(on && { target: on.id }),
});
export const scrollToEnd = ({ id }: PageElement, direction: 'up' | 'down'): Action => ({
  command: 'scroll',
  target: id,
  direction,
  amount: 100,
});
export const giveUp = (message: string): Action => ({ command: 'finish', status: 'failed', message });

/** Clicks the button with this name, however the page has built it. */
export function clickButton(view: View, name: string | RegExp = /^submit$/i, near?: string): Action {
  return click(view.find('button', name, near) ?? view.get('clickable|link', name, near));
}

export function hasState(state: string, element: PageElement): boolean {
  return element.states?.includes(state) ?? false;
}

export function times(count: number, action: Action): Action[] {
  return Array.from({ length: count }, () => action);
}
