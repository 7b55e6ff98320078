import { fileStore, loadRun, memoryStore } from 'tabwright';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { folder } from '../store/places.ts';
import { sharedBrowser } from '../support/browser.ts';
import { serve } from '../support/server.ts';
import { ASK, eventsUntil, FINISH, heldReply, modelThat, NAME, PAY, service, shop } from './service.ts';

it('carries out a message, follows up on it, and keeps history, metrics and reports over a restart', async () => {
  const [{ url, orders }, dir] = await Promise.all([shop(), folder()]);
  const model = modelThat([NAME, PAY], FINISH, { ...FINISH, status: 'failed', message: 'No refunds.' }, FINISH);
  const first = await service({ model, store: fileStore(dir) });
  const { body } = await first.post('/api/chat', { message: 'Order a lamp', url });
  expect(body).toMatchObject({ reply: 'Ordered.', run: { status: 'succeeded', submitted: 'yes', stepCount: 2 } });
  expect(orders).toEqual(['Ada']);
  await first.post('/api/chat', { message: 'Now undo it' });
  expect(model.requests[2]?.text).toContain('Order a lamp');
  const { body: report } = await first.post('/api/reports/generate', { runId: body.run.id });
  expect(await (await first.send('/api/metrics/prometheus')).text()).toContain(
    'model_tokens_total{model="scripted",type="input"} 2700',
  );
  await first.close();

  const { get, post, send } = await service({ model, store: fileStore(dir) });
  const texts = (await get('/api/chat/history')).messages.map(({ text }: { text: string }) => text);
  expect(texts).toEqual(['Order a lamp', 'Ordered.', 'Now undo it', 'No refunds.']);
  expect(await get('/api/metrics')).toMatchObject({ runs: 2, successRate: 0.5, costUsd: expect.closeTo(0.03) });
  expect((await get('/api/reports/list')).reports).toEqual([report]);
  expect(await (await send(report.path)).text()).toMatch(/Order a lamp.*data:image\/jpeg/s);

  // Every reply has the shape that the OpenAPI document gives it.
  const { paths } = await get('/openapi.json');
  for (const path of [
    '/api/chat/history',
    '/api/chat/status',
    '/api/metrics',
    '/api/runs',
    '/api/runs/{id}',
    '/api/reports/list',
    '/api/tests/list',
  ]) {
    const { schema } = paths[path].get.responses[200].content['application/json'];
    z.fromJSONSchema(schema).parse(await get(path.replace('{id}', body.run.id)));
  }

  await post('/api/metrics/reset');
  await post('/api/chat/clear');
  expect(await get('/api/metrics')).toMatchObject({ runs: 0, successRate: null, series: [] });
  expect((await get('/api/chat/history')).messages).toEqual([]);
  expect((await get('/api/runs')).total).toBe(2);
});

it('forgets earlier messages once it is cleared, and gives typed output', async () => {
  const model = modelThat(FINISH, { ...FINISH, output: { price: 20 } });
  const { post } = await service({ model });
  await post('/api/chat', { message: 'Order a lamp' });
  await post('/api/chat/clear');
  const output = { type: 'object', properties: { price: { type: 'number' } }, required: ['price'] };
  expect((await post('/api/chat', { message: 'Read the price', output })).body.run.output).toEqual({ price: 20 });
  expect(model.requests[1]?.text).not.toContain('Order a lamp');
});

it('streams a whole run to one who joins late, with screenshots and without secrets', async () => {
  const { url, orders } = await shop();
  const held = heldReply();
  const model = modelThat([{ ...NAME, text: '{{who}}' }], held.reply, FINISH);
  const { post, send, get } = await service({ model, secrets: { who: { value: 'hunter-42', origins: [url] } } });
  const { status, body } = await post('/api/chat', { message: 'Order', url, wait: false });
  expect(status).toBe(202);
  await held.asked;
  expect((await get('/api/runs')).runs).toMatchObject([{ id: body.runId, status: 'running' }]);
  expect((await get('/api/browser/state')).title).toBe('Checkout');
  const stream = await send('/api/chat/events');
  held.give(PAY);

  const events = await eventsUntil(stream, 'run:end');
  expect(events.slice(0, 2)).toMatchObject([{ status: { runs: [{ id: body.runId }] } }, { type: 'run:start' }]);
  expect(events.filter(({ type }) => type === 'screenshot')).toHaveLength(3);
  expect(orders).toEqual(['hunter-42']);
  expect(JSON.stringify(events)).not.toContain('hunter-42');
  expect(model.requests.flatMap(({ messages }) => messages.flatMap(({ content }) => content))).not.toContainEqual(
    expect.objectContaining({ type: 'image' }),
  );
});

it('holds a risky action until it is allowed, whatever the message asks for', async () => {
  const { url, orders } = await shop();
  const { post, approval } = await service({ model: modelThat([NAME, PAY], PAY, FINISH), confirm: 'risky' });
  const chat = post('/api/chat', { message: 'Order', url, confirm: 'never' });
  const first = await approval();
  expect(first).toMatchObject({ risk: 'pay', element: { name: 'Pay' } });
  expect((await post(`/api/chat/approvals/${first.id}`, { answer: { command: 'clik' } })).status).toBe(400);
  await post(`/api/chat/approvals/${first.id}`, { answer: 'deny' });

  const second = await approval();
  expect((await post(`/api/chat/approvals/${first.id}`, { answer: 'allow' })).status).toBe(404);
  expect(orders).toEqual([]);
  await post(`/api/chat/approvals/${second.id}`, { answer: 'allow' });
  expect((await chat).body.run.status).toBe('succeeded');
  expect(orders).toEqual(['Ada']);
});

it("asks its callers about what the host's policy puts off", async () => {
  const { url, orders } = await shop();
  const policy = { confirm: () => 'defer' as const, confirmWhen: 'risky' as const };
  const { post, approval } = await service({ model: modelThat([NAME, PAY], FINISH), policy });
  const chat = post('/api/chat', { message: 'Order', url });
  await post(`/api/chat/approvals/${(await approval()).id}`, { answer: 'allow' });
  expect((await chat).body.run.status).toBe('succeeded');
  expect(orders).toEqual(['Ada']);
});

it.each([
  ['asked', { confirm: 'risky' as const }],
  ['put off', { policy: { confirm: () => 'defer' as const, confirmWhen: 'risky' as const } }],
])('tells the model the row that a person chose in place of one that was %s', async (_, options) => {
  const row = (name: string) =>
    `<tr><td>${name}<td><form method="post" action="/${name}"><button>Delete</button></form>`;
  const { url, requests } = await serve({ '/': `<table>${row('Ada')}${row('Grace')}</table>`, '*': 'Deleted' });
  const remove = (near: string) => ({ command: 'click', target: { name: 'Delete', near } });
  const model = modelThat(remove('Ada'), FINISH);
  const { post, approval } = await service({ model, ...options });
  const chat = post('/api/chat', { message: 'Delete a customer', url });
  await post(`/api/chat/approvals/${(await approval()).id}`, { answer: remove('Grace') });
  await chat;
  expect(requests.filter(({ method }) => method === 'POST')).toMatchObject([{ url: '/Grace' }]);
  expect(model.requests[1]?.text).toContain('changed the action, which is now in the row "Grace');
});

it('leaves no run paused that is stopped, cleared or replaced while it waits', async () => {
  const { url } = await shop();
  const policy = { confirm: () => 'defer' as const, confirmWhen: 'risky' as const };
  const { post, get, approval } = await service({ model: modelThat(ASK, ASK, PAY), policy });
  await post('/api/chat', { message: 'Cleared', url });
  await post('/api/chat/clear');
  await post('/api/chat', { message: 'Replaced', url });
  const chat = post('/api/chat', { message: 'Stopped', url });
  await approval();
  await post('/api/chat/stop');
  expect((await chat).body.run.status).toBe('stopped');
  expect(await get('/api/metrics')).toMatchObject({ runs: 3, stopped: 3, unfinished: 0 });
});

it("takes the next message as the answer to the agent's question", async () => {
  const model = modelThat({ command: 'ask_user', question: 'Which colour?' }, FINISH);
  const { post } = await service({ model });
  const { body } = await post('/api/chat', { message: 'Order' });
  expect(body).toMatchObject({ reply: 'Which colour?', run: { status: 'paused' } });
  expect((await post('/api/chat', { message: 'Green' })).body.run).toMatchObject({
    id: body.run.id,
    status: 'succeeded',
  });
  expect(model.requests[1]?.text).toContain('Green');
});

it('limits what runs at once, and frees the place of a run that is stopped', async () => {
  const held = heldReply();
  const { post } = await service({ model: modelThat(held.reply, FINISH), maxRuns: 1 });
  const chat = post('/api/chat', { message: 'Order' });
  await held.asked;
  expect((await post('/api/chat', { message: 'Another' })).status).toBe(409);
  expect((await post('/api/browser/click', { target: 'Pay' })).status).toBe(409);
  expect((await post('/api/tests/generate', { description: 'Order' })).status).toBe(429);
  expect((await post('/api/chat/stop')).body.stopped).toHaveLength(1);
  expect((await chat).body.run).toMatchObject({ status: 'stopped', error: { kind: 'aborted' } });
  expect((await post('/api/chat', { message: 'Order {{what}}' })).body.error.message).toContain(
    '{{what}} has no value',
  );
  expect((await post('/api/chat', { message: 'Another' })).body.run.status).toBe('succeeded');
});

it.each([
  ['lets a run finish', 30_000, 'succeeded'],
  ['stops a run that takes too long', 0, 'stopped'],
])('on closing it %s, answers its request and closes its browser', async (_, shutdownMs, status) => {
  const [held, store] = [heldReply(), memoryStore()];
  const { post, send, close, url } = await service({ model: modelThat(held.reply), store, shutdownMs });
  const stream = await send('/api/chat/events');
  const chat = post('/api/chat', { message: 'Order' });
  await held.asked;
  const closed = close();
  if (shutdownMs) held.give(FINISH);
  const { run } = (await chat).body;
  await closed;
  expect([run.status, (await loadRun(store, run.id))?.status]).toEqual([status, status]);
  expect(await stream.text()).toContain('event: run:end');
  expect((await sharedBrowser()).contexts()).toEqual([]);
  await expect(fetch(`${url}/health`)).rejects.toThrow();
});

it('drives the browser with no model, under the policy, and starts another when it has gone', async () => {
  const { url, otherUrl, orders } = await shop();
  const { post, get } = await service({ evaluate: true, policy: { allowedOrigins: [url] } });
  expect((await post('/api/browser/navigate', { url })).body.observation.title).toBe('Checkout');
  expect((await post('/api/browser/type', { selector: '#name', text: 'Ada' })).status).toBe(200);
  expect((await post('/api/browser/evaluate', { code: 'document.title' })).body.data).toBe('Checkout');
  expect(await post('/api/browser/click', { target: 'Refund' })).toMatchObject({
    status: 422,
    body: { error: { kind: 'not_found' } },
  });
  const { elements, screenshot } = await get('/api/browser/state?screenshot=true');
  expect(screenshot.mediaType).toBe('image/jpeg');
  await post('/api/browser/click', { target: elements.find(({ name }: { name: string }) => name === 'Pay').id });
  expect(orders).toEqual(['Ada']);
  expect((await post('/api/browser/navigate', { url: otherUrl })).status).toBe(403);

  await post('/api/chat/initialize', { fresh: true });
  expect((await get('/api/browser/state')).url).toBe('about:blank');
  await (await sharedBrowser()).contexts()[0]?.close();
  expect((await post('/api/browser/navigate', { url })).status).toBe(200);
});

it('drops its oldest history when it has no store, but not the latest run or one that waits', async () => {
  const { url } = await shop();
  const model = modelThat(FINISH, FINISH, { command: 'ask_user', question: 'Which?' }, FINISH, FINISH);
  const { get, post } = await service({ model, maxMemoryMb: 0.001 });
  const goals = async () => (await get('/api/runs')).runs.map(({ goal }: { goal: string }) => goal);
  for (const message of ['First', 'Second']) await post('/api/chat', { message, url });
  await expect.poll(goals).toEqual(['Second']);
  await post('/api/chat', { message: 'Third', url });
  await post('/api/tests/generate', { description: 'A test', url });
  await expect.poll(goals).toEqual(['A test', 'Third']);
  expect((await post('/api/chat', { message: 'That one' })).body.run).toMatchObject({
    goal: 'Third',
    status: 'succeeded',
  });
  expect((await get('/api/tests/list')).tests).toHaveLength(1);
});

it('neither counts nor remembers a goal that was refused, and remembers the others over a restart', async () => {
  const [{ url, otherUrl }, model] = [await shop(), modelThat(FINISH, FINISH, FINISH)];
  const first = await service({ model, store: memoryStore(), policy: { allowedOrigins: [url] } });
  await first.post('/api/chat', { message: 'Order a lamp', url });
  expect((await first.post('/api/chat', { message: 'Order a sofa', url: otherUrl, wait: 'start' })).status).toBe(422);
  expect((await first.post('/api/tests/generate', { description: 'Pay', url: otherUrl })).status).toBe(422);
  await first.post('/api/chat', { message: 'Order a desk', url });
  const counters = await (await first.send('/api/metrics/prometheus')).text();
  expect(counters.match(/^tabwright_runs_.*/gm)).toEqual([
    'tabwright_runs_active 0',
    expect.stringMatching(/"succeeded".* 2$/),
  ]);
  await (await first.restart()).post('/api/chat', { message: 'Again', url });
  expect(JSON.stringify(model.requests.at(-1))).toMatch(/Order a lamp.*Order a desk/);
  expect(JSON.stringify(model.requests)).not.toContain('sofa');
});
