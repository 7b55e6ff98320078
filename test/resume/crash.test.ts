import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileStore, loadRun, type Run } from 'tabwright';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { bundle, folder, redis } from '../store/places.ts';
import { executablePath, OFFLINE_ARGS } from '../support/browser.ts';
import { agentThat, PAY, shop } from './shop.ts';

let program: string;
beforeAll(async () => {
  program = await bundle(new URL('buyer.ts', import.meta.url));
});

function buyer(url: string, where: string) {
  const settings = JSON.stringify({ url, where, browser: { executablePath, args: OFFLINE_ARGS } });
  const child = spawn(process.execPath, [program, settings], { stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  const exited = once(child, 'exit');
  return {
    exited,
    kill: () => child.kill('SIGKILL') && exited,
    run: async (): Promise<Run> => JSON.parse(await text(child.stdout)),
  };
}

it('after kill -9 during a payment, a new process reports it as unknown and does not pay again', async () => {
  const [{ url, orders, state }, dir] = await Promise.all([shop({ '/think': '' }), folder()]);
  const first = buyer(url, dir);
  state.onOrder = first.kill;
  expect(await first.exited).toEqual([null, 'SIGKILL']);
  expect(await loadRun(fileStore(dir), 'order')).toMatchObject({
    status: 'stopped',
    error: { kind: 'interrupted' },
    submitted: 'unknown',
  });

  const run = await buyer(url, dir).run();
  expect(run).toMatchObject({ status: 'succeeded', submitted: 'unknown', resumes: 1, usage: { calls: 3 } });
  expect(run.steps[0]?.results).toMatchObject([{ ok: true }, { submitted: 'unknown', error: { kind: 'interrupted' } }]);
  // The form shows only with the first process's cookie.
  expect(run.steps[1]?.observation.elements).toContainEqual(expect.objectContaining({ name: 'Name', value: 'Ada' }));
  expect(run.steps[1]?.results[1]?.message).toContain('may have been sent earlier');
  expect(orders).toHaveLength(1);
}, 120_000);

it('after kill -9 following a payment, with Redis, paying again takes a person', async () => {
  const { url, orders } = await shop({ '/think': () => (orders.length ? first.kill() : '') });
  const { url: where, keyv } = await redis();
  const first = buyer(url, where);
  expect(await first.exited).toEqual([null, 'SIGKILL']);

  const agent = await agentThat([PAY, PAY], { store: keyv });
  const run = await agent.run('Order', { url, id: 'order' });
  expect(run).toMatchObject({ status: 'paused', submitted: 'yes', pending: { kind: 'approval', risk: 'submit' } });
  expect(run.steps[1]?.results[0]?.message).toContain('was sent earlier');
  expect(orders).toHaveLength(1);

  expect((await agent.resume('order', 'allow')).status).toBe('succeeded');
  expect(orders).toHaveLength(2);
}, 120_000);
