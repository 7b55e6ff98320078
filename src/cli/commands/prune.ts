import { pruneStore } from '../../agent/prune.ts';
import { ConfigError } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import { EXIT } from '../exit-codes.ts';
import type { CommandHandler } from '../invocation.ts';
import { requireStore } from '../saved-runs.ts';
import { print, printJson, warn } from '../terminal.ts';

export const perform: CommandHandler = async ({ settings }) => {
  const { olderThanDays, paused, forget, dryRun, json } = settings;
  if (olderThanDays === undefined)
    throw new ConfigError('Say how much to keep, as in: tabwright prune --older-than-days 30');
  const result = await pruneStore(requireStore(settings), { olderThanDays, paused, forget, dryRun });
  const { deleted, reduced, otherRecords, unreadable } = result;
  for (const { error } of unreadable) warn(error.message);
  const [remove, keep] = dryRun ? ['Would delete', 'keep'] : ['Deleted', 'kept'];
  if (json) printJson(result);
  else
    print(
      `${remove} ${plural(deleted.length, 'run')} and ${plural(otherRecords, 'other record')}, ` +
        `and ${keep} only the outcome of ${plural(reduced.length, 'run')} that sent something.`,
    );
  return EXIT.ok;
};
