// One test's recordings: a file beside its spec, written whole once the test has passed.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { TestInfo } from '@playwright/test';
import { z } from 'zod';
import { messageOf, TabwrightError } from '../../core/errors.ts';
import { digestOf } from '../../replay/recording.ts';
import { recordingFormat } from '../../replay/recording-format.ts';
import { checkRecord, type Format } from '../../store/records.ts';

const savedCall = z.union([
  z.object({ recording: recordingFormat.schema }),
  /** `listGoesOn`: the page had a sign of more rows even when the model found the data complete. */
  z.object({ script: z.array(z.string()), reason: z.string().optional(), listGoesOn: z.boolean().optional() }),
  z.object({ needsModel: z.string() }),
]);

/** What stands for one call: its steps, the lines of a script that reads the page, or why neither will do. */
export type SavedCall = z.output<typeof savedCall>;

const fileSchema = z.object({ version: z.literal(1), test: z.string(), calls: z.record(z.string(), savedCall) });
const fileFormat: Format<z.output<typeof fileSchema>> = { name: 'file of recordings', version: 1, schema: fileSchema };

const LONGEST_SLUG = 60;

export class RecordingFile {
  /** The first call that could not be done for want of a recording. */
  miss: TabwrightError | undefined;
  readonly #used = new Map<string, SavedCall>();

  private constructor(
    private readonly file: string,
    private readonly testInfo: TestInfo,
    private readonly saved: Record<string, SavedCall>,
    /** Whether a call that has no recording may be recorded. */
    readonly isWritable: boolean,
  ) {}

  static async open(testInfo: TestInfo): Promise<RecordingFile> {
    const { updateSnapshots } = testInfo.config;
    const isUpdating = updateSnapshots === 'all' || updateSnapshots === 'changed';
    const isCi = !/^(|0|false)$/i.test(process.env.CI ?? '');
    const isWritable = isUpdating || (updateSnapshots !== 'none' && !isCi);
    const title = titleOf(testInfo);
    const stem = `${slugOf(title)}-${digestOf(title).slice(0, 6)}`;
    const folder = `${testInfo.file}-recordings`;
    const file = path.join(folder, [stem, slugOf(testInfo.project.name), 'json'].filter(Boolean).join('.'));
    // A project that only runs in CI, against a preview for one, goes by another project's recording.
    const others = isWritable || !existsSync(folder) ? [] : (await readdir(folder)).sort();
    const candidates = others.filter((name) => name.startsWith(`${stem}.`) && name.endsWith('.json'));
    const source = [file, ...candidates.map((name) => path.join(folder, name))].find(existsSync);
    return new RecordingFile(file, testInfo, source && !isUpdating ? await read(source) : {}, isWritable);
  }

  /** What to tell someone whose recording is missing or out of date. */
  get howToRecord(): string {
    const { file, line } = this.testInfo;
    const [spec, folder] = [file, path.dirname(this.file)].map((each) => path.relative('', each).replaceAll('\\', '/'));
    return `To record it, run this with a model, and commit ${folder}:\n  npx playwright test ${spec}:${line} --update-snapshots`;
  }

  get(key: string): SavedCall | undefined {
    return Object.hasOwn(this.saved, key) ? this.saved[key] : undefined;
  }

  /** Whatever is not kept is dropped when the file is next written. */
  keep(key: string, call: SavedCall): void {
    this.#used.set(key, call);
  }

  /** A test that only replayed leaves its file alone, even if it took a branch that skips some calls. */
  async save(): Promise<void> {
    const isNew = [...this.#used].some(([key, call]) => !isDeepStrictEqual(call, this.get(key)));
    if (!this.isWritable || !isNew) return;
    const content = { version: 1, test: titleOf(this.testInfo), calls: Object.fromEntries(this.#used) };
    await mkdir(path.dirname(this.file), { recursive: true });
    // With --repeat-each, other workers read and write this same file.
    const draft = `${this.file}.${randomUUID()}.tmp`;
    await writeFile(draft, `${JSON.stringify(content, null, 2)}\n`);
    await rename(draft, this.file).finally(() => rm(draft, { force: true }));
  }
}

async function read(file: string): Promise<Record<string, SavedCall>> {
  const text = new TextDecoder().decode(await readFile(file));
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (cause) {
    const fix = 'If a merge left conflict markers in it, take either side, or record it again with --update-snapshots.';
    throw new TabwrightError('store', `${file} is not JSON (${messageOf(cause)}). ${fix}`, { cause });
  }
  return checkRecord(json, file, fileFormat).calls;
}

function titleOf({ titlePath }: TestInfo): string {
  return titlePath.slice(1).join(' › ');
}

function slugOf(text: string): string {
  return (text.toLowerCase().match(/[a-z\d]+/g) ?? []).join('-').slice(0, LONGEST_SLUG);
}
