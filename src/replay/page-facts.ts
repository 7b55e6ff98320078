// What a page states, without its markup: one fact for each row and for each line outside the rows.
import type { Variables } from '../core/action.ts';
import type { Observation, PageElement } from '../core/observation.ts';
import { type Piece, piecesOf } from '../core/page-text.ts';
import { fill } from '../core/placeholders.ts';
import { squash } from '../core/text.ts';
import { hasLetter, matcher, normal } from './patterns.ts';

export interface Fact {
  /** Its cells, joined by ` | `. */
  text: string;
  cells: string[];
  /** The cells that are plain text or a heading. */
  prose: string[];
  /** The controls in it. */
  ids: string[];
  /** For a row, a number that it shares with the other rows of its list. */
  list?: number;
  isHeading: boolean;
  isAlert: boolean;
}

export const CELL_EDGE = ' | ';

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

/** A control states something by what it holds or leads to. Its bare name only says what can be done. */
function statedBy(element: PageElement): string[] {
  const { role, name, value } = element;
  if (value) return [`${bareLabel(name)}: ${value}`];
  if (isTick(element) && isOn(element)) return [`${bareLabel(name)}: ✓`];
  return role === 'link' ? [name] : [];
}

/** The facts of one page. */
export class PageFacts {
  static readonly #known = new WeakMap<Observation, PageFacts>();

  /** Without navigation and the names of controls. */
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
    const pieces = piecesOf(page);
    const content = pieces.filter(({ within }) => !within.some(({ role }) => role === 'navigation'));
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

  get size(): { messages: number; cells: number } {
    const cellsIn = (facts: Fact[]): number => facts.flatMap(({ cells }) => cells).length;
    return { messages: cellsIn(this.messages), cells: cellsIn(this.facts) };
  }

  /** Whether the pattern's cells are in one fact, in order, or follow one another on the page. */
  shows(pattern: string, variables: Variables | undefined): boolean {
    const tests = cellsOf(squash(fill(pattern, variables))).map((cell) => matcher(cell, undefined));
    return this.#sequences.some(({ cells, isOneFact }) =>
      isOneFact
        ? cells.reduce((found, cell) => found + Number(tests[found]?.(cell) ?? 0), 0) === tests.length
        : cells.some((_, start) => tests.every((test, index) => test(cells[start + index] ?? ''))),
    );
  }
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
      ids: [],
      list: piece.row === undefined ? undefined : list,
      isHeading: piece.role === 'heading',
      isAlert: piece.within.some(({ role }) => role === 'alert' || role === 'alertdialog'),
    };
    facts.set(key, fact);
    if (piece.id) fact.ids.push(piece.id);
    else fact.prose.push(piece.text);
    for (const text of read(piece)) fact.cells.push(...cellsOf(squash(text)));
  }
  return [...facts.values()].flatMap((fact) =>
    fact.cells.length ? { ...fact, text: fact.cells.join(CELL_EDGE) } : [],
  );
}

/**
 * The text of each fact. A line that is only a value, as under a label, takes the line before it along: two values that
 * change places would otherwise state the same.
 */
export function labelled(facts: Fact[], isValue: (text: string) => boolean): string[] {
  return facts.map(({ text, list }, index) => {
    const label = facts[index - 1];
    const needsLabel = list === undefined && label?.list === undefined && (!hasLetter(text) || isValue(text));
    return label && needsLabel ? label.text + CELL_EDGE + text : text;
  });
}
