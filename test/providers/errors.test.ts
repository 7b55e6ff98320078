import { anthropic, gemini, openai, openaiCompatible, rateLimit } from 'tabwright/providers';
import { scriptedModel } from 'tabwright/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { providerErrorOf } from '../../src/providers/provider-error.ts';
import { withRetries } from '../../src/providers/retry.ts';
import { serve } from '../support/server.ts';
import { anthropicApi } from './apis/anthropic.ts';
import { KEY, serveApi } from './apis/api.ts';
import { geminiApi, geminiError } from './apis/gemini.ts';
import { responsesApi, strictChatApi } from './apis/openai.ts';
import { at, HELLO } from './fixtures.ts';

function stopTheClock(): void {
  vi.useFakeTimers({ now: Date.parse('2030-01-01T00:00:00Z') });
  onTestFinished(() => void vi.useRealTimers());
}

test.for<[string, Record<string, string>, unknown]>([
  ['seconds', { 'retry-after': '7' }, {}],
  ['a date', { 'retry-after': 'Tue, 01 Jan 2030 00:00:07 GMT' }, {}],
  ['milliseconds', { 'retry-after-ms': '7000', 'retry-after': '1' }, {}],
  ["Gemini's body", {}, geminiError(429, 'Slow down.', { retryDelay: '7s' }).body],
])('waits as long as it is told to in %s', async ([, headers, body]) => {
  stopTheClock();
  const fault = providerErrorOf(
    { status: 429, headers: new Headers(headers), body: JSON.stringify(body) },
    { name: 'm', headers: {} },
  );
  const model = scriptedModel([fault, 'Hello.']);
  const reply = withRetries(model.generate, 'm', {})(HELLO);
  await vi.dynamicImportSettled();
  await vi.advanceTimersByTimeAsync(6_999);
  expect(model.requests).toHaveLength(1);
  await vi.advanceTimersByTimeAsync(1_002);
  expect((await reply).text).toBe('Hello.');
});

test('an abort ends the wait for a retry, and asks no fallback', async () => {
  const server = await serveApi(anthropicApi, { status: 429, body: {}, headers: { 'retry-after': '59' } });
  const spare = scriptedModel(['Hello.']);
  const controller = new AbortController();
  const reply = anthropic('a', { ...at(server), fallbacks: [spare] }).generate({ ...HELLO, signal: controller.signal });
  await expect.poll(() => server.seen.length).toBe(1);
  controller.abort();
  await expect(reply).rejects.toMatchObject({ kind: 'aborted' });
  expect(spare.requests).toEqual([]);
});

test('obeys x-should-retry', async () => {
  const told = (status: number, retry: string) => ({ status, body: {}, headers: { 'x-should-retry': retry } });
  const server = await serveApi(anthropicApi, told(400, 'true'), told(503, 'false'));
  await expect(anthropic('a', at(server)).generate(HELLO)).rejects.toThrow('answered 503');
  expect(server.requests).toHaveLength(2);
});

test('retries a failure that is reported with status 200', async () => {
  const failed = {
    status: 200,
    body: { status: 'failed', output: [], error: { code: 'server_error', message: 'Oops' } },
  };
  expect((await openai('a', at(await serveApi(responsesApi, failed))).generate(HELLO)).text).toBe('Hello.');
  const routed = await serveApi(strictChatApi, { status: 200, body: { error: { code: 502, message: 'Host down' } } });
  expect((await openaiCompatible('a', at(routed)).generate(HELLO)).text).toBe('Hello.');
});

test('says so when the address is not an API, redirects, or has no server', async () => {
  const site = await serve({
    '/moved/chat/completions': (_, response) => void response.writeHead(307, { location: '/elsewhere' }).end(),
    '*': '<h1>Welcome\u001b[2J</h1>',
  });
  const ask = (path: string) => openaiCompatible('a', { baseURL: site.url + path, retries: 0 }).generate(HELLO);
  await expect(ask('')).rejects.toThrow('<h1>Welcome [2J</h1>. Check baseURL.');
  await expect(ask('/moved')).rejects.toThrow('answered 307');
  expect(site.requests).toHaveLength(2);
  site.server.closeAllConnections();
  site.server.close();
  await expect(ask('')).rejects.toThrow(`could not be reached at ${site.url}`);
});

test('hides keys that were given in a header or in the address', async () => {
  const echo = await serve({
    '*': ({ url, headers }, response) => void response.writeHead(403).end(`${url} ${headers['api-key']}`),
  });
  const model = openaiCompatible('a', { baseURL: `${echo.url}/v1?token=hush-hush`, headers: { 'Api-Key': KEY } });
  await expect(model.generate(HELLO)).rejects.toThrow('a answered 403: /v1/chat/completions?token=[key] [key].');
});

test('falls back in order, each model with its own dialect, and names the one that answered', async () => {
  const first = await serveApi(anthropicApi, anthropicApi.spentQuota);
  const second = await serveApi(geminiApi, geminiError(503, 'Busy.'));
  const third = await serveApi(responsesApi, { text: '{"a":null}' });
  const fallbacks = [gemini('two', { ...at(second), retries: 0 }), openai('three', at(third))];
  const model = anthropic('one', { ...at(first), fallbacks });
  const schema = { type: 'object', properties: { a: { type: 'string' } } };
  expect(await model.generate({ ...HELLO, schema })).toMatchObject({ text: '{}', model: 'three' });
  expect(await model.generate(HELLO)).not.toHaveProperty('model');
  expect([first, second, third].map(({ seen }) => seen.length)).toEqual([2, 1, 1]);
});

test('gives every reason when the fallbacks fail too', async () => {
  const server = await serveApi(anthropicApi, anthropicApi.spentQuota);
  const model = anthropic('one', { ...at(server), fallbacks: [scriptedModel([new Error('Down.')])] });
  await expect(model.generate(HELLO)).rejects.toThrow(/one answered 429.*Then: Down\./);
});

test('a refusal gives its grounds, goes to the fallbacks, and is reported for the bill', async () => {
  const stop_details = { type: 'refusal', category: 'cyber', explanation: 'It looks like an attack.' };
  const refusal = { status: 200, body: { ...Object(anthropicApi.answer('', 'refusal')), stop_details } };
  const server = await serveApi(anthropicApi, refusal, refusal);
  const spare = scriptedModel(['Yes.', new Error('Down.')], { id: 'spare' });
  const model = anthropic('one', { ...at(server), fallbacks: [spare] });
  const discarded: unknown[] = [];
  const onDiscarded = async (attempt: unknown) => void discarded.push(attempt);
  expect(await model.generate({ ...HELLO, onDiscarded })).toMatchObject({ text: 'Yes.', model: 'spare' });
  expect(discarded).toMatchObject([{ model: 'one', usage: { inputTokens: 100 } }]);
  expect(await model.generate(HELLO)).toMatchObject({ text: 'cyber: It looks like an attack.', stop: 'refusal' });
});

test('a schema that Claude never finishes compiling is not sent a second time', async () => {
  const server = await serveApi(anthropicApi, 'hang', { text: '{"a":"b"}' });
  const model = anthropic('a', { ...at(server), timeoutMs: 500 });
  const schema = { type: 'object', properties: { a: { type: 'string' } } };
  expect((await model.generate({ ...HELLO, schema })).text).toBe('{"a":"b"}');
  expect(server.seen.map(({ schema }) => Boolean(schema))).toEqual([true, false]);
});

test('a schema is dropped however its rejection is worded, and never for an outage that speaks of one', async () => {
  const failure = (status: number, message: string) => ({ status, body: anthropicApi.error(status, message) });
  const server = await serveApi(anthropicApi, failure(503, 'The schema service is down.'), failure(400, '不支持'));
  await anthropic('a', at(server)).generate({ ...HELLO, schema: { type: 'object', properties: {} } });
  expect(server.seen.map(({ schema }) => Boolean(schema))).toEqual([true, true, false]);
});

test("fetch's own timeouts do not cut timeoutMs short, and its dispatcher is still used", async () => {
  const server = await serveApi(anthropicApi);
  const model = anthropic('a', at(server));
  const dispatch = vi.spyOn(Reflect.get(globalThis, Symbol.for('undici.globalDispatcher.1')), 'dispatch');
  onTestFinished(() => dispatch.mockRestore());
  expect((await model.generate(HELLO)).text).toBe('Hello.');
  expect(dispatch.mock.calls[0]?.[0]).toMatchObject({ headersTimeout: 0, bodyTimeout: 0 });
});

test('a rate limit lets a burst through, paces the rest in order, and gives an aborted turn to the next', async () => {
  stopTheClock();
  const limit = rateLimit({ requestsPerMinute: 60, burst: 2 });
  const leaving = new AbortController();
  const passed: string[] = [];
  for (const name of 'abcde') {
    limit.take(name === 'c' ? leaving.signal : undefined).then(
      () => passed.push(name),
      () => passed.push(`no ${name}`),
    );
  }
  await vi.advanceTimersByTimeAsync(900);
  expect(passed).toEqual(['a', 'b']);
  leaving.abort();
  await vi.advanceTimersByTimeAsync(200);
  expect(passed).toEqual(['a', 'b', 'no c', 'd']);
  await vi.advanceTimersByTimeAsync(1_000);
  expect(passed.at(-1)).toBe('e');
});

test('models share a rate limit, and retries count towards it', async () => {
  const shared = rateLimit({ requestsPerMinute: 0.001, burst: 2 });
  const server = await serveApi(anthropicApi, { status: 529, body: {} });
  await anthropic('one', { ...at(server), rateLimit: shared }).generate(HELLO);
  const waiting = anthropic('two', { ...at(server), rateLimit: shared, timeoutMs: 1, retries: 0 });
  await expect(waiting.generate({ ...HELLO, signal: AbortSignal.timeout(100) })).rejects.toMatchObject({
    kind: 'aborted',
  });
  expect(server.requests).toHaveLength(2);
});
