// Our adapters and the AI SDK's providers were written apart, so where both send the same, it is likely right.
import { createAnthropic } from 'anthropic-v4';
import { createGoogleGenerativeAI } from 'google-v4';
import { createOpenAI } from 'openai-v4';
import type { Model } from 'tabwright';
import { anthropic, fromAiSdk, gemini, openai, openaiCompatible } from 'tabwright/providers';
import { expect, test } from 'vitest';
import { anthropicApi } from '../providers/apis/anthropic.ts';
import { type Api, serveApi } from '../providers/apis/api.ts';
import { geminiApi } from '../providers/apis/gemini.ts';
import { responsesApi, strictChatApi } from '../providers/apis/openai.ts';
import { at, CALLS, converse } from '../providers/fixtures.ts';

type Make = (settings: { baseURL: string; apiKey: string }) => Model;

/** The body of a conversation's second request, without the fields in which the two are known to differ. */
async function secondBody(api: Api, make: Make, differences: string[]) {
  const server = await serveApi(api, { calls: CALLS });
  const { baseURL, apiKey } = at(server);
  await converse(make({ baseURL, apiKey }));
  const json = JSON.stringify(server.seen[1]?.body, (key, value) => {
    if (differences.includes(key)) return undefined;
    // Where an API has no mark for a failed call, the SDK wraps the result's text. Ours says so in words.
    return value === '{"error":"Result 1"}' ? 'Result 1' : value;
  });
  return JSON.parse(json);
}

test.for<[string, Api, Make, Make, string[]]>([
  [
    'Anthropic',
    anthropicApi,
    (settings) => anthropic('claude-sonnet-5-5', settings),
    (settings) => fromAiSdk(createAnthropic(settings)('claude-sonnet-5-5')),
    // The SDK marks blocks where we mark the request, and its cap is the model's largest.
    ['cache_control', 'max_tokens'],
  ],
  [
    'OpenAI Responses',
    responsesApi,
    (settings) => openai('gpt-6-luna', settings),
    (settings) => fromAiSdk(createOpenAI(settings).responses('gpt-6-luna')),
    // The SDK asks for encrypted reasoning, which comes by default, and leaves out a call's optional id.
    ['include', 'detail', 'id'],
  ],
  [
    'chat completions',
    strictChatApi,
    (settings) => openaiCompatible('gpt-4.1', { ...settings, strict: true }),
    (settings) => fromAiSdk(createOpenAI(settings).chat('gpt-4.1')),
    // OpenAI's own service has no reasoning_content.
    ['reasoning_content', 'strict'],
  ],
  [
    'Gemini',
    geminiApi,
    (settings) => gemini('gemini-3.8-flash', settings),
    (settings) => fromAiSdk(createGoogleGenerativeAI(settings)('gemini-3.8-flash')),
    // A response's keys are free, and ours are those that Google documents. The SDK makes ids up.
    ['response', 'id', 'toolConfig'],
  ],
])('%s is sent the same conversation by our adapter and by the AI SDK', async ([, api, ours, theirs, differences]) => {
  expect(await secondBody(api, ours, differences)).toEqual(await secondBody(api, theirs, differences));
});
