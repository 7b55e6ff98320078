import type { z } from 'zod';
import type { Action, ActionResult, Variables } from './action.ts';
import type { Observation, Screenshot } from './observation.ts';
import type { Meter } from './usage.ts';

/** What to do next. The actions run in order, until one fails or the page is replaced. */
export interface Decision {
  actions: Action[];
  /** A reminder that later steps get to see. */
  note?: string;
}

/** One turn of the loop. `results[i]` belongs to `decision.actions[i]`; actions that were cut short have none. */
export interface Step {
  observation: Observation;
  decision: Decision;
  results: ActionResult[];
}

/** An earlier run, as a follow-up sees it. */
export interface EarlierRun {
  goal: string;
  status: string;
  message: string;
  output?: unknown;
}

/** All that a planner has to go on. */
export interface DecideContext {
  goal: string;
  observation: Observation;
  history?: Step[];
  signal?: AbortSignal;
  variables?: Variables;
  /** The shape that `finish` must give its `output`. */
  output?: z.ZodType;
  /** The only commands that may be used; by default, all that the planner knows. */
  commands?: string[];
  /** What the loop has to say to the planner, such as that it is repeating itself. */
  notices?: string[];
  earlier?: EarlierRun[];
  runId?: string;
  /** Where model calls are counted. */
  meter?: Meter;
  /** Takes a marked screenshot of the page, and adds it to the observation. */
  screenshot?(): Promise<Screenshot | undefined>;
}

/** Says what to do next. `Inference` asks a model; a planner of your own can do anything. */
export interface Planner {
  decide(context: DecideContext): Promise<Decision>;
}
