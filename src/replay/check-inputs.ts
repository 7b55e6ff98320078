// Says how a decision's inputs differ from the recorded ones. Each function gives nothing where they are the same.
import type { Variables } from '../core/action.ts';
import type { Observation, PageElement } from '../core/observation.ts';
import { fill } from '../core/placeholders.ts';
import { quote, squash } from '../core/text.ts';
import { dayOf } from './dates.ts';
import { cellsOf, type Fact, filledCells, PageFacts } from './page-facts.ts';
import { fits, hasLetter, masked, matcher, normal, spelled } from './patterns.ts';
import type { DecisionInputs, RowInputs } from './recording.ts';
import { columnsDifference, rowAround } from './rows.ts';
import { digestOfValues, type Seen } from './seen.ts';

/** The inputs that no wait can change. */
export function givenDifference(
  { variables: judged = {}, day, picture }: DecisionInputs,
  variables: Variables,
): string | undefined {
  const name = Object.keys(judged).find((each) => String(judged[each]) !== String(variables[each]));
  if (name)
    return `it rested on {{${name}}}, which was ${quote(String(judged[name]))} and is now ${quote(String(variables[name]))}`;
  if (picture) return 'it may have been read from a picture';
  return day && day !== dayOf(new Date()) ? `it rested on the date, which was ${day}` : undefined;
}

/** `whole` is the page without a token budget: text that the budget now leaves out has not changed. */
export function shownDifference(inputs: DecisionInputs, seen: Seen, whole: Observation): string | undefined {
  const { page, variables } = seen;
  if (inputs.dialog !== undefined) {
    if (!page.dialog) return 'no dialog is open';
    if (!fits(inputs.dialog, page.dialog.message, variables))
      return `the dialog now says ${quote(page.dialog.message)}`;
  }
  if (inputs.results && inputs.results !== seen.resultsDigest)
    return `it rested on what was read before it, which is now ${quote(seen.results.at(-1) ?? '')}`;
  const lost = inputs.showed?.find((text) => !seen.earlierPages.some((earlier) => earlier.shows(text, variables)));
  if (lost) return `it rested on ${quote(spelled(lost, variables))}, which no earlier page showed this time`;
  const link = inputs.links?.map((each) => fill(each, variables)).find((each) => !seen.links.includes(each));
  if (link) return `it rested on a link to ${quote(link)}, which is not there now`;
  return everythingDifference(inputs, seen) ?? textDifference(inputs, seen, PageFacts.of(whole));
}

function everythingDifference({ everything }: DecisionInputs, seen: Seen): string | undefined {
  if (!everything) return undefined;
  const recorded = everything.page.map((text) => squash(fill(text, seen.variables)));
  const now = seen.facts.everything.map(({ text }) => text);
  const inOrder = (texts: string[]): string => texts.flatMap(cellsOf).map(normal).join('\n');
  if (inOrder(recorded) === inOrder(now))
    return everything.earlier === seen.earlierDigest ? undefined : 'it rested on earlier pages, which have changed';
  const onlyIn = (texts: string[], others: string[]): string | undefined => {
    const known = new Set(others.map(normal));
    return texts.find((text) => !known.has(normal(text)));
  };
  const change = describeChange(onlyIn(recorded, now), onlyIn(now, recorded));
  return `it was decided from the whole page, and ${change ?? 'that is in another order now'}`;
}

function textDifference(
  inputs: DecisionInputs,
  { facts: page, variables }: Seen,
  whole: PageFacts,
): string | undefined {
  const { shows = [], nothingElse, size } = inputs;
  const lost = shows.find((text) => !whole.shows(text, variables));
  // Where a line was kept with the one above it, which is still there, only the line itself has gone.
  const [above = '', line] = cellsOf(lost);
  const isLineGone = line && shows.includes(above) && !whole.shows(line, variables);
  const gone = isLineGone ? line : lost;
  const known = new Set(shows.flatMap((text) => filledCells(text, variables)).map(normal));
  const isNew = ({ cells }: Fact): boolean => cells.some((cell) => !known.has(normal(cell)));
  if (nothingElse) {
    const told = page.facts.filter(({ list, isAlert }) => list === undefined || isAlert);
    const notices = page.notices.filter((rows) => rows.every(isNew)).flat();
    const added = (nothingElse === 'anywhere' || gone ? page.facts : [...told, ...notices]).find(isNew);
    return describeChange(gone && spelled(gone, variables), added?.text) ?? listedAlready(inputs, page, variables);
  }
  if (gone) return describeChange(spelled(gone, variables), successorOf(gone, page, variables));
  for (const text of shows) {
    const sign = whole.signAddedTo(text, variables);
    if (sign) return `the page now shows ${quote(spelled(text, variables))} as ${sign}`;
  }
  if (!size) return undefined;
  const { messages, cells, alerts } = page.size;
  if ((messages <= size.messages || cells <= size.cells) && alerts <= (size.alerts ?? alerts)) return undefined;
  const alert = page.facts.find(({ isAlert }) => isAlert) ?? page.notices[0]?.[0];
  return alert ? describeChange(undefined, alert.text) : 'the page has more text than it had';
}

/** A list may grow, but a row with this run's own values says that the work may have been done before. */
function listedAlready({ unlisted = [] }: DecisionInputs, page: PageFacts, variables: Variables): string | undefined {
  const row = page.rowWith(unlisted.map((name) => String(variables[name])));
  return row && `the page already lists ${quote(row.text)}`;
}

/** The line that differs from a recorded one only in its figures. */
function successorOf(pattern: string, page: PageFacts, variables: Variables): string | undefined {
  const isLike = matcher(masked(fill(pattern, variables)), undefined);
  return page.facts.find(({ text }) => isLike(normal(text)))?.text;
}

function describeChange(gone: string | undefined, added: string | undefined): string | undefined {
  if (gone && added) return `the page now says ${quote(added)}, and no longer ${quote(gone)}`;
  if (gone) return `the page no longer says ${quote(gone)}`;
  return added && `the page now also says ${quote(added)}`;
}

/** Columns may move, but figures must keep their order where no heading says which is which. */
export function rowDifference(
  { cells, figuresFor, columns }: RowInputs,
  element: PageElement,
  page: Observation,
  variables: Variables,
): string | undefined {
  const { row } = element;
  if (row === undefined) return undefined;
  const now = cellsOf(row).map(normal);
  const isAnotherRow = figuresFor !== undefined && figuresFor !== digestOfValues(cells, variables);
  const shown = columns && rowAround(element, page);
  if (shown) return columnsDifference(columns, shown, variables, isAnotherRow);
  const wanted = cells
    .filter((cell) => cell !== '*')
    .flatMap((cell) => cellsOf(fill(isAnotherRow ? masked(cell) : cell, variables)));
  const places = wanted.map((cell) => now.findIndex(matcher(cell, undefined)));
  const figures = isAnotherRow ? [] : places.filter((place) => !hasLetter(now[place] ?? ''));
  const isSame =
    now.length <= Math.max(cells.length, wanted.length) &&
    !places.includes(-1) &&
    figures.every((place, index) => place >= (figures[index - 1] ?? 0));
  const recorded = cells.map((cell) => (cell === '*' ? '…' : fill(cell, variables))).join(' | ');
  return isSame ? undefined : `its row now says ${quote(row)}, not ${quote(recorded)}`;
}
