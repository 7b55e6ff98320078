// The test that is being written: its lines, and all that those turn out to need.
import type { Variables } from '../core/action.ts';
import { fill, placeholdersIn } from '../core/placeholders.ts';
import { literal } from './code.ts';
import { SUPPORT, type SupportName } from './support.ts';

/** These already mean something in most environments. */
const TAKEN = /^(USER|USERNAME|LOGNAME|HOME|PATH|PWD|SHELL|LANG|HOST|HOSTNAME|CI|TERM)$/;

export class TestFile {
  readonly problems: string[] = [];
  readonly #lines: string[] = [];
  readonly #support = new Set<SupportName>();
  readonly #counts = new Map<string, number>();
  /** The environment variable of each secret that has been used. */
  readonly #environment = new Map<string, string>();

  constructor(
    readonly variables: Variables,
    private readonly secrets: string[],
  ) {}

  add(...lines: string[]): void {
    this.#lines.push(...lines);
  }

  /** Reports a step that cannot be written, both to the caller and by failing the test where the step would be. */
  report(problem: string): void {
    this.problems.push(problem);
    this.add(`${this.call('notExported', literal(problem))};`);
  }

  call(name: SupportName, ...args: string[]): string {
    const support = SUPPORT[name];
    for (const each of [name, ...('needs' in support ? support.needs : [])]) this.#support.add(each);
    return `${name}(${args.join(', ')})`;
  }

  /** Declares a constant, and returns its name: `download`, then `download2`. */
  declare(stem: string, value: string): string {
    const count = (this.#counts.get(stem) ?? 0) + 1;
    this.#counts.set(stem, count);
    const name = count > 1 ? stem + count : stem;
    this.add(`const ${name} = ${value};`);
    return name;
  }

  /** The value of an action's field. Only the placeholders that its author wrote are `known` to be ones. */
  value(template: string, known: (name: string) => boolean = () => true): string {
    const parts: string[] = [];
    let text = '';
    for (const piece of template.split(/(\{\{[^{}]*\}\})/)) {
      const [name] = placeholdersIn(piece).filter(known);
      if (name === undefined || !this.secrets.includes(name)) text += name ? fill(piece, this.variables) : piece;
      else {
        parts.push(...(text ? [literal(text)] : []), this.#secret(name));
        text = '';
      }
    }
    return [...parts, ...(text || !parts.length ? [literal(text)] : [])].join(' + ');
  }

  /** Text from the page, in which a placeholder can only be a secret that was hidden. */
  text(text: string): string {
    return this.value(text, (name) => this.secrets.includes(name));
  }

  print(title: string): string {
    const secrets = [...this.#environment.values()].map(
      (name) => `const ${name} = process.env.${name} ?? ${this.call('missing', literal(name))};`,
    );
    const support = [...this.#support].map((name) => SUPPORT[name]);
    const types = [...new Set(support.flatMap((each) => each.types))].sort().map((type) => `type ${type}`);
    const body = [...secrets, '', ...this.#lines].map((line) => line && `  ${line}`).join('\n');
    return [
      `import { ${['expect', 'test', ...types].join(', ')} } from '@playwright/test';`,
      `test(${literal(title)}, async ({ page }) => {\n${body.replace(/^\n+|\n+$|\n(?=\n\n)/g, '')}\n});`,
      ...support.map(({ code }) => code),
    ]
      .join('\n\n')
      .concat('\n');
  }

  #secret(name: string): string {
    const known = this.#environment.get(name);
    if (known) return known;
    const plain = name.replace(/(?<=[a-z\d])(?=[A-Z])|-/g, '_').toUpperCase();
    let variable = TAKEN.test(plain) || /^(URL|JSON)$/.test(plain) ? `SECRET_${plain}` : plain;
    while ([...this.#environment.values()].includes(variable)) variable += '_';
    this.#environment.set(name, variable);
    return variable;
  }
}
