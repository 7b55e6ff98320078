// The files in v1 were written by real runs, through fileStore. They must always open, so they are never made anew.
import { cp } from 'node:fs/promises';
import path from 'node:path';
import { createAgent, fileStore, listRuns, loadRun, Recordings, runRecording, toPlaywrightTest } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { expect, test } from 'vitest';
import { folder } from '../store/places.ts';
import { shop } from './shop.ts';

async function stored() {
  const dir = await folder();
  await cp(path.join(import.meta.dirname, 'v1'), dir, { recursive: true });
  return fileStore(dir);
}

test('a version 1 run is listed, loaded and exported', async () => {
  const store = await stored();
  expect(await listRuns(store)).toMatchObject({ runs: [{ id: 'paused' }, { id: 'done' }], unreadable: [] });
  const run = await loadRun(store, 'done');
  expect(run).toMatchObject({ status: 'succeeded', submitted: 'yes', variables: { name: 'Ada' } });
  expect(run.version).toBe(2);
  expect(run.steps[2].observation.lines).toEqual([
    { cells: [[{ level: 1, text: 'Your order' }]] },
    { cells: [[{ id: 'e2', role: 'textbox', name: 'Name', value: 'Ada' }]] },
    { cells: [[{ id: 'e3', role: 'textbox', name: 'PIN', value: '{{pin}}', states: ['password', 'filled'] }]] },
    { cells: [[{ id: 'e4', role: 'button', name: 'Pay' }]] },
  ]);
  expect(toPlaywrightTest(run)).toContain("getByRole('button', { name: named('Pay') }).click()");
});

test('a version 1 run that was paused is resumed', async () => {
  const { page, secrets, orders } = await shop();
  const model = scriptedModel([{ command: 'finish', status: 'succeeded', message: 'Paid.' }]);
  await using agent = createAgent({ store: await stored(), page, secrets, model });
  expect((await agent.resume('paused', 'allow')).status).toBe('succeeded');
  expect(orders).toEqual(['name=Bo&pin=904417']);
});

test('what a version 1 run had sent is not sent again', async () => {
  const [{ page, secrets, orders }, store] = [await shop(), await stored()];
  const done = await loadRun(store, 'done');
  await store.set('run/done', { ...done, status: 'stopped', error: { kind: 'interrupted', message: '' } });
  const model = scriptedModel([
    { command: 'navigate', url: 'http://shop.example/checkout' },
    [
      { command: 'type', target: 'Name', text: '{{name}}' },
      { command: 'type', target: 'PIN', text: '{{pin}}' },
      { command: 'click', target: 'Pay' },
    ],
    { command: 'finish', status: 'failed' },
  ]);
  await using agent = createAgent({ store, page, secrets, model });
  expect((await agent.resume('done')).steps.at(-2)?.results.at(-1)?.message).toContain('was sent earlier');
  // The page that it had ended on is asked for again, with GET.
  expect(orders.filter(Boolean)).toEqual([]);
});

test('a version 1 recording is replayed', async () => {
  const { page, secrets, orders } = await shop();
  const recording = await new Recordings(await stored()).get('order');
  expect((await runRecording(recording, { page, secrets, variables: { name: 'Cy' } })).status).toBe('succeeded');
  expect(orders).toEqual(['name=Cy&pin=904417']);
});

test('a version 1 checkpoint is rolled back to', async () => {
  const { page, secrets } = await shop();
  await using agent = createAgent({ store: await stored(), page, secrets, model: scriptedModel([]) });
  const [checkpoint] = await agent.checkpoints.list('paused');
  expect(checkpoint.version).toBe(2);
  expect(checkpoint.history[0].observation.lines).toHaveLength(2);
  await agent.checkpoints.rollback(checkpoint);
  expect(await page.getByLabel('Name').inputValue()).toBe('Bo');
  expect(await page.evaluate('[document.cookie, localStorage.basket, sessionStorage.stage]')).toEqual([
    'visit=1',
    'lamp',
    'checkout',
  ]);
});
