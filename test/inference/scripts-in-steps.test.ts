// With no strategy, a model that takes tools writes a script where it sees fit.
import { Agent, Executor, Inference, memoryStore, Perception } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { textOf } from '../../src/inference/messages.ts';
import { newPage } from '../support/browser.ts';
import { serve } from '../support/server.ts';
import { agentOn, finish } from './fixtures.ts';

const WITH_TOOLS = { tools: true };
const FROM_SCRIPT = { ...finish, outputFromScript: true };
const script = (code: string) => ({ command: 'script', code });
const lastTurnsOf = ({ requests }: ReturnType<typeof scriptedModel>) =>
  requests.map(({ messages }) => textOf(messages.slice(-1)));

const NAMES = ['Ash', 'Birch', 'Cedar', 'Elm', 'Fir', 'Oak', 'Pine'];
const BILLS = {
  '/': `<!doctype html><ul>${NAMES.map((name) => `<li>${name} <button onclick="fetch('/send',{method:'POST',body:'${name}'})">Send</button>`).join('')}</ul>`,
  '/send': 'ok',
};
const sending = (names: string[]) =>
  script(`for (const near of ${JSON.stringify(names)}) await click({ target: { name: 'Send', near } });`);
const sentTo = ({ requests }: { requests: Array<{ method: string; body: string }> }) =>
  requests.filter(({ method }) => method === 'POST').map(({ body }) => body);

test("a script's value is the output as it is, without the model typing it again", async () => {
  const items = Array.from({ length: 60 }, (_, index) => ({ name: `Gift for {{who}} ${index}`, price: index }));
  const rows = items.map(({ name, price }) => `<tr><td>${name}<td>${price}`).join('');
  const read = (price: string) =>
    script(`const [{ rows }] = await tables(); return rows.map((row) => ({ name: row.Name, price: ${price} }))`);
  const replies = [FROM_SCRIPT, read('row.Price'), FROM_SCRIPT, [read('+row.Price'), FROM_SCRIPT], FROM_SCRIPT];
  const model = scriptedModel(replies, WITH_TOOLS);
  const { agent, url } = await agentOn(`<table><tr><th>Name<th>Price${rows}</table>`, { model });
  const output = z.array(z.object({ name: z.string(), price: z.number() }));
  const run = await agent.run('List the prices', { url, output, variables: { who: 'Ann' } });

  expect(run.output).toEqual(items);
  const [, noScript, , unfit, early] = lastTurnsOf(model);
  expect(noScript).toContain('needs the last script to have returned a value');
  expect(unfit).toMatch(/Nothing was done.*price/s);
  expect(early).toContain('Not run. Call it again');
});

test("a replay gives that script's new value, with no model call", async () => {
  let names = ['Ash', 'Elm'];
  const page = () => `<!doctype html><table><tr><th>Name${names.map((name) => `<tr><td>${name}`).join('')}</table>`;
  const list = script('const [{ rows }] = await tables(); return rows.map((row) => row.Name)');
  const replies = [list, FROM_SCRIPT].map((action) => ({ actions: [action], basis: {} }));
  const model = scriptedModel(replies, WITH_TOOLS);
  const { agent, url } = await agentOn({ '/': page }, { model, store: memoryStore(), replay: 'read-write' });
  const options = { url, output: z.array(z.string()), variables: { who: 'Ann' } };
  expect((await agent.run('List the names', options)).output).toEqual(names);
  names = ['Oak', '{{who}}'];
  expect((await agent.run('List the names', options)).output).toEqual(names);
  expect(model.requests).toHaveLength(2);
});

test('after a failed script the model is told once of all that it sent, and none of it is sent again', async () => {
  const [first, rest] = [NAMES.slice(0, 6), NAMES.slice(6)];
  const looking = { command: 'find', text: 'Pine' };
  const model = scriptedModel([sending([...first, 'Yew']), looking, sending(NAMES), sending(rest), finish], WITH_TOOLS);
  const { agent, url, site } = await agentOn(BILLS, { model });
  await agent.run('Send all', { url });

  expect(sentTo(site)).toEqual(NAMES);
  const [, failed, later] = lastTurnsOf(model);
  expect(failed?.match(/SUBMITTED: .*/g)).toEqual(first.map((name) => expect.stringContaining(name)));
  expect(later).not.toContain('SUBMITTED');
});

test('a model whose scripts keep failing is told to go by steps', async () => {
  const scripts = [1, 2, 3, 4].map((number) => script(`throw new Error('try ${number}')`));
  const model = scriptedModel([...scripts, { ...finish, status: 'failed' }], WITH_TOOLS);
  const { agent, url } = await agentOn(BILLS, { model });
  await agent.run('Send all', { url });
  expect(lastTurnsOf(model).map((turn) => turn.includes('step by step'))).toEqual([false, false, false, false, true]);
});

test("middleware and the policy see a script's actions, and beforeStep sees only the script", async () => {
  const [byHook, byMiddleware]: [string[], string[]] = [[], []];
  const [site, page] = [await serve(BILLS), await newPage()];
  const executor = new Executor(page, {
    policy: { confirm: ({ action }) => (action.command === 'click' ? 'defer' : 'allow') },
  }).use((action, next) => {
    byMiddleware.push(action.command);
    return next(action);
  });
  await using agent = new Agent({
    perception: new Perception(page),
    planner: new Inference(scriptedModel([sending(['Ash'])], WITH_TOOLS)),
    executor,
    hooks: { beforeStep: ({ decision }) => void byHook.push(...decision.actions.map(({ command }) => command)) },
  });
  const run = await agent.run('Send one', { url: site.url });
  expect([run.status, sentTo(site)]).toEqual(['paused', []]);
  expect([byHook, byMiddleware]).toEqual([['script'], ['navigate', 'script', 'click']]);
});
