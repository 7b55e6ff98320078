import type { JsonSchema } from 'tabwright';

const STRINGS: Array<[RegExp, string]> = [
  [/date-time/, '2030-01-31T18:45:00Z'],
  [/email/, 'post@example.com'],
  [/uri/, 'https://example.com/'],
];

/**
 * Stands in for constrained decoding: some value of `root`, with each choice made by `seed`. Like a model, it learns a
 * format from the description when the keyword is gone. Its strings and numbers keep to the bounds that the tests use.
 */
export function sample(root: JsonSchema, seed: number): unknown {
  let state = seed + 1;
  const pick = <T>(options: T[]): T => {
    state = (state * 48_271) % 2_147_483_647;
    return options[Math.floor(state / 7) % options.length] as T;
  };
  function make(node: JsonSchema, depth: number): unknown {
    const below = (schema: unknown) => make(schema as JsonSchema, depth + 1);
    if (node.$ref) return below((root.$defs as JsonSchema)[String(node.$ref).replace('#/$defs/', '')]);
    if (node.nullable && pick([true, false])) return null;
    if (node.anyOf) return below(pick(node.anyOf as unknown[]));
    if (node.enum) return pick(node.enum as unknown[]);
    if (node.prefixItems) return (node.prefixItems as unknown[]).map(below);
    const hint = `${node.format} ${node.description}`;
    switch (node.type) {
      case 'object': {
        const { properties = {}, required = [], additionalProperties: rest } = node;
        const fields = Object.entries(properties as JsonSchema).filter(
          ([name]) => (required as string[]).includes(name) || pick([true, false]),
        );
        return Object.fromEntries(
          [...fields, ...(rest ? [['extra', rest] as const] : [])].map(([name, field]) => [name, below(field)]),
        );
      }
      case 'array':
        return depth > 10 ? [] : [below(node.items), below(node.items)];
      case 'string':
        return STRINGS.find(([format]) => format.test(hint))?.[1] ?? pick(['abc', 'xyz']);
      case 'boolean':
        return hint.includes('enum') ? hint.includes('true') : pick([true, false]);
      case 'null':
        return null;
      default:
        return pick([2, 3]);
    }
  }
  return make(root, 0);
}
