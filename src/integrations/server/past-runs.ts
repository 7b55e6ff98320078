import type { Run } from '../../core/run.ts';
import { quote } from '../../core/text.ts';
import { HttpError } from '../../http/http-error.ts';
import { readEach, type Unreadable } from '../../store/records.ts';
import { loadRun, runIds } from '../../store/runs.ts';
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
  async list(): Promise<{ runs: RunListItem[]; unreadable: Unreadable[] }> {
    const ids = new Set(await runIds(this.shared.settings.store));
    for (const id of this.#ended.keys()) if (!ids.has(id)) this.#ended.delete(id);
    const { items, unreadable } = await readEach([...ids], (id) => this.#summary(id));
    return { runs: items.sort((a, b) => b.startedAt.localeCompare(a.startedAt)), unreadable };
  }

  async #summary(id: string): Promise<RunListItem | undefined> {
    if (this.#ended.has(id)) return this.#ended.get(id);
    const isRunning = (): boolean => this.shared.activity.runs.some((run) => run.id === id);
    const wasRunning = isRunning();
    const run = await loadRun(this.shared.settings.store, id);
    if (!run) return undefined;
    const summary = summaryOf(run);
    const isUnfinished = summary.error?.kind === 'interrupted';
    if (isUnfinished && (wasRunning || isRunning()))
      return { ...summary, status: 'running', message: 'In progress.', error: undefined };
    if (!isUnfinished && summary.status !== 'paused') this.#ended.set(id, summary);
    return summary;
  }
}
