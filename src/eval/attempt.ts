// Sets one planner or model loose on one task at one seed, and checks what came of it.
import type { Page } from 'playwright-core';
import { z } from 'zod';
import { type AgentOptions, createAgent } from '../agent/create-agent.ts';
import { checkSignal } from '../core/deadline.ts';
import { ConfigError, causeOf, isKind, TabwrightError } from '../core/errors.ts';
import { checkOptions, objectWith } from '../core/options.ts';
import { Random } from '../core/random.ts';
import type { Run } from '../core/run.ts';
import type { PlannerFactory } from './baselines.ts';
import { type RunningSite, serveSite } from './site.ts';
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

export interface Attempt {
  run: Run;
  completed: boolean;
  reward?: number;
  hasOracle: boolean;
  /** The page ended the episode, which leaves the run `stopped`. */
  endedByPage: boolean;
}

export async function attempt(
  page: Page,
  { task, seed }: EpisodeSpec,
  { model, agent: options, signal }: AttemptOptions,
  makePlanner?: PlannerFactory,
): Promise<Attempt> {
  const sites: RunningSite[] = [];
  const open: Stage['open'] = async (site, path = '/') => {
    const served = await serveSite(site);
    sites.push(served);
    await page.goto(served.origin + path);
  };
  const own = <T>(part: string, call: () => T | Promise<T>): Promise<T> =>
    blameTask(`The ${part} of task "${task.name}" failed at seed ${seed}`, call);
  try {
    const trial = await own('setup', () => task.setup({ page, seed, random: new Random(task.name, seed), open }));
    checkOptions(`The setup of task "${task.name}"`, trialSchema, trial);
    const { oracle } = trial;
    const planner = makePlanner?.({ task: task.name, seed, oracle, random: new Random('planner', task.name, seed) });
    const { run, endedByPage } = await play(
      trial,
      { ...options, page, ...(planner ? { planner } : { model }) },
      signal,
    );
    checkSignal(signal);
    const completed = !page.isClosed() && (await own('check', () => trial.check(run)));
    const reward = trial.reward && (page.isClosed() ? 0 : await own('reward', () => rewardOf(trial)));
    return { run, completed: Boolean(completed), reward, endedByPage, hasOracle: oracle !== undefined };
  } finally {
    for (const site of sites) site.close();
  }
}

async function play(
  trial: Trial,
  options: AgentOptions,
  signal?: AbortSignal,
): Promise<Pick<Attempt, 'run' | 'endedByPage'>> {
  const over = new AbortController();
  const afterStep: NonNullable<AgentOptions['hooks']>['afterStep'] = async (step) => {
    await options.hooks?.afterStep?.(step);
    if (await trial.isOver?.()) over.abort(new TabwrightError('aborted', 'The page ended the episode.'));
  };
  const agent = createAgent({ checkForExport: false, ...options, hooks: { ...options.hooks, afterStep } });
  try {
    const run = await agent.run(trial.goal, { signal: AbortSignal.any([over.signal, ...(signal ? [signal] : [])]) });
    return { run, endedByPage: over.signal.aborted };
  } finally {
    await agent.close();
  }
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
