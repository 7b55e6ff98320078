import { once } from 'node:events';
import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import { Recordings } from 'tabwright';
import { listTasks, mergeDatasets } from 'tabwright/eval';
import { openaiCompatible } from 'tabwright/providers';
import { type JobEvent, openQueue, startWorker, type WorkerOptions } from 'tabwright/queue';
import { scriptedModel } from 'tabwright/testing';
import { expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { FINISH, NAME, PAY, shop } from '../resume/shop.ts';
import { folder, redis } from '../store/places.ts';
import { sharedBrowser } from '../support/browser.ts';
import { serve } from '../support/server.ts';
import { buyer } from './model.ts';

async function setUp() {
  const { url: address, server } = await redis();
  const queue = await openQueue({ redis: address });
  onTestFinished(() => queue.close());
  const events: JobEvent[] = [];
  const work = async (options: Partial<WorkerOptions> = {}) => {
    const onJob = (event: JobEvent) => void events.push(event);
    const worker = await startWorker({ redis: address, browser: await sharedBrowser(), onJob, ...options });
    onTestFinished(() => worker.close());
    return worker;
  };
  return { address, server, queue, work, states: () => events.map(({ state }) => state) };
}

it('replays on a worker with no model what another has learned, and does a known job once', async () => {
  const [{ url, orders }, { queue, work }] = await Promise.all([shop(), setUp()]);
  const secrets = { pin: { value: 'pin-7734', origins: [url] } };
  const order = (name: string, id: string) =>
    queue.addGoal('Order as {{name}}, with {{pin}}', { id, url, variables: { name }, secrets: ['pin'] });
  const first = await order('Ada', '1');
  expect(await first.state()).toBe('waiting');
  const teacher = await work({ model: buyer(), secrets });
  expect((await first.result()).usage.calls).toBe(2);
  await teacher.close();
  expect((await new Recordings(queue.store).list()).recordings).toHaveLength(1);

  await work({ secrets });
  expect(await (await order('Grace', 'order:2')).result()).toMatchObject({ status: 'succeeded', usage: { calls: 0 } });
  expect(await (await order('Ada', '1')).result()).toEqual(await queue.job('1').result());
  await expect(order('Linus', '1')).rejects.toThrow('for other work');
  expect(orders.map(({ name }) => name)).toEqual(['Ada', 'Grace']);
});

it('hands back the job of a worker that is closed, and another goes on without paying again', async () => {
  const [{ url, orders }, { queue, work, states }] = await Promise.all([shop(), setUp()]);
  const model = scriptedModel([[NAME, PAY], () => new Promise(() => {})]);
  const leaving = await work({ model, shutdownMs: 0 });
  const job = await queue.addGoal('Order', {
    url,
    output: z.object({ day: z.iso.date().transform((day) => new Date(day)) }),
  });
  await expect.poll(() => model.requests, { timeout: 40_000 }).toHaveLength(2);
  await leaving.close();
  expect(await job.state()).toBe('waiting');

  await work({ model: scriptedModel([PAY, { ...FINISH, output: { day: '2030-01-31' } }]) });
  expect(await job.result()).toMatchObject({
    status: 'succeeded',
    resumes: 1,
    output: { day: new Date('2030-01-31') },
  });
  expect(states()).toEqual(['started', 'retrying', 'started', 'done']);
  expect(orders).toHaveLength(1);
});

it('stops a job whose lock it has lost, and the job goes on without paying again', async () => {
  const [{ url, orders }, { address, queue, work, states }] = await Promise.all([shop(), setUp()]);
  const client = new Redis(address);
  onTestFinished(() => client.disconnect());
  const loseLock = async () => {
    await client.del(await client.keys('*:lock'));
    return new Promise<never>(() => {});
  };
  await work({ model: scriptedModel([[NAME, PAY], loseLock, PAY, FINISH]), stalledMs: 2_000 });
  const job = await queue.addGoal('Order', { url });
  expect(await job.result()).toMatchObject({ status: 'succeeded', resumes: 1 });
  expect(states()).toEqual(['started', 'retrying', 'started', 'done']);
  expect(orders).toHaveLength(1);
});

it('tries again after an outage of the model, and goes on with a paused run once it is answered', async () => {
  const [{ url, orders }, { queue, work, states }] = await Promise.all([shop(), setUp()]);
  const model = scriptedModel([new Error('overloaded'), [NAME, PAY], FINISH]);
  await work({ model, policy: { confirm: () => 'defer', confirmWhen: 'risky' } });
  const paused = await (await queue.addGoal('Order', { url, limits: { maxSteps: Number.POSITIVE_INFINITY } })).result();
  expect([paused.pending?.kind, states(), orders]).toEqual([
    'approval',
    ['started', 'retrying', 'started', 'done'],
    [],
  ]);

  await expect(queue.resume(paused.id, 'perhaps')).rejects.toThrow("Answer 'allow'");
  const [answer] = await Promise.all([queue.resume(paused.id, 'allow'), queue.resume(paused.id, 'allow')]);
  expect((await answer.result()).status).toBe('succeeded');
  expect(orders).toHaveLength(1);
  await expect(queue.resume(paused.id, 'allow')).rejects.toThrow('is over');
});

it('does not try a refused key again, and waits as long as a rate limit asks', async () => {
  const [{ address, queue, work, states }, site] = await Promise.all([setUp(), serve({ '/': 'Shop' })]);
  const statuses = [401, 429];
  const api = await serve({
    '*': (_, response) => response.writeHead(statuses.shift() ?? 500, { 'retry-after': '600' }).end(),
  });
  await work({ model: openaiCompatible('m', { baseURL: api.url }) });
  const refused = await (await queue.addGoal('Order', { url: site.url })).result();
  expect([refused.error?.permanent, states()]).toEqual([true, ['started', 'done']]);

  await queue.addGoal('Order', { url: site.url });
  const client = new Redis(address);
  onTestFinished(() => client.disconnect());
  const jobs = new Queue('tabwright', { connection: client });
  await expect.poll(async () => (await jobs.getDelayed())[0]?.delay).toBeGreaterThan(600_000);
  expect(api.requests).toHaveLength(2);
});

it('holds a run for no longer than stalledMs if it falls silent', async () => {
  const [{ queue, work }, { url }] = await Promise.all([setUp(), serve({ '/': 'Shop' })]);
  let heldMs = Number.NaN;
  const look = async () => {
    heldMs = Object(await queue.store.get('lease/held')).until - Date.now();
    return FINISH;
  };
  await work({ model: scriptedModel([look]), stalledMs: 9_000 });
  await (await queue.addGoal('Look', { id: 'held', url })).result();
  expect(heldMs).toBeLessThanOrEqual(9_000);
});

it('runs benchmark episodes and dataset shards', async () => {
  const [{ queue, work }, datasetDir, [task]] = await Promise.all([setUp(), folder(), listTasks()]);
  await work({ datasetDir, concurrency: 2, policy: { allowedOrigins: ['https://shop.test'] } });
  const name = task?.name ?? '';
  const episode = await queue.addEpisode({ task: name, seed: 3, planner: 'oracle' });
  const jobs = await queue.addDataset({ name: 'small', shards: 2, tasks: [name], seeds: 2 });
  expect(await episode.result()).toMatchObject({ task: name, seed: 3, completed: true });
  const dirs = await Promise.all(jobs.map(async (job) => (await job.result()).dir));
  expect((await mergeDatasets(dirs, await folder())).episodes).toEqual({ kept: 2, failed: 0 });
});

it('fails at once a job that a worker cannot do, and takes it again when it is added again', async () => {
  const { queue, work, states } = await setUp();
  const lacking = await work();
  const add = () => queue.addGoal('Look', { id: 'look', secrets: ['pin'] });
  await expect((await add()).result()).rejects.toThrow('no secret "pin"');
  await expect((await queue.addEpisode({ task: 'any', seed: 0 })).result()).rejects.toThrow('needs a model');
  expect(states()).toEqual(['started', 'failed', 'started', 'failed']);
  await lacking.close();
  await work({ model: scriptedModel([FINISH]), secrets: { pin: { value: 'pin-7734', origins: ['shop.test'] } } });
  expect((await (await add()).result()).status).toBe('succeeded');
});

it('explains a wrong call, and repeats no secret in doing so', async () => {
  const { queue, address, server } = await setUp();
  const withValue = queue.addGoal('Log in', { secrets: { pin: 'pin-7734' } as never });
  await expect(withValue).rejects.toThrow(/^(?!.*7734).*list of names/);
  await expect(queue.addGoal('Type {{pin}}')).rejects.toThrow("secrets: ['pin']");
  await expect(queue.addDataset({ name: '../out', shards: 1 })).rejects.toThrow('name');
  await expect(queue.job('unknown').result()).rejects.toThrow('no job');
  await expect((await queue.addGoal('Wait')).result({ signal: AbortSignal.abort() })).rejects.toThrow('Aborted');
  await expect(startWorker({ redis: 'localhost' })).rejects.toThrow('such as redis://');
  await expect(startWorker({ redis: address, limits: { maxSteps: 0 } })).rejects.toThrow('maxSteps');

  await queue.close();
  server.kill();
  await once(server, 'exit');
  const away = openQueue({ redis: address.replace('//', '//user:pin-7734@') });
  await expect(away).rejects.toThrow(/^(?!.*7734)Cannot use Redis at 127/);
});
