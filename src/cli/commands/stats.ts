import type { Run } from '../../core/run.ts';
import { plural } from '../../core/text.ts';
import type { Spending } from '../../core/usage.ts';
import { successRates } from '../../planners/success-rates.ts';
import { dollars, duration, percent, tokens } from '../../report/format.ts';
import { loadRun } from '../../store/runs.ts';
import { EXIT } from '../exit-codes.ts';
import type { CommandHandler } from '../invocation.ts';
import { recentRuns, requireStore } from '../saved-runs.ts';
import { print, printJson, printStderr, printTable } from '../terminal.ts';

/** What is kept of a run. A `hit` was replayed from start to end; a `repair` began as a replay and needed the model. */
type StatsEntry = Pick<Run, 'status' | 'usage' | 'durationMs'> & {
  strategy: string;
  replay?: 'hit' | 'repair' | 'failure';
};

/** `costUsd` leaves out the `unpricedCalls`. */
type Total = Required<Omit<Spending, 'cacheWriteTokens' | 'durationMs'>> & { unpricedCalls: number };
type StatsScore = Total & { runs: number; succeeded: number; durationMs: number };

export const perform: CommandHandler = async ({ settings }) => {
  const store = requireStore(settings);
  const entries: StatsEntry[] = [];
  for (const { id } of await recentRuns(settings)) {
    const run = await loadRun(store, id);
    if (run) entries.push(entryOf(run));
  }
  const count = (outcome: StatsEntry['replay']): number => entries.filter(({ replay }) => replay === outcome).length;
  const all = scoreOf(entries);
  const strategies = grouped(
    entries.map((entry) => [entry.strategy, entry]),
    scoreOf,
  );
  const models = grouped(
    entries.flatMap(({ usage }) => Object.entries(usage.byModel ?? {})),
    totalOf,
  );
  const replays = { hits: count('hit'), repairs: count('repair'), failures: count('failure') };
  const rates = await successRates(store);
  if (settings.json) printJson({ ...all, strategies, models, replays, ...rates });
  else if (!all.runs) printStderr('There are no runs.');
  if (settings.json || !all.runs) return EXIT.ok;

  const score = ([name, each]: [string, StatsScore]): Array<string | number> => [
    name,
    each.runs,
    `${each.succeeded} (${percent(each.succeeded / each.runs)})`,
    duration(each.durationMs / each.runs),
    tokens(each),
    costOf(each),
  ];
  printTable([
    ['STRATEGY', 'RUNS', 'SUCCEEDED', 'MEAN TIME', 'TOKENS', 'COST'],
    ...Object.entries({ ...strategies, all }).map(score),
  ]);
  section(
    ['MODEL', 'CALLS', 'TOKENS', 'CACHED INPUT', 'COST'],
    Object.entries(models).map(([name, each]) => [
      name,
      each.calls,
      tokens(each),
      percent(each.cachedInputTokens / (each.inputTokens || 1)),
      costOf(each),
    ]),
  );
  section(
    ['TEMPLATE OR REMEDY', 'TRIES', 'WORKED'],
    [...rates.templates, ...rates.remedies].map((each) => [
      'name' in each ? each.name : `${each.remedy}, for ${each.kind} on ${each.site}`,
      each.tries,
      percent(each.rate),
    ]),
  );
  const { hits, repairs, failures } = replays;
  print(
    `\nReplay hits: ${hits} of ${plural(all.runs, 'run')} (${percent(hits / all.runs)}); ${repairs} more repaired, ${failures} not completed.`,
  );
  return EXIT.ok;
};

function entryOf({ status, usage, durationMs, strategy = 'step', steps }: Run): StatsEntry {
  if (steps[0]?.decision.source !== 'replay') return { status, usage, durationMs, strategy };
  // The last step may ask the model to read the output, which is no repair.
  const isWhole = steps.every(({ decision }) => decision.source || decision.actions[0]?.command === 'finish');
  const replay = status !== 'succeeded' ? 'failure' : isWhole ? 'hit' : 'repair';
  return { status, usage, durationMs, strategy: 'replay', replay };
}

function grouped<Item, Sum>(pairs: Array<[string, Item]>, sum: (items: Item[]) => Sum): Record<string, Sum> {
  const itemsOf = (name: string): Item[] => pairs.filter(([each]) => each === name).map(([, item]) => item);
  return Object.fromEntries([...new Set(pairs.map(([name]) => name))].sort().map((name) => [name, sum(itemsOf(name))]));
}

function totalOf(spent: Spending[]): Total {
  const sum = (of: (each: Spending) => number | undefined): number =>
    spent.reduce((total, each) => total + (of(each) ?? 0), 0);
  return {
    calls: sum((each) => each.calls),
    inputTokens: sum((each) => each.inputTokens),
    cachedInputTokens: sum((each) => each.cachedInputTokens),
    outputTokens: sum((each) => each.outputTokens),
    costUsd: sum((each) => each.costUsd),
    unpricedCalls: sum((each) => (each.costUsd === undefined ? each.calls : 0)),
  };
}

function scoreOf(entries: StatsEntry[]): StatsScore {
  return {
    runs: entries.length,
    succeeded: entries.filter(({ status }) => status === 'succeeded').length,
    durationMs: entries.reduce((total, { durationMs }) => total + durationMs, 0),
    ...totalOf(entries.map(({ usage }) => usage)),
  };
}

function costOf({ costUsd, calls, unpricedCalls }: Total): string {
  if (!unpricedCalls) return dollars(costUsd);
  return unpricedCalls === calls ? 'unknown' : `${dollars(costUsd)} and ${plural(unpricedCalls, 'unpriced call')}`;
}

function section(headings: string[], rows: Array<Array<string | number>>): void {
  if (!rows.length) return;
  print('');
  printTable([headings, ...rows]);
}
