// A caller's schema describes the whole answer. This works out what may be asked of one piece of a page.
// It may be of zod/mini, so only what all zod schemas share is used.
import { z } from 'zod';
import { descriptionOf, toJsonSchema } from '../actions/json-schema.ts';

type AnyZod = z.core.$ZodType;

/** How the answers from several pieces are put together: lists grow, records gain keys, and values are replaced. */
export type AnswerShape =
  { kind: 'list'; chunk: AnyZod; most: number } | { kind: 'record' | 'value'; chunk: AnyZod } | ObjectShape;

export interface ObjectShape {
  kind: 'object';
  chunk: z.ZodObject;
  fields: Record<string, AnswerShape>;
}

/** Stops the search for lists in a schema that refers to itself. */
const DEEPEST_LIST = 3;

/** A reply is always an object, so any other schema is `wrapped` in one, under `data`. */
export function shapeOf(schema: AnyZod): { shape: ObjectShape; wrapped: boolean } {
  const fields = fieldsOf(bare(schema));
  return { shape: objectShape(fields ?? { data: schema }, 0), wrapped: !fields };
}

/** The path to each list. */
export function listsIn(shape: AnswerShape, path: string[] = []): string[][] {
  if (shape.kind !== 'object') return shape.kind === 'list' ? [path] : [];
  return Object.entries(shape.fields).flatMap(([name, field]) => listsIn(field, [...path, name]));
}

function objectShape(schemas: Record<string, AnyZod>, depth: number): ObjectShape {
  const fields: ObjectShape['fields'] = {};
  const chunks: Record<string, AnyZod> = {};
  for (const [name, schema] of Object.entries(schemas)) {
    const field = fieldShape(schema, depth);
    const description = descriptionOf(schema) ?? descriptionOf(bare(schema));
    // Any piece may lack any field, which a model says with null.
    const chunk = schema._zod.optin === 'optional' ? z.nullish(field.chunk) : z.nullable(field.chunk);
    chunks[name] = description ? chunk.describe(description) : chunk;
    fields[name] = field;
  }
  return { kind: 'object', chunk: z.object(chunks), fields };
}

function fieldShape(schema: AnyZod, depth: number): AnswerShape {
  const inner = bare(schema);
  if (inner instanceof z.core.$ZodArray) {
    const most = Number(toJsonSchema(inner).maxItems ?? Number.POSITIVE_INFINITY);
    return { kind: 'list', chunk: z.array(inner._zod.def.element), most };
  }
  const fields = depth < DEEPEST_LIST && fieldsOf(inner);
  const nested = fields && objectShape(fields, depth + 1);
  if (nested && listsIn(nested).length) return nested;
  return { kind: inner instanceof z.core.$ZodRecord ? 'record' : 'value', chunk: schema };
}

/** The fields of an object that has no others. */
function fieldsOf(schema: AnyZod): Record<string, AnyZod> | undefined {
  if (!(schema instanceof z.core.$ZodObject)) return undefined;
  const { catchall, shape } = schema._zod.def;
  return !catchall || catchall instanceof z.core.$ZodNever ? shape : undefined;
}

/** What a model writes for a schema, without defaults, transforms and other wrapping. */
function bare(schema: AnyZod): AnyZod {
  const { def } = schema._zod;
  if (schema instanceof z.core.$ZodPipe) {
    const { in: first, out } = schema._zod.def;
    return bare(first instanceof z.core.$ZodTransform ? out : first);
  }
  return 'innerType' in def && def.innerType instanceof z.core.$ZodType ? bare(def.innerType) : schema;
}
