// A field that was given a secret shows a stand-in, so that it gives nothing away even if it cuts or reformats the value.
import { focused } from './flat-tree.ts';
import { elementOf, findElement } from './registry.ts';

/** What to show for each field that holds a secret, such as `{{password}}`. */
export const standIns = new WeakMap<Element, string>();

export function conceal(key: number, standIn: string): void {
  standIns.set(elementOf(key), standIn);
}

/** For a field whose secret has been typed over. */
export function unconceal(key: number): void {
  const field = findElement(key);
  if (field) standIns.delete(field);
}

/** Conceals whichever field has the focus. Returns false when the next key would go to another document. */
export function concealFocused(standIn: string): boolean {
  const field = focused();
  if (!field || !document.hasFocus() || field.matches('iframe,frame,object,embed')) return false;
  if (field !== document.body || field.isContentEditable) standIns.set(field, standIn);
  return true;
}

/** Unlike its address, this is right for a blank or a sandboxed frame too. */
export function documentOrigin(): string {
  return origin;
}
