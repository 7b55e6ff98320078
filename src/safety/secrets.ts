import { z } from 'zod';
import type { Redactor } from '../browser/redactor.ts';
import type { Session } from '../browser/session.ts';
import type { ActionResult, Variables } from '../core/action.ts';
import { ConfigError, messageOf, TabwrightError } from '../core/errors.ts';
import { isPlaceholderName, isWithheld, placeholdersIn } from '../core/placeholders.ts';
import type { Run } from '../core/run.ts';
import { matchesOrigin, originList, parseOrigin } from './origins.ts';

/** A value that actions can type as `{{name}}`, and that nothing shows. */
export interface Secret {
  /** A function is called each time that the secret is typed, which suits one-time codes. */
  value: string | (() => string | Promise<string>);
  /** It is typed only into a frame of one of these origins. They are written as in `policy.allowedOrigins`. */
  origins: string[];
  /** Its value is of no use once typed, so the function is not called again to hide it when a run is resumed. */
  oneTime?: boolean;
}

export type Secrets = Record<string, Secret>;

const secret = z.strictObject(
  {
    value: z.custom(
      (value) => typeof value === 'function' || isUsable(value),
      'expected text that is not empty, or a function; if it comes from an environment variable, check that it is set',
    ),
    origins: originList.min(1, 'list at least one origin that it may be typed on'),
    oneTime: z.boolean().optional(),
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

function secretsTypedIn(results: ActionResult[]): string[] {
  return results.flatMap(({ details, script }) => [
    ...(details?.secrets ?? []),
    ...secretsTypedIn(script?.actions.map(({ result }) => result) ?? []),
  ]);
}

/** One executor's secrets. A value leaves it only for an allowed origin, and only once the redactor knows it. */
export class Vault {
  readonly #secrets: Map<string, Secret>;
  readonly #redactor: Redactor;

  /** The secrets that have been typed. */
  readonly #revealed = new Set<string>();
  #latestRun: { runId: string; variables: Variables } | undefined;

  constructor(secrets: Secrets, session: Session) {
    this.#secrets = new Map(Object.entries(secrets));
    this.#redactor = session.redactor;
    const isAt = (origins: string[]): boolean =>
      session.tabs.some(({ page }) => page.frames().some((frame) => matchesOrigin(origins, frame.url())));
    // Until it has been typed, no other site can know a secret.
    for (const [name, { value, origins }] of this.#secrets)
      this.#redactor.addSecret(name, typeof value === 'string' ? value : '', () => isAt(origins));
  }

  get names(): string[] {
    return [...this.#secrets.keys()];
  }

  /** The origins that are named for the secrets. */
  get origins(): string[] {
    return [...this.#secrets.values()].flatMap(({ origins }) => origins).filter((origin) => parseOrigin(origin)?.host);
  }

  /** The secrets that `text` asks for. */
  namedIn(text: string): string[] {
    return [...new Set(placeholdersIn(text))].filter((name) => this.#secrets.has(name));
  }

  checkVariables(variables: Variables = {}): void {
    const both = this.#redactor.secretNames.find(
      (name) => Object.hasOwn(variables, name) && !isWithheld(name, variables[name]),
    );
    if (both) throw new ConfigError(`"${both}" is the name of both a variable and a secret. Rename one of them.`);
  }

  /** A resumed run may have lost the value of a variable that was a password. */
  checkAvailable(text: string, variables: Variables = {}): void {
    const lost = placeholdersIn(text).find((name) => isWithheld(name, variables[name]));
    if (lost)
      throw new TabwrightError(
        'policy',
        `{{${lost}}} was typed into a password field, so its value was not stored. The caller can resume with a secret of that name, or run the same id with the variable again.`,
      );
  }

  /** Call as a run starts or goes on. It learns again what its `past` had to hide, before any of its pages is opened. */
  async beginRun(runId: string, variables: Variables = {}, past?: Run): Promise<void> {
    const given = Object.entries(variables).filter(([name, value]) => !isWithheld(name, value));
    const known = this.#latestRun?.runId === runId ? this.#latestRun.variables : {};
    this.#latestRun = { runId, variables: { ...known, ...Object.fromEntries(given) } };
    if (!past) return;
    for (const [name, value] of Object.entries(this.#latestRun.variables))
      if (isWithheld(name, past.variables?.[name])) this.#redactor.addPasswordVariable(name, value);

    const typed = secretsTypedIn(past.steps.flatMap(({ results }) => results));
    const missing = typed.find((name) => !this.#secrets.has(name));
    if (missing)
      throw new ConfigError(
        `This run has typed {{${missing}}}, which its pages may show. Give this agent the same secret, so that it stays hidden.`,
      );
    // Any that it names, since the run may have been cut off while one was being typed.
    for (const name of this.namedIn(JSON.stringify(past.steps)))
      if (!this.#revealed.has(name) && !this.#secrets.get(name)?.oneTime) await this.#valueOf(name);
  }

  /** Stored variables, with each withheld one given its value again, or left to a secret of its name. */
  restore(variables: Variables | undefined): Variables | undefined {
    if (!variables) return undefined;
    const restored = Object.entries(variables).flatMap(([name, value]) => {
      if (!isWithheld(name, value)) return [[name, value]];
      return this.#secrets.has(name) ? [] : [[name, this.#latestRun?.variables[name] ?? value]];
    });
    return Object.fromEntries(restored);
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
    this.#revealed.add(name);
    return value;
  }
}
