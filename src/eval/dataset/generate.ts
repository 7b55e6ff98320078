import { z } from 'zod';
import { checkSignal } from '../../core/deadline.ts';
import { ConfigError, TabwrightError } from '../../core/errors.ts';
import { checkOptions } from '../../core/options.ts';
import { Random } from '../../core/random.ts';
import type { Run } from '../../core/run.ts';
import { type AttemptOptions, attempt, attemptShape, type EpisodeSpec } from '../attempt.ts';
import { BASELINES, type PlannerFactory } from '../baselines.ts';
import { nameOf } from '../episode.ts';
import { isOutage } from '../failure-cause.ts';
import { PagePool } from '../page-pool.ts';
import { inOrder } from '../parallel.ts';
import { checkNames, listTasks, type Selection, selectionShape } from '../selection.ts';
import { LEVELS, type Task } from '../task.ts';
import { type Example, examplesOf } from './examples.ts';
import { type Manifest, shardSchema } from './manifest.ts';
import { withMistake } from './mistakes.ts';
import { splitOf, type WritingOptions, writingShape } from './options.ts';
import { scrub } from './scrub.ts';
import { fixPorts, varyIds } from './vary.ts';
import { DatasetWriter } from './writer.ts';

export interface DatasetOptions extends WritingOptions, Selection, AttemptOptions {
  /** A teacher, whose checked successes are kept. By default, the tasks' oracles play. */
  model?: AttemptOptions['model'];
  /** Tasks that go to `test.jsonl` alone. */
  holdOut?: string[];
  /** The share of oracle episodes in which a mistake may be planted and recovered from. Default 0.2. */
  mistakes?: number;
  /** Only every `count`th seed, starting from `index` (from 0). Give each shard its own `out`, then `mergeDatasets`. */
  shard?: { index: number; count: number };
  /** How many episodes run at once. Default 4. */
  parallel?: number;
}

const datasetOptions = z.strictObject({
  ...writingShape,
  ...selectionShape,
  ...attemptShape,
  holdOut: z.array(z.string()).optional(),
  mistakes: z.number().min(0).max(1).optional(),
  shard: shardSchema.optional(),
  parallel: z.int().min(1).optional(),
});

/** Far from the benchmark's seeds, which start at 0, so that a trained model is measured on pages it has not seen. */
const FIRST_SEED = 100_000;

/** Plays tasks, by default 20 seeds of each, and writes what succeeded as chat-format JSONL, easiest level first. */
export async function generateDataset(options: DatasetOptions): Promise<Manifest> {
  checkOptions('generateDataset', datasetOptions, options);
  const { out, model, seeds = 20, firstSeed = FIRST_SEED, holdOut = [], shard, parallel = 4, onProgress } = options;
  const chosen = await listTasks(options);
  checkNames(holdOut, chosen);
  const tasks = textOnly(chosen, options.tasks);
  const { index, count } = shard ?? { index: 0, count: 1 };
  const total = tasks.length * Math.max(0, Math.ceil((seeds - index) / count));
  const heading = { source: model ? nameOf({ model }) : 'oracle', seeds: { first: firstSeed, count: seeds }, shard };
  const pages = new PagePool(options);

  return DatasetWriter.write(out, heading, (writer) => {
    const { episodes } = writer.manifest;
    const write = ({ task: { name, level }, seed }: EpisodeSpec, played: Played): void => {
      if ('examples' in played) {
        const split = holdOut.includes(name) ? 'test' : splitOf(seed, options);
        for (const { messages, ...origin } of played.examples)
          writer.add(split, JSON.stringify({ messages }), { task: name, level, seed, ...origin });
        episodes.kept++;
      } else writer.leaveOut({ task: name, seed, reason: played.reason });
      onProgress?.({ done: episodes.kept + episodes.failed, total, examples: writer.manifest.examples });
    };
    const jobs = curriculum(tasks, firstSeed + index, firstSeed + seeds, count);
    return inOrder(jobs, parallel, (job) => play(pages, job, options), write).finally(() => pages.close());
  });
}

/** Examples hold no screenshots, so a step that rests on one would teach a model to guess. */
function textOnly(chosen: Task[], named: string[] = []): Task[] {
  const tasks = chosen.filter(({ needsScreenshot }) => !needsScreenshot);
  const refused = chosen.find(
    ({ name, needsScreenshot }) => needsScreenshot && (named.includes(name) || !tasks.length),
  );
  if (refused)
    throw new ConfigError(`The task "${refused.name}" needs a screenshot, and examples hold only text. Leave it out.`);
  return tasks;
}

function* curriculum(tasks: Task[], from: number, to: number, stride: number): Generator<EpisodeSpec> {
  for (const level of LEVELS) {
    const peers = tasks.filter((task) => task.level === level);
    for (let seed = from; seed < to; seed += stride) yield* peers.map((task) => ({ task, seed }));
  }
}

/** The examples of an episode whose check passed, or else what went wrong. */
type Played = { examples: Example[] } | { reason: string };

async function play(pages: PagePool, job: EpisodeSpec, options: DatasetOptions): Promise<Played> {
  const { model, mistakes = 0.2, secrets = {}, actions, signal } = options;
  checkSignal(signal);
  const random = new Random('dataset', job.task.name, job.seed);
  const planted: number[] = [];
  const slipping: PlannerFactory = (episode) => withMistake(BASELINES.oracle(episode), random, planted);
  const planner = model ? undefined : random.chance(mistakes) ? slipping : BASELINES.oracle;
  const agent = { actions, ...options.agent };
  const { run, completed, reward } = await pages.lend((page) => attempt(page, job, { ...options, agent }, planner));
  if (isOutage(run)) throw new TabwrightError(run.error?.kind ?? 'unknown', run.message);
  const clean = fixPorts(scrub(run, Object.entries(secrets)), random);
  if (!completed) return { reason: whyFailed(clean, planted, reward) };
  return { examples: await examplesOf(varyIds(clean, random), options, planted) };
}

function whyFailed({ steps, message }: Run, [slip]: number[], reward: number | undefined): string {
  const mistake = slip === undefined ? undefined : steps[slip]?.results[0];
  const failed = steps.flatMap(({ results }) => results).find((result) => !result.ok && result !== mistake);
  return [
    reward === undefined ? 'The check failed.' : `The reward was ${reward}.`,
    mistake && `A mistake was planted: ${mistake.message}`,
    failed && `An action failed: ${failed.message}`,
    `It ended with: ${message}`,
  ]
    .filter(Boolean)
    .join(' ');
}
