// What a job holds. It is stored in Redis as it is, so it has a version, and no field for a secret's value.
import { z } from 'zod';
import type { OutputSchema } from '../../actions/standard-schema.ts';
import { aClaim, limitsSchema, type RunOptions, runOptions } from '../../agent/options.ts';
import { isPlaceholderName } from '../../core/placeholders.ts';
import type { DatasetOptions } from '../../eval/dataset/generate.ts';
import { type Manifest, shardSchema } from '../../eval/dataset/manifest.ts';
import { selectionShape } from '../../eval/selection.ts';
import type { Format } from '../../store/records.ts';
import { actionSchema } from '../../store/runs.ts';
import { aName } from './redis.ts';

/** A goal's options. They are those of `agent.run` that can be written down. */
export interface GoalJob<Schema extends OutputSchema = OutputSchema>
  extends Pick<RunOptions<Schema>, 'url' | 'output' | 'variables' | 'limits' | 'strategy'> {
  /** Of the job and of its run. A job whose id is known is not added again. */
  id?: string;
  /** A claim that must hold for the run to succeed; `true` for the goal itself. */
  verify?: string | true;
  /** The names of the worker's secrets that this job may type. */
  secrets?: string[];
}

/** One benchmark task at one seed, played by the worker's model. */
export interface EpisodeJob {
  id?: string;
  task: string;
  seed: number;
  /** A baseline to play in place of the model. */
  planner?: 'oracle' | 'random' | 'idle';
  /** By default, the worker's own. */
  suite?: 'builtin' | 'work' | 'miniwob' | 'miniwob-all';
}

/** A dataset to generate, a job to each shard. */
export interface DatasetJob
  extends Pick<DatasetOptions, 'tasks' | 'levels' | 'seeds' | 'firstSeed' | 'holdOut' | 'mistakes' | 'validation'> {
  /** Its folder, within each worker's `datasetDir`. */
  name: string;
  shards: number;
  suite?: EpisodeJob['suite'];
  /** Let the worker's model play, in place of the tasks' oracles. */
  teacher?: boolean;
}

/** A shard that a worker has written. */
export interface Shard {
  /** The worker's machine, and the folder on it. */
  host: string;
  dir: string;
  manifest: Manifest;
}

const NAMES_ONLY = "expected a list of names, such as ['password']; their values are given to the workers";
const id = z.string().min(1).max(200).optional();
const suite = z.enum(['builtin', 'work', 'miniwob', 'miniwob-all']).optional();
const share = z.number().min(0).max(1).optional();

export const goalOptions = runOptions
  .pick({ url: true, output: true, variables: true, limits: true, strategy: true })
  .extend({
    id,
    verify: aClaim.optional(),
    secrets: z.array(z.string(NAMES_ONLY).refine(isPlaceholderName, NAMES_ONLY), NAMES_ONLY).optional(),
  });

export const episodeOptions = z.strictObject({
  id,
  task: z.string().min(1),
  seed: z.int().min(0),
  planner: z.enum(['oracle', 'random', 'idle']).optional(),
  suite,
});

const { tasks, levels, seeds, firstSeed } = selectionShape;
export const datasetOptions = z.strictObject({
  name: aName,
  shards: z.int().min(1).max(10_000),
  teacher: z.boolean().optional(),
  holdOut: z.array(z.string()).optional(),
  mistakes: share,
  validation: share,
  suite,
  tasks,
  levels,
  seeds,
  firstSeed,
});

const version = z.literal(1);

const goal = goalOptions.extend({
  version,
  kind: z.literal('goal'),
  id: z.string(),
  goal: z.string(),
  /** As a JSON Schema. */
  output: z.record(z.string(), z.unknown()).optional(),
  /** JSON has no `Infinity`, and writes it as `null`. */
  limits: z
    .record(
      z.string(),
      z
        .number()
        .nullable()
        .transform((limit) => limit ?? Number.POSITIVE_INFINITY),
    )
    .refine((limits) => limitsSchema.safeParse(limits).success)
    .optional(),
  /** An answer to the pause that the run was in when it had been resumed `after` times. */
  resume: z.object({ after: z.int(), answer: z.union([z.string(), z.boolean(), actionSchema]).optional() }).optional(),
});

const schema = z.discriminatedUnion('kind', [
  goal,
  episodeOptions.extend({ version, kind: z.literal('episode'), id: z.string() }),
  datasetOptions
    .omit({ shards: true })
    .extend({ version, kind: z.literal('shard'), id: z.string(), shard: shardSchema }),
]);

export type JobData = z.output<typeof schema>;
export type DataOf<Kind extends JobData['kind']> = Extract<JobData, { kind: Kind }>;

export const jobFormat: Format<JobData> = { name: 'job', version: 1, schema };
