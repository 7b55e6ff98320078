import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { ConfigError, messageOf } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';
import { BloomFilter } from './bloom-filter.ts';
import { DATASET_VERSION, type FailedEpisode, type Manifest, type Origin, SPLITS, type Split } from './manifest.ts';

type DatasetHeader = Pick<Manifest, 'source' | 'seeds' | 'shard'>;

const LONGEST_REASON = 400;

/** Streams examples to a folder, leaving out duplicates. What the folder held stays until the new dataset is whole. */
export class DatasetWriter {
  readonly manifest: Manifest;
  readonly #folder: string;
  readonly #partial: string;
  readonly #seen = new BloomFilter();
  readonly #hashes = bySplit(() => createHash('sha256'));

  /** Lets `fill` add the examples, and resolves with the manifest. */
  static async write(
    folder: string,
    heading: DatasetHeader,
    fill: (writer: DatasetWriter) => Promise<void>,
  ): Promise<Manifest> {
    const writer = new DatasetWriter(folder, heading);
    try {
      await fill(writer);
      return writer.#finish();
    } finally {
      rmSync(writer.#partial, { recursive: true, force: true });
    }
  }

  private constructor(folder: string, heading: DatasetHeader) {
    this.#folder = folder;
    try {
      mkdirSync(folder, { recursive: true });
      this.#partial = mkdtempSync(path.join(folder, '.partial-'));
    } catch (cause) {
      throw new ConfigError(`Cannot write a dataset to ${folder}: ${messageOf(cause)}`, { cause });
    }
    this.manifest = {
      version: DATASET_VERSION,
      ...heading,
      examples: 0,
      recoveries: 0,
      duplicatesRemoved: 0,
      episodes: { kept: 0, failed: 0 },
      failures: [],
      splits: bySplit((split) => ({ file: `${split}.jsonl`, examples: 0, sha256: '', tasks: {} })),
    };
    for (const split of SPLITS) this.#append(split, '', '');
  }

  /** A folder for work in progress, which is removed at the end. */
  get scratch(): string {
    return path.join(this.#partial, 'scratch');
  }

  /** `line` is an example as JSON. One filter serves all splits, so none repeats what another holds. */
  add(split: Split, line: string, origin: Origin): void {
    const { manifest } = this;
    if (!this.#seen.add(origin.key)) {
      manifest.duplicatesRemoved++;
      return;
    }
    this.#append(split, `${line}\n`, `${JSON.stringify(origin)}\n`);
    const part = manifest.splits[split];
    part.examples++;
    part.tasks[origin.task] = (part.tasks[origin.task] ?? 0) + 1;
    manifest.examples++;
    manifest.recoveries += Number(origin.recovery);
  }

  /** Counts an episode that gave no examples, and names it in the manifest. */
  leaveOut(failure: FailedEpisode): void {
    this.manifest.episodes.failed++;
    this.manifest.failures.push({ ...failure, reason: clip(failure.reason, LONGEST_REASON) });
  }

  #append(split: Split, example: string, origin: string): void {
    appendFileSync(path.join(this.#partial, `${split}.jsonl`), example);
    appendFileSync(path.join(this.#partial, `${split}.index.jsonl`), origin);
    this.#hashes[split].update(example);
  }

  #finish(): Manifest {
    for (const split of SPLITS) this.manifest.splits[split].sha256 = this.#hashes[split].digest('hex');
    for (const file of SPLITS.flatMap((split) => [`${split}.jsonl`, `${split}.index.jsonl`]))
      renameSync(path.join(this.#partial, file), path.join(this.#folder, file));
    writeFileSync(path.join(this.#folder, 'manifest.json'), `${JSON.stringify(this.manifest, null, 2)}\n`);
    return this.manifest;
  }
}

function bySplit<T>(make: (split: Split) => T): Record<Split, T> {
  return { train: make('train'), validation: make('validation'), test: make('test') };
}
