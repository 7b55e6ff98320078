// The difference between two JSON values.
import { z } from 'zod';

export const changeSchema = z.object({
  path: z.array(z.union([z.string(), z.int().min(0)])),
  /** Without it, the field is removed, or the list ends before this index. */
  value: z.unknown().optional(),
});

export type JsonChange = z.output<typeof changeSchema>;

/** The value as it would come back from a store. */
export function copyOf(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value) ?? 'null');
}

/** What turns `before`, which is JSON, into `after` as JSON would write it. The changes share nothing with `after`. */
export function changesBetween(before: unknown, after: unknown): JsonChange[] {
  const changes: JsonChange[] = [];
  const path: JsonChange['path'] = [];
  const compareAt = (key: string | number, old: unknown, now: unknown): void => {
    if (old === now) return;
    path.push(key);
    compare(old, now);
    path.pop();
  };
  const compare = (old: unknown, now: unknown): void => {
    if (Array.isArray(old) && Array.isArray(now)) {
      for (const [index, item] of now.entries()) compareAt(index, old[index], item ?? null);
      if (now.length < old.length) changes.push({ path: [...path, now.length] });
    } else if (isPlainObject(old) && isPlainObject(now)) {
      for (const key of new Set([...Object.keys(old), ...Object.keys(now)]))
        compareAt(key, fieldOf(old, key), fieldOf(now, key));
    } else {
      const json: string | undefined = JSON.stringify(now);
      if (json !== JSON.stringify(old)) changes.push({ path: [...path], ...(json && { value: JSON.parse(json) }) });
    }
  };
  compare(before, after);
  return changes;
}

/** A new value; `before` is left as it is. */
export function applyChanges(before: unknown, changes: JsonChange[]): unknown {
  return changes.reduce(applyChange, before);
}

function applyChange(target: unknown, { path: [key, ...path], value }: JsonChange): unknown {
  if (key === undefined) return value;
  if (Array.isArray(target) && typeof key === 'number') {
    const item = applyChange(target[key], { path, value });
    return item === undefined ? target.slice(0, key) : target.toSpliced(key, 1, item);
  }
  const fields = isPlainObject(target) ? target : {};
  const field = applyChange(fieldOf(fields, key), { path, value });
  if (field !== undefined) return { ...fields, [key]: field };
  const { [key]: _removed, ...others } = fields;
  return others;
}

function isPlainObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** A page's data may have a field called `constructor`. */
function fieldOf(fields: Record<string, unknown>, key: string | number): unknown {
  return Object.hasOwn(fields, key) ? fields[key] : undefined;
}
