// What an action brought about when it was recorded, and the evidence that it has done so again.
import { hasEffect, isCommand } from '../actions/commands.ts';
import type { ActionResult, AnyAction, SentRequest, Variables } from '../core/action.ts';
import type { Observation } from '../core/observation.ts';
import { effectBetween } from '../core/page-text.ts';
import type { Performed } from '../core/performed.ts';
import { fill } from '../core/placeholders.ts';
import { lostRequest, refusedRequests } from '../core/requests.ts';
import { fold, quote } from '../core/text.ts';
import { isAt, placeOf, placePattern } from './addresses.ts';
import type { Bindings } from './bindings.ts';
import { CELL_EDGE, type Fact, isSentence, PageFacts } from './page-facts.ts';
import { fits, hasLetter, masked, normal, spelled, withoutPlaceholders } from './patterns.ts';
import { hasQuote } from './record-inputs.ts';
import type { Effect, ExpectedPage, RecordedStep } from './recording.ts';

/** More new lines than this are a new view, whose content may be different tomorrow; fewer are a message. */
const MOST_MESSAGES = 5;
const MOST_NAMED = 3;
const LONGEST_MESSAGE = 300;

/** What the action's own result said. Filling a field checks itself, and has nothing to do where it is already right. */
export function outcomeOf(performed: Performed, bindings: Bindings): Effect {
  const { action, result } = performed;
  const setsOff = hasEffect(action, 'press', 'code') || action.submit === true;
  const statuses = [...refusalsIn(performed).map(({ status }) => status), result.details?.errorStatus].flatMap(
    (status) => status ?? [],
  );
  return {
    ...(result.pageChanged && hasEffect(action, 'press') && { changed: true }),
    ...(result.submitted === 'yes' && setsOff && { submitted: true }),
    ...(result.downloads?.length && { downloaded: true }),
    ...(isCommand(action, 'select') && choseExactly(action, result, bindings.values) && { chosen: true }),
    ...(result.requests?.length && result.requests.every(({ status }) => status) && { answered: true }),
    ...(result.details?.invalidField && { invalidField: result.details.invalidField.name }),
    ...(statuses.length > 0 && { statuses }),
    ...(result.submitted && { passing: (result.details?.messages ?? []).map((text) => patternOf(text, bindings)) }),
  };
}

function patternOf(text: string, bindings: Bindings): string {
  return masked(bindings.shown(text), bindings.wording.figures);
}

/** The requests that the server refused, of an action or of those that a script called. */
export function refusalsIn({ result, before }: Performed): SentRequest[] {
  const results = [result, ...(result.script?.actions.map((inner) => inner.result) ?? [])];
  return results.flatMap((each) => refusedRequests(each, before.url));
}

function choseExactly({ value }: AnyAction, { details }: ActionResult, variables: Variables | undefined): boolean {
  const chosen = details?.chosen?.map(fold) ?? [];
  return [value].flat().every((each) => chosen.includes(fold(fill(String(each), variables))));
}

/** The alerts, and the text outside the lists, that are new in more than their figures, which a clock changes too. */
function newMessages(before: Observation, after: Observation): Fact[] {
  const outline = (text: string): string => masked(normal(text));
  const told = ({ prose, signs, isAlert }: Fact): string[] => [...prose, ...(isAlert ? signs : [])].map(outline);
  const known = new Set(PageFacts.of(before).facts.flatMap(told));
  const { facts, messages, notices } = PageFacts.of(after);
  const candidates = new Set([...messages, ...notices.flat()]);
  return facts.filter((fact) => (fact.isAlert || candidates.has(fact)) && told(fact).some((text) => !known.has(text)));
}

export interface ChangeOptions {
  /** The step sent something or was the last, so the messages that followed say how it went. */
  isOutcome: boolean;
  /** A wait follows, so what is shown now will soon be gone. */
  isPassing: boolean;
  /** What the model quoted when it next decided. */
  quotes: string[];
  /** Picks out the text that answered the run, which is expected to differ next time. */
  isAnswer(text: string): boolean;
}

/** The few things that best show how the page went from `before` to `after`. */
export function changeOf(before: Observation, after: Observation, bindings: Bindings, options: ChangeOptions): Effect {
  const moved = placeOf(after.url) !== placeOf(before.url);
  const pattern = (text: string): string => patternOf(text, bindings);
  const holdsVariable = (text: string): boolean => bindings.hasVariable(bindings.shown(text));
  const isSteady = (text: string): boolean =>
    text.length <= LONGEST_MESSAGE && !options.isAnswer(text) && !bindings.tracesIn(pattern(text)).length;
  const isWorded = (text: string): boolean => hasLetter(withoutPlaceholders(pattern(text)));

  const { appeared, vanished } = effectBetween(before, after, moved);
  const [earlier, page] = [PageFacts.of(before), PageFacts.of(after)];
  const known = new Set(earlier.facts.map(({ text }) => text));
  const changed = options.isPassing ? [] : page.facts.filter(({ text }) => !known.has(text));
  // Where the model has quoted what told it how the step went, the rest of the text need not come back.
  const isQuoted = changed.some(({ text }) => options.quotes.some((each) => hasQuote(text, each)));

  // Of a row, the cells that say whose it is and those that are new to it: its status, say.
  const named = changed
    .filter(({ text, prose, list }) => holdsVariable(text) && (list !== undefined || prose.length > 0))
    .map(({ cells, signs }) => {
      const was = earlier.facts.find((fact) => cells.some((cell) => holdsVariable(cell) && fact.cells.includes(cell)));
      const tells = (cell: string): boolean => options.isOutcome && !isQuoted && was?.cells.includes(cell) === false;
      return cells
        .filter((cell) => !signs.includes(cell) && isSteady(cell) && (holdsVariable(cell) || tells(cell)))
        .join(CELL_EDGE);
    });

  const messages = newMessages(before, after);
  const isMessage = options.isOutcome && messages.length <= MOST_MESSAGES;
  // A short table that is all new is a receipt. Rows that come into a list that was there are not.
  const oldLists = new Set(page.facts.filter(({ text }) => known.has(text)).map(({ list }) => list));
  const receipt = changed.filter(({ list }) => list !== undefined && !oldLists.has(list));
  const told = [
    ...changed.filter(({ isHeading }) => isHeading).slice(0, 1),
    ...(isMessage ? changed.filter(({ list }) => list === undefined) : []),
    ...(isMessage && receipt.length <= MOST_MESSAGES && receipt.every(({ cells }) => cells.length <= 2) ? receipt : []),
  ].flatMap(({ prose }) => prose);
  const lone = appeared.length === 1 && !named.length && !options.isPassing ? appeared.map(({ text }) => text) : [];
  const said = isQuoted ? [] : [...told, ...lone].filter((text) => isSteady(text) && isWorded(text));
  const shows = [...new Set([...named.filter(Boolean).slice(0, MOST_NAMED), ...said].map(pattern))];

  const hides = vanished
    .map(({ text }) => text)
    .filter((text) => isSteady(text) && (holdsVariable(text) || (isWorded(text) && bindings.wording.says(text))))
    .map(pattern)
    .filter((text) => !page.shows(text, bindings.values));
  const alerts = messages.filter(({ isAlert }) => isAlert).map(({ text }) => pattern(text));
  const isCounted = isMessage && !messages.some(({ text }) => options.isAnswer(text));
  return {
    ...(moved && { url: placePattern(after.url, bindings) }),
    ...(shows.length > 0 && { shows }),
    ...(hides.length > 0 && { hides: hides.slice(0, 1) }),
    ...(alerts.length > 0 && { alerts }),
    ...(isCounted && { messageCount: messages.length }),
    ...(isCounted && isQuoted && { sentences: messages.filter(isSentence).map(({ text }) => pattern(text)) }),
  };
}

/** How a result falls short of the recorded one, if it does. */
export function outcomeFault(
  { effect = {} }: RecordedStep,
  performed: Performed,
  variables: Variables | undefined,
): string | undefined {
  const { action, result } = performed;
  const error = refusalsIn(performed).find(({ status = 0 }) => !effect.statuses?.includes(status));
  if (error) return `the server answered ${error.status} to ${error.method} ${placeOf(error.url)}`;
  const lost = lostRequest(result, performed.before.url);
  if (lost && effect.answered) return `${lost.method} ${placeOf(lost.url)} failed`;
  const [waiting] = result.requests?.every(({ status }) => !status) ? result.requests : [];
  if (waiting && effect.answered && result.details?.overdue)
    return `the server has not answered ${waiting.method} ${placeOf(waiting.url)}`;
  const { errorStatus } = result.details ?? {};
  if (errorStatus && !effect.statuses?.includes(errorStatus)) return `the server answered ${errorStatus}`;
  const invalid = result.details?.invalidField?.name;
  // Once a form has been let through, the steps that put it right would send it again.
  if (invalid !== effect.invalidField)
    return invalid === undefined
      ? 'the browser did not refuse the form, as it had before'
      : `the browser refused the form, for ${quote(invalid)}`;
  const { passing, shows = [] } = effect;
  const flashed =
    passing &&
    result.details?.messages?.find((text) => ![...passing, ...shows].some((each) => fits(each, text, variables)));
  if (flashed) return `the page showed ${quote(flashed)} for a moment`;
  if (effect.submitted && !result.submitted) return 'it sent nothing to the site';
  if (effect.downloaded && !result.downloads?.length) return 'nothing was downloaded';
  if (effect.chosen && !choseExactly(action, result, variables))
    return `it chose ${quote(result.details?.chosen?.join(', ') ?? '')}`;
  return undefined;
}

/** The alert or the further message that has appeared this time and did not when the step was recorded. */
export function messageFault(
  { alerts = [], shows = [], sentences, messageCount = Number.POSITIVE_INFINITY }: Effect,
  before: Observation,
  after: Observation,
  variables: Variables | undefined,
): string | undefined {
  if (after.dialog) return undefined;
  const messages = newMessages(before, after);
  const expected = [...alerts, ...shows, ...(sentences ?? [])];
  const unexpected = messages.filter(({ text }) => !expected.some((each) => fits(each, text, variables)));
  const alert = unexpected.find((fact) => fact.isAlert || (sentences && isSentence(fact)));
  const extra = alert ?? (messages.length > messageCount ? unexpected[0] : undefined);
  return extra && `the page says ${quote(extra.text)}`;
}

/** How the page falls short of the recorded one, if it does. */
export function pageFault(
  { url, shows = [], hides = [] }: ExpectedPage,
  page: Observation,
  variables: Variables | undefined,
): string | undefined {
  if (url && !isAt(url, page.url)) return `the browser is at ${placeOf(page.url)}, not ${url}`;
  const isShown = (pattern: string): boolean => PageFacts.of(page).shows(pattern, variables);
  const missing = shows.find((pattern) => !isShown(pattern));
  if (missing) return `the page does not show ${quote(spelled(missing, variables))}`;
  const left = hides.find(isShown);
  return left && `the page still shows ${quote(spelled(left, variables))}`;
}
