import { ConfigError } from 'tabwright';
import {
  anthropic,
  fromAiSdk,
  gemini,
  huggingface,
  ollama,
  openai,
  openaiCompatible,
  rateLimit,
} from 'tabwright/providers';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { toJsonSchema } from '../../src/actions/json-schema.ts';
import { toModel } from '../../src/providers/resolve.ts';
import { anthropicApi } from './apis/anthropic.ts';
import { KEY, serveApi } from './apis/api.ts';
import { geminiApi } from './apis/gemini.ts';
import { ollamaApi } from './apis/ollama.ts';
import { grammarChatApi, responsesApi, strictChatApi } from './apis/openai.ts';
import { at, CALLS, converse, HELLO, WITH_TOOLS } from './fixtures.ts';

const ok = (body: object) => ({ status: 200, body });
const sizes = { ...HELLO, schema: toJsonSchema(z.object({ sizes: z.record(z.string(), z.number()) })) };
/** For models that are made and never asked. */
const unused = { baseURL: 'http://127.0.0.1:1', apiKey: KEY };

afterEach(() => void vi.unstubAllEnvs());

test.for([
  ['anthropic/claude-haiku-5-5', anthropicApi, 'ANTHROPIC_BASE_URL', 'ANTHROPIC_API_KEY', ''],
  ['openai/gpt-6-luna', responsesApi, 'OPENAI_BASE_URL', 'OPENAI_API_KEY', '/'],
  ['gemini/gemini-3.8-flash', geminiApi, 'GOOGLE_GEMINI_BASE_URL', 'GEMINI_API_KEY', ''],
  ['google/models/gemini-3.8-flash', geminiApi, 'GOOGLE_GEMINI_BASE_URL', 'GEMINI_API_KEY', '/v1beta/'],
  ['huggingface/Qwen/Qwen3-32B:groq', strictChatApi, 'HF_BASE_URL', 'HF_TOKEN', ''],
  ['openai-compatible/local', grammarChatApi, 'OPENAI_COMPATIBLE_BASE_URL', 'OPENAI_COMPATIBLE_API_KEY', '/v1'],
] as const)('%s takes its address and key from the environment', async ([name, api, address, key, path]) => {
  const server = await serveApi(api);
  vi.stubEnv(address, server.url + path).stubEnv(key, `${KEY}\n`);
  const model = toModel(name);
  expect(model.id).toBe(name.slice(name.indexOf('/') + 1));
  expect((await model.generate(HELLO)).text).toBe('Hello.');
});

test('a local server is reached with no key, and is sent none that belongs to another host', async () => {
  const keyless = { keyOf: ({ authorization }: { authorization?: string }) => authorization ?? KEY };
  const [first, second] = [
    await serveApi({ ...ollamaApi, ...keyless }),
    await serveApi({ ...grammarChatApi, ...keyless }),
  ];
  vi.stubEnv('OLLAMA_HOST', new URL(first.url).host);
  for (const name of ['OLLAMA_API_KEY', 'OPENAI_API_KEY', 'OPENAI_COMPATIBLE_API_KEY']) vi.stubEnv(name, 'other');
  expect((await toModel('ollama/qwen3:8b').generate(HELLO)).text).toBe('Hello.');
  expect((await openaiCompatible('a', { baseURL: `${second.url}/v1` }).generate(HELLO)).text).toBe('Hello.');
});

test.for([
  [anthropic, 'ANTHROPIC_API_KEY'],
  [openai, 'OPENAI_API_KEY'],
  [gemini, 'GEMINI_API_KEY'],
  [huggingface, 'HF_TOKEN'],
] as const)('a missing key names its variable (%#)', ([adapter, variable]) => {
  for (const name of Object.keys(process.env).filter((name) => /_API_KEY|HF_TOKEN/.test(name))) vi.stubEnv(name, '');
  expect(() => adapter('a', { baseURL: unused.baseURL })).toThrow(
    new ConfigError(`${adapter.name} needs an API key. Set ${variable}, or pass { apiKey }.`),
  );
});

test.for<[string, () => unknown]>([
  ['Did you mean "anthropic"?', () => toModel('antropic/claude')],
  ["Name a model as 'provider/model-id'", () => toModel(KEY)],
  ['needs the id of a model', () => toModel('openai/')],
  ['an object with a generate method', () => toModel({} as never)],
  ['did you mean "baseURL"?', () => ollama('a', { ...unused, baseUrl: '' } as never)],
  ['starts with http://', () => openai('a', { ...unused, baseURL: 'localhost:8080' })],
  ['cannot hold a user or password', () => openai('a', { ...unused, baseURL: `http://me:${KEY}@127.0.0.1:1` })],
  ['stray character', () => openai('a', { ...unused, apiKey: `${KEY}\n${KEY}` })],
  ['price.outputPerMillion', () => openai('a', { ...unused, price: { inputPerMillion: 1 } as never })],
  ['requestsPerMinute', () => rateLimit({ requestsPerMinute: 0 })],
  [
    'AI SDK 5 to 7',
    () => fromAiSdk({ specificationVersion: 'v1', provider: 'p', modelId: 'm', doGenerate: async () => ({}) }),
  ],
])('a wrong call is explained, without the key: %s', ([advice, call]) => {
  expect(call).toThrow(ConfigError);
  expect(call).toThrow(advice);
  expect(call).not.toThrow(KEY);
});

test('an AI SDK model is taken as it is', async () => {
  const model = toModel({
    specificationVersion: 'v3',
    provider: 'mistral.chat',
    modelId: 'small',
    doGenerate: async () => ({
      content: [
        { type: 'reasoning', text: 'Hm.' },
        { type: 'text', text: 'Hello.' },
      ],
      finishReason: { unified: 'stop' },
      usage: { inputTokens: { total: 9, cacheRead: 4 }, outputTokens: { total: 2 } },
    }),
  });
  expect(model).toMatchObject({ id: 'small', provider: 'mistral' });
  expect(await model.generate(HELLO)).toEqual({
    text: 'Hello.',
    stop: 'end',
    usage: { inputTokens: 9, outputTokens: 2, cachedInputTokens: 4 },
  });
});

test('options add to the body and the headers, cap the output, and state a price', async () => {
  const server = await serveApi(anthropicApi);
  const price = { inputPerMillion: 1, outputPerMillion: 5 };
  const body = { output_config: { effort: 'low' } };
  const model = anthropic('a', { ...at(server), body, headers: { 'x-team': 'qa' }, maxOutputTokens: 50, price });
  await model.generate({ ...sizes, maxOutputTokens: 900 });
  expect(model).toMatchObject({ provider: 'anthropic', price });
  expect(server.seen[0]).toMatchObject({
    body,
    headers: { 'x-team': 'qa' },
    maxOutputTokens: 50,
    schema: { type: 'object' },
  });
});

test('the schema is in the prompt when structured output is off, or when the model would not see it', async () => {
  const [hosted, local] = [await serveApi(anthropicApi), await serveApi(ollamaApi)];
  await anthropic('a', { ...at(hosted), structuredOutput: false }).generate(sizes);
  await ollama('a', at(local)).generate(sizes);
  expect(hosted.seen[0]).toMatchObject({ schema: undefined, system: expect.stringContaining('"sizes"') });
  expect(local.seen[0]).toMatchObject({ schema: { type: 'object' }, system: expect.stringContaining('"sizes"') });
});

test('a schema is not blamed for a request that fails without it too', async () => {
  const server = await serveApi(geminiApi, geminiApi.refusedSchema, geminiApi.refusedSchema);
  const model = gemini('a', at(server));
  await expect(model.generate(sizes)).rejects.toThrow('invalid argument');
  await model.generate(sizes);
  expect(server.seen.map(({ schema }) => Boolean(schema))).toEqual([true, false, true]);
});

test('a reply in a fence is mapped back too', async () => {
  const server = await serveApi(strictChatApi, { text: '```json\n{"sizes":[{"key":"s","value":1}]}\n```' });
  expect((await huggingface('a', at(server)).generate(sizes)).text).toBe('```json\n{"sizes":{"s":1}}\n```');
});

test('output that the API disowns is discarded, but still counted', async () => {
  const claude = await serveApi(
    anthropicApi,
    ok({ ...Object(anthropicApi.answer('{}', 'end')), stop_reason: 'schema_enforcement_failed' }),
  );
  expect(await anthropic('a', at(claude)).generate(sizes)).toMatchObject({ text: '', usage: { inputTokens: 100 } });
  const google = await serveApi(
    geminiApi,
    ok({ candidates: [{ content: { parts: [{ text: '{}' }] }, finishReason: 'MALFORMED_RESPONSE' }] }),
  );
  expect((await gemini('a', at(google)).generate(sizes)).text).toBe('');
});

test("a blocked prompt and a model's own refusal are refusals", async () => {
  const google = await serveApi(geminiApi, ok({ promptFeedback: { blockReason: 'PROHIBITED_CONTENT' } }));
  expect(await gemini('a', at(google)).generate(HELLO)).toEqual({ text: 'PROHIBITED_CONTENT', stop: 'refusal' });
  const gpt = await serveApi(
    responsesApi,
    ok({ output: [{ type: 'message', content: [{ type: 'refusal', refusal: 'No.' }] }] }),
  );
  expect(await openai('a', at(gpt)).generate(HELLO)).toEqual({ text: 'No.', stop: 'refusal' });
});

test.for([
  ['gpt-4.1', false],
  ['gpt-5.5', false],
  ['gpt-5.6', true],
  ['gpt-6.2-sol', true],
  ['our-deployment', true],
] as const)('OpenAI stores nothing, and %s gets a cache breakpoint only if it takes one', async ([id, marked]) => {
  const server = await serveApi(responsesApi);
  await openai(id, at(server)).generate({ ...HELLO, maxOutputTokens: 1 });
  expect(server.seen[0]?.body.store).toBe(false);
  expect(server.requests[0]?.body.includes('"Be brief.","prompt_cache_breakpoint"')).toBe(marked);
});

test('a host that wants max_completion_tokens gets it from then on', async () => {
  const message =
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
  const server = await serveApi(strictChatApi, { status: 400, body: { error: { message } } });
  const model = openaiCompatible('a', { ...at(server), maxOutputTokens: 50 });
  await model.generate(HELLO);
  await model.generate(HELLO);
  expect(server.seen.map(({ body }) => body.max_completion_tokens)).toEqual([undefined, 50, 50]);
});

test('a deployment that objects to cache breakpoints gets none from then on', async () => {
  const objection = { status: 400, body: responsesApi.error(400, "Unknown parameter: 'prompt_cache_options'.") };
  const server = await serveApi(responsesApi, objection);
  const model = openai('our-deployment', at(server));
  await model.generate(HELLO);
  await model.generate(HELLO);
  expect(server.requests.map(({ body }) => body.includes('prompt_cache'))).toEqual([true, false, false]);
});

test('a conversation is cached to its end, and any other prompt only to the end of the system prompt', async () => {
  const [claude, gpt] = [await serveApi(anthropicApi), await serveApi(responsesApi)];
  for (const model of [anthropic('a', at(claude)), openai('gpt-6-luna', at(gpt))]) {
    await model.generate(WITH_TOOLS);
    await model.generate(HELLO);
  }
  expect(claude.seen.map(({ body }) => body.cache_control)).toEqual([{ type: 'ephemeral' }, undefined]);
  expect(gpt.seen.map(({ body }) => body.prompt_cache_options)).toEqual([undefined, { mode: 'explicit' }]);
});

test('no call comes of a reply that was cut off or that the API disowns', async () => {
  const calling = Object(anthropicApi.call([{ id: 'a', name: 'click', input: {} }], 'seal'));
  for (const stop_reason of ['max_tokens', 'schema_enforcement_failed', 'model_context_window_exceeded']) {
    const server = await serveApi(anthropicApi, ok({ ...calling, stop_reason }));
    expect(Object.keys(await anthropic('a', at(server)).generate(WITH_TOOLS))).toEqual(['text', 'usage', 'stop']);
  }
});

test("Gemini gets each signature on its own part, and the placeholder on another model's call", async () => {
  const server = await serveApi(geminiApi, { calls: CALLS });
  await converse(gemini('gemini-3.8-flash', at(server)));
  expect(server.seen[1]?.body.contents).toMatchObject([
    {},
    {
      parts: [
        { thoughtSignature: expect.stringMatching(/=$/) },
        expect.not.objectContaining({ thoughtSignature: expect.anything() }),
      ],
    },
    { parts: [{ functionResponse: { name: 'click' } }, { functionResponse: { response: { error: 'Result 1' } } }] },
    { parts: [{ thoughtSignature: 'skip_thought_signature_validator' }] },
    { parts: [{ functionResponse: {} }] },
    { parts: [{ text: 'Look.' }, { inlineData: {} }] },
  ]);
});

test("OpenAI gets a message's phase back, but not reasoning that came without its content", async () => {
  const commentary = { type: 'message', role: 'assistant', phase: 'commentary', content: [{ text: 'One moment.' }] };
  const reasoning = { type: 'reasoning', id: 'rs_1', summary: [] };
  const server = await serveApi(responsesApi, ok({ output: [commentary] }), ok({ output: [reasoning, commentary] }));
  const model = openai('a', at(server));
  expect(await model.generate(WITH_TOOLS)).toMatchObject({ text: '', native: { parts: [commentary] } });
  expect(await model.generate(WITH_TOOLS)).not.toHaveProperty('native');
});

test('the hosted APIs take tools, the others when told to, and none whose fallback does not', () => {
  const models = [
    anthropic('a', unused),
    ollama('a', { ...unused, tools: true }),
    ollama('a', unused),
    openai('a', { ...unused, tools: false }),
    gemini('a', { ...unused, fallbacks: [ollama('a', unused)] }),
  ];
  expect(models.map(({ takesTools }) => takesTools)).toEqual([true, true, false, false, false]);
});

test("reasoning that a host counts only in its total is output too, and Ollama's cloud is shown the schema", async () => {
  const usage = { prompt_tokens: 100, completion_tokens: 20, total_tokens: 420 };
  const xai = await serveApi(strictChatApi, ok({ ...Object(strictChatApi.answer('Hello.', 'end')), usage }));
  expect((await openaiCompatible('a', at(xai)).generate(HELLO)).usage).toEqual({ inputTokens: 100, outputTokens: 320 });
  const cloud = await serveApi(ollamaApi);
  await ollama('gpt-oss:120b-cloud', at(cloud)).generate(sizes);
  expect(cloud.seen[0]).toMatchObject({ schema: undefined, system: expect.stringContaining('"sizes"') });
});

test('Microsoft Foundry is sent the key in the header that it reads', async () => {
  const sent: Headers[] = [];
  vi.stubGlobal('fetch', async (_: URL, { headers }: { headers: Headers }) => {
    sent.push(headers);
    return Response.json(anthropicApi.answer('Hello.', 'end'));
  });
  onTestFinished(() => void vi.unstubAllGlobals());
  await anthropic('a', { baseURL: 'https://mine.services.ai.azure.com/anthropic', apiKey: KEY }).generate(HELLO);
  expect([sent[0]?.get('x-api-key'), sent[0]?.get('authorization')]).toEqual([KEY, null]);
});
