import { createAnthropic as anthropicV2 } from 'anthropic-v2';
import { createAnthropic as anthropicV3 } from 'anthropic-v3';
import { createAnthropic as anthropicV4 } from 'anthropic-v4';
import { createGoogleGenerativeAI as googleV2 } from 'google-v2';
import { createGoogleGenerativeAI as googleV3 } from 'google-v3';
import { createGoogleGenerativeAI as googleV4 } from 'google-v4';
import { createOpenAI as openaiV2 } from 'openai-v2';
import { createOpenAI as openaiV3 } from 'openai-v3';
import { createOpenAI as openaiV4 } from 'openai-v4';
import { ConfigError } from 'tabwright';
import { type AiSdkModel, fromAiSdk } from 'tabwright/providers';
import { describe, expect, test, vi } from 'vitest';
import { anthropicApi } from '../providers/apis/anthropic.ts';
import { type Api, serveApi } from '../providers/apis/api.ts';
import { geminiApi } from '../providers/apis/gemini.ts';
import { responsesApi, strictChatApi } from '../providers/apis/openai.ts';
import { testContract } from '../providers/contract.ts';
import { at, HELLO } from '../providers/fixtures.ts';

type Create = (settings: { baseURL: string; apiKey: string }) => AiSdkModel;

function check(name: string, api: Api, create: Create, dropsReasoning = false): void {
  describe(name, () =>
    testContract({
      api,
      dropsReasoning,
      make: ({ baseURL, apiKey, ...options }) => fromAiSdk(create({ baseURL, apiKey }), options),
    }),
  );
}

const VERSIONS = [
  ['v2', anthropicV2, openaiV2, googleV2],
  ['v3', anthropicV3, openaiV3, googleV3],
  ['v4', anthropicV4, openaiV4, googleV4],
] as const;

describe.for(VERSIONS)('specification %s', ([version, anthropic, openai, google]) => {
  check('Anthropic', anthropicApi, (settings) => anthropic(settings)('claude-sonnet-5-5'));
  check('OpenAI Responses', responsesApi, (settings) => openai(settings).responses('gpt-4.1'));
  check('OpenAI chat', strictChatApi, (settings) => openai(settings).chat('gpt-4.1'), true);
  check('Google', geminiApi, (settings) => google(settings)('gemini-2.5-flash'));

  test('a missing key is a configuration error', async () => {
    vi.stubEnv('OPENAI_API_KEY', undefined);
    const model = openai({ baseURL: at(await serveApi(responsesApi)).baseURL })('gpt-4.1');
    expect(model.specificationVersion).toBe(version);
    await expect(fromAiSdk(model).generate(HELLO)).rejects.toThrow(ConfigError);
  });
});
