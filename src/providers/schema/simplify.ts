// JSON Schema has many spellings for one thing. These functions reduce them to a few, before any API is considered.
import { isRecord } from '../../actions/repair.ts';
import type { JsonSchema } from '../../core/model.ts';
import { typeOf } from './shapes.ts';

/** The schema cannot be said in the dialect. */
export class UnsupportedSchemaError extends Error {}

export function asSchema(value: unknown): JsonSchema {
  if (value === false) throw new UnsupportedSchemaError();
  return isRecord(value) ? value : {};
}

/** What a `$ref` within `root` points to. */
export function lookUp(root: JsonSchema, ref: string): JsonSchema {
  const [base, ...steps] = ref.split('/');
  const found = steps
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'))
    .reduce<unknown>((at, step) => (at as JsonSchema | undefined)?.[step], root);
  if (base !== '#' || found === undefined) throw new UnsupportedSchemaError();
  return asSchema(found);
}

/** The same schema as a `$ref`, as a lone `anyOf`, or with one `type` at most. Only its top level is changed. */
export function simplify(schema: JsonSchema, root: JsonSchema): JsonSchema {
  if (Array.isArray(schema.allOf)) {
    const { allOf, ...own } = schema;
    const parts = allOf.map(asSchema);
    // A lone reference stays one, or a recursive schema would unfold for ever.
    const followed = parts.map(({ $ref, ...part }) =>
      typeof $ref === 'string' ? merge(parts.length > 1 ? lookUp(root, $ref) : { $ref }, part) : part,
    );
    return { anyOf: [[...followed, own].reduce(merge)] };
  }
  if ('$ref' in schema) return schema;
  const { anyOf, oneOf, description, default: preset, ...shared } = schema;
  const either = (branches: unknown[]): JsonSchema => ({ anyOf: branches, description, default: preset });

  const branches = anyOf ?? oneOf;
  if (Array.isArray(branches)) {
    const constrained = 'type' in shared || 'properties' in shared;
    return either(constrained ? branches.map((branch) => ({ allOf: [shared, branch] })) : branches);
  }
  const values = 'const' in schema ? [schema.const] : schema.enum;
  if (Array.isArray(values)) {
    const types = [...new Set(values.map(typeOf))];
    if (types.includes('object') || types.includes('array')) throw new UnsupportedSchemaError();
    if (types.length === 1) return { type: types[0], enum: values, description, default: preset };
    return either(types.map((type) => ({ enum: values.filter((value) => typeOf(value) === type) })));
  }
  if (Array.isArray(schema.type)) {
    return either(schema.type.map((type) => (type === 'null' ? { type } : { ...shared, type })));
  }
  if (Array.isArray(schema.items)) {
    const { additionalItems, ...tuple } = schema;
    return { ...tuple, prefixItems: schema.items, items: additionalItems };
  }
  const keys = asSchema(schema.propertyNames).enum;
  if (Array.isArray(keys) && !schema.properties) {
    const { propertyNames: _, additionalProperties: value, ...record } = schema;
    return { ...record, properties: Object.fromEntries(keys.map((key) => [key, value])), additionalProperties: false };
  }
  return 'properties' in schema ? { type: 'object', ...schema } : schema;
}

/** Where both set a bound, the second wins. That can only loosen the schema, and replies are validated again. */
function merge(a: JsonSchema, b: JsonSchema): JsonSchema {
  const merged = { ...a, ...b };
  const inBoth = (...keywords: string[]): boolean => [a, b].every((part) => keywords.some((key) => key in part));
  if (inBoth('anyOf', 'oneOf') || inBoth('allOf') || (merged.$ref && merged.properties))
    throw new UnsupportedSchemaError();
  if (inBoth('required')) merged.required = [a.required, b.required].flat();
  if (inBoth('properties')) {
    const [first, second] = [asSchema(a.properties), asSchema(b.properties)];
    const shared = Object.keys(first).filter((name) => Object.hasOwn(second, name));
    const joined = shared.map((name) => [name, { allOf: [first[name], second[name]] }]);
    merged.properties = { ...first, ...second, ...Object.fromEntries(joined) };
  }
  return merged;
}
