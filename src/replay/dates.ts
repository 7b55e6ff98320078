// Tells text that may have been worked out from today's date. It only ever adds caution.
import { normal, wordsOf } from './patterns.ts';

const LOCALES = 'ar cs da de el en es fi fr he hi hu id it ja ko nb nl pl pt ro ru sv th tr uk vi zh'.split(' ');
/** A year, a date in figures, a day of the month by itself, or a figure with its calendar unit. */
const IN_FIGURES = /(?<![\d.])(19|20)\d\d(?![\d.])|\d[./-]\d\d?[./-]\d|\d\/\d|\d\.\d\d?\.|^[0-3]?\d$|\d[年月日년월일]/;

let calendarNames: Set<string> | undefined;

/** The months and the days of the week, in each language. */
function namesInCalendars(): Set<string> {
  const dates = Array.from({ length: 12 }, (_, month) => new Date(2001, 0, 1 + month * 32));
  const styles: Intl.DateTimeFormatOptions[] = [{ month: 'long' }, { month: 'short' }, { weekday: 'long' }];
  const formats = LOCALES.flatMap((locale) => styles.map((style) => new Intl.DateTimeFormat(locale, style)));
  return new Set(formats.flatMap(({ format }) => dates.map((date) => normal(format(date)).replace(/\.$/, ''))));
}

export function mayBeDate(text: string): boolean {
  calendarNames ??= namesInCalendars();
  const hasDigit = /\p{Nd}/u.test(text);
  // Among all languages, many a short name is also an ordinary word.
  const isName = (word: string): boolean =>
    (hasDigit || word === normal(text) || word.length > 4) && !!calendarNames?.has(word);
  return IN_FIGURES.test(text.normalize('NFKC')) || [normal(text), ...wordsOf(text)].some(isName);
}

/** The local day, such as `2030-01-04`. */
export function dayOf(time: Date): string {
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
