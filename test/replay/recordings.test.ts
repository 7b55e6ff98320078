import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fileStore, Recordings, runRecording } from 'tabwright';
import { expect, onTestFinished, test } from 'vitest';
import { click, FINISH, table, workshop } from './support.ts';

const SAVE = `<button onclick="send('save')">Save</button>`;
const DAY_MS = 86_400_000;

async function saved(goal = 'Save it') {
  const shop = await workshop(SAVE);
  await shop.run(goal, [click('Save'), FINISH]);
  const recordings = new Recordings(shop.store);
  const [{ id }] = (await recordings.list()).recordings;
  /** Rewrites the stored recording, as if time had passed. */
  const amend = async (changes: object) => recordings.add({ ...(await recordings.get(id)), ...changes });
  return { ...shop, recordings, id, amend };
}

test('a recording can be named, listed, run directly and deleted', async () => {
  const { app, page, store, run } = await workshop(table('Ash', 'Birch', 'Elm'));
  await run('Remove {{tree}}', [click('Remove', 'Ash'), FINISH], { variables: { tree: 'Ash' } });
  const recordings = new Recordings(store);
  await recordings.name((await recordings.list()).recordings[0].id, 'fell');

  await runRecording('fell', { page, store, replay: 'read-write', variables: { tree: 'Birch' } });
  const json = JSON.parse(JSON.stringify(await recordings.get('fell')));
  expect((await runRecording(json, { page, variables: { tree: 'Elm' } })).status).toBe('succeeded');
  expect(app.done).toEqual(['remove Ash', 'remove Birch', 'remove Elm']);
  expect((await recordings.list()).recordings).toMatchObject([
    { name: 'fell', variables: ['tree'], stepCount: 1, uses: 1, successRate: 1 },
  ]);

  await expect(runRecording('fell', { page, store })).rejects.toThrow('{{tree}} has no value');
  await expect(runRecording('fel', { page, store })).rejects.toThrow('Did you mean "fell"?');
  await recordings.delete('fell');
  expect(await store.keys('recording')).toEqual([]);
});

test('its file is laid out for reading, and a replay leaves it as it is', async () => {
  const dir = await mkdtemp(path.join(tmpdir(), 'tabwright-recordings-'));
  onTestFinished(() => rm(dir, { recursive: true }));
  const { run } = await workshop(SAVE);
  const agent = { store: fileStore(dir) };
  await run('Save it', [click('Save'), FINISH], { agent });
  const [name] = (await readdir(dir)).filter((each) => each.startsWith('recording.save-it-'));
  const text = await readFile(path.join(dir, name), 'utf8');
  expect(text).toContain('\n  "goal": "Save it",\n');
  expect((await run('Save it', undefined, { agent })).done).toEqual(['save']);
  expect(await readFile(path.join(dir, name), 'utf8')).toBe(text);
});

test('one that keeps failing is dropped, unless it has a name', async () => {
  const { app, run, recordings, id, amend } = await saved();
  const original = await recordings.get(id);
  const options = { agent: { recordings: { maxFailures: 2 } } };
  app.html = SAVE + SAVE;
  await amend({ name: 'keep' });
  await run('Save it', undefined, options);
  await run('Save it', undefined, options);
  expect((await recordings.list()).recordings).toMatchObject([{ uses: 2, successRate: 0 }]);
  await recordings.add(original);
  expect((await run('Save it', undefined, options)).outcomes).toEqual(['hit', 'diverged', 'dropped']);
  expect((await recordings.list()).recordings).toEqual([]);
});

test('one that has not worked for long expires', async () => {
  const { run, amend } = await saved();
  await amend({ recordedAt: new Date(Date.now() - 91 * DAY_MS).toISOString() });
  expect(await run('Save it')).toMatchObject({ outcomes: ['dropped', 'miss'], done: [] });
});

test('a full store drops the one that worked longest ago', async () => {
  const { run, recordings } = await saved('First');
  await run('Second', [click('Save'), FINISH], { agent: { recordings: { maxCount: 1 } } });
  expect((await recordings.list()).recordings).toMatchObject([{ goal: 'Second' }]);
});

test('a damaged one ends the run with its cause, and is left in place', async () => {
  const { run, store, recordings, id } = await saved();
  await store.set(`recording/${id}`, { version: 1, steps: 'none' });
  expect(await run('Save it', [])).toMatchObject({ error: { kind: 'store' }, done: [] });
  expect((await recordings.list()).unreadable).toMatchObject([{ id, error: { kind: 'store' } }]);
});
