import type { ErrorKind } from '../core/errors.ts';
import type { Run } from '../core/run.ts';

export const EXIT = { ok: 0, failed: 1, usage: 2, stopped: 3, paused: 4, broken: 5 } as const;

const BREAKDOWNS: ErrorKind[] = ['model', 'browser', 'navigation', 'store', 'unknown'];

/** Whether a failure lies with a service rather than with the goal, so that trying later may help. */
export function isServiceFailure(kind: ErrorKind | undefined): boolean {
  return kind !== undefined && BREAKDOWNS.includes(kind);
}

export function exitCodeOf({ status, error }: Run): number {
  if (status === 'succeeded') return EXIT.ok;
  return isServiceFailure(error?.kind) ? EXIT.broken : EXIT[status];
}
