// All that an oracle may know: the goal, the latest observation, and what came of its last step.
import type { ActionResult } from '../core/action.ts';
import { TabwrightError } from '../core/errors.ts';
import type { Observation, PageElement } from '../core/observation.ts';
import { linesIn, piecesOf, targetsIn } from '../core/page-text.ts';
import type { DecideContext } from '../core/planner.ts';
import { hasPhrase } from '../core/text.ts';
import { renderBody, withLines } from '../perception/render.ts';
import type { Picture } from './oracle-picture.ts';

/** A string must equal the whole text. */
export type Pattern = string | RegExp;

/** What a pattern's groups caught. */
export type Groups = [string, string, string, string, ...string[]];

/** @internal */
export type OracleContext = DecideContext & { picture?: Picture };

/** Reads the page as a model is shown it. `get` and `read` throw an error of kind `not_found` for what is not shown. */
export class View {
  readonly #context: () => OracleContext;

  /** @internal */
  constructor(context: () => OracleContext) {
    this.#context = context;
  }

  get goal(): string {
    return this.#context().goal;
  }

  get observation(): Observation {
    return this.#context().observation;
  }

  /** The observation's text, without its header. */
  get text(): string {
    return renderBody(withLines(this.observation));
  }

  /** The result of the last action. */
  get result(): ActionResult | undefined {
    return this.#context().history?.at(-1)?.results.at(-1);
  }

  /** What the last action took, which must have been a `screenshot`. */
  get picture(): Picture {
    return this.#context().picture ?? notShown('screenshot');
  }

  /** The groups of `pattern` in the goal. */
  asked(pattern: RegExp): Groups {
    const match = pattern.exec(this.goal);
    if (!match) throw new TabwrightError('invalid', `The oracle expected a goal like ${pattern}.`);
    return match.slice(1) as Groups;
  }

  /** The groups of `pattern` in the page's text. */
  read(pattern: RegExp): Groups {
    return (pattern.exec(this.text) ?? notShown(`text like ${pattern}`)).slice(1) as Groups;
  }

  shows(pattern: Pattern): boolean {
    return typeof pattern === 'string' ? hasPhrase(this.text, pattern) : pattern.test(this.text);
  }

  /** The elements with a role (`'link|button'` for either, `'*'` for any), a name, and a phrase in their row or group. */
  all(role: string, name?: Pattern, near?: string): PageElement[] {
    const page = withLines(this.observation);
    // A model is given only the text, so an element that is missing from that does not count.
    const shown = new Set(linesIn(page).flatMap((line) => targetsIn(line).map(({ id }) => id)));
    return page.elements.filter(
      (element) =>
        shown.has(element.id) &&
        (role === '*' || role.split('|').includes(element.role)) &&
        (name === undefined || (typeof name === 'string' ? element.name === name : name.test(element.name))) &&
        (near === undefined || hasPhrase(this.#surroundings(element), near)),
    );
  }

  find(role: string, name?: Pattern, near?: string): PageElement | undefined {
    return this.all(role, name, near)[0];
  }

  get(role: string, name?: Pattern, near?: string): PageElement {
    const named = typeof name === 'string' ? JSON.stringify(name) : name;
    return this.find(role, name, near) ?? notShown([role, named, near && `near "${near}"`].filter(Boolean).join(' '));
  }

  /** The element of a role at a position, counted from 0, or from the end if negative. */
  nth(role: string, index: number, name?: Pattern): PageElement {
    return this.all(role, name).at(index) ?? notShown(`${role} at position ${index}`);
  }

  /** An element's row may be only a part of the line that starts with the row's name. */
  #surroundings({ id, row, group }: PageElement): string {
    if (row === undefined) return group ?? '';
    const pieces = piecesOf(this.observation);
    const line = pieces.find((piece) => piece.id === id)?.line;
    const first = pieces.find((piece) => piece.line === line);
    return first && !first.id ? `${first.text} | ${row}` : row;
  }
}

export function notShown(what: string): never {
  throw new TabwrightError('not_found', `The observation shows no ${what}.`);
}
