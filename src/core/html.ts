/** Markup that is safe to put in a page as it is. */
export class Html {
  constructor(readonly markup: string) {}

  toString(): string {
    return this.markup;
  }
}

/** Text is escaped, lists are joined, and `false` and `undefined` are left out. */
export type Content = Html | string | number | false | undefined | readonly Content[];

/** A template in which whatever is not `Html` stays text, between tags and in quoted attributes. */
export function html(strings: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(strings.reduce((markup, next, index) => markup + render(values[index - 1]) + next));
}

function render(content: Content): string {
  if (content === false || content === undefined) return '';
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(render).join('');
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
