import { ActionSpace, createAgent, type ModelRequest } from 'tabwright';
import { expect, test } from 'vitest';
import { serve } from '../support/server.ts';
import { FINISH, script, scriptedAgent } from './agent.ts';

const BILLS = `<ul>${['Ash', 'Birch']
  .map((name) => `<li>${name} <button onclick="fetch('/send',{method:'POST',body:'${name}'})">Send</button>`)
  .join('')}</ul>`;
const BROKEN = script(`await click({ target: 'Nowhere' })`);
const send = (near: string) => `await click({ target: { name: 'Send', near: '${near}' } });`;

async function serveBills() {
  const { url, requests } = await serve({ '/': BILLS, '/send': 'ok' });
  return { url, sent: () => requests.filter(({ method }) => method === 'POST').map(({ body }) => body) };
}

const offered = (request?: ModelRequest) =>
  ['script', 'click'].filter((name) => JSON.stringify(request?.schema).includes(`"${name}"`));

test('the step strategy neither offers nor accepts a script', async () => {
  const { url, sent } = await serveBills();
  const { agent, model } = await scriptedAgent([script(send('Ash')), FINISH]);
  await agent.run('Send', { url });
  expect(offered(model.requests[0])).toEqual(['click']);
  expect(sent()).toEqual([]);
});

test('a rewrite sees the error, the line, the page and what was submitted', async () => {
  const { url, sent } = await serveBills();
  const first = script(`${send('Ash')}\n${send('Beech')}`);
  const { agent, model, remedies } = await scriptedAgent([first, BROKEN, script(send('Birch')), FINISH]);
  const run = await agent.run('Send all', { url, strategy: 'script' });

  expect(run).toMatchObject({ status: 'succeeded', submitted: 'yes', usage: { calls: 4 } });
  expect(sent()).toEqual(['Ash', 'Birch']);
  const [, rewrite, again, last] = model.requests.map(({ text }) => text);
  for (const part of ['at line 2', 'Nothing on the page matches', first.code, '- Birch ['])
    expect(rewrite).toContain(part);
  for (const text of [rewrite, again]) expect(text).toMatch(/SUBMITTED: Clicked .*Ash/);
  expect(last).not.toContain('SUBMITTED');
  expect(remedies()).toEqual(['not_found rewrite', 'not_found rewrite']);
});

test('a rewrite that starts from the top submits nothing twice', async () => {
  const { url, sent } = await serveBills();
  const scripts = [send('Ash') + send('Beech'), send('Ash') + send('Birch'), send('Birch')].map(script);
  const { agent, model } = await scriptedAgent([...scripts, FINISH]);
  await agent.run('Send all', { url, strategy: 'script' });
  expect(sent()).toEqual(['Ash', 'Birch']);
  expect(model.requests[2]?.text).toContain('sent earlier in this run');
});

test('after three rewrites, the script strategy goes on by steps', async () => {
  const { url, sent } = await serveBills();
  const scripts = [1, 2, 3, 4].map((n) => script(`throw new Error('try ${n}')`));
  const click = { command: 'click', target: { name: 'Send', near: 'Ash' } };
  const { agent, model, remedies } = await scriptedAgent([...scripts, click, FINISH]);
  expect((await agent.run('Send', { url, strategy: 'script' })).status).toBe('succeeded');
  expect(model.requests.map((request) => offered(request).includes('script'))).toEqual([
    true,
    true,
    true,
    true,
    false,
    false,
  ]);
  expect(remedies().at(-1)).toBe('script fallback');
  expect(sent()).toEqual(['Ash']);
});

test('script-only offers no steps, and fails instead of falling back', async () => {
  const { url } = await serveBills();
  const { agent, model, remedies } = await scriptedAgent(
    [1, 2, 3, 4].map((n) => script(`throw new Error('try ${n}')`)),
  );
  const run = await agent.run('Send', { url, strategy: 'script-only' });
  expect(run).toMatchObject({ status: 'failed', error: { kind: 'script', message: expect.stringContaining('try 4') } });
  expect(offered(model.requests[0])).toEqual(['script']);
  expect(model.requests[0]?.text).toContain('click(target');
  expect(remedies()).toEqual(['script rewrite', 'script rewrite', 'script rewrite', 'script stop']);
});

test('the same script, written four times, falls back too', async () => {
  const { url } = await serveBills();
  const { agent } = await scriptedAgent([BROKEN, BROKEN, BROKEN, BROKEN, FINISH]);
  expect((await agent.run('Send', { url, strategy: 'script' })).status).toBe('succeeded');
});

test('an assertion only reads, whatever the strategy', async () => {
  const { url, sent } = await serveBills();
  const { agent, model } = await scriptedAgent([script(send('Ash')), FINISH]);
  await agent.assert('Ash is listed', { url, strategy: 'script-only' });
  expect(offered(model.requests[0])).toEqual([]);
  expect(sent()).toEqual([]);
});

test('wrong set-ups are named', async () => {
  const { agent, model } = await scriptedAgent([], { actions: new ActionSpace().without('script') });
  await expect(agent.run('Send', { strategy: 'script' })).rejects.toThrow('needs the script command');
  const template = { name: 'click', description: 'click()', code: '() => 1' };
  expect(() => createAgent({ model, templates: [template] })).toThrow('give the template another name');
  expect(() => createAgent({ model, templates: [{ ...template, name: 'a b' }] })).toThrow('templates.0.name');
});
