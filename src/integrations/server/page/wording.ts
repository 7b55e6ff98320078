import type { Action } from '../../../core/action.ts';
import { clip } from '../../../core/text.ts';

/** Such as `type textbox "Name" text: "Ada"`. Without `whole`, long values are cut. */
export function describeAction(action: Action, element?: { role: string; name: string }, whole = false): string {
  const { command, target, ...fields } = Object(action);
  const show = (value: unknown): string => clip(JSON.stringify(value) ?? '', whole ? Number.POSITIVE_INFINITY : 160);
  const aim = element ? `${element.role} ${show(element.name)}` : target && show(target);
  const details = Object.entries(fields).map(([name, value]) => `${name}: ${show(value)}`);
  return [command, aim, ...(command === 'finish' && !whole ? [] : details)].filter(Boolean).join(' ');
}

export function moment(time: string | number): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}

export function percent(share: number | null): string {
  return share === null ? '–' : `${Math.round(share * 100)}%`;
}
