// A caller's schema may come from any library. It is made a zod schema here, at the edge.
import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { z } from 'zod';
import { ConfigError, messageOf } from '../core/errors.ts';

/** A schema of zod 4 or `zod/mini`, or any other Standard Schema that can give JSON Schema. */
export type OutputSchema<Output = unknown> = StandardSchemaV1<unknown, Output>;

/** The type of what a schema gives. */
export type OutputOf<Schema extends OutputSchema> = StandardSchemaV1.InferOutput<Schema>;

type StandardProps = StandardSchemaV1.Props & Partial<StandardJSONSchemaV1.Props>;

export const ZOD_3_FIX = "Import z from 'zod/v4', which zod 3.25 has too";
export const ASYNCHRONOUS = 'The schema is asynchronous. Give one that is not, and make its slow checks in verify.';

/** An option that is a Standard Schema. Whether it can be used is found by `toZod`. */
export const aSchema: z.ZodType = z.custom(
  (value) => '~standard' in Object(value),
  'expected a schema, such as z.object({ total: z.number() }); for a JSON Schema, use z.fromJSONSchema(json)',
);

/** Throws a `ConfigError` if a model could not be told of the schema, or its answer not be checked at once. */
export function toZod(schema: OutputSchema): z.ZodType;
export function toZod(schema: OutputSchema | undefined): z.ZodType | undefined;
export function toZod(schema: OutputSchema | undefined): z.ZodType | undefined {
  if (schema === undefined || schema instanceof z.ZodType) return schema;
  if (schema instanceof z.core.$ZodType) return z.pipe(schema, z.any());
  const standard: StandardProps = schema['~standard'];
  return shapeOf(standard).transform((value, context) => {
    const result = standard.validate(value);
    if (result instanceof Promise) throw new ConfigError(ASYNCHRONOUS);
    if (!result.issues) return result.value;
    for (const { message, path = [] } of result.issues)
      context.addIssue({ code: 'custom', message, path: path.map((key) => (typeof key === 'object' ? key.key : key)) });
    return z.NEVER;
  });
}

/** What a model must write. The schema's own library then has the last word. */
function shapeOf({ vendor, jsonSchema }: StandardProps): z.ZodType {
  if (!jsonSchema) {
    const fixes: Record<string, string> = {
      zod: ZOD_3_FIX,
      valibot: 'Wrap it in toStandardJsonSchema from @valibot/to-json-schema',
    };
    const fix = fixes[vendor] ?? 'Use a version of that library that has Standard JSON Schema, or zod 4';
    throw new ConfigError(`This ${vendor} schema cannot give JSON Schema, which a model needs. ${fix}.`);
  }
  try {
    return z.fromJSONSchema(JSON.parse(JSON.stringify(jsonSchema.input({ target: 'draft-2020-12' })), adapt));
  } catch (cause) {
    throw new ConfigError(
      `This ${vendor} schema cannot be told to a model (${messageOf(cause)}). Take only what JSON can hold, such as a string for a date.`,
      { cause },
    );
  }
}

/** A reviver for each node of a JSON Schema. */
function adapt(_: string, node: z.core.JSONSchema.JSONSchema | null): unknown {
  // As in zod, an object has no fields but those that it lists, unless it says so.
  if (node?.type === 'object' && node.properties) return { additionalProperties: false, ...node };
  if (node?.type !== 'string' || !node.format) return node;
  // Libraries differ on what a format allows, so that a "time" of one is none of the other's.
  const { format, description, ...rest } = node;
  return { ...rest, description: [description, `(${format})`].filter(Boolean).join(' ') };
}
