import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { getEncoding } from 'js-tiktoken';
import { ActionSpace } from 'tabwright';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, ENVIRONMENT, serveContacts, workplace } from '../cli/support.ts';
import { serve } from '../support/server.ts';

async function connect(flags: string[] = [], env = {}, capabilities = {}) {
  const client = new Client({ name: 'test', version: '1' }, { capabilities });
  const args = [CLI, 'mcp', ...flags];
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args,
      cwd: workplace().at(''),
      env: { ...ENVIRONMENT, ...env },
    }),
  );
  onTestFinished(() => client.close());
  const call = async (name: string, fields = {}, options = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: fields }, options);
    return { isError, text: content[0].text, image: content[1] };
  };
  return { client, call };
}

test('each command is a tool, and together they take at most 2,000 tokens', async () => {
  const { client } = await connect(['--evaluate', '--browser', 'never-started']);
  const { tools } = await client.listTools();
  const commands = new ActionSpace().with('evaluate').without('finish', 'ask_user').names;
  expect(tools.map(({ name }) => name)).toEqual(['observe', ...commands]);
  expect(tools.find(({ name }) => name === 'type')?.inputSchema).toMatchObject({
    properties: { target: { type: 'string' }, text: { type: 'string' } },
    required: ['target', 'text'],
  });
  const named = (hint: string, value: boolean) =>
    tools.filter(({ annotations }) => annotations?.[hint] === value).map(({ name }) => name);
  expect(named('readOnlyHint', true)).toEqual(['observe', 'wait', 'find', 'read', 'screenshot', 'logs']);
  expect(named('destructiveHint', false)).toEqual(expect.arrayContaining(['hover', 'scroll', 'switch_tab', 'save_as']));
  expect(named('destructiveHint', true)).toEqual(expect.arrayContaining(['click', 'type', 'close_tab', 'script']));
  expect(getEncoding('o200k_base').encode(JSON.stringify(tools)).length).toBeLessThanOrEqual(2_000);
});

test('a client fills in a form, under the policy and without seeing the secret', async () => {
  const [site, other] = [await serveContacts(), await serve({ '/': 'Elsewhere' })];
  const flags = ['--allowed-origins', site.url, '--secret', `code=DOOR_CODE@${site.url}`];
  const { client, call } = await connect(flags, { DOOR_CODE: 'open sesame' });
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).not.toContain('evaluate');
  expect(JSON.stringify(tools)).toContain('{{code}}');

  await call('navigate', { url: site.url });
  const [name, code] = await Promise.all([
    call('type', { target: 'Name', text: 'Ada' }),
    call('type', { target: { name: 'Code', role: 'textbox' }, text: '{{code}}' }),
  ]);
  expect(name.text).not.toContain('{{code}}');
  expect(code.text).toContain('{{code}}');
  expect(code.text).not.toContain('sesame');

  expect(await call('click')).toMatchObject({ isError: true, text: expect.stringContaining('target: is missing') });
  expect(await call('navigate', { url: other.url })).toMatchObject({
    isError: true,
    text: expect.stringContaining('(policy)'),
  });
  expect(await call('click', { target: 'Add' })).toMatchObject({
    isError: false,
    text: expect.stringContaining('was saved'),
  });
  expect([site.added, other.requests]).toEqual([['Ada:open sesame'], []]);
});

test('a point is in the pixels of the screenshot, and a cancelled call frees the browser', async () => {
  const site = await serve({ '/': '<body onclick="document.title = event.clientX" style="height:100vh">&lt;/page>' });
  const { call } = await connect(['--viewport', '2048x800']);
  expect((await call('navigate', { url: site.url })).text.match(/<\/page>/g)).toHaveLength(1);
  expect((await call('screenshot')).image).toMatchObject({ type: 'image', mimeType: 'image/jpeg' });
  expect((await call('click', { target: { x: 777, y: 100 } })).text).toContain('1554');

  const cancel = new AbortController();
  const hanging = call('navigate', { url: `${site.url}/hang` }, { signal: cancel.signal });
  await expect.poll(() => site.requests.at(-1)?.url).toBe('/hang');
  cancel.abort();
  await expect(hanging).rejects.toThrow();
  expect(await call('navigate', { url: site.url }, { timeout: 20_000 })).toMatchObject({ isError: false });
});

test("with --confirm, the client's user is asked", async () => {
  const site = await serve({ '/': 'Here' });
  const { client, call } = await connect(['--confirm'], {}, { elicitation: {} });
  const answers = ['decline', 'accept'] as const;
  let asked = 0;
  client.setRequestHandler('elicitation/create', async () => ({ action: answers[asked++], content: {} }));
  expect([(await call('navigate', { url: site.url })).isError, site.requests]).toEqual([true, []]);
  expect((await call('navigate', { url: site.url })).text).toContain('Here');
});

test('the server ends when its input does', async () => {
  expect(await workplace().tabwright(['mcp'])).toEqual({ code: 0, stdout: '', stderr: '' });
});
