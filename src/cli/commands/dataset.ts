import path from 'node:path';
import { checkSignal } from '../../core/deadline.ts';
import { ConfigError } from '../../core/errors.ts';
import type { Run } from '../../core/run.ts';
import { plural } from '../../core/text.ts';
import {
  datasetFromRuns,
  generateDataset,
  type Manifest,
  mergeDatasets,
  type WritingOptions,
} from '../../eval/index.ts';
import { loadRun } from '../../store/runs.ts';
import { EXIT } from '../exit-codes.ts';
import { checkWritable } from '../files.ts';
import { flagOf } from '../flags.ts';
import type { CommandHandler, Invocation } from '../invocation.ts';
import { browserOf, promptOf, secretsOf } from '../library-options.ts';
import { recentRuns, requireStore } from '../saved-runs.ts';
import { selectionOf, showProgress } from '../task-selection.ts';
import { print, printJson, printTable } from '../terminal.ts';

const FOR_EPISODES = [
  'model',
  'suite',
  'tasks',
  'levels',
  'seeds',
  'firstSeed',
  'holdOut',
  'mistakes',
  'shard',
] as const;

export const perform: CommandHandler = async (invocation) => {
  const { out = 'dataset', json } = invocation.settings;
  const manifest = await make(out, invocation);
  const { splits, examples, episodes, duplicatesRemoved } = manifest;
  if (json) printJson(manifest);
  else {
    const rows = Object.values(splits).map((split) => [path.join(out, split.file), split.examples]);
    printTable([['FILE', 'EXAMPLES'], ...rows]);
    print(
      `\nKept ${plural(episodes.kept, 'episode')}; left out ${episodes.failed} that failed, and ${plural(duplicatesRemoved, 'duplicate')}.${episodes.failed ? ' manifest.json says which failed, and why.' : ''}`,
    );
  }
  return examples ? EXIT.ok : EXIT.failed;
};

async function make(out: string, invocation: Invocation): Promise<Manifest> {
  const { settings, signal } = invocation;
  const { merge, fromRuns, model, holdOut, mistakes, validation, parallel, shard } = settings;
  const stray = (merge || fromRuns) && FOR_EPISODES.find((name) => settings[name] !== undefined);
  if (stray || (merge && fromRuns))
    throw new ConfigError(`${flagOf(stray || 'fromRuns')} cannot be used with ${merge ? '--merge' : '--from-runs'}.`);
  checkWritable(path.join(out, 'manifest.json'));
  if (merge) return mergeDatasets(merge, out);

  const writing: WritingOptions = {
    out,
    validation,
    ...promptOf(settings),
    secrets: Object.fromEntries(Object.entries(secretsOf(settings)).map(([name, { value }]) => [name, String(value)])),
    onProgress: (progress) => showProgress(settings, progress, plural(progress.examples, 'example')),
  };
  if (fromRuns) return datasetFromRuns(storedRuns(invocation), writing);
  return generateDataset({
    ...writing,
    ...(await selectionOf(settings)),
    shard: shard && { index: shard[0], count: shard[1] },
    browser: browserOf(settings),
    model,
    holdOut,
    mistakes,
    parallel,
    signal,
  });
}

async function* storedRuns({ settings, signal }: Invocation): AsyncGenerator<Run> {
  const [store, runs] = [requireStore(settings), await recentRuns(settings)];
  if (!runs.length) throw new ConfigError('The store has no runs to make a dataset from. Check --store.');
  for (const { id } of runs) {
    checkSignal(signal);
    const run = await loadRun(store, id);
    if (run) yield run;
  }
}
