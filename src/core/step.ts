import type { Action, ActionResult } from './action.ts';
import type { Observation, Screenshot } from './observation.ts';
import type { Spending } from './usage.ts';

/** `step` offers no scripts; `script` tries scripts first, then steps; `script-only` never falls back. */
export type Strategy = 'step' | 'script' | 'script-only';

/** What to do next. The actions run in order, until one fails or the page is replaced. */
export interface Decision {
  actions: Action[];
  /** A reminder that later steps get to see. */
  note?: string;
  /** What decided, where that was not the model. `approval` takes up a deferred action when its run is resumed. */
  source?: 'replay' | 'recovery' | 'challenge' | 'approval';
}

/** One turn of the loop. `results[i]` belongs to `decision.actions[i]`; actions that were cut short have none. */
export interface Step {
  observation: Observation;
  decision: Decision;
  results: ActionResult[];
  /** The step failed, and the browser was put back as it was before it. */
  rolledBack?: boolean;
  /** The page before the step, when the agent has `keepScreenshots` on. It is for people; no model is shown it. */
  screenshot?: Screenshot;
  /** What deciding spent. Absent when no model was asked. */
  usage?: Spending;
  /** To observe, decide and act. */
  durationMs?: number;
}
