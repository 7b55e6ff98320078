import type { Episode } from './episode.ts';
import { CAUSES, type Cause } from './failure-cause.ts';
import type { Level } from './task.ts';

export const EVALUATION_VERSION = 1;

/** The figures for a set of episodes. */
export interface Score {
  total: number;
  completed: number;
  /** From 0 to 1. */
  completionRate: number;
  /** The 95% Wilson interval of `completionRate`. */
  confidenceInterval: [number, number];
  /**
   * The episodes with a reward above zero, which is how MiniWoB++ is usually reported. One that has no reward counts if
   * it was completed. Absent if none has a reward.
   */
  rewarded?: { count: number; rate: number; confidenceInterval: [number, number] };
  falseClaims: number;
  /** Steps taken for each of the oracle's, over the episodes that both completed. */
  stepRatio?: number;
  inputTokens: number;
  outputTokens: number;
  /** Absent when a price is unknown. */
  costUsd?: number;
  /** The sum over episodes, however many ran at once. */
  durationMs: number;
  causes: Record<Cause, number>;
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
  const sum = (of: (episode: Episode) => number | boolean | undefined, among = episodes): number =>
    among.reduce((total, episode) => total + Number(of(episode) ?? 0), 0);
  const total = episodes.length;
  const completed = sum((episode) => episode.completed);
  const rewarded = sum((episode) => (episode.reward === undefined ? episode.completed : episode.reward > 0));
  const comparable = episodes.filter((episode) => episode.completed && episode.oracleSteps);
  const priced = episodes.every(({ usage }) => !usage.calls || usage.costUsd !== undefined);
  return {
    total,
    completed,
    completionRate: total && completed / total,
    confidenceInterval: wilson(completed, total),
    ...(episodes.some(({ reward }) => reward !== undefined) && {
      rewarded: { count: rewarded, rate: rewarded / total, confidenceInterval: wilson(rewarded, total) },
    }),
    falseClaims: sum(({ falseClaim }) => falseClaim),
    ...(comparable.length > 0 && {
      stepRatio: sum(({ steps }) => steps, comparable) / sum(({ oracleSteps }) => oracleSteps, comparable),
    }),
    inputTokens: sum(({ usage }) => usage.inputTokens),
    outputTokens: sum(({ usage }) => usage.outputTokens),
    ...(priced && { costUsd: sum(({ usage }) => usage.costUsd) }),
    durationMs: sum(({ durationMs }) => durationMs),
    causes: Object.fromEntries(CAUSES.map((name) => [name, sum(({ cause }) => cause === name)])) as Score['causes'],
  };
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
