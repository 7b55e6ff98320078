// Compares text as a reader would, in any script: "1.300,50" is "1,300.5", and 950 is not in 950.50.
import type { Variables } from '../core/action.ts';
import { fill } from '../core/placeholders.ts';
import { fold, hasPhrase } from '../core/text.ts';

/** In a pattern, stands for a figure or a reference such as `A17`, but never for 0. */
export const ANY_FIGURE = '{{#}}';
/** In a pattern, stands for one word. Only version 1 wrote it. */
export const ANY_WORD = '{{*}}';
/** In a pattern, stands for one word or several. A pattern has at most one. */
export const ANY_WORDS = '{{**}}';

export const FIGURE = /\p{Nd}+(?:[.,]\p{Nd}+)*/gu;
export const PLACEHOLDER = /\{\{[^{}]*\}\}/gu;
const REFERENCE = String.raw`(?<![a-zA-Z\p{Nd}])(?=[a-zA-Z]*\p{Nd})[a-zA-Z\p{Nd}]+(?:[.,]\p{Nd}+)*`;
const PLACEHOLDER_OR_REFERENCE = new RegExp(`(${PLACEHOLDER.source}|${REFERENCE})`, 'gu');
const NOTATIONS = [
  /^([1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d+))?$/,
  /^([1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?$/,
  /^(\d+)[.,](\d+)$/,
];

const segmenter = new Intl.Segmenter('und', { granularity: 'word' });

/** Text without its case, its spacing, the width of its characters or the notation of its figures. */
export function normal(text: string): string {
  return fold(text.normalize('NFKC')).replace(FIGURE, (figure) => {
    const [, whole, fraction = ''] = NOTATIONS.map((notation) => notation.exec(figure)).find(Boolean) ?? [];
    const decimals = fraction.replace(/0+$/, '');
    return whole ? whole.replace(/\D/g, '') + (decimals && `.${decimals}`) : figure;
  });
}

/** Also of text that is written without spaces. */
export function wordsOf(text: string): string[] {
  return [...segmenter.segment(normal(text))].flatMap(({ segment, isWordLike }) => (isWordLike ? segment : []));
}

export function figuresIn(text: string): string[] {
  return normal(text).match(FIGURE) ?? [];
}

export function hasLetter(text: string): boolean {
  return /\p{L}/u.test(text);
}

/** Whether a word is long enough that two texts are unlikely to share it by chance. */
export function isTelling(word: string): boolean {
  return word.length > 3 || /\d|^\p{Lo}{2}/u.test(word);
}

/** Whether `text` has `phrase` as whole words and whole figures. */
export function says(text: string, phrase: string): boolean {
  return hasPhrase(normal(text), normal(phrase));
}

/** A template without its placeholders. No phrase runs across the place of one. */
export function withoutPlaceholders(template: string): string {
  return template.replace(PLACEHOLDER, '\0');
}

/** Opens the counts, times and references in a template, which differ each time, but for the figures in `kept`. */
export function masked(template: string, kept: string[] = []): string {
  return template.replace(PLACEHOLDER_OR_REFERENCE, (token) => {
    const stays = token.startsWith('{{') || token === '0' || figuresIn(token).some((figure) => kept.includes(figure));
    return stays ? token : ANY_FIGURE;
  });
}

/** Makes a test for `normal` text that is all of `pattern`. */
export function matcher(pattern: string, variables: Variables | undefined): (text: string) => boolean {
  const wanted = normal(fill(pattern, variables));
  if (!wanted.includes('{{')) return (text) => text === wanted;
  const words = wanted.split(/[ /]/);
  return (text) => {
    const found = text.split(/[ /]/);
    if (words.includes(ANY_WORDS)) found.splice(words.indexOf(ANY_WORDS), found.length - words.length);
    return found.length === words.length && words.every((word, index) => isWord(word, found[index] ?? ''));
  };
}

function isWord(pattern: string, word: string): boolean {
  if (pattern === word || pattern === ANY_WORD || pattern === ANY_WORDS) return true;
  const wanted = pattern.split(PLACEHOLDER_OR_REFERENCE);
  const found = word.split(PLACEHOLDER_OR_REFERENCE);
  return (
    wanted.length === found.length &&
    wanted.every((part, index) => (part === ANY_FIGURE ? found[index] !== '0' : part === found[index]))
  );
}

export function fits(pattern: string, text: string, variables: Variables | undefined): boolean {
  return matcher(pattern, variables)(normal(text));
}

/** A pattern as a person reads it. */
export function spelled(pattern: string, variables: Variables | undefined): string {
  return fill(pattern, variables).replaceAll(ANY_FIGURE, '…').replaceAll(ANY_WORD, '…').replaceAll(ANY_WORDS, '…');
}
