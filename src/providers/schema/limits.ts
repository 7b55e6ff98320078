import { isRecord } from '../../actions/repair.ts';
import type { JsonSchema } from '../../core/model.ts';
import type { Dialect } from './dialects.ts';

/** Each schema within `schema`, itself included, with the number of objects that enclose it. */
export function* walk(schema: JsonSchema, depth = 0): Generator<{ node: JsonSchema; depth: number }> {
  yield { node: schema, depth };
  const { properties, additionalProperties, $defs, anyOf, oneOf, allOf, prefixItems, items } = schema;
  const fields = [...Object.values(properties ?? {}), additionalProperties];
  const others = [Object.values($defs ?? {}), anyOf, oneOf, allOf, prefixItems, items].flat();
  for (const field of fields.filter(isRecord)) yield* walk(field, depth + 1);
  for (const other of others.filter(isRecord)) yield* walk(other, depth);
}

/** Whether a rewritten schema is small enough for the API. */
export function withinLimits(schema: JsonSchema, dialect: Dialect): boolean {
  const nodes = [...walk(schema)];
  const allows = (limit: number | undefined, count: (node: JsonSchema) => number): boolean =>
    limit === undefined || nodes.reduce((sum, { node }) => sum + count(node), 0) <= limit;
  return (
    allows(dialect.maxUnions, (node) => Object.values(node.properties ?? {}).filter((field) => field.anyOf).length) &&
    allows(dialect.maxFields, (node) => Object.keys(node.properties ?? {}).length) &&
    allows(dialect.maxEnumValues, (node) => Object.keys(node.enum ?? []).length) &&
    nodes.every(({ depth }) => depth <= (dialect.maxDepth ?? depth))
  );
}
