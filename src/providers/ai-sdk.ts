import { z } from 'zod';
import { ignore } from '../core/deadline.ts';
import { ConfigError, messageOf } from '../core/errors.ts';
import type { Message, Model, ModelReply, ModelRequest } from '../core/model.ts';
import { checkOptions, hasMethod } from '../core/options.ts';
import { createModel } from './adapter.ts';
import { aiSdkReply } from './ai-sdk-reply.ts';
import { type ModelOptions, modelOptions } from './options.ts';
import { ProviderError, providerErrorOf, retell } from './provider-error.ts';
import { ANTHROPIC, type Dialect, GEMINI, OPENAI, PORTABLE } from './schema/dialects.ts';

/** A language model of the Vercel AI SDK, version 5 or later. */
export interface AiSdkModel {
  readonly specificationVersion: string;
  readonly provider: string;
  readonly modelId: string;
  doGenerate(options: never): PromiseLike<unknown>;
}

/** What `fromAiSdk` takes. */
export interface AiSdkOptions extends ModelOptions {
  temperature?: number;
  /** Passed to the model, as in the AI SDK: `{ openai: { reasoningEffort: 'low' } }`. */
  providerOptions?: Record<string, Record<string, unknown>>;
}

const aiSdkOptions = modelOptions.extend({
  temperature: z.number().min(0).optional(),
  providerOptions: z.record(z.string(), z.looseObject({})).optional(),
});

const callError = z.object({
  statusCode: z.number().optional(),
  responseHeaders: z.record(z.string(), z.string()).optional(),
  responseBody: z.string().optional(),
  isRetryable: z.boolean().optional(),
  name: z.string().optional(),
});

/** Any language model of the Vercel AI SDK. */
export function fromAiSdk(model: AiSdkModel, options: AiSdkOptions = {}): Model {
  if (!hasMethod(model, 'doGenerate')) {
    throw new ConfigError("fromAiSdk takes a language model, such as openai('gpt-6-luna') from @ai-sdk/openai.");
  }
  if (!['v2', 'v3', 'v4'].includes(model.specificationVersion)) {
    throw new ConfigError(
      `${model.modelId} follows version ${model.specificationVersion} of the AI SDK's model specification. Use a provider package for v2, v3 or v4 (AI SDK 5 to 7).`,
    );
  }
  checkOptions('fromAiSdk', aiSdkOptions, options);

  async function send(request: ModelRequest): Promise<ModelReply> {
    let result: unknown;
    try {
      result = await model.doGenerate(callOf(model, request, options) as never);
    } catch (error) {
      throw await translate(error, model);
    }
    const { data } = aiSdkReply.safeParse(result);
    if (!data)
      throw new ProviderError(`${model.modelId} did not answer as a language model does. Check that it is one.`);
    return data;
  }

  const provider = model.provider.replace(/\..*/, '');
  return createModel({ id: model.modelId, provider, dialect: dialectOf(model), send }, options);
}

/** The SDK passes a schema on much as it is given, so the limits of the API behind it still apply. */
function dialectOf({ provider, modelId }: AiSdkModel): Dialect {
  if (/anthropic|claude/.test(`${provider} ${modelId}`)) return ANTHROPIC;
  if (/^(openai|azure)\.responses/.test(provider)) return OPENAI;
  // Before v4, Google's package converts the schema to OpenAPI, which loses records and tuples.
  return provider.startsWith('google') ? { ...GEMINI, open: false } : PORTABLE;
}

function callOf(model: AiSdkModel, request: ModelRequest, { temperature, providerOptions }: AiSdkOptions): object {
  const { system, messages, schema, maxOutputTokens, signal } = request;
  const partOf = (part: Message['content'][number]): object => {
    if (part.type === 'text') return part;
    const data = model.specificationVersion === 'v4' ? { type: 'data', data: part.data } : part.data;
    return { type: 'file', mediaType: part.mediaType, data };
  };
  const cached = { anthropic: { cacheControl: { type: 'ephemeral' } } };
  return {
    prompt: [
      ...(system ? [{ role: 'system', content: system, providerOptions: cached }] : []),
      ...messages.map(({ role, content }) => ({ role, content: content.map(partOf) })),
    ],
    responseFormat: schema && { type: 'json', name: 'reply', schema },
    maxOutputTokens,
    temperature,
    // Version 2 of OpenAI's package does not enforce a schema unless it is told to.
    providerOptions: { ...providerOptions, openai: { strictJsonSchema: true, ...providerOptions?.openai } },
    abortSignal: signal,
  };
}

async function translate(error: unknown, model: AiSdkModel): Promise<Error> {
  const asked = { name: model.modelId, headers: (await headersOf(model).catch(ignore)) ?? {} };
  const {
    statusCode: status,
    responseHeaders,
    responseBody,
    isRetryable,
    name,
  } = callError.safeParse(error).data ?? {};
  if (status && status >= 300) {
    return providerErrorOf(
      { status, headers: new Headers(responseHeaders), body: responseBody || messageOf(error) },
      asked,
    );
  }
  const message = `${model.modelId} failed: ${retell(messageOf(error), asked)}`;
  if (name === 'AI_LoadAPIKeyError') return new ConfigError(message);
  if (name === 'AI_UnsupportedFunctionalityError' && /schema/i.test(message))
    return new ProviderError(message, 'drop-schema');
  return new ProviderError(message, isRetryable ? 'retry' : undefined);
}

/** The only way to learn which key to hide. It is no part of the specification, but the SDK's own packages all have it. */
async function headersOf(model: AiSdkModel): Promise<Record<string, unknown> | undefined> {
  const headers = (model as { config?: { headers?: unknown } }).config?.headers;
  return typeof headers === 'function' ? headers() : (headers as Record<string, unknown> | undefined);
}
