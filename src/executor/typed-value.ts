// Whether a field holds what was typed. A mask or an editor may change how the text is written, but never its value.
import { TabwrightError } from '../core/errors.ts';
import { quote, squash } from '../core/text.ts';

/** Digits, with the marks that numbers are written with anywhere between them. */
const FIGURE = /[.,]?\d(?:[\d.,' ’]*\d)?/g;

export function holdsText(value: string, text: string): boolean {
  if (squash(value) === squash(text) || hasLineNumbers(value, text)) return true;
  if (!text) return essence(value) === '';
  const hasCountryCode = /^\+/.test(value) && /^[\d ()+-]{7,}$/.test(text);
  if (hasCountryCode && essence(value).endsWith(essence(text))) return true;

  const [typed, shown] = [amountIn(text), amountIn(value)];
  if (typed && shown) return isSameAmount(typed, shown);
  // A mask adds punctuation; it does not take any from a word or a number.
  if (typed?.readings.every((reading) => /[.-]/.test(reading))) return false;
  if (jointsIn(text).some((joint) => !value.toLowerCase().includes(joint)) && /\p{L}/u.test(text)) return false;
  if (value.length < text.replace(/[\s()+./-]/g, '').length) return false;
  return essence(text) !== '' && essence(value) === essence(text);
}

/** A number field drops every comma, whatever it stood for, so an amount is written out plainly for it. */
export function forNumberField(text: string): string {
  if (!text.trim() || Number.isFinite(Number(text))) return text;
  const { readings = [], unit } = amountIn(text) ?? {};
  const [only, other] = readings;
  if (only && !other && !unit) return only;
  const doubt = other ? `could be ${only} or ${other}` : 'is not a number';
  throw new TabwrightError('invalid', `The field takes a number, and ${quote(text)} ${doubt}. Write it as in 1300.5.`);
}

interface Amount {
  /** Its digits and marks, as written. */
  figure: string;
  /** What it can mean, each written plainly: `1,300` is 1300 or 1.3. */
  readings: string[];
  /** The letters around it. */
  unit: string;
}

/** The one number in `text`, if it has just one. */
function amountIn(written: string): Amount | undefined {
  const text = squash(withAsciiDigits(written.normalize('NFKC')));
  const [figure, another] = text.match(FIGURE) ?? [];
  if (!figure || another) return undefined;
  const isNegative = /^[^\p{L}\d]*[-−]|^\(.*\)$/u.test(text);
  const readings = ['.', ','].flatMap((decimalMark) => plainly(figure, decimalMark) ?? []);
  if (!readings.length) return undefined;
  return {
    figure,
    readings: [...new Set(readings)].map((reading) => (isNegative && reading !== '0' ? `-${reading}` : reading)),
    unit: essence(text.replace(figure, '')),
  };
}

/** The figure with no grouping and no needless zeros, if it can be read with that decimal mark. */
function plainly(figure: string, decimalMark: string): string | undefined {
  const [whole = '', fraction = '', more] = figure.split(decimalMark);
  // Thousands, or the lakhs and crores of India. Zeros in front make it a code, such as a postcode.
  const isWhole = /^(0?\d?|[1-9]\d*|[1-9]\d{0,2}(\D\d{3})+|[1-9]\d?(,\d\d)+,\d{3})$/.test(whole);
  if (more !== undefined || !isWhole || /\D/.test(fraction)) return undefined;
  const decimals = fraction.replace(/0+$/, '');
  return `${BigInt(whole.replace(/\D/g, ''))}${decimals && `.${decimals}`}`;
}

function isSameAmount(typed: Amount, shown: Amount): boolean {
  if (typed.unit && typed.unit !== shown.unit) return false;
  const shared = typed.readings.filter((reading) => shown.readings.includes(reading));
  // Where what was typed has two readings, a field that rewrote it may have chosen the wrong one.
  return shared.length > 0 && (typed.readings.length === 1 || shown.figure.startsWith(typed.figure));
}

/** Each point or comma inside a word or a number, with the characters on both sides. */
function jointsIn(text: string): string[] {
  return [...text.toLowerCase().matchAll(/(?=([\p{L}\p{N}][.,][\p{L}\p{N}]))/gu)].flatMap(([, joint]) => joint ?? []);
}

/** Unicode keeps each script's digits in a run from 0 to 9. */
function withAsciiDigits(text: string): string {
  const placeOf = (code: number): number =>
    /\p{Nd}/u.test(String.fromCodePoint(code - 1)) ? placeOf(code - 1) + 1 : 0;
  return text
    .replace(/\p{Nd}/gu, (digit) => String(placeOf(digit.codePointAt(0) ?? 0) % 10))
    .replaceAll('\u066b', '.')
    .replaceAll('\u066c', ',');
}

function essence(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

/** A code editor draws numbers beside its lines, and only the lines in view. */
function hasLineNumbers(value: string, text: string): boolean {
  const lines = value.split('\n').map((line) => squash(line.replaceAll('\u200b', '')));
  const code = lines.filter((line) => !/^\d*$/.test(line));
  const wanted = squash(text.replace(/^\s*\d*\s*$/gm, ''));
  const figures = text.split('\n').flatMap((line) => /^\d+$/.exec(line.trim()) ?? []);
  return (
    (code.length > 10 || figures.every((figure) => lines.includes(figure))) &&
    lines.some((line) => /^\d+$/.test(line)) &&
    code.length > 0 &&
    (code.length > 10 ? wanted.includes(code.join(' ')) : wanted === code.join(' '))
  );
}
