import { clip, plural } from '../../../core/text.ts';
import { dateTime, dollars, duration, percent } from '../../../report/format.ts';
import type { RunListItem } from '../schemas.ts';
import type { Statistics } from '../statistics.ts';
import type { Api } from './api.ts';
import { type By, chart, SPANS } from './chart.ts';
import { button, errorLine, fill, h, tag } from './dom.ts';

type RunListing = { runs: RunListItem[]; total: number; unreadable: unknown[] };

const PAGE = 50;

/** Past runs, under their success rate and cost over time. */
export class History {
  readonly #by = h(
    'select',
    { ariaLabel: 'Period', onchange: () => this.load() },
    ...Object.entries(SPANS).map(([value, { label }]) => h('option', { value }, label)),
  );
  readonly #totals = h('dl', 'totals');
  readonly #charts = h('div', 'pair');
  readonly #list = h('section', { className: 'card stack', ariaLabel: 'Past runs' });
  readonly #problem = errorLine();
  readonly element = h(
    'div',
    'stack',
    this.#problem.line,
    this.#totals,
    h('div', 'row', h('h2', 'grow', 'Over time'), this.#by),
    this.#charts,
    this.#list,
  );
  #limit = PAGE;

  constructor(private readonly api: Api) {
    this.#by.value = 'day';
  }

  load(): Promise<void> {
    return this.#problem.attempt(async () => {
      const by = this.#by.value as By;
      this.#showList(await this.api.json(`runs?limit=${this.#limit}`));
      this.#showFigures(await this.api.json(`metrics?by=${by}`), by);
    });
  }

  #showFigures({ runs, since, successRate, costUsd, unpricedRuns, meanDurationMs, series }: Statistics, by: By): void {
    const totals = [
      [since ? `Runs since ${dateTime(since)}` : 'Runs', String(runs)],
      ['Success rate', percent(successRate)],
      [unpricedRuns ? `Cost, without ${plural(unpricedRuns, 'unpriced run')}` : 'Cost', dollars(costUsd)],
      ['Mean time', meanDurationMs === null ? '–' : duration(meanDurationMs)],
    ];
    fill(this.#totals, ...totals.map(([name, value]) => h('div', 'card', h('dt', 'quiet', name), h('dd', {}, value))));
    fill(
      this.#charts,
      chart(series, by, {
        title: 'Success rate',
        className: 'rate',
        of: (each) => each.successRate ?? 0,
        show: percent,
        most: 1,
      }),
      chart(series, by, { title: 'Cost', className: 'cost', of: (each) => each.costUsd, show: dollars }),
    );
  }

  #showList({ runs, total, unreadable }: RunListing): void {
    const more = (): Promise<void> => {
      this.#limit += PAGE;
      return this.load();
    };
    const headings = ['Goal', 'Status', 'Started', 'Steps', 'Time', 'Cost'].map((name) => h('th', {}, name));
    fill(
      this.#list,
      h('h2', {}, 'Past runs'),
      runs.length
        ? h('table', {}, h('thead', {}, h('tr', {}, ...headings)), h('tbody', {}, ...runs.map(row)))
        : h('p', 'empty', 'There are none yet.'),
      unreadable.length > 0 && h('p', 'problem', `${plural(unreadable.length, 'stored run')} could not be read.`),
      runs.length < total && button('Show more', more),
    );
  }
}

function row({ id, goal, status, startedAt, stepCount, durationMs, usage }: RunListItem): HTMLElement {
  const link = h('a', { href: status === 'running' ? '#/' : `#/runs/${encodeURIComponent(id)}` }, clip(goal, 140));
  const cells = [
    link,
    tag(status),
    dateTime(startedAt),
    String(stepCount),
    duration(durationMs),
    dollars(usage.costUsd),
  ];
  return h('tr', {}, ...cells.map((cell) => h('td', {}, cell)));
}
