import type { z } from 'zod';
import type { Variables } from './action.ts';
import type { Observation, Screenshot } from './observation.ts';
import type { Run } from './run.ts';
import type { Decision, Step, Strategy } from './step.ts';
import type { Meter, Purpose } from './usage.ts';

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
  /** The names that can be written as `{{name}}` but whose values are never shown. */
  secrets?: string[];
  /** Where the run was told to start. */
  url?: string;
  strategy?: Strategy;
  /** Set when the run is an `assert`: the claim to check. */
  claim?: string;
  /** The run may be recorded, so a decision should state its `basis`. */
  recording?: boolean;
  /** What model calls are counted under. Default `steps`. */
  purpose?: Purpose;
  runId?: string;
  /** Where model calls are counted. Pass it on to whatever decides for you. */
  meter?: Meter;
  /** Takes a marked screenshot of the page, and adds it to the observation. */
  screenshot?(): Promise<Screenshot | undefined>;
}

/** Says what to do next. `Inference` asks a model; a planner of your own can do anything. */
export interface Planner {
  decide(context: DecideContext): Promise<Decision>;
  /** Told how the run ended, and awaited, so that it can learn from it. */
  conclude?(run: Run): Promise<void>;
}
