import { z } from 'zod';
import type { Step } from '../core/step.ts';
import type { Checkpoints } from './checkpoints.ts';
import type { Progress } from './progress.ts';
import { guard, type Submission } from './submissions.ts';

/** When an agent takes checkpoints by itself. */
export interface CheckpointOptions {
  /** Take one before the first step, and after each. */
  everyStep?: boolean;
  /** When an action fails, put the browser back as it was before that step. This turns `everyStep` on. */
  rollbackOnFailure?: boolean;
  /** How many of them to keep for a run; the oldest are deleted. Default 20. */
  keep?: number;
}

export const checkpointOptions = z.strictObject({
  everyStep: z.boolean().optional(),
  rollbackOnFailure: z.boolean().optional(),
  keep: z
    .union([z.int().min(1), z.custom((value) => value === Number.POSITIVE_INFINITY)], 'expected a whole number above 0')
    .optional(),
});

const DEFAULT_KEEP = 20;
const ROLLED_BACK = 'The browser was put back as it was before this step; what a server has done is not undone.';

/** The automatic checkpoints of one call. */
export class StepCheckpoints {
  #sentBefore = new Set<Submission>();

  constructor(
    private readonly checkpoints: Checkpoints,
    private readonly options: CheckpointOptions,
    private readonly progress: Progress,
  ) {}

  async take(): Promise<void> {
    const { everyStep, rollbackOnFailure, keep = DEFAULT_KEEP } = this.options;
    if (!everyStep && !rollbackOnFailure) return;
    const ids = this.progress.checkpoints;
    ids.push((await this.checkpoints.create()).id);
    this.#sentBefore = new Set(this.progress.sent);
    for (const old of ids.splice(0, ids.length - keep)) await this.checkpoints.deleteSuperseded(old);
  }

  /** Undoes a step whose last action failed, if that was asked for and there is anything to undo. */
  async undo(step: Step, signal: AbortSignal): Promise<void> {
    const { results, decision } = step;
    const [latest, failure] = [this.progress.checkpoints.at(-1), results.at(-1)];
    if (!this.options.rollbackOnFailure || !latest || !failure) return;
    if (decision.actions[results.length - 1]?.command === 'finish') return;
    if (!results.some(({ pageChanged, submitted }) => pageChanged || submitted)) return;
    guard(this.progress.sent.filter((each) => !this.#sentBefore.has(each)));
    await this.checkpoints.rollback(latest, { signal });
    step.rolledBack = true;
    results.splice(-1, 1, { ...failure, message: `${failure.message} ${ROLLED_BACK}` });
  }
}
