// Text that the next run will not see again. These rules only ever leave something out of a test.
import { fold, hasPhrase } from '../core/text.ts';

const TIME_WORDS =
  /\b(ago|just now|yesterday|today|tomorrow)\b|\d ?(ms|s|m|h|secs?|mins?|(second|minute|hour)s?)\b|^now$/i;
/** Times, dates, serial numbers and references. */
const SERIAL = /\d:\d\d|\d[-/.]\d+[-/.]\d|^#\d|^(?![$€£¥])\S*\d{3}|(?=\S*[a-z])(\d\S*){3}/i;
const AMOUNT = /\p{Sc}|^\d+[.,]\d\d\W?$/u;

/** Such as "3s ago", whose words change with the time as well as its figures. */
export function tellsTime(text: string): boolean {
  return TIME_WORDS.test(text);
}

export function isFleeting(text: string): boolean {
  return tellsTime(text) || text.split(' ').some((word) => SERIAL.test(word));
}

/**
 * The words, with a gap for each that has a figure: a count or a number moves on with every run. Sums of money stay,
 * and so does what is in `given`, which is all that the run was told or entered.
 */
export function lasting(words: string[], given: string): Array<string | undefined> {
  const bare = (word: string): string => fold(word).replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}]+$/gu, '');
  return words.map((word) =>
    /\d/.test(word) && !AMOUNT.test(word) && !hasPhrase(given, bare(word)) ? undefined : word,
  );
}
