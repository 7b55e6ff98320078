import { type AgentEvent, Inference, type InferenceOptions, type Model, type ModelReply } from 'tabwright';
import { anthropic } from 'tabwright/providers';
import { scriptedModel } from 'tabwright/testing';
import { describe, expect, test } from 'vitest';
import { Meter } from '../../src/core/usage.ts';
import { estimateInput } from '../../src/inference/budget.ts';
import { anthropicApi } from '../providers/apis/anthropic.ts';
import { serveApi } from '../providers/apis/api.ts';
import { at } from '../providers/fixtures.ts';
import { agentOn, click, finish, observation } from './fixtures.ts';

const price = { inputPerMillion: 2, outputPerMillion: 10, cachedInputPerMillion: 0.2, cacheWritePerMillion: 2.5 };
const usage = { inputTokens: 2_000, outputTokens: 100, cachedInputTokens: 1_000, cacheWriteTokens: 400 };
/** 600 × 2 + 1,000 × 0.2 + 400 × 2.5 + 100 × 10 millionths. */
const COST = 0.0034;
const COUNTER = '<button onclick="out.textContent++">Add</button><p id="out">0</p>';

const replying = (action: object, more?: Partial<ModelReply>): ModelReply => ({
  text: JSON.stringify(action),
  usage,
  ...more,
});
const named = (id: string, more?: Partial<Model>): Model => ({ id, generate: async () => replying(finish), ...more });

async function usageOf(model: Model, options?: InferenceOptions, meter = new Meter()) {
  await new Inference(model, options).decide({ goal: 'Buy it', observation, meter });
  return meter.usage;
}

describe('what a run cost', () => {
  test('is given in all, by model and by purpose', async () => {
    const fast = scriptedModel([replying(click('Add')), replying(click('Subtract'))], { id: 'small', price });
    const main = scriptedModel([replying(finish)], { id: 'large', price });
    const { agent, url } = await agentOn(COUNTER, { model: { main, fast } });
    const calls: AgentEvent<'model'>[] = [];
    agent.on('model', (event) => calls.push(event));
    const run = await agent.run('Add one', { url });

    const spending = (count: number) => ({
      calls: count,
      inputTokens: 2_000 * count,
      outputTokens: 100 * count,
      cachedInputTokens: 1_000 * count,
      cacheWriteTokens: 400 * count,
      durationMs: expect.any(Number),
      costUsd: expect.closeTo(COST * count, 9),
    });
    expect(run.usage).toEqual({
      ...spending(3),
      byModel: { small: spending(2), large: spending(1) },
      byPurpose: { steps: spending(2), recovery: spending(1) },
    });
    expect(calls.at(-1)).toMatchObject({ model: 'large', purpose: 'recovery', costUsd: expect.closeTo(COST, 9) });
  });

  test("comes from the price list, unless the caller's price is given", async () => {
    const listed = named('claude-haiku-4-5', { provider: 'anthropic' });
    expect((await usageOf(listed)).costUsd).toBeCloseTo((600 * 1 + 1_000 * 0.1 + 400 * 1.25 + 100 * 5) / 1e6, 9);
    expect((await usageOf({ ...listed, price })).costUsd).toBeCloseTo(COST, 9);
    const prices = { 'claude-haiku-4-5': { inputPerMillion: 0, outputPerMillion: 0 } };
    expect((await usageOf({ ...listed, price }, { prices })).costUsd).toBe(0);
  });

  test.for([
    ['anthropic', 'claude-sonnet-5-6', 2],
    ['anthropic', 'claude-opus-5-6', 4],
    ['anthropic', 'global.anthropic.claude-sonnet-5-6', 2],
    ['anthropic', 'anthropic.claude-sonnet-5-5', 2.2],
    ['googleVertex', 'claude-sonnet-5-6@default', 2],
    ['openai', 'gpt-6.2-sol', 2],
    ['google', 'models/gemini-4-neon', 3],
  ] as const)('is known for %s as %s', async ([provider, id, perMillion]) => {
    const generate = async () => replying(finish, { usage: { inputTokens: 1_000, outputTokens: 0 } });
    expect((await usageOf({ id, provider, generate })).costUsd).toBeCloseTo(perMillion / 1_000, 9);
  });

  test('is unknown once any call has no price', async () => {
    const meter = new Meter();
    for (const model of [named('known', { price }), named('home-made'), named('known', { price })])
      await usageOf(model, {}, meter);
    expect(meter.usage).not.toHaveProperty('costUsd');
    expect(meter.usage.byModel?.['home-made']).not.toHaveProperty('costUsd');
    expect(meter.usage.byModel?.known?.costUsd).toBeCloseTo(2 * COST, 9);
  });

  test('is that of the fallback which answered', async () => {
    const model = named('first', {
      fallbacks: [named('spare', { price })],
      generate: async () => replying(finish, { model: 'spare' }),
    });
    expect((await usageOf(model)).byModel).toEqual({
      spare: expect.objectContaining({ costUsd: expect.closeTo(COST, 9) }),
    });
  });

  test('is estimated when the model gives no counts, or ones that make no sense', async () => {
    for (const usage of [undefined, { inputTokens: Number.NaN, outputTokens: -1 }])
      expect((await usageOf(scriptedModel([replying(finish, { usage })]))).inputTokens).toBeGreaterThan(1_000);
  });
});

describe('a limit', () => {
  /** Counts more input than the estimate, and uses all the output that it is allowed, up to 300 tokens. */
  const greedy = () =>
    scriptedModel(
      (request) => {
        const outputTokens = Math.min(300, request.maxOutputTokens ?? 300);
        const usage = { inputTokens: Math.floor(estimateInput(request) * 1.4), outputTokens };
        return replying(click('Add'), { usage, stop: outputTokens < 300 ? 'length' : 'end' });
      },
      { price },
    );

  test.each([{ maxTokens: 15_000 }, { maxCostUsd: 0.04 }])(
    'of %o stops the run short of it, with the work so far',
    async (limits) => {
      const { agent, page, url } = await agentOn(COUNTER, { model: greedy(), limits });
      const run = await agent.run('Keep adding', { url });
      expect(run).toMatchObject({
        status: 'stopped',
        error: { kind: 'limit', message: expect.stringContaining(Object.keys(limits).join()) },
      });
      expect(run.usage.inputTokens + run.usage.outputTokens).toBeLessThanOrEqual(
        limits.maxTokens ?? Number.POSITIVE_INFINITY,
      );
      expect(run.usage.costUsd).toBeLessThanOrEqual(limits.maxCostUsd ?? Number.POSITIVE_INFINITY);
      expect(run.steps.length).toBeGreaterThan(1);
      expect(await page.textContent('#out')).toBe(String(run.steps.length));
    },
  );

  test('is kept wherever it falls between two calls', async () => {
    // From past the first call, before which nothing is known of how the model counts.
    for (let maxTokens = 5_000; maxTokens < 13_000; maxTokens += 137) {
      const meter = new Meter({ maxTokens });
      const inference = new Inference(greedy());
      const spend = async () => {
        for (;;) await inference.decide({ goal: 'Buy it', observation, meter });
      };
      await expect(spend()).rejects.toMatchObject({ kind: 'limit' });
      expect(meter.usage.inputTokens + meter.usage.outputTokens).toBeLessThanOrEqual(maxTokens);
    }
  });

  test("leaves a model's own cap alone, and raises one that thinking has used up", async () => {
    const thought = { content: [], stop_reason: 'max_tokens', usage: { input_tokens: 9, output_tokens: 16_384 } };
    const done = { text: JSON.stringify(finish) };
    const server = await serveApi(anthropicApi, done, { status: 200, body: thought }, done);
    for (const maxOutputTokens of [40_000, undefined])
      await usageOf(
        anthropic('claude-sonnet-5-6', { ...at(server), maxOutputTokens }),
        {},
        new Meter({ maxCostUsd: 5 }),
      );
    expect(server.seen.map(({ maxOutputTokens }) => maxOutputTokens)).toEqual([40_000, 16_384, 64_000]);
  });

  test('counts an attempt that timed out, since it may be billed', async () => {
    const server = await serveApi(anthropicApi, 'hang', 'hang', 'hang', 'hang');
    const model = anthropic('claude-sonnet-5-6', { ...at(server), timeoutMs: 30 });
    const spending = usageOf(model, {}, new Meter({ maxCostUsd: 0.4 }));
    await expect(spending).rejects.toMatchObject({ kind: 'limit' });
  });

  test('that is too small for one call lets none be made', async () => {
    const model = greedy();
    await expect(usageOf(model, {}, new Meter({ maxTokens: 500 }))).rejects.toMatchObject({ kind: 'limit' });
    expect(model.requests).toEqual([]);
  });

  test('of time stops a call that could not finish in what is left', async () => {
    const meter = new Meter({}, undefined, { remainingMs: 2_000 });
    meter.record({ model: 'scripted', purpose: 'steps', ...usage, durationMs: 5_000 });
    await expect(usageOf(scriptedModel([finish]), {}, meter)).rejects.toThrow('limits.timeoutMs');
  });

  test('of time ends a call that never answers', async () => {
    const { agent } = await agentOn('', { model: scriptedModel(() => new Promise(() => {})) });
    expect(await agent.run('Wait', { limits: { timeoutMs: 300 } })).toMatchObject({
      status: 'stopped',
      error: { kind: 'limit' },
    });
  });

  test('in dollars needs a price for every model, before anything is spent', async () => {
    const main = greedy();
    const { agent } = await agentOn('', { model: { main, code: named('home-made') }, limits: { maxCostUsd: 1 } });
    await expect(agent.run('Add')).rejects.toMatchObject({
      kind: 'config',
      message: expect.stringContaining('home-made'),
    });
    expect(main.requests).toEqual([]);
  });

  test('counts from now when a run is resumed', async () => {
    const meter = new Meter({ maxTokens: 5_000 }, { inputTokens: 90_000, outputTokens: 0, calls: 9, costUsd: 1 });
    expect(await usageOf(named('known', { price }), {}, meter)).toMatchObject({ inputTokens: 92_000, calls: 10 });
  });
});
