// Works out which text in a run came from its variables and its goal. Where that is in doubt, it is never guessed.
import type { Variables } from '../core/action.ts';
import { literalPattern } from '../core/literal-pattern.ts';
import { isWithheld, placeholdersIn } from '../core/placeholders.ts';
import { fold, hasPhrase, squash } from '../core/text.ts';
import {
  FIGURE,
  figuresIn,
  hasLetter,
  isTelling,
  normal,
  PLACEHOLDER,
  says,
  withoutPlaceholders,
  wordsOf,
} from './patterns.ts';

interface Variable {
  name: string;
  value: string;
  words: string[];
  /** Such as `2`, `no` or `true`, which turn up by chance. */
  isSlight: boolean;
  isFigure: boolean;
  /** Its value is also another's, or is in the goal's own words, so seeing it proves nothing. */
  isAmbiguous: boolean;
}

/** What the user asked for, in their own words: the goal and the instructions, without the variables. */
export class Wording {
  readonly figures: string[];
  readonly words: string[];
  readonly #text: string;

  constructor(goal: string, instructions = '') {
    this.#text = withoutPlaceholders(`${goal}\0${instructions}`);
    this.figures = figuresIn(this.#text);
    this.words = wordsOf(this.#text);
  }

  /** Whether it has all of this text. */
  says(text: string): boolean {
    return says(this.#text, text);
  }

  /** Whether it has any of this text's longer words or figures. */
  echoes(text: string): boolean {
    return wordsOf(text).some((word) => isTelling(word) && this.words.includes(word));
  }

  /** The words of a template that are neither a variable nor the user's own. */
  unexplained(template: string): string[] {
    return wordsOf(withoutPlaceholders(template)).filter((word) => !this.words.includes(word));
  }
}

/** The variables of one run, and what has been learnt of how its steps depend on them. */
export class Bindings {
  readonly #variables: Variable[];
  readonly #carried = new Set<string>();
  readonly #entered = new Set<string>();
  readonly #doubts = new Set<string>();

  /** `typed` are the texts that the run enters at any time. */
  constructor(
    readonly wording: Wording,
    readonly values: Variables = {},
    private readonly typed: string[] = [],
  ) {
    const all = Object.values(values).map((value) => normal(String(value)));
    this.#variables = Object.entries(values)
      .map(([name, given]): Variable => {
        const value = String(given);
        return {
          name,
          value,
          words: wordsOf(value),
          isSlight: typeof given === 'boolean' || /^[\p{ASCII}]{1,2}$/u.test(value),
          isFigure: value.match(FIGURE)?.[0] === value,
          isAmbiguous: all.filter((other) => other === normal(value)).length > 1 || wording.says(value),
        };
      })
      .filter(({ name, value }) => value.trim() && !isWithheld(name, value))
      .sort((a, b) => b.value.length - a.value.length);
  }

  /** The variables that some step carries unchanged. */
  get carried(): string[] {
    return [...this.#carried];
  }

  /**
   * A pattern for text on the page, in which a figure may be in any notation unless it has to be `exact`. Before a figure or a slight value has
   * been typed, the page can show it only by chance. Nothing is learnt from it.
   */
  shown(text: string, { exact = false } = {}): string {
    const candidates = this.#variables.filter(({ name }) => this.#entered.has(name) || !this.isTypedFigure(name));
    const figures = candidates.filter(({ isFigure, isAmbiguous }) => isFigure && !isAmbiguous && !exact);
    const template = this.#replace(text, 'giu', candidates);
    return template.replace(new RegExp(`${PLACEHOLDER.source}|(?<![a-zA-Z])${FIGURE.source}`, 'gu'), (found) => {
      const variable = figures.find(({ value }) => normal(value) === normal(found));
      return variable ? `{{${variable.name}}}` : found;
    });
  }

  /** Text that picks out an element, with variables in place of their values. Nothing is learnt from it. */
  template(text: string): string {
    return this.#replace(text, 'giu', this.#variables);
  }

  /** Text that an action enters, with variables in place of their values. */
  entered(text: string): string {
    const whole = this.#variables.filter(({ isSlight, value }) => !isSlight || value === text);
    // Two fields that both got "1" need not both have got it from the variable.
    this.#doubtWhere(({ name, value, isSlight }) => isSlight && value === text && this.#entered.has(name));
    const template = this.#replace(text, 'gu', whole);
    for (const name of placeholdersIn(template)) this.#entered.add(name);
    this.#doubtWhere(({ value }) => fold(value) === fold(template));
    this.doubt(this.tracesIn(template));
    return this.carry(template);
  }

  /** Notes that a step carries the variables in `template`. */
  carry(template: string): string {
    for (const name of placeholdersIn(template)) this.#carried.add(name);
    return template;
  }

  /** As `carry`, for text that picks out an element. `isData` says that it may be a variable in another form. */
  carryInTarget(template: string, isData: boolean): void {
    const left = this.wording.unexplained(template);
    this.#doubtWhere(
      ({ name, words }) =>
        !this.isTypedFigure(name) &&
        left.length > 0 &&
        words.length > 0 &&
        (words.every((word) => left.includes(word)) || (isData && left.every((word) => words.includes(word)))),
    );
    this.#doubtWhere(({ value, isFigure }) => !isFigure && fold(value) === fold(template) && !this.wording.says(value));
    this.carry(template);
  }

  /** A script's code is kept as it is, so a value among its constants cannot change. */
  carryInCode(code: string, constants: string[]): void {
    for (const { name } of this.#variables)
      if (hasPhrase(code, 'variables') && hasPhrase(code, name)) this.#carried.add(name);
    this.#doubtWhere(({ value, isSlight }) =>
      constants.some((constant) => (isSlight ? constant === value : says(withoutPlaceholders(constant), value))),
    );
    this.carry(code);
  }

  /** The variables of which some word is left in a template, as when a date was retyped in another form. */
  tracesIn(template: string): string[] {
    const left = this.#variables.length ? this.wording.unexplained(template) : [];
    return this.#variables.filter(({ words }) => words.some((word) => left.includes(word))).map(({ name }) => name);
  }

  hasVariable(template: string): boolean {
    return placeholdersIn(template).some((name) => Object.hasOwn(this.values, name));
  }

  /** Whether the template has a variable that an earlier step has carried to the site. */
  hasCarried(template: string): boolean {
    return placeholdersIn(template).some((name) => this.#carried.has(name) && Object.hasOwn(this.values, name));
  }

  wasEntered(name: string): boolean {
    return this.#entered.has(name);
  }

  /** Such as a quantity, which a stock figure may equal by chance. */
  isTypedFigure(name: string): boolean {
    const variable = this.#variables.find((each) => each.name === name);
    if (!variable || (hasLetter(variable.value) && !variable.isSlight)) return false;
    return this.typed.some((text) => text === variable.value || placeholdersIn(text).includes(name));
  }

  /** Notes that the step in hand may depend on these variables in a way that would not follow a change. */
  doubt(names: string[]): void {
    for (const name of names) this.#doubts.add(name);
  }

  /** The variables that have been doubted since the last call. */
  takeDoubts(): string[] {
    const names = [...this.#doubts];
    this.#doubts.clear();
    return names;
  }

  #doubtWhere(test: (variable: Variable) => boolean): void {
    this.doubt(this.#variables.filter(test).map(({ name }) => name));
  }

  #replace(text: string, flags: string, candidates: Variable[]): string {
    const variables = candidates.filter(({ isAmbiguous }) => !isAmbiguous);
    // The page shows a value's line breaks as spaces.
    const forms = variables.map(({ value }) => `(${literalPattern(value)}|${literalPattern(squash(value))})`);
    return text.replace(new RegExp([PLACEHOLDER.source, ...forms].join('|'), flags), (found, ...rest) => {
      const variable = variables.find((_, index) => rest[index] !== undefined);
      const at: number = rest[variables.length];
      const [before, after] = [text.slice(Math.max(0, at - 2), at), text.slice(at + found.length).slice(0, 2)];
      return variable && says(before + found + after, found) ? `{{${variable.name}}}` : found;
    });
  }
}
