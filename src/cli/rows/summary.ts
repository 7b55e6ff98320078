import type { Run } from '../../core/run.ts';
import { plural } from '../../core/text.ts';
import type { Spending } from '../../core/usage.ts';
import { duration, spending } from '../../report/format.ts';
import { EXIT, exitCodeOf } from '../exit-codes.ts';
import type { Settings } from '../settings-schema.ts';
import { firstLine } from '../show-steps.ts';
import { STATUS_COLORS } from '../single-run.ts';
import { printStderr } from '../terminal.ts';
import { nextStepFor, type RowState } from './job.ts';

/** Shows each row as it ends, with the running cost, and sums them up. */
export class RowsSummary {
  readonly #statuses = new Map<string, number>();
  readonly #codes = new Set<number>();
  readonly #spent: Spending = { calls: 0, inputTokens: 0, outputTokens: 0, costUsd: 0 };
  /** A line for each row that a person should look at. */
  readonly #waiting: string[] = [];
  #seen = 0;
  #doneBefore = 0;
  #left = 0;

  constructor(
    private readonly total: number,
    private readonly settings: Settings,
  ) {}

  /** `fresh` is the run that this call made or went on with, if it did. */
  add({ row, latest }: RowState, fresh: Run | undefined): void {
    const run = fresh ?? latest;
    const status = run?.status ?? 'pending';
    this.#seen++;
    this.#statuses.set(status, (this.#statuses.get(status) ?? 0) + 1);
    this.#codes.add(run ? exitCodeOf(run) : EXIT.stopped);
    if (!fresh && status === 'succeeded') this.#doneBefore++;
    if (run && status !== 'succeeded' && (status === 'paused' || run.submitted !== 'no')) {
      const why =
        status === 'paused' ? 'is waiting for you' : `${run.submitted === 'yes' ? 'sent' : 'may have sent'} something`;
      this.#waiting.push(`Line ${row.line} ${why}, so it is never started afresh. See: tabwright report ${run.id}`);
    }
    if (nextStepFor(run) !== 'nothing') this.#left++;
    if (!fresh) return;

    const before = latest?.id === fresh.id ? latest.usage : undefined;
    for (const count of ['calls', 'inputTokens', 'outputTokens'] as const)
      this.#spent[count] += fresh.usage[count] - (before?.[count] ?? 0);
    const [total, cost] = [this.#spent.costUsd, fresh.usage.costUsd];
    this.#spent.costUsd = total === undefined || cost === undefined ? undefined : total + cost - (before?.costUsd ?? 0);
    if (this.settings.quiet) return;
    const facts = `  ${duration(fresh.durationMs)} · so far ${spending(this.#spent)}`;
    printStderr(
      `${this.#seen}/${this.total} line ${row.line} `,
      [STATUS_COLORS[fresh.status], status],
      ` ${firstLine(fresh.message)}`,
      ['dim', facts],
    );
  }

  /** Gives the exit code: of a breakdown if there was one, else of a failure, a pause or a stop. */
  print(): number {
    const code = [EXIT.broken, EXIT.failed, EXIT.paused, EXIT.stopped].find((each) => this.#codes.has(each)) ?? EXIT.ok;
    if (this.settings.quiet && code === EXIT.ok) return code;
    const counts = [...this.#statuses].map(([status, count]) => `${count} ${status}`).join(', ');
    printStderr(['bold', `${plural(this.total, 'row')}: ${counts}`], ['dim', `  ${spending(this.#spent)}`]);
    if (this.#doneBefore)
      printStderr(`${this.#doneBefore} of them had been done before. To do them again, add --id with a new name.`);
    for (const line of this.#waiting) printStderr(line);
    if (this.#left) printStderr(`Run the same command again to go on with ${plural(this.#left, 'row')}.`);
    return code;
  }
}
