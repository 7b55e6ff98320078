import { memoryStore } from 'tabwright';
import { expect, it } from 'vitest';
import { FINISH, modelThat, NAME, PAY, service, shop } from './service.ts';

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
