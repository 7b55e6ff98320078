// Scores as rows of text under a row of headings, the same for the terminal and for the report.
import { dollars, duration } from '../report/format.ts';
import type { RunTotals, Score, SecondRunScore } from './statistics.ts';

/** A column that has a figure in no row is left out. */
type ScoreColumns<Figures> = Record<string, (figures: Figures) => string | number | undefined>;

const OUTCOME: ScoreColumns<RunTotals> = {
  'False claims': ({ falseClaims }) => falseClaims,
  'Wrong writes': ({ wrongWrites }) => wrongWrites,
};

const SPENDING: ScoreColumns<RunTotals> = {
  'Cached tokens': ({ cachedInputTokens }) => cachedInputTokens,
  Uncached: ({ uncachedInputTokens }) => uncachedInputTokens,
  Output: ({ outputTokens }) => outputTokens,
  Cost: ({ costUsd }) => dollars(costUsd),
};

export function scoreTable(heading: string, scores: Array<[label: string, Score]>): string[][] {
  return tabulate(heading, scores, {
    Completed: ({ completed, total }) => `${completed} of ${total}`,
    Rate: ({ completionRate }) => percentage(completionRate),
    '95% interval': ({ confidenceInterval }) => confidenceInterval.map(percentage).join(' to '),
    'Reward above zero': ({ rewarded, total }) => rewarded && `${rewarded.count} of ${total}`,
    ...OUTCOME,
    'Step ratio': ({ stepRatio }) => stepRatio?.toFixed(2),
    ...SPENDING,
    'Mean time': ({ durationMs, total }) => duration(durationMs / (total || 1)),
  });
}

export function secondRunTable(heading: string, scores: Array<[label: string, SecondRunScore]>): string[][] {
  return tabulate(heading, scores, {
    Completed: ({ completed, total }) => `${completed} of ${total}`,
    'Actions replayed': ({ replayRate }) => percentage(replayRate),
    'Fully replayed': ({ fullyReplayed, total }) => `${fullyReplayed} of ${total}`,
    ...OUTCOME,
    ...SPENDING,
  });
}

export function percentage(share: number): string {
  return `${Number((share * 100).toFixed(1))}%`;
}

function tabulate<Figures>(
  heading: string,
  rows: Array<[string, Figures]>,
  columns: ScoreColumns<Figures>,
): string[][] {
  const shown = Object.entries(columns).filter(([, of]) => rows.some(([, figures]) => of(figures) !== undefined));
  return [
    [heading, ...shown.map(([name]) => name)],
    ...rows.map(([label, figures]) => [label, ...shown.map(([, of]) => of(figures)?.toLocaleString('en') ?? '-')]),
  ];
}
