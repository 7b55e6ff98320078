import { dateTime } from '../../../report/format.ts';
import type { Statistics } from '../statistics.ts';
import { h } from './dom.ts';

type Period = Statistics['series'][number];

export const SPANS = {
  hour: { label: 'Last 24 hours', ms: 3_600_000, count: 24 },
  day: { label: 'Last 30 days', ms: 86_400_000, count: 30 },
};
export type By = keyof typeof SPANS;

interface Measure {
  title: string;
  className: string;
  of(period: Period): number;
  show(value: number): string;
  /** The top of the scale. By default, the highest bar. */
  most?: number;
}

/** A bar for each hour or day that had runs. */
export function chart(series: Period[], by: By, { title, className, of, show, most }: Measure): HTMLElement {
  const { ms, count } = SPANS[by];
  const first = (Math.floor(Date.now() / ms) - count + 1) * ms;
  const starts = Array.from({ length: count }, (_, index) => first + index * ms);
  const periods = starts.map((time) => series.find(({ start }) => Date.parse(start) === time));
  const top = most ?? Math.max(0, ...periods.map((period) => (period ? of(period) : 0)));
  const name = (time: number): string =>
    by === 'hour'
      ? dateTime(time)
      : new Date(time).toLocaleDateString(undefined, { dateStyle: 'medium', timeZone: 'UTC' });

  const columns = periods.map((period) => {
    if (!period) return h('div');
    const label = `${name(Date.parse(period.start))}: ${show(of(period))}`;
    const bar = h('div', { className: 'bar', role: 'img', ariaLabel: label });
    bar.style.height = `${top ? (100 * of(period)) / top : 0}%`;
    return h('div', { title: label }, bar);
  });
  return h(
    'section',
    { className: `card stack ${className}`, ariaLabel: title },
    h('h2', {}, title),
    h(
      'div',
      'chart',
      h('div', 'scale quiet', h('span', {}, top > 0 && show(top)), h('span', {}, show(0))),
      h('div', 'bars', ...columns),
      h('div', 'span quiet', h('span', {}, name(first)), h('span', {}, by === 'hour' ? 'Now' : 'Today')),
    ),
  );
}
