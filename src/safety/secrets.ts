import { z } from 'zod';
import type { Redactor } from '../browser/redactor.ts';
import type { Variables } from '../core/action.ts';
import { ConfigError, messageOf, TabwrightError } from '../core/errors.ts';
import { isPlaceholderName, placeholdersIn } from '../core/placeholders.ts';
import { matchesOrigin, originList } from './origins.ts';

/** A value that actions can type as `{{name}}`, and that nothing shows. */
export interface Secret {
  /** A function is called each time that the secret is typed, which suits one-time codes. */
  value: string | (() => string | Promise<string>);
  /** It is typed only into a frame of one of these origins. They are written as in `policy.allowedOrigins`. */
  origins: string[];
}

export type Secrets = Record<string, Secret>;

const secret = z.strictObject(
  {
    value: z.custom(
      (value) => typeof value === 'function' || isUsable(value),
      'expected text that is not empty, or a function; if it comes from an environment variable, check that it is set',
    ),
    origins: originList.min(1, 'list at least one origin that it may be typed on'),
  },
  {
    error: ({ code }) =>
      code === 'invalid_type'
        ? "expected { value, origins }, as in { value: '…', origins: ['https://example.com'] }"
        : undefined,
  },
);

export const secretsSchema = z
  .record(z.string(), secret)
  .refine(
    (secrets) => Object.keys(secrets).every(isPlaceholderName),
    'a name is made of letters, digits, _ and -, and starts with a letter',
  );

function isUsable(value: unknown): value is string {
  return typeof value === 'string' && value.trim() !== '';
}

/** One executor's secrets. A value leaves it only for an allowed origin, and only once the redactor knows it. */
export class Vault {
  readonly #secrets: Map<string, Secret>;
  readonly #redactor: Redactor;

  constructor(secrets: Secrets, redactor: Redactor) {
    this.#secrets = new Map(Object.entries(secrets));
    this.#redactor = redactor;
    for (const [name, { value }] of this.#secrets) redactor.addSecret(name, typeof value === 'string' ? value : '');
  }

  get names(): string[] {
    return [...this.#secrets.keys()];
  }

  /** The secrets that `text` asks for. */
  namedIn(text: string): string[] {
    return [...new Set(placeholdersIn(text))].filter((name) => this.#secrets.has(name));
  }

  checkVariables(variables: Variables = {}): void {
    const both = this.#redactor.secretNames.find((name) => Object.hasOwn(variables, name));
    if (both) throw new ConfigError(`"${both}" is the name of both a variable and a secret. Rename one of them.`);
  }

  checkOrigin(names: string[], origin: string): void {
    for (const name of names) {
      const origins = this.#secrets.get(name)?.origins ?? [];
      if (matchesOrigin(origins, origin)) continue;
      const place = origin === 'null' ? 'a frame that has no origin' : origin;
      throw new TabwrightError(
        'policy',
        `{{${name}}} may be typed only on ${origins.join(', ')}, and this field is on ${place}.`,
      );
    }
  }

  /** The values of `names`, for typing into a document of `origin`. */
  async reveal(names: string[], origin: string): Promise<Variables> {
    this.checkOrigin(names, origin);
    const values: Variables = {};
    for (const name of names) values[name] = await this.#valueOf(name);
    return values;
  }

  async #valueOf(name: string): Promise<string> {
    const source = this.#secrets.get(name)?.value;
    let value: unknown;
    try {
      value = typeof source === 'function' ? await source() : source;
    } catch (error) {
      // The error is not kept as the cause, since it may hold the value.
      throw new TabwrightError('hook', `The function for {{${name}}} threw: ${this.#redactor.hide(messageOf(error))}`);
    }
    if (!isUsable(value))
      throw new TabwrightError('hook', `The function for {{${name}}} must return text that is not empty.`);
    this.#redactor.addSecret(name, value);
    return value;
  }
}
