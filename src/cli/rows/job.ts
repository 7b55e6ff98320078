// Which runs in the store belong to which row. Nothing else is kept, so a crash cannot put two records out of step.
import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Variables } from '../../core/action.ts';
import { ConfigError, isKind } from '../../core/errors.ts';
import type { Run } from '../../core/run.ts';
import type { Store } from '../../core/store.ts';
import { quote } from '../../core/text.ts';
import { loadRun, runIds } from '../../store/runs.ts';
import { isServiceFailure } from '../exit-codes.ts';
import { warn } from '../terminal.ts';
import type { Row, Rows } from './read-rows.ts';
import { RowMatcher } from './row-matcher.ts';

/** A row, its latest run, and the id for a new one. */
export interface RowState {
  row: Row;
  latest?: Run;
  nextId: string;
}

/** A run's id is `<job>-<row's values>-<which of the rows with those values>-<attempt>`. */
const RUN_ID = /^(.+)-([\da-f]{12}-\d+)-(\d+)$/;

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

/** What a job without a name is known by. */
interface JobDefinition {
  goal: string;
  url?: string;
  /** The values that all rows share. */
  shared: Variables;
}

/** The latest run that some job has had for some row. */
interface LatestAttempt {
  id: string;
  job: string;
  key: string;
  attempt: number;
}

/** The runs that one goal has had for the rows of a file. */
export class RowsJob {
  /** A row is known by its values, so the file can be sorted, added to and saved another way. */
  readonly #keys = new Map<Row, string>();
  readonly #rowsByKey = new Map<string, Row>();
  readonly #attempts = new Map<Row, LatestAttempt>();
  readonly #matcher: RowMatcher;

  private constructor(
    readonly name: string,
    private readonly store: Store,
    sheet: Rows,
    shared: Variables,
  ) {
    this.#matcher = new RowMatcher(sheet, shared);
    const seen = new Map<string, number>();
    for (const row of sheet.rows) {
      const digest = digestOf(Object.entries(row.variables).sort());
      seen.set(digest, (seen.get(digest) ?? 0) + 1);
      const key = `${digest}-${seen.get(digest)}`;
      this.#keys.set(row, key);
      this.#rowsByKey.set(key, row);
    }
  }

  static async open(store: Store, sheet: Rows, { goal, url, shared }: JobDefinition, name?: string): Promise<RowsJob> {
    const job = new RowsJob(
      name ?? `rows-${digestOf([goal, url, Object.entries(shared).sort()])}`,
      store,
      sheet,
      shared,
    );
    const attempts = latestAttempts(await runIds(store));
    await job.#claim(attempts.filter((each) => each.job === job.name));
    if (!name) await job.#checkUnsent(attempts.filter((each) => each.job !== job.name));
    return job;
  }

  async stateOf(row: Row): Promise<RowState> {
    const { id, key = this.#keys.get(row), attempt = 0 } = this.#attempts.get(row) ?? {};
    const latest = id ? await loadRun(this.store, id) : undefined;
    return { row, latest, nextId: `${this.name}-${key}-${attempt + 1}` };
  }

  /** Gives each of the job's runs to one row: by its key, or by its values if the goal named other columns then. */
  async #claim(attempts: LatestAttempt[]): Promise<void> {
    for (const attempt of attempts) {
      const row = this.#rowsByKey.get(attempt.key);
      if (row) this.#attempts.set(row, attempt);
    }
    if (this.#attempts.size === this.#keys.size) return;
    const matched: Array<{ id: string; row: Row; rows: Row[] }> = [];
    for (const attempt of attempts.filter(({ key }) => !this.#rowsByKey.has(key))) {
      const run = await loadRun(this.store, attempt.id);
      // A row whose run is to start again loses nothing by doing so under its own key.
      if (!run || nextStepFor(run) === 'start') continue;
      const rows = this.#matcher.rowsFor(run);
      const row = rows.find((each) => !this.#attempts.has(each));
      if (!row) {
        this.#checkUnchanged(run);
        continue;
      }
      this.#attempts.set(row, attempt);
      matched.push({ id: attempt.id, row, rows });
    }
    for (const { id, row, rows } of matched) {
      const rival = rows.find((each) => !this.#attempts.has(each) && !isDeepStrictEqual(each.variables, row.variables));
      if (rival)
        throw new ConfigError(
          `The run ${id} was for line ${row.line} or line ${rival.line}, and its values do not tell which. Move the rows that were not sent to another file, and give that with a new --id.`,
        );
    }
  }

  /** A spreadsheet rewrites dates and long numbers as it saves results, which must not pass for a correction. */
  #checkUnchanged(run: Run): void {
    const row = run.status === 'succeeded' && this.#matcher.rowNaming(run);
    if (row && !this.#attempts.has(row))
      throw new ConfigError(
        `Line ${row.line} was done with other values, ${JSON.stringify(run.variables)}. If a spreadsheet changed them, put them back or remove the line. To send it as a new row, clear its run_id.`,
      );
  }

  /** A reworded goal and a second task for the same rows look alike, and only the user knows which this is. */
  async #checkUnsent(attempts: LatestAttempt[]): Promise<void> {
    if (!attempts.length) return;
    const unsent = new Set<Row>();
    for (const row of this.#keys.keys()) if (nextStepFor((await this.stateOf(row)).latest) === 'start') unsent.add(row);
    let first: { line: number; job: string; run: Run } | undefined;
    for (const { id, job, key } of unsent.size ? attempts : []) {
      const keyed = this.#rowsByKey.get(key);
      const run = await loadRun(this.store, id).catch((error) => {
        if (keyed || !isKind(error, 'store')) throw error;
        warn(error.message);
      });
      if (!run || run.submitted === 'no') continue;
      const row = [...(keyed ? [keyed] : []), ...this.#matcher.rowsFor(run)].find((each) => unsent.has(each));
      if (row && (!first || row.line < first.line)) first = { line: row.line, job, run };
    }
    if (!first) return;
    const { line, job, run } = first;
    throw new ConfigError(
      `The row on line ${line} was already sent, for the goal ${quote(run.goal)}${run.url ? ` at ${run.url}` : ''}. ` +
        `To go on with that job and skip what it sent, add --id ${job}. To send every row as a new job, add --id with a new name.`,
    );
  }
}

function latestAttempts(ids: string[]): LatestAttempt[] {
  const attempts = ids.flatMap((id) => {
    const [, job, key, attempt] = RUN_ID.exec(id) ?? [];
    return job && key ? { id, job, key, attempt: Number(attempt) } : [];
  });
  attempts.sort((a, b) => a.attempt - b.attempt);
  return [...new Map(attempts.map((each) => [`${each.job}-${each.key}`, each])).values()];
}

/** It is part of stored ids: if it changed, every row that was done would look new. */
function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 12);
}
