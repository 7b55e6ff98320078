// What each vendor documents about the schemas that it takes. Written apart from src, so that one can check the other.
import type { JsonSchema } from 'tabwright';

type Node = { node: JsonSchema; depth: number };

const fieldsOf = (node: JsonSchema) => (node.properties ?? {}) as Record<string, JsonSchema>;
const optionalOf = (node: JsonSchema) =>
  Object.keys(fieldsOf(node)).filter((name) => !(node.required as string[] | undefined)?.includes(name));

function nodesOf(node: JsonSchema, depth = 0): Node[] {
  const below = [...Object.values(fieldsOf(node)), node.additionalProperties];
  const beside = [
    node.items,
    node.prefixItems,
    node.anyOf,
    node.oneOf,
    node.allOf,
    Object.values(node.$defs ?? {}),
  ].flat();
  const visit = (list: unknown[], at: number) =>
    list.flatMap((each) => (each && typeof each === 'object' ? nodesOf(each as JsonSchema, at) : []));
  return [{ node, depth }, ...visit(below, depth + 1), ...visit(beside, depth)];
}

function unknownKeywords(nodes: Node[], known: string): string[] {
  const allowed = `type description title properties required items anyOf enum format $defs $ref ${known}`.split(' ');
  return nodes.flatMap(({ node }) =>
    Object.keys(node)
      .filter((key) => !allowed.includes(key))
      .map((key) => `'${key}' is not permitted`),
  );
}

function broken(rules: Record<string, boolean>): string[] {
  return Object.keys(rules).filter((rule) => !rules[rule]);
}

function strictProblems(schema: JsonSchema, formats: RegExp): string[] {
  const every = (rule: (node: JsonSchema) => unknown) => nodesOf(schema).every(({ node }) => rule(node));
  return broken({
    'the root must be an object': schema.type === 'object' && !schema.anyOf,
    'every schema needs a type': every((node) => node.type ?? node.anyOf ?? node.$ref ?? node.enum),
    'objects must be closed': every((node) => node.type !== 'object' || node.additionalProperties === false),
    'arrays need items': every((node) => node.type !== 'array' || node.items),
    'anyOf must stand alone': every((node) => !node.anyOf || !(node.type ?? node.properties)),
    '$ref must stand alone': every((node) => !node.$ref || Object.keys(node).length === 1),
    '$ref must resolve': every(
      (node) => !node.$ref || String(node.$ref).replace('#/$defs/', '') in Object(schema.$defs),
    ),
    'unknown format': every((node) => !node.format || formats.test(String(node.format))),
  });
}

export function anthropicProblems(schema: JsonSchema): string[] {
  const nodes = nodesOf(schema);
  const fields = nodes.flatMap(({ node }) => Object.values(fieldsOf(node)));
  return [
    ...unknownKeywords(nodes, 'additionalProperties const minItems default'),
    ...strictProblems(schema, /^(date-time|time|date|duration|email|hostname|uri|ipv4|ipv6|uuid)$/),
    ...broken({
      'minItems must be 0 or 1': nodes.every(({ node }) => Number(node.minItems ?? 0) <= 1),
      'recursion is not supported': !JSON.stringify(schema.$defs ?? {}).includes('"$ref"'),
      'the compiled grammar is too large': nodes.flatMap(({ node }) => optionalOf(node)).length <= 12,
      'too many parameters with union types (limit: 16)':
        fields.filter((field) => field.anyOf || Array.isArray(field.type)).length <= 16,
    }),
  ];
}

export function openaiProblems(schema: JsonSchema): string[] {
  const nodes = nodesOf(schema);
  return [
    ...unknownKeywords(
      nodes,
      'additionalProperties const pattern multipleOf minimum maximum exclusiveMinimum exclusiveMaximum minItems maxItems',
    ),
    ...strictProblems(schema, /^(date-time|time|date|duration|email|hostname|ipv4|ipv6|uuid)$/),
    ...broken({
      'every field must be required': nodes.every(({ node }) => !optionalOf(node).length),
      'regex lookaround is not supported': nodes.every(({ node }) => !/\(\?<?[=!]/.test(String(node.pattern))),
      'more than 10 levels': nodes.every(({ depth }) => depth <= 10),
      'more than 5,000 properties': nodes.flatMap(({ node }) => Object.keys(fieldsOf(node))).length <= 5_000,
      'more than 1,000 enum values': nodes.flatMap(({ node }) => node.enum ?? []).length <= 1_000,
    }),
  ];
}

/** `openApi` is for the older `responseSchema`. */
export function geminiProblems(schema: JsonSchema, openApi = false): string[] {
  const nodes = nodesOf(schema);
  return [
    ...unknownKeywords(
      nodes,
      `minItems maxItems minimum maximum ${openApi ? 'nullable' : 'additionalProperties prefixItems oneOf'}`,
    ),
    ...broken({
      'enum is for strings and numbers': nodes
        .flatMap(({ node }) => node.enum ?? [])
        .every((value) => /string|number/.test(typeof value)),
      'cyclic references': !JSON.stringify(schema.$defs ?? {}).includes('"$ref"'),
    }),
  ];
}

export function grammarProblems(schema: JsonSchema): string[] {
  const every = (rule: (node: JsonSchema) => unknown) => nodesOf(schema).every(({ node }) => rule(node));
  return broken({
    'a pattern must be anchored': every((node) => !node.pattern || /^\^.*\$$/.test(String(node.pattern))),
    'too many repetitions': every((node) => Number(node.maxItems ?? node.maxLength ?? 0) <= 2_000),
    'properties beside a union': every((node) => !(node.properties && (node.anyOf ?? node.oneOf))),
  });
}
