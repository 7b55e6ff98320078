// A caller's schema describes the whole answer. This works out what may be asked of one piece of a page.
import { z } from 'zod';
import { toJsonSchema } from '../actions/json-schema.ts';

/** How the answers from several pieces are put together: lists grow, records gain keys, and values are replaced. */
export type AnswerShape =
  { kind: 'list'; chunk: z.ZodType; most: number } | { kind: 'record' | 'value'; chunk: z.ZodType } | ObjectShape;

export interface ObjectShape {
  kind: 'object';
  chunk: z.ZodObject;
  fields: Record<string, AnswerShape>;
}

/** Stops the search for lists in a schema that refers to itself. */
const DEEPEST_LIST = 3;

/** A reply is always an object, so any other schema is `wrapped` in one, under `data`. */
export function shapeOf(schema: z.ZodType): { shape: ObjectShape; wrapped: boolean } {
  const fields = fieldsOf(bare(schema));
  return { shape: objectShape(fields ?? { data: schema }, 0), wrapped: !fields };
}

/** The path to each list. */
export function listsIn(shape: AnswerShape, path: string[] = []): string[][] {
  if (shape.kind !== 'object') return shape.kind === 'list' ? [path] : [];
  return Object.entries(shape.fields).flatMap(([name, field]) => listsIn(field, [...path, name]));
}

function objectShape(schemas: Record<string, z.ZodType>, depth: number): ObjectShape {
  const fields: ObjectShape['fields'] = {};
  const chunks: Record<string, z.ZodType> = {};
  for (const [name, schema] of Object.entries(schemas)) {
    const field = fieldShape(schema, depth);
    const description = schema.description ?? bare(schema).description;
    // Any piece may lack any field, which a model says with null.
    const chunk = schema._zod.optin === 'optional' ? field.chunk.nullish() : field.chunk.nullable();
    chunks[name] = description ? chunk.describe(description) : chunk;
    fields[name] = field;
  }
  return { kind: 'object', chunk: z.object(chunks), fields };
}

function fieldShape(schema: z.ZodType, depth: number): AnswerShape {
  const inner = bare(schema);
  if (inner instanceof z.ZodArray) {
    const most = Number(toJsonSchema(inner).maxItems ?? Number.POSITIVE_INFINITY);
    return { kind: 'list', chunk: z.array(inner.element), most };
  }
  const fields = depth < DEEPEST_LIST && fieldsOf(inner);
  const nested = fields && objectShape(fields, depth + 1);
  if (nested && listsIn(nested).length) return nested;
  return { kind: inner instanceof z.ZodRecord ? 'record' : 'value', chunk: schema };
}

/** The fields of an object that has no others. */
function fieldsOf(schema: z.ZodType): Record<string, z.ZodType> | undefined {
  if (!(schema instanceof z.ZodObject)) return undefined;
  const { catchall } = schema.def;
  return !catchall || catchall instanceof z.ZodNever ? schema.shape : undefined;
}

/** What a model writes for a schema, without defaults, transforms and other wrapping. */
function bare(schema: z.ZodType): z.ZodType {
  if (schema instanceof z.ZodPipe)
    return bare((schema.in instanceof z.ZodTransform ? schema.out : schema.in) as z.ZodType);
  return 'innerType' in schema.def ? bare(schema.def.innerType as z.ZodType) : schema;
}
