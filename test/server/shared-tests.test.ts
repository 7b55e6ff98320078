import { execSync } from 'node:child_process';
import { copyFile, readdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { fileStore } from 'tabwright';
import { expect, it } from 'vitest';
import { folder } from '../store/places.ts';
import { serve } from '../support/server.ts';
import { FINISH, heldReply, modelThat, service, shop } from './service.ts';

it('gives Git a test that running does not change, that has no password, and that runs in another checkout', async () => {
  const received: unknown[] = [];
  const { url } = await serve({
    '/': '<form method="post" action="/in"><label>Key <input type="password" name="key"></label><button>Enter</button></form>',
    '/in': ({ body }) => `<h1>Welcome</h1><!-- ${received.push(body)} -->`,
  });
  const [mine, theirs] = [await folder(), await folder()];
  const signIn = [
    { command: 'type', target: 'Key', text: '{{key}}' },
    { command: 'click', target: 'Enter' },
  ];
  const author = await service({ model: modelThat(signIn, FINISH), store: fileStore(mine) });
  const given = { description: 'Enter with {{key}}', url, variables: { key: 'hunter2-x9' }, expect: ['Welcome'] };
  const { id } = (await author.post('/api/tests/generate', given)).body.test;
  await author.post(`/api/tests/${id}`, { name: 'Door' });
  const file = path.join(mine, `test.${id}.json`);
  const committed = await readFile(file, 'utf8');
  expect(committed).not.toContain('hunter2');
  expect((await author.post('/api/tests/execute', { id })).body.passed).toBe(true);
  expect(await readFile(file, 'utf8')).toBe(committed);
  expect(execSync('git init -q && git add -An', { cwd: mine, encoding: 'utf8' })).toBe(`add 'test.${id}.json'\n`);
  expect((await author.get(`/api/tests/${id}`)).lastResult).toMatchObject({ passed: true });

  await copyFile(file, path.join(theirs, 'test.door.json'));
  const { post, get } = await service({ store: fileStore(theirs) });
  expect((await post('/api/tests/execute-all')).body.results).toMatchObject([
    { testId: 'door', outcome: 'error', details: [expect.stringContaining('--var key=')] },
  ]);
  expect((await post('/api/tests/execute-all', { variables: { key: 'other-key' } })).body.passed).toBe(true);
  expect((await get('/api/tests/door')).lastResult).toMatchObject({ passed: true });
  expect(received).toEqual(['key=hunter2-x9', 'key=hunter2-x9', 'key=other-key']);

  // A colleague's new recording is pulled. Neither the old result nor the old run speaks for it.
  const pulled = JSON.parse(committed);
  const recording = { ...pulled.recording, recordedAt: '2030-01-01T00:00:00.000Z' };
  await writeFile(file, `\ufeff${JSON.stringify({ ...pulled, recording, code: '// Theirs' })}\r\n`);
  const { body: renamed } = await author.post(`/api/tests/${id}`, { name: 'Gate' });
  expect([renamed.lastResult, renamed.code]).toEqual([undefined, expect.stringContaining('// Theirs')]);
});

it('runs, edits and deletes a test under whatever name its file has been given', async () => {
  const [{ url }, dir] = [await shop(), await folder()];
  const api = await service({ model: modelThat(...Array(5).fill(FINISH)), store: fileStore(dir) });
  const { id } = (await api.post('/api/tests/generate', { description: 'A lamp is shown', url })).body.test;
  for (const name of ['test.Add to cart (1).json', 'Test.größe_1.JSON'])
    await copyFile(path.join(dir, `test.${id}.json`), path.join(dir, name));
  const { results } = (await api.post('/api/tests/execute-all')).body;
  expect(Object.fromEntries(results.map(({ testId, outcome }) => [testId, outcome]))).toEqual({
    [id]: 'passed',
    'Add to cart (1)': 'passed',
    'Test.größe_1.JSON': 'passed',
  });

  await api.post('/api/tests/Add%20to%20cart%20(1)', { name: 'Lamp' });
  expect(await readFile(path.join(dir, 'test.Add to cart (1).json'), 'utf8')).toContain('"name": "Lamp"');
  await api.send('/api/tests/Add%20to%20cart%20(1)', { method: 'DELETE' });
  expect((await readdir(dir)).filter((name) => /^test\./i.test(name))).toHaveLength(2);
});

it('does not credit a test with the result of a run that began before it was edited', async () => {
  const [{ url }, held] = [await shop(), heldReply()];
  const { post, get } = await service({ model: modelThat(FINISH, held.reply) });
  const { id } = (await post('/api/tests/generate', { description: 'A lamp is shown', url })).body.test;
  const running = post('/api/tests/execute', { id });
  await held.asked;
  await post(`/api/tests/${id}`, { expect: ['A sofa'] });
  held.give(FINISH);
  expect((await running).body.passed).toBe(true);
  expect((await get(`/api/tests/${id}`)).lastResult).toBeUndefined();
});
