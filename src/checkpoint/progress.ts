// What resuming needs beside the run. It holds cookies, so it is a record of its own.

import { z } from 'zod';
import type { EarlierRun } from '../core/planner.ts';
import type { Limits } from '../core/run.ts';
import type { Store } from '../core/store.ts';
import { deleteRecord } from '../store/amendments.ts';
import { type Format, readRecord } from '../store/records.ts';
import { runKey } from '../store/runs.ts';
import { type StoreSource, toStore } from '../store/to-store.ts';
import { type BrowserState, browserStateSchema } from './browser-state.ts';
import { deleteCheckpointsOf } from './checkpoints.ts';
import { type DeferredApproval, deferredSchema } from './deferred-approval.ts';
import { type Submission, submissionSchema } from './submissions.ts';

export interface Progress {
  version: 2;
  sent: Submission[];
  /** What the planner is told about the times between calls. */
  notes: string[];
  /** The automatic checkpoints, oldest first. */
  checkpoints: string[];
  /** The run's first address has been opened. */
  opened?: boolean;
  /** Those of the first call. */
  limits?: Limits;
  earlier?: EarlierRun[];
  /** The JSON Schema of the output. */
  output?: Record<string, unknown>;
  /** The run's `verify`; of a function, only that it was one. */
  verify?: { claim: string | true } | 'function';
  /** The `targetId` of each tab that the run was left in. */
  tabs?: string[];
  /** Dropped when the run is over. */
  browser?: BrowserState;
  deferred?: DeferredApproval;
}

/** JSON writes Infinity as null. */
const limit = z
  .number()
  .nullable()
  .transform((value) => value ?? Number.POSITIVE_INFINITY);

const format: Format<Progress> = {
  name: 'progress record',
  version: 2,
  migrate: (progress) => ({
    ...progress,
    version: 2,
    sent: progress.sent.map((submission) => ({ ...submission, isVersion1: true })),
  }),
  schema: z.looseObject({
    version: z.literal([1, 2]),
    sent: z.array(submissionSchema),
    notes: z.array(z.string()),
    checkpoints: z.array(z.string()),
    limits: z.record(z.string(), limit).optional(),
    earlier: z.array(z.looseObject({ goal: z.string(), status: z.string(), message: z.string() })).optional(),
    output: z.record(z.string(), z.unknown()).optional(),
    verify: z.union([z.object({ claim: z.union([z.string(), z.literal(true)]) }), z.literal('function')]).optional(),
    tabs: z.array(z.string()).optional(),
    browser: browserStateSchema.optional(),
    deferred: deferredSchema.optional(),
  }) as z.ZodType as z.ZodType<Progress>,
};

export function progressKey(runId: string): string {
  return `progress/${runId}`;
}

export function newProgress(): Progress {
  return { version: 2, sent: [], notes: [], checkpoints: [] };
}

export function loadProgress(store: Store, runId: string): Promise<Progress | undefined> {
  return readRecord(store, progressKey(runId), format);
}

/** Removes a run from a store, with its checkpoints and the cookies that were kept to resume it. Its id is then new again. */
export async function deleteRun(source: StoreSource, id: string): Promise<void> {
  const store = toStore(source);
  await deleteRecord(store, runKey(id));
  await deleteRecord(store, progressKey(id));
  await deleteCheckpointsOf(store, id);
}
