import { z } from 'zod';
import { levelSchema } from '../task.ts';

export const DATASET_VERSION = 1;

/** `validation` has unseen seeds of the tasks in `train`; `test` has tasks that are in neither. */
export const SPLITS = ['train', 'validation', 'test'] as const;
export type Split = (typeof SPLITS)[number];

const count = z.int().min(0);

export const shardSchema = z
  .strictObject({ index: count, count: z.int().min(1) })
  .refine(({ index, count }) => index < count, 'index counts from 0, so it must be below count');

const failureSchema = z.object({
  task: z.string(),
  seed: count.optional(),
  /** The id of a saved run. */
  run: z.string().optional(),
  reason: z.string(),
});

/** An episode or a run that was left out. */
export type FailedEpisode = z.output<typeof failureSchema>;

export const manifestSchema = z.object({
  version: z.literal(DATASET_VERSION),
  /** `oracle`, `runs`, or the teacher model. */
  source: z.string(),
  seeds: z.object({ first: count, count }).optional(),
  shard: shardSchema.optional(),
  examples: count,
  /** How many of the examples follow a mistake. */
  recoveries: count,
  duplicatesRemoved: count,
  /** Episodes or runs: those that examples were taken from, and those left out because they failed. */
  episodes: z.object({ kept: count, failed: count }),
  /** Each that failed, and why. A manifest from before they were listed has none. */
  failures: z.array(failureSchema).default([]),
  splits: z.record(
    z.enum(SPLITS),
    z.object({ file: z.string(), examples: count, sha256: z.string(), tasks: z.record(z.string(), count) }),
  ),
});

/** What `manifest.json` says of a dataset. */
export type Manifest = z.output<typeof manifestSchema>;

/** A line of `<split>.index.jsonl`. It is kept apart because fine-tuning services reject fields that they do not know. */
export const originSchema = z.object({
  task: z.string(),
  level: levelSchema,
  seed: count.optional(),
  run: z.string().optional(),
  step: count,
  recovery: z.boolean(),
  key: z.string().length(32),
});

export type Origin = z.output<typeof originSchema>;
