// Draws assertions from what a run's actions changed. Text that is merely on the page may be different tomorrow.
import { literalPattern } from '../core/literal-pattern.ts';
import type { Observation } from '../core/observation.ts';
import { effectBetween, linesIn, type Piece, piecesOf, wordsIn } from '../core/page-text.ts';
import { placeholdersIn } from '../core/placeholders.ts';
import { fold, hasPhrase } from '../core/text.ts';
import { literal } from './code.ts';
import { lasting, tellsTime } from './fleeting.ts';
import { framesOf, type Place, scopeOf } from './locators.ts';

/** What the run was told or entered, which will be the same next time. */
export interface Given {
  /** All of it, folded. */
  text: string;
  /** The variables' values and what was typed or chosen, each folded. */
  values: string[];
}

/** How the page came to be as it is. */
export interface Arrival {
  before: Observation;
  /** A document was loaded, so all of its text is new, a tip of the day as much as a confirmation. */
  loaded: boolean;
}

const MOST_TEXTS = 3;
const LONGEST_TEXT = 160;
const SHORTEST_GIVEN = 3;

/** A regular expression for the URLs with this path, whatever ids they have. */
export function addressPattern(url: string, given: Given): string | undefined {
  if (!URL.canParse(url) || placeholdersIn(url).length || url.endsWith('…')) return undefined;
  const { pathname, hash } = new URL(url);
  const route = /^#!?\/[^?]+/.exec(hash)?.[0] ?? '';
  const segments = lasting((pathname + route).split('/'), given.text).map((segment) =>
    segment === undefined || /^\d+$/.test(segment) ? '[^/]+' : literalPattern(segment),
  );
  return `/${segments.join('\\/')}([?#]|$)/`;
}

/** That the tab has gone from `earlier` to `url`. Where only the query differs, its new parameters are what shows that. */
export function expectAddress(url: string, earlier: string, { tab }: Place, given: Given): string[] {
  const path = addressPattern(url, given);
  if (!path) return [];
  if (path !== addressPattern(earlier, given)) return [`await expect(${tab}).toHaveURL(${path});`];
  const [now = [], then = []] = [url, earlier].map((each) => new URL(each).search.slice(1).split('&'));
  const parameter = now.find((each) => /^[a-z_]+=([a-z_-]{1,16}|\d+)$/i.test(each) && !then.includes(each));
  return parameter ? [`await expect(${tab}).toHaveURL(/[?&]${parameter.replace(/=\d+$/, '=\\d+')}([&#]|$)/);`] : [];
}

/** What the actions brought onto `place.page`, and what they took off it. */
export function expectChange({ before, loaded }: Arrival, place: Place, given: Given): string[] {
  const { page } = place;
  const { incidental } = page;
  const isMoved = before.url !== page.url;
  const effect = effectBetween(before, page, false);
  const isCaused = (piece: Piece): boolean =>
    isPlain(piece) && !tellsTime(piece.text) && (incidental ? !incidental.includes(piece.text) : !piece.id);
  const [appeared, vanished] = [effect.appeared.filter(isCaused), effect.vanished.filter(isCaused)];
  const replaced = replacementsBetween(before, page);
  const isGiven = ({ text }: Piece): boolean =>
    (text.length >= SHORTEST_GIVEN && hasPhrase(given.text, fold(text))) ||
    given.values.some((value) => value.length >= SHORTEST_GIVEN && hasPhrase(fold(text), value));
  const isAlert = ({ within }: Piece): boolean => within.some(({ role }) => /^alert(dialog)?$/.test(role));
  // Text in the place of other text may be a ticker's next value, so it is only the old text that is expected to go.
  const added = isMoved ? [] : appeared.filter((piece) => !replaced.has(piece.text));
  const headings = (isMoved ? appeared : added).filter(({ role }) => role === 'heading');
  const isAllThereIs = piecesOf(page).length === 1;
  const told = [
    ...appeared.filter(isGiven),
    ...headings.slice(0, 1),
    ...appeared.filter((piece) => isAlert(piece) || isAllThereIs),
    ...added.filter(({ id }) => !id).slice(0, loaded ? 1 : undefined),
  ];
  const shows = [...new Set(told.length || loaded ? told : added.slice(0, 1))]
    .flatMap((piece) => locatorFor(piece, place, given.text) ?? [])
    .slice(0, MOST_TEXTS);

  const hasGone = (piece: Piece): boolean => isGiven(piece) || (!loaded && !shows.length && replaced.has(piece.text));
  const hides = (isMoved ? [] : vanished)
    .filter((piece) => !piece.id && hasGone(piece))
    .slice(-MOST_TEXTS)
    .map((piece) => goneLocator(piece, place));
  return [
    ...shows.map((locator) => `await expect(${locator}).toBeVisible();`),
    ...hides.map((locator) => `await expect(${locator}).toBeHidden();`),
  ];
}

/** The texts, old and new, of each place where plain text gave way to other text. A place is known by what it follows. */
function replacementsBetween(before: Observation, after: Observation): Set<string> {
  const changesIn = (page: Observation, other: Observation): Map<string, Piece[]> => {
    const common = new Set(piecesOf(other).map(({ text }) => text));
    const changes = new Map<string, Piece[]>();
    let anchor = '';
    for (const piece of piecesOf(page))
      if (common.has(piece.text)) anchor = piece.text;
      else changes.set(anchor, [...(changes.get(anchor) ?? []), piece]);
    return changes;
  };
  const come = changesIn(after, before);
  const pieces = [...changesIn(before, after)].flatMap(([anchor, gone]) => {
    const successors = come.get(anchor);
    return successors && gone.every(({ id }) => !id) ? [...gone, ...successors] : [];
  });
  return new Set(pieces.map(({ text }) => text));
}

/** "Birch" has gone, although "Birchwood" has not. */
function goneLocator(piece: Piece, place: Place): string {
  const scope = scopeOf(place, framesOf(piece));
  return fold(linesIn(place.page).flatMap(wordsIn).join(' ')).includes(fold(piece.text))
    ? `${scope}.getByText(${literal(piece.text)}, { exact: true }).filter({ visible: true })`
    : place.file.call('shown', scope, literal(piece.text));
}

/** That the first page is the one that the run began on. The rest of it may be different tomorrow. */
export function expectHeading(place: Place, given: Given): string[] {
  const { incidental = [] } = place.page;
  const heading = piecesOf(place.page).find(({ role }) => role === 'heading');
  const isSteady = heading && isPlain(heading) && !tellsTime(heading.text) && !incidental.includes(heading.text);
  const locator = isSteady && locatorFor(heading, place, given.text);
  return locator ? [`await expect(${locator}).toBeVisible();`] : [];
}

/** The text on the last page that gave the run its output. */
export function expectOutput(output: unknown, place: Place): string[] {
  const { incidental = [] } = place.page;
  const values = (JSON.stringify(output) ?? '').match(/(?<=[:,[]|^)("(?:[^"\\]|\\.)+"(?!:)|-?\d[\d.]*)/g) ?? [];
  const pieces = piecesOf(place.page).filter((piece) => isPlain(piece) && !incidental.includes(piece.text));
  const sources = values
    .map((value) => fold(String(JSON.parse(value))))
    .flatMap((value) => pieces.find(({ text }) => hasPhrase(fold(text), value)) ?? []);
  return [...new Set(sources)]
    .flatMap((piece) => locatorFor(piece, place, fold(piece.text)) ?? [])
    .slice(0, MOST_TEXTS)
    .map((locator) => `await expect(${locator}).toBeVisible();`);
}

/** A matcher for a dialog's message. */
export function messageMatcher(message: string, { file }: Place, given: Given): string {
  const words = lasting(message.split(' '), given.text);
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
  // What is left of "21 b" would be found on any page.
  if (words.includes(undefined) && words.join('').length < SHORTEST_GIVEN) return undefined;
  const text = literal(words.map((word) => word ?? '*').join(' '));
  return place.file.call('shown', scopeOf(place, framesOf(piece)), text);
}
