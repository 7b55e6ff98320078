import { cp } from 'node:fs/promises';
import { fileStore, listRuns, loadRun, memoryStore, pruneStore } from 'tabwright';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { workplace } from '../cli/support.ts';
import { agentThat, FINISH, NAME, PAY, shop } from '../resume/shop.ts';

it('removes old runs and their cookies, and never lets an id send twice', async () => {
  const [{ url, orders }, store] = [await shop(), memoryStore()];
  const ask = { command: 'ask_user', question: 'Which?' };
  const during: string[][] = [];
  const pruneNow = async () => {
    const { deleted, reduced } = await pruneStore(store, { olderThanDays: 0, paused: true, forget: true });
    during.push([...deleted, ...reduced]);
    return FINISH;
  };
  const turns = [pruneNow, [NAME, PAY], { ...FINISH, output: 7 }, [NAME, PAY], ask];
  const agent = await agentThat(turns, { store, checkpoints: { everyStep: true } });
  const paying = { url, id: 'paid', output: z.number() };
  await agent.run('Look', { url, id: 'looked' });
  await agent.run('Pay', paying);
  await agent.run('Pay', { url, id: 'cut', limits: { maxSteps: 1 } });
  await agent.run('Ask', { url, id: 'asking' });
  await store.set('run/newer', { version: 9 });
  await store.set('recording/a', {});
  await store.set('report/a', { createdAt: '2001-01-01T00:00:00Z' });
  await store.set('progress/of-no-run', { cookie: 'visit' });
  expect(during).toEqual([[]]);

  const before = await store.keys('');
  const plan = await pruneStore(store, { olderThanDays: 0, dryRun: true });
  expect(await store.keys('')).toEqual(before);
  expect(await pruneStore(store, { olderThanDays: 1 })).toMatchObject({ deleted: [], reduced: [], otherRecords: 1 });
  const result = await pruneStore(store, { olderThanDays: 0 });
  expect(result).toMatchObject({ deleted: ['looked'], reduced: ['paid', 'cut'], unreadable: [{ id: 'newer' }] });
  expect(plan).toEqual({ ...result, otherRecords: result.otherRecords + 1 });
  expect(await agent.checkpoints.list('asking')).toHaveLength(1);

  const later = await agentThat([[NAME, PAY]], { store });
  expect(await later.run('Pay', paying)).toMatchObject({ status: 'succeeded', output: 7, pruned: true, steps: [] });
  expect(await later.resume('cut')).toMatchObject({ status: 'stopped', submitted: 'yes', pruned: true });
  expect(orders).toHaveLength(2);

  await pruneStore(store, { olderThanDays: 0, paused: true });
  expect((await store.keys('')).sort()).toEqual(['recording/a', 'run/cut', 'run/newer', 'run/paid']);
  await pruneStore(store, { olderThanDays: 0, forget: true });
  expect((await store.keys('')).sort()).toEqual(['recording/a', 'run/newer']);
  await expect(pruneStore(store, { days: 3 } as never)).rejects.toThrow('olderThanDays: expected a number of days');
});

it('is a command, which prunes a store of version 1', async () => {
  const { tabwright, at } = workplace();
  await cp(new URL('../formats/v1', import.meta.url), at('store'), { recursive: true });
  const prune = (...flags: string[]) => tabwright(['prune', '--store', 'store', ...flags]);
  expect(await prune()).toMatchObject({ code: 2, stderr: expect.stringContaining('--older-than-days 30') });
  expect(await prune('--older-than-days', '0')).toMatchObject({
    code: 0,
    stdout: 'Deleted 0 runs and 0 other records, and kept only the outcome of 1 run that sent something.\n',
  });
  const store = fileStore(at('store'));
  expect(await loadRun(store, 'done')).toMatchObject({ status: 'succeeded', pruned: true });
  expect((await listRuns(store)).runs).toMatchObject([{ status: 'paused' }, { stepCount: 0 }]);
});
