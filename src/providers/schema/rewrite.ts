import { isRecord } from '../../actions/repair.ts';
import type { JsonSchema } from '../../core/model.ts';
import type { Dialect } from './dialects.ts';
import { withinLimits } from './limits.ts';
import {
  ANYTHING,
  boxed,
  emptyWhenAbsent,
  entries,
  list,
  nullWhenAbsent,
  object,
  positions,
  type RewrittenField,
  type RewrittenSchema,
  scalar,
  union,
} from './shapes.ts';
import { asSchema, lookUp, simplify, UnsupportedSchemaError } from './simplify.ts';

/** What a model should hear about, if the API cannot enforce it. */
const CONSTRAINTS =
  /^(enum|format|pattern|default|multipleOf|uniqueItems|(exclusiveM|m)(in|ax)imum|(min|max)(Length|Items|Properties))$/;
const UNSUPPORTED = ['not', 'if', 'contains', 'patternProperties', 'dependentRequired', 'dependentSchemas'];
/** References are inlined, and a few that refer to each other can unfold without end. */
const [MOST_NODES, DEEPEST] = [50_000, 200];

/** `schema` within the subset and the limits of `dialect`, or `undefined` if it cannot be said there. */
export function rewrite(schema: JsonSchema, dialect: Dialect): RewrittenSchema | undefined {
  try {
    for (const asRequired of [nullWhenAbsent, emptyWhenAbsent]) {
      const shape = new Rewriter(schema, dialect, asRequired).root();
      if (withinLimits(shape.schema, dialect)) return shape;
    }
  } catch (error) {
    if (!(error instanceof UnsupportedSchemaError)) throw error;
  }
  return undefined;
}

/** Stands for a schema while it is being rewritten. It fits nothing, so a field that refers back is made nullable. */
const UNFINISHED: RewrittenSchema = { ...ANYTHING, fits: () => false };

interface Definition {
  name: string;
  shape: RewrittenSchema;
  recursive: boolean;
}

class Rewriter {
  readonly #root: JsonSchema;
  readonly #dialect: Dialect;
  readonly #asRequired: (optional: RewrittenSchema) => RewrittenSchema;
  /** By `$ref`: the recursive ones, and those that are being rewritten now. */
  readonly #definitions = new Map<string, Definition>();
  #optionalLeft: number;
  #nodes = 0;
  #depth = 0;

  constructor(root: JsonSchema, dialect: Dialect, asRequired: (optional: RewrittenSchema) => RewrittenSchema) {
    this.#asRequired = asRequired;
    this.#root = root;
    this.#dialect = dialect;
    this.#optionalLeft = dialect.maxOptional ?? Number.POSITIVE_INFINITY;
  }

  root(): RewrittenSchema {
    const inner = this.#convert(this.#root);
    const shape = this.#dialect.open || inner.schema.type === 'object' ? inner : boxed(inner);
    const defined = [...this.#definitions.values()].map(({ name, shape }) => [name, shape.schema]);
    return defined.length ? extend(shape, { $defs: Object.fromEntries(defined) }) : shape;
  }

  #convert(given: unknown): RewrittenSchema {
    if (++this.#nodes > MOST_NODES || ++this.#depth > DEEPEST) throw new UnsupportedSchemaError();
    const schema = simplify(asSchema(given), this.#root);
    const shape = this.#constrain(this.#structure(schema), schema);
    this.#depth--;
    return shape;
  }

  #structure(schema: JsonSchema): RewrittenSchema {
    const { $ref, anyOf, type } = schema;
    if (UNSUPPORTED.some((keyword) => keyword in schema)) throw new UnsupportedSchemaError();
    if (typeof $ref === 'string') return this.#reference($ref);
    if (Array.isArray(anyOf)) {
      if (!anyOf.length) throw new UnsupportedSchemaError();
      return union(anyOf.map((branch) => this.#convert(branch)));
    }
    if (type === 'object') return this.#object(schema);
    if (type === 'array') return schema.prefixItems ? this.#tuple(schema) : list(this.#convert(schema.items));
    if (typeof type === 'string') return scalar(type, schema.enum as unknown[] | undefined);
    if (!this.#dialect.open) throw new UnsupportedSchemaError();
    return ANYTHING;
  }

  #object({ properties, required, additionalProperties: more, propertyNames }: JsonSchema): RewrittenSchema {
    const fields = Object.entries(asSchema(properties)).map(([name, field]) =>
      this.#field(name, field, Array.isArray(required) && required.includes(name)),
    );
    if (this.#dialect.requiredFirst) fields.sort((a, b) => Number(a.optional ?? false) - Number(b.optional ?? false));
    const wantsMore = more === true || isRecord(more) || (more === undefined && !properties);
    if (!wantsMore) return object(fields);
    if (this.#dialect.open) return object(fields, this.#convert(more));
    if (fields.length) throw new UnsupportedSchemaError();
    return entries(this.#convert({ type: 'string', ...asSchema(propertyNames) }), this.#convert(more));
  }

  #field(name: string, schema: unknown, required: boolean): RewrittenField {
    const shape = this.#convert(schema);
    if (required) return { name, shape };
    // Where optional fields are rationed, a union goes without: one more branch costs it nothing.
    const spared = 'anyOf' in shape.schema && Number.isFinite(this.#optionalLeft);
    return !spared && this.#optionalLeft-- > 0
      ? { name, shape, optional: true }
      : { name, shape: this.#asRequired(shape) };
  }

  #tuple({ prefixItems, items, minItems }: JsonSchema): RewrittenSchema {
    const leading = prefixItems as unknown[];
    const fewest = Number(minItems ?? leading.length);
    if (items || fewest < leading.length) throw new UnsupportedSchemaError();
    const shapes = leading.map((item) => this.#convert(item));
    if (!this.#dialect.open) return positions(shapes);
    const schema = { type: 'array', prefixItems: shapes.map((shape) => shape.schema) };
    return { ...list(ANYTHING, shapes), schema: { ...schema, minItems: fewest, maxItems: fewest } };
  }

  #reference(ref: string): RewrittenSchema {
    const known = this.#definitions.get(ref);
    const definition = known ?? { name: `node${this.#nodes}`, shape: UNFINISHED, recursive: false };
    if (known) {
      if (!this.#dialect.recursion) throw new UnsupportedSchemaError();
      definition.recursive = true;
    } else {
      this.#definitions.set(ref, definition);
      definition.shape = this.#convert(lookUp(this.#root, ref));
    }
    if (!definition.recursive) {
      this.#definitions.delete(ref);
      return definition.shape;
    }
    return {
      schema: { $ref: `#/$defs/${definition.name}` },
      fits: (value) => definition.shape.fits(value),
      restore: (value) => definition.shape.restore(value),
    };
  }

  #constrain(shape: RewrittenSchema, schema: JsonSchema): RewrittenSchema {
    // No API allows anything beside a reference.
    if (shape.schema.$ref) return shape;
    // The shape of a tuple, or of null, already says all there is to say.
    const bounded = !schema.prefixItems && schema.type !== 'null';
    const constraints = Object.entries(bounded ? schema : {}).filter(
      ([keyword, value]) => CONSTRAINTS.test(keyword) && value !== undefined && !isImplied(keyword, schema),
    );
    const kept = constraints.filter(([keyword, value]) => this.#dialect.keeps(keyword, value));
    const told = constraints
      .filter((constraint) => !kept.includes(constraint))
      .map(([keyword, value]) => `${keyword}: ${JSON.stringify(value)}`);
    const description = [schema.description, shape.schema.description, told.length > 0 && `(${told.join(', ')})`]
      .filter(Boolean)
      .join(' ');
    return extend(shape, { ...Object.fromEntries(kept), ...(description && { description }) });
  }
}

/** The pattern that zod adds to a standard format is long, and says nothing more. */
function isImplied(keyword: string, { format }: JsonSchema): boolean {
  return keyword === 'pattern' && /^(date|time|duration|email|hostname|ipv|uuid)/.test(String(format));
}

function extend(shape: RewrittenSchema, keywords: JsonSchema): RewrittenSchema {
  return Object.keys(keywords).length ? { ...shape, schema: { ...shape.schema, ...keywords } } : shape;
}
