import { isDeepStrictEqual } from 'node:util';
import type { Queue } from 'bullmq';
import { pause } from '../../core/deadline.ts';
import { ConfigError, messageOf, TabwrightError } from '../../core/errors.ts';
import { quote } from '../../core/text.ts';
import { checkRecord } from '../../store/records.ts';
import { jobFormat } from './jobs.ts';

/** `done` means that there is a result, which may be a run that failed. `unknown`: it was never added, or has expired. */
export type JobState = 'waiting' | 'running' | 'done' | 'failed' | 'unknown';

/** A job on a queue. */
export interface Job<Result> {
  readonly id: string;
  state(): Promise<JobState>;
  /** Waits for a worker to do it. Rejects if none could; the signal ends the wait, not the job. */
  result(options?: { signal?: AbortSignal }): Promise<Result>;
}

const POLL_MS = { first: 25, longest: 1_000 };
const STATES: Record<string, JobState> = { active: 'running', completed: 'done', failed: 'failed', unknown: 'unknown' };

/** BullMQ's jobs, by our ids. */
export class JobList {
  readonly closing = new AbortController();

  constructor(private readonly queue: Queue) {}

  /** Adding what is there already changes nothing, unless it failed: then it is tried again. */
  async add<Result>(fields: { id: string; [field: string]: unknown }, id = fields.id): Promise<Job<Result>> {
    const data = JSON.parse(JSON.stringify({ version: jobFormat.version, ...fields }));
    const { kind } = checkRecord(data, quote(id), jobFormat);
    await this.#ask(async () => {
      // Asked first, or a new job that fails at once would be taken for an old one.
      const hasFailed = await (await this.queue.getJob(keyOf(id)))?.isFailed();
      await this.queue.add(kind, data, { jobId: keyOf(id) });
      const stored = await this.queue.getJob(keyOf(id));
      if (stored && !isDeepStrictEqual(stored.data, data)) {
        if (!hasFailed)
          throw new ConfigError(`The queue already has a job ${quote(id)}, for other work. Use another id or name.`);
        await stored.updateData(data);
      }
      if (hasFailed) await stored?.retry('failed', { resetAttemptsMade: true });
    });
    return this.handle(id);
  }

  async dataOf(id: string): Promise<object | undefined> {
    return (await this.#ask(() => this.queue.getJob(keyOf(id))))?.data;
  }

  handle<Result>(id: string): Job<Result> {
    const state = async (): Promise<JobState> =>
      STATES[await this.#ask(() => this.queue.getJobState(keyOf(id)))] ?? 'waiting';
    // Asking, unlike listening, misses nothing while the connection is down.
    const result: Job<Result>['result'] = async ({ signal } = {}) => {
      for (let ms = POLL_MS.first; /waiting|running/.test(await state()); ms = Math.min(ms * 1.5, POLL_MS.longest))
        await pause(ms, AbortSignal.any([this.closing.signal, ...(signal ? [signal] : [])]));
      const job = await this.#ask(() => this.queue.getJob(keyOf(id)));
      if (!job) throw new ConfigError(`The queue has no job ${quote(id)}. One that has ended is kept for a week.`);
      if (job.returnvalue) return job.returnvalue;
      throw new TabwrightError('unknown', `The job ${quote(id)} failed: ${job.failedReason}`);
    };
    return { id, state, result };
  }

  async #ask<T>(work: () => Promise<T>): Promise<T> {
    if (this.closing.signal.aborted) throw new ConfigError('This queue has been closed; open it again.');
    try {
      return await work();
    } catch (cause) {
      if (cause instanceof TabwrightError) throw cause;
      throw new TabwrightError('store', `Redis failed (${messageOf(cause)}). Check that it can be reached.`, { cause });
    }
  }
}

/** BullMQ refuses an id that is a number or has a colon, and keeps its own keys beside those of jobs. */
function keyOf(id: string): string {
  return `job-${encodeURIComponent(id)}`;
}
