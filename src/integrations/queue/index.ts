export type { Job, JobState } from './job-list.ts';
export type { DatasetJob, EpisodeJob, GoalJob, Shard } from './jobs.ts';
export { type JobQueue, openQueue } from './queue.ts';
export type { QueueOptions } from './redis.ts';
export { type JobEvent, startWorker, type Worker, type WorkerOptions } from './worker.ts';
