// The recipes of docs/providers.md that go through the AI SDK, with the packages that they name.
import { createAmazonBedrock } from 'bedrock-v4';
import { createOpenAI } from 'openai-v4';
import { fromAiSdk } from 'tabwright/providers';
import { createVertexAnthropic } from 'vertex-v4/anthropic';
import { expect, test } from 'vitest';
import { tariffOf } from '../../src/inference/prices.ts';
import { anthropicApi } from '../providers/apis/anthropic.ts';
import { KEY, serveApi } from '../providers/apis/api.ts';
import { responsesApi } from '../providers/apis/openai.ts';
import { at, converse, HELLO } from '../providers/fixtures.ts';
import { serve } from '../support/server.ts';

const FORCED = 'tool_choice: type "tool" and "any" are not supported for this model.';
const schema = { type: 'object', properties: { a: { type: 'string' } }, required: ['a'] };

/** A host of Claude that rejects a forced tool, as Sonnet 5.6 does. */
async function host(answer: (hasTools: boolean) => unknown) {
  return serve({
    '*'({ body }, response) {
      const isForced = /"tool_?choice":\{("type":)?"(any|tool)"/i.test(body);
      response.writeHead(isForced ? 400 : 200, { 'content-type': 'application/json' });
      response.end(JSON.stringify(isForced ? { message: FORCED } : answer(body.includes('"tools"'))));
    },
  });
}

async function bedrock() {
  const reasoning = { reasoningContent: { reasoningText: { text: 'Let me see.', signature: 'sealed' } } };
  const call = { toolUse: { toolUseId: 'call_1', name: 'click', input: { target: 'e1' } } };
  const server = await host((hasTools) => ({
    output: { message: { role: 'assistant', content: hasTools ? [reasoning, call] : [{ text: '{"a":"b"}' }] } },
    stopReason: hasTools ? 'tool_use' : 'end_turn',
    usage: { inputTokens: 100, outputTokens: 20, totalTokens: 120 },
  }));
  const provider = createAmazonBedrock({ region: 'us-east-1', apiKey: KEY, baseURL: server.url });
  return { server, model: fromAiSdk(provider('us.anthropic.claude-sonnet-5-6')), mark: 'cachePoint', dollars: 2.2 };
}

async function vertex() {
  const server = await host((hasTools) =>
    hasTools
      ? anthropicApi.call([{ id: 'call_1', name: 'click', input: { target: 'e1' } }], 'sealed')
      : anthropicApi.answer('{"a":"b"}', 'end'),
  );
  const provider = createVertexAnthropic({
    project: 'mine',
    location: 'global',
    baseURL: server.url,
    generateAuthToken: async () => KEY,
  });
  return { server, model: fromAiSdk(provider('claude-sonnet-5-6')), mark: 'cache_control', dollars: 2 };
}

test.for([bedrock, vertex])('Claude on %o converses with a cache, fills a schema and has a price', async (start) => {
  const { server, model, mark, dollars } = await start();
  expect((await converse(model)).calls).toEqual([{ id: 'call_1', name: 'click', input: { target: 'e1' } }]);
  expect(server.requests[1]?.body).toContain('"signature":"sealed"');
  expect(server.requests[1]?.body.split(`"${mark}"`)).toHaveLength(4);
  expect((await model.generate({ ...HELLO, schema })).text).toBe('{"a":"b"}');
  expect((await tariffOf(model))?.({ inputTokens: 100_000, outputTokens: 0 })).toBeCloseTo(dollars / 10);
});

test('OpenAI, under any name, is told to cache only the system prompt of a single request', async () => {
  const server = await serveApi(responsesApi);
  const { baseURL, apiKey } = at(server);
  await fromAiSdk(createOpenAI({ baseURL, apiKey }).responses('our-deployment')).generate(HELLO);
  expect(server.seen[0]?.body).toMatchObject({
    prompt_cache_options: { mode: 'explicit' },
    input: [{ content: [{ prompt_cache_breakpoint: { mode: 'explicit' } }] }, {}],
  });
});
