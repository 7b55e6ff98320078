// Puts text into TypeScript. Whatever it holds, it stays text.

const ESCAPES: Record<string, string> = { '\\': '\\\\', "'": "\\'", '\n': '\\n', '\r': '\\r', '\t': '\\t' };
/** Control characters, line separators, half surrogate pairs, and what is invisible or turns text around. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

function escaped(character: string): string {
  return ESCAPES[character] ?? `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

/** A string literal, on one line. */
export function literal(text: string): string {
  return `'${text.replace(/[\\']/g, escaped).replace(UNSEEN, escaped)}'`;
}

/** A comment, on one line. */
export function comment(text: string): string {
  return `// ${text.replace(UNSEEN, escaped)}`;
}

/** An object literal of the fields that have a value, each already written as code. */
export function object(fields: Record<string, string | number | boolean | undefined>): string {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return given.length ? `{ ${given.map(([name, value]) => `${name}: ${value}`).join(', ')} }` : '';
}
