// Recognises a secret however a page, an address, a file name or a log has written it. Each function gives the source of
// a case-insensitive regular expression. No two alternatives match the same text, or a near miss would take for ever.

const NAMED_ENTITIES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };
/** Pages fold white space, so any run of it stands for any other. */
const WHITE_SPACE = String.raw`(?:\s|\+|%(?:25)*(?:20|2b|0[9ad])|\\+[nrt])+`;
/** What a form may be sent in, besides UTF-8. */
const LEGACY_ENCODINGS = [
  ...[874, 1250, 1251, 1252, 1253, 1254, 1255, 1256, 1257, 1258].map((page) => `windows-${page}`),
  ...['iso-8859-2', 'iso-8859-15', 'koi8-r', 'shift_jis', 'euc-jp', 'euc-kr', 'gbk', 'big5'],
];

/** With this many letters and digits, a secret is still itself when its punctuation has been replaced… */
const DISTINCT = 6;
/** …and with this many, when it has been dropped or added, as in a slug or a card number. */
const UNMISTAKABLE = 12;
/** Nothing regroups a longer text, and the pattern for it would be too large. */
const LONGEST_REGROUPED = 200;

/** Whether a secret, such as a PIN or a one-time code, turns up by chance within ids, sums and words. */
export function isShort(secret: string): boolean {
  return /^(.{1,5}|\d{6,8})$/su.test(secret.trim());
}

/** Every form in which `secret` is recognised. */
export function patternOf(secret: string): string {
  const text = secret.trim();
  const letters = text.normalize().match(/[\p{L}\p{N}]/gu) ?? [];
  const spelt = [text, text.normalize()].map((form) => speltOut(form, letters.length >= DISTINCT));
  if (isShort(secret)) return anyOf(spelt);

  const bytes = Buffer.from(secret);
  const patterns = [...spelt, ...base64Of(bytes)];
  if (text.length <= LONGEST_REGROUPED) {
    patterns.push([...bytes].map((byte) => String.raw`(?:%|\\x)?${hex(byte, 2)}`).join(''));
    if (letters.length >= UNMISTAKABLE) patterns.push(letters.map(rawOrPlain).join(String.raw`[\s._-]?`));
  }
  return anyOf(patterns);
}

/** A short secret counts only where it stands alone, or next to its own name: not in `INV-1204`, `$1204` or `1204.50`. */
export function standaloneOf(secret: string, name: string): string {
  const joined = String.raw`[a-z\d#$£€¥][_-]?|\d[.,:/]`;
  const starts = String.raw`(?:(?<!${joined})|(?<=%[\da-f]{2}|\\[nrt]|\b${name}[_-]?))`;
  return String.raw`${starts}${patternOf(secret)}(?![_-]?[a-z\d]|[.,:/]\d| ?[$£€¥])`;
}

/** Encoders disagree on which characters to escape, so each may have any spelling, whatever its neighbours have. */
function speltOut(text: string, isDistinct: boolean): string {
  const characters = text.match(/[ \t\r\n]+|./gsu) ?? [];
  const patterns = characters.map((character, index) => {
    if (/^[a-z\d]$/i.test(character)) return character;
    const isInside = index > 0 && index < characters.length - 1;
    return anyOf([...spellingsOf(character), ...(isDistinct ? substitutesFor(character, isInside) : [])]);
  });
  return patterns.join('');
}

function spellingsOf(character: string): string[] {
  if (/^[ \t\r\n]/.test(character)) return [WHITE_SPACE];
  const cases = [character, character.toUpperCase(), character.toLowerCase()];
  const forms = new Set([...cases, ...cases.map((each) => each.normalize('NFD'))]);
  // The longer spellings come first, so that no tail of one is left behind.
  return [
    ...[...forms].flatMap(escapesOf),
    ...[...forms].map((form) => (/\s/.test(form) ? String.raw`\s` : raw(form))),
  ];
}

function escapesOf(text: string): string[] {
  const bytes = Buffer.from(text);
  const escapeEach = (spell: (character: string) => string): string =>
    [...text].map((character) => (/[a-z]/i.test(character) ? character : spell(character))).join('');
  const point = (character: string): number => character.codePointAt(0) ?? 0;
  const inJson = JSON.stringify(text).slice(1, -1);
  const isAscii = bytes.length === text.length;
  if (/^[a-z]+$/i.test(text)) return [];
  return [
    // A form sends what its encoding lacks as an entity.
    escapeEach((character) => `%26%23${point(character)}%3b`),
    escapeEach((character) => [...Buffer.from(character)].map(percent).join('')),
    escapeEach((character) => character.split('').map(unicodeEscape).join('').replaceAll('\\', '\\\\')),
    escapeEach((character) => `&#(?:0*${point(character)}|x0*${hex(point(character), 1)});`),
    NAMED_ENTITIES[text] && `&${NAMED_ENTITIES[text]};`,
    inJson.length === 2 && inJson.startsWith('\\') && inJson.replaceAll('\\', '\\\\'),
    text === '/' && String.raw`\\/`,
    ...(isAscii || text.length > 1 ? [] : legacyBytesOf(text).map((each) => each.map(percentOrRaw).join(''))),
    // UTF-8 that was read as if it were not.
    ...(isAscii ? [] : [bytes.toString('latin1'), new TextDecoder('windows-1252').decode(bytes)].map(raw)),
  ].filter((spelling) => typeof spelling === 'string');
}

/** What a file name, a slug or a page without the right characters puts in a character's place. */
function substitutesFor(character: string, isInside: boolean): string[] {
  if (/^[ \t\r\n]/.test(character)) return ['_', '-'].map(raw);
  if (/^[!-~]$/.test(character)) return (isInside ? ['_', '-', ' '] : ['_']).map(raw);
  return [...['_', '?', '\ufffd', withoutAccents(character)].filter(Boolean).map(raw), '&(?!amp;)[a-z]{2,8};'];
}

function rawOrPlain(letter: string): string {
  return anyOf([letter, letter.toUpperCase(), withoutAccents(letter)].map(raw));
}

function withoutAccents(text: string): string {
  return text.normalize('NFD').replace(/\p{M}/gu, '');
}

/** On its own, and within longer data, where it may start at any of three offsets and shares its ends with its neighbours. */
function base64Of(bytes: Buffer): string[] {
  const inner = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString('base64')
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  const [whole = '', ...parts] = [bytes.toString('base64url'), ...inner].map((text) =>
    text.replace(/[+/_-]/g, '(?:[+/_-]|%2[bf])'),
  );
  return [`${whole}(?:=|%3d){0,2}`, ...parts];
}

/** The bytes of a character in each encoding that has it. There are only decoders, so every byte and pair is tried. */
function legacyBytesOf(character: string): number[][] {
  legacyTables ??= buildLegacyTables();
  return legacyTables.flatMap((table) => {
    const place = table.indexOf(character);
    const [lead, trail] = [0x80 + (place >> 8), place & 0xff];
    return place < 0 ? [] : [trail ? [lead, trail] : [lead]];
  });
}

/** For each encoding, the character of each pair of bytes from 0x8000 up. A trail of 0 stands for a single byte. */
let legacyTables: string[] | undefined;

function buildLegacyTables(): string[] {
  const pairs = Array.from({ length: 0x8000 }, (_, place) => [0x80 + (place >> 8), place & 0xff]);
  const lines = Uint8Array.from(pairs.flatMap(([lead = 0, trail = 0]) => [lead, Math.max(trail, 0x20), 0x20, 0x0a]));
  return LEGACY_ENCODINGS.map((encoding) =>
    new TextDecoder(encoding)
      .decode(lines)
      .split('\n')
      .map((line) => (line.trimEnd().length === 1 ? line[0] : ' '))
      .join(''),
  );
}

function anyOf(patterns: string[]): string {
  return `(?:${[...new Set(patterns)].join('|')})`;
}

/** In one case, so that two texts which differ only in theirs give one pattern. */
function raw(text: string): string {
  // As a regular expression folds case: never to several characters, nor from outside ASCII into it.
  const fold = (unit: string): string => {
    const upper = unit.toUpperCase();
    return upper.length > 1 || (unit > '\x7f' && upper < '\x80') ? unit : upper;
  };
  return text.split('').map(fold).map(unicodeEscape).join('');
}

function unicodeEscape(unit: string): string {
  return `\\u${hex(unit.charCodeAt(0), 4)}`;
}

function percent(byte: number): string {
  return `%(?:25)*${hex(byte, 2)}`;
}

function percentOrRaw(byte: number): string {
  return byte < 0x80 ? anyOf([percent(byte), raw(String.fromCharCode(byte))]) : percent(byte);
}

function hex(value: number, digits: number): string {
  return value.toString(16).padStart(digits, '0');
}
