import pLimit from 'p-limit';
import type { Locator, Page } from 'playwright-core';
import { ActionSpace } from '../actions/action-space.ts';
import type { Action, ActionInput, AnyCommand, LocatorAction } from '../actions/typed-action.ts';
import { Session } from '../browser/session.ts';
import {
  type ActionFacts,
  type ActionResult,
  type AnyAction,
  failed,
  type Risk,
  type Target,
  type Variables,
} from '../core/action.ts';
import { abortable, checkSignal, Deadline, ignore } from '../core/deadline.ts';
import { ConfigError, type Failure, failureOf, isKind, TabwrightError } from '../core/errors.ts';
import { type AgentEvent, emit } from '../core/events.ts';
import { checkOptions } from '../core/options.ts';
import { fillAction, fillUrl, keepAsText } from '../core/placeholders.ts';
import { clip } from '../core/text.ts';
import type { ProposedAction } from '../safety/confirm.ts';
import type { BlockedRequest } from '../safety/interceptor.ts';
import { NetworkGuard } from '../safety/network-guard.ts';
import type { Policy } from '../safety/policy.ts';
import { originsNamedIn } from '../safety/private-network.ts';
import { Vault } from '../safety/secrets.ts';
import { type Authorization, Authorizer, editNotice } from './authorize.ts';
import { handlerFor } from './commands/index.ts';
import { addressOf } from './commands/navigate.ts';
import { runScript } from './commands/script.ts';
import { withDownloadReport } from './download-report.ts';
import { type FoundTargets, findTargets, type Inspection } from './inspect.ts';
import { type Located, TargetResolver } from './locate.ts';
import { isLocator, LocatorTargets, withLocatorsAsText } from './locator-targets.ts';
import { Operation } from './operation.ts';
import { type ExecuteOptions, type ExecutorOptions, executorOptions } from './options.ts';
import { untilPageIsReady } from './page-ready.ts';
import { performAction } from './perform-action.ts';

/** Wraps every action. Call `next` to go on, with the same action or another; or return a result of your own. */
export type Middleware<Custom extends AnyCommand = never> = {
  // As a method's type, so that a function which knows only the built-in commands fits an executor that has more.
  wrap(
    action: Action<Custom>,
    next: <Command extends string>(action?: ActionInput<Custom, Command>) => Promise<ActionResult>,
    options: ExecuteOptions,
  ): Promise<ActionFacts & { ok: boolean; error?: Failure }>;
}['wrap'];

/** What an action would be aimed at, and what it could do. */
export type Preview = Omit<ProposedAction, 'action'>;

const DEFAULT_TIMEOUT_MS = 30_000;
const MOST_BLOCKED_SHOWN = 3;

/** The one path that every action takes, whoever proposes it. */
export class Executor<Custom extends AnyCommand = never> {
  /** @internal */
  readonly session: Session;
  /** @internal */
  readonly actions: ActionSpace;
  /** @internal */
  readonly vault: Vault;
  readonly #options: ExecutorOptions;
  readonly #release: () => Promise<void>;
  readonly #network: NetworkGuard;
  readonly #authorizer: Authorizer;
  readonly #middleware: Array<Middleware<AnyCommand>> = [];
  readonly #closing = new AbortController();
  readonly #inTurn = pLimit(1);
  /** A request that is blocked between two actions is reported with the run of the first. */
  #latest: ExecuteOptions = {};

  constructor(page: Page | Session, options: ExecutorOptions<Custom> = {}) {
    checkOptions('new Executor', executorOptions, options);
    const { policy = {}, secrets = {} } = options;
    ({ session: this.session, release: this.#release } = Session.lease(page));
    this.actions = options.actions ?? new ActionSpace();
    this.#options = options;
    this.session.downloads.folder = policy.downloadDir ?? this.session.downloads.folder;
    this.session.downloads.maxBytes = policy.maxDownloadBytes ?? this.session.downloads.maxBytes;
    this.vault = new Vault(secrets, this.session);
    this.#network = NetworkGuard.of(this.session);
    this.#network.join(this, policy, ({ url, reason }) => this.#emit({ type: 'blocked', url, reason }, this.#latest));
    this.#authorizer = new Authorizer(this.session, this.actions, {
      policy,
      vault: this.vault,
      network: this.#network,
    });
  }

  /** @internal */
  get policy(): Policy | undefined {
    return this.#options.policy;
  }

  /** @internal */
  get secretNames(): string[] {
    return this.vault.names;
  }

  /** @internal */
  checkVariables(variables: Variables | undefined): void {
    this.vault.checkVariables(variables);
  }

  /** @internal If `work` starts on a public address, it reaches no private one but those that its caller has named. */
  async keepingPublic<T>(
    { url, goal, variables }: { url?: string; goal: string; variables?: Variables },
    work: () => Promise<T>,
  ): Promise<T> {
    const here = this.session.tabs.length ? this.session.page.url() : '';
    const start = url && startOf(fillUrl(url, variables), here);
    const named = [...originsNamedIn(goal, variables), ...this.vault.origins];
    try {
      await this.#network.beginRun(start, named);
      return await work();
    } finally {
      await this.#network.endRun();
    }
  }

  /** Adds middleware, inside any that was added before. `confirm` is asked after all of it, so it sees what is done. */
  use(middleware: Middleware<Custom>): this {
    this.#middleware.push(middleware);
    return this;
  }

  /**
   * Performs an action, after any that are in progress, and resolves once the page has settled. When the action, the
   * page or the policy is at fault it resolves with `ok: false`; it rejects only for a wrong configuration.
   */
  async execute<Command extends string>(
    action: ActionInput<Custom, Command> | LocatorAction,
    options: ExecuteOptions = {},
  ): Promise<ActionResult> {
    const closing = this.#closing.signal;
    if (closing.aborted) throw new ConfigError('This Executor has been closed; make a new one.');
    this.checkVariables(options.variables);
    const stop = new Deadline(undefined, () => closing.reason, options.signal);
    const onClose = (): void => stop.abort(closing.reason);
    closing.addEventListener('abort', onClose);
    const { signal } = stop;
    const variables = this.vault.restore(options.variables);
    const position = options.batch?.lastIndexOf(action as AnyAction) ?? -1;
    const rest = position < 0 ? undefined : options.batch?.slice(position);
    let result: Promise<ActionResult> | undefined;
    const start = (): Promise<ActionResult> => {
      result ??= this.session.drive(() => this.#execute(action, { ...options, variables, signal, rest }));
      return result;
    };
    try {
      // One that is aborted while it waits does not wait on: it starts out of turn, only to report that.
      await abortable(this.#inTurn(start), signal).catch(ignore);
      return await start();
    } finally {
      stop.end();
      closing.removeEventListener('abort', onClose);
    }
  }

  /** Finds an action's element and its risk, without acting. Throws if the action is invalid or its target is not found. */
  async preview<Command extends string>(
    action: ActionInput<Custom, Command>,
    { variables }: Pick<ExecuteOptions, 'variables'> = {},
  ): Promise<Preview> {
    const { action: _, ...preview } = (await this.inspect(action, variables)).proposed;
    return preview;
  }

  /** @internal Finds what a caller points at, without acting. */
  async locate(target: Target | Locator, options: Pick<ExecuteOptions, 'timeoutMs' | 'signal'>): Promise<Located> {
    const locators = this.locators(options);
    const resolver = new TargetResolver(this.session, await this.session.tab());
    try {
      return await resolver.locate(isLocator(target) ? await locators.mark(target) : target);
    } finally {
      await locators.unmark();
    }
  }

  /** @internal */
  locators({ timeoutMs, signal }: Pick<ExecuteOptions, 'timeoutMs' | 'signal'>): LocatorTargets {
    return new LocatorTargets(this.session, timeoutMs ?? this.#options.actionTimeoutMs ?? DEFAULT_TIMEOUT_MS, signal);
  }

  /** @internal */
  inspect(action: AnyAction, variables: Variables | undefined): Promise<Inspection> {
    return this.#authorizer.inspect(this.actions.parse(action), { variables: this.vault.restore(variables) });
  }

  /** @internal Like `inspect`, without the dearer question of what the action could do. */
  async findTargets(action: AnyAction, variables: Variables | undefined): Promise<FoundTargets> {
    return findTargets(
      this.session,
      this.actions,
      fillAction(this.actions.parse(action), this.vault.restore(variables)),
    );
  }

  /** @internal Waits, for as long as an action may take, until the page is worth looking at. */
  async untilPageIsReady(signal: AbortSignal, timeoutMs = this.#options.actionTimeoutMs): Promise<void> {
    await untilPageIsReady(await abortable(this.session.tab(), signal), timeoutMs ?? DEFAULT_TIMEOUT_MS, signal);
  }

  /** Stops any action in progress, and lifts this executor's network policy. */
  async close(): Promise<void> {
    this.#closing.abort(new TabwrightError('aborted', 'The executor was closed.'));
    // Tabs that close with the session do so while the policy still holds.
    await this.#release();
    await this.#network.leave(this);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** `outerRisk` is set when the action is a part of a script or a custom action. */
  async #execute(input: { command: string }, options: ExecuteOptions, outerRisk?: Risk): Promise<ActionResult> {
    const started = performance.now();
    this.#latest = options;
    this.session.downloads.onSaved = (download) =>
      this.#emit({ type: 'download', download: this.session.redactor.hide(download) }, options);
    let action: AnyAction = withLocatorsAsText(input);
    const locators = this.locators(options);
    const earlier = this.#network.takeRefusals();
    // Middleware sees only valid actions, and whatever it passes on is checked again.
    const through = async (index: number, proposed: AnyAction): Promise<ActionResult> => {
      checkSignal(options.signal);
      action = this.#actionsFor(options).parse(proposed);
      const current = action;
      const middleware = this.#middleware[index];
      if (!middleware) return this.session.redactor.hide(await this.#admit(current, options, outerRisk));
      let begun: Promise<ActionResult> | undefined;
      const onward = (next = current): Promise<ActionResult> => {
        begun = through(index + 1, next);
        return begun;
      };
      return abortable(Promise.resolve(middleware(current, onward, options)).then(withError), options.signal).catch(
        (error) => {
          // Only an action that has begun knows whether its input was sent, and it stops at once.
          if (begun && options.signal?.aborted) return begun;
          throw error;
        },
      );
    };
    const outcome = await locators
      .inAction(input)
      .then((plain) => through(0, plain))
      .catch((error) => {
        if (isKind(error, 'config')) throw error;
        return failed(failureOf(error, 'hook'));
      })
      .finally(() => locators.unmark());
    const result = this.session.redactor.hide({
      ...withBlocked(outcome, earlier, this.#network.takeRefusals()),
      durationMs: Math.round(performance.now() - started),
    });

    this.#emit({ type: 'action', action: result.edited ?? this.session.redactor.hide(action), result }, options);
    return result;
  }

  async #admit(action: AnyAction, options: ExecuteOptions, outerRisk: Risk | undefined): Promise<ActionResult> {
    await abortable(this.#network.enforce(), options.signal);
    const authorization = await this.#authorizer.authorize(action, options, outerRisk);
    if ('ok' in authorization) return authorization;
    const result = await this.#perform(authorization, options);
    if (authorization.action === action) return result;
    return { ...result, message: `${editNotice(result.element)} ${result.message}`, edited: authorization.action };
  }

  async #perform({ action, inspection }: Authorization, options: ExecuteOptions): Promise<ActionResult> {
    const { session } = this;
    const actions = this.#actionsFor(options);
    const { variables } = options;
    // Leave for an action is not leave for all that it goes on to do.
    const executeInner = (inner: AnyAction, innerOptions: ExecuteOptions): Promise<ActionResult> =>
      this.#execute(
        inner,
        { ...innerOptions, approved: false, opening: false, rest: undefined },
        inspection?.proposed.risk ?? 'none',
      );
    const handler = handlerFor(actions, action);
    if (!handler) {
      // Its code is never filled in, and it keeps its own time. Each action that it calls comes back here.
      const { policy, scriptLimits: limits } = this.#options;
      const context = { session, actions, policy, limits, execute: executeInner };
      return runScript(String(action.code), context, options);
    }

    const tab = await abortable(session.tab(), options.signal);
    const args = actions.get(action.command)?.schema.parse(fillAction(action, variables)) ?? {};
    const ms = options.timeoutMs ?? this.#options.actionTimeoutMs ?? DEFAULT_TIMEOUT_MS;
    const expired = (): TabwrightError =>
      new TabwrightError('timeout', `${action.command} did not finish within ${ms} ms.`);
    const deadline = new Deadline(ms, expired, options.signal);
    const { signal } = deadline;
    const offTheClock = <T>(waiting: Promise<T>): Promise<T> =>
      deadline.excluding(options.offTheClock?.(waiting) ?? waiting);
    const operation = new Operation(session, tab, {
      written: action,
      rest: options.rest,
      traits: actions.traitsOf(action),
      variables,
      vault: this.vault,
      signal,
      offTheClock,
      options: this.#options,
      execute: (inner) => executeInner(keepAsText(inner, variables), { ...options, signal, offTheClock }),
      cleared: inspection?.found,
    });
    try {
      return await withDownloadReport(await performAction(handler, args, operation), operation);
    } finally {
      deadline.end();
    }
  }

  /** Taking `navigate` from a model does not take it from the caller who says where a run starts. */
  #actionsFor({ opening }: ExecuteOptions): ActionSpace {
    return opening && !this.actions.get('navigate') ? this.actions.with('navigate') : this.actions;
  }

  #emit(event: AgentEvent, { runId, events }: ExecuteOptions): void {
    for (const each of new Set([this.#options.events, events])) emit(each, { ...event, ...(runId && { runId }) });
  }
}

/** An address that cannot be read is reported by the action that opens it. */
function startOf(url: string, base: string): string | undefined {
  try {
    return addressOf(url.trim(), base).href;
  } catch {
    return undefined;
  }
}

/** A middleware's own failure need not say of what kind it is. */
function withError({ ok, error, ...facts }: Awaited<ReturnType<Middleware>>): ActionResult {
  return ok ? { ok, ...facts } : { ok, ...facts, error: error ?? { kind: 'unknown', message: facts.message } };
}

/** Tells of the requests that the policy has stopped. An action that would have opened a forbidden page has failed. */
function withBlocked(result: ActionResult, earlier: BlockedRequest[], caused: BlockedRequest[]): ActionResult {
  const opening = caused.find(({ opens }) => opens);
  const reasons = new Set([...earlier, ...caused].map(({ reason }) => reason));
  const untold = [...reasons].filter((reason) => reason !== opening?.reason && !result.message.includes(reason));
  const message = [
    result.message,
    opening && !result.message.includes(opening.reason) && `${clip(opening.url, 200)} was blocked: ${opening.reason}.`,
    untold.length > 0 && `Requests were blocked: ${untold.slice(0, MOST_BLOCKED_SHOWN).join('; ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
  const kind = result.error?.kind ?? (opening && 'policy');
  const told = {
    ...result,
    message,
    ...(reasons.size > 0 && { details: { ...result.details, blocked: [...reasons] } }),
  };
  return kind ? { ...told, ok: false, error: { kind, message } } : told;
}
