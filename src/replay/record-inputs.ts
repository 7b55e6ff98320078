// Writes down what a decision rested on: what the model stated, or, under the strict rule, all that it may have been.
import type { Variables } from '../core/action.ts';
import type { Observation, PageElement } from '../core/observation.ts';
import { isWithheld } from '../core/placeholders.ts';
import type { Basis } from '../core/step.ts';
import type { Bindings } from './bindings.ts';
import type { Judgement } from './judgements.ts';
import { CELL_EDGE, cellsOf, type Fact, labelled, type PageFacts } from './page-facts.ts';
import { figuresIn, hasLetter, masked, normal, says } from './patterns.ts';
import type { DecisionInputs, RowInputs } from './recording.ts';
import { type RowEntry, rowAround } from './rows.ts';
import type { Seen } from './seen.ts';

/** One decision of the run that is being recorded. */
export interface DecisionToRecord {
  seen: Seen;
  bindings: Bindings;
  day: string;
  /** The page's facts, without the lists from which the run takes a row by its name. */
  facts: Fact[];
  /** The rows of its targets, which have inputs of their own. */
  ownRows: string[];
  /** The variables whose part in it is in doubt. */
  doubts: string[];
}

/** A password's value was not kept, so nothing can be tied to it. */
export function pickValues(variables: Variables, names: string[]): Variables | undefined {
  const picked = Object.entries(variables).filter(([name, value]) => names.includes(name) && !isWithheld(name, value));
  return picked.length ? Object.fromEntries(picked) : undefined;
}

/** A quote may have the bars, brackets and quotation marks of the text that the model read. */
export function hasQuote(text: string, quote: string): boolean {
  const bare = (each: string): string => normal(each).replace(/[^\p{L}\p{N}]/gu, '');
  return bare(quote) !== '' && bare(text).includes(bare(quote));
}

/** The facts of a page that a quote is from. One that runs over several lines is from each of them. */
export function factsQuoted(page: PageFacts, quote: string): Fact[] {
  for (const facts of [page.facts, page.everything]) {
    const holders = facts.filter(({ text }) => hasQuote(text, quote));
    if (holders.length) return holders;
    if (hasQuote(facts.map(({ text }) => text).join(' '), quote))
      return facts.filter(({ text }) => hasQuote(quote, text));
  }
  return [];
}

/** A statement is believed only if all that it names can be found. */
export function isCheckable({ variables = [], text = [] }: Basis, seen: Seen): boolean {
  const dialogs = [seen.page, ...seen.history.map(({ observation }) => observation)].map(
    ({ dialog }) => dialog?.message,
  );
  const isFound = (quote: string): boolean =>
    [seen.facts, ...seen.earlierPages].some((page) => factsQuoted(page, quote).length > 0) ||
    [...seen.results, ...dialogs].some((each) => hasQuote(each ?? '', quote));
  return variables.every((name) => Object.hasOwn(seen.variables, name)) && text.every(isFound);
}

/** All that has been shown. */
export function everythingIn(seen: Seen, bindings: Bindings): DecisionInputs {
  const page = seen.facts.everything.map(({ text }) => bindings.shown(text));
  return { everything: { page, earlier: seen.earlierDigest }, results: seen.resultsDigest };
}

/** The strict rule. `listsMayGrow` is for a run that enters data, whose earlier runs will have added rows. */
export function strictInputs(
  { seen, bindings, day, facts, doubts }: DecisionToRecord,
  judgement: Judgement,
  listsMayGrow: boolean,
): DecisionInputs {
  const { dialog } = seen.page;
  const page: DecisionInputs = {
    shows: textsOf(seen.facts, facts, bindings),
    nothingElse: listsMayGrow ? 'outside lists' : 'anywhere',
    unlisted: listsMayGrow ? unlistedIn(seen) : undefined,
    results: seen.results.length ? seen.resultsDigest : undefined,
  };
  return {
    variables: pickValues(seen.variables, judgement.variables ? Object.keys(seen.variables) : doubts),
    day: judgement.date ? day : undefined,
    dialog: dialog && bindings.shown(dialog.message),
    ...(judgement.everything ? everythingIn(seen, bindings) : page),
  };
}

function unlistedIn({ facts, variables }: Seen): string[] | undefined {
  const names = Object.keys(variables).filter((name) => {
    const value = String(variables[name]);
    return hasLetter(value) && !isWithheld(name, variables[name]);
  });
  const isListed = (name: string): boolean => facts.rowWith([String(variables[name])]) !== undefined;
  // A town that others have too does not say whose row it is, so only the values that no row had count.
  const unlisted = names.filter((name) => !isListed(name));
  return unlisted.length ? unlisted : undefined;
}

/**
 * What the model stated. Whatever it stated, text that the goal or a variable names counts, and so does the source of
 * each `copied` value.
 */
export function statedInputs(decision: DecisionToRecord, basis: Basis, copied: string[]): DecisionInputs {
  const { seen, bindings, day, facts, ownRows, doubts } = decision;
  const { dialog } = seen.page;
  const quotes = basis.text ?? [];
  const onPage = (page: PageFacts): string[] => [
    ...quotes.flatMap((quote) => {
      const facts = factsQuoted(page, quote);
      const isOwn = ownRows.some((row) => hasQuote(row, quote));
      const isElsewhere = ({ list, text }: Fact): boolean =>
        list === undefined && says(text, quote) && !ownRows.some((row) => hasQuote(row, text));
      return textsOf(page, isOwn ? facts.filter(isElsewhere) : facts, bindings);
    }),
    ...textsOf(
      page,
      page.facts.filter(({ text }) => copied.some((value) => says(text, value))),
      bindings,
    ),
  ];
  const shows = onPage(seen.facts);
  const showed = seen.earlierPages.flatMap(onPage).filter((text) => !shows.includes(text));
  const isQuoted = (text: string): boolean => [...quotes, ...copied].some((quote) => hasQuote(text, quote));
  const earlierDialogs = seen.history.flatMap(({ observation }) => observation.dialog?.message ?? []);
  const keptFigures =
    dialog && (basis.list || isQuoted(dialog.message)) ? figuresIn(dialog.message) : bindings.wording.figures;
  return {
    variables: pickValues(seen.variables, [...(basis.variables ?? []), ...doubts]),
    day: basis.date ? day : undefined,
    dialog: dialog && masked(bindings.shown(dialog.message), keptFigures),
    shows: [...new Set([...shows, ...namedIn(seen.facts, facts, bindings)])],
    showed: showed.length ? [...new Set(showed)] : undefined,
    size: seen.facts.size,
    results: seen.results.some(isQuoted) ? seen.resultsDigest : undefined,
    ...((basis.list || earlierDialogs.some(isQuoted)) && everythingIn(seen, bindings)),
  };
}

/** Whether the text is all a variable's value, or all in the user's words. */
export function isNamed(text: string, bindings: Bindings): boolean {
  return bindings.wording.says(text) || /^\{\{[^{}]*\}\}$/.test(bindings.shown(text));
}

/** Patterns for some of a page's facts, each value with its label. */
export function textsOf(page: PageFacts, facts: Fact[], bindings: Bindings): string[] {
  const texts = labelled(page.facts, (text) => isNamed(text, bindings));
  return facts.map((fact) => bindings.shown(texts[page.facts.indexOf(fact)] ?? fact.text));
}

/** Patterns for the cells among `facts` that have a variable's value or one of the goal's figures. */
export function namedIn(page: PageFacts, facts: Fact[], bindings: Bindings): string[] {
  const { figures } = bindings.wording;
  const names = (text: string): boolean =>
    bindings.hasCarried(bindings.shown(text)) || figuresIn(text).some((figure) => figures.includes(figure));
  const named = facts.filter(({ text }) => names(text));
  // The other cells of a row that has more than a label and a value are its own business.
  const isWide = ({ cells, signs }: Fact): boolean => cells.length - signs.length > 2;
  const cells = named
    .filter(isWide)
    .map((fact) =>
      bindings.shown(fact.cells.filter((cell) => names(cell) || fact.signs.includes(cell)).join(CELL_EDGE)),
    );
  const lines = textsOf(
    page,
    named.filter((fact) => !isWide(fact)),
    bindings,
  );
  return [...lines, ...cells].filter(Boolean).map((text) => masked(text, figures));
}

/**
 * The target's row: all of it under the strict rule, and otherwise the cells that were quoted or that the goal names.
 * What the controls with the ids `filled` hold is about to be replaced.
 */
export function rowInputs(
  element: PageElement,
  page: Observation,
  basis: Basis | undefined,
  bindings: Bindings,
  filled: string[],
): RowInputs | undefined {
  const isJudged = (cell: string): boolean =>
    !basis ||
    figuresIn(cell).some((figure) => bindings.wording.figures.includes(figure)) ||
    (basis.text ?? []).some((quote) => hasQuote(cell, quote) || hasQuote(quote, cell));
  const counts = (cell: string): boolean => isJudged(cell) || bindings.wording.says(cell);
  if (!element.row) return undefined;
  const cells = cellsOf(element.row).map((cell) => (counts(cell) ? bindings.shown(cell) : '*'));

  const { entries = [], headings } = rowAround(element, page) ?? {};
  if (!entries.some(({ text }) => isJudged(text))) return { cells };
  const entryOf = ({ text, id = '', isSign }: RowEntry): string =>
    isSign || !text || (counts(text) && (basis || !filled.includes(id))) ? bindings.shown(text) : '*';
  return { cells, columns: { entries: entries.map(entryOf), ...(headings?.length && { headings }) } };
}
