import assert from 'node:assert';
import { z } from 'zod';
import { ConfigError } from '../core/errors.ts';
import { checkOptions } from '../core/options.ts';
import type { Run } from '../core/run.ts';
import type { Usage } from '../core/usage.ts';
import { memoryStore } from '../store/memory-store.ts';
import { type Attempt, type AttemptOptions, attempt, attemptShape, type EpisodeSpec } from './attempt.ts';
import { BASELINES, type PlannerFactory } from './baselines.ts';
import { diagnose, type EpisodeDiagnosis, isOutage } from './failure-cause.ts';
import { PagePool } from './page-pool.ts';
import { followingReplay, type SecondRun, secondRunOf } from './second-run.ts';
import { listTasks, type SuiteOptions, suiteShape } from './selection.ts';
import { SiteServers } from './site.ts';
import { type Level, type SecondRunMode, secondRunSchema } from './task.ts';

/** What is measured: a model, or a planner. */
export interface EvalSubject extends AttemptOptions {
  /** In place of a model: a baseline (`idle` claims success at once), or a function that makes a planner. */
  planner?: keyof typeof BASELINES | PlannerFactory;
  /** Plays each completed episode again with its recording. By default `same` in the `work` suite, and otherwise `off`. */
  secondRun?: SecondRunMode;
}

export const subjectShape = {
  ...attemptShape,
  planner: z
    .custom(
      (value) => typeof value === 'function' || (typeof value === 'string' && Object.hasOwn(BASELINES, value)),
      'expected oracle, random, idle, or a function that makes a planner',
    )
    .optional(),
  secondRun: secondRunSchema.optional(),
};

/** One task at one seed, as plain JSON. A failure has its `cause`, `reason` and `run`. */
export interface Episode extends Partial<EpisodeDiagnosis> {
  task: string;
  level: Level;
  seed: number;
  goal: string;
  /** The task's check passed, and there was no wrong write. */
  completed: boolean;
  /** The task's own score, if it has one. In MiniWoB++, the raw reward: from -1 to 1, and 0 if the page gave none. */
  reward?: number;
  /** The planner claimed success, and the check found otherwise. */
  falseClaim: boolean;
  /** What the server accepted that the goal did not call for. Absent if the task does not keep count. */
  wrongWrites?: string[];
  steps: number;
  /** Absent if the task has no oracle, or that failed. */
  oracleSteps?: number;
  usage: Usage;
  durationMs: number;
  /** Its usage and time are not in the episode's own. */
  secondRun?: SecondRun;
  run?: Run;
}

export interface EpisodeOptions extends EvalSubject, SuiteOptions {
  task: string;
  seed: number;
}

const episodeOptions = z.strictObject({ ...subjectShape, ...suiteShape, task: z.string(), seed: z.int().min(0) });

/** Runs a single episode, such as for a job on a queue. `summarise` puts episodes together again. */
export async function runEpisode(options: EpisodeOptions): Promise<Episode> {
  checkOptions('runEpisode', episodeOptions, options);
  nameOf(options);
  const [task] = await listTasks({ ...options, tasks: [options.task] });
  assert(task);
  const pages = new PagePool(options);
  return measure(pages, { task, seed: options.seed }, options).finally(() => pages.close());
}

export async function measure(pages: PagePool, job: EpisodeSpec, contender: EvalSubject): Promise<Episode> {
  const { planner } = contender;
  const { tried, secondRun } = await runOnceOrTwice(pages, job, contender);
  const { run, completed, falseClaim, wrongWrites, reward, hasOracle } = tried;

  // The oracle shares what sees and what acts, but not what watches, remembers or bounds the planner.
  const { perception, actions, policy } = contender.agent ?? {};
  const shared = { signal: contender.signal, agent: { perception, actions, policy } };
  const reference =
    planner === 'oracle'
      ? tried
      : hasOracle
        ? await pages.lend((page) => attempt(page, job, shared, BASELINES.oracle))
        : undefined;
  return {
    task: job.task.name,
    level: job.task.level,
    seed: job.seed,
    goal: run.goal,
    completed,
    ...(reward !== undefined && { reward }),
    falseClaim,
    ...(wrongWrites && { wrongWrites }),
    steps: run.steps.length,
    ...(reference?.completed && { oracleSteps: reference.run.steps.length }),
    usage: run.usage,
    durationMs: run.durationMs,
    ...(secondRun && { secondRun }),
    ...(!completed && { ...diagnose(tried, reference), run }),
  };
}

async function runOnceOrTwice(
  pages: PagePool,
  job: EpisodeSpec,
  contender: EvalSubject,
): Promise<{ tried: Attempt; secondRun?: SecondRun }> {
  const { planner, secondRun: mode = job.task.secondRun ?? 'off' } = contender;
  const factory = typeof planner === 'string' ? BASELINES[planner] : planner;
  if (mode === 'off') return { tried: await pages.lend((page) => attempt(page, job, contender, factory)) };

  const servers = new SiteServers();
  const recording: EvalSubject = {
    ...contender,
    agent: { ...contender.agent, store: memoryStore(), replay: 'read-write' },
  };
  try {
    const tried = await pages.lend((page) => attempt(page, job, recording, factory, { servers }));
    if (!tried.completed) return { tried };
    const successor: typeof factory =
      planner === 'oracle' ? (episode) => followingReplay(BASELINES.oracle(episode)) : factory;
    const rerun = { servers, hasChangedFigures: mode === 'changed' };
    const again = await pages.lend((page) => attempt(page, job, recording, successor, rerun));
    // A breakdown says nothing about the recording.
    return { tried, ...(!isOutage(again.run) && { secondRun: secondRunOf(tried, again) }) };
  } finally {
    await servers.close();
  }
}

/** What results are filed under. Throws unless there is exactly one thing to measure. */
export function nameOf({ model, planner }: EvalSubject): string {
  if (!model === !planner)
    throw new ConfigError("Give either a model or a planner ('oracle', 'random' or 'idle'), and not both.");
  if (planner) return typeof planner === 'string' ? planner : 'custom planner';
  if (typeof model === 'string') return model;
  if (model && 'generate' in model) return model.id;
  return Object.values(model ?? {})
    .flat()
    .map((each) => nameOf({ model: each }))
    .join(' + ');
}
