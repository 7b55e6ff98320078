import { z } from 'zod';
import { TabwrightError } from '../core/errors.ts';
import { aLimit } from '../core/options.ts';

/** Bounds on one script. Passing one fails the action, not the run. */
export interface ScriptLimits {
  /** Computing time, not counting waits on the browser. Default 5,000. */
  cpuMs?: number;
  /** All of its time, but for waits on a person. Each of its actions has the action timeout too. Default 300,000. */
  timeoutMs?: number;
  /** The sandbox's whole heap, from 16 to 2,048. Default 64. */
  memoryMb?: number;
  /** The returned JSON and the log together. Default 1,000,000. */
  outputBytes?: number;
  /** Queries do not count. Default 200. */
  actions?: number;
}

export const scriptLimits = z.strictObject({
  cpuMs: aLimit.optional(),
  timeoutMs: aLimit.optional(),
  memoryMb: z.number().int().min(16).max(2_048).optional(),
  outputBytes: aLimit.optional(),
  actions: z.number().int().min(0).or(z.literal(Number.POSITIVE_INFINITY)).optional(),
});

export function withDefaults({
  cpuMs = 5_000,
  timeoutMs = 300_000,
  memoryMb = 64,
  outputBytes = 1_000_000,
  actions = 200,
}: ScriptLimits = {}): Required<ScriptLimits> {
  return { cpuMs, timeoutMs, memoryMb, outputBytes, actions };
}

const UNITS = {
  cpuMs: 'ms of computing time',
  timeoutMs: 'ms in all',
  memoryMb: 'MB of memory',
  outputBytes: 'bytes of output',
  actions: 'actions',
};

/** Not of kind `limit`, which would end the run: a script can be rewritten to need less. */
export function exceeded(limit: keyof ScriptLimits, limits: Required<ScriptLimits>): TabwrightError {
  return new TabwrightError(
    limit === 'timeoutMs' ? 'timeout' : 'script',
    `It passed its limit of ${limits[limit]} ${UNITS[limit]}. Do less in one script, or raise scriptLimits.${limit}.`,
  );
}
