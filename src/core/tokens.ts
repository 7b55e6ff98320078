/**
 * Roughly what a modern tokenizer makes of `text`, erring high. It counts runs of letters, digits and punctuation
 * rather than characters, because ids, numbers and non-Latin scripts cost far more per character than prose.
 */
export function estimateTokens(text: string): number {
  let tokens = 0;
  let previous = 0;
  let run = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    const kind = kindOf(code);
    // A capital after a small letter starts a new piece, as in identifiers and base64.
    const continues = kind === previous || (kind === LOWER && previous === UPPER);
    run = continues ? run + 1 : 0;
    if (kind === WIDE) tokens += code >= 0xd800 && code <= 0xdfff ? 2 : 1;
    else if (kind === SPACE) tokens += kindOf(text.charCodeAt(index + 1)) === DIGIT || run === 1 ? 1 : 0;
    else if (run % (CHARACTERS_PER_TOKEN[kind] ?? 1) === 0) tokens += 1;
    previous = kind;
  }
  return tokens;
}

const [SPACE, LOWER, UPPER, DIGIT, MARK, ALPHABET, WIDE] = [0, 1, 2, 3, 4, 5, 6];
const CHARACTERS_PER_TOKEN = [1, 7, 3, 3, 2, 2, 1];

function kindOf(code: number): number {
  if (code >= 97 && code <= 122) return LOWER;
  if (code === 32) return SPACE;
  if (code >= 65 && code <= 90) return UPPER;
  if (code >= 48 && code <= 57) return DIGIT;
  if (code < 128) return MARK;
  return code < 0x900 ? ALPHABET : WIDE;
}
