import { readdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { fileStore, memoryStore } from 'tabwright';
import { expect, it } from 'vitest';
import { folder } from '../store/places.ts';
import { newPage } from '../support/browser.ts';
import { FINISH, heldReply, modelThat, NAME, PAY, service, shop } from './service.ts';

it('makes a test by running it, and runs it again with no model until the site breaks', async () => {
  const [{ url, orders, state }, store] = [await shop(), memoryStore()];
  const author = await service({ model: modelThat([{ ...NAME, text: '{{name}}' }, PAY], FINISH), store });
  const description = 'Pay as {{name}}, and be thanked';
  const { body } = await author.post('/api/tests/generate', {
    description,
    url,
    variables: { name: 'Ada' },
    expect: ['Thank you'],
  });
  expect(body.test.code).toMatch(/@playwright\/test.*'Pay'.*Thank you/s);
  const { id } = body.test;

  const { post, get, send } = await service({ store });
  const again = await post('/api/tests/execute', { id, variables: { name: 'Grace' } });
  expect(again.body).toMatchObject({ passed: true, run: { usage: { calls: 0 } } });
  expect(orders).toEqual(['Ada', 'Grace']);
  expect((await post('/api/tests/execute', { id, variables: { nam: 'x' } })).body.error.message).toContain(
    'no variable "nam"',
  );

  state.thanks = 'Card declined';
  const { body: broken } = await post('/api/tests/execute', { id });
  expect(broken).toMatchObject({ passed: false, run: { message: expect.stringMatching(/thank you/i) } });
  expect((await get(`/api/runs/${broken.run.id}`)).status).toBe('failed');

  await store.set('test/damaged', { version: 1 });
  expect(await get('/api/tests/list')).toMatchObject({
    tests: [{ id, lastResult: { passed: false } }],
    unreadable: [{ id: 'damaged' }],
  });
  for (const each of [id, 'damaged']) await send(`/api/tests/${each}`, { method: 'DELETE' });
  expect(await get('/api/tests/list')).toEqual({ tests: [], unreadable: [] });
});

it('saves no test when the model claims what the page does not show', async () => {
  const { url } = await shop();
  const { post, get } = await service({ model: modelThat(NAME, FINISH, FINISH, FINISH) });
  const { status, body } = await post('/api/tests/generate', { description: 'Pay', url, expect: ['Thank you'] });
  expect([status, body.run.status]).toEqual([422, 'failed']);
  expect(body.error.message).toContain('Expected "Thank you"');
  expect((await get('/api/tests/list')).tests).toEqual([]);
});

it('has a model judge anew a test that only looks', async () => {
  const { url } = await shop();
  const { post } = await service({ model: modelThat(FINISH, { ...FINISH, status: 'failed', message: 'No lamp.' }) });
  await post('/api/browser/navigate', { url });
  const { test } = (await post('/api/tests/generate', { description: 'A lamp is shown' })).body;
  expect(test.url).toBe(`${url}/`);
  expect(test.needsModel).toContain('nothing but look');
  expect((await post('/api/tests/execute', { id: test.id })).body).toMatchObject({
    passed: false,
    run: { message: 'No lamp.' },
  });
});

it('runs all tests in turn, counts none that was stopped, and gives JUnit XML whatever they are called', async () => {
  const [{ url }, held, store] = [await shop(), heldReply(), memoryStore()];
  const { post, get, send } = await service({
    model: modelThat(FINISH, FINISH, FINISH, held.reply),
    store,
    maxRuns: 1,
  });
  expect((await post('/api/tests/execute-all')).status).toBe(400);
  const name = '<a href="x"> & ]]> \u001b[31m 🪔';
  for (const test of [{ name, expect: ['walnut'] }, { name: 'Judged' }, { name: 'Last', expect: ['Checkout'] }])
    await post('/api/tests/generate', { description: 'A lamp is shown', url, ...test });
  await store.set('test/damaged', { version: 1 });

  const all = post('/api/tests/execute-all');
  await held.asked;
  expect((await post('/api/tests/execute-all')).status).toBe(409);
  await post('/api/tests/stop');
  expect((await all).body.passed).toBe(false);
  const { tests } = await get('/api/tests/list');
  expect(tests.map(({ lastResult }) => lastResult?.passed)).toEqual([undefined, undefined, true]);

  const cases = await (await newPage()).evaluate(
    (xml) =>
      [...new DOMParser().parseFromString(xml, 'text/xml').querySelectorAll('testsuite > testcase, parsererror')].map(
        (each) => [each.getAttribute('name'), each.firstElementChild?.tagName],
      ),
    await (await send('/api/tests/junit')).text(),
  );
  expect(cases).toEqual([
    ['damaged', 'error'],
    [name.replace('\u001b', '\ufffd'), 'system-out'],
    ['Judged', 'skipped'],
    ['Last', 'skipped'],
  ]);
});

it('opens the tests and the waiting question that version 1 stored', async () => {
  const [{ url, orders }, dir] = [await shop(), await folder()];
  const samples = path.join(import.meta.dirname, '../formats/v1-service');
  for (const file of await readdir(samples)) {
    const json = await readFile(path.join(samples, file), 'utf8');
    await writeFile(path.join(dir, file), json.replace(/http:\/\/127\.0\.0\.1:\d+/g, url));
  }
  const { post, get } = await service({ model: modelThat(FINISH), store: fileStore(dir) });
  const { tests, unreadable } = await get('/api/tests/list');
  expect([tests.map(({ needsModel }) => needsModel), unreadable]).toEqual([[undefined, undefined], []]);
  expect((await post('/api/tests/execute-all')).body).toMatchObject({ passed: true });
  expect(orders).toEqual(['Ada']);
  const { id } = tests[1];
  expect((await get(`/api/tests/${id}/runs`)).runs).toHaveLength(2);
  expect((await post(`/api/tests/${id}`, { name: 'Renamed' })).body.code).toMatch(/test\('Renamed'.*Thank you/s);
  expect((await post('/api/chat', { message: 'Ada' })).body.run).toMatchObject({
    goal: 'Order a lamp',
    status: 'succeeded',
  });
});
