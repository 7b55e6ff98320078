// Reads an action as models really write one. Only slips with one possible meaning are repaired.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { chordOf } from './keys.ts';

type Fields = Record<string, unknown>;

const COMMAND_FIELDS = ['command', 'action', 'type', 'name', 'tool'];

const COMMAND_ALIASES: Record<string, string> = {
  fill: 'type',
  input: 'type',
  input_text: 'type',
  goto: 'navigate',
  go_to_url: 'navigate',
  go_back: 'back',
  go_forward: 'forward',
  refresh: 'reload',
  select_option: 'select',
  press_key: 'press',
  done: 'finish',
};

/** For each field, the other names that it arrives under. */
const FIELD_ALIASES: Record<string, string[]> = {
  target: ['target_id', 'targetId', 'element', 'element_id', 'elementId', 'id', 'ref'],
  text: ['value', 'query'],
  value: ['option', 'text'],
  files: ['file', 'path'],
  message: ['text', 'answer', 'reason'],
  tab: ['tab_id', 'id', 'target'],
  status: ['success'],
};

const STATUSES: Record<string, string> = {
  success: 'succeeded',
  done: 'succeeded',
  completed: 'succeeded',
  failure: 'failed',
  fail: 'failed',
  true: 'succeeded',
  false: 'failed',
};

export function isRecord(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Splits an action into its command and its fields, wherever the model put them. */
export function splitCommand(input: Fields, known: string[]): { command: string | undefined; fields: Fields } {
  const canonical = (name: string): string => {
    const snake = name
      .trim()
      .replace(/([a-z])([A-Z])/g, '$1_$2')
      .replace(/[\s-]+/g, '_')
      .toLowerCase();
    return [name, snake, COMMAND_ALIASES[snake]].find((each) => each !== undefined && known.includes(each)) ?? name;
  };
  const field = COMMAND_FIELDS.find((name) => typeof input[name] === 'string');
  if (field) {
    const { [field]: name, ...rest } = input;
    const [only, ...others] = Object.keys(rest);
    const wrapped =
      only && !others.length && /^(args|arguments|params|parameters)$/.test(only) ? rest[only] : undefined;
    return { command: canonical(String(name)), fields: isRecord(wrapped) ? wrapped : rest };
  }
  const [entry, ...others] = Object.entries(input);
  return entry && !others.length && isRecord(entry[1])
    ? { command: canonical(entry[0]), fields: entry[1] }
    : { command: undefined, fields: input };
}

/** The fields that `schema` knows, under their right names and with their right types, and the names of any others. */
export function repairFields(
  fields: Fields,
  schema: z.ZodObject,
  builtIn: boolean,
): { repaired: Fields; unknown: string[] } {
  const repaired: Fields = {};
  // Strict structured output writes an absent field as null.
  const unread = new Set(Object.keys(fields).filter((name) => fields[name] !== undefined && fields[name] !== null));
  for (const [name, type] of Object.entries<z.ZodType>(schema.shape)) {
    const aliases = builtIn ? (FIELD_ALIASES[name] ?? []).filter((alias) => !(alias in schema.shape)) : [];
    const names = [name, ...aliases];
    const given = fields[names.find((key) => unread.has(key)) ?? name];
    for (const key of names) if (isDeepStrictEqual(fields[key], given)) unread.delete(key);
    const options = (builtIn ? (FIELD_READINGS[name] ?? readings) : readings)(given);
    const fitting = options.findIndex((value) => z.safeParse(type, value).success);
    const value = fitting < 0 ? given : options[fitting];
    if (value !== undefined) repaired[name] = value;
  }
  const { catchall } = schema._zod.def;
  if (!catchall || catchall._zod.def.type === 'never') return { repaired, unknown: [...unread] };
  return {
    repaired: { ...Object.fromEntries([...unread].map((name) => [name, fields[name]])), ...repaired },
    unknown: [],
  };
}

const FIELD_READINGS: Record<string, (value: unknown) => unknown[]> = {
  target: targetReadings,
  to: targetReadings,
  modifiers: (value) => [value === null || value === undefined ? undefined : [value].flat().flatMap(keysIn)],
};

function keysIn(chord: unknown): unknown[] {
  return typeof chord === 'string' ? chordOf(chord).split('+') : [chord];
}

function readings(value: unknown): unknown[] {
  if (value === null) return [null, undefined];
  if (typeof value === 'number' || typeof value === 'boolean')
    return [value, String(value), STATUSES[String(value)] ?? value];
  if (typeof value !== 'string') return [value];
  const word = value.trim().toLowerCase();
  const parsed = word === 'true' || word === 'false' ? word === 'true' : word ? Number(word) : value;
  return [value, word, parsed, STATUSES[word] ?? value, [value]];
}

function targetReadings(value: unknown): unknown[] {
  if (value === null || value === '') return [undefined];
  if (typeof value === 'number') return [`e${value}`];
  if (isRecord(value))
    return [
      typeof value.id === 'string'
        ? value.id
        : Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null)),
    ];
  // The whole tag may be copied from the observation.
  const id = typeof value === 'string' ? /^\[(e\d+)\b|^(e\d+)(?: [a-z]+ "|$)/.exec(value.trim()) : null;
  return [id ? (id[1] ?? id[2]) : value];
}
