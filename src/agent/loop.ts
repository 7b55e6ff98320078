// Perceive, think, act, repeat.
import type { z } from 'zod';
import { parseOutput } from '../actions/output.ts';
import type { Progress } from '../checkpoint/progress.ts';
import type { StepCheckpoints } from '../checkpoint/step-checkpoints.ts';
import type { Action, ActionResult, Pending } from '../core/action.ts';
import { failed } from '../core/action.ts';
import { abortable, checkSignal, type Deadline } from '../core/deadline.ts';
import { type ErrorKind, failureOf, messageOf, TabwrightError } from '../core/errors.ts';
import { type Events, emit } from '../core/events.ts';
import type { Observation, Observer } from '../core/observation.ts';
import type { DecideContext, Planner } from '../core/planner.ts';
import type { Limits } from '../core/run.ts';
import type { Decision, Step } from '../core/step.ts';
import { type Meter, spentSince } from '../core/usage.ts';
import type { Executor } from '../executor/executor.ts';
import type { ExecuteOptions } from '../executor/options.ts';
import type { Hooks } from './options.ts';
import { checkRepetition } from './repetition.ts';

export interface LoopParts {
  perception: Observer;
  planner: Planner;
  executor: Executor;
  events: Events;
  hooks: Hooks;
  keepScreenshots?: boolean;
}

/** One run in progress. */
export interface Task extends Omit<DecideContext, 'observation' | 'history' | 'notices'> {
  runId: string;
  signal: AbortSignal;
  steps: Step[];
  limits: Limits;
  deadline: Deadline;
  meter: Meter;
  course: Course;
}

/** What pausing, resuming and checkpoints ask of the loop. */
export interface Course {
  /** Fires on `pause()`. Unlike the task's signal, it lets the action in progress finish. */
  pausing: AbortSignal;
  progress: Pick<Progress, 'notes'>;
  checkpoints: StepCheckpoints;
  /** The first decision, in place of the planner's. */
  opening?: Decision;
  /** An action that a person has allowed, to be done once. */
  approved?: Action;
}

/** How a run ended of its own accord. Every other end is thrown. */
export type Ending =
  | { status: 'succeeded' | 'failed'; message: string; output?: unknown }
  | { status: 'paused'; message: string; pending: Pending };

type FailureAnswer = Awaited<ReturnType<NonNullable<Hooks['onFailure']>>>;

const DEFAULT_MAX_STEPS = 30;
const MOST_RETRIES = 10;
/** Failures that no planner can do anything about. */
const FATAL: ErrorKind[] = ['aborted', 'limit', 'hook', 'store'];

export async function loop(parts: LoopParts, task: Task): Promise<Ending> {
  const { events, hooks } = parts;
  const { runId, signal, steps, course } = task;
  const { maxSteps = DEFAULT_MAX_STEPS } = task.limits;

  await abortable(course.checkpoints.take(), signal);
  for (let taken = 0; taken < maxSteps; taken++) {
    const index = steps.length;
    checkSignal(course.pausing);
    const notices = [...course.progress.notes, ...checkRepetition(steps)];
    const [started, spent] = [Date.now(), { ...task.meter.usage }];
    const { observation, screenshot } = await observe(parts, task);
    emit(events, { type: 'observation', runId, observation });

    const proposed = course.opening ?? (await decide(parts, task, observation, notices));
    course.opening = undefined;
    const decision =
      (await hook(task, 'beforeStep', () => hooks.beforeStep?.({ index, observation, decision: proposed }))) ??
      proposed;
    emit(events, { type: 'decision', runId, decision });

    const usage = spentSince(spent, task.meter.usage);
    const step: Step = {
      observation,
      decision,
      results: [],
      ...(usage && { usage }),
      ...(screenshot && { screenshot }),
    };
    steps.push(step);
    const ending = await act(parts, task, step).finally(() => {
      step.durationMs = Date.now() - started;
      emit(events, { type: 'step', runId, index, step });
    });
    if (!ending) await abortable(course.checkpoints.take(), signal);
    await hook(task, 'afterStep', () => hooks.afterStep?.({ index, ...step }));
    if (ending) return ending;
  }
  throw new TabwrightError('limit', `Stopped at the limit of ${maxSteps} steps. Raise limits.maxSteps to allow more.`);
}

async function observe(
  { perception, keepScreenshots }: LoopParts,
  { signal, runId }: Task,
): Promise<Pick<Step, 'observation' | 'screenshot'>> {
  if (!keepScreenshots) return { observation: await abortable(perception.observe({ signal, runId }), signal) };
  const { screenshot, ...observation } = await abortable(
    perception.observe({ signal, runId, screenshot: 'plain' }),
    signal,
  );
  return { observation, screenshot };
}

async function decide(
  { planner, perception }: LoopParts,
  task: Task,
  observation: Observation,
  notices: string[],
): Promise<Decision> {
  const { steps, limits: _limits, deadline: _deadline, course, ...context } = task;
  const signal = AbortSignal.any([task.signal, course.pausing]);
  checkSignal(signal);
  const screenshot = async (): Promise<Observation['screenshot']> => {
    observation.screenshot ??= (
      await perception.observe({ screenshot: true, signal: task.signal, runId: task.runId })
    ).screenshot;
    return observation.screenshot;
  };
  const decision = await abortable(
    planner.decide({ ...context, observation, history: [...steps], notices, screenshot, signal }),
    signal,
  );
  if (!Array.isArray(decision?.actions))
    throw new TabwrightError('model', 'The planner must return { actions: [...] }.');
  return decision;
}

/** Does a step's actions in order, until one fails or the page that they were planned for has gone. */
async function act(parts: LoopParts, task: Task, step: Step): Promise<Ending | undefined> {
  const { decision, results } = step;
  for (const [position, action] of decision.actions.entries()) {
    let answer: FailureAnswer = 'retry';
    let result!: ActionResult;
    for (let attempt = 1; answer === 'retry' && attempt <= MOST_RETRIES; attempt++) {
      checkSignal(task.course.pausing);
      results.length = position;
      result = await execute(parts, task, action, { batch: decision.actions });
      results[position] = result;
      checkSignal(task.signal);
      if (result.pending) return { status: 'paused', message: result.message, pending: result.pending };
      if (result.error && FATAL.includes(result.error.kind))
        throw new TabwrightError(result.error.kind, result.message);
      const ask = (): Promise<FailureAnswer> =>
        hook(task, 'onFailure', () => parts.hooks.onFailure?.({ action, result, attempt }));
      // The hook may be asking a person.
      answer = result.ok ? undefined : await task.deadline.excluding(ask);
    }
    if (!result.ok && answer !== 'skip') await task.course.checkpoints.undo(step, task.signal);
    if (answer === 'stop') throw new TabwrightError(result.error?.kind ?? 'unknown', result.message);
    if (result.ok && action.command === 'finish')
      return endingOf(parts.executor.actions.parse(action), result, task.output);
    if (result.navigated || (!result.ok && answer !== 'skip')) break;
  }
  return undefined;
}

/** Performs an action for a run, unless the run does not allow it. */
export async function execute(
  { executor, events }: LoopParts,
  task: Task,
  action: Action,
  options: Pick<ExecuteOptions, 'batch' | 'opening'>,
): Promise<ActionResult> {
  const { runId, signal, variables, limits, commands, output, course, deadline } = task;
  try {
    if (commands && !options.opening && !commands.includes(action.command))
      throw new TabwrightError('policy', `Only ${commands.join(', ')} can be used here.`);
    if (output && action.command === 'finish' && executor.actions.parse(action).status === 'succeeded')
      parseOutput(output, action.output);
  } catch (error) {
    const result = failed(failureOf(error, 'invalid'));
    emit(events, { type: 'action', runId, action, result });
    return result;
  }
  const approved = course.approved === action;
  course.approved = undefined;
  const offTheClock = deadline.excluding.bind(deadline);
  const timeoutMs = limits.actionTimeoutMs;
  const done = executor.execute(action, {
    ...options,
    signal,
    variables,
    timeoutMs,
    runId,
    events,
    commands,
    approved,
    offTheClock,
  });
  return action.command === 'ask_user' ? offTheClock(done) : done;
}

function endingOf({ status }: Action, { message, data }: ActionResult, schema: z.ZodType | undefined): Ending {
  if (status !== 'succeeded') return { status: 'failed', message };
  const output = schema ? parseOutput(schema, data) : data;
  return { status, message, ...(output !== undefined && { output }) };
}

async function hook<T>({ signal }: Task, name: string, call: () => T | Promise<T>): Promise<T> {
  try {
    return await abortable(Promise.resolve(call()), signal);
  } catch (cause) {
    checkSignal(signal);
    throw new TabwrightError('hook', `The ${name} hook threw: ${messageOf(cause)}`, { cause });
  }
}
