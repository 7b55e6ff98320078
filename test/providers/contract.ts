import { inspect } from 'node:util';
import { ActionSpace, Inference } from 'tabwright';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { toJsonSchema } from '../../src/actions/json-schema.ts';
import { parseOutput } from '../../src/actions/output.ts';
import { KEY, serveApi, type Turn } from './apis/api.ts';
import { at, CALLS, CONVERSATION, converse, HELLO, PIXEL, SPACES, type Subject, TREE, WITH_TOOLS } from './fixtures.ts';

const SAMPLES = 8;

/** What every adapter must do. */
export function testContract({ api, make, dropsReasoning }: Subject): void {
  const failure = (status: number, headers?: Record<string, string>) => ({
    status,
    headers,
    body: api.error(status, 'Not now.'),
  });
  const step = { ...HELLO, schema: new ActionSpace().jsonSchema() };
  async function start(...script: Turn[]) {
    const server = await serveApi(api, ...script);
    return { server, model: make(at(server)) };
  }

  test('carries a conversation with an image, and counts cached and reasoning tokens', async () => {
    const { server, model } = await start({ text: 'Red.' });
    expect(await model.generate(CONVERSATION)).toEqual({
      text: 'Red.',
      stop: 'end',
      usage: { inputTokens: 100, outputTokens: 20, ...api.cache },
    });
    expect(server.seen[0]).toMatchObject({
      system: 'Be brief.',
      maxOutputTokens: 200,
      turns: [
        { role: 'user', text: 'What is this?', images: [PIXEL] },
        { role: 'assistant', text: 'A dot.' },
        { role: 'user', text: 'Which colour?' },
      ],
    });
    expect(server.seen[0]?.cached).not.toBe(false);
  });

  test('reads parallel calls, and sends back their results, its own reasoning and no other', async () => {
    const { server, model } = await start({ calls: CALLS });
    expect(await converse(model)).toMatchObject({ calls: CALLS, stop: 'end' });
    expect(server.rejected).toEqual([]);
    expect(server.seen[1]).toMatchObject({
      tools: [{ name: 'click', schema: { properties: { target: { type: 'string' } } } }, { name: 'back' }],
      turns: [
        { role: 'user', text: 'Hello?' },
        { role: 'assistant', calls: CALLS, signed: dropsReasoning ? [] : [expect.stringMatching(/^.{43}=$/)] },
        { role: 'user', results: [{ result: 'Result 0' }, { result: expect.stringContaining('Result 1') }] },
        { role: 'assistant', calls: [{ input: { target: 'e2' } }], signed: [] },
        { role: 'user', results: [{ result: 'Clicked.' }], text: 'Look.', images: [PIXEL] },
      ],
    });
  });

  test('tells a prompt that is too long from any other rejection, and does not send it again', async () => {
    const { server, model } = await start(api.overflow);
    await expect(model.generate(step)).rejects.toMatchObject({ kind: 'model', remedy: 'shorten' });
    expect(server.requests).toHaveLength(1);
  });

  test('sends no blank text and no half of a surrogate pair', async () => {
    const { server, model } = await start();
    const content = [' ', 'cut \ud83d'].map((text) => ({ type: 'text' as const, text }));
    await model.generate({ system: '', messages: [{ role: 'user', content }], maxOutputTokens: 16 });
    expect(server.seen[0]).toMatchObject({ system: '', turns: [{ text: 'cut ' }] });
  });

  test.for(Object.entries(SPACES))(
    'has the API enforce %s, and maps what it may write back',
    async ([, { actions, ...options }]) => {
      const { server, model } = await start();
      const schema = actions.jsonSchema(options);
      const original = z.fromJSONSchema(schema);
      for (let count = 0; count < SAMPLES; count++) {
        const reply = JSON.parse((await model.generate({ ...HELLO, schema })).text);
        expect(original.safeParse(reply).error).toBeUndefined();
        for (const action of reply.actions) {
          actions.parse(action);
          if (options.output && action.output) parseOutput(options.output, action.output);
        }
      }
      expect(server.rejected).toEqual([]);
      expect(server.seen.filter((asked) => asked.schema)).toHaveLength(SAMPLES);
      expect(new Set(server.requests.map(({ body }) => body)).size).toBe(1);
    },
  );

  test.for([
    ['recursive', TREE],
    ['untyped', z.object({ children: z.unknown() })],
  ] as const)('gets a %s schema to the model one way or the other', async ([, output]) => {
    const { server, model } = await start({ text: '{"children":[{"children":[]}]}' });
    const { text } = await model.generate({ ...HELLO, schema: toJsonSchema(output) });
    expect(JSON.parse(text)).toEqual({ children: [{ children: [] }] });
    expect(server.rejected).toEqual([]);
    expect(JSON.stringify(server.seen[0]?.schema) ?? server.seen[0]?.system).toContain('"children"');
  });

  test('puts a refused schema in the prompt, and does not offer it again', async () => {
    const { server, model } = await start(api.refusedSchema);
    await model.generate(step);
    await model.generate(step);
    expect(server.seen.map(({ schema }) => Boolean(schema))).toEqual([true, false, false]);
    expect(server.seen[2]?.system).toContain(JSON.stringify(step.schema));
  });

  test('serves Inference a decision, with no schema in a prompt that lists the commands', async () => {
    const actions = [{ command: 'click', target: 'e1' }];
    const server = await serveApi(api, { text: JSON.stringify({ actions }) });
    const model = make({ ...at(server), tools: false });
    const observation = { url: 'about:blank', title: '', text: '[e1 button "Pay"]', elements: [] };
    expect(await new Inference(model).decide({ goal: 'Pay', observation: observation as never })).toEqual({ actions });
    expect(server.seen[0]?.schema).toBeDefined();
    expect(server.seen[0]?.system).not.toContain('"properties"');
  });

  test.for(api.neverRefuses ? (['length'] as const) : (['length', 'refusal'] as const))(
    'reports a stop for %s, and does not retry',
    async (stop) => {
      const { server, model } = await start({ text: '{"actions":[', stop });
      expect(await model.generate(step)).toMatchObject({ stop, usage: { outputTokens: 20 } });
      expect(server.requests).toHaveLength(1);
    },
  );

  test('tries again after a rate limit, an overload and a dropped connection', async () => {
    const { server, model } = await start(failure(429), failure(503), 'drop', { text: 'At last.' });
    expect((await model.generate(HELLO)).text).toBe('At last.');
    expect(server.requests).toHaveLength(4);
  });

  test('gives up after its retries, or at once when told to wait for long', async () => {
    const server = await serveApi(api, failure(500), failure(500), failure(429, { 'retry-after': '3600' }));
    const model = make({ ...at(server), retries: 1 });
    await expect(model.generate(HELLO)).rejects.toMatchObject({
      kind: 'model',
      message: `${model.id} answered 500: Not now.`,
    });
    await expect(model.generate(HELLO)).rejects.toThrow('Try again in 3600 s.');
    expect(server.requests).toHaveLength(3);
  });

  test('does not retry a spent quota or a bad request', async () => {
    const { server, model } = await start(api.spentQuota, failure(400));
    await expect(model.generate(step)).rejects.toThrow('credit and quota');
    await expect(model.generate(WITH_TOOLS)).rejects.toThrow('answered 400');
    expect(server.requests).toHaveLength(2);
  });

  test('does not retry a bad key, or repeat it when the server does', async () => {
    const server = await serveApi(api);
    const error = await make({ ...at(server), apiKey: `${KEY}x` })
      .generate(step)
      .catch((error) => error);
    expect(error.message).toContain('provided: [key]. Check the API key.');
    expect(inspect([error, make(at(server))], { depth: null, showHidden: true })).not.toContain(KEY);
    expect(server.requests).toHaveLength(1);
  });

  test('times out on a server that never answers', async () => {
    const model = make({ ...at(await serveApi(api, 'hang')), timeoutMs: 30, retries: 0 });
    await expect(model.generate(HELLO)).rejects.toMatchObject({
      kind: 'model',
      message: expect.stringContaining('no answer in 30 ms'),
    });
  });

  test('hangs up when aborted', async () => {
    const { server, model } = await start('hang');
    const controller = new AbortController();
    const reply = model.generate({ ...HELLO, signal: controller.signal });
    await expect.poll(() => server.seen.length, { interval: 5 }).toBe(1);
    controller.abort();
    await expect(reply).rejects.toMatchObject({ kind: 'aborted' });
    await expect.poll(server.hungUp, { interval: 5 }).toBe(1);
  });
}
