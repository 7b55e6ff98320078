// The turns of phrase that many goals share.
import type { View } from '../../oracle-view.ts';

/** The goal's first quotation. */
export function quoted(view: View): string {
  return view.asked(/"(.*?)"/)[0];
}

/** The position, from 0, that the goal names as in "the 2nd textbox". */
export function position(view: View, of: string): number {
  return Number(view.asked(new RegExp(`(\\d+)(?:st|nd|rd|th) ${of}`))[0]) - 1;
}
