import { setTimeout as delay } from 'node:timers/promises';
import { createAgent, fileStore, loadRun, memoryStore } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { folder } from '../store/places.ts';
import { newPage } from '../support/browser.ts';
import { agentThat, FINISH, NAME, PAY, shop } from './shop.ts';

const ASK = { command: 'ask_user', question: 'Whose name?' };
/** Does something, and then never answers. */
const stall = (first: () => void) => () => new Promise<never>(first);

describe('a question', () => {
  it('pauses the run, and the model reads the answer when it is resumed', async () => {
    const { url, orders } = await shop();
    const model = scriptedModel([
      ASK,
      ({ text }) => [{ ...NAME, text: /answered: (\w+)/.exec(text)?.[1] }, PAY],
      FINISH,
    ]);
    const agent = createAgent({ model, page: await newPage() });
    const paused = await agent.run('Order', { url });
    expect(paused).toMatchObject({ status: 'paused', pending: { kind: 'question', question: 'Whose name?' } });

    const run = await agent.resume(paused.id, 'Grace');
    expect(run).toMatchObject({ id: paused.id, status: 'succeeded', resumes: 1, usage: { calls: 3 } });
    expect(run).not.toHaveProperty('pending');
    expect(orders).toMatchObject([{ name: 'Grace' }]);
    expect(paused).toMatchObject({ steps: [{ results: [{ ok: false }] }], usage: { calls: 1 } });
    expect(await agent.resume(paused.id, 'Again')).toEqual(run);
  });

  it('is answered in another agent, which gets back the page, the variables and the output schema', async () => {
    const [{ url, orders }, dir] = await Promise.all([shop(), folder()]);
    const first = await agentThat([[{ ...NAME, text: '{{who}}' }, ASK]], { store: fileStore(dir) });
    const output = z.object({ total: z.number() });
    await first.run('Order for {{who}}', { url, id: 'a', variables: { who: 'Ada' }, output });
    await first.close();

    const turns = [PAY, { ...FINISH, output: { total: 'many' } }, { ...FINISH, output: { total: 20 } }];
    const later = await agentThat(turns, { store: fileStore(dir) });
    expect(await later.resume('a', 'Ada')).toMatchObject({ status: 'succeeded', output: { total: 20 } });
    expect(later.contexts[0]?.variables).toEqual({ who: 'Ada' });
    expect(orders).toMatchObject([{ name: 'Ada' }]);
  });

  it('gets its page back after the agent has run something else', async () => {
    const { url, orders } = await shop({ '/other': 'Elsewhere' });
    const agent = await agentThat([[NAME, ASK], FINISH, PAY]);
    const { id } = await agent.run('Order', { url });
    await agent.run('Look', { url: `${url}/other` });
    expect((await agent.resume(id)).status).toBe('succeeded');
    expect(orders).toMatchObject([{ name: 'Ada' }]);
  });

  it('leaves an assert unable to change the page', async () => {
    const [{ url, orders }, store] = [await shop(), memoryStore()];
    const first = await agentThat([() => Promise.reject(new Error('down'))], { store });
    await expect(first.assert('It costs $20', { url, id: 'a' })).rejects.toThrow('down');
    const run = await (await agentThat([PAY], { store })).resume('a');
    expect(run).toMatchObject({ claim: 'It costs $20', steps: [{ results: [{ error: { kind: 'policy' } }] }, {}] });
    expect(orders).toEqual([]);
  });
});

describe('pause()', () => {
  it('lets the action in progress finish, and begins no other', async () => {
    const { url, orders } = await shop();
    const agent = await agentThat([[NAME, PAY], PAY]);
    agent.on('action', ({ action }) => action.command === 'type' && agent.pause());
    const paused = await agent.run('Order', { url });
    expect(paused).toMatchObject({ status: 'paused', pending: { kind: 'takeover' }, submitted: 'no' });

    await agent.page.getByLabel('Name').fill('Typed by a person');
    expect((await agent.resume(paused.id, 'I fixed the name')).status).toBe('succeeded');
    expect(orders).toMatchObject([{ name: 'Typed by a person' }]);
    expect(agent.contexts[1]?.notices?.join()).toMatch(/took over the browser.*I fixed the name/);
  });

  it('does not wait for the planner, and does nothing between runs', async () => {
    const { url } = await shop();
    const agent = await agentThat([stall(() => agent.pause())]);
    const { id, status } = await agent.run('Order', { url });
    expect([status, agent.contexts[0]?.signal?.aborted]).toEqual(['paused', true]);
    agent.pause();
    expect((await agent.resume(id)).status).toBe('succeeded');
  });

  it('opens the first address on resuming if it came before that', async () => {
    const { url } = await shop();
    const agent = await agentThat([]);
    const running = agent.run('Order', { url });
    agent.pause();
    expect(await running).toMatchObject({ status: 'paused', steps: [] });
    expect((await agent.resume((await running).id)).steps[0]?.observation.text).toContain('Checkout');
  });

  it("carries a person's login into a later agent", async () => {
    const { url } = await shop({ '/account': ({ headers }) => `Cookies: ${headers.cookie}` });
    const store = memoryStore();
    const first = await agentThat([stall(() => first.pause())], { store });
    await first.run('Look', { url, id: 'a' });
    await first.page.evaluate('document.cookie = "user=ada"');
    await first.page.goto(`${url}/account`);
    await first.close();
    expect((await (await agentThat([], { store })).resume('a')).steps[0]?.observation.text).toContain('user=ada');
  });

  it('leaves a page alone that is still open when another agent resumes on it', async () => {
    const [{ url }, page, store] = [await shop(), await newPage(), memoryStore()];
    const first = await agentThat([ASK], { page, store });
    await first.run('Look', { url, id: 'a' });
    await first.close();
    await page.getByLabel('Name').fill('By hand');
    await (await agentThat([], { page, store })).resume('a');
    expect(await page.getByLabel('Name').inputValue()).toBe('By hand');
  });
});

describe('the failure hook', () => {
  const MISSING = { command: 'click', target: 'Coupon' };

  it('retries, skips or stops', async () => {
    const { url, orders } = await shop();
    const attempts: number[] = [];
    const answers = ['retry', 'skip', 'stop'] as const;
    const onFailure = ({ attempt }: { attempt: number }) => answers[attempts.push(attempt) - 1];
    const agent = await agentThat(
      [
        [MISSING, NAME],
        [MISSING, PAY],
      ],
      { hooks: { onFailure } },
    );
    expect(await agent.run('Order', { url })).toMatchObject({ status: 'failed', error: { kind: 'not_found' } });
    expect(attempts).toEqual([1, 2, 1]);
    expect(await agent.page.getByLabel('Name').inputValue()).toBe('Ada');
    expect(orders).toEqual([]);
  });

  it('is waited for off the clock, and so is an answer', async () => {
    const [{ url }, page] = [await shop(), await newPage()];
    await page.goto(url);
    const timeoutMs = 30_000;
    // The clock is moved on by more than the whole limit while each person thinks.
    const think = async <T>(answer: T) => {
      await delay(1);
      vi.advanceTimersByTime(timeoutMs * 2);
      return answer;
    };
    const hooks = { onFailure: () => think('skip' as const) };
    const agent = await agentThat([MISSING, ASK], { page, hooks, askUser: () => think('Ada') });
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'], shouldAdvanceTime: true });
    const run = await agent.run('Order', { limits: { timeoutMs } }).finally(() => vi.useRealTimers());
    expect(run).toMatchObject({ status: 'succeeded', steps: [{}, { results: [{ data: 'Ada' }] }, {}] });
  });
});

describe('an abort', () => {
  it('returns the run, which says that the order may have gone, and does not send it again', async () => {
    const [{ url, orders, state }, store] = [await shop(), memoryStore()];
    const controller = new AbortController();
    state.onOrder = () => controller.abort();
    const first = await agentThat([[NAME, PAY]], { store });
    const stopped = await first.run('Order', { url, id: 'a', signal: controller.signal });
    expect(stopped).toMatchObject({ status: 'stopped', error: { kind: 'aborted' } });
    expect(stopped.submitted).not.toBe('no');
    expect(stopped.steps[0]?.results[1]?.submitted).toBeDefined();
    expect(await loadRun(store, 'a')).toEqual(stopped);

    const run = await (await agentThat([PAY], { store })).run('Order', { url, id: 'a' });
    expect(run.steps[1]?.results[0]?.message).toContain('not done again');
    expect(orders).toHaveLength(1);
  });

  it('ends a wait for the failure hook', async () => {
    const { url } = await shop();
    const controller = new AbortController();
    const agent = await agentThat([{ command: 'back' }], { hooks: { onFailure: stall(() => controller.abort()) } });
    const run = await agent.run('Order', { url, signal: controller.signal });
    expect(run).toMatchObject({ status: 'stopped', submitted: 'no', error: { kind: 'aborted' } });
  });
});

it('resumes a run that a limit stopped, counting afresh', async () => {
  const { url, orders } = await shop();
  const agent = await agentThat([NAME, PAY]);
  const { id } = await agent.run('Order', { url, limits: { maxSteps: 1 } });
  expect(await agent.resume(id)).toMatchObject({ status: 'stopped', steps: { length: 2 }, submitted: 'yes' });
  expect(await agent.resume(id)).toMatchObject({ status: 'succeeded', resumes: 2, submitted: 'yes' });
  expect(orders).toHaveLength(1);
});

it('says where it looked for a run that it does not know', async () => {
  await expect((await agentThat([])).resume('a')).rejects.toThrow(/no run "a" in this agent.*same store/);
  await expect((await agentThat([], { store: memoryStore() })).resume('a')).rejects.toThrow('no run "a" in the store');
  await expect((await agentThat([])).resume({ id: 'a' } as never)).rejects.toThrow('resume(run.id)');
});
