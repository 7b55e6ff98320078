import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { toJsonSchema } from '../../actions/json-schema.ts';
import { type OutputOf, type OutputSchema, toZod } from '../../actions/standard-schema.ts';
import { type Answer, withOutput } from '../../agent/resume.ts';
import { ignore, within } from '../../core/deadline.ts';
import { ConfigError, TabwrightError } from '../../core/errors.ts';
import { checkOptions } from '../../core/options.ts';
import { placeholdersIn } from '../../core/placeholders.ts';
import { isOver, type Run } from '../../core/run.ts';
import type { Store } from '../../core/store.ts';
import { quote } from '../../core/text.ts';
import type { Episode } from '../../eval/episode.ts';
import { loadRun } from '../../store/runs.ts';
import { type Job, JobList } from './job-list.ts';
import {
  type DatasetJob,
  datasetOptions,
  type EpisodeJob,
  episodeOptions,
  type GoalJob,
  goalOptions,
  type Shard,
} from './jobs.ts';
import {
  connect,
  DEFAULT_QUEUE,
  importQueuePackages,
  type QueueOptions,
  queueShape,
  redisStore,
  WAIT_FOR_RECONNECT,
} from './redis.ts';

/** The side of a queue that adds jobs. It needs no browser, model or secret. */
export interface JobQueue extends AsyncDisposable {
  /** The runs and recordings that the workers share, for `listRuns`, `loadRun` and `Recordings`. */
  readonly store: Store;
  addGoal<Schema extends OutputSchema = OutputSchema>(
    goal: string,
    options?: GoalJob<Schema>,
  ): Promise<Job<Run<OutputOf<Schema>>>>;
  addEpisode(episode: EpisodeJob): Promise<Job<Episode>>;
  addDataset(dataset: DatasetJob): Promise<Array<Job<Shard>>>;
  /** Has a worker go on with a run that paused, or that a limit or an outage ended. */
  resume(runId: string, answer?: Answer): Promise<Job<Run>>;
  /** A job that was added earlier, by this process or another. */
  job<Result = unknown>(id: string): Job<Result>;
  close(): Promise<void>;
}

const KEPT = { age: 7 * 24 * 3_600 };
const JOB_DEFAULTS = {
  attempts: 3,
  backoff: { type: 'exponential', delay: 2_000 },
  removeOnComplete: KEPT,
  removeOnFail: KEPT,
};

/** Connects to a queue in Redis. Needs the optional packages `bullmq` and `ioredis`. */
export async function openQueue(options: QueueOptions): Promise<JobQueue> {
  checkOptions('openQueue', z.strictObject(queueShape), options);
  const { queue: name = DEFAULT_QUEUE } = options;
  const { bull } = await importQueuePackages();
  const connection = await connect(options.redis, WAIT_FOR_RECONNECT);
  // Each call reports its own failure.
  const queue = new bull.Queue(name, { connection, defaultJobOptions: JOB_DEFAULTS }).on('error', ignore);
  const jobs = new JobList(queue);
  const store = redisStore(connection, name);
  const close = async (): Promise<void> => {
    jobs.closing.abort(new TabwrightError('aborted', 'The queue was closed. Its jobs stay in Redis.'));
    await within(2_000, queue.close().catch(ignore));
    connection.disconnect();
  };

  return {
    store,
    async addGoal(goal, given = {}) {
      checkGoal(goal, given);
      const { output: schema, id = randomUUID(), ...rest } = given;
      const output = toZod(schema);
      const job = await jobs.add<Run>({ kind: 'goal', id, goal, ...rest, output: output && toJsonSchema(output) });
      return { ...job, result: async (wait) => withOutput(await job.result(wait), output) as never };
    },
    async addEpisode(episode) {
      checkOptions('addEpisode', episodeOptions, episode);
      return jobs.add({ kind: 'episode', ...episode, id: episode.id ?? randomUUID() });
    },
    async addDataset(dataset) {
      checkOptions('addDataset', datasetOptions, dataset);
      const { shards: count, ...rest } = dataset;
      const shard = (_: unknown, index: number): Promise<Job<Shard>> =>
        jobs.add({ kind: 'shard', id: `${rest.name}/${index}-of-${count}`, ...rest, shard: { index, count } });
      return Promise.all(Array.from({ length: count }, shard));
    },
    async resume(runId, answer) {
      const [run, data] = await Promise.all([loadRun(store, runId), jobs.dataOf(runId)]);
      if (!run || !data) throw new ConfigError(`The queue "${name}" has no run ${quote(String(runId))}. Check the id.`);
      if (isOver(run) || run.error?.kind === 'interrupted')
        throw new ConfigError(
          `The run ${quote(runId)} is ${isOver(run) ? 'over' : 'in progress'}, so it cannot be resumed.`,
        );
      if (run.pending?.kind === 'approval' && typeof answer === 'string' && !/^(allow|deny)$/.test(answer))
        throw new ConfigError("resume: this run waits for an approval. Answer 'allow', 'deny' or an action.");
      const after = run.resumes ?? 0;
      return jobs.add({ ...data, id: runId, resume: { after, answer } }, `${runId}/resume-${after + 1}`);
    },
    job: (id) => jobs.handle(id),
    close,
    [Symbol.asyncDispose]: close,
  };
}

function checkGoal(goal: string, options: GoalJob): void {
  if (typeof goal !== 'string' || !goal.trim())
    throw new ConfigError("The goal must be text, as in addGoal('Find the cheapest mouse', { url }).");
  checkOptions('addGoal', goalOptions, options);
  const { url, variables = {}, secrets = [] } = options;
  const both = secrets.find((name) => Object.hasOwn(variables, name));
  if (both) throw new ConfigError(`"${both}" is the name of both a variable and a secret. Rename one of them.`);
  const missing = placeholdersIn(`${goal} ${url}`).find(
    (name) => !Object.hasOwn(variables, name) && !secrets.includes(name),
  );
  if (missing)
    throw new ConfigError(
      `{{${missing}}} has no value. Pass it in variables, or name a secret of the workers: { secrets: ['${missing}'] }.`,
    );
}
