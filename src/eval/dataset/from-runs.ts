import { z } from 'zod';
import { ConfigError } from '../../core/errors.ts';
import { checkOptions, describeIssues } from '../../core/options.ts';
import { Random } from '../../core/random.ts';
import type { Run } from '../../core/run.ts';
import { checkRecord } from '../../store/records.ts';
import { runFormat } from '../../store/runs.ts';
import type { Level } from '../task.ts';
import { examplesOf } from './examples.ts';
import type { Manifest } from './manifest.ts';
import { mergeInto } from './merge.ts';
import { splitOf, type WritingOptions, writingShape } from './options.ts';
import { passwordsIn, scrub } from './scrub.ts';
import { varyIds } from './vary.ts';
import { DatasetWriter } from './writer.ts';

/** Writes your own runs as training data. Only those that succeeded are used; nothing checks that they really did. */
export async function datasetFromRuns(
  runs: Iterable<Run> | AsyncIterable<Run>,
  options: WritingOptions,
): Promise<Manifest> {
  checkOptions('datasetFromRuns', z.strictObject(writingShape), options);
  // Runs come in any order, so they go to disk first and are put in the curriculum's order from there.
  return DatasetWriter.write(options.out, { source: 'runs' }, async (writer) => {
    await DatasetWriter.write(writer.scratch, { source: 'runs' }, (unordered) => addRuns(unordered, runs, options));
    await mergeInto(writer, [writer.scratch]);
  });
}

async function addRuns(
  writer: DatasetWriter,
  runs: Iterable<Run> | AsyncIterable<Run>,
  options: WritingOptions,
): Promise<void> {
  let done = 0;
  for await (const given of runs) {
    const { error } = runFormat.schema.safeParse(given);
    done++;
    if (error) throw new ConfigError(`Run number ${done} is not a saved Run: ${describeIssues(error)}`);
    const run = checkRecord(given, `number ${done}`, runFormat);
    const clean = scrub(run, [...Object.entries(options.secrets ?? {}), ...passwordsIn(run)]);
    if (run.status === 'succeeded') {
      writer.manifest.episodes.kept++;
      const source = { task: 'runs', level: levelOf(run), run: run.id };
      for (const { messages, ...origin } of await examplesOf(varyIds(clean, new Random(run.id)), options))
        writer.add(splitOf(run.id, options), JSON.stringify({ messages }), { ...source, ...origin });
    } else writer.leaveOut({ task: 'runs', run: run.id, reason: clean.message });
    options.onProgress?.({ done, examples: writer.manifest.examples });
  }
}

function levelOf({ steps }: Run): Level {
  const results = steps.flatMap((step) => step.results);
  if (results.some(({ ok }) => !ok)) return 4;
  if (results.filter(({ navigated }) => navigated).length > 1) return 3;
  return results.length > 2 ? 2 : 1;
}
