import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Redis } from 'ioredis';
import { type JobEvent, openQueue } from 'tabwright/queue';
import { expect, it, onTestFinished } from 'vitest';
import { shop } from '../resume/shop.ts';
import { bundle, redis } from '../store/places.ts';
import { executablePath, OFFLINE_ARGS } from '../support/browser.ts';

const PIN = 'pin-7734-secret';

async function workerProcess(program: string, options: object) {
  const child = spawn(process.execPath, [program, JSON.stringify(options)], { stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  const events: JobEvent[] = [];
  const lines = createInterface(child.stdout).on('line', (line) => events.push(JSON.parse(line)));
  const exited = once(child, 'exit');
  await Promise.race([once(lines, 'line'), exited.then(() => Promise.reject(new Error('The worker did not start.')))]);
  const idsOf = (state: string) => events.filter((event) => event.state === state).map(({ id }) => id);
  return { child, idsOf, kill: () => child.kill('SIGKILL') && exited };
}

async function everythingIn(url: string) {
  const client = new Redis(url);
  onTestFinished(() => client.disconnect());
  const read = { string: ['get'], hash: ['hgetall'], stream: ['xrange', '-', '+'] } as Record<string, string[]>;
  const values = [];
  for (const key of await client.keys('*')) {
    const [command, ...rest] = read[await client.type(key)] ?? [];
    values.push(key, command && (await client.call(command, key, ...rest)));
  }
  return JSON.stringify(values);
}

it('with one of two workers killed during a payment, loses no job, pays once each, and stores no secret', async () => {
  const [{ url, orders, state }, { url: address }] = await Promise.all([shop(), redis()]);
  const program = await bundle(new URL('worker-process.ts', import.meta.url));
  const options = {
    redis: address,
    stalledMs: 10_000,
    browser: { executablePath, args: OFFLINE_ARGS },
    secrets: { pin: { value: PIN, origins: [url] } },
  };
  const workers = await Promise.all([workerProcess(program, options), workerProcess(program, options)]);
  const holder = () => workers.find(({ idsOf }) => idsOf('started').includes('Ada'));
  let killed: ReturnType<typeof holder>;
  // The shop has the order, and its answer never reaches the worker.
  state.onOrder = () => {
    if (killed || orders.at(-1)?.name !== 'Ada') return;
    killed = holder();
    return killed?.kill();
  };

  const queue = await openQueue({ redis: address });
  onTestFinished(() => queue.close());
  const names = ['Ada', 'Grace', 'Linus'];
  const jobs = [];
  for (const name of names)
    jobs.push(
      await queue.addGoal('Order as {{name}}, with {{pin}}', { id: name, url, variables: { name }, secrets: ['pin'] }),
    );
  const runs = await Promise.all(jobs.map((job) => job.result()));

  expect(killed?.child.signalCode).toBe('SIGKILL');
  expect(runs.map(({ status }) => status)).toEqual(['succeeded', 'succeeded', 'succeeded']);
  expect(runs[0]).toMatchObject({ resumes: 1, submitted: 'unknown' });
  expect(workers.find((worker) => worker !== killed)?.idsOf('started')).toContain('Ada');
  expect(orders.map(({ name, pin }) => [name, pin]).sort()).toEqual(names.map((name) => [name, PIN]));
  const stored = await everythingIn(address);
  expect(stored).toContain('{{pin}}');
  expect(stored).not.toContain(PIN);
}, 180_000);
