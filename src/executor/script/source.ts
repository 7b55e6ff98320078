// Gives `{{name}}` its meaning in a script, so that a value never becomes code and is never substituted twice.
import { randomUUID } from 'node:crypto';
import type { AnyAction, Variables } from '../../core/action.ts';
import { mapStrings, placeholdersIn, replacePlaceholders, valueInUrl } from '../../core/placeholders.ts';
import { isFunction, parseScript } from '../../sandbox/script-syntax.ts';
import { QUERIES } from './queries.ts';

/** A script's code, and the way back from the strings that it makes. */
export class ScriptSource {
  /** Stands for `{{` in the secrets that the script's author named. No page or variable can know it. */
  readonly #mark = `<${randomUUID()}>`;

  constructor(
    private readonly written: string,
    private readonly variables: Variables = {},
  ) {}

  /** `code` has the same lines as what was written. `probe` compiles only if no placeholder would be read as code. */
  async compile(): Promise<{ code: string; probe?: string }> {
    const names = placeholdersIn(this.written);
    const addresses = names.length ? await addressesIn(this.written) : [];
    const code = replacePlaceholders(this.written, (name, at) => {
      if (!Object.hasOwn(this.variables, name)) return escaped(`${this.#mark}${name}}}`);
      const start = addresses.find(({ texts }) => texts.some(({ start, end }) => start <= at && at < end))?.start;
      // What the script works out counts as a variable whose value is not known.
      const before = this.written.slice(start ?? at, at).replace(/\$\{.*?\}/gs, '{{_}}');
      return escaped(valueInUrl(before, name, this.variables));
    });
    const probe = names.length ? replacePlaceholders(this.written, () => escaped(' ')) : undefined;
    return { code: await unshadowQueries(code), probe };
  }

  /** A value from the script, with its secrets written as `{{name}}` again. */
  restore<T>(value: T): T {
    return mapStrings(value, (text) => text.replaceAll(this.#mark, '{{'));
  }

  /** An action as the executor must be given it, for any `{{name}}` that came from data to stay text. */
  prepare(action: AnyAction): { action: AnyAction; variables: Variables } {
    const variables = { ...this.variables };
    const protect = (text: string): string => {
      if (!placeholdersIn(text).length) return text;
      variables._brace = '{';
      return text.replaceAll('{', '{{_brace}}');
    };
    return { action: this.restore(mapStrings(action, protect)), variables };
  }
}

/** The strings that are written as the `url` of a `navigate`: where each begins, and its parts that are not code. */
async function addressesIn(
  code: string,
): Promise<Array<{ start: number; texts: Array<{ start: number; end: number }> }>> {
  // Blanks of the same length keep every position.
  const { nodes } = await parseScript(replacePlaceholders(code, (_name, _at, whole) => ' '.repeat(whole.length)));
  return nodes.flatMap(({ node, ancestors }) => {
    const call = ancestors.at(-2);
    const isNavigate =
      call?.type === 'CallExpression' && call.callee.type === 'Identifier' && call.callee.name === 'navigate';
    if (!isNavigate || node.type !== 'Property') return [];
    const { value } = node;
    const texts = value.type === 'TemplateLiteral' ? value.quasis : value.type === 'Literal' ? [value] : [];
    return { start: value.start + 1, texts };
  });
}

/** `const links = await links()` can only mean the query, which the declaration would hide. */
async function unshadowQueries(code: string): Promise<string> {
  const { references } = await parseScript(code);
  const hidden = references.filter(({ node, ancestors }) => {
    const parent = ancestors.at(-1);
    const owner = ancestors.findLast((each) => each.type === 'VariableDeclarator' || isFunction(each));
    const isCalled = parent?.type === 'CallExpression' && parent.callee === node;
    const isDeclared =
      owner?.type === 'VariableDeclarator' && owner.id.type === 'Identifier' && owner.id.name === node.name;
    return isCalled && isDeclared && Object.hasOwn(QUERIES, node.name);
  });
  const starts = hidden.map(({ node }) => node.start).sort((a, b) => a - b);
  return [0, ...starts].map((start, index) => code.slice(start, starts[index])).join('globalThis.');
}

/** Reads as `text` in any kind of string literal, and can end none. */
function escaped(text: string): string {
  return text.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
