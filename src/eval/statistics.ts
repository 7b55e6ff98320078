import type { Episode } from './episode.ts';
import { CAUSES, type Cause } from './failure-cause.ts';
import type { SecondRun } from './second-run.ts';
import type { Level } from './task.ts';

export const EVALUATION_VERSION = 1;

/** What is counted alike for first and second runs. */
export interface RunTotals {
  total: number;
  completed: number;
  falseClaims: number;
  /** Writes that a goal did not call for. Absent if none of the tasks keeps count. */
  wrongWrites?: number;
  inputTokens: number;
  /** The part of `inputTokens` that was read from the provider's cache. */
  cachedInputTokens: number;
  /** The rest, with what was written to the cache. */
  uncachedInputTokens: number;
  outputTokens: number;
  /** Absent when a price is unknown. */
  costUsd?: number;
}

/** The figures for a set of episodes. */
export interface Score extends RunTotals {
  /** From 0 to 1. */
  completionRate: number;
  /** The 95% Wilson interval of `completionRate`. */
  confidenceInterval: [number, number];
  /**
   * The episodes with a reward above zero, which is how MiniWoB++ is usually reported. One that has no reward counts if
   * it was completed. Absent if none has a reward.
   */
  rewarded?: { count: number; rate: number; confidenceInterval: [number, number] };
  /** Steps taken for each of the oracle's, over the episodes that both completed. */
  stepRatio?: number;
  /** The sum over episodes, however many ran at once. */
  durationMs: number;
  causes: Record<Cause, number>;
  /** Absent if no episode had a second run. They count toward none of the other figures. */
  secondRuns?: SecondRunScore;
}

/** The figures for the second runs of a set of episodes. */
export interface SecondRunScore extends RunTotals {
  /** The share of their actions that came from a recording, from 0 to 1. */
  replayRate: number;
  /** How many were replayed from start to end. */
  fullyReplayed: number;
}

/** The outcome of a benchmark: plain, versioned JSON. */
export interface Evaluation extends Score {
  version: typeof EVALUATION_VERSION;
  /** The model or planner. */
  name: string;
  levels: Array<Score & { level: Level }>;
  tasks: Array<Score & { task: string; level: Level }>;
  episodes: Episode[];
}

/** Works out the figures for episodes, wherever they were run. */
export function summarise(name: string, given: Episode[]): Evaluation {
  const episodes = given.toSorted((a, b) => a.level - b.level || a.task.localeCompare(b.task, 'en') || a.seed - b.seed);
  const levels = [...new Set(episodes.map(({ level }) => level))];
  const tasks = [...new Map(episodes.map(({ task, level }) => [task, level]))];
  return {
    version: EVALUATION_VERSION,
    name,
    ...score(episodes),
    levels: levels.map((level) => ({ level, ...score(episodes.filter((each) => each.level === level)) })),
    tasks: tasks.map(([task, level]) => ({ task, level, ...score(episodes.filter((each) => each.task === task)) })),
    episodes,
  };
}

function score(episodes: Episode[]): Score {
  const totals = totalsOf(episodes);
  const { total, completed } = totals;
  const rewarded = sum(episodes, ({ reward, completed }) => (reward === undefined ? completed : reward > 0));
  const comparable = episodes.filter((episode) => episode.completed && episode.oracleSteps);
  const secondRuns = episodes.flatMap(({ secondRun }) => secondRun ?? []);
  return {
    ...totals,
    completionRate: total && completed / total,
    confidenceInterval: wilson(completed, total),
    ...(episodes.some(({ reward }) => reward !== undefined) && {
      rewarded: { count: rewarded, rate: rewarded / total, confidenceInterval: wilson(rewarded, total) },
    }),
    ...(comparable.length > 0 && {
      stepRatio: sum(comparable, ({ steps }) => steps) / sum(comparable, ({ oracleSteps }) => oracleSteps),
    }),
    durationMs: sum(episodes, ({ durationMs }) => durationMs),
    causes: Object.fromEntries(
      CAUSES.map((name) => [name, sum(episodes, ({ cause }) => cause === name)]),
    ) as Score['causes'],
    ...(secondRuns.length > 0 && { secondRuns: scoreSecondRuns(secondRuns) }),
  };
}

function scoreSecondRuns(runs: SecondRun[]): SecondRunScore {
  return {
    ...totalsOf(runs),
    replayRate: sum(runs, ({ replayedActions }) => replayedActions) / (sum(runs, ({ actions }) => actions) || 1),
    fullyReplayed: sum(runs, ({ actions, replayedActions }) => actions > 0 && replayedActions === actions),
  };
}

function totalsOf(runs: Array<Episode | SecondRun>): RunTotals {
  const inputTokens = sum(runs, ({ usage }) => usage.inputTokens);
  const cachedInputTokens = sum(runs, ({ usage }) => usage.cachedInputTokens);
  const isPriced = runs.every(({ usage }) => !usage.calls || usage.costUsd !== undefined);
  return {
    total: runs.length,
    completed: sum(runs, ({ completed }) => completed),
    falseClaims: sum(runs, ({ falseClaim }) => falseClaim),
    ...(runs.some(({ wrongWrites }) => wrongWrites) && {
      wrongWrites: sum(runs, ({ wrongWrites }) => wrongWrites?.length),
    }),
    inputTokens,
    cachedInputTokens,
    uncachedInputTokens: inputTokens - cachedInputTokens,
    outputTokens: sum(runs, ({ usage }) => usage.outputTokens),
    ...(isPriced && { costUsd: sum(runs, ({ usage }) => usage.costUsd) }),
  };
}

function sum<T>(items: T[], of: (item: T) => number | boolean | undefined): number {
  return items.reduce((total, item) => total + Number(of(item) ?? 0), 0);
}

const Z_95 = 1.959964;

/** Unlike the normal approximation, this stays honest for few episodes and at rates of 0 and 1. */
function wilson(successes: number, total: number): [number, number] {
  if (!total) return [0, 1];
  const z2 = Z_95 ** 2;
  const centre = (successes + z2 / 2) / (total + z2);
  const reach = (Z_95 * Math.sqrt((successes * (total - successes)) / total + z2 / 4)) / (total + z2);
  return [successes ? centre - reach : 0, successes < total ? centre + reach : 1];
}
