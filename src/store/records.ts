import type { z } from 'zod';
import { type Failure, failureOf, TabwrightError } from '../core/errors.ts';
import { describeIssues } from '../core/options.ts';
import type { Store } from '../core/store.ts';
import { readAmended } from './amendments.ts';

/** A stored format: what it is called, the version that this release writes, and its shape. */
export interface Format<T> {
  name: string;
  version: number;
  /** Takes every version that can be read. */
  schema: z.ZodType<T>;
  /** Brings a record of an earlier version up to this one. */
  migrate?(record: T): T;
}

/** A record that could not be read. */
export interface Unreadable {
  id: string;
  error: Failure;
}

/** What follows `prefix` in each key that starts with it. */
export async function idsUnder(store: Store, prefix: string): Promise<string[]> {
  return (await store.keys(prefix)).map((key) => key.slice(prefix.length));
}

/** Reads each id in turn. One that has gone is left out; one that cannot be read is listed apart, and hides no other. */
export async function readEach<T>(
  ids: string[],
  read: (id: string) => Promise<T | undefined>,
): Promise<{ items: T[]; unreadable: Unreadable[] }> {
  const items: T[] = [];
  const unreadable: Unreadable[] = [];
  for (const id of ids) {
    const item = await read(id).catch((error) => void unreadable.push({ id, error: failureOf(error) }));
    if (item) items.push(item);
  }
  return { items, unreadable };
}

/** Reads a versioned record. One that is damaged or newer is reported and left as it is. */
export async function readRecord<T>(store: Store, key: string, format: Format<T>): Promise<T | undefined> {
  const value = await readAmended(store, key);
  return value === undefined ? undefined : checkRecord(value, `"${key}"`, format);
}

/** `label` says where the value came from. */
export function checkRecord<T>(value: unknown, label: string, { name, version, schema, migrate }: Format<T>): T {
  const found = typeof value === 'object' && value !== null && 'version' in value ? value.version : undefined;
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
