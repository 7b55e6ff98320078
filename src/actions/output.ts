import { z } from 'zod';
import { TabwrightError } from '../core/errors.ts';
import { describeIssues } from '../core/options.ts';

/** Checks a model's JSON against the caller's schema, allowing for what JSON cannot say: dates and absence. */
export function parseOutput<Schema extends z.ZodType>(schema: Schema, json: unknown): z.output<Schema> {
  const holder = { value: structuredClone(json) };
  for (;;) {
    const { success, data, error } = z.safeParse(schema, holder.value);
    if (success) return data;
    if (!repair(holder, ['value'], error.issues))
      throw new TabwrightError('invalid', `The output does not fit its schema: ${describeIssues(error)}.`);
  }
}

/** Returns whether anything was changed. */
function repair(holder: object, base: PropertyKey[], issues: readonly z.core.$ZodIssue[]): boolean {
  const repairOne = (issue: z.core.$ZodIssue): boolean => {
    const path = [...base, ...issue.path];
    if (issue.code === 'invalid_union' && issue.errors.some((branch) => repair(holder, path, branch))) return true;
    const key = path.pop() as PropertyKey;
    const parent = path.reduce<unknown>(
      (at, step) => (at as Record<PropertyKey, unknown> | undefined)?.[step],
      holder,
    ) as Record<PropertyKey, unknown> | undefined;
    const value = parent?.[key];
    if (parent && value === null && !Array.isArray(parent)) return delete parent[key];
    if (
      !parent ||
      issue.code !== 'invalid_type' ||
      issue.expected !== 'date' ||
      typeof value !== 'string' ||
      !/^\d{4}-\d\d-\d\d/.test(value)
    )
      return false;
    parent[key] = new Date(value);
    return true;
  };
  return issues.map(repairOne).includes(true);
}
