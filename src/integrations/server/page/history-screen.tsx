import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { clip, plural } from '../../../core/text.ts';
import { dateTime, dollars, duration, percent } from '../../../report/format.ts';
import type { RunListItem } from '../schemas.ts';
import type { Statistics } from '../statistics.ts';
import { path } from './api.ts';
import { type By, Chart, SPANS } from './chart.tsx';
import { Button, Problem, Tag } from './controls.tsx';
import { useLoaded } from './hooks.ts';
import { RunStatus } from './run-view.tsx';

const PAGE = 50;

/** Past runs, under their success rate and cost over time. */
export function HistoryScreen(): VNode {
  const [by, setBy] = useState<By>('day');
  const [pages, setPages] = useState(1);
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const { value: figures, error } = useLoaded<Statistics>(path`metrics?by=${by}&timeZone=${timeZone}`);
  const series = figures?.series ?? [];
  return (
    <>
      <Problem text={error} />
      {figures && <Totals {...figures} />}
      <div class="row">
        <h2 class="grow">Over time</h2>
        <select
          aria-label="Period"
          onChange={({ currentTarget }) => setBy(currentTarget.value === 'hour' ? 'hour' : 'day')}
        >
          {Object.entries(SPANS).map(([name, { label }]) => (
            <option key={name} value={name} selected={name === by}>
              {label}
            </option>
          ))}
        </select>
      </div>
      <div class="pair">
        <Chart
          series={series}
          by={by}
          title="Success rate"
          kind="rate"
          of={(each) => each.successRate}
          show={percent}
          most={1}
        />
        <Chart series={series} by={by} title="Cost" kind="cost" of={(each) => each.costUsd} show={dollars} />
      </div>
      <section class="card stack" aria-label="Past runs">
        <h2>Past runs</h2>
        <table>
          <thead>
            <tr>
              {['Goal', 'Status', 'Started', 'Steps', 'Time', 'Cost'].map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          {Array.from({ length: pages }, (_, page) => (
            <RunRows
              key={page}
              offset={page * PAGE}
              onMore={page === pages - 1 ? () => setPages(pages + 1) : undefined}
            />
          ))}
        </table>
      </section>
    </>
  );
}

function Totals({ runs, unfinished, since, successRate, costUsd, unpricedRuns, meanDurationMs }: Statistics): VNode {
  const totals = [
    [since ? `Runs since ${dateTime(since)}` : 'Runs', String(runs + unfinished)],
    [unfinished ? `Success rate, of the ${runs} ended` : 'Success rate', percent(successRate)],
    [unpricedRuns ? `Cost, without ${plural(unpricedRuns, 'unpriced run')}` : 'Cost', dollars(costUsd)],
    ['Mean time', meanDurationMs === null ? '–' : duration(meanDurationMs)],
  ];
  return (
    <dl class="totals">
      {totals.map(([name, value]) => (
        <div key={name} class="card">
          <dt class="quiet">{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** One page of the list. The last has `onMore`. */
function RunRows({ offset, onMore }: { offset: number; onMore?(): void }): VNode | null {
  const { value } = useLoaded<{ runs: RunListItem[]; total: number; unreadable: unknown[] }>(
    path`runs?offset=${offset}&limit=${PAGE}`,
  );
  if (!value) return null;
  const { runs, total, unreadable } = value;
  return (
    <tbody>
      {runs.map(({ id, goal, status, test, startedAt, stepCount, durationMs, usage }) => (
        <tr key={id}>
          <td>
            {test && <Tag text={test.purpose === 'record' ? 'test recording' : 'test'} kind="" />}{' '}
            <a href={path`#/runs/${id}`}>{clip(test?.name ?? goal, 140)}</a>
          </td>
          <td>
            <RunStatus status={status} test={test} />
          </td>
          <td>{dateTime(startedAt)}</td>
          <td>{stepCount}</td>
          <td>{duration(durationMs)}</td>
          <td>{dollars(usage.costUsd)}</td>
        </tr>
      ))}
      {onMore && (
        <tr>
          <td colSpan={6} class="last">
            {!total && <p class="empty">There are none yet.</p>}
            <Problem text={unreadable.length > 0 && `${plural(unreadable.length, 'stored run')} could not be read.`} />
            {offset + PAGE < total && <Button onPress={onMore}>Show more</Button>}
          </td>
        </tr>
      )}
    </tbody>
  );
}
