// Which runs in the store belong to which row. Nothing else is kept, so a crash cannot put two records out of step.
import { ConfigError } from '../../core/errors.ts';
import type { Run } from '../../core/run.ts';
import type { Store } from '../../core/store.ts';
import { quote } from '../../core/text.ts';
import { digestOf } from '../../replay/recording.ts';
import { loadRun } from '../../store/runs.ts';
import { isServiceFailure } from '../exit-codes.ts';
import { runIds } from '../saved-runs.ts';
import type { Row } from './read-rows.ts';

/** A row, its latest run, and the id for a new one. */
export interface RowState {
  row: Row;
  latest?: Run;
  nextId: string;
}

/** A run's id is `<job>-<row's values>-<which of the rows with those values>-<attempt>`. */
const RUN_ID = /^(.+)-([\da-f]{12}-\d+)-\d+$/;

/** What is to be done for a row with this latest run: `nothing` if it is done, or if only a person can tell. */
export function nextStepFor(latest: Run | undefined): 'start' | 'resume' | 'nothing' {
  if (!latest) return 'start';
  const { status, submitted, error } = latest;
  if (status === 'succeeded' || status === 'paused') return 'nothing';
  // Another process may still be at work on it, which resuming waits for.
  if (error?.kind === 'interrupted') return 'resume';
  if (submitted === 'no') return 'start';
  // The run itself knows what it has sent, and refuses to repeat it.
  return error?.kind === 'aborted' || (isServiceFailure(error?.kind) && error?.kind !== 'unknown')
    ? 'resume'
    : 'nothing';
}

/** The runs that one goal has had for the rows of a file. */
export class RowsJob {
  private constructor(
    readonly name: string,
    private readonly store: Store,
    private readonly ids: Set<string>,
    /** A row is known by its values, so the file can be sorted, added to and saved another way. */
    private readonly keys: Map<Row, string>,
  ) {}

  /** Without a `name`, the job is known by its `work`: the goal, the address and the values that all rows share. */
  static async open(store: Store, rows: Row[], work: unknown, name?: string): Promise<RowsJob> {
    const seen = new Map<string, number>();
    const keys = rows.map((row): [Row, string] => {
      const digest = digestOf(JSON.stringify(Object.entries(row.variables).sort()));
      seen.set(digest, (seen.get(digest) ?? 0) + 1);
      return [row, `${digest}-${seen.get(digest)}`];
    });
    const job = new RowsJob(
      name ?? `rows-${digestOf(JSON.stringify(work))}`,
      store,
      new Set(await runIds(store)),
      new Map(keys),
    );
    if (!name) await job.#checkUnsent();
    return job;
  }

  async stateOf(row: Row): Promise<RowState> {
    const idOf = (attempt: number): string => `${this.name}-${this.keys.get(row)}-${attempt}`;
    let attempts = 0;
    while (this.ids.has(idOf(attempts + 1))) attempts++;
    const latest = attempts ? await loadRun(this.store, idOf(attempts)) : undefined;
    return { row, latest, nextId: idOf(attempts + 1) };
  }

  /** A reworded goal and a second task for the same rows look alike, and only the user knows which this is. */
  async #checkUnsent(): Promise<void> {
    const known = [...this.ids].map((id) => RUN_ID.exec(id) ?? []);
    const own = new Set(known.flatMap(([, job, key]) => (job === this.name ? key : [])));
    const lines = new Map([...this.keys].map(([{ line }, key]) => [key, line]));
    const elsewhere = known
      .flatMap(([id = '', job, key = '']) => (own.has(key) ? [] : { id, job, line: lines.get(key) ?? 0 }))
      .filter(({ line }) => line)
      .sort((a, b) => a.line - b.line);
    for (const { id, job, line } of elsewhere) {
      const run = await loadRun(this.store, id);
      if (!run || run.submitted === 'no') continue;
      throw new ConfigError(
        `The row on line ${line} was already sent, for the goal ${quote(run.goal)}${run.url ? ` at ${run.url}` : ''}. ` +
          `To go on with that job and skip what it sent, add --id ${job}. To send every row as a new job, add --id with a new name.`,
      );
    }
  }
}
