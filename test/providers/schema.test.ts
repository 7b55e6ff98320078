import fc from 'fast-check';
import type { JsonSchema } from 'tabwright';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { toJsonSchema } from '../../src/actions/json-schema.ts';
import { ANTHROPIC, GEMINI, GRAMMAR, OPENAI, PORTABLE } from '../../src/providers/schema/dialects.ts';
import { rewrite } from '../../src/providers/schema/rewrite.ts';
import { sample } from './apis/sample.ts';
import { anthropicProblems, geminiProblems, grammarProblems, openaiProblems } from './apis/schema-rules.ts';
import { TREE } from './fixtures.ts';

const restored = (schema: z.ZodType, reply: unknown) => rewrite(toJsonSchema(schema), OPENAI)?.restore(reply);
const fields = (count: number, type: z.ZodType) =>
  toJsonSchema(z.object(Object.fromEntries(Array.from({ length: count }, (_, index) => [`f${index}`, type]))));

test('null means absent only where the caller does not allow null', () => {
  const schema = z.object({ a: z.string().optional(), b: z.string().nullable(), c: z.string().nullish() });
  expect(restored(schema, { a: null, b: null, c: null })).toEqual({ b: null, c: null });
});

test('records, tuples and roots that are not objects come back as they were asked for', () => {
  const schema = z.record(z.string(), z.tuple([z.number(), z.string()]));
  const record = restored(schema, { value: [{ key: '__proto__', value: { 1: 'b', 0: 1 } }] });
  expect(JSON.stringify(record)).toBe('{"__proto__":[1,"b"]}');
});

test('a union is mapped back by the branch that was written', () => {
  const schema = z.array(
    z.discriminatedUnion('kind', [
      z.object({ kind: z.literal('map'), data: z.record(z.string(), z.number()) }),
      z.object({ kind: z.literal('list'), data: z.array(z.number()) }),
    ]),
  );
  expect(
    restored(schema, {
      value: [
        { kind: 'map', data: [] },
        { kind: 'list', data: [] },
      ],
    }),
  ).toEqual([
    { kind: 'map', data: {} },
    { kind: 'list', data: [] },
  ]);
});

test('a reply that ignored the rewritten schema is left for validation', () => {
  const schema = z.object({ sizes: z.record(z.string(), z.number()) });
  expect(restored(schema, { sizes: { s: 1 } })).toEqual({ sizes: { s: 1 } });
  expect(restored(schema, { sizes: [1] })).toEqual({ sizes: [1] });
});

test('recursion is kept where the API has it, and mapped back at every level', () => {
  const reply = { label: null, children: [{ label: 'a', children: [{ label: null, children: [] }] }] };
  expect(restored(TREE, reply)).toEqual({ children: [{ label: 'a', children: [{ children: [] }] }] });
  expect(openaiProblems(rewrite(toJsonSchema(z.object({ tree: TREE })), OPENAI)?.schema ?? {})).toEqual([]);
  expect(rewrite(toJsonSchema(TREE), ANTHROPIC)).toBeUndefined();
});

test('a bound that the API cannot enforce is described to the model', () => {
  const { schema } =
    rewrite(toJsonSchema(z.object({ stars: z.number().min(1).max(5).describe('Rating') })), ANTHROPIC) ?? {};
  expect(schema?.properties).toEqual({ stars: { type: 'number', description: 'Rating (minimum: 1, maximum: 5)' } });
});

test.for([
  [26, null, 'a'],
  [27, [], ['a']],
] as const)("%i optional fields fit Anthropic's limits on optional fields and unions", ([count, absent, present]) => {
  const shape = rewrite(fields(count, z.string().optional()), ANTHROPIC);
  expect(anthropicProblems(shape?.schema ?? {})).toEqual([]);
  expect(shape?.restore({ f0: 'a', f10: absent, f11: present })).toStrictEqual({ f0: 'a', f11: 'a' });
});

test("Claude is shown required fields first, and may change an enum's capitals", () => {
  const row = z.object({
    note: z.string().optional(),
    state: z.enum(['Paid', 'Open']).nullable(),
    case: z.enum(['a', 'A']),
  });
  const shape = rewrite(toJsonSchema(row), ANTHROPIC);
  expect(Object.keys(Object(shape?.schema.properties))).toEqual(['state', 'case', 'note']);
  expect(shape?.restore({ state: 'paid', case: 'A', note: 'paid' })).toEqual({
    state: 'Paid',
    case: 'A',
    note: 'paid',
  });
});

test('an optional field that refers to its own object may be null', () => {
  const link = z.object({
    get next() {
      return link.optional();
    },
  });
  expect(restored(link, { next: { next: null } })).toStrictEqual({ next: {} });
  expect(openaiProblems(rewrite(toJsonSchema(link), OPENAI)?.schema ?? {})).toEqual([]);
  expect(JSON.stringify(rewrite(toJsonSchema(link), OPENAI)?.schema.$defs)).toContain('"null"');
});

test('a schema written by hand is understood', () => {
  const shape = rewrite(
    {
      definitions: { 'a/b': { properties: { id: { type: ['string', 'null'], minLength: 2 } }, required: ['id'] } },
      allOf: [{ $ref: '#/definitions/a~1b' }, { properties: { size: { enum: ['s', 1, null] } } }],
      oneOf: [
        { properties: { pair: { type: 'array', items: [{ type: 'number' }, { const: 'x' }] } }, required: ['pair'] },
      ],
    },
    OPENAI,
  );
  expect(openaiProblems(shape?.schema ?? {})).toEqual([]);
  expect(shape?.restore({ id: null, size: 1, pair: { 0: 5, 1: 'x' } })).toEqual({ id: null, size: 1, pair: [5, 'x'] });
});

test.for<[string, JsonSchema]>([
  ['too many fields', fields(5_001, z.string())],
  ['too many enum values', fields(501, z.enum(['a', 'b']))],
  [
    'too many levels',
    toJsonSchema(Array.from({ length: 11 }).reduce<z.ZodType>((inner) => z.object({ inner }), z.string())),
  ],
  ['named and other keys together', toJsonSchema(z.object({ a: z.string() }).catchall(z.number()))],
  ['a remote reference', { $ref: 'other.json#/a' }],
  ['a reference to nothing', { $ref: '#/$defs/gone' }],
  ['an intersection with itself', { allOf: [{ $ref: '#' }, { type: 'object' }] }],
])('%s cannot be expressed', ([, schema]) => {
  expect(rewrite(schema, OPENAI)).toBeUndefined();
});

const { type: anySchema } = fc.letrec<{ type: z.ZodType }>((tie) => ({
  type: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom<z.ZodType>(
      z.string().max(9),
      z.int().min(1),
      z.boolean(),
      z.null(),
      z.enum(['a', 'b']),
      z.literal([1, 'one', true]),
      z.iso.datetime(),
    ),
    tie('type').map((type) => z.array(type)),
    tie('type').map((type) => type.nullable().describe('Maybe')),
    tie('type').map((type) => z.record(z.string(), type)),
    fc.tuple(tie('type'), tie('type')).map((pair) => z.tuple(pair)),
    fc.tuple(tie('type'), tie('type')).map((pair) => z.union(pair)),
    fc.tuple(tie('type'), tie('type')).map(([a, b]) => z.strictObject({ a, b: b.optional() })),
  ),
}));

test.for([
  ['Anthropic', ANTHROPIC, anthropicProblems],
  ['OpenAI', OPENAI, openaiProblems],
  ['Anthropic at its limits', { ...ANTHROPIC, maxOptional: 0, maxUnions: 0 }, anthropicProblems],
  ['a router', PORTABLE, openaiProblems],
  ['Gemini', GEMINI, geminiProblems],
  ['a grammar', GRAMMAR, grammarProblems],
] as const)('whatever %s may write for a rewritten schema fits the original', ([, dialect, problems]) => {
  let expressed = 0;
  const property = fc.property(anySchema, fc.nat(1_000), (original, seed) => {
    const shape = rewrite(z.toJSONSchema(original), dialect);
    if (!shape) return;
    expressed++;
    expect(problems(shape.schema)).toEqual([]);
    expect(original.safeParse(shape.restore(sample(shape.schema, seed))).error).toBeUndefined();
  });
  fc.assert(property, { numRuns: 300, seed: 1 });
  // With no unions to spare, a schema that has one as a field goes in the prompt.
  expect(expressed).toBeGreaterThan(dialect.maxUnions === 0 ? 100 : 200);
});
