// What an action brought about when it was recorded, and whether it has done so again.
import type { ActionResult, Variables } from '../core/action.ts';
import type { Observation } from '../core/observation.ts';
import { type Piece, piecesOf, piecesOnlyIn } from '../core/page-text.ts';
import type { Performed } from '../core/performed.ts';
import { fill } from '../core/placeholders.ts';
import { fold, hasPhrase, quote } from '../core/text.ts';
import type { Bindings } from './bindings.ts';
import { masked, matcher, placeOf, placePattern } from './patterns.ts';
import type { Effect, RecordedStep, Recording } from './recording.ts';

/** These check their own work, or have nothing to do on a page that is already as it should be. */
const SELF_CHECKING = /^(type|select|check|scroll|hover|wait|find|read|navigate)$/;
const MOST_PIECES = 2;
const LONGEST_PIECE = 120;

type ElementState = Recording['end'];

/** What the action's own result said. */
export function outcomeOf({ action, result }: Performed, variables: Variables): Effect {
  return {
    ...(result.pageChanged && !SELF_CHECKING.test(action.command) && { changed: true }),
    ...(result.submitted === 'yes' &&
      (!SELF_CHECKING.test(action.command) || action.submit === true) && { submitted: true }),
    ...(result.downloads?.length && { downloaded: true }),
    ...(action.command === 'select' && namesChoice(action.value, result, variables) && { chosen: true }),
  };
}

function namesChoice(value: unknown, { message }: ActionResult, variables: Variables | undefined): boolean {
  return [value].flat().every((each) => fold(message).includes(fold(quote(fill(String(each), variables)))));
}

/** The few things that best show how the page went from `before` to `after`. `answers` are expected to differ next time. */
export function changeOf(before: Observation, after: Observation, bindings: Bindings, answers: string[]): ElementState {
  const moved = placeOf(after.url) !== placeOf(before.url);
  const isSteady = ({ text }: Piece): boolean =>
    text.length <= LONGEST_PIECE &&
    /\p{L}/u.test(masked(bindings.template(text))) &&
    !answers.some((answer) => hasPhrase(fold(text), answer)) &&
    bindings.tracesIn(masked(bindings.template(text))).length === 0;
  const holdsVariable = ({ text }: Piece): boolean => bindings.template(text) !== text;
  const patterns = (pieces: Piece[]): string[] =>
    [...new Set(pieces.map(({ text }) => masked(bindings.template(text))))].slice(0, MOST_PIECES);

  const appeared = piecesOnlyIn(after, before);
  const steady = appeared.filter(isSteady);
  const isText = ({ role }: Piece): boolean => role === 'text';
  // Much new text is a new view, whose content may be different tomorrow; a little is a message.
  const isMessage = appeared.filter(isText).length <= MOST_PIECES;
  const telling = [
    steady.filter(holdsVariable).slice(0, 1),
    steady.filter(({ role }) => role === 'heading').slice(0, 1),
    isMessage ? steady.filter(isText) : [],
    appeared.length === 1 ? steady : [],
  ].find((pieces) => pieces.length);
  const shows = patterns(telling ?? []);

  const vanished = moved || after.truncated || after.dialog ? [] : piecesOnlyIn(before, after);
  const remains = (pattern: string): boolean => isShown(pattern, after, bindings.values);
  const hides = patterns(
    vanished.filter((piece) => isSteady(piece) && (holdsVariable(piece) || bindings.inGoal(piece.text))),
  ).filter((pattern) => !remains(pattern));
  return {
    ...(moved && { url: placePattern(after.url, bindings) }),
    ...(shows.length > 0 && { shows }),
    ...(hides.length > 0 && { hides: hides.slice(0, 1) }),
  };
}

export function isShown(pattern: string, page: Observation, variables: Variables | undefined): boolean {
  const matches = matcher(pattern, variables);
  return piecesOf(page).some(({ text }) => matches(text));
}

/** How a result falls short of the recorded one, if it does. */
export function outcomeFault(
  { action, effect = {} }: RecordedStep,
  result: ActionResult,
  variables: Variables | undefined,
): string | undefined {
  if (effect.submitted && !result.submitted) return 'it sent nothing to the site';
  if (effect.downloaded && !result.downloads?.length) return 'nothing was downloaded';
  if (effect.chosen && !namesChoice(action.value, result, variables))
    return `another option was chosen. ${result.message}`;
  return undefined;
}

/** How the page falls short of the recorded state, if it does. */
export function stateFault(
  { url, shows = [], hides = [] }: ElementState,
  page: Observation,
  variables: Variables | undefined,
): string | undefined {
  if (url && !matcher(url, variables)(placeOf(page.url))) return `the browser is at ${placeOf(page.url)}, not ${url}`;
  const missing = shows.find((pattern) => !isShown(pattern, page, variables));
  if (missing) return `the page does not show ${quote(fill(missing, variables))}`;
  const left = hides.find((pattern) => isShown(pattern, page, variables));
  return left && `the page still shows ${quote(fill(left, variables))}`;
}
