// node-llama-cpp's own JSON grammars make every field required and turn `anyOf` into null, so the grammar is written here.
import type { JsonSchema } from '../../core/model.ts';
import type { Dialect } from '../schema/dialects.ts';

/** llama.cpp spells out each repetition. */
const MOST_ITEMS = 100;

/** What `toGbnf` takes. Any other constraint, and a range of more than a few integers, is checked once the reply is written. */
export const GBNF: Dialect = {
  keeps: (keyword, value) =>
    /^(enum|minimum|maximum)$/.test(keyword) || (/^(min|max)Items$/.test(keyword) && Number(value) <= MOST_ITEMS),
  open: true,
  recursion: true,
  unseen: true,
};

const JSON_RULES = String.raw`string ::= "\"" ([^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4}))* "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,14})
number ::= integer ("." [0-9]{1,15})?
boolean ::= "true" | "false"
null ::= "null"
any ::= string | number | boolean | null | "[" (any ("," any)*)? "]" | "{" (string ":" any ("," string ":" any)*)? "}"`;

interface Member {
  rule: string;
  /** As in a regular expression: once, at most once, or any number of times. */
  times: '' | '?' | '*';
}

/** A llama.cpp grammar for the JSON that fits `schema`, without spaces and with its fields in order. */
export function toGbnf(schema: JsonSchema): string {
  const names = new Map<string, string>();
  const ruleFor = (node: JsonSchema): string => {
    const body = expand(node, ruleFor);
    if (!names.has(body)) names.set(body, `rule${names.size}`);
    return names.get(body) as string;
  };
  const definitions = Object.entries(schema.$defs ?? {}).map(([name, node]) => `${name} ::= ${ruleFor(node)}`);
  const root = `root ::= ${ruleFor(schema)}`;
  return [root, ...definitions, ...[...names].map(([body, name]) => `${name} ::= ${body}`), JSON_RULES, ''].join('\n');
}

function expand(node: JsonSchema, ruleFor: (node: JsonSchema) => string): string {
  const { $ref, anyOf, enum: values, type, prefixItems, items, minItems = 0, maxItems } = node;
  if (typeof $ref === 'string') return $ref.replace('#/$defs/', '');
  if (Array.isArray(anyOf)) return anyOf.map(ruleFor).join(' | ');
  if (Array.isArray(values)) return values.map(literal).join(' | ');
  if (Array.isArray(prefixItems)) return `"[" ${prefixItems.map(ruleFor).join(' "," ')} "]"`;
  if (type === 'array') return `"[" ${repeated(ruleFor(items as JsonSchema), Number(minItems), maxItems)} "]"`;
  if (type === 'object') return `"{" ${separated(membersOf(node, ruleFor))} "}"`;
  const least = Math.ceil(Number(node.minimum));
  const count = Math.floor(Number(node.maximum)) - least + 1;
  if (type === 'integer' && count > 0 && count <= MOST_ITEMS)
    return Array.from({ length: count }, (_, index) => literal(least + index)).join(' | ');
  return typeof type === 'string' ? type : 'any';
}

function repeated(item: string, fewest: number, most: unknown): string {
  if (most === 0) return '';
  const others = `{${Math.max(0, fewest - 1)},${typeof most === 'number' ? most - 1 : ''}}`;
  return `(${item} ("," ${item})${others})${fewest ? '' : '?'}`;
}

function membersOf(node: JsonSchema, ruleFor: (node: JsonSchema) => string): Member[] {
  const { properties = {}, required = [], additionalProperties: more } = node;
  const named = Object.entries(properties as Record<string, JsonSchema>).map(
    ([name, field]): Member => ({
      rule: `${literal(name)} ":" ${ruleFor(field)}`,
      times: (required as string[]).includes(name) ? '' : '?',
    }),
  );
  if (!more) return named;
  return [...named, { rule: `string ":" ${more === true ? 'any' : ruleFor(more as JsonSchema)}`, times: '*' }];
}

/** Whichever member comes first has no comma before it. */
function separated([first, ...others]: Member[]): string {
  if (!first) return '""';
  const later = (first.times === '*' ? [first, ...others] : others).map(({ rule, times }) => `("," ${rule})${times}`);
  const sequence = [first.rule, ...later].join(' ');
  return first.times ? `(${sequence} | ${separated(others)})` : sequence;
}

/** A grammar's literals are escaped as JSON's strings are. */
function literal(value: unknown): string {
  return JSON.stringify(JSON.stringify(value));
}
