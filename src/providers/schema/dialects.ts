/** The part of JSON Schema that one API's structured output takes. */
export interface Dialect {
  /** Whether a constraint may be sent. One that may not is put in the description. */
  keeps(keyword: string, value: unknown): boolean;
  /** Takes records, tuples, values of any type, and a root that is not an object. */
  open?: boolean;
  recursion?: boolean;
  /** The schema only constrains decoding, so the model may never read it. */
  unseen?: boolean;
  /** The model may skip an optional field that is listed before a required one. */
  requiredFirst?: boolean;
  /** Compiling a large schema can outlast any timeout. */
  slowToCompile?: boolean;
  /** The schemas of tools must keep to the dialect too. Elsewhere a tool that is not strict takes any schema. */
  bindsTools?: boolean;
  /** Optional fields beyond this many become required: nullable, or failing that, lists of one item at most. */
  maxOptional?: number;
  /** Fields whose type is a union. A nullable one counts. */
  maxUnions?: number;
  maxFields?: number;
  maxDepth?: number;
  maxEnumValues?: number;
}

const TIME_FORMATS = ['date-time', 'date', 'time'];
const FORMATS = [...TIME_FORMATS, 'duration', 'email', 'hostname', 'ipv4', 'ipv6', 'uuid'];
const RANGES = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'];
/** A grammar spells out each repetition, and llama.cpp refuses to spell out thousands. */
const MOST_REPETITIONS = 1_000;

export const ANTHROPIC: Dialect = {
  keeps(keyword, value) {
    if (keyword === 'format') return [...FORMATS, 'uri'].includes(String(value));
    return keyword === 'enum' || (keyword === 'minItems' && Number(value) <= 1);
  },
  requiredFirst: true,
  slowToCompile: true,
  // The stated limit is 24, but compiling the grammar fails or times out from 11 to 13, depending on the host.
  maxOptional: 10,
  maxUnions: 16,
};

export const OPENAI: Dialect = {
  keeps(keyword, value) {
    if (keyword === 'format') return FORMATS.includes(String(value));
    return ['enum', 'multipleOf', 'minItems', 'maxItems', ...RANGES].includes(keyword);
  },
  recursion: true,
  maxOptional: 0,
  maxFields: 5_000,
  maxDepth: 10,
  maxEnumValues: 1_000,
};

/** `maxItems` is left out although Gemini reads it: it is the usual cause of a schema with "too many states". */
export const GEMINI: Dialect = {
  keeps(keyword, value) {
    if (keyword === 'format') return TIME_FORMATS.includes(String(value));
    if (keyword === 'enum') return !(value as unknown[]).some((each) => typeof each === 'boolean');
    return ['minimum', 'maximum', 'minItems'].includes(keyword);
  },
  open: true,
  bindsTools: true,
};

/** Servers that compile the schema to a grammar: llama.cpp, Ollama, vLLM. */
export const GRAMMAR: Dialect = {
  keeps(keyword, value) {
    if (keyword === 'format') return [...TIME_FORMATS, 'uuid'].includes(String(value));
    if (/^(min|max)(Items|Length)$/.test(keyword)) return Number(value) <= MOST_REPETITIONS;
    return keyword === 'enum' || RANGES.includes(keyword);
  },
  open: true,
  recursion: true,
  unseen: true,
  bindsTools: true,
};

/** For a router, which may pass the request to any of several hosts. */
export const PORTABLE: Dialect = {
  ...OPENAI,
  keeps: (keyword) => keyword === 'enum',
  recursion: false,
  unseen: true,
};
