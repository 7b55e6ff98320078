import type { Page } from 'playwright-core';
import { z } from 'zod';
import type { AnyAction } from '../core/action.ts';
import { aFunction, checkOptions } from '../core/options.ts';
import type { Random } from '../core/random.ts';
import type { Run } from '../core/run.ts';
import type { Decision } from '../core/step.ts';
import type { View } from './oracle-view.ts';
import type { Site } from './site.ts';

/** 1: a single action. 2: several steps. 3: a workflow with state. 4: recovery. */
export type Level = 1 | 2 | 3 | 4;

export const LEVELS = [1, 2, 3, 4] as const;
export const levelSchema = z.literal(LEVELS);

/** Whether a completed episode is played again with its recording: on the `same` data, or with its figures `changed`. */
export type SecondRunMode = 'off' | 'same' | 'changed';

export const secondRunSchema = z.enum(['off', 'same', 'changed']);

/** Each `yield` is one step, after which the view shows the new page. Returning claims success, with that answer. */
export type Moves = Generator<AnyAction | AnyAction[] | Decision, string | void, void>;

/** Solves a task through the same observations and commands as a model. */
export type Oracle = (view: View) => Moves;

/** What a task sets itself up with. */
export interface Stage {
  page: Page;
  seed: number;
  /** The same sequence whenever the task and the seed are the same. */
  random: Random;
  /** As `random`, except that a `changed` second run gets another sequence. Draw nothing from it for the goal. */
  figures: Random;
  /** Serves a site on loopback for the length of the episode, and opens it at `path`. */
  open(site: Site, path?: string): Promise<void>;
  /** Serves a site without opening it, and gives its origin. */
  serve(site: Site): Promise<string>;
}

/** A task at one seed. */
export interface Trial {
  goal: string;
  /** Whether the goal was really reached. Look at the page or the server; only an answer is taken from `run`. */
  check(run: Run): boolean | Promise<boolean>;
  /** The task's own score, where it gives partial credit. Only `check` decides whether an episode is completed. */
  reward?(): number | Promise<number>;
  /** Each write that the goal did not call for, even if it was undone later. An episode that has one is not completed. */
  wrongWrites?(): string[] | Promise<string[]>;
  oracle?: Oracle;
  /** Success follows a refused request, so a model must judge the claim. A planner has none, and is believed. */
  needsJudge?: boolean;
  /** Asked after each step, for a page that ends an episode by itself. */
  isOver?(): boolean | Promise<boolean>;
}

/** A family of problems, one for each seed. */
export interface Task {
  name: string;
  level: Level;
  /** The oracle reads a screenshot, so its steps are no training data for a model that is shown only text. */
  needsScreenshot?: boolean;
  /** In place of the agent's default limit. `agent.limits` overrides it. */
  maxSteps?: number;
  /** Default `off`. The option of the same name overrides it. */
  secondRun?: SecondRunMode;
  setup(stage: Stage): Trial | Promise<Trial>;
}

export const taskSchema = z.strictObject({
  name: z.string().min(1),
  level: levelSchema,
  needsScreenshot: z.boolean().optional(),
  maxSteps: z.int().min(1).optional(),
  secondRun: secondRunSchema.optional(),
  setup: aFunction,
});

export const trialSchema = z.strictObject(
  {
    goal: z.string().min(1),
    check: aFunction,
    reward: aFunction.optional(),
    wrongWrites: aFunction.optional(),
    oracle: aFunction.optional(),
    needsJudge: z.boolean().optional(),
    isOver: aFunction.optional(),
  },
  { error: ({ code }) => (code === 'invalid_type' ? 'expected it to return { goal, check }' : undefined) },
);

/** Checks a task of your own, to pass in `suite`. */
export function defineTask(task: Task): Task {
  checkOptions('defineTask', taskSchema, task);
  return task;
}
