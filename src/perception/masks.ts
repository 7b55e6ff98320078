import type { Redactor } from '../browser/redactor.ts';
import type { Marked } from './screenshot.ts';
import { nodesOf, type Snapshot } from './snapshot.ts';

/** What a screenshot must paint over: each field that holds a secret, and each piece of text that shows one. */
export function masksOf({ root }: Snapshot, redactor: Redactor): Marked[] {
  if (!redactor.secretNames.length) return [];
  return nodesOf(root).flatMap(({ frame, key, name, value, hint, children }) => {
    const texts = [name, value, hint, ...children].filter((text) => typeof text === 'string');
    return redactor.standsIn(texts.join('')) ? [{ frame, key }] : [];
  });
}
