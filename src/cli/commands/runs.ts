import { clip, squash } from '../../core/text.ts';
import { dollars } from '../../report/format.ts';
import { EXIT } from '../exit-codes.ts';
import type { CommandHandler } from '../invocation.ts';
import { recentRuns, shortId } from '../saved-runs.ts';
import { printJson, printStderr, printTable } from '../terminal.ts';

export const perform: CommandHandler = async ({ settings }) => {
  const runs = await recentRuns(settings);
  const rows = runs.map(({ id, startedAt, status, stepCount, usage, goal }) => [
    shortId(id),
    `${startedAt.slice(0, 19)}Z`,
    status,
    stepCount,
    dollars(usage.costUsd),
    clip(squash(goal), 70),
  ]);
  if (settings.json) printJson(runs);
  else if (rows.length) printTable([['RUN', 'STARTED', 'STATUS', 'STEPS', 'COST', 'GOAL'], ...rows]);
  else printStderr('There are no runs.');
  return EXIT.ok;
};
