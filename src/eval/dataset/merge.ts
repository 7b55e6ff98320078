import { createReadStream, readFileSync } from 'node:fs';
import path from 'node:path';
import { ConfigError, codeOf, messageOf } from '../../core/errors.ts';
import { LEVELS } from '../task.ts';
import { type Manifest, manifestSchema, originSchema, SPLITS } from './manifest.ts';
import { DatasetWriter } from './writer.ts';

/** Joins shards, or any datasets, into one: in the curriculum's order, and without duplicates between them. */
export async function mergeDatasets(folders: string[], out: string): Promise<Manifest> {
  const manifests = folders.map(readManifest);
  const [first] = manifests;
  if (!first) throw new ConfigError('mergeDatasets needs at least one folder.');
  const source = [...new Set(manifests.map((each) => each.source))].join(', ');
  const sameSeeds = manifests.every(({ seeds }) => JSON.stringify(seeds) === JSON.stringify(first.seeds));
  return DatasetWriter.write(out, { source, seeds: sameSeeds ? first.seeds : undefined }, (writer) =>
    mergeInto(writer, folders),
  );
}

export async function mergeInto(writer: DatasetWriter, folders: string[]): Promise<void> {
  for (const { episodes, failures, duplicatesRemoved } of folders.map(readManifest)) {
    writer.manifest.episodes.kept += episodes.kept;
    writer.manifest.episodes.failed += episodes.failed;
    writer.manifest.failures = writer.manifest.failures.concat(failures);
    writer.manifest.duplicatesRemoved += duplicatesRemoved;
  }
  for (const split of SPLITS) {
    for (const level of LEVELS) {
      for (const folder of folders) {
        const origins = linesOf(path.join(folder, `${split}.index.jsonl`));
        for await (const line of linesOf(path.join(folder, `${split}.jsonl`))) {
          const { value } = await origins.next();
          if (!value)
            throw new ConfigError(`${split}.jsonl in ${folder} has more lines than its index. Generate it again.`);
          const origin = originSchema.parse(JSON.parse(value));
          if (origin.level === level) writer.add(split, line, origin);
        }
        await origins.return();
      }
    }
  }
}

function readManifest(folder: string): Manifest {
  try {
    return manifestSchema.parse(JSON.parse(readFileSync(path.join(folder, 'manifest.json'), 'utf8')));
  } catch (cause) {
    const problem = codeOf(cause) ? messageOf(cause) : 'its manifest.json is not of this version';
    throw new ConfigError(`${folder} holds no finished dataset: ${problem}`, { cause });
  }
}

/** `readline` reads ahead without bound, and also breaks at U+2028, which JSON leaves as it is. */
async function* linesOf(file: string): AsyncGenerator<string, void> {
  let rest = '';
  for await (const chunk of createReadStream(file, 'utf8')) {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop() ?? '';
    yield* lines;
  }
}
