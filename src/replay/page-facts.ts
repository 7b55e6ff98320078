// What a page states, without its markup: one fact for each row and for each line outside the rows.
import type { Variables } from '../core/action.ts';
import type { Observation, PageElement } from '../core/observation.ts';
import type { Piece } from '../core/page-text.ts';
import { fill } from '../core/placeholders.ts';
import { squash } from '../core/text.ts';
import { hasLetter, matcher, normal, says, wordsOf } from './patterns.ts';
import { isSign, piecesWithSigns } from './signs.ts';

export interface Fact {
  /** Its cells, joined by ` | `. */
  text: string;
  cells: string[];
  /** The cells that are plain text or a heading. */
  prose: string[];
  /** The cells that are our own words for what is struck out, coloured or drawn. */
  signs: string[];
  /** The controls in it. */
  ids: string[];
  /** For a row, a number that it shares with the other rows of its list. */
  list?: number;
  isHeading: boolean;
  isAlert: boolean;
}

export const CELL_EDGE = ' | ';
/** In words. What is longer is a sentence. */
const LONGEST_LABEL = 3;

/** A label may gain a colon or a star, and is the same label. */
export function bareLabel(name: string): string {
  return name.replace(/[\s:*：＊]+$/, '');
}

export function isTick({ role }: Pick<PageElement, 'role'>): boolean {
  return /checkbox|radio|switch/.test(role);
}

export function isField({ role }: Pick<PageElement, 'role'>): boolean {
  return /^(textbox|searchbox|combobox|spinbutton|slider)$/.test(role);
}

export function isOn({ states = [] }: PageElement): boolean {
  return states.some((state) => /^(checked|pressed|expanded)$/.test(state));
}

/** A control states something by what it holds, leads to or counts. Its bare name only says what can be done. */
export function statedBy(element: PageElement): string[] {
  const { role, name, value, states = [] } = element;
  if (value) return [`${bareLabel(name)}: ${value}`];
  if (states.some((state) => /^(checked|pressed|selected)$/.test(state)) && role !== 'link')
    return [`${bareLabel(name)}: ✓`];
  return role === 'link' || (!isField(element) && !isTick(element) && /\p{Nd}/u.test(name)) ? [name] : [];
}

/** Whether a fact is one sentence, as a notice is and a row of data seldom is. */
export function isSentence({ cells, signs, prose }: Fact): boolean {
  const [text = ''] = prose;
  return (
    cells.length === signs.length + 1 && /\p{Sentence_Terminal}$/u.test(text) && wordsOf(text).length >= LONGEST_LABEL
  );
}

/** The facts of one page. */
export class PageFacts {
  static readonly #known = new WeakMap<Observation, PageFacts>();

  /** Without the links of the navigation and the names of controls. */
  readonly facts: Fact[];
  /** With those, and with the options of drop-down lists. */
  readonly everything: Fact[];
  /** The `normal` cells of each fact in both readings, and then of each reading as a whole. */
  readonly #sequences: Array<{ cells: string[]; isOneFact: boolean }>;

  static of(page: Observation): PageFacts {
    const facts = PageFacts.#known.get(page) ?? new PageFacts(page);
    PageFacts.#known.set(page, facts);
    return facts;
  }

  private constructor(page: Observation) {
    const elements = new Map(page.elements.map((element) => [element.id, element]));
    const reading = (read: (element: PageElement) => string[]) => (piece: Piece) => {
      const element = elements.get(piece.id ?? '');
      return element ? read(element) : [piece.text];
    };
    const pieces = piecesWithSigns(page);
    const content = pieces.filter(
      (piece) =>
        !piece.within.some(({ role }) => role === 'navigation') ||
        (piece.id ? isField(piece) : piece.row === undefined && !isSign(piece)),
    );
    this.facts = factsIn(content, reading(statedBy));
    this.everything = factsIn(
      pieces,
      reading((element) => [...new Set([element.name, ...statedBy(element), ...(element.options ?? [])])]),
    );
    this.#sequences = [this.facts, this.everything].flatMap((facts) => {
      const lists = facts.map(({ cells }) => cells.map(normal));
      return [...lists.map((cells) => ({ cells, isOneFact: true })), { cells: lists.flat(), isOneFact: false }];
    });
  }

  /** The facts outside any list. */
  get messages(): Fact[] {
    return this.facts.filter(({ list }) => list === undefined);
  }

  /** The lists that have only sentences, as a list of errors has. */
  get notices(): Fact[][] {
    const lists = new Map<number, Fact[]>();
    for (const fact of this.facts)
      if (fact.list !== undefined && !lists.get(fact.list)?.push(fact)) lists.set(fact.list, [fact]);
    return [...lists.values()].filter((rows) => rows.every(isSentence));
  }

  get size(): { messages: number; cells: number; alerts: number } {
    const cellsIn = (facts: Fact[]): number =>
      facts.reduce((sum, { cells, signs }) => sum + cells.length - signs.length, 0);
    const alerts = this.facts.filter(({ isAlert }) => isAlert).length + this.notices.length;
    return { messages: cellsIn(this.messages), cells: cellsIn(this.facts), alerts };
  }

  /** A row that starts with one of the values, or has them all. */
  rowWith(values: string[]): Fact | undefined {
    const wanted = values.filter((value) => value.trim()).map(normal);
    const holds = ({ text, cells: [first = ''] }: Fact): boolean =>
      wanted.includes(normal(first)) || wanted.every((value) => says(text, value));
    return wanted.length ? this.facts.find((fact) => fact.list !== undefined && holds(fact)) : undefined;
  }

  /** A sign that the pattern lacks, where each fact with the pattern's last cell has one. */
  signAddedTo(pattern: string, variables: Variables | undefined): string | undefined {
    const tests = testsFor(pattern, variables);
    const isKnown = (cell: string): boolean => tests.some((test) => test(normal(cell)));
    const added = this.facts
      .filter(({ cells }) => cells.some((cell) => tests.at(-1)?.(normal(cell))))
      .map(({ signs }) => signs.find((sign) => !isKnown(sign)));
    return added.every(Boolean) ? added[0] : undefined;
  }

  /** Whether the pattern's cells are in one fact, in order, or follow one another on the page. */
  shows(pattern: string, variables: Variables | undefined): boolean {
    const tests = testsFor(pattern, variables);
    return this.#sequences.some(({ cells, isOneFact }) =>
      isOneFact
        ? cells.reduce((found, cell) => found + Number(tests[found]?.(cell) ?? 0), 0) === tests.length
        : cells.some((_, start) => tests.every((test, index) => test(cells[start + index] ?? ''))),
    );
  }
}

function testsFor(pattern: string, variables: Variables | undefined): Array<(cell: string) => boolean> {
  return filledCells(pattern, variables).map((cell) => matcher(cell, undefined));
}

/** A page has no cell for a variable that is blank. */
export function filledCells(pattern: string, variables: Variables | undefined): string[] {
  return cellsOf(pattern).flatMap((cell) => cellsOf(squash(fill(cell, variables))));
}

export function cellsOf(text: string | undefined): string[] {
  return text ? text.split(CELL_EDGE) : [];
}

function factsIn(pieces: Piece[], read: (piece: Piece) => string[]): Fact[] {
  const facts = new Map<number, Fact>();
  let list = 0;
  for (const [index, piece] of pieces.entries()) {
    const previous = pieces[index - 1];
    if (previous?.row === undefined || previous.within.at(-1) !== piece.within.at(-1)) list++;
    const key = piece.row ?? piece.line;
    const fact = facts.get(key) ?? {
      text: '',
      cells: [],
      prose: [],
      signs: [],
      ids: [],
      list: piece.row === undefined ? undefined : list,
      isHeading: piece.role === 'heading',
      isAlert: piece.within.some(({ role }) => role === 'alert' || role === 'alertdialog'),
    };
    facts.set(key, fact);
    fact.isAlert ||= piece.role === 'problem';
    if (piece.id) fact.ids.push(piece.id);
    else if (isSign(piece)) fact.signs.push(piece.text);
    else if (piece.text) fact.prose.push(piece.text);
    for (const text of read(piece)) fact.cells.push(...cellsOf(squash(text)));
  }
  return [...facts.values()].flatMap((fact) =>
    fact.cells.length ? { ...fact, text: fact.cells.join(CELL_EDGE) } : [],
  );
}

/**
 * The text of each fact. A line that is only a value, or that stands under a label, takes the line before it along: two
 * values that change places would otherwise state the same.
 */
export function labelled(facts: Fact[], isValue: (text: string) => boolean): string[] {
  const isLabel = ({ text, ids }: Fact): boolean =>
    !ids.length && !/\p{Nd}/u.test(text) && wordsOf(text).length <= LONGEST_LABEL;
  return facts.map(({ text, list, ids, isHeading }, index) => {
    const label = facts[index - 1];
    if (!label || list !== undefined || label.list !== undefined) return text;
    const isUnderLabel = !isHeading && !ids.length && isLabel(label);
    return isUnderLabel || !hasLetter(text) || isValue(text) ? label.text + CELL_EDGE + text : text;
  });
}
