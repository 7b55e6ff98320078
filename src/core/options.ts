import { EventEmitter } from 'node:events';
import { z } from 'zod';
import { ConfigError } from './errors.ts';
import { closest } from './text.ts';

/** Throws one `ConfigError` that names each wrong option of `call`, and what was probably meant. */
export function checkOptions(call: string, schema: z.ZodType, options: unknown): void {
  const { error } = schema.safeParse(options, { error: explainUnknownKeys });
  if (error) throw new ConfigError(`${call}: ${describeIssues(error)}`);
}

export function describeIssues(error: z.ZodError): string {
  return error.issues.map(({ path, message }) => (path.length ? `${path.join('.')}: ${message}` : message)).join('; ');
}

function explainUnknownKeys(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'unrecognized_keys' || !(issue.inst instanceof z.ZodObject)) return undefined;
  const shape: Record<string, z.ZodType> = issue.inst.shape;
  const known = Object.keys(shape);
  const explain = (key: string): string => {
    const parent = known.find((name) => key in fieldsOf(shape[name]));
    const meant = parent ? `${parent}: { ${key} }` : closest(key, known);
    return `unknown option "${key}" (${meant ? `did you mean "${meant}"?` : `the options are ${known.join(', ')}`})`;
  };
  return issue.keys.map(explain).join('; ');
}

function fieldsOf(schema: z.ZodType | undefined): object {
  const inner = schema instanceof z.ZodOptional ? schema.unwrap() : schema;
  return inner instanceof z.ZodObject ? inner.shape : {};
}

export function hasMethod(value: unknown, method: string): boolean {
  return typeof Reflect.get(Object(value), method) === 'function';
}

/** An option that is an object with the given method, whatever its class. */
export function objectWith(method: string, expected: string): z.ZodType {
  return z.custom((value) => hasMethod(value, method), `expected ${expected}`);
}

export const aFunction: z.ZodType = z.custom((value) => typeof value === 'function', 'expected a function');

/** A number above zero; `Infinity` lifts the limit. */
export const aLimit: z.ZodType = z.custom(
  (value) => typeof value === 'number' && value > 0,
  'expected a number above 0',
);

/** Node's own emitter looks the same, but `emit` would take each of its listeners for one that was added with `once`. */
export const anEmitter: z.ZodType = z.custom(
  (value) => hasMethod(value, 'listeners') && !(value instanceof EventEmitter),
  'expected the result of createEvents()',
);
