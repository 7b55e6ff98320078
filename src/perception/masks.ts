import type { Redactor } from '../browser/redactor.ts';
import type { Marked } from './screenshot.ts';
import { nodesOf, type Snapshot } from './snapshot.ts';

/** What a screenshot must paint over: each field that holds a secret, and all text that was redacted or filtered. */
export function masksOf({ root }: Snapshot, redactor: Redactor): Marked[] {
  if (!redactor.active) return [];
  return nodesOf(root).flatMap(({ frame, key, value, redacted }) =>
    redacted || (value && redactor.holdsSecret(value)) ? [{ frame, key }] : [],
  );
}
