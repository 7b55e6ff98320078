import { z } from 'zod';
import type { ActionSpace } from '../actions/action-space.ts';
import type { AnyCommand } from '../actions/typed-action.ts';
import type { AnyAction, Variables } from '../core/action.ts';
import type { Events } from '../core/events.ts';
import { aFunction, aLimit, anEmitter, objectWith } from '../core/options.ts';
import { type Policy, policySchema } from '../safety/policy.ts';
import { type Secrets, secretsSchema } from '../safety/secrets.ts';
import { type ScriptLimits, scriptLimits } from '../sandbox/limits.ts';
import { type InputOptions, inputOptions } from './human-input.ts';

export interface ExecutorOptions<Custom extends AnyCommand = never> {
  actions?: ActionSpace<Custom>;
  policy?: NoInfer<Policy<Custom>>;
  /** Values that are typed for `{{name}}` but never shown. */
  secrets?: Secrets;
  events?: Events;
  /** Answers the `ask_user` command. Without it, or when it gives no answer, the run is paused. */
  askUser?: (question: string, context: { signal?: AbortSignal }) => string | undefined | Promise<string | undefined>;
  input?: InputOptions;
  /** For one action, with its settling. Default 30,000. */
  actionTimeoutMs?: number;
  /** Bounds on each `script` action. */
  scriptLimits?: ScriptLimits;
}

export const executorOptions = z.strictObject({
  actions: objectWith('parse', 'an ActionSpace').optional(),
  policy: policySchema.optional(),
  secrets: secretsSchema.optional(),
  events: anEmitter.optional(),
  askUser: aFunction.optional(),
  input: inputOptions.optional(),
  actionTimeoutMs: aLimit.optional(),
  scriptLimits: scriptLimits.optional(),
});

export interface ExecuteOptions {
  signal?: AbortSignal;
  /** Values for `{{name}}` in the action. */
  variables?: Variables;
  /** In place of the executor's `actionTimeoutMs`. */
  timeoutMs?: number;
  /** The run that the action belongs to. */
  runId?: string;
  /** All the actions of the decision that this one belongs to. */
  batch?: AnyAction[];
  /** @internal The action as it stands in `batch`, and those that follow it. */
  rest?: AnyAction[];
  /** A person has already allowed this action, so `confirm` is not asked again. */
  approved?: boolean;
  /** @internal It opens the address that the caller gave a run, so it is not confirmed, and is done in a dry run too. */
  opening?: boolean;
  /** @internal The only commands that a script may call; with none, it can only query the page. */
  commands?: string[];
  /** @internal Stops the run's clock while a person is waited for. */
  offTheClock?<T>(waiting: Promise<T>): Promise<T>;
  /** Where that run's events go, if not to the executor's own emitter. */
  events?: Events;
}
