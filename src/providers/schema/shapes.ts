// Each kind of rewritten schema, together with the way back from a reply to what the caller asked for.
import { isRecord } from '../../actions/repair.ts';
import type { JsonSchema } from '../../core/model.ts';

export interface RewrittenSchema {
  /** What the API is sent. */
  schema: JsonSchema;
  /** Whether `value` is of this shape, closely enough to tell the branches of a union apart. */
  fits(value: unknown): boolean;
  /** The value as the original schema has it. One that does not fit is left alone, for validation to report. */
  restore(value: unknown): unknown;
}

export interface RewrittenField {
  name: string;
  shape: RewrittenSchema;
  /** Whether the API may leave it out. */
  optional?: boolean;
}

export const ANYTHING: RewrittenSchema = { schema: {}, fits: () => true, restore: (value) => value };

export function typeOf(value: unknown): string {
  return value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
}

export function scalar(type: string, values?: unknown[]): RewrittenSchema {
  const restore = (value: unknown): unknown => (values ? asListed(value, values) : value);
  return {
    schema: { type },
    fits: (value) => values?.includes(restore(value)) ?? typeOf(value) === (type === 'integer' ? 'number' : type),
    restore,
  };
}

/** Some models change the capitals of an enum's value, even under a grammar. */
function asListed(value: unknown, values: unknown[]): unknown {
  if (typeof value !== 'string' || values.includes(value)) return value;
  const alike = values.filter((listed) => String(listed).toLowerCase() === value.toLowerCase());
  return alike.length === 1 ? alike[0] : value;
}

export function union(branches: RewrittenSchema[]): RewrittenSchema {
  if (branches[0] && branches.length === 1) return branches[0];
  return {
    schema: { anyOf: branches.flatMap(({ schema }) => (isBareUnion(schema) ? schema.anyOf : [schema])) },
    fits: (value) => branches.some((branch) => branch.fits(value)),
    restore(value) {
      const readings = branches.filter((branch) => branch.fits(value)).map((branch) => branch.restore(value));
      // A string that one branch takes as it is must not be given the capitals of another.
      const isKept = !readings.length || (typeof value === 'string' && readings.includes(value));
      return isKept ? value : readings[0];
    },
  };
}

function isBareUnion(schema: JsonSchema): boolean {
  return 'anyOf' in schema && Object.keys(schema).length === 1;
}

/** `first` are the leading items of a tuple. */
export function list(item: RewrittenSchema, first: RewrittenSchema[] = []): RewrittenSchema {
  const at = (index: number): RewrittenSchema => first[index] ?? item;
  return {
    schema: { type: 'array', items: item.schema },
    fits: (value) => Array.isArray(value) && value.every((each, index) => at(index).fits(each)),
    restore: (value) => (Array.isArray(value) ? value.map((each, index) => at(index).restore(each)) : value),
  };
}

/** `rest` is the shape of the keys that are not among the fields. Without it, there may be none. */
export function object(fields: RewrittenField[], rest?: RewrittenSchema): RewrittenSchema {
  const byName = new Map(fields.map(({ name, shape }) => [name, shape]));
  const shapeOf = (name: string): RewrittenSchema | undefined => byName.get(name) ?? rest;
  return {
    schema: {
      type: 'object',
      ...((fields.length > 0 || !rest) && {
        properties: Object.fromEntries(fields.map(({ name, shape }) => [name, shape.schema])),
        required: fields.filter(({ optional }) => !optional).map(({ name }) => name),
      }),
      additionalProperties: rest === ANYTHING || (rest?.schema ?? false),
    },
    fits: (value) =>
      isRecord(value) &&
      fields.every(({ name, shape, optional }) => optional || Object.hasOwn(value, name) || shape.fits(undefined)) &&
      Object.entries(value).every(([name, each]) => shapeOf(name)?.fits(each)),
    restore(value) {
      if (!isRecord(value)) return value;
      const restored = Object.entries(value).map(([name, each]) => [name, (shapeOf(name) ?? ANYTHING).restore(each)]);
      return Object.fromEntries(restored.filter(([, each]) => each !== undefined));
    },
  };
}

/** An optional field as a required one, with null for absent. */
export function nullWhenAbsent(shape: RewrittenSchema): RewrittenSchema {
  const takesNull = shape.fits(null);
  return {
    schema: (takesNull ? shape : union([shape, scalar('null')])).schema,
    fits: (value) => value === undefined || value === null || shape.fits(value),
    restore: (value) => (value === null && !takesNull ? undefined : shape.restore(value)),
  };
}

/** An optional field as a required list, which is empty for absent. It is clumsy, but needs no union. */
export function emptyWhenAbsent(shape: RewrittenSchema): RewrittenSchema {
  const { schema, fits } = list(shape);
  return {
    schema: { ...schema, description: 'One value, or empty for none' },
    fits: (value) => value === undefined || fits(value),
    restore: (value) => (fits(value) ? shape.restore((value as unknown[])[0]) : value),
  };
}

/** A record, as a list of `{ key, value }`. */
export function entries(key: RewrittenSchema, value: RewrittenSchema): RewrittenSchema {
  return standIn(
    list(
      object([
        { name: 'key', shape: key },
        { name: 'value', shape: value },
      ]),
    ),
    (pairs) =>
      Object.fromEntries((pairs as Array<{ key: string; value: unknown }>).map((pair) => [pair.key, pair.value])),
  );
}

/** A tuple, as an object whose keys are the positions. */
export function positions(shapes: RewrittenSchema[]): RewrittenSchema {
  const fields = shapes.map((shape, index) => ({ name: String(index), shape }));
  return standIn(object(fields), (value) => Object.values(value as object));
}

/** Any value, as `{ value }`. */
export function boxed(shape: RewrittenSchema): RewrittenSchema {
  return standIn(object([{ name: 'value', shape }]), (box) => (box as { value: unknown }).value);
}

function standIn(shape: RewrittenSchema, convert: (restored: unknown) => unknown): RewrittenSchema {
  return { ...shape, restore: (value) => (shape.fits(value) ? convert(shape.restore(value)) : value) };
}
