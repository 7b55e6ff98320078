import { z } from 'zod';
import { aFunction } from '../../core/options.ts';
import { Random } from '../../core/random.ts';
import { inferenceOptions } from '../../inference/inference.ts';
import type { PromptOptions } from './examples.ts';
import type { Split } from './manifest.ts';

/** What every source of training data takes. */
export interface WritingOptions extends PromptOptions {
  /** The folder for `train.jsonl`, `validation.jsonl`, `test.jsonl` and `manifest.json`. */
  out: string;
  /** The share of seeds, or of saved runs, that goes to `validation.jsonl`. Default 0.1. */
  validation?: number;
  /** Values to write as `{{name}}` wherever they appear. */
  secrets?: Record<string, string>;
  /** Called after each episode or run. */
  onProgress?(progress: { done: number; total?: number; examples: number }): void;
}

export const writingShape = {
  ...inferenceOptions.pick({ prompt: true, instructions: true, actions: true }).shape,
  out: z.string().min(1),
  validation: z.number().min(0).max(1).optional(),
  secrets: z.record(z.string(), z.string().min(1)).optional(),
  onProgress: aFunction.optional(),
};

/** Depends on nothing but the seed or the run's id, so that every task and every shard agrees. */
export function splitOf(key: number | string, { validation = 0.1 }: WritingOptions): Split {
  return new Random('split', key).chance(validation) ? 'validation' : 'train';
}
