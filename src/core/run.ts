import type { Download, Pending, Variables } from './action.ts';
import type { Failure } from './errors.ts';
import type { Step, Strategy } from './step.ts';
import type { SpendingLimits, Usage } from './usage.ts';

export const RUN_VERSION = 2;

/** The check of a planner's claim that it has succeeded. */
export interface Verification {
  /**
   * `function` and `model`: by `verify`. `replay`: every recorded outcome came again. `planner`: its own word, with
   * nothing against it. `evidence`: the browser or the server had refused what was last sent.
   */
  by: 'function' | 'model' | 'replay' | 'planner' | 'evidence';
  passed: boolean;
  /** What the model judged. */
  claim?: string;
  reason?: string;
}

/** What a run had found out by the time that it ended without success. It is not checked against any schema. */
export interface Gathered {
  /** The planner's notes, in order. */
  notes: string[];
  /** The values that scripts and your own actions returned, in order. */
  data: unknown[];
}

/** What every run has, however it ended. */
export interface RunRecord {
  version: typeof RUN_VERSION;
  id: string;
  /** As given, with its `{{name}}` placeholders. */
  goal: string;
  /** Where the run was told to start. */
  url?: string;
  variables?: Variables;
  strategy?: Strategy;
  /** Set when the run was an `assert`: the claim that it checked. */
  claim?: string;
  /** How often the run was resumed. A person may have used the browser in between, so its steps are not the whole story. */
  resumes?: number;
  /** The answer, or why there is none. */
  message: string;
  steps: Step[];
  downloads: Download[];
  error?: Failure;
  /** Whether anything was sent that a retry could repeat. */
  submitted: 'no' | 'yes' | 'unknown';
  usage: Usage;
  /** ISO 8601. */
  startedAt: string;
  durationMs: number;
  /** How its success was established, or why it was not believed. Absent if none was claimed. */
  verification?: Verification;
  /** On a run that stopped or failed, if it had any. */
  gathered?: Gathered;
  /** Set when `prune` has dropped its steps, and kept its outcome so that nothing is sent again. */
  pruned?: true;
  /** What a paused run is waiting for. */
  pending?: Pending;
}

/** The record of one goal: plain, versioned JSON. `stopped` means by a limit, an abort or a loop. */
export type Run<Output = unknown> = RunRecord &
  ({ status: 'succeeded'; output: Output } | { status: 'failed' | 'stopped' | 'paused'; output?: undefined });

/** Whether there is nothing to go on with: the planner has finished or is stuck, or the steps were pruned. */
export function isOver({ status, error, pruned }: Run): boolean {
  if (pruned) return true;
  return status === 'succeeded' || error?.kind === 'goal' || error?.kind === 'verification' || error?.kind === 'stuck';
}

/** Bounds on one call, not on the agent's life. */
export interface Limits extends SpendingLimits {
  /** Default 30. */
  maxSteps?: number;
  /** For the whole call. No default. */
  timeoutMs?: number;
  /** For one action, with its settling. Default 30,000. */
  actionTimeoutMs?: number;
}
