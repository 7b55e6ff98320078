// One run from start to end: claim it, open its page, then observe, decide and act until it ends, and write it down.
import { type BuiltInAction, isCommand } from '../actions/commands.ts';
import { parseOutput } from '../actions/output.ts';
import type { AnyCommand } from '../actions/typed-action.ts';
import type { Checkpoints } from '../checkpoint/checkpoints.ts';
import { Journal, type RunOutcome } from '../checkpoint/journal.ts';
import type { Progress } from '../checkpoint/progress.ts';
import { StepCheckpoints } from '../checkpoint/step-checkpoints.ts';
import { type ActionResult, type AnyAction, failed } from '../core/action.ts';
import { abortable, checkSignal, Deadline } from '../core/deadline.ts';
import {
  BadReply,
  ConfigError,
  type ErrorKind,
  type Failure,
  failureOf,
  isKind,
  messageOf,
  TabwrightError,
} from '../core/errors.ts';
import { type Events, emit } from '../core/events.ts';
import type { Observation } from '../core/observation.ts';
import type { Limits, Run, Verification } from '../core/run.ts';
import type { Decision, Step } from '../core/step.ts';
import { Meter, spentSince } from '../core/usage.ts';
import type { ExecuteOptions } from '../executor/options.ts';
import { withLines } from '../perception/render.ts';
import { isNetworkAddress } from '../safety/origins.ts';
import { stillApplies } from './batch.ts';
import { gatheredIn, warnNearLimit } from './near-limit.ts';
import type { AgentParts, Hooks } from './options.ts';
import { checkRepetition } from './repetition.ts';
import {
  type Continuation,
  progressFor,
  type Resumption,
  type RunRequest,
  resume,
  resumptionOf,
  verifyFor,
  withOutput,
} from './resume.ts';
import type { ClaimedRun, RunStore } from './run-store.ts';
import { sharingWith } from './shared-parts.ts';
import { type Verify, verifySuccess } from './verification.ts';

/** An agent's parts, with those that it makes for itself. */
export interface RunParts extends AgentParts<AnyCommand> {
  events: Events;
  runs: RunStore;
  savedCheckpoints: Checkpoints;
}

type FailureAnswer = Awaited<ReturnType<NonNullable<Hooks['onFailure']>>>;

const DEFAULT_MAX_STEPS = 30;
const MOST_RETRIES = 10;
const MOST_FAILED_VERIFICATIONS = 3;
const FINISH_NOT_TAKEN =
  'Your finish was not taken, because you had not yet seen what the actions before it did. They were done: do not repeat them. Look at the results and the page, then finish.';
/** Failures that no planner can do anything about. */
const FATAL: ErrorKind[] = ['aborted', 'limit', 'hook', 'store'];
/** Ends that give the status `stopped`. */
const STOPS: ErrorKind[] = ['limit', 'aborted', 'stuck', 'interrupted'];
/** All that an `assert` is offered. */
const ASSERT_COMMANDS = ['find', 'read', 'finish'];

/** Starts a run, or goes on with the one that is stored under its id. One that is over is returned as it is. */
export async function performRun(parts: RunParts, request: RunRequest): Promise<Run> {
  const { timeoutMs } = { ...parts.limits, ...request.limits };
  const deadline = Deadline.ofCall(timeoutMs, request.signal);
  let claimed: ClaimedRun = {};
  try {
    try {
      claimed = await parts.runs.claim(request, deadline.signal);
    } catch (cause) {
      return new ActiveRun(parts, request, deadline, request.resumption).giveUp(cause);
    }
    const { stored, lease } = claimed;
    const resumption = stored && resumptionOf(stored, request, parts.executor.session.redactor);
    if (stored && !resumption) return announce(parts.events, withOutput(stored.run, request.output));
    return await new ActiveRun(parts, request, deadline, resumption, lease).perform();
  } finally {
    deadline.end();
    await claimed.lease?.release();
  }
}

/** Every call is heard to start and end, though it only returns a record. */
export function announce(events: Events, run: Run): Run {
  emit(events, { type: 'run:start', runId: run.id, goal: run.goal });
  emit(events, { type: 'run:end', runId: run.id, run });
  return run;
}

class ActiveRun {
  readonly #goal: string;
  readonly #limits: Limits;
  readonly #signal: AbortSignal;
  readonly #commands: string[] | undefined;
  readonly #steps: Step[];
  readonly #progress: Progress;
  readonly #meter: Meter;
  readonly #journal: Journal;
  readonly #checkpoints: StepCheckpoints;
  readonly #verify: Verify | undefined;
  /** The checks of each claim of success in this call. */
  readonly #verifications: Verification[] = [];
  /** What a person's answer left to do first. */
  #continuation: Continuation = {};

  constructor(
    private readonly parts: RunParts,
    private readonly request: RunRequest,
    private readonly deadline: Deadline,
    private readonly resumption?: Resumption,
    lease?: ClaimedRun['lease'],
  ) {
    const { executor, runs, savedCheckpoints } = parts;
    const past = resumption?.run;
    this.#goal = executor.session.redactor.hide(request.goal);
    this.#limits = { ...parts.limits, ...request.limits };
    this.#signal = deadline.signal;
    this.#commands = request.claim ? ASSERT_COMMANDS : undefined;
    this.#steps = past?.steps ?? [];
    this.#progress = resumption?.progress ?? progressFor(request);
    this.#verify = verifyFor(request, this.#progress);
    if (this.#verify && typeof this.#verify !== 'function' && !parts.judge)
      throw new ConfigError('verify needs a model to judge a claim. Give the agent one, or verify with a function.');
    this.#meter = new Meter(this.#limits, past?.usage, deadline);
    this.#checkpoints = new StepCheckpoints(savedCheckpoints, parts.checkpoints ?? {}, this.#progress);
    const subject = { ...request, past, steps: this.#steps, usage: this.#meter.usage, deadline };
    this.#journal = new Journal(executor, runs.store, subject, this.#progress, lease);
  }

  /** Resolves however the run ends, and rejects only for a wrong configuration. */
  async perform(): Promise<Run> {
    const { executor, events, planner, runs, savedCheckpoints } = this.parts;
    const { runId } = this.request;
    savedCheckpoints.latestRun = { runId, history: this.#steps, usage: this.#meter.usage };
    emit(events, { type: 'run:start', runId, goal: this.#goal });

    let outcome: RunOutcome;
    try {
      outcome = await executor.keepingPublic({ ...this.request, url: this.#startUrl }, () =>
        executor.session.drive(async () => {
          await this.#open();
          return this.#loop();
        }),
      );
    } catch (cause) {
      outcome = outcomeOf(cause);
      if (isKind(cause, 'config')) {
        // The call rejects, but whoever heard the run start must hear it end.
        emit(events, { type: 'run:end', runId, run: this.#journal.abandon(outcome) });
        throw cause;
      }
    }

    const verification = this.#verifications.at(-1);
    const gathered = outcome.error && gatheredIn(this.#steps);
    const hasBegun = this.#journal.isOpen;
    const run = await this.#journal.close({
      ...outcome,
      ...(verification && { verification }),
      ...(gathered && { gathered }),
    });
    const warn = (error: unknown): void => process.emitWarning(`What the run taught was not kept: ${messageOf(error)}`);
    if (hasBegun) await planner.conclude?.(run).catch(warn);
    await executor.session.saveState().catch((error) => process.emitWarning(messageOf(error)));
    emit(events, { type: 'run:end', runId, run });
    await runs.remember(run, this.#progress, this.request);
    return run;
  }

  /** Ends a run that could not be claimed. Nothing is written. */
  giveUp(cause: unknown): Run {
    return announce(this.parts.events, this.#journal.abandon(outcomeOf(cause)));
  }

  get #startUrl(): string | undefined {
    return this.request.url ?? this.#steps.map(({ observation }) => observation.url).find(isNetworkAddress);
  }

  /** Takes the browser to where the run starts, or to where it was left. */
  async #open(): Promise<void> {
    const { executor, runs } = this.parts;
    const { runId, url, variables } = this.request;
    await abortable(executor.vault.beginRun(runId, variables, this.resumption?.run), this.#signal);
    const isDisplaced = await runs.occupy(runId, Boolean(this.resumption ?? url));
    if (this.resumption) this.#continuation = await resume(executor, this.resumption, isDisplaced, this.#signal);
    await this.#journal.open();
    if (url && !this.#progress.opened) {
      const { error } = await this.#execute({ command: 'navigate', url }, { opening: true });
      if (error) throw new TabwrightError(error.kind, error.message);
    }
    this.#progress.opened = true;
  }

  /** Returns when the planner finishes or a person is needed. Every other end is thrown. */
  async #loop(): Promise<RunOutcome> {
    const { maxSteps = DEFAULT_MAX_STEPS } = this.#limits;
    await abortable(this.#checkpoints.take(), this.#signal);
    const first = this.#steps.length;
    for (let taken = 0; taken < maxSteps; taken++) {
      const outcome = await this.#step(warnNearLimit(this.#steps.slice(first), maxSteps, this.#meter));
      if (outcome) return outcome;
    }
    throw new TabwrightError(
      'limit',
      `Stopped at the limit of ${maxSteps} steps. Raise limits.maxSteps to allow more.`,
    );
  }

  async #step(warnings: string[]): Promise<RunOutcome | undefined> {
    const { events, hooks } = this.parts;
    const { runId, pausing } = this.request;
    checkSignal(pausing);
    const index = this.#steps.length;
    const started = Date.now();
    const spentBefore = { ...this.#meter.usage };
    const notices = [...this.#notices(), ...warnings];

    const { observation: seen, screenshot } = await this.#observe();
    const observation = sharingWith(this.#steps.at(-1)?.observation, seen);
    emit(events, { type: 'observation', runId, observation });

    const proposed = this.#continuation.decision ?? (await this.#decide(observation, notices));
    this.#continuation.decision = undefined;
    const edited = await this.#hook('beforeStep', () =>
      hooks?.beforeStep?.({ index, observation, decision: proposed }),
    );
    // Whatever is done instead, the model must later be shown the reply that it gave, and what it noted.
    const { turn, note, replacesNotes } = proposed;
    const noted = note && { note, ...(replacesNotes && { replacesNotes }) };
    const decision = edited ? { ...noted, ...edited, ...(turn && { turn }) } : proposed;
    emit(events, { type: 'decision', runId, decision });

    const usage = spentSince(spentBefore, this.#meter.usage);
    const step: Step = {
      observation,
      decision,
      results: [],
      ...(usage && { usage }),
      ...(screenshot && { screenshot }),
    };
    this.#steps.push(step);
    const outcome = await this.#act(step).finally(() => {
      step.durationMs = Date.now() - started;
      emit(events, { type: 'step', runId, index, step });
    });

    if (!outcome) await abortable(this.#checkpoints.take(), this.#signal);
    await this.#hook('afterStep', () => hooks?.afterStep?.({ index, ...step }));
    return outcome;
  }

  /** What the loop has to say to the planner. */
  #notices(): string[] {
    const last = this.#steps.at(-1);
    const wasHasty =
      last?.results.every(({ ok }) => ok) && this.#isHasty(last, last.decision.actions[last.results.length]);
    return [...this.#progress.notes, ...(wasHasty ? [FINISH_NOT_TAKEN] : []), ...checkRepetition(this.#steps)];
  }

  async #observe(): Promise<Pick<Step, 'observation' | 'screenshot'>> {
    const { executor, perception, keepScreenshots } = this.parts;
    await executor.untilPageIsReady(this.#signal, this.#limits.actionTimeoutMs);
    const options = { signal: this.#signal, runId: this.request.runId };
    if (!keepScreenshots) return { observation: withLines(await abortable(perception.observe(options), this.#signal)) };
    const observing = perception.observe({ ...options, screenshot: 'plain' });
    const { screenshot, ...observation } = await abortable(observing, this.#signal);
    return { observation: withLines(observation), screenshot };
  }

  async #decide(observation: Observation, notices: string[]): Promise<Decision> {
    const { planner, perception, executor } = this.parts;
    const { runId, url, variables, output, strategy, claim, pausing } = this.request;
    const signal = AbortSignal.any([this.#signal, pausing]);
    checkSignal(signal);
    const screenshot = async (): Promise<Observation['screenshot']> => {
      observation.screenshot ??= (
        await perception.observe({ screenshot: true, signal: this.#signal, runId })
      ).screenshot;
      return observation.screenshot;
    };
    const deciding = planner.decide({
      runId,
      goal: this.#goal,
      url,
      variables: variables && executor.session.redactor.hideVariables(variables),
      output,
      strategy,
      claim,
      commands: this.#commands,
      secrets: executor.secretNames,
      earlier: this.#progress.earlier ?? [],
      history: [...this.#steps],
      observation,
      notices,
      screenshot,
      meter: this.#meter,
      signal,
    });
    const decision = await abortable(deciding, signal);
    if (!Array.isArray(decision?.actions)) throw new BadReply('The planner must return { actions: [...] }.');
    return decision;
  }

  /** Does a step's actions in order, until one fails or the page that they were planned for has gone. */
  async #act(step: Step): Promise<RunOutcome | undefined> {
    for (const action of step.decision.actions) {
      const hasDialog = this.parts.executor.session.tabs.some(({ dialog }) => dialog);
      if (this.#isHasty(step, action) || !stillApplies(action, step, hasDialog)) break;
      const { result, answer } = await this.#attempt(step, action);
      if (this.#verifications.length >= MOST_FAILED_VERIFICATIONS && result.error?.kind === 'verification')
        throw new TabwrightError('verification', notVerified(this.#verifications.at(-1)));
      if (result.pending) return { status: 'paused', message: result.message, pending: result.pending };
      if (!result.ok && answer !== 'skip') {
        await this.#checkpoints.undo(step, this.#signal);
        if (answer === 'stop') throw new TabwrightError(result.error.kind, result.message);
        break;
      }
      if (result.ok && action.command === 'finish') return this.#outcomeOfFinish(action, result);
    }
    return undefined;
  }

  /** A model's claim of success counts only once it has seen what its actions did. */
  #isHasty({ usage, decision: { source }, results }: Step, action: AnyAction | undefined): boolean {
    // A retry or an approval carries on with the rest of an earlier reply.
    const isCarriedOver = (source === 'recovery' || source === 'approval') && this.#meter.usage.calls > 0;
    return (usage !== undefined || isCarriedOver) && results.length > 0 && this.#successClaimedBy(action) !== undefined;
  }

  /** Does an action, and again for as long as `onFailure` says so. The step keeps only the last result. */
  async #attempt(step: Step, action: AnyAction): Promise<{ result: ActionResult; answer?: FailureAnswer }> {
    const position = step.results.length;
    for (let attempt = 1; ; attempt++) {
      checkSignal(this.request.pausing);
      step.results.length = position;
      const result = await this.#execute(action, { batch: step.decision.actions });
      step.results.push(result);
      checkSignal(this.#signal);
      if (result.ok || result.pending) return { result };
      if (FATAL.includes(result.error.kind)) throw new TabwrightError(result.error.kind, result.message);
      // The hook may be asking a person.
      const answer = await this.deadline.excluding(() =>
        this.#hook('onFailure', () => this.parts.hooks?.onFailure?.({ action, result, attempt })),
      );
      if (answer !== 'retry' || attempt === MOST_RETRIES) return { result, answer };
    }
  }

  async #execute(action: AnyAction, options: Pick<ExecuteOptions, 'batch' | 'opening'>): Promise<ActionResult> {
    const { executor, events } = this.parts;
    const { runId, variables } = this.request;
    const refusal = options.opening ? undefined : (this.#checkAllowed(action) ?? (await this.#checkSuccess(action)));
    if (refusal) {
      const result = failed(refusal);
      emit(events, { type: 'action', runId, action, result });
      return result;
    }
    const approved = this.#continuation.approved === action;
    this.#continuation.approved = undefined;
    const offTheClock = this.deadline.excluding.bind(this.deadline);
    const executing = executor.execute(action, {
      ...options,
      runId,
      variables,
      events,
      approved,
      offTheClock,
      signal: this.#signal,
      commands: this.#commands,
      timeoutMs: this.#limits.actionTimeoutMs,
    });
    return action.command === 'ask_user' ? offTheClock(executing) : executing;
  }

  /** Why this run does not take an action, whatever the executor would say. */
  #checkAllowed({ command }: AnyAction): Failure | undefined {
    if (!this.#commands || this.#commands.includes(command)) return undefined;
    return { kind: 'policy', message: `Only ${this.#commands.join(', ')} can be used here.` };
  }

  /** Why a claim of success is not accepted: its output does not fit, or it is not borne out. */
  async #checkSuccess(action: AnyAction): Promise<Failure | undefined> {
    const finish = this.#successClaimedBy(action);
    if (!finish) return undefined;
    let claimed: RunOutcome;
    try {
      claimed = this.#outcomeOfFinish(finish, { message: finish.message ?? '', data: finish.output });
    } catch (error) {
      return failureOf(error, 'invalid');
    }
    // The caller's check may look for a file that is still on its way.
    if (this.#verify) await this.parts.executor.session.downloads.finish(this.#signal);
    const context = { runId: this.request.runId, signal: this.#signal, meter: this.#meter };
    const verification = await verifySuccess(this.parts, this.#verify, this.#journal.preview(claimed), context);
    this.#verifications.push(verification);
    if (verification.passed) return undefined;
    const advice = 'Put that right without sending again what has gone through, or finish as failed.';
    return { kind: 'verification', message: `${notVerified(verification)} ${advice}` };
  }

  /** The action, if it is a valid `finish` that says the goal was reached. */
  #successClaimedBy(action: AnyAction | undefined): BuiltInAction<'finish'> | undefined {
    if (action?.command !== 'finish') return undefined;
    try {
      const finish = this.parts.executor.actions.parse(action);
      return isCommand(finish, 'finish') && finish.status === 'succeeded' ? finish : undefined;
    } catch {
      // The executor says what is wrong with it.
      return undefined;
    }
  }

  #outcomeOfFinish(finish: AnyAction, { message, data }: Pick<ActionResult, 'message' | 'data'>): RunOutcome {
    if (!this.#successClaimedBy(finish)) return { status: 'failed', message, error: { kind: 'goal', message } };
    const output = this.request.output ? parseOutput(this.request.output, data) : data;
    return { status: 'succeeded', message, ...(output !== undefined && { output }) };
  }

  async #hook<T>(name: keyof Hooks, call: () => T | Promise<T>): Promise<T> {
    try {
      return await abortable(Promise.resolve(call()), this.#signal);
    } catch (cause) {
      checkSignal(this.#signal);
      throw new TabwrightError('hook', `The ${name} hook threw: ${messageOf(cause)}`, { cause });
    }
  }
}

function notVerified(verification: Verification | undefined): string {
  return `Success could not be verified. ${verification?.reason ?? 'The check did not pass.'}`;
}

function outcomeOf(cause: unknown): RunOutcome {
  if (isKind(cause, 'paused'))
    return {
      status: 'paused',
      message: 'Paused, so that a person can use the browser.',
      pending: { kind: 'takeover' },
    };
  const error = failureOf(cause);
  return { status: STOPS.includes(error.kind) ? 'stopped' : 'failed', message: error.message, error };
}
