// A run as a stored format. What a later release adds to it is kept as it is.

import { z } from 'zod';
import { ConfigError } from '../core/errors.ts';
import { describeIssues } from '../core/options.ts';
import { RUN_VERSION, type Run } from '../core/run.ts';
import type { Step } from '../core/step.ts';
import type { Store } from '../core/store.ts';
import type { Usage } from '../core/usage.ts';
import { withLinesFromText } from '../core/version-1-text.ts';
import { checkRecord, type Format, idsUnder, readEach, readRecord, type Unreadable } from './records.ts';
import { type StoreSource, toStore } from './to-store.ts';
import { migrateResult } from './version-1-results.ts';

const PREFIX = 'run/';

export const actionSchema = z.looseObject({ command: z.string() });
export const elementSchema = z.looseObject({ id: z.string(), role: z.string(), name: z.string() });
const failure = z.looseObject({ kind: z.string(), message: z.string() });

export const usageSchema = z.looseObject({
  inputTokens: z.number(),
  outputTokens: z.number(),
  calls: z.number(),
}) as z.ZodType as z.ZodType<Usage>;

export const stepSchema = z.looseObject({
  observation: z.looseObject({
    url: z.string(),
    title: z.string(),
    text: z.string(),
    elements: z.array(elementSchema),
    lines: z.array(z.looseObject({ cells: z.array(z.array(z.union([z.string(), z.looseObject({})]))) })).optional(),
  }),
  // What a planner proposed is recorded even where it was not a valid action.
  decision: z.looseObject({ actions: z.array(z.unknown()) }),
  results: z.array(
    z.looseObject({ ok: z.boolean(), message: z.string(), pageChanged: z.boolean(), error: failure.optional() }),
  ),
}) as z.ZodType as z.ZodType<Step>;

/** A step of version 1, which had only text for what is now also data. */
export function migrateStep(step: Step): Step {
  return { ...step, observation: withLinesFromText(step.observation), results: step.results.map(migrateResult) };
}

export const runFormat: Format<Run> = {
  name: 'run',
  version: RUN_VERSION,
  schema: z.looseObject({
    version: z.literal([1, RUN_VERSION]),
    id: z.string(),
    goal: z.string(),
    status: z.enum(['succeeded', 'failed', 'stopped', 'paused']),
    message: z.string(),
    steps: z.array(stepSchema),
    downloads: z.array(z.looseObject({ path: z.string(), filename: z.string(), url: z.string() })),
    error: failure.optional(),
    submitted: z.enum(['no', 'yes', 'unknown']),
    usage: usageSchema,
    startedAt: z.string(),
    durationMs: z.number(),
    pending: z.looseObject({ kind: z.string() }).optional(),
  }) as z.ZodType as z.ZodType<Run>,
  migrate: (run) => ({ ...run, version: RUN_VERSION, steps: run.steps.map(migrateStep) }),
};

/** A run that a caller has handed to `call`, perhaps from a file of an earlier version. */
export function givenRun(call: string, run: unknown): Run {
  const { error } = runFormat.schema.safeParse(run);
  if (error) throw new ConfigError(`${call} takes a run, as agent.run gives it (${describeIssues(error)}).`);
  return checkRecord(run, 'that was given', runFormat);
}

export function runKey(id: string): string {
  return PREFIX + id;
}

export function runIds(store: Store): Promise<string[]> {
  return idsUnder(store, PREFIX);
}

/** The run with this id, if the store has one. Throws an error of kind `store` if its record is damaged or newer. */
export async function loadRun(store: StoreSource, id: string): Promise<Run | undefined> {
  return readRecord(toStore(store), runKey(id), runFormat);
}

/** A run without its steps. */
export type RunSummary = Omit<Run, 'steps'> & { stepCount: number };

/** The runs in a store, newest first. A record that cannot be read is listed apart, and hides none of the others. */
export async function listRuns(store: StoreSource): Promise<{ runs: RunSummary[]; unreadable: Unreadable[] }> {
  const { items, unreadable } = await readEach(await runIds(toStore(store)), async (id) => {
    const run = await loadRun(store, id);
    if (!run) return undefined;
    const { steps, ...summary } = run;
    return { ...summary, stepCount: steps.length };
  });
  return { runs: items.sort((a, b) => b.startedAt.localeCompare(a.startedAt)), unreadable };
}
