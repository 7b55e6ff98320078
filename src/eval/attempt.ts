// Sets one planner or model loose on one task at one seed, and checks what came of it.
import { rm, rmdir } from 'node:fs/promises';
import path from 'node:path';
import type { Page } from 'playwright-core';
import { z } from 'zod';
import { type AgentOptions, createAgent } from '../agent/create-agent.ts';
import { checkSignal, ignore } from '../core/deadline.ts';
import { ConfigError, causeOf, isKind, TabwrightError } from '../core/errors.ts';
import type { AgentEvent } from '../core/events.ts';
import { checkOptions, objectWith } from '../core/options.ts';
import { Random } from '../core/random.ts';
import type { Run } from '../core/run.ts';
import type { PlannerFactory } from './baselines.ts';
import { SiteServers } from './site.ts';
import { type Stage, type Task, type Trial, trialSchema } from './task.ts';

export interface AttemptOptions {
  /** The model to run. */
  model?: AgentOptions['model'];
  /** More options for `createAgent`, such as `prompt`, `instructions`, `perception` and `limits`. */
  agent?: Omit<AgentOptions, 'model' | 'planner' | 'page' | 'browser'>;
  /** Launch options, a `Browser` or an endpoint. */
  browser?: AgentOptions['browser'];
  signal?: AbortSignal;
}

export const attemptShape = {
  model: z.unknown().optional(),
  agent: z.looseObject({}).optional(),
  browser: z.unknown().optional(),
  signal: objectWith('throwIfAborted', 'an AbortSignal').optional(),
};

export interface EpisodeSpec {
  task: Task;
  seed: number;
}

/** An attempt as one of the two runs of an episode. */
export interface Rerun {
  servers: SiteServers;
  hasChangedFigures?: boolean;
}

export interface Attempt {
  run: Run;
  completed: boolean;
  falseClaim: boolean;
  wrongWrites?: string[];
  reward?: number;
  hasOracle: boolean;
  /** The page ended the episode, which leaves the run `stopped`. */
  endedByPage: boolean;
  /** The first reason that was given for not recording the run, or for not replaying a step. */
  replayProblem?: string;
}

export async function attempt(
  page: Page,
  { task, seed }: EpisodeSpec,
  { model, agent: options, signal }: AttemptOptions,
  makePlanner?: PlannerFactory,
  rerun?: Rerun,
): Promise<Attempt> {
  const servers = rerun?.servers ?? new SiteServers();
  const stage: Stage = {
    page,
    seed,
    random: new Random(task.name, seed),
    figures: new Random(rerun?.hasChangedFigures ? 'changed figures' : 'figures', task.name, seed),
    serve: (site) => servers.serve(site),
    open: async (site, start = '/') => void (await page.goto((await servers.serve(site)) + start)),
  };
  const own = <T>(part: string, call: () => T | Promise<T>): Promise<T> =>
    blameTask(`The ${part} of task "${task.name}" failed at seed ${seed}`, call);
  try {
    const trial = await own('setup', () => task.setup(stage));
    checkOptions(`The setup of task "${task.name}"`, trialSchema, trial);
    const { oracle } = trial;
    const planner = makePlanner?.({ task: task.name, seed, oracle, random: new Random('planner', task.name, seed) });
    const limits = { ...options?.limits, maxSteps: options?.limits?.maxSteps ?? task.maxSteps };
    const played = await play(trial, { ...options, limits, page, ...(planner ? { planner } : { model }) }, signal);
    const { run } = played;
    try {
      checkSignal(signal);
      const isReached = !page.isClosed() && (await own('check', () => trial.check(run)));
      const wrongWrites = trial.wrongWrites && (await own('wrongWrites', () => wrongWritesOf(trial)));
      const reward = trial.reward && (page.isClosed() ? 0 : await own('reward', () => rewardOf(trial)));
      const completed = Boolean(isReached) && !wrongWrites?.length;
      const falseClaim = !completed && run.status === 'succeeded';
      return { ...played, completed, falseClaim, wrongWrites, reward, hasOracle: oracle !== undefined };
    } finally {
      if (!options?.policy?.downloadDir) await discardDownloads(run);
    }
  } finally {
    if (rerun) servers.vacate();
    else await servers.close();
  }
}

async function play(
  trial: Trial,
  options: AgentOptions,
  signal?: AbortSignal,
): Promise<Pick<Attempt, 'run' | 'endedByPage' | 'replayProblem'>> {
  const over = new AbortController();
  const afterStep: NonNullable<AgentOptions['hooks']>['afterStep'] = async (step) => {
    await options.hooks?.afterStep?.(step);
    if (await trial.isOver?.()) over.abort(new TabwrightError('aborted', 'The page ended the episode.'));
  };
  const agent = createAgent({ checkForExport: false, ...options, hooks: { ...options.hooks, afterStep } });
  const problems: Array<AgentEvent<'replay'>> = [];
  const hear = (event: AgentEvent<'replay'>): void => {
    if (event.outcome === 'unsaved' || event.outcome === 'diverged') problems.push(event);
  };
  agent.on('replay', hear);
  try {
    const verify = trial.needsJudge && options.planner ? (): boolean => true : undefined;
    const run = await agent.run(trial.goal, {
      verify,
      signal: AbortSignal.any([over.signal, ...(signal ? [signal] : [])]),
    });
    // The caller's `events` also carry those of the episodes that run beside this one.
    const replayProblem = problems.find(({ runId }) => runId === run.id)?.reason;
    return { run, endedByPage: over.signal.aborted, replayProblem };
  } finally {
    agent.off('replay', hear);
    await agent.close();
  }
}

/** Thousands of episodes would each leave a temporary folder behind. */
async function discardDownloads({ downloads }: Run): Promise<void> {
  for (const { path: file } of downloads) {
    await rm(file, { force: true });
    await rmdir(path.dirname(file)).catch(ignore);
  }
}

async function wrongWritesOf(trial: Trial): Promise<string[]> {
  const { data } = z.array(z.string()).safeParse(await trial.wrongWrites?.());
  if (!data) throw new Error('expected a list of strings');
  return data;
}

async function rewardOf(trial: Trial): Promise<number> {
  const reward = await trial.reward?.();
  if (reward === undefined || !Number.isFinite(reward)) throw new Error(`expected a number, not ${reward}`);
  return reward;
}

/** A broken task must not pass for a failure of the planner. */
async function blameTask<T>(what: string, call: () => T | Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (cause) {
    throw isKind(cause, 'config') ? cause : new ConfigError(`${what}: ${causeOf(cause)}`, { cause });
  }
}
