import { execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, readdir, readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import path from 'node:path';
import Keyv from 'keyv';
import { createAgent, fileStore, listRuns, memoryStore } from 'tabwright';
import { describe, expect, it, onTestFinished } from 'vitest';
import { toStore } from '../../src/store/to-store.ts';
import { bundle, folder, redis } from './places.ts';

/** The least that Keyv accepts as an adapter: it cannot list its keys. */
function bareAdapter(overrides = {}) {
  const map = new Map();
  return {
    get: async (key: string) => map.get(key),
    set: async (key: string, value: unknown) => void map.set(key, value),
    delete: async (key: string) => map.delete(key),
    clear: async () => map.clear(),
    ...overrides,
  };
}

describe.each([
  ['memoryStore', async () => memoryStore()],
  ['fileStore', async () => fileStore(path.join(await folder(), 'not', 'there', 'yet'))],
  ['Keyv in memory', async () => new Keyv()],
  ['Keyv that cannot list', async () => new Keyv(bareAdapter())],
  ['Keyv on Redis', async () => (await redis()).keyv],
])('%s', (_, make) => {
  it('keeps, lists and deletes JSON under any key', async () => {
    const store = toStore(await make());
    expect(await store.keys('')).toEqual([]);
    expect(await store.get('run/none')).toBeUndefined();
    const keys = ['a', 'A', '../../up', 'a:b*?', 'a.json', '_0041', '注文 😀', 'x'.repeat(500)].map(
      (id) => `run/${id}`,
    );
    await Promise.all(keys.map((key) => store.set(key, { key, text: ':base64:x', list: [1, null], gone: undefined })));
    await store.set('other/a', { replaced: false });
    await store.set('other/a', { replaced: true });

    for (const key of keys) expect(await store.get(key)).toStrictEqual({ key, text: ':base64:x', list: [1, null] });
    expect((await store.keys('run/')).sort()).toEqual(keys.toSorted());
    for (const key of [...keys, 'run/none']) await store.delete(key);
    expect(await store.keys('run/')).toEqual([]);
    expect(await store.get('other/a')).toEqual({ replaced: true });
  });
});

describe('fileStore', () => {
  it('keeps its files inside its folder, for their owner alone', async () => {
    const parent = await folder();
    const dir = path.join(parent, 'store');
    await fileStore(dir).set('../run/../x', {});
    const file = (await readdir(dir)).find((name) => name.endsWith('.json')) ?? '';
    expect(await readdir(parent)).toEqual(['store']);
    expect((await stat(dir)).mode & 0o777).toBe(0o700);
    expect((await stat(path.join(dir, file))).mode & 0o777).toBe(0o600);
  });

  it('never shows half a record while other processes write it, or when they are killed', async () => {
    const [dir, program] = await Promise.all([folder(), bundle(new URL('writer.ts', import.meta.url))]);
    const writers = ['a', 'b'].map((letter) => spawn(process.execPath, [program, dir, letter]));
    const kill = () => writers.map((writer) => writer.kill('SIGKILL'));
    onTestFinished(() => void kill());
    const store = fileStore(dir);
    const read = async () => ((await store.get('shared')) as { text: string } | undefined)?.text;
    const isWhole = (text = '') => text === text.charAt(0).repeat(300_000);

    for (let changes = 0, last: string | undefined; changes < 10; ) {
      const text = await read();
      expect(isWhole(text)).toBe(true);
      if (text !== last) changes++;
      last = text;
    }
    kill();
    await Promise.all(writers.map((writer) => once(writer, 'exit')));
    expect(await read()).toMatch(/^(a{300000}|b{300000})$/);
    expect(await store.keys('')).toEqual(['shared']);
  });

  it('names a damaged file, does not quote it, and leaves it in place', async () => {
    const dir = await folder();
    const file = path.join(dir, 'run.a.json');
    await writeFile(file, 'cookie=private');
    await expect(fileStore(dir).get('run/a')).rejects.toMatchObject({
      kind: 'store',
      message: `${file} is damaged: it is not JSON. It was left as it is; mend or delete it.`,
    });
    expect(await readFile(file, 'utf8')).toBe('cookie=private');
  });

  it('clears away what a dead writer left, and nothing else', async () => {
    const dir = await folder();
    const [old, recent] = [`${crypto.randomUUID()}.partial`, `${crypto.randomUUID()}.partial`];
    for (const name of [old, recent, 'Notes.txt']) await writeFile(path.join(dir, name), '');
    for (const name of [old, 'Notes.txt']) await utimes(path.join(dir, name), 0, 0);
    await fileStore(dir).set('a', 1);
    expect((await readdir(dir)).sort()).toEqual([recent, '.gitignore', 'Notes.txt', 'a.json'].sort());
  });

  it("shows Git its recordings and tests, and the user's own files, and nothing else", async () => {
    const dir = await folder();
    const added = () =>
      execSync('git init -q && git add -An', { cwd: dir, encoding: 'utf8' }).match(/(?<=').*(?=')/g) ?? [];
    const [store, long] = [fileStore(dir), 'x'.repeat(500)];
    for (const key of ['recording/a', 'recording-tally/a', 'progress/a', `progress/${long}`, 'amendment/0/progress/a'])
      await store.set(key, {});
    for (const key of ['test/a', 'test-notes/a', 'test-source/a']) await store.set(key, {});
    await writeFile(path.join(dir, `${crypto.randomUUID()}.partial`), '');
    expect(added()).toEqual(['recording.a.json', 'test.a.json']);

    await rm(path.join(dir, '.gitignore'));
    for (const name of ['notes.txt', 'private.txt']) await writeFile(path.join(dir, name), '');
    await writeFile(path.join(dir, '.gitignore'), 'private.txt');
    await store.set('progress/b', {});
    expect(added()).toEqual(['.gitignore', 'notes.txt', 'recording.a.json', 'test.a.json']);
  });

  it('hides a folder of version 1 from Git as soon as it reads it', async () => {
    const dir = await folder();
    const filter = (name: string) => /v1([\\/][^\\/]+\.json)?[\\/]?$/.test(name);
    await cp(new URL('../formats/v1', import.meta.url), dir, { recursive: true, filter });
    expect((await listRuns(fileStore(dir))).runs).toHaveLength(2);
    expect(execSync('git init -q && git add -An', { cwd: dir, encoding: 'utf8' })).toMatch(/^add 'recording\..*\n$/);
  });

  it('says why it cannot write', async () => {
    const file = path.join(await folder(), 'a-file');
    await writeFile(file, '');
    await expect(fileStore(file).set('run/a', {})).rejects.toThrow(/could not write "run\/a" \(EEXIST.*a-file/);
  });
});

describe('Keyv', () => {
  it('reports a write that Redis refuses', async () => {
    const { keyv, adapter } = await redis();
    await (await adapter.getClient()).configSet('maxmemory', '1');
    await expect(toStore(keyv).set('run/a', {})).rejects.toThrow(/could not write "run\/a" \(OOM/);
  });

  it('reports a Redis that has gone, and does not take that for a missing record', async () => {
    const { keyv, server } = await redis();
    const store = toStore(keyv);
    await store.set('run/a', {});
    server.kill('SIGKILL');
    await once(server, 'exit');
    await expect(store.get('run/a')).rejects.toMatchObject({ kind: 'store' });
  });

  it('reports a read that its adapter fails', async () => {
    const keyv = new Keyv(bareAdapter({ get: () => Promise.reject(new Error('database is locked')) }));
    await expect(toStore(keyv).get('run/a')).rejects.toThrow('database is locked');
  });
});

it('refuses what is not a store', () => {
  const planner = { decide: async () => ({ actions: [] }) };
  for (const store of ['./runs', new Map(), {}])
    expect(() => createAgent({ planner, store: store as never })).toThrow(/store: expected fileStore\(dir\)/);
  expect(() => fileStore('')).toThrow('needs a folder');
});
