// Recognises a secret however a page, an address or a log has written it.

const NAMED_ENTITIES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };
/** Pages fold white space, so any run of it stands for any other. */
const WHITE_SPACE = String.raw`(?:\s|\+|%(?:25)*(?:20|2b|0[9ad])|\\+[nrt])+`;

/**
 * The source of a case-insensitive regular expression for `secret`. Encoders disagree on which characters to escape, so
 * each character may be raw, URL-encoded, JSON-escaped or an HTML entity, whatever its neighbours are.
 */
export function patternOf(secret: string): string {
  return (secret.trim().match(/[ \t\r\n]+|./gsu) ?? []).map(spellingsOf).join('');
}

function spellingsOf(character: string): string {
  if (/^[a-z\d]$/i.test(character)) return character;
  if (/^[ \t\r\n]/.test(character)) return WHITE_SPACE;
  const units = character.split('').map((unit) => hex(unit.charCodeAt(0), 4));
  const raw = units.map((unit) => `\\u${unit}`).join('');
  const point = character.codePointAt(0) ?? 0;
  const escaped = JSON.stringify(character).slice(1, -1);
  // The longer spellings come first, so that no tail of one is left behind.
  const spellings = [
    [...Buffer.from(character)].map((byte) => `%(?:25)*${hex(byte, 2)}`).join(''),
    units.map((unit) => String.raw`\\u${unit}`).join(''),
    `&(?:#0*${point}|#x0*${hex(point, 1)}${NAMED_ENTITIES[character] ? `|${NAMED_ENTITIES[character]}` : ''});`,
    escaped.length === 2 && escaped.startsWith('\\') && escaped.replaceAll('\\', '\\\\'),
    character === '/' && String.raw`\\/`,
    /\s/.test(character) ? String.raw`\s` : raw,
  ];
  return `(?:${spellings.filter(Boolean).join('|')})`;
}

function hex(value: number, digits: number): string {
  return value.toString(16).padStart(digits, '0');
}
