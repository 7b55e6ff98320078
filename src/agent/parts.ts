import { z } from 'zod';
import { type CheckpointOptions, checkpointOptions } from '../checkpoint/step-checkpoints.ts';
import type { Events } from '../core/events.ts';
import type { Observer } from '../core/observation.ts';
import { aFunction, anEmitter, objectWith } from '../core/options.ts';
import type { Planner } from '../core/planner.ts';
import type { Limits } from '../core/run.ts';
import type { Executor } from '../executor/executor.ts';
import { aStore, type StoreSource } from '../store/to-store.ts';
import { type Extractor, type Hooks, hooksSchema, limitsSchema } from './options.ts';

/** What an `Agent` is made from. */
export interface AgentParts {
  perception: Observer;
  planner: Planner;
  executor: Executor;
  events?: Events;
  hooks?: Hooks;
  limits?: Limits;
  /** Where runs and checkpoints are kept: `fileStore(dir)`, `memoryStore()` or a Keyv instance. */
  store?: StoreSource;
  /** Checkpoints that are taken without being asked for. By default there are none. */
  checkpoints?: CheckpointOptions;
  /** Keeps a screenshot with each step, for `runReport`. No model is shown it. Off by default. */
  keepScreenshots?: boolean;
  /** @internal What `extract` is done by. */
  extractor?: Extractor;
}

export const agentParts = z.strictObject({
  perception: objectWith('observe', 'a Perception, or an object with an observe method'),
  planner: objectWith('decide', 'an Inference, or an object with a decide method'),
  executor: objectWith('execute', 'an Executor'),
  events: anEmitter.optional(),
  hooks: hooksSchema.optional(),
  limits: limitsSchema.optional(),
  store: aStore.optional(),
  checkpoints: checkpointOptions.optional(),
  keepScreenshots: z.boolean().optional(),
  extractor: aFunction.optional(),
});
