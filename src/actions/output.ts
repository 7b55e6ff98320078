import { z } from 'zod';
import { ConfigError, TabwrightError } from '../core/errors.ts';
import { describeIssues } from '../core/options.ts';
import { isRecord } from './repair.ts';
import { ASYNCHRONOUS } from './standard-schema.ts';

/** Checks a model's JSON against the caller's schema, allowing for what JSON cannot say: dates and absence. */
export function parseOutput<Schema extends z.ZodType>(schema: Schema, json: unknown): z.output<Schema> {
  const holder = { value: structuredClone(json) };
  for (;;) {
    const { success, data, error } = parseNow(schema, holder.value);
    if (success) return data;
    if (!repair(holder, ['value'], error.issues))
      throw new TabwrightError('invalid', `The output does not fit its schema: ${describeIssues(error)}.`);
  }
}

function parseNow<Schema extends z.ZodType>(schema: Schema, value: unknown): z.ZodSafeParseResult<z.output<Schema>> {
  try {
    return z.safeParse(schema, value);
  } catch (cause) {
    if (!(cause instanceof z.core.$ZodAsyncError)) throw cause;
    throw new ConfigError(ASYNCHRONOUS, { cause });
  }
}

/** Returns whether anything was changed. */
function repair(holder: object, base: PropertyKey[], issues: readonly z.core.$ZodIssue[]): boolean {
  const repairOne = (issue: z.core.$ZodIssue): boolean => {
    const path = [...base, ...issue.path];
    if (issue.code === 'invalid_union' && issue.errors.some((branch) => repair(holder, path, branch))) return true;
    const parent = path.slice(0, -1).reduce<unknown>(fieldOf, holder);
    const key = path.at(-1) ?? '';
    const value = fieldOf(parent, key);
    if (value === null) return isRecord(parent) && Reflect.deleteProperty(parent, key);
    const wantsDate = issue.code === 'invalid_type' && issue.expected === 'date';
    const isDate = typeof value === 'string' && /^\d{4}-\d\d-\d\d/.test(value);
    return wantsDate && isDate && Reflect.set(Object(parent), key, new Date(value));
  };
  return issues.map(repairOne).includes(true);
}

function fieldOf(parent: unknown, key: PropertyKey): unknown {
  return Reflect.get(Object(parent), key);
}
