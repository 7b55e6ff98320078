import { type Failure, failureOf } from '../../core/errors.ts';
import type { Run } from '../../core/run.ts';
import { quote } from '../../core/text.ts';
import { loadRun, runKey } from '../../store/runs.ts';
import { HttpError } from './http-error.ts';
import { type RunListItem, summaryOf } from './schemas.ts';
import type { SharedServiceParts } from './service-context.ts';

/** The runs in the store, whoever made them. Screenshots make them slow to read, so one that has ended is read once. */
export class PastRuns {
  readonly #ended = new Map<string, RunListItem>();

  constructor(private readonly shared: SharedServiceParts) {}

  async get(id: string): Promise<Run> {
    const run = await loadRun(this.shared.settings.store, id);
    if (!run) throw new HttpError('not_found', `There is no run ${quote(id)}. GET /api/runs lists them.`);
    this.#ended.delete(id);
    return run;
  }

  /** Newest first. */
  async list(): Promise<{ runs: RunListItem[]; unreadable: Array<{ id: string; error: Failure }> }> {
    const runs: RunListItem[] = [];
    const unreadable: Array<{ id: string; error: Failure }> = [];
    const prefix = runKey('');
    for (const key of await this.shared.settings.store.keys(prefix)) {
      const id = key.slice(prefix.length);
      await this.#summary(id).then(
        (summary) => runs.push(summary),
        (error) => error instanceof HttpError || unreadable.push({ id, error: failureOf(error) }),
      );
    }
    return { runs: runs.sort((a, b) => b.startedAt.localeCompare(a.startedAt)), unreadable };
  }

  async #summary(id: string): Promise<RunListItem> {
    const isRunning = (): boolean => this.shared.activity.runs.some((run) => run.id === id);
    const wasRunning = isRunning();
    const summary = this.#ended.get(id) ?? summaryOf(await this.get(id));
    const isUnfinished = summary.error?.kind === 'interrupted';
    if (isUnfinished && (wasRunning || isRunning()))
      return { ...summary, status: 'running', message: 'In progress.', error: undefined };
    if (!isUnfinished && summary.status !== 'paused') this.#ended.set(id, summary);
    return summary;
  }
}
