import type { VNode } from 'preact';
import { dateTime } from '../../../report/format.ts';
import type { Statistics } from '../statistics.ts';

type Period = Statistics['series'][number];

export const SPANS = { hour: { label: 'Last 24 hours', count: 24 }, day: { label: 'Last 30 days', count: 30 } };
export type By = keyof typeof SPANS;

interface ChartProps {
  series: Period[];
  by: By;
  title: string;
  kind: string;
  /** `null` draws no bar. */
  of(period: Period): number | null;
  show(value: number): string;
  /** The top of the scale. By default, the highest bar. */
  most?: number;
}

const HOUR_MS = 3_600_000;

/** A bar for each of the reader's own hours or days that had runs. */
export function Chart({ series, by, title, kind, of, show, most }: ChartProps): VNode {
  const { count } = SPANS[by];
  const columns = Array.from({ length: count }, (_, index) => {
    const time = startOf(by, count - 1 - index);
    const period = series.find(({ start }) => Date.parse(start) === time);
    const name = by === 'hour' ? dateTime(time) : new Date(time).toLocaleDateString(undefined, { dateStyle: 'medium' });
    return { time, name, value: period ? of(period) : null };
  });
  const top = most ?? Math.max(...columns.map(({ value }) => value ?? 0));
  return (
    <section class={`card stack ${kind}`} aria-label={title}>
      <h2>{title}</h2>
      <div class="chart">
        <div class="scale quiet">
          <span>{top > 0 && show(top)}</span>
          <span>{show(0)}</span>
        </div>
        <div class="bars">
          {columns.map(({ time, name, value }) => {
            if (value === null) return <div key={time} />;
            const label = `${name}: ${show(value)}`;
            return (
              <div key={time} title={label}>
                <div class="bar" role="img" aria-label={label} style={{ height: `${top && (100 * value) / top}%` }} />
              </div>
            );
          })}
        </div>
        <div class="span quiet">
          <span>{columns[0]?.name}</span>
          <span>{by === 'hour' ? 'Now' : 'Today'}</span>
        </div>
      </div>
    </section>
  );
}

/** When the hour or the day began that is `ago` of them before this one. */
function startOf(by: By, ago: number): number {
  const now = new Date();
  if (by === 'day') return new Date(now.getFullYear(), now.getMonth(), now.getDate() - ago).getTime();
  const sinceHour = (now.getMinutes() * 60 + now.getSeconds()) * 1_000 + now.getMilliseconds();
  return now.getTime() - sinceHour - ago * HOUR_MS;
}
