// Draws assertions from what a run saw change.
import { literalPattern } from '../core/literal-pattern.ts';
import type { Observation } from '../core/observation.ts';
import { effectBetween, linesIn, type Piece, piecesOf, wordsIn } from '../core/page-text.ts';
import { placeholdersIn } from '../core/placeholders.ts';
import type { Step } from '../core/step.ts';
import { fold, hasPhrase } from '../core/text.ts';
import { literal } from './code.ts';
import { framesOf, locatorOf, type Place, scopeOf } from './locators.ts';

const MOST_TEXTS = 3;
const LONGEST_TEXT = 160;
/** Times, dates, serial numbers and references, which the next run will not see again. */
const FLEETING = /\d:\d\d|\d[-/.]\d+[-/.]\d|^#\d|^(?![$€£¥])\S*\d{3}|(?=\S*[a-z])(\d\S*){3}/i;

/** `given` is all that the run was told or entered, which will be the same next time. */
function lasting(words: string[], given: string): Array<string | undefined> {
  const bare = (word: string): string => fold(word).replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}]+$/gu, '');
  return words.map((word) => (FLEETING.test(word) && !hasPhrase(given, bare(word)) ? undefined : word));
}

export function expectAddress(url: string, { tab }: Place, given: string): string[] {
  if (!URL.canParse(url) || placeholdersIn(url).length || url.endsWith('…')) return [];
  const { pathname, hash } = new URL(url);
  const route = /^#!?\/[^?]+/.exec(hash)?.[0] ?? '';
  const segments = lasting((pathname + route).split('/'), given).map((segment) =>
    segment === undefined || (/^\d+$/.test(segment) && !hasPhrase(given, segment)) ? '[^/]+' : literalPattern(segment),
  );
  return [`await expect(${tab}).toHaveURL(/${segments.join('\\/')}([?#]|$)/);`];
}

function shapeOf({ text }: Piece): string {
  return text.replace(/\d+/g, '0');
}

/** The shapes of text whose figures changed at every step, also one that only typed: they change by themselves. */
export function tickingIn(steps: Step[]): string[] {
  const onlyTypes = ({ decision }: Step): boolean =>
    decision.actions.every((action) => action?.command === 'type' && !action.submit);
  const [first = [], ...rest] = steps.flatMap(({ observation }, index) => {
    const next = steps[index + 1];
    return next ? [effectBetween(observation, next.observation).appeared.map(shapeOf)] : [];
  });
  if (!rest.length || !steps.slice(0, -1).some(onlyTypes)) return [];
  return first.filter((shape) => rest.every((shapes) => shapes.includes(shape)));
}

/** What `place.page` shows that `before` did not, and what it no longer shows of the things that the run was about. */
export function expectChange(before: Observation, place: Place, given: string, ticking: string[]): string[] {
  const { page } = place;
  const isGiven = ({ text }: Piece): boolean => text.length > 2 && hasPhrase(given, fold(text));
  const rank = (piece: Piece): number => (isGiven(piece) ? 0 : piece.role === 'heading' ? 1 : piece.id ? 3 : 2);
  const effect = effectBetween(before, page);
  const appeared = effect.appeared
    .filter((piece) => isPlain(piece) && !ticking.includes(shapeOf(piece)))
    .sort((a, b) => rank(a) - rank(b))
    .filter((piece, index) => rank(piece) < 3 || index === 0)
    .flatMap((piece) => locatorFor(piece, place, given) ?? []);
  const vanished = effect.vanished.filter(
    (piece) => piece.role === 'text' && !framesOf(piece).length && isPlain(piece) && isGiven(piece),
  );
  // "Birch" has gone, although "Birchwood" has not.
  const gone = (piece: Piece): string | undefined =>
    fold(linesIn(page).flatMap(wordsIn).join(' ')).includes(fold(piece.text))
      ? `${place.tab}.getByText(${literal(piece.text)}, { exact: true }).filter({ visible: true })`
      : locatorFor(piece, place, given);
  return [
    ...appeared.slice(0, MOST_TEXTS).map((locator) => `await expect(${locator}).toBeVisible();`),
    ...vanished.slice(-MOST_TEXTS).map((piece) => `await expect(${gone(piece)}).toBeHidden();`),
  ];
}

/** That the first page is the one that the run began on. The rest of it may be different tomorrow. */
export function expectHeading(place: Place, given: string): string[] {
  const heading = piecesOf(place.page).find((piece) => piece.role === 'heading' && isPlain(piece));
  const locator = heading && locatorFor(heading, place, given);
  return locator ? [`await expect(${locator}).toBeVisible();`] : [];
}

/** The text on the last page that gave the run its output. */
export function expectOutput(output: unknown, place: Place, given: string): string[] {
  const values = (JSON.stringify(output) ?? '').match(/(?<=[:,[]|^)("(?:[^"\\]|\\.)+"(?!:)|-?\d[\d.]*)/g) ?? [];
  const pieces = piecesOf(place.page).filter(isPlain);
  const sources = values
    .map((value) => fold(String(JSON.parse(value))))
    .flatMap((value) => pieces.find(({ text }) => hasPhrase(fold(text), value)) ?? []);
  return [...new Set(sources)]
    .flatMap((piece) => locatorFor(piece, place, `${given}\n${fold(piece.text)}`) ?? [])
    .slice(0, MOST_TEXTS)
    .map((locator) => `await expect(${locator}).toBeVisible();`);
}

/** A matcher for a dialog's message. */
export function messageMatcher(message: string, { file }: Place, given: string): string {
  const words = lasting(message.split(' '), given);
  if (!words.includes(undefined)) return file.text(message);
  const start = words.slice(0, words.indexOf(undefined)).join(' ');
  return `expect.stringContaining(${file.text(start)})`;
}

/** Not too long, and neither a hidden secret nor perception's own remark. */
function isPlain({ text }: Piece): boolean {
  return text.length <= LONGEST_TEXT && !/\(progress \S+ of |…$/.test(text) && !text.includes('{{');
}

function locatorFor(piece: Piece, place: Place, given: string): string | undefined {
  const words = lasting(piece.text.split(' '), given);
  const control = piece.id && place.page.elements.find(({ id }) => id === piece.id);
  // What narrows a locator can fit a look-alike too, and one of them is enough to be seen.
  if (control)
    return words.includes(undefined) ? undefined : locatorOf(control, place)?.replace(/^near\(.*/s, '$&.first()');
  if (words.every((word) => word === undefined)) return undefined;
  const text = literal(words.map((word) => word ?? '*').join(' '));
  return place.file.call('shown', scopeOf(place, framesOf(piece)), text);
}
