// Success and cost, in all and over time.
import { z } from 'zod';
import type { RunListItem } from './schemas.ts';

const totals = z.object({
  runs: z.number().describe('Those that have ended'),
  succeeded: z.number(),
  failed: z.number(),
  stopped: z.number(),
  successRate: z.number().nullable(),
  steps: z.number(),
  modelCalls: z.number(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  costUsd: z.number().describe('Of the runs whose cost is known'),
  unpricedRuns: z.number(),
  meanDurationMs: z.number().nullable(),
});

export const statisticsSchema = totals.extend({
  since: z.string().nullable().describe('The last reset'),
  series: z.array(totals.extend({ start: z.string() })).describe('The UTC days or hours that had runs, oldest first'),
});
export type Statistics = z.output<typeof statisticsSchema>;

const PERIODS_MS = { hour: 3_600_000, day: 86_400_000 };

export function statisticsOf(all: RunListItem[], since: string | null, by: keyof typeof PERIODS_MS): Statistics {
  const runs = all.filter(({ status, startedAt }) => !/paused|running/.test(status) && startedAt >= (since ?? ''));
  const periods = new Map<number, RunListItem[]>();
  for (const run of runs) {
    const start = Math.floor(Date.parse(run.startedAt) / PERIODS_MS[by]) * PERIODS_MS[by];
    if (!Number.isNaN(start)) periods.set(start, [...(periods.get(start) ?? []), run]);
  }
  const series = [...periods]
    .sort(([a], [b]) => a - b)
    .map(([start, within]) => ({ start: new Date(start).toISOString(), ...totalsOf(within) }));
  return { since, ...totalsOf(runs), series };
}

function totalsOf(runs: RunListItem[]): z.output<typeof totals> {
  const sum = (of: (run: RunListItem) => number | boolean): number =>
    runs.reduce((total, run) => total + Number(of(run)), 0);
  const mean = (total: number): number | null => (runs.length ? total / runs.length : null);
  const succeeded = sum(({ status }) => status === 'succeeded');
  return {
    runs: runs.length,
    succeeded,
    failed: sum(({ status }) => status === 'failed'),
    stopped: sum(({ status }) => status === 'stopped'),
    successRate: mean(succeeded),
    steps: sum(({ stepCount }) => stepCount),
    modelCalls: sum(({ usage }) => usage.calls),
    inputTokens: sum(({ usage }) => usage.inputTokens),
    outputTokens: sum(({ usage }) => usage.outputTokens),
    costUsd: sum(({ usage }) => usage.costUsd ?? 0),
    unpricedRuns: sum(({ usage }) => usage.costUsd === undefined),
    meanDurationMs: mean(sum(({ durationMs }) => durationMs)),
  };
}
