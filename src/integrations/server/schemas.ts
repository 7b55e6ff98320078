// What several routes take or give.
import { z } from 'zod';
import type { Screenshot } from '../../core/observation.ts';
import { performedIn } from '../../core/performed.ts';
import type { Run } from '../../core/run.ts';
import { actionSchema, elementSchema, usageSchema } from '../../store/runs.ts';
import { CONFIRM_MODES } from './options.ts';

export const requiredText = (what: string): z.ZodString =>
  z.string(`expected ${what}, as text`).trim().min(1, `expected ${what}`);

export const variables = z
  .record(z.string(), z.union([z.string(), z.number(), z.boolean()], 'expected a string, number or boolean'))
  .describe('Values for {{name}}');

export const failure = z.object({ kind: z.string(), message: z.string() });
export const done = z.object({ ok: z.literal(true) });
export const DONE = { ok: true } as const;

/** Records that could not be read. They are left as they are, and hide none of the others. */
export const unreadable = z.array(z.object({ id: z.string(), error: failure }));

export const waitForRun = z
  .union([z.boolean(), z.literal('start')], 'expected true, false or "start"')
  .default(true)
  .describe('When to reply: once the run has ended, at once (false), or once its first page is open ("start")');

export const testOfRun = z
  .object({ id: z.string(), name: z.string(), purpose: z.enum(['record', 'run']) })
  .describe('The test that it records or runs');

export const testFailure = z.object({
  summary: z.string(),
  after: z.string().optional().describe('The last action that was tried'),
  requests: z.array(z.string()).describe('Those that failed'),
  errors: z.array(z.string()).describe("From the page's console"),
  screenshot: z.custom<Screenshot>().optional().describe('The page as it was left'),
});
export type TestFailure = z.output<typeof testFailure>;

/** A run, with what the service adds to that of a test. */
export type ServiceRun = Run & { test?: z.output<typeof testOfRun>; failure?: TestFailure };

export const runSummary = z.object({
  id: z.string(),
  goal: z.string(),
  status: z.enum(['succeeded', 'failed', 'stopped', 'paused', 'running']),
  message: z.string(),
  error: failure.optional(),
  submitted: z.enum(['no', 'yes', 'unknown']),
  startedAt: z.string(),
  durationMs: z.number(),
  stepCount: z.number(),
  usage: usageSchema,
  test: testOfRun.optional(),
});
export type RunListItem = z.output<typeof runSummary>;

export const runOutline = runSummary.extend({
  output: z.unknown().optional(),
  verification: z
    .object({ by: z.string(), passed: z.boolean(), claim: z.string().optional(), reason: z.string().optional() })
    .optional(),
  actions: z.array(z.object({ action: z.unknown(), ok: z.boolean(), message: z.string() })),
});

export function summaryOf(run: ServiceRun): RunListItem {
  const { id, goal, status, message, error, submitted, startedAt, durationMs, steps, usage, test } = run;
  return { id, goal, status, message, error, submitted, startedAt, durationMs, stepCount: steps.length, usage, test };
}

/** A run without its observations and screenshots, which are most of its size. */
export function outlineOf(run: Run): z.output<typeof runOutline> {
  const actions = performedIn(run.steps).map(({ action, result: { ok, message } }) => ({ action, ok, message }));
  return { ...summaryOf(run), output: run.output, verification: run.verification, actions };
}

export const approval = z.object({
  id: z.string(),
  runId: z.string().optional(),
  action: actionSchema,
  risk: z.string(),
  element: elementSchema
    .pick({ id: true, role: true, name: true })
    .extend({ row: z.string().optional() })
    .strip()
    .optional(),
  destination: z.string().optional(),
});
export type Approval = z.output<typeof approval>;

export const status = z.object({
  model: z.string().nullable(),
  confirm: z.enum(CONFIRM_MODES).nullable().describe('The least that a run asks; null when policy.confirm decides'),
  initialized: z.boolean().describe("Whether the conversation's browser has been started"),
  runs: z
    .array(z.object({ id: z.string(), kind: z.enum(['chat', 'test']), goal: z.string(), test: testOfRun.optional() }))
    .describe('In progress'),
  approvals: z.array(approval),
  question: z
    .object({ id: z.string(), runId: z.string(), text: z.string() })
    .optional()
    .describe('The next message answers it'),
  suite: z
    .object({ id: z.string(), done: z.number(), total: z.number() })
    .optional()
    .describe('execute-all, in progress'),
});
export type Status = z.output<typeof status>;
