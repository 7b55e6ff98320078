import { z } from 'zod';
import type { JsonSchema, Tool } from '../core/model.ts';
import { CUSTOM_TRAITS, targetSchema, traitsOf } from './commands.ts';
import { type CommandSpec, isCustom } from './define.ts';

export interface SchemaOptions {
  /** The shape of `finish`'s output. Without it, the field is not offered. */
  output?: z.ZodType;
  /** Offer `{ x, y }` as a target, for a model that is shown a screenshot. */
  points?: boolean;
  /** Offer `call_tool`, for a page that declares tools. Its free-form input is more than most APIs can enforce. */
  pageTools?: boolean;
  /** @internal The shape of the reply's `basis`. Without it, the field is not offered. */
  basis?: z.ZodType;
  /** @internal Let `finish` give the last script's value as its output. */
  outputFromScript?: boolean;
  /** @internal Let the reply's note take the place of all earlier ones. */
  replaceNotes?: boolean;
}

const POINT = {
  type: 'object',
  properties: { x: { type: 'number' }, y: { type: 'number' } },
  required: ['x', 'y'],
  additionalProperties: false,
};

/** The JSON that a model must write for `schema`: its input side, with dates as strings and targets kept simple. */
export function toJsonSchema(schema: z.core.$ZodType, points = false): JsonSchema {
  const { $schema: _, ...json } = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      if (zodSchema === (targetSchema as unknown)) {
        delete jsonSchema.anyOf;
        Object.assign(jsonSchema, points ? { anyOf: [{ type: 'string' }, POINT] } : { type: 'string' });
      }
      const description = descriptionOf(zodSchema);
      if (description) jsonSchema.description = description;
      if (zodSchema._zod.def.type === 'date') Object.assign(jsonSchema, { type: 'string', format: 'date-time' });
      if (jsonSchema.type === 'object' && jsonSchema.properties) jsonSchema.additionalProperties ??= false;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.minLength === 1) delete jsonSchema.minLength;
    },
  });
  return json;
}

/** The `zod/v4` of zod 3.25 has a registry of its own, which only its schemas can read. */
export function descriptionOf(schema: z.core.$ZodType): string | undefined {
  return schema instanceof z.ZodType ? schema.description : z.globalRegistry.get(schema)?.description;
}

/** The fields of a command as a model is offered them. */
function offeredFields({ name, schema }: CommandSpec, { output, outputFromScript }: SchemaOptions): z.ZodRawShape {
  if (name !== 'finish') return schema.shape;
  const fromScript = z.boolean().optional().describe('true makes the value of the last script the output');
  return {
    status: schema.shape.status,
    message: z.string(),
    ...(output && { output: output.optional() }),
    ...(output && outputFromScript && { outputFromScript: fromScript }),
  };
}

/** The same, with a plain string for a target that cannot be a point. */
function replyFields(spec: CommandSpec, options: SchemaOptions): z.ZodRawShape {
  const fields = { ...offeredFields(spec, options) };
  if (fields.target && !isCustom(spec) && !traitsOf({ command: spec.name }).takesPoint)
    fields.target = fields.target === targetSchema ? z.string() : z.string().optional();
  // Without a picture to count them in, a path's points are of no use.
  if (!isCustom(spec) && !options.points) delete fields.path;
  return fields;
}

/** Each way to write a command, so that whatever fits an enforced schema is a valid action. */
function formsOf(spec: CommandSpec, options: SchemaOptions): z.ZodRawShape[] {
  const { forms, needsPageTools } = isCustom(spec) ? CUSTOM_TRAITS : traitsOf({ command: spec.name });
  if (needsPageTools && !options.pageTools) return [];
  const fields = replyFields(spec, options);
  if (!forms) return [fields];
  return forms.flatMap(([needed = '', ...others]): z.ZodRawShape[] => {
    const field = fields[needed];
    if (!(field instanceof z.ZodOptional)) return [];
    const kept = Object.entries(fields).filter(([name]) => others.includes(name) || !forms.flat().includes(name));
    return [{ ...Object.fromEntries(kept), [needed]: field.unwrap() }];
  });
}

/** The schema of a reply: `{ actions: [...], note? }`. */
export function replySchema(commands: CommandSpec[], options: SchemaOptions): JsonSchema {
  const { basis, replaceNotes, points } = options;
  const actions = commands.flatMap((spec) =>
    formsOf(spec, options).map((fields) => z.object({ command: z.literal(spec.name), ...fields })),
  );
  const reply = z.object({
    actions: z.array(z.union(actions)).min(1),
    note: z.string().optional(),
    ...(replaceNotes && { replaceNotes: z.boolean().optional() }),
    ...(basis && { basis }),
  });
  return toJsonSchema(reply, points);
}

/** A command as a tool. */
export function commandTool(spec: CommandSpec, options: SchemaOptions): Tool {
  return toolOf(spec.name, spec.description, z.object(replyFields(spec, options)), options.points);
}

/** Nothing enforces a tool's schema, so it goes without the words that close it. */
export function toolOf(name: string, description: string, input: z.ZodObject, points?: boolean): Tool {
  const { additionalProperties: _, ...schema } = toJsonSchema(input, points);
  return { name, description, schema };
}

/** Every step's prompt has them, and converting a schema is most of the cost of building one. */
const signatures = new WeakMap<CommandSpec, string>();

/** Such as `scroll(direction?: down|up, amount?: number, text?)`; a field with no type is a string. */
export function signature(spec: CommandSpec, options: SchemaOptions): string {
  if (options.output && spec.name === 'finish') return spell(spec, options);
  const known = signatures.get(spec) ?? spell(spec, options);
  signatures.set(spec, known);
  return known;
}

function spell(spec: CommandSpec, options: SchemaOptions): string {
  const json = toJsonSchema(z.object(offeredFields(spec, options)));
  const required = (json.required ?? []) as string[];
  const fields = Object.entries((json.properties ?? {}) as Record<string, JsonSchema>).map(([name, field]) => {
    const type = spec.name === 'finish' && name === 'output' ? '' : typeName(field);
    const brief = isCustom(spec) ? type : type.replace(JSON.stringify(POINT), '{x,y}');
    const about = typeof field.description === 'string' && name !== 'output' ? ` (${field.description})` : '';
    return `${name}${required.includes(name) ? '' : '?'}${brief && brief !== 'string' ? `: ${brief}` : ''}${about}`;
  });
  return `${spec.name}(${fields.join(', ')})`;
}

function typeName(field: JsonSchema): string {
  if (Array.isArray(field.enum)) return field.enum.join('|');
  if (Array.isArray(field.anyOf)) return field.anyOf.map(typeName).join('|');
  if (field.type === 'array') return `${typeName((field.items ?? {}) as JsonSchema)}[]`;
  return field.type === 'object' ? JSON.stringify(field) : String(field.type ?? 'any');
}
