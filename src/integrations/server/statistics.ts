// Success and cost, in all and over time.
import { z } from 'zod';
import { quote } from '../../core/text.ts';
import { HttpError } from '../../http/http-error.ts';
import type { RunListItem } from './schemas.ts';

const totals = z.object({
  runs: z.number().describe('Those that have ended'),
  unfinished: z.number().describe('Running or paused. They count only toward steps, tokens and cost'),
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
  series: z.array(totals.extend({ start: z.string() })).describe('The days or hours that had runs, oldest first'),
});
export type Statistics = z.output<typeof statisticsSchema>;

const PERIODS_MS = { hour: 3_600_000, day: 86_400_000 };

export function statisticsOf(
  all: RunListItem[],
  since: string | null,
  by: keyof typeof PERIODS_MS,
  timeZone: string,
): Statistics {
  const offsetAt = offsetsIn(timeZone);
  const runs = all.filter(({ startedAt }) => startedAt >= (since ?? ''));
  const periods = new Map<number, RunListItem[]>();
  for (const run of runs) {
    const time = Date.parse(run.startedAt);
    if (Number.isNaN(time)) continue;
    const offset = offsetAt(time);
    const localStart = Math.floor((time + offset) / PERIODS_MS[by]) * PERIODS_MS[by];
    // The clocks may have been changed since the day began.
    const start = localStart - offsetAt(localStart - offset);
    if (!periods.get(start)?.push(run)) periods.set(start, [run]);
  }
  const series = [...periods]
    .sort(([a], [b]) => a - b)
    .map(([start, within]) => ({ start: new Date(start).toISOString(), ...totalsOf(within) }));
  return { since, ...totalsOf(runs), series };
}

/** Gives how many milliseconds a zone's clocks are ahead of UTC at a time. */
function offsetsIn(timeZone: string): (time: number) => number {
  try {
    const { format } = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
    return (time) => -Date.parse(`1970-01-01T00:00${/[+-]\d\d:\d\d/.exec(format(time))?.[0] ?? 'Z'}`);
  } catch {
    throw new HttpError('invalid', `${quote(timeZone)} is not a time zone. Write one such as Europe/Berlin.`);
  }
}

function totalsOf(runs: RunListItem[]): z.output<typeof totals> {
  const ended = runs.filter(({ status }) => status !== 'paused' && status !== 'running');
  const sum = (of: (run: RunListItem) => number | boolean, among = runs): number =>
    among.reduce((total, run) => total + Number(of(run)), 0);
  const mean = (total: number): number | null => (ended.length ? total / ended.length : null);
  const succeeded = sum(({ status }) => status === 'succeeded');
  return {
    runs: ended.length,
    unfinished: runs.length - ended.length,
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
    meanDurationMs: mean(sum(({ durationMs }) => durationMs, ended)),
  };
}
