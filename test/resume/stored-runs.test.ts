import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { defineAction, deleteRun, fileStore, listRuns, loadRun, memoryStore, type Store } from 'tabwright';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { folder } from '../store/places.ts';
import { agentThat, FINISH, NAME, PAY, shop } from './shop.ts';

describe('a known id', () => {
  it('is returned without opening a page, with its output typed again', async () => {
    const [{ url, orders, requests }, store] = [await shop(), memoryStore()];
    const options = { url, id: 'a', output: z.object({ due: z.date(), cents: z.number().transform(BigInt) }) };
    const finish = { ...FINISH, output: { due: '2030-01-02', cents: 5 } };
    const run = await (await agentThat([[NAME, PAY], finish], { store })).run('Order', options);
    expect(run.output).toEqual({ due: new Date('2030-01-02'), cents: 5n });
    const before = requests.length;

    const later = await agentThat([PAY], { store });
    expect(await later.run('Order', options)).toEqual(run);
    const events = [];
    for await (const event of later.stream('Order', options)) events.push(event);
    expect(events.at(-1)).toMatchObject({ type: 'run:end', run });
    expect([requests.length, orders.length]).toEqual([before, 1]);
    await expect(later.run('Refund', options)).rejects.toThrow('already has a run "a", for the goal "Order"');
    await expect(later.run('Order', { ...options, variables: { n: 2 } })).rejects.toThrow('other variables');
  });

  it('is done once when two agents run it at the same time', async () => {
    const [{ url, orders }, dir] = await Promise.all([shop(), folder()]);
    const agents = await Promise.all([1, 2].map(() => agentThat([[NAME, PAY]], { store: fileStore(dir) })));
    const [one, other] = await Promise.all(agents.map((agent) => agent.run('Order', { url, id: 'a' })));
    expect(one).toEqual(other);
    expect([one?.status, orders.length]).toEqual(['succeeded', 1]);
  });

  it('is waited for while another machine holds it, until the limit', async () => {
    const store = memoryStore();
    await store.set('lease/a', { version: 1, token: 't', host: 'elsewhere', pid: 1, until: Date.now() + 3_600_000 });
    const run = await (await agentThat([], { store })).run('Order', { id: 'a', limits: { timeoutMs: 50 } });
    expect(run).toMatchObject({ status: 'stopped', error: { kind: 'limit' }, steps: [] });
    expect(await store.keys('')).toEqual(['lease/a']);
  });

  it.each([
    [{ version: 3 }, 'has version 3, and this release reads up to 2. Upgrade'],
    [{ version: 1, id: 'a' }, 'is damaged'],
  ])('whose record is %j is not run, and is left as it is', async (record, message) => {
    const [{ url, requests }, store] = [await shop(), memoryStore()];
    await store.set('run/a', record);
    const agent = await agentThat([PAY], { store });
    const error = { kind: 'store', message: expect.stringContaining(message) };
    expect(await agent.run('Order', { url, id: 'a' })).toMatchObject({ status: 'failed', error });
    await expect(agent.resume('a')).rejects.toMatchObject(error);
    expect([await store.get('run/a'), requests]).toEqual([record, []]);
  });

  it('is started anew when there is no store', async () => {
    const { url, orders } = await shop();
    const agent = await agentThat([PAY, FINISH, PAY]);
    for (const _ of [1, 2]) await agent.run('Order', { url, id: 'a' });
    expect(orders).toHaveLength(2);
  });
});

describe('a store that fills up', () => {
  function fillable(isFull: () => boolean): Store {
    const store = memoryStore();
    const full = () => Promise.reject(new Error('ENOSPC: no space left on device'));
    return { ...store, set: (key, value) => (isFull() ? full() : store.set(key, value)) };
  }
  const FULL = { status: 'failed', error: { kind: 'store', message: expect.stringContaining('no space left') } };

  it('ends the run before an action that it could not write down', async () => {
    const { url, orders } = await shop();
    const agent = await agentThat([NAME, PAY], { store: fillable(() => agent.contexts.length > 1) });
    expect(await agent.run('Order', { url })).toMatchObject({ ...FULL, submitted: 'no', steps: { length: 2 } });
    expect(orders).toEqual([]);
  });

  it('ends the run with the result of an action that was done', async () => {
    const { url, orders } = await shop();
    const store = fillable(() => orders.length > 0);
    const run = await (await agentThat([[NAME, PAY]], { store })).run('Order', { url, id: 'a' });
    expect(run).toMatchObject({ ...FULL, submitted: 'yes', steps: [{ results: [{ ok: true }, { ok: true }] }] });
    expect((await loadRun(store, 'a'))?.submitted).toBe('unknown');
  });

  it('gives the answer of a run that it could not save', async () => {
    const agent = await agentThat([], { store: fillable(() => agent.contexts.length > 0) });
    expect(await agent.run('Look')).toMatchObject({ ...FULL, message: expect.stringContaining('"succeeded": Done.') });
  });
});

it('counts what was sent by an attempt that a retry replaced', async () => {
  const { url, orders } = await shop();
  const run = async (_: unknown, { execute }: { execute(action: typeof PAY): Promise<unknown> }) => {
    if (orders.length) return;
    await execute(PAY);
    throw new Error('lost');
  };
  const actions = [defineAction({ name: 'buy', description: 'buy', schema: z.object({}), run })];
  const agent = await agentThat([{ command: 'buy' }], { actions, hooks: { onFailure: () => 'retry' } });
  const { submitted, steps } = await agent.run('Order', { url });
  expect([submitted, steps[0]?.results[0]?.submitted]).toEqual(['yes', undefined]);
});

it('stores no secret, wherever the site copies it', async () => {
  const copy = `localStorage.pin = JSON.stringify([value]); sessionStorage[value] = 1; localStorage.theme = 'dark';
    document.cookie = 'pin=' + encodeURIComponent(value); location.href = '/next?pin=' + encodeURIComponent(value)`;
  const { url } = await shop({ '/login': `<label>PIN <input onchange="${copy}"></label>`, '/next': 'Welcome' });
  const dir = await folder();
  const secrets = { pin: { value: 'open "sesame"', origins: [url] } };
  const turns = [
    { command: 'type', target: 'PIN', text: '{{pin}}', submit: true },
    { command: 'ask_user', question: 'And now?' },
    { command: 'ask_user', question: 'Sure?' },
  ];
  const agent = await agentThat(turns, { store: fileStore(dir), secrets, checkpoints: { everyStep: true } });
  await agent.run('Log in with open "sesame"', { url: `${url}/login`, id: 'a' });
  await agent.resume('a', 'It is open "sesame"');
  expect(agent.page.url()).toContain('sesame');
  await agent.checkpoints.rollback((await agent.checkpoints.create()).id);
  expect(await agent.page.evaluate('localStorage.pin + document.cookie')).toMatch(/sesame.*sesame/);
  await agent.close();

  const stored = (await Promise.all((await readdir(dir)).map((name) => readFile(path.join(dir, name), 'utf8')))).join();
  expect(stored).toContain('"dark"');
  expect(stored).not.toContain('sesame');
  expect(agent.contexts[0]?.goal).toBe('Log in with {{pin}}');
});

it('lists and deletes runs, and keeps no cookies for one that is over', async () => {
  const [{ url }, store] = [await shop(), memoryStore()];
  const agent = await agentThat([FINISH, { command: 'ask_user', question: 'Why?' }], { store });
  await agent.run('First', { url, id: 'a' });
  await agent.run('Second', { url, id: 'b' });
  await agent.checkpoints.create();
  await store.set('run/c', { version: 9 });
  expect(await listRuns(store)).toMatchObject({
    runs: [
      { id: 'b', status: 'paused', stepCount: 1 },
      { id: 'a', status: 'succeeded' },
    ],
    unreadable: [{ id: 'c', error: { kind: 'store' } }],
  });
  expect(JSON.stringify(await store.get('progress/a'))).not.toContain('visit');
  expect(JSON.stringify(await store.get('progress/b'))).toContain('visit');
  for (const id of ['a', 'b', 'c']) await deleteRun(store, id);
  expect(await store.keys('')).toEqual([]);
});
