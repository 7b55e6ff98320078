import { type Action, type AgentOptions, defineAction, memoryStore, successRates } from 'tabwright';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { FINISH, scriptedAgent } from '../scripts/agent.ts';
import { serve } from '../support/server.ts';

const SAVE = `<button onclick="fetch('/save',{method:'POST'})">Save</button>`;
const click = (target: string): Action => ({ command: 'click', target });

async function serveSaving(html: string, save: Parameters<typeof serve>[0][string] = 'ok') {
  const site = await serve({ '/': `<!doctype html>${html}`, '/save': save });
  return { ...site, saves: () => site.requests.filter(({ method }) => method === 'POST').length };
}

/** An agent whose page becomes `html` once a step has failed, or once a wait has been decided on. */
async function agentWithLatePage(
  when: 'failed' | 'waiting',
  replies: Parameters<typeof scriptedAgent>[0],
  options?: AgentOptions,
) {
  const arrive = () => made.agent.page.evaluate(`document.body.innerHTML = ${JSON.stringify(SAVE)}; 0`);
  const made = await scriptedAgent(replies, {
    ...options,
    hooks: {
      ...options?.hooks,
      afterStep: async ({ results }) => void (when === 'failed' && !results.at(-1)?.ok && (await arrive())),
      beforeStep: async ({ decision }) => void (decision.actions[0]?.command === 'wait' && (await arrive())),
    },
  });
  return made;
}

test('a target that has appeared since is acted on with no model call', async () => {
  const { url, saves } = await serveSaving('<p>Hello');
  const { agent, recoveries } = await agentWithLatePage('failed', [[click('Save'), FINISH], FINISH]);
  const run = await agent.run('Save', { url });
  expect(run).toMatchObject({ status: 'succeeded', usage: { calls: 2 } });
  expect(run.steps[1]).toMatchObject({ decision: { source: 'recovery' }, results: [{ ok: true }] });
  expect(run.steps[1]?.usage).toBeUndefined();
  expect(recoveries).toMatchObject([{ runId: run.id, kind: 'not_found', confidence: 1, remedy: 'observe' }]);
  expect(saves()).toBe(1);
});

test('waiting is tried on a busy page, remembered for that site, and then tried first', async () => {
  let html = '<p>Loading…';
  const { url, otherUrl, requests } = await serve({ '/': () => html, '/save': 'ok' });
  const store = memoryStore();
  const remediesAt = async (address: string) => {
    const { agent, remedies } = await agentWithLatePage('waiting', [click('Save'), FINISH], { store });
    await agent.run('Save', { url: address });
    return remedies();
  };
  expect(await remediesAt(url)).toEqual(['not_found wait']);
  html = '<p>Hello';
  expect(await remediesAt(url)).toEqual(['not_found wait']);
  expect(await remediesAt(otherUrl)).toEqual(['not_found rewrite']);
  expect(requests.filter(({ method }) => method === 'POST')).toHaveLength(2);
  expect((await successRates(store)).remedies).toContainEqual({
    site: url,
    kind: 'not_found',
    remedy: 'wait',
    tries: 2,
    successes: 2,
    rate: 1,
  });
});

test('remedies that fail give way to the next, and are counted', async () => {
  const { url, saves } = await serveSaving('<p>Please wait</p><button disabled>Save</button>');
  const giveUp = { command: 'finish', status: 'failed', message: 'It stays disabled.' };
  const { agent, model, remedies, store } = await scriptedAgent([
    click('Save'),
    { ...click('Save'), count: 2 },
    giveUp,
  ]);
  await agent.run('Save', { url });
  expect(remedies()).toEqual(['disabled wait', 'disabled rewrite', 'disabled fallback']);
  expect(model.requests[2]?.text).toContain('This way keeps failing');
  expect((await successRates(store)).remedies.map(({ rate }) => rate)).toEqual([0, 0, 0]);
  expect(saves()).toBe(0);
});

test('an action that may have landed is never repeated', async () => {
  const { url, saves } = await serveSaving(
    '<p>Loading…<form method=post action=/save><button>Save</button></form>',
    () => undefined,
  );
  const { agent, model, remedies } = await scriptedAgent([click('Save'), FINISH]);
  await agent.page.goto(url);
  const run = await agent.run('Save', { limits: { actionTimeoutMs: 2_000 } });
  expect(remedies()).toEqual(['timeout observe']);
  expect(model.requests[1]?.text).toContain('See what took effect');
  expect(run.steps.map(({ decision }) => decision.source)).toEqual([undefined, undefined]);
  expect(saves()).toBe(1);
});

test('a navigation that reached no server is tried again', async () => {
  const { url, port, server, requests } = await serveSaving('Back up');
  await new Promise((closed) => server.close(closed));
  const afterStep = () => void (server.listening || server.listen(port, '127.0.0.1'));
  const { agent, remedies } = await scriptedAgent([{ command: 'navigate', url }, FINISH], { hooks: { afterStep } });
  await agent.run('Open it');
  expect(remedies()).toEqual(['navigation wait']);
  expect(agent.page.url()).toBe(`${url}/`);
  expect(requests.length).toBeGreaterThan(0);
});

test('a value that keeps being refused leads to asking', async () => {
  const { url } = await serveSaving(`<label>Code <input oninput="value=''"></label>`);
  const type = (text: string) => ({ command: 'type', target: 'Code', text });
  const { agent, model, remedies } = await scriptedAgent([
    type('a'),
    type('b'),
    { command: 'ask_user', question: 'Code?' },
  ]);
  expect((await agent.run('Enter the code', { url })).status).toBe('paused');
  expect(remedies()).toEqual(['validation rewrite', 'validation ask']);
  expect(model.requests[2]?.text).toContain('ask the user');
});

test('a denial is never retried, and insisting on it stops the run', async () => {
  const { url, otherUrl, requests } = await serveSaving('Hello');
  const { agent, remedies } = await scriptedAgent(() => ({ command: 'navigate', url: `${otherUrl}/save` }), {
    policy: { allowedOrigins: [url] },
  });
  const run = await agent.run('Leave', { url });
  expect(run).toMatchObject({ status: 'failed', error: { kind: 'policy' }, usage: { calls: 3 } });
  expect(remedies()).toEqual(['policy ask', 'policy ask', 'policy stop']);
  expect(requests.map((request) => request.url)).toEqual(['/']);
});

test.each<[string, AgentOptions]>([
  ['an onFailure hook', { hooks: { onFailure: () => 'skip' } }],
  ['recovery: false', { recovery: false }],
  [
    'a planner of your own',
    { planner: { decide: async ({ history }) => ({ actions: [history?.length ? FINISH : click('Save')] }) } },
  ],
])('with %s, nothing is retried', async (_, options) => {
  const { url, saves } = await serveSaving('<p>Loading…');
  const { agent } = await agentWithLatePage('failed', [click('Save'), FINISH], options);
  expect((await agent.run('Save', { url })).steps).toHaveLength(2);
  expect(saves()).toBe(0);
});

test("the wording of a custom action's error gives its kind, with no model call", async () => {
  const run = () => Promise.reject(new Error('locator.click: Timeout 500ms exceeded'));
  const actions = [defineAction({ name: 'sync', description: 'sync', schema: z.object({}), run })];
  const { agent, model, recoveries } = await scriptedAgent([{ command: 'sync' }, FINISH], { actions });
  await agent.run('Sync');
  expect(recoveries).toMatchObject([{ kind: 'timeout', confidence: 0.7, remedy: 'observe' }]);
  expect(model.requests).toHaveLength(2);
});

test('a model that fails is reported as such', async () => {
  const { agent, remedies } = await scriptedAgent([new Error('overloaded')]);
  expect((await agent.run('Save')).error?.kind).toBe('model');
  expect(remedies()).toEqual(['model stop']);
});

test('a record from a later release is left alone, and the run goes on', async () => {
  const { url } = await serveSaving('Hello');
  const store = memoryStore();
  await store.set(`rates/remedies/${url}`, { version: 99 });
  const warned = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  const { agent } = await scriptedAgent([click('Save'), FINISH], { store });
  expect((await agent.run('Save', { url })).status).toBe('succeeded');
  expect(String(warned.mock.calls)).toContain('Upgrade tabwright');
  warned.mockRestore();
  expect(await store.get(`rates/remedies/${url}`)).toEqual({ version: 99 });
  await expect(successRates(store)).rejects.toThrow('version 99');
});
