// Works out which text in a run came from its variables. A variable whose part is in doubt is fixed, never guessed.
import type { Variables } from '../core/action.ts';
import { literalPattern } from '../core/literal-pattern.ts';
import { isWithheld, placeholdersIn } from '../core/placeholders.ts';
import { fold, hasPhrase } from '../core/text.ts';

interface Variable {
  name: string;
  value: string;
  words: string[];
  /** Such as `2` or `true`, which turn up by chance. */
  slight: boolean;
  /** Its value is also another's, or is in the goal's own words, so seeing it proves nothing. */
  doubtful: boolean;
  /** The words that would introduce it, as "order" does in "order {{id}}". */
  leads: string[];
}

export function wordsOf(text: string): string[] {
  return fold(text).match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** The text around a template's placeholders. */
export function literalsOf(template: string): string[] {
  return template.split(/\{\{[^{}]*\}\}/);
}

/** The variables of one run, and what has been learnt of how its steps depend on them. */
export class Bindings {
  readonly #variables: Variable[];
  readonly #goal: string;
  readonly #goalWords: Set<string>;
  readonly #bound = new Set<string>();
  readonly #fixed = new Set<string>();
  readonly #entered = new Set<string>();

  constructor(
    goal: string,
    readonly values: Variables = {},
  ) {
    this.#goal = fold(literalsOf(goal).join('\0'));
    this.#goalWords = new Set(wordsOf(this.#goal));
    const folded = Object.values(values).map((value) => fold(String(value)));
    this.#variables = Object.entries(values)
      .map(([name, given]): Variable => {
        const value = String(given);
        const lead = new RegExp(String.raw`(\p{L}+)[\s#:"']*\{\{\s*${literalPattern(name)}\s*\}\}`, 'u').exec(goal);
        return {
          name,
          value,
          words: wordsOf(value),
          slight: value.length <= 2 || typeof given === 'boolean',
          doubtful: folded.filter((other) => other === fold(value)).length > 1 || this.inGoal(value),
          leads: [name, lead?.[1] ?? name].map(fold),
        };
      })
      .filter(({ name, value }) => value.trim() && !isWithheld(name, value))
      .sort((a, b) => b.value.length - a.value.length);
  }

  /** Whether the goal itself has this text, as whole words. */
  inGoal(text: string): boolean {
    return hasPhrase(this.#goal, fold(text));
  }

  /** Whether the goal has any of this text's longer words or figures. */
  echoesGoal(text: string): boolean {
    return wordsOf(text).some((word) => (word.length > 3 || /\d/.test(word)) && this.#goalWords.has(word));
  }

  /** Text from the page, with variables in place of their values. Nothing is learnt from it. */
  template(text: string): string {
    return this.#replace(text, 'giu', (variable, before, whole) => {
      if (!variable.slight) return true;
      return variable.leads.includes(wordsOf(before).at(-1) ?? '') || (whole && !this.#entered.has(variable.name));
    });
  }

  /** Text that an action enters, with variables in place of their values. */
  entered(text: string): string {
    const template = this.#replace(text, 'gu', ({ slight, name }, _, whole) => {
      // Two fields that both got "1" need not both have got it from the variable.
      if (slight && whole && this.#entered.has(name)) this.#fixed.add(name);
      return !slight || whole;
    });
    for (const name of placeholdersIn(template)) this.#entered.add(name);
    this.#fixWhere(({ value }) => fold(value) === fold(template));
    for (const { name } of this.tracesIn(template)) this.#fixed.add(name);
    return this.bind(template);
  }

  /** Notes that a step depends on the variables in `template`. */
  bind(template: string): string {
    for (const name of placeholdersIn(template)) this.#bound.add(name);
    return template;
  }

  /** As `bind`, for text that picks out an element. `isData` says that it may be a variable in another form. */
  bindTarget(template: string, isData: boolean): string {
    const left = this.#unexplained(template);
    this.#fixWhere(
      ({ words }) =>
        left.length > 0 &&
        words.length > 0 &&
        (words.every((word) => left.includes(word)) || (isData && left.every((word) => words.includes(word)))),
    );
    this.#fixWhere(({ value }) => fold(value) === fold(template) && !this.inGoal(value));
    return this.bind(template);
  }

  /** A script's code is kept as it is, so a value that is written out in it cannot change. */
  bindCode(code: string): void {
    const literal = fold(literalsOf(code).join('\0'));
    for (const { name, value, slight } of this.#variables) {
      if (/\bvariables\b/.test(code) && hasPhrase(code, name)) this.#bound.add(name);
      const quoted = new RegExp(`(['"\`])${literalPattern(fold(value))}\\1`);
      if (slight ? quoted.test(literal) : hasPhrase(literal, fold(value))) this.#fixed.add(name);
    }
    this.bind(code);
  }

  /** The variables of which some word is left in a template, as when a date was retyped in another form. */
  tracesIn(template: string): Array<{ name: string }> {
    const left = this.#unexplained(template);
    return this.#variables.filter(({ words }) => words.some((word) => left.includes(word)));
  }

  wasEntered(name: string): boolean {
    return this.#entered.has(name);
  }

  fix(names = Object.keys(this.values)): void {
    for (const name of names) this.#fixed.add(name);
  }

  /** Which variables may change, and the values of the rest. */
  get verdict(): { variables: string[]; fixed: Variables } {
    const isFree = (name: string): boolean =>
      // A password's value was not kept, so nothing can be tied to it.
      isWithheld(name, this.values[name]) || (this.#bound.has(name) && !this.#fixed.has(name));
    return {
      variables: Object.keys(this.values).filter(isFree),
      fixed: Object.fromEntries(Object.entries(this.values).filter(([name]) => !isFree(name))),
    };
  }

  #fixWhere(test: (variable: Variable) => boolean): void {
    this.fix(this.#variables.filter(test).map(({ name }) => name));
  }

  #unexplained(template: string): string[] {
    return wordsOf(literalsOf(template).join(' ')).filter((word) => !this.#goalWords.has(word));
  }

  #replace(
    text: string,
    flags: string,
    binds: (variable: Variable, before: string, whole: boolean) => boolean,
  ): string {
    const variables = this.#variables.filter(({ doubtful }) => !doubtful);
    const values = variables.map(({ value }) => `(${literalPattern(value)})`);
    return text.replace(new RegExp([String.raw`\{\{[^{}]*\}\}`, ...values].join('|'), flags), (found, ...rest) => {
      const variable = variables.find((_, index) => rest[index] !== undefined);
      const at: number = rest[variables.length];
      const isWords = hasPhrase(text.slice(Math.max(0, at - 1), at + found.length + 1), found);
      return variable && isWords && binds(variable, text.slice(0, at), found === text) ? `{{${variable.name}}}` : found;
    });
  }
}
