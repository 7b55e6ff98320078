// Which remedies suit which kind of failure, and which of them to try next.
import type { ErrorKind } from '../../core/errors.ts';
import type { Counts } from '../success-rates.ts';

export type Remedy = 'wait' | 'observe' | 'rewrite' | 'fallback' | 'ask' | 'stop';

/** In the order in which they are tried on a site that nothing is known about. */
const REMEDIES: Partial<Record<ErrorKind, Remedy[]>> = {
  not_found: ['observe', 'wait', 'rewrite', 'fallback'],
  covered: ['observe', 'wait', 'rewrite', 'fallback'],
  disabled: ['observe', 'wait', 'rewrite', 'fallback'],
  stale: ['observe', 'rewrite', 'fallback'],
  timeout: ['observe', 'fallback'],
  browser: ['observe', 'fallback'],
  unknown: ['observe', 'rewrite', 'fallback'],
  navigation: ['wait', 'rewrite', 'fallback'],
  validation: ['rewrite', 'ask'],
  dialog: ['rewrite'],
  verification: ['rewrite'],
  policy: ['ask'],
};

export function remediesFor(kind: ErrorKind): Remedy[] {
  return REMEDIES[kind] ?? ['rewrite', 'fallback'];
}

/** What the planner is told, when the remedy is for it to carry out. */
export function adviceFor(remedy: Remedy, kind: ErrorKind): string {
  if (kind === 'policy')
    return 'That action is not allowed. Do not repeat it or work around it; if the goal needs it, ask the user or finish as failed.';
  if (remedy === 'observe') return 'The page has been read again. See what took effect before you repeat anything.';
  if (remedy === 'ask') return 'The page keeps refusing this. Do not guess again: ask the user, or finish as failed.';
  if (remedy === 'fallback')
    return 'This way keeps failing. Take another: a different control, the keyboard, a search of the page or an address.';
  return 'Correct the failed action from its error and the page as it is now. Do not repeat what has worked.';
}

export function countName(kind: ErrorKind, remedy: Remedy): string {
  return `${kind} ${remedy}`;
}

/** The chance that a remedy works, by the rule of succession: one half when nothing is known. */
export function chanceOf(counts: Counts, kind: ErrorKind, remedy: Remedy): number {
  const { tries = 0, successes = 0 } = counts[countName(kind, remedy)] ?? {};
  return (successes + 1) / (tries + 2);
}
