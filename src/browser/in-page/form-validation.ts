// A form that fails the browser's own checks is not sent, and says why only in a bubble that is no part of the page.
import type { TreeElement } from '../../core/page-tree.ts';
import { squash } from '../../core/text.ts';
import { describeControl } from './controls.ts';
import { submitterOf } from './effects.ts';
import { focused } from './flat-tree.ts';

const rejected = new Set<EventTarget | null>();
let sent = false;

function note({ type, target }: Event): void {
  if (type === 'submit') sent = true;
  else rejected.add(target);
}

/** Call before an action. `takeRejection` ends it. */
export function watchForms(): void {
  rejected.clear();
  sent = false;
  for (const type of ['invalid', 'submit']) addEventListener(type, note, true);
}

/** The name of the button that Enter would press, if a field has the focus. */
export function defaultButton(): string | undefined {
  const field = focused();
  const button = field instanceof HTMLInputElement && field.form && submitterOf(field.form);
  if (!button) return undefined;
  const node = {} as TreeElement;
  describeControl(node, button, squash(button instanceof HTMLInputElement ? button.value : button.innerText));
  return node.name;
}

/** Whether a form has been submitted since `watchForms`, even if a script then sent it in the browser's place. */
export function wasFormSubmitted(): boolean {
  return sent;
}

/** The field that the browser pointed at instead of sending its form. */
export function takeRejection(): { name: string; problem: string } | undefined {
  for (const type of ['invalid', 'submit']) removeEventListener(type, note, true);
  // A script that only asks whether a form is valid raises the same event, but moves no focus.
  const field = focused();
  if (sent || !(field instanceof HTMLElement) || !rejected.has(field)) return undefined;
  const node = {} as TreeElement;
  describeControl(node, field, '');
  return node.states?.includes('invalid') ? { name: node.name ?? '', problem: node.problem ?? '' } : undefined;
}
