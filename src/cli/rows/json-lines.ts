import { ConfigError, messageOf } from '../../core/errors.ts';
import type { Sheet } from './sheet.ts';

const STRING_OR_NUMBER = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g;

/** One object to a line. Its columns are the keys of all of them. */
export function parseJsonLines(text: string): Sheet {
  const objects = text
    .split('\n')
    .flatMap((source, index) => (source.trim() ? { line: index + 1, fields: fieldsOf(source, index + 1) } : []));
  const columns = [...new Set(objects.flatMap(({ fields }) => [...fields.keys()]))];
  return {
    columns,
    rows: objects.map(({ line, fields }) => ({ line, cells: columns.map((name) => fields.get(name) ?? '') })),
  };
}

function fieldsOf(source: string, line: number): Map<string, string> {
  const advice = 'JSON Lines has one object on each line, such as {"name":"Ada"}.';
  if (!source.trim().startsWith('{')) throw new ConfigError(`line ${line} is not an object. ${advice}`);
  let parsed: Record<string, unknown>;
  try {
    parsed = JSON.parse(source);
  } catch (cause) {
    throw new ConfigError(`line ${line} is not JSON (${messageOf(cause)}). ${advice}`, { cause });
  }
  // A line of results holds its row.
  if (typeof parsed.line === 'number' && typeof parsed.status === 'string' && parsed.row instanceof Object)
    return fieldsOf(JSON.stringify(parsed.row), line);
  // As a number, 1.50 would lose its zero and a long id its last digits.
  const asWritten = JSON.parse(
    source.replace(STRING_OR_NUMBER, (token) => (token.startsWith('"') ? token : `"${token}"`)),
  );
  const textOf = (name: string, value: unknown): string =>
    value && typeof value === 'object' ? JSON.stringify(value) : String(asWritten[name] ?? '');
  return new Map(Object.entries(parsed).map(([name, value]) => [name, textOf(name, value)]));
}
