// The words that the oracles are written in.
import type { AnyAction, Point } from '../core/action.ts';
import type { PageElement } from '../core/observation.ts';
import type { View } from './oracle-view.ts';

export const click = ({ id }: Pick<PageElement, 'id'>): AnyAction => ({ command: 'click', target: id });
export const hover = ({ id }: PageElement): AnyAction => ({ command: 'hover', target: id });
export const type = ({ id }: PageElement, text: string): AnyAction => ({ command: 'type', target: id, text });
export const select = ({ id }: PageElement, value: string | string[]): AnyAction => ({
  command: 'select',
  target: id,
  value,
});
export const check = ({ id }: PageElement): AnyAction => ({ command: 'check', target: id });
export const uncheck = (element: PageElement): AnyAction => ({ ...check(element), checked: false });
export const drag = ({ id }: PageElement, to: PageElement): AnyAction => ({ command: 'drag', target: id, to: to.id });
export const dragBy = ({ id }: Pick<PageElement, 'id'>, by: Point): AnyAction => ({ command: 'drag', target: id, by });
export const screenshot = (of?: PageElement): AnyAction => ({ command: 'screenshot', ...(of && { target: of.id }) });
export const press = (key: string, on?: PageElement): AnyAction => ({
  command: 'press',
  key,
  ...(on && { target: on.id }),
});
export const scrollToEnd = ({ id }: PageElement, direction: 'up' | 'down'): AnyAction => ({
  command: 'scroll',
  target: id,
  direction,
  amount: 100,
});
export const giveUp = (message: string): AnyAction => ({ command: 'finish', status: 'failed', message });

/** Clicks the button with this name, however the page has built it. */
export function clickButton(view: View, name: string | RegExp = /^submit$/i, near?: string): AnyAction {
  return click(view.find('button', name, near) ?? view.get('clickable|link', name, near));
}

export function hasState(state: string, element: PageElement): boolean {
  return element.states?.includes(state) ?? false;
}

export function times(count: number, action: AnyAction): AnyAction[] {
  return Array.from({ length: count }, () => action);
}
