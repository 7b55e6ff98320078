import type { Page } from 'playwright-core';
import { ActionSpace } from '../actions/action-space.ts';
import type { Action, ActionResult, Risk } from '../core/action.ts';
import { abortable, checkSignal, Deadline, ignore } from '../core/deadline.ts';
import { ConfigError, failureOf, isKind, TabwrightError } from '../core/errors.ts';
import { report } from '../core/events.ts';
import type { PageElement } from '../core/observation.ts';
import { checkOptions } from '../core/options.ts';
import { fill, mapStrings } from '../core/placeholders.ts';
import { Session } from '../session/session.ts';
import { handlerFor } from './commands/index.ts';
import { runScript } from './commands/script.ts';
import { Locator } from './locate.ts';
import { Operation } from './operation.ts';
import { type ExecuteOptions, type ExecutorOptions, executorOptions } from './options.ts';
import { failed, perform } from './perform.ts';

/** Wraps every action. Call `next` to go on, with the same action or another; or return a result of your own. */
export type Middleware = (
  action: Action,
  next: (action?: Action) => Promise<ActionResult>,
  options: ExecuteOptions,
) => Promise<ActionResult>;

/** What an action would be aimed at. */
export interface Preview {
  element?: PageElement;
  risk: Risk;
}

const DEFAULT_TIMEOUT_MS = 30_000;

/** The one path that every action takes, whoever proposes it. */
export class Executor {
  /** @internal */
  readonly session: Session;
  /** @internal */
  readonly actions: ActionSpace;
  readonly #options: ExecutorOptions;
  readonly #release: () => Promise<void>;
  readonly #middleware: Middleware[] = [];
  #queue: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(page: Page | Session, options: ExecutorOptions = {}) {
    checkOptions('new Executor', executorOptions, options);
    ({ session: this.session, release: this.#release } = Session.lease(page));
    this.actions = options.actions ?? new ActionSpace();
    this.#options = options;
    this.session.downloads.folder = options.policy?.downloadDir ?? this.session.downloads.folder;
  }

  /** @internal */
  get secretNames(): string[] {
    return this.session.redactor.secretNames;
  }

  /** Adds middleware, inside any that was added before. */
  use(middleware: Middleware): this {
    this.#middleware.push(middleware);
    return this;
  }

  /**
   * Performs an action, after any that are in progress, and resolves once the page has settled. When the action, the
   * page or the policy is at fault it resolves with `ok: false`; it rejects only for a wrong configuration.
   */
  execute(action: Action, options: ExecuteOptions = {}): Promise<ActionResult> {
    if (this.#closed) return Promise.reject(new ConfigError('This Executor has been closed; make a new one.'));
    const result = this.#queue.then(() => this.session.drive(() => this.#execute(action, options)));
    this.#queue = result.catch(ignore);
    return result;
  }

  /** Finds an action's element and its risk, without acting. Throws if the action is invalid or its target is not found. */
  async preview(action: Action, { variables }: Pick<ExecuteOptions, 'variables'> = {}): Promise<Preview> {
    const { command, target } = mapStrings(this.actions.parse(action), (text) => fill(text, variables));
    const spec = this.actions.get(command);
    const handler = handlerFor(this.actions, command);
    const risk = (spec && 'run' in spec && spec.risk) || (command === 'upload' ? 'upload' : 'none');
    if (!target || handler.findsTarget) return { risk };
    const { element } = await new Locator(this.session, await this.session.tab()).locate(target, handler.suits);
    return { element, risk };
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#release();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #execute(input: Action, options: ExecuteOptions): Promise<ActionResult> {
    const started = performance.now();
    let action = input;
    // Middleware sees only valid actions, and whatever it passes on is checked again.
    const through = async (index: number, proposed: Action): Promise<ActionResult> => {
      action = this.actions.parse(proposed);
      const current = action;
      const middleware = this.#middleware[index];
      if (!middleware) return this.#perform(current, options);
      return abortable(
        middleware(current, (next = current) => through(index + 1, next), options),
        options.signal,
      );
    };
    const outcome = await through(0, input).catch((error) => {
      if (isKind(error, 'config')) throw error;
      return failed(failureOf(error, 'hook'));
    });
    const result = { ...outcome, durationMs: Math.round(performance.now() - started) };

    const run = options.runId ? { runId: options.runId } : {};
    for (const events of new Set([this.#options.events, options.events])) {
      report(events, { type: 'action', ...run, action, result });
      // A script's downloads were reported by the actions that caused them.
      if (result.script) continue;
      for (const download of result.downloads ?? []) report(events, { type: 'download', ...run, download });
    }
    return result;
  }

  async #perform(action: Action, options: ExecuteOptions): Promise<ActionResult> {
    checkSignal(options.signal);
    if (action.command === 'script') {
      // Its code is never filled in, and it keeps its own time. Each action that it calls comes back here.
      const { session, actions } = this;
      const stage = { session, actions, limits: this.#options.scriptLimits, execute: this.#execute.bind(this) };
      return runScript(String(action.code), stage, options);
    }
    const tab = await abortable(this.session.tab(), options.signal);
    const filled = mapStrings(action, (text) => fill(text, options.variables));
    const args = this.actions.get(action.command)?.schema.parse(filled) ?? {};

    // A person takes as long as they take.
    const ms =
      action.command === 'ask_user'
        ? undefined
        : (options.timeoutMs ?? this.#options.actionTimeoutMs ?? DEFAULT_TIMEOUT_MS);
    const deadline = new Deadline(
      ms,
      () => new TabwrightError('timeout', `${action.command} did not finish within ${ms} ms.`),
      options.signal,
    );
    const { signal } = deadline;
    const operation = new Operation(this.session, tab, signal, this.#options, (inner) =>
      this.#execute(inner, { ...options, signal }),
    );
    try {
      return await perform(handlerFor(this.actions, action.command), args, operation);
    } finally {
      deadline.end();
    }
  }
}
