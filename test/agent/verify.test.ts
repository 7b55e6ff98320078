import { type AgentOptions, type AnyAction, createAgent, memoryStore, Recordings, RunError } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { expect, onTestFinished, test } from 'vitest';
import { hasPhrase, hasText } from '../../src/core/text.ts';
import { newPage } from '../support/browser.ts';
import { serve } from '../support/server.ts';

const done = { command: 'finish', status: 'succeeded', message: 'Done' };
const giveUp = { command: 'finish', status: 'failed', message: 'Declined' };
const click = (target: string) => ({ command: 'click', target });
const verdict = (holds: boolean, reason = 'As the page shows.') => JSON.stringify({ reason, holds });

async function setUp(script: Parameters<typeof scriptedModel>[0], options: AgentOptions = {}) {
  const statuses: number[] = [];
  const site = await serve({
    '/': `<button onclick="note.textContent = 'Card declined'">Pay</button><p id=note></p>
      <button onclick="total.textContent++">Add</button><p>Items: <span id=total>0</span></p>
      <button onclick="fetch('/save', { method: 'POST' })">Save</button>
      <form onsubmit="return false"><label>Name <input required></label><button>Register</button></form>`,
    '/save': (_, response) => void response.writeHead(statuses.shift() ?? 200).end(),
  });
  const model = scriptedModel(script);
  const agent = createAgent({ model, page: await newPage(), ...options });
  onTestFinished(() => agent.close());
  return { agent, model, statuses, url: site.url };
}

const hasTwoItems = async (page) => (await page.locator('#total').textContent()) === '2';

test('a finish that follows an action is not taken until the model has seen what the action did', async () => {
  const { agent, model, url } = await setUp(({ text }) => (/Card declined/.test(text) ? giveUp : [click('Pay'), done]));
  expect(await agent.run('Pay', { url })).toMatchObject({ status: 'failed', message: 'Declined' });
  expect(model.requests[1].text).toContain('Your finish was not taken');
});

test('act throws when its last real action failed, whatever was only looked at afterwards', async () => {
  const { agent, url } = await setUp([click('No such button'), { command: 'find', text: 'Pay' }, done]);
  await expect(agent.act('Pay', { url })).rejects.toThrow(/Could not do "Pay": Nothing on the page matches/);
});

test('a form that the browser refused is no success, until it has been filled in and sent', async () => {
  const stubborn = await setUp(({ system }) => (system.includes('check a claim') ? verdict(false) : done), {
    hooks: { beforeStep: ({ index }) => (index ? undefined : { actions: [click('Register')] }) },
  });
  const error = await stubborn.agent.act('Register', { url: stubborn.url }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(RunError);
  expect(error.run).toMatchObject({
    status: 'failed',
    error: { kind: 'verification' },
    verification: { by: 'evidence', passed: false, reason: expect.stringContaining('"Name" is invalid') },
  });

  const { agent, url } = await setUp([
    click('Register'),
    [{ command: 'type', target: 'Name', text: 'Ada' }, click('Register')],
    done,
  ]);
  expect((await agent.act('Register', { url })).verification).toEqual({ by: 'planner', passed: true });
});

test.for([
  ['a new address each time', `'/pay?' + Math.random()`],
  ['one address for all', `'/pay'`],
])('a refusal for one record stands although the same button works for the next, at %s', async ([, address]) => {
  const pay = (bill: string) => `<button onclick="fetch(${address}, { method: 'POST', body: '${bill}' })">Pay</button>`;
  const statuses: number[] = [];
  const site = await serve({
    '/': `<table><tr><td>Rent<td>${pay('rent')}<tr><td>Water<td>${pay('water')}</table>`,
    '/rent': pay('rent'),
    '/water': pay('water'),
    '*': (_, response) => void response.writeHead(statuses.shift() ?? 200).end(),
  });
  const page = await newPage();
  const statusAfter = async (...actions: AnyAction[]) => {
    statuses.push(422);
    const planner = { decide: async () => ({ actions: [actions.shift() ?? done] }) };
    await using agent = createAgent({ planner, page });
    return (await agent.run('Pay the bills', { url: site.url })).status;
  };
  const inRow = (near: string) => ({ command: 'click', target: { name: 'Pay', near } });
  const onPage = (bill: string) => [{ command: 'navigate', url: `${site.url}/${bill}` }, click('Pay')];

  expect(await statusAfter(inRow('Rent'), inRow('Water'))).toBe('failed');
  expect(await statusAfter(inRow('Rent'), inRow('Water'), inRow('Rent'))).toBe('succeeded');
  expect(await statusAfter(...onPage('rent'), ...onPage('water'))).toBe('failed');
  expect(await statusAfter(...onPage('rent'), ...onPage('water'), ...onPage('rent'))).toBe('succeeded');
});

test('a write that the server refused is no success, unless a retry went through or the refusal was the goal', async () => {
  const { agent, model, statuses, url } = await setUp([
    ...[click('Save'), done, verdict(false), click('Save'), done],
    ...[click('Save'), done, verdict(true, 'It was refused.')],
  ]);
  statuses.push(500, 200, 403);
  expect(await agent.run('Save', { url })).toMatchObject({ status: 'succeeded', verification: { by: 'planner' } });
  expect(model.requests[3].text).toMatch(/could not be verified. The server answered 500 to POST/);
  expect((await agent.run('See that a guest cannot save')).verification).toMatchObject({ by: 'model', passed: true });
});

test('a function that does not pass sends the planner back to work', async () => {
  const { agent, url } = await setUp([click('Add'), done, click('Add'), done]);
  const seen: unknown[] = [];
  const verify = (page, run) => seen.push(run.message) > 0 && hasTwoItems(page);
  const run = await agent.run('Add two', { url, verify });
  expect(run).toMatchObject({ status: 'succeeded', verification: { by: 'function', passed: true } });
  expect(seen).toEqual(['Done', 'Done']);
});

test('a run that never passes fails with the reason, and is not recorded', async () => {
  const store = memoryStore();
  const { agent, url } = await setUp([click('Add'), done, done, done], { store, replay: 'read-write' });
  const run = await agent.run('Add two', { url, verify: () => Promise.reject(new Error('The order has one item.')) });
  expect(run).toMatchObject({ status: 'failed', message: 'Success could not be verified. The order has one item.' });
  expect((await new Recordings(store).list()).recordings).toEqual([]);
});

test('a function that returns nothing has not passed', async () => {
  const { agent, url } = await setUp([done]);
  expect((await agent.run('Look', { url, verify: () => undefined })).message).toContain('must return true or false');
});

test("a claim is judged from the page and the results, without the planner's notes", async () => {
  const { agent, model, url } = await setUp([
    { actions: [click('Add')], note: 'surely enough' },
    done,
    verdict(false, 'There is 1 item.'),
    click('Add'),
    done,
    verdict(true),
  ]);
  const run = await agent.run('Add some', { url, variables: { n: 2 }, verify: 'There are {{n}} items' });
  expect(run.verification).toMatchObject({ by: 'model', passed: true, claim: 'There are 2 items' });
  expect(run.usage.byPurpose?.verification?.calls).toBe(2);
  expect(model.requests[2].text).toMatch(/There are 2 items.*Clicked.*Items: 1/s);
  expect(model.requests[2].text).not.toContain('surely enough');
  expect(model.requests[3].text).toContain('There is 1 item.');
});

test('a resumed run keeps its check, and asks for a function that it could not store', async () => {
  const store = memoryStore();
  const ask = { command: 'ask_user', question: 'Go on?' };
  const first = await setUp([ask, ask], { store });
  await first.agent.run('Add two', { id: 'claim', url: first.url, verify: true });
  await first.agent.run('Add two', { id: 'function', url: first.url, verify: hasTwoItems });

  const { agent } = await setUp([done, verdict(true), [click('Add'), click('Add')], done], { store });
  expect((await agent.resume('claim', 'yes')).verification).toMatchObject({ by: 'model', claim: 'Add two' });
  await expect(agent.resume('function', 'yes')).rejects.toThrow('began with a verify function');
  expect((await agent.resume('function', 'yes', { verify: hasTwoItems })).verification?.by).toBe('function');
  await expect(agent.run('Add two', { id: 'claim', url: 'http://other.test/' })).rejects.toThrow('for this goal at');
});

test('a claim needs a model', async () => {
  const agent = createAgent({ page: await newPage(), planner: { decide: async () => ({ actions: [done] }) } });
  await expect(agent.run('Look', { verify: true })).rejects.toThrow('verify needs a model');
});

test.each([
  ['Total: $240', 'Total: $24', false],
  ['Total: $24.50', 'Total: $24', false],
  ['Total: $1,024', '024', false],
  ['合計２４０円', '合計２４', false],
  ['Total: $24.', 'Total: $24', true],
  ['合計24円です', '合計24円', true],
])('%s shows %s: %s', (text, part, shows) => {
  expect([hasText(text, part), hasPhrase(text, part)]).toEqual([shows, shows]);
});
