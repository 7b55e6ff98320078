import { randomUUID } from 'node:crypto';
import type { Page } from 'playwright-core';
import type { z } from 'zod';
import { aSchema, type OutputOf, type OutputSchema, toZod } from '../actions/standard-schema.ts';
import type { Action, ActionInput, AnyCommand, LocatorAction } from '../actions/typed-action.ts';
import { Checkpoints } from '../checkpoint/checkpoints.ts';
import { Journal } from '../checkpoint/journal.ts';
import { ignore } from '../core/deadline.ts';
import { ConfigError, TabwrightError } from '../core/errors.ts';
import { type AgentEvent, createEvents, type EventName } from '../core/events.ts';
import { checkOptions } from '../core/options.ts';
import { placeholdersIn } from '../core/placeholders.ts';
import type { EarlierRun, Planner } from '../core/planner.ts';
import { isOver, type Run } from '../core/run.ts';
import { quote } from '../core/text.ts';
import { withLocatorsAsText } from '../executor/locator-targets.ts';
import { Inference } from '../inference/inference.ts';
import { givenActions } from '../planners/given-actions.ts';
import { actionLabel } from '../report/step-display.ts';
import {
  type AgentParts,
  agentParts,
  type Extracted,
  type ExtractOptions,
  extractOptions,
  MOST_EARLIER_RUNS,
  type ObserveActionsOptions,
  observeActionsOptions,
  type ResumeOptions,
  type RunOptions,
  resumeOptions,
  runOptions,
  type WaitForOptions,
  waitForOptions,
} from './options.ts';
import { proposeActions } from './propose.ts';
import { type Answer, checkAnswer, requestToResume, withOutput } from './resume.ts';
import { announce, performRun, type RunParts } from './run.ts';
import { RunStore } from './run-store.ts';
import { streamRun } from './stream.ts';
import { lastActionFailure } from './verification.ts';
import { checkUntilTrue, WAIT_FOR_MS } from './wait-for.ts';

/** Thrown by `act` and `assert` when their run does not succeed. */
export class RunError extends TabwrightError {
  override name = 'RunError';

  constructor(
    message: string,
    readonly run: Run,
  ) {
    super(run.error?.kind ?? (run.status === 'paused' ? 'paused' : 'goal'), message);
  }
}

/** What stops a call: `signal` at once, and `pausing` after the action in progress. */
interface CallSignals {
  signal: AbortSignal;
  pausing: AbortSignal;
}

/** What sets an `assert`, or an `act` of given actions, apart from any other run. */
interface RunKind {
  claim?: string;
  planner?: Planner;
}

type OneOrMore<T> = T | T[];

const QUICK_STEPS = 8;

/** The loop over a perception, a planner and an executor. It does one run at a time. */
export class Agent<Custom extends AnyCommand = never> {
  /** Creates, lists and rolls back checkpoints, between runs or from a hook. */
  readonly checkpoints: Checkpoints;
  readonly #parts: RunParts;
  readonly #dispose: (() => Promise<void>) | undefined;
  #earlier: EarlierRun[] = [];
  #current: { call: Promise<unknown>; closing: AbortController; pausing: AbortController } | undefined;
  #closed = false;

  /** `dispose` is called when the agent closes. */
  constructor(parts: AgentParts<Custom>, dispose?: () => Promise<void>) {
    checkOptions('new Agent', agentParts, parts);
    const { executor, events = createEvents() } = parts;
    const judge = parts.judge ?? (parts.planner instanceof Inference ? parts.planner : undefined);
    const runs = new RunStore(executor, parts.store);
    this.checkpoints = new Checkpoints(executor, { store: runs.store, events });
    this.#parts = { ...parts, judge, events, runs, savedCheckpoints: this.checkpoints };
    this.#dispose = dispose;
    Journal.follow(executor);
  }

  /** The active tab. */
  get page(): Page {
    return this.#parts.executor.session.page;
  }

  on<Name extends EventName>(name: Name, listener: (event: AgentEvent<Name>) => unknown): this {
    this.#parts.events.on(name, listener as never);
    return this;
  }

  off<Name extends EventName>(name: Name, listener: (event: AgentEvent<Name>) => unknown): this {
    this.#parts.events.off(name, listener as never);
    return this;
  }

  /** Works toward a goal. It resolves with a `Run` however that ends, and rejects only for a wrong call or configuration. */
  run<Schema extends OutputSchema = OutputSchema>(
    goal: string,
    options: RunOptions<Schema> = {},
  ): Promise<Run<OutputOf<Schema>>> {
    return this.#run(goal, options) as Promise<Run<OutputOf<Schema>>>;
  }

  /** Like `run`, as events; the last is `run:end`, which carries the `Run`. Leaving the loop early aborts the run. */
  stream<Schema extends OutputSchema = OutputSchema>(
    goal: string,
    options: RunOptions<Schema> = {},
  ): AsyncGenerator<AgentEvent<EventName, OutputOf<Schema>>, void> {
    const id = options.id ?? randomUUID();
    const start = (leaving: AbortSignal): Promise<Run> =>
      this.#run(goal, { ...options, id, signal: either(leaving, options.signal) });
    return streamRun(this.#parts.events, id, start) as AsyncGenerator<AgentEvent<EventName, OutputOf<Schema>>, void>;
  }

  /**
   * Ends the call in progress with status `paused` once its current action is done, so that a person can take over the
   * browser. Await the run to know when. With no run in progress it does nothing.
   */
  pause(): void {
    this.#current?.pausing.abort(new TabwrightError('paused', 'The run was paused.'));
  }

  /** Goes on with a paused, stopped or interrupted run. One that is over is returned as it is. */
  async resume<Schema extends OutputSchema = OutputSchema>(
    runId: string,
    answer?: Answer,
    options: ResumeOptions<Schema> = {},
  ): Promise<Run<OutputOf<Schema>>> {
    if (typeof runId !== 'string' || !runId) throw new ConfigError("resume takes a run's id, as in resume(run.id).");
    checkOptions('resume', resumeOptions, options);
    const run = await this.#alone(options.signal, (signals) =>
      this.#resume(runId, answer ?? undefined, options, signals),
    );
    this.#noteEarlier(
      run,
      this.#earlier.filter(({ goal, status }) => goal !== run.goal || status === 'succeeded'),
    );
    return run as Run<OutputOf<Schema>>;
  }

  /**
   * Does one small thing, given in words, or as actions, which need no model. Throws a `RunError` if it was not done, so
   * that a test cannot pass silently.
   */
  async act<Command extends string>(
    instruction: string | OneOrMore<ActionInput<Custom, Command> | LocatorAction>,
    options: Omit<RunOptions, 'output'> = {},
  ): Promise<Run> {
    const run = await (typeof instruction === 'object' && instruction
      ? this.#perform(Array.isArray(instruction) ? instruction : [instruction], options)
      : this.#run(instruction, { ...options, limits: { maxSteps: QUICK_STEPS, ...options.limits } }));
    const failure = run.status !== 'succeeded' ? run.message : options.verify ? undefined : lastActionFailure(run);
    if (failure !== undefined) throw new RunError(`Could not do "${run.goal}": ${failure}`, run);
    return run;
  }

  /** The actions that `act` would take first, not done. Their ids hold while the page stays, so `act` can be given them. */
  async observe(instruction: string, options: ObserveActionsOptions = {}): Promise<Action<Custom>[]> {
    this.#check(instruction, options, 'observe', observeActionsOptions);
    const { executor } = this.#parts;
    return this.#alone(options.signal, ({ signal }) =>
      executor.keepingPublic({ ...options, goal: instruction }, () =>
        executor.session.drive(() => proposeActions<Custom>(this.#parts, instruction, { ...options, signal })),
      ),
    );
  }

  /** Checks a claim about the page, without changing it. Throws a `RunError` unless the claim holds. */
  async assert(claim: string, options: Omit<RunOptions, 'output' | 'verify'> = {}): Promise<Run> {
    const run = await this.#judge(claim, options);
    if (run.status !== 'succeeded') throw new RunError(`Could not confirm "${claim}": ${run.message}`, run);
    return run;
  }

  /** Like `assert`, but waits for the claim to come true, and asks again only when the page has changed. */
  async waitFor(claim: string, options: WaitForOptions = {}): Promise<Run> {
    checkOptions('waitFor', waitForOptions, options);
    const { timeoutMs = WAIT_FOR_MS, url, ...rest } = options;
    const check = (isFirst: boolean): Promise<Run> => this.#judge(claim, isFirst ? { ...rest, url } : rest);
    const run = await checkUntilTrue(check, this.#parts.perception, { timeoutMs, signal: rest.signal });
    if (run.status === 'succeeded') return run;
    const when = run.error?.kind === 'goal' ? ` within ${timeoutMs} ms` : '';
    throw new RunError(`Could not confirm "${claim}"${when}: ${run.message}`, run);
  }

  /** Reads typed data from the page. `complete` is false when there may be more than was gathered. */
  async extract<Schema extends OutputSchema>(
    instruction: string,
    schema: Schema,
    options: ExtractOptions = {},
  ): Promise<Extracted<OutputOf<Schema>>> {
    const { extractor } = this.#parts;
    if (typeof instruction !== 'string' || !instruction.trim() || !aSchema.safeParse(schema).success)
      throw new ConfigError("extract takes an instruction and a schema, as in extract('the price', z.number()).");
    checkOptions('extract', extractOptions, options);
    if (!extractor) throw new ConfigError('extract needs a model. Make the agent with createAgent({ model }).');
    const limits = { ...this.#parts.limits, ...options.limits };
    return this.#alone(options.signal, ({ signal }) =>
      this.#parts.executor.keepingPublic({ url: options.url, goal: instruction }, () =>
        extractor(instruction, toZod(schema), { ...options, limits, signal }),
      ),
    ) as Promise<Extracted<OutputOf<Schema>>>;
  }

  /** Stops any run in progress, and closes the parts. A page that the caller passed in stays open. */
  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    this.#current?.closing.abort(new TabwrightError('aborted', 'The agent was closed.'));
    await this.#current?.call.catch(ignore);
    if (this.#parts.runs.isDurable) await this.#parts.runs.keepTakeover();
    await this.#parts.perception.close?.();
    // The browser goes first: closing the executor lifts its network policy.
    await this.#dispose?.();
    await this.#parts.executor.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #judge(claim: string, options: RunOptions): Promise<Run> {
    const goal = `Check this claim against the page: ${claim}\nFinish with status "succeeded" if it is true, and "failed" if it is false or cannot be told.`;
    return this.#run(claim && goal, { ...options, limits: { maxSteps: QUICK_STEPS, ...options.limits } }, { claim });
  }

  async #perform(actions: Array<{ command: string }>, options: RunOptions): Promise<Run> {
    if (!actions.length) throw new ConfigError('act was given no action. If they came from observe, it found none.');
    const goal = actions.map((action) => actionLabel(withLocatorsAsText(action))).join(', then ');
    const { actionTimeoutMs: timeoutMs } = { ...this.#parts.limits, ...options.limits };
    const locators = this.#parts.executor.locators({ timeoutMs, signal: options.signal });
    const limits = { ...options.limits, maxSteps: actions.length + 1 };
    const planner = givenActions(actions, locators);
    return this.#run(goal, { ...options, limits }, { planner }).finally(() => locators.unmark());
  }

  async #run(goal: string, options: RunOptions, { claim, planner = this.#parts.planner }: RunKind = {}): Promise<Run> {
    this.#check(goal, options);
    const { id, followUp, output, ...rest } = options;
    const earlier = asEarlier(followUp === true ? this.#earlier : followUp || []);
    const request = {
      ...rest,
      goal,
      output: toZod(output),
      runId: id ?? randomUUID(),
      isNamed: id !== undefined,
      claim,
      earlier,
    };
    const run = await this.#alone(options.signal, (signals) =>
      performRun({ ...this.#parts, planner }, { ...request, ...signals }),
    );
    this.#noteEarlier(run, earlier);
    return run;
  }

  async #resume(runId: string, answer: Answer | undefined, options: ResumeOptions, signals: CallSignals): Promise<Run> {
    const { runs, executor, events } = this.#parts;
    const stored = await runs.get(runId);
    const from = options.from === undefined ? undefined : await this.checkpoints.get(options.from);
    if (from && from.runId !== runId)
      throw new ConfigError(
        `The checkpoint ${quote(from.id)} is not one of run ${quote(runId)}; see checkpoints.list(runId).`,
      );
    const remembered = runs.unstorableOf(runId);
    const output = toZod(options.output) ?? remembered.output;
    const { verify = remembered.verify } = options;
    if (isOver(stored.run) && !from) return announce(events, withOutput(stored.run, output));
    checkAnswer(executor, from ? undefined : stored.run.pending, answer);
    const request = requestToResume({ ...stored, answer, from }, { ...options, output, verify });
    return performRun(this.#parts, { ...request, ...signals });
  }

  #noteEarlier(run: Run, before: EarlierRun[]): void {
    this.#earlier = asEarlier([...before, run]);
  }

  /** Does one call at a time. Its signal also fires when the agent closes. */
  async #alone<T>(signal: AbortSignal | undefined, start: (signals: CallSignals) => Promise<T>): Promise<T> {
    if (this.#closed) throw new ConfigError('This agent has been closed; make a new one.');
    if (this.#current)
      throw new ConfigError('This agent is in the middle of a run. Await that first, or make another agent.');
    const closing = new AbortController();
    const pausing = new AbortController();
    // Deferred, so that the agent already counts as busy when the first event is heard.
    const call = Promise.resolve().then(() =>
      start({ signal: either(closing.signal, signal), pausing: pausing.signal }),
    );
    this.#current = { call, closing, pausing };
    try {
      return await call;
    } finally {
      this.#current = undefined;
    }
  }

  #check(goal: string, options: RunOptions, call = 'run', schema: z.ZodType = runOptions): void {
    if (typeof goal !== 'string' || !goal.trim())
      throw new ConfigError("The goal must be text, as in run('Find the cheapest mouse', { url }).");
    checkOptions(call, schema, options);
    const missing = placeholdersIn(
      `${goal} ${options.url} ${typeof options.verify === 'string' && options.verify}`,
    ).find((name) => !Object.hasOwn(options.variables ?? {}, name) && !this.#parts.executor.secretNames.includes(name));
    if (missing) throw new ConfigError(`{{${missing}}} has no value. Pass it as { variables: { ${missing}: … } }.`);
  }
}

function asEarlier(runs: EarlierRun[]): EarlierRun[] {
  return runs.slice(-MOST_EARLIER_RUNS).map(({ goal, status, message, output }) => ({ goal, status, message, output }));
}

function either(own: AbortSignal, other: AbortSignal | undefined): AbortSignal {
  return other ? AbortSignal.any([own, other]) : own;
}
