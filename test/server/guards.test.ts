import { request } from 'node:http';
import { Hono } from 'hono';
import { createService, startServer } from 'tabwright/server';
import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { service } from './service.ts';

/** None of these tests may start a browser. */
const idle = (options = {}) => service({ browser: { executablePath: '/no/such/browser' }, ...options });
afterEach(() => vi.unstubAllEnvs());

it('wants the token on every route of /api, and on no other', async () => {
  const { url, get } = await idle();
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  const { paths } = await get('/openapi.json');
  const routes = Object.entries<object>(paths).flatMap(([path, each]) => Object.keys(each).map((verb) => [verb, path]));
  expect(routes.length).toBeGreaterThan(20);
  for (const [method, path] of [...routes, ['get', '/api/unknown'], ['get', '/api']]) {
    for (const headers of [{}, { authorization: 'Bearer wrong' }]) {
      const { status } = await fetch(url + path, { method, headers });
      expect(status, `${method} ${path}`).toBe(path === '/health' ? 200 : 401);
    }
  }
});

it('takes its token from TABWRIGHT_TOKEN, or else makes one up', async () => {
  vi.stubEnv('TABWRIGHT_TOKEN', '');
  const [first, second] = [await idle(), await idle()];
  expect(first.token).toMatch(/^[\w-]{32}$/);
  expect(first.token).not.toBe(second.token);
  vi.stubEnv('TABWRIGHT_TOKEN', 'from-the-environment');
  expect((await idle()).token).toBe('from-the-environment');
});

it('answers only to the hosts that it knows', async () => {
  const { url } = await idle({ allowedHosts: ['Agents.test'] });
  const statusAs = (host: string) =>
    new Promise((resolve) =>
      request(`${url}/health`, { headers: { host } }, (reply) => resolve(reply.resume().statusCode)).end(),
    );
  for (const host of ['localhost:1', 'agents.test', 'agents.test:8080']) expect(await statusAs(host)).toBe(200);
  for (const host of ['other.test', 'localhost.other.test']) expect(await statusAs(host)).toBe(403);
});

it('lets in pages of listed origins, and of no others', async () => {
  const { url, send } = await idle({ corsOrigins: ['http://app.test:5173/'] });
  const preflight = (origin: string) =>
    fetch(`${url}/api/chat`, { method: 'OPTIONS', headers: { origin, 'access-control-request-method': 'POST' } });
  const allowed = await preflight('http://app.test:5173');
  expect(allowed.headers.get('access-control-allow-origin')).toBe('http://app.test:5173');
  expect(allowed.headers.get('access-control-allow-headers')).toContain('authorization');
  for (const path of ['/api/chat/status', '/api/unknown', '/api/metrics/prometheus']) {
    const { headers } = await send(path, { headers: { origin: 'http://app.test:5173' } });
    expect(headers.get('access-control-allow-origin')).toBe('http://app.test:5173');
  }
  for (const origin of ['http://app.test', 'null']) {
    expect((await preflight(origin)).headers.has('access-control-allow-origin')).toBe(false);
    expect((await send('/api/chat/clear', { method: 'POST', headers: { origin } })).status).toBe(403);
  }
});

it('refuses a body that is too large, whether or not it declares its length', async () => {
  const { send } = await idle({ maxBodyBytes: 1_000 });
  const text = JSON.stringify({ message: 'x'.repeat(2_000) });
  for (const body of [text, new Blob([text]).stream()]) {
    const response = await send('/api/chat', { method: 'POST', body, duplex: 'half' } as RequestInit);
    expect(response.status).toBe(413);
    expect((await response.json()).error.message).toContain('maxBodyBytes');
  }
});

it.each([
  ['POST', '/api/chat', '{"message":', 400, 'must be JSON'],
  ['POST', '/api/chat', '{"mesage":"Hi"}', 400, 'did you mean "message"'],
  ['POST', '/api/chat', '{"message":"  "}', 400, 'expected a goal'],
  ['POST', '/api/chat', 'null', 400, 'expected object'],
  ['POST', '/api/chat', '{"message":"Hi"}', 503, 'needs a model'],
  ['POST', '/api/tests/generate', '{"description":"Hi"}', 503, 'needs a model'],
  ['POST', '/api/tests/execute', '{"code":"process.exit()"}', 400, 'never run'],
  ['POST', '/api/tests/execute', '{"id":"nope"}', 404, 'no test'],
  ['POST', '/api/browser/click', '{}', 400, 'either a target'],
  ['POST', '/api/browser/evaluate', '{"code":"1"}', 403, 'evaluate is off'],
  ['GET', '/api/browser/state', undefined, 503, '/no/such/browser'],
  ['POST', '/api/reports/generate', undefined, 404, 'no run'],
  ['GET', '/api/metrics?by=week', undefined, 400, 'by'],
  ['GET', '/api/tests/generate', undefined, 405, 'takes POST'],
  ['GET', '/api/unknown', undefined, 404, 'openapi.json'],
])('explains what is wrong with %s %s %s', async (method, path, body, status, words) => {
  const response = await (await idle()).send(path, { method, body });
  expect([response.status, (await response.json()).error.message]).toEqual([status, expect.stringContaining(words)]);
});

it('refuses bad options before it listens', async () => {
  const port = Number(new URL((await idle()).url).port);
  await expect(startServer({ port })).rejects.toThrow('port is in use');
  await expect(startServer({ port: 0, corsOrigins: ['*'] })).rejects.toThrow('expected an origin');
  await expect(startServer({ port: 0, token: '' })).rejects.toThrow('token');
  await expect(startServer({ port: 0, model: 'antropic/x' })).rejects.toThrow('Did you mean "anthropic"');
  await expect(startServer({ port: 0, limits: { maxSteps: 0 } })).rejects.toThrow('maxSteps');
});

it('can be mounted in a Hono app, with its guards', async () => {
  const mounted = createService();
  onTestFinished(() => mounted.close());
  const app = new Hono().mount('/agent', mounted.fetch);
  expect((await app.request('/agent/api/chat/status')).status).toBe(401);
  const response = await app.request('/agent/api/chat/status', {
    headers: { authorization: `Bearer ${mounted.token}` },
  });
  expect(await response.json()).toMatchObject({ model: null, initialized: false, runs: [] });
  await mounted.close();
  expect((await app.request('/agent/health')).status).toBe(503);
});
