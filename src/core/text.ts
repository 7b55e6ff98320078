const LONE_SURROGATE = /[\ud800-\udbff](?![\udc00-\udfff])|(?<![\ud800-\udbff])[\udc00-\udfff]/g;

/** Model APIs reject half a surrogate pair. */
export function wellFormed(text: string): string {
  return text.replace(LONE_SURROGATE, '');
}

export function squash(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** At most `length` characters, with the cut marked. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${wellFormed(text.slice(0, length - 1))}…`;
}

export function quote(text: string, length = 80): string {
  return JSON.stringify(clip(text, length));
}

/** Text as people compare it: without case, spacing or the style of its quotation marks. */
export function fold(text: string): string {
  return squash(text).toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
}

// Scripts that are written without spaces have no word boundaries to respect.
const WORD_CHARACTER = /(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}]/u;

/** Whether `text` has `phrase` as whole words and figures: "Birch" is in "Birch Road" but not in "Birchwood". */
export function hasPhrase(text: string, phrase: string): boolean {
  const isInWord = (at: number): boolean =>
    WORD_CHARACTER.test(text[at - 1] ?? '') && WORD_CHARACTER.test(text[at] ?? '');
  return occurs(text, phrase, (at) => isInWord(at) || isInFigure(text, at));
}

/** Whether `text` has `part` with its figures whole: "$24" is in "Total: $24." but not in "$240" or "$24.50". */
export function hasText(text: string, part: string): boolean {
  return occurs(text, part, (at) => isInFigure(text, at));
}

function occurs(text: string, part: string, cannotEndAt: (at: number) => boolean): boolean {
  if (!part) return false;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1))
    if (!cannotEndAt(at) && !cannotEndAt(at + part.length)) return true;
  return false;
}

const WITHIN_FIGURE = /(?<=\p{Nd})[.,]?\p{Nd}|(?<=\p{Nd}[.,])\p{Nd}/uy;

function isInFigure(text: string, at: number): boolean {
  WITHIN_FIGURE.lastIndex = at;
  return WITHIN_FIGURE.test(text);
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** The candidate that `word` is most likely a slip for. */
export function closest(word: string, candidates: readonly string[]): string | undefined {
  const scored = candidates.map((name) => ({ name, edits: editDistance(word.toLowerCase(), name.toLowerCase()) }));
  const best = scored.sort((a, b) => a.edits - b.edits)[0];
  return best && best.edits <= Math.max(2, word.length / 4) ? best.name : undefined;
}

function editDistance(a: string, b: string): number {
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      row.push(Math.min((row[j] ?? 0) + 1, (previous[j + 1] ?? 0) + 1, (previous[j] ?? 0) + Number(a[i] !== b[j])));
    }
    previous = row;
  }
  return previous[b.length] ?? 0;
}

/** A quick 32-bit hash, for telling texts apart. `seed` carries it on from an earlier text. */
export function hashOf(text: string, seed = 0): number {
  let hash = seed;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  return hash;
}
