// Gives `{{name}}` its meaning in a script, so that a value never becomes code and is never substituted twice.
import { randomUUID } from 'node:crypto';
import type { Action, Variables } from '../../core/action.ts';
import { fill, mapStrings, placeholdersIn } from '../../core/placeholders.ts';

/** `const links = await links()` can only mean the query, which the declaration would hide. */
const SHADOWED_QUERY = /(\b(?:const|let|var)\s+(elements|text|tables|links|location)\s*=\s*\(?await\s+)(?=\2\()/g;

/** A script's code, and the way back from the strings that it makes. */
export class ScriptSource {
  /** What runs. It has the same lines as what was written. */
  readonly code: string;
  /** Compiles only if no placeholder stands where it would be read as code. */
  readonly probe: string | undefined;
  /** Stands for `{{` in the secrets that the script's author named. No page or variable can know it. */
  readonly #mark = `<${randomUUID()}>`;

  constructor(
    written: string,
    private readonly variables: Variables = {},
  ) {
    const code = written.replace(SHADOWED_QUERY, '$1globalThis.');
    const names = placeholdersIn(code);
    const filledWith = (value: (name: string) => string): string =>
      fill(code, Object.fromEntries(names.map((name) => [name, escaped(value(name))])));
    this.code = filledWith((name) =>
      Object.hasOwn(variables, name) ? String(variables[name]) : `${this.#mark}${name}}}`,
    );
    this.probe = names.length ? filledWith(() => ' ') : undefined;
  }

  /** A value from the script, with its secrets written as `{{name}}` again. */
  restore<T>(value: T): T {
    return mapStrings(value, (text) => text.replaceAll(this.#mark, '{{'));
  }

  /** An action as the executor must be given it, for any `{{name}}` that came from data to stay text. */
  prepare(action: Action): { action: Action; variables: Variables } {
    const variables = { ...this.variables };
    const protect = (text: string): string => {
      if (!placeholdersIn(text).length) return text;
      variables._brace = '{';
      return text.replaceAll('{', '{{_brace}}');
    };
    return { action: this.restore(mapStrings(action, protect)), variables };
  }
}

/** Reads as `text` in any kind of string literal, and can end none. */
function escaped(text: string): string {
  return text.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
