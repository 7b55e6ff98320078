import { request } from 'node:http';
import { Client, type ElicitResult, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { type McpOptions, type McpService, serveMcp } from 'tabwright/mcp';
import { expect, onTestFinished, test } from 'vitest';
import { serveContacts } from '../cli/support.ts';
import { newPage } from '../support/browser.ts';

async function start(options: McpOptions = {}) {
  const server = await serveMcp({ http: { port: 0 }, ...options });
  onTestFinished(() => server.close());
  return server;
}

async function connect(
  { url = '', token }: McpService,
  mode: 'legacy' | 'auto',
  ask?: (message: string) => ElicitResult,
) {
  const capabilities = ask ? { elicitation: { form: {} } } : {};
  const client = new Client({ name: 'test', version: '1' }, { capabilities, versionNegotiation: { mode } });
  if (ask) client.setRequestHandler('elicitation/create', async ({ params }) => ask(params.message));
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  onTestFinished(() => client.close());
  expect(client.getNegotiatedProtocolVersion()).toMatch(mode === 'auto' ? /^2026/ : /^2025/);
  return async (name: string, fields = {}, options = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: fields }, options);
    return { isError, text: content[0].text };
  };
}

test.each(['legacy', 'auto'] as const)('a %s client is asked for approval, and told of progress', async (mode) => {
  const [site, page] = [await serveContacts(), await newPage()];
  await page.goto(site.url);
  const server = await start({ page, confirm: 'risky' });
  const answers: Array<ElicitResult['action']> = ['decline', 'cancel', 'accept', 'accept'];
  const questions: string[] = [];
  const call = await connect(server, mode, (message) => {
    questions.push(message);
    return { action: answers.shift() ?? 'decline', content: {} };
  });
  const callUnasked = await connect(server, mode);

  expect(await callUnasked('click', { target: 'Add' })).toMatchObject({
    isError: true,
    text: expect.stringContaining('cannot ask'),
  });
  for (let refusals = 0; refusals < 2; refusals++)
    expect(await call('click', { target: 'Add' })).toMatchObject({
      isError: true,
      text: expect.stringContaining('did not allow'),
    });
  expect([site.added, questions[0]]).toEqual([[], expect.stringContaining('on button "Add"')]);

  const code = `for (const text of ['Ada', 'Bo']) { await type({ target: 'Name', text }); await click({ target: 'Add' }); await back({}); }`;
  expect(await call('script', { code })).toMatchObject({ isError: false });
  expect([site.added, answers]).toEqual([['Ada:', 'Bo:'], []]);

  let reports = 0;
  const onprogress = () => void (++reports === 2 && page.setContent('Ready'));
  expect(await call('wait', { text: 'Ready' }, { onprogress })).toMatchObject({ isError: false });
});

test('answers only to its token, its own names and listed origins', async () => {
  const { url = '', token } = await start();
  const statusWith = (headers: object, body = '{"jsonrpc":"2.0","id":1,"method":"ping"}') =>
    new Promise((resolve, reject) => {
      const all = {
        authorization: `Bearer ${token}`,
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
        ...headers,
      };
      request(url, { method: 'POST', headers: all }, (response) => resolve(response.resume().statusCode))
        .on('error', reject)
        .end(body);
    });
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
  expect(await statusWith({ authorization: 'Bearer wrong' })).toBe(401);
  expect(await statusWith({ host: 'rebound.test' })).toBe(403);
  expect(await statusWith({ origin: 'https://other.test' })).toBe(403);
  expect(await statusWith({ 'mcp-session-id': 'unknown' })).toBe(404);
  expect(await statusWith({}, ' '.repeat(1_000_001))).toBe(413);
  await expect(serveMcp({ http: { token: 'a b' } })).rejects.toThrow('token');
});
