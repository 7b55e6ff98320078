import type { Job } from 'bullmq';
import { z } from 'zod';
import { type AgentOptions, createAgent } from '../../agent/create-agent.ts';
import { optionsOf } from '../../browser/browser-options.ts';
import { ignore, within } from '../../core/deadline.ts';
import { ConfigError, isKind, messageOf, TabwrightError } from '../../core/errors.ts';
import { createEvents } from '../../core/events.ts';
import { aFunction, checkOptions } from '../../core/options.ts';
import { type SuiteOptions, suiteShape } from '../../eval/selection.ts';
import { setLeaseMs } from '../../store/lease.ts';
import { memoryStore } from '../../store/memory-store.ts';
import { checkRecord } from '../../store/records.ts';
import { aLogger, type Logger, logEvents } from '../../telemetry/logs.ts';
import { type JobData, jobFormat } from './jobs.ts';
import {
  connect,
  DEFAULT_QUEUE,
  importQueuePackages,
  type QueueOptions,
  queueShape,
  redisStore,
  WAIT_FOR_RECONNECT,
} from './redis.ts';
import { type JobContext, runJob } from './run-job.ts';

/** An agent's options, which hold for every goal, and the worker's own. The store is always the queue's Redis. */
export interface WorkerOptions extends QueueOptions, SuiteOptions, Omit<AgentOptions, 'page' | 'store'> {
  /** How many jobs it does at once, each in a browser of its own. Default 1. */
  concurrency?: number;
  /** Where it writes dataset shards. Default `datasets`. */
  datasetDir?: string;
  /** How long a worker may be silent before its jobs go to another. Default 30,000. */
  stalledMs?: number;
  /** How long `close` lets jobs go on before it hands them back. Default 10,000. */
  shutdownMs?: number;
  /** Is given a line for each job and each event. */
  logger?: Logger;
  onJob?(event: JobEvent): void;
}

/** A job has begun or ended on this worker. After `retrying`, some worker will go on with it. */
export interface JobEvent {
  id: string;
  kind: 'goal' | 'episode' | 'shard';
  state: 'started' | 'done' | 'retrying' | 'failed';
  /** What went wrong. */
  message?: string;
}

/** A worker that is taking jobs. */
export interface Worker extends AsyncDisposable {
  /** Takes no more jobs, and lets those in progress end or hands them back. */
  close(): Promise<void>;
}

const workerOptions = z.looseObject({
  ...queueShape,
  ...suiteShape,
  concurrency: z.int().min(1).optional(),
  datasetDir: z.string().min(1).optional(),
  stalledMs: z.int().min(500).optional(),
  shutdownMs: z.int().min(0).optional(),
  logger: aLogger.optional(),
  onJob: aFunction.optional(),
  page: z.undefined('a worker opens a browser for each job, so it takes no page').optional(),
  store: z.undefined("a worker keeps everything in the queue's Redis, so it takes no store").optional(),
});

/** A job that kills every worker that takes it must fail in the end. */
const MOST_STALLS = 5;
const HAND_BACK_MS = 10_000;
const LONGEST_WAIT_MS = 3_600_000;
const LOCK_LOST = 'This worker was silent for longer than stalledMs, and lost the job to another.';

/** Starts taking jobs from a queue. Needs the optional packages `bullmq` and `ioredis`. */
export async function startWorker(options: WorkerOptions): Promise<Worker> {
  checkOptions('startWorker', workerOptions, options);
  const { redis, queue = DEFAULT_QUEUE, concurrency = 1, stalledMs = 30_000, shutdownMs = 10_000, ...rest } = options;
  const { datasetDir = 'datasets', suite, miniwobDir, logger, onJob, ...given } = rest;
  const agent = await agentOptionsFrom(given);
  const { bull } = await importQueuePackages();
  const records = await connect(redis, WAIT_FOR_RECONNECT);
  const connection = records.duplicate({ commandTimeout: undefined }).on('error', ignore);
  const store = redisStore(records, queue);
  setLeaseMs(store, stalledMs);
  const means: JobContext = { agent: { ...agent, store }, datasetDir, suite, miniwobDir };
  const logging = logger && logEvents(agent.events, logger);
  const stopping = new AbortController();

  const take = async (job: Job, token?: string, lockLost?: AbortSignal): Promise<unknown> => {
    const tell = (state: JobEvent['state'], message?: string): void =>
      announce({ id: job.data?.id ?? job.id, kind: job.name as JobEvent['kind'], state, message }, options);
    const isLastTry = job.attemptsMade + 1 >= (job.opts.attempts ?? 1);
    const signal = AbortSignal.any([stopping.signal, ...(lockLost ? [lockLost] : [])]);
    tell('started');
    try {
      const { result, setback } = await runJob(dataOf(job), means, signal);
      lockLost?.throwIfAborted();
      if (setback?.retryAfterMs) job.opts.backoff = backoffFor(setback.retryAfterMs);
      if (setback && (!isLastTry || stopping.signal.aborted)) throw new TabwrightError(setback.kind, setback.message);
      tell('done');
      return result;
    } catch (error) {
      if (lockLost?.aborted) {
        tell('retrying', LOCK_LOST);
        // The job is another worker's by now, so its state is left alone.
        throw new bull.WaitingError();
      }
      const isHopeless = isKind(error, 'config') && !stopping.signal.aborted;
      tell(isHopeless || (isLastTry && !stopping.signal.aborted) ? 'failed' : 'retrying', messageOf(error));
      if (!stopping.signal.aborted) throw isHopeless ? new bull.UnrecoverableError(messageOf(error)) : error;
      // Unlike failing, this costs the job none of its tries.
      await job.moveToWait(token);
      throw new bull.WaitingError();
    }
  };
  const worker = new bull.Worker(queue, take, {
    connection,
    concurrency,
    lockDuration: stalledMs,
    stalledInterval: stalledMs / 2,
    maxStalledCount: MOST_STALLS,
  }).on('error', (error) => logger?.warn({ reason: messageOf(error) }, 'queue error'));
  worker.on('lockRenewalFailed', (jobIds) => {
    for (const id of jobIds) worker.cancelJob(id, LOCK_LOST);
  });
  await worker.waitUntilReady();

  const shutDown = async (): Promise<void> => {
    const drained = worker.close().catch(ignore);
    await within(shutdownMs, drained);
    stopping.abort(new TabwrightError('aborted', 'The worker was shut down.'));
    await within(HAND_BACK_MS, drained);
    logging?.stop();
    for (const each of [connection, records]) each.disconnect();
  };
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= shutDown());
  return { close, [Symbol.asyncDispose]: close };
}

/** BullMQ reads this when the try fails. The spread keeps jobs that were told the same time from all returning at once. */
function backoffFor(retryAfterMs: number): Job['opts']['backoff'] {
  return { type: 'fixed', delay: Math.ceil(Math.min(retryAfterMs, LONGEST_WAIT_MS) + 2_000 * (1 + Math.random())) };
}

/** Checks them now, so that a slip in them stops the worker and fails no job. */
async function agentOptionsFrom(given: AgentOptions): Promise<AgentOptions & Required<Pick<AgentOptions, 'events'>>> {
  const options = { ...given, replay: given.replay ?? 'read-write', events: given.events ?? createEvents() };
  await createAgent({ ...options, store: memoryStore() }).close();
  return { ...options, browser: optionsOf(given.browser) };
}

function dataOf({ id, data }: Job): JobData {
  try {
    return checkRecord(data, `"${id}"`, jobFormat);
  } catch (cause) {
    throw new ConfigError(messageOf(cause), { cause });
  }
}

function announce(event: JobEvent, { logger, onJob }: WorkerOptions): void {
  const { id, kind, state, message } = event;
  try {
    logger?.[message ? 'warn' : 'info']({ job: id, kind, reason: message }, `job ${state}`);
    onJob?.(event);
  } catch (error) {
    process.emitWarning(`onJob threw: ${messageOf(error)}`);
  }
}
