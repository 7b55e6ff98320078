import {
  ActionSpace,
  Agent,
  type AgentOptions,
  createAgent,
  createEvents,
  Executor,
  Inference,
  Perception,
  RunError,
} from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { newPage } from '../support/browser.ts';
import { serve } from '../support/server.ts';

const done = (message = 'Done', output?: unknown) => ({ command: 'finish', status: 'succeeded', message, output });
const click = (target: string) => ({ command: 'click', target });

async function setUp(script: Parameters<typeof scriptedModel>[0], options: AgentOptions = {}) {
  const site = await serve({
    '/': `<form method="post" action="/save"><label>Name <input name="name"></label><button>Save</button></form>
      <button>Idle</button><button onclick="this.after('+')">More</button>`,
    '/save': ({ body }) => `Saved ${body} <button onclick="fetch('/undo')">Idle</button>`,
  });
  const model = scriptedModel(script);
  const page = await newPage();
  const agent = createAgent({ model, page, ...options });
  onTestFinished(() => agent.close());
  const saved = () => site.requests.filter(({ method }) => method === 'POST').map(({ body }) => body);
  return { agent, model, page, site, saved, url: site.url };
}

test('a run does its task, and its record is plain JSON with a typed output', async () => {
  const { agent, model, saved, url } = await setUp(
    [
      { actions: [{ command: 'type', target: 'e1', text: '{{who}}' }, click('e2')], note: 'sent once' },
      done('Saved', { count: 'one' }),
      done('Saved', { count: 1 }),
    ],
    { instructions: 'Be brief.' },
  );
  const run = await agent.run('Save {{who}}', {
    url,
    variables: { who: 'Ann' },
    output: z.object({ count: z.number() }),
  });
  expect(saved()).toEqual(['name=Ann']);
  expect(run).toMatchObject({
    version: 2,
    status: 'succeeded',
    goal: 'Save {{who}}',
    output: { count: 1 },
    submitted: 'yes',
    usage: { calls: 3 },
  });
  expect(JSON.parse(JSON.stringify(run))).toEqual(run);

  const [first, second, third] = model.requests;
  expect(first.system).toContain('Be brief.');
  expect(first.text).toContain(String(new Date().getFullYear()));
  expect(first.text).toContain('{{who}} = "Ann"');
  expect(second.text).toMatch(/sent once[\s\S]*Clicked e2 \(button "Save"\)[\s\S]*Saved name=Ann/);
  expect(third.text).toMatch(/count: .*expected number/);
});

describe('a batch is cut short', () => {
  test('when an action fails', async () => {
    const { agent, model, saved, url } = await setUp([[click('Nowhere'), click('Save')], done()]);
    const run = await agent.run('Save', { url });
    expect(run.steps[0].results).toHaveLength(1);
    expect(saved()).toEqual([]);
    expect(model.requests[1].text).toContain('Not run: {"command":"click"');
  });

  test('when the page changes under it', async () => {
    const { agent, site, url } = await setUp([[click('Save'), click('Idle')], done()]);
    await agent.run('Save', { url });
    expect(site.requests.map((request) => request.url)).toEqual(['/', '/save']);
  });
});

describe('a run is stopped', () => {
  test('at maxSteps, which counts per call', async () => {
    const { agent, page, url } = await setUp(() => click('More'), { limits: { maxSteps: 2 } });
    expect(await agent.run('Go on', { url })).toMatchObject({ status: 'stopped', error: { kind: 'limit' } });
    await agent.run('Go on', { limits: { maxSteps: 1 } });
    expect(await page.textContent('body')).toContain('More+++');
  });

  test('when it repeats itself to no effect, after being told so', async () => {
    const { agent, model, url } = await setUp(() => click('Idle'));
    expect(await agent.run('Go on', { url })).toMatchObject({ status: 'stopped', error: { kind: 'stuck' } });
    expect(model.requests.map(({ text }) => text.includes('You have repeated'))).toEqual([false, false, true, true]);
  });

  test('by its signal, even while the model is silent', async () => {
    const controller = new AbortController();
    const { agent, url } = await setUp([click('More'), () => new Promise(() => controller.abort())]);
    const run = await agent.run('Go on', { url, signal: controller.signal });
    expect(run).toMatchObject({ status: 'stopped', error: { kind: 'aborted' }, steps: [{ results: [{ ok: true }] }] });
  });
});

test.each([
  ['gives up', [{ command: 'finish', status: 'failed', message: 'Sold out' }], 'goal', /Sold out/],
  ['throws', [new Error('overloaded')], 'model', /overloaded/],
  ['talks nonsense', () => 'I cannot see any page.', 'model', /no valid reply/],
])('a model that %s fails the run, which still resolves', async (_, script, kind, message) => {
  const { agent, url } = await setUp(script);
  expect(await agent.run('Buy', { url })).toMatchObject({
    status: 'failed',
    error: { kind },
    message: expect.stringMatching(message),
  });
});

test('hooks are awaited, can replace a decision, and end the run if they throw', async () => {
  const heard = [];
  const hooks = {
    async beforeStep({ index, decision }) {
      heard.push(`before ${decision.actions[0].target}`);
      if (index === 1) throw new Error('enough');
      return { actions: [click('More')] };
    },
    afterStep: async ({ results }) => void heard.push(results[0].message),
  };
  const { agent, saved, url } = await setUp(() => click('Save'), { hooks });
  expect((await agent.run('Save', { url })).error).toEqual({
    kind: 'hook',
    message: 'The beforeStep hook threw: enough',
  });
  expect(heard).toEqual(['before Save', 'Clicked e4 (button "More").', 'before Save']);
  expect(saved()).toEqual([]);
});

test("a planner and a perception of one's own take the place of the model and the page", async () => {
  const perception = { observe: async () => ({ url: '', title: '', text: 'Save', elements: [] }) };
  const planner = {
    decide: async ({ observation, history }) => ({ actions: [history.length ? done() : click(observation.text)] }),
  };
  const { agent, saved, url } = await setUp([], { model: undefined, planner, perception });
  expect((await agent.run('Save', { url })).status).toBe('succeeded');
  expect(saved()).toHaveLength(1);
});

test('an agent made of parts reports each event once, with its run', async () => {
  const { page, url } = await setUp([]);
  await page.goto(url);
  const events = createEvents();
  const heard = [];
  events.on('event', ({ type, runId }) => heard.push(`${type} ${runId}`));
  const planner = new Inference(scriptedModel([done()]), { events });
  await using agent = new Agent({
    perception: new Perception(page, { events }),
    planner,
    executor: new Executor(page, { events }),
    events,
  });
  await agent.run('Look', { id: 'r1' });
  expect(heard).toEqual(
    ['run:start', 'observation', 'model', 'decision', 'action', 'step', 'run:end'].map((type) => `${type} r1`),
  );
});

test('stream ends with the run, and leaving it early stops the run', async () => {
  const { agent, url } = await setUp([done('Seen'), () => new Promise(() => {}), done()]);
  const events = [];
  for await (const event of agent.stream('Look', { url })) events.push(event);
  expect(events.at(-1)).toMatchObject({ type: 'run:end', run: { status: 'succeeded', message: 'Seen' } });

  const ended = new Promise((resolve) => agent.on('run:end', resolve));
  for await (const event of agent.stream('Look')) if (event.type === 'observation') break;
  expect(await ended).toMatchObject({ run: { error: { kind: 'aborted' } } });
});

test('act throws unless the thing was done, whatever the model claims', async () => {
  const { agent, page, url } = await setUp([click('More'), done(), click('Nowhere'), done()]);
  await agent.act('Click More', { url });
  expect(await page.textContent('body')).toContain('More+');
  await expect(agent.act('Click Nowhere')).rejects.toThrow(/Could not do "Click Nowhere": Nothing on the page matches/);
});

test('assert only reads, and throws when the claim does not hold', async () => {
  const { agent, saved, url } = await setUp([
    click('Save'),
    done(),
    { command: 'finish', status: 'failed', message: 'No basket' },
  ]);
  await agent.assert('There is a form', { url });
  expect(saved()).toEqual([]);
  await expect(agent.assert('The basket is full')).rejects.toThrow(RunError);
});

test('a run remembers the last only as a follow-up', async () => {
  const { agent, model, url } = await setUp([done('The blue one'), done(), done()]);
  await agent.run('Pick a lamp', { url });
  await agent.run('Buy it', { followUp: true });
  await agent.run('Pick a chair');
  expect(model.requests.map(({ text }) => text.includes('The blue one'))).toEqual([false, true, false]);
});

test('a run starts at its address even when the model may not navigate', async () => {
  const site = await serve({ '/': '<p>Here</p>' });
  const model = scriptedModel([{ command: 'finish', status: 'succeeded', message: '' }]);
  await using agent = createAgent({ model, page: await newPage(), actions: new ActionSpace().without('navigate') });
  expect((await agent.run('Look', { url: site.url })).steps[0].observation.text).toContain('Here');
  expect(model.requests[0].system).not.toContain('navigate');
});
