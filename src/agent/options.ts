import type { Locator } from 'playwright-core';
import { z } from 'zod';
import { targetSchema } from '../actions/commands.ts';
import { aSchema, type OutputSchema } from '../actions/standard-schema.ts';
import type { Action, AnyCommand } from '../actions/typed-action.ts';
import { type CheckpointOptions, checkpointOptions } from '../checkpoint/step-checkpoints.ts';
import type { ActionResult, Target, Variables } from '../core/action.ts';
import type { Events } from '../core/events.ts';
import type { Observation, Observer } from '../core/observation.ts';
import { aFunction, aLimit, anEmitter, objectWith } from '../core/options.ts';
import type { EarlierRun, Planner } from '../core/planner.ts';
import type { Limits } from '../core/run.ts';
import type { Decision, Step, Strategy } from '../core/step.ts';
import type { Usage } from '../core/usage.ts';
import type { Executor } from '../executor/executor.ts';
import { isLocator } from '../executor/locator-targets.ts';
import type { Inference } from '../inference/inference.ts';
import { aStore, type StoreSource } from '../store/to-store.ts';
import type { Verify } from './verification.ts';

/** How many earlier runs a follow-up is told of. */
export const MOST_EARLIER_RUNS = 10;

type HookReply<T> = T | void | Promise<T | void>;

/** Your own code in the loop. Each hook is awaited, and one that throws ends the run. */
export interface Hooks<Custom extends AnyCommand = never> {
  /** Sees the whole decision before any of it is done. Return another to replace it. */
  beforeStep?(step: {
    index: number;
    observation: Observation;
    decision: Decision<Action<Custom>>;
  }): HookReply<Decision>;
  afterStep?(step: Step & { index: number }): HookReply<never>;
  /** `retry` does the action again, `skip` goes on to the next, `stop` ends the run. With no answer, the planner decides.
   * Time spent in it does not count against `timeoutMs`.
   */
  onFailure?(failure: {
    action: Action<Custom>;
    result: ActionResult;
    attempt: number;
  }): HookReply<'retry' | 'skip' | 'stop'>;
}

/** What an `Agent` is made from. */
export interface AgentParts<Custom extends AnyCommand = never> {
  perception: Observer;
  planner: Planner;
  executor: Executor<Custom>;
  events?: Events;
  hooks?: NoInfer<Hooks<Custom>>;
  limits?: Limits;
  /** Where runs and checkpoints are kept: `fileStore(dir)`, `memoryStore()` or a Keyv instance. */
  store?: StoreSource;
  /** Checkpoints that are taken without being asked for. By default there are none. */
  checkpoints?: CheckpointOptions;
  /** Keeps a screenshot with each step, for `runReport`. No model is shown it. Off by default. */
  keepScreenshots?: boolean;
  /** @internal What `extract` is done by. */
  extractor?: Extractor;
  /** @internal What judges the claims of `verify`. By default the planner, if that is an `Inference`. */
  judge?: Inference;
}

export interface RunOptions<Schema extends OutputSchema = OutputSchema> {
  /** Where to start. By default, wherever the browser is. */
  url?: string;
  /** The shape of `run.output`. */
  output?: Schema;
  /** Values for `{{name}}` in the goal, the address and actions. */
  variables?: Variables;
  /** In place of the agent's own, for this call. */
  limits?: Limits;
  signal?: AbortSignal;
  /** With a store, a run whose id is known is returned or resumed, never started again. */
  id?: string;
  /** Lets the planner see the goals and answers of this agent's last ten runs, or of the last ten that are given. */
  followUp?: boolean | EarlierRun[];
  /** When the model writes scripts. By default one that takes tools may, and any other goes by steps. */
  strategy?: Strategy;
  /** The run succeeds only if this check passes. The planner is told when it does not, and may put that right. */
  verify?: Verify;
}

export interface ResumeOptions<Schema extends OutputSchema = OutputSchema>
  extends Pick<RunOptions, 'limits' | 'signal'> {
  /** The run's schema. Give it again in a later process, where only its JSON Schema is known. */
  output?: Schema;
  /** The id of one of the run's checkpoints, to go on from there instead of from where it was left. */
  from?: string;
  /** Give a `verify` function again in a later process: it cannot be stored. */
  verify?: Verify;
}

export interface ExtractOptions extends Pick<RunOptions, 'url' | 'limits' | 'signal'> {
  /** How many pages of a list to gather rows from. Default 1. */
  maxPages?: number;
  /** Read this in place of the page: a download, by name or path, or a file in `policy.uploadDirs`. */
  file?: string;
  /** Read only this part of the page. A heading or a caption stands for what it heads. */
  within?: Target | Locator;
}

/** Those of a run that a single decision has a use for. */
export type ObserveActionsOptions = Pick<RunOptions, 'url' | 'variables' | 'limits' | 'signal'>;

/** Those of `assert`, and how long to go on trying. */
export interface WaitForOptions extends Pick<RunOptions, 'url' | 'variables' | 'limits' | 'signal'> {
  /** Default 30,000. */
  timeoutMs?: number;
}

/** What `extract` found. */
export interface Extracted<Data = unknown> {
  data: Data;
  /** False when there may be more than was gathered. */
  complete: boolean;
  /** Why it is not complete. */
  reason?: string;
  usage: Usage;
}

/** Does the work of `Agent.extract`. It is given the agent's limits, merged with the call's. */
export type Extractor = (instruction: string, schema: z.ZodType, options: ExtractOptions) => Promise<Extracted>;

const hooksSchema = z.strictObject({
  beforeStep: aFunction.optional(),
  afterStep: aFunction.optional(),
  onFailure: aFunction.optional(),
});

export const limitsSchema = z.strictObject({
  maxSteps: aLimit.optional(),
  maxTokens: aLimit.optional(),
  maxCostUsd: aLimit.optional(),
  timeoutMs: aLimit.optional(),
  actionTimeoutMs: aLimit.optional(),
});

export const agentParts = z.strictObject({
  perception: objectWith('observe', 'a Perception, or an object with an observe method'),
  planner: objectWith('decide', 'an Inference, or an object with a decide method'),
  executor: objectWith('execute', 'an Executor'),
  events: anEmitter.optional(),
  hooks: hooksSchema.optional(),
  limits: limitsSchema.optional(),
  store: aStore.optional(),
  checkpoints: checkpointOptions.optional(),
  keepScreenshots: z.boolean().optional(),
  extractor: aFunction.optional(),
  judge: objectWith('ask', 'an Inference').optional(),
});

/** The forms of `verify` that are data. */
export const aClaim = z.union([z.string().trim().min(1), z.literal(true)], 'expected a claim in words, or true');

export const runOptions = z.strictObject({
  url: z.string().min(1).optional(),
  output: aSchema.optional(),
  variables: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean()], 'expected a string, number or boolean'))
    .optional(),
  limits: limitsSchema.optional(),
  signal: objectWith('throwIfAborted', 'an AbortSignal').optional(),
  id: z.string().min(1).optional(),
  followUp: z
    .union(
      [z.boolean(), z.array(z.object({ goal: z.string(), status: z.string(), message: z.string() }))],
      'expected true, or a list of earlier runs',
    )
    .optional(),
  strategy: z.enum(['step', 'script', 'script-only']).optional(),
  verify: z.union([aFunction, aClaim], 'expected a function, a claim in words, or true').optional(),
});

export const extractOptions = runOptions
  .pick({ url: true, limits: true, signal: true })
  .extend({
    maxPages: aLimit.optional(),
    file: z.string().min(1).optional(),
    within: z.union([z.custom(isLocator), targetSchema], 'expected a target or a Locator').optional(),
  })
  .refine(({ file, within }) => !(file && within), 'give a file to read, or a part of the page, not both');

export const resumeOptions = runOptions
  .pick({ output: true, limits: true, signal: true, verify: true })
  .extend({ from: z.string().optional() });

export const observeActionsOptions = runOptions.pick({ url: true, variables: true, limits: true, signal: true });

export const waitForOptions = observeActionsOptions.extend({ timeoutMs: aLimit.optional() });
