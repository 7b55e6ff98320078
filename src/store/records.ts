import type { z } from 'zod';
import { TabwrightError } from '../core/errors.ts';
import { describeIssues } from '../core/options.ts';
import type { Store } from '../core/store.ts';

/** A stored format: what it is called, the version that this release writes, and its shape. */
export interface Format<T> {
  name: string;
  version: number;
  schema: z.ZodType<T>;
}

/** Reads a versioned record. One that is damaged or newer is reported and left as it is. */
export async function readRecord<T>(store: Store, key: string, format: Format<T>): Promise<T | undefined> {
  const value = await store.get(key);
  return value === undefined ? undefined : checkRecord(value, `"${key}"`, format);
}

/** `label` says where the value came from. */
export function checkRecord<T>(value: unknown, label: string, { name, version, schema }: Format<T>): T {
  const found = (value as { version?: unknown } | null)?.version;
  if (typeof found === 'number' && found > version) {
    throw new TabwrightError(
      'store',
      `The ${name} ${label} has version ${found}, and this release reads up to ${version}. Upgrade tabwright.`,
    );
  }
  const { success, data, error } = schema.safeParse(value);
  if (success) return data;
  throw new TabwrightError(
    'store',
    `The ${name} ${label} is damaged (${describeIssues(error)}). It was left as it is; mend or delete it.`,
  );
}
