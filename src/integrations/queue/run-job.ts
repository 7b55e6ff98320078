// Does one job. Any job may be started again after a crash, so each is safe to repeat.
import { hostname } from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { type AgentOptions, createAgent } from '../../agent/create-agent.ts';
import { ConfigError, type ErrorKind, type Failure } from '../../core/errors.ts';
import type { Run } from '../../core/run.ts';
import type { Store } from '../../core/store.ts';
import { generateDataset } from '../../eval/dataset/generate.ts';
import { runEpisode } from '../../eval/episode.ts';
import { isOutage } from '../../eval/failure-cause.ts';
import type { SuiteOptions } from '../../eval/selection.ts';
import type { Secrets } from '../../safety/secrets.ts';
import { loadRun } from '../../store/runs.ts';
import type { DataOf, JobData, Shard } from './jobs.ts';

/** What a worker brings to its jobs. */
export interface JobContext extends SuiteOptions {
  agent: AgentOptions & { store: Store };
  datasetDir: string;
}

export interface JobOutcome {
  result: unknown;
  /** The result says nothing about the work, so another try may give a better one. */
  setback?: Failure;
}

const SETBACKS: ErrorKind[] = ['aborted', 'browser', 'model', 'navigation', 'store'];

export async function runJob(job: JobData, means: JobContext, signal: AbortSignal): Promise<JobOutcome> {
  if (job.kind === 'shard') return { result: await writeShard(job, means, signal) };
  if (job.kind === 'episode') {
    const { task, seed, planner, suite } = job;
    const episode = await runEpisode({ ...benchOf(means, !planner, suite), task, seed, planner, signal });
    return { result: episode, setback: episode.run && isOutage(episode.run) ? setbackOf(episode.run) : undefined };
  }
  const run = await runGoal(job, means, signal);
  return { result: run, setback: setbackOf(run) };
}

function setbackOf({ error }: Pick<Run, 'error'>): Failure | undefined {
  return error && SETBACKS.includes(error.kind) && !error.permanent ? error : undefined;
}

/** The run has the job's id and the shared store, so a second worker goes on from where the first had got to. */
async function runGoal(job: DataOf<'goal'>, { agent: options }: JobContext, signal: AbortSignal): Promise<Run> {
  const { id, goal, url, variables, strategy, verify, limits, resume } = job;
  const output = job.output && z.fromJSONSchema(job.output);
  const agent = createAgent({ ...options, secrets: secretsNamed(job.secrets ?? [], options.secrets ?? {}) });
  try {
    // A worker that died after taking up the answer has used it, and it must not allow a second action.
    const isUnanswered = resume && ((await loadRun(options.store, id))?.resumes ?? 0) === resume.after;
    return await (isUnanswered
      ? agent.resume(id, resume.answer, { output, signal })
      : agent.run(goal, { id, url, variables, strategy, verify, limits, output, signal }));
  } finally {
    await agent.close();
  }
}

function secretsNamed(names: string[], own: Secrets): Secrets {
  const missing = names.find((name) => !Object.hasOwn(own, name));
  if (missing) throw new ConfigError(`This worker has no secret "${missing}". Give it to every worker of the queue.`);
  return Object.fromEntries(Object.entries(own).filter(([name]) => names.includes(name)));
}

async function writeShard(job: DataOf<'shard'>, means: JobContext, signal: AbortSignal): Promise<Shard> {
  const { version: _version, kind: _kind, id: _id, name, teacher = false, suite, ...selection } = job;
  const dir = path.resolve(means.datasetDir, name, `${job.shard.index}-of-${job.shard.count}`);
  const { prompt, instructions } = means.agent;
  const options = { ...benchOf(means, teacher, suite), ...selection, prompt, instructions };
  return { host: hostname(), dir, manifest: await generateDataset({ ...options, out: dir, signal }) };
}

/** Tasks bring their own sites, so the worker's policy, secrets and recordings stay out of them. */
function benchOf(means: JobContext, needsModel: boolean, suite = means.suite): SuiteOptions & Record<string, unknown> {
  const { model, browser, prompt, instructions, prices, limits, events } = means.agent;
  if (needsModel && !model) throw new ConfigError('This job needs a model, and this worker was started without one.');
  const agent = { prompt, instructions, prices, limits, events };
  return { suite, miniwobDir: means.miniwobDir, browser, agent, ...(needsModel && { model }) };
}
