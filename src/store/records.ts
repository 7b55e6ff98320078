import type { z } from 'zod';
import { TabwrightError } from '../core/errors.ts';
import { describeIssues } from '../core/options.ts';
import type { Store } from '../core/store.ts';

/** A stored format: what it is called, the version that this release writes, and its shape. */
export interface Format<T> {
  name: string;
  version: number;
  /** Takes every version that can be read. */
  schema: z.ZodType<T>;
  /** Brings a record of an earlier version up to this one. */
  migrate?(record: T): T;
}

/** Reads a versioned record. One that is damaged or newer is reported and left as it is. */
export async function readRecord<T>(store: Store, key: string, format: Format<T>): Promise<T | undefined> {
  const value = await store.get(key);
  return value === undefined ? undefined : checkRecord(value, `"${key}"`, format);
}

/** `label` says where the value came from. */
export function checkRecord<T>(value: unknown, label: string, { name, version, schema, migrate }: Format<T>): T {
  const found = (value as { version?: unknown } | null)?.version;
  if (typeof found === 'number' && found > version) {
    throw new TabwrightError(
      'store',
      `The ${name} ${label} has version ${found}, and this release reads up to ${version}. Upgrade tabwright.`,
    );
  }
  const { success, data, error } = schema.safeParse(value);
  if (success) return migrate && found !== version ? migrate(data) : data;
  throw new TabwrightError(
    'store',
    `The ${name} ${label} is damaged (${describeIssues(error)}). It was left as it is; mend or delete it.`,
  );
}
