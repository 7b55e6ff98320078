import { z } from 'zod';
import type { ActionSpace } from '../actions/action-space.ts';
import type { Events } from '../core/events.ts';
import type { Price } from '../core/model.ts';
import { aFunction, anEmitter, objectWith } from '../core/options.ts';
import type { Prompt } from './prompt.ts';
import type { Vision } from './vision.ts';

export interface InferenceOptions {
  actions?: ActionSpace;
  events?: Events;
  /** Your own standing instructions, added to the system prompt. */
  instructions?: string;
  /** Builds the whole prompt in place of the default, as `compactPrompt` does. */
  prompt?: Prompt;
  /** The most actions in one step. Set 1 for a small model, which tends to repeat itself until it is cut off. */
  maxActions?: number;
  /** Lets the reply schema offer only the ids on the page as targets, as `local` does by itself. */
  idsOnly?: boolean;
  /** The size, in tokens, past which a conversation is compacted. Default 80,000. */
  compactAt?: number;
  /** When the model is shown a screenshot. Default `auto`. */
  vision?: Vision;
  /** How sure the `vision` model must be of a point before it is clicked, from 0 to 1. Default 0.7. */
  minConfidence?: number;
  /** By model id. They come before a model's own `price`, and that before the bundled price list. */
  prices?: Record<string, Price>;
}

const dollars = z.number().nonnegative();

export const inferenceOptions = z.strictObject({
  actions: objectWith('parse', 'an ActionSpace').optional(),
  events: anEmitter.optional(),
  instructions: z.string().optional(),
  prompt: aFunction.optional(),
  maxActions: z.int().positive().optional(),
  idsOnly: z.boolean().optional(),
  compactAt: z.int().positive().optional(),
  vision: z.enum(['auto', 'always', 'never']).optional(),
  minConfidence: z.number().min(0).max(1).optional(),
  prices: z
    .record(
      z.string(),
      z.strictObject({
        inputPerMillion: dollars,
        outputPerMillion: dollars,
        cachedInputPerMillion: dollars.optional(),
        cacheWritePerMillion: dollars.optional(),
      }),
    )
    .optional(),
});
