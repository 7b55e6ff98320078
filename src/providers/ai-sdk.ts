import { z } from 'zod';
import { ignore } from '../core/deadline.ts';
import { ConfigError, messageOf } from '../core/errors.ts';
import type { Message, Model, ModelRequest } from '../core/model.ts';
import { checkOptions, hasMethod } from '../core/options.ts';
import { createModel } from './adapter.ts';
import { aiSdkReply, toolCallPart } from './ai-sdk-reply.ts';
import { BREAKPOINT, withBreakpoints } from './cache-breakpoints.ts';
import { type ModelOptions, modelOptions } from './options.ts';
import { ProviderError, providerErrorOf, retell } from './provider-error.ts';
import { ANTHROPIC, type Dialect, GEMINI, OPENAI, PORTABLE } from './schema/dialects.ts';
import { HOSTED_REPLY_TOKENS, type WireReply } from './wire.ts';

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

  async function send(request: ModelRequest, marked: boolean): Promise<WireReply> {
    let result: unknown;
    try {
      result = await model.doGenerate(callOf(model, request, options, marked) as never);
    } catch (error) {
      throw await translate(error, model);
    }
    const { data } = aiSdkReply.safeParse(result);
    if (!data)
      throw new ProviderError(`${model.modelId} did not answer as a language model does. Check that it is one.`);
    const { ignoredTools, ...reply } = data;
    if (ignoredTools) throw new ProviderError(`${model.modelId} takes no tools.`, 'simplify');
    return reply;
  }

  const dialect = dialectOf(model);
  return createModel(
    {
      id: model.modelId,
      provider: /^(google\.?)?vertex/i.test(model.provider) ? 'google-vertex' : model.provider.replace(/\..*/, ''),
      format: `ai-sdk-${model.specificationVersion}/${model.provider}`,
      dialect,
      takesTools: true,
      replyTokens: dialect === PORTABLE ? undefined : HOSTED_REPLY_TOKENS,
      send: dialect === OPENAI ? withBreakpoints(model.modelId, send) : (request) => send(request, false),
    },
    options,
  );
}

/** The SDK passes a schema on much as it is given, so the limits of the API behind it still apply. */
function dialectOf({ provider, modelId }: AiSdkModel): Dialect {
  if (/anthropic|claude/.test(`${provider} ${modelId}`)) return ANTHROPIC;
  if (/^(openai|azure)\.responses/.test(provider)) return OPENAI;
  // Before v4, Google's package converts the schema to OpenAPI, which loses records and tuples.
  return provider.startsWith('google') ? { ...GEMINI, open: false } : PORTABLE;
}

/** `marked` is for OpenAI's breakpoints. */
function callOf(model: AiSdkModel, request: ModelRequest, options: AiSdkOptions, marked: boolean): object {
  const { system, messages, schema, tools, maxOutputTokens, signal } = request;
  const { temperature, providerOptions } = options;
  const cached = cacheMarks(model);
  const systemMarks = { ...cached, ...(marked && { openai: { promptCacheBreakpoint: BREAKPOINT } }) };
  // The last turn is written to the cache, and the user's turn before it is where the previous request ended.
  const cachedTurns = tools ? [messages.length - 1, messages.length - 3] : [];
  const turns = messages.flatMap((message, index) => {
    const turn = turnsOf(message, model);
    return cachedTurns.includes(index) ? [...turn.slice(0, -1), { ...turn.at(-1), providerOptions: cached }] : turn;
  });
  const isOpenai = /^(openai|azure)/.test(model.provider);
  const openai = {
    // Version 2 of OpenAI's package enforces no schema unless it is told to, and then those of tools as well.
    strictJsonSchema: !tools,
    // With nothing stored, reasoning comes back in a form that a resumed run can send.
    ...(tools && dialectOf(model) === OPENAI && { store: false }),
    ...(marked && !tools && { promptCacheOptions: BREAKPOINT }),
    ...providerOptions?.openai,
  };
  return {
    prompt: [...(system ? [{ role: 'system', content: system, providerOptions: systemMarks }] : []), ...turns],
    responseFormat: schema && { type: 'json', name: 'reply', schema },
    tools: tools?.map(({ schema, ...tool }) => ({
      type: 'function',
      ...tool,
      inputSchema: schema,
      ...(isOpenai && { strict: false }),
    })),
    maxOutputTokens,
    temperature,
    providerOptions: { ...providerOptions, openai },
    abortSignal: signal,
  };
}

/** A provider reads only the options under its own name. Bedrock rejects a mark for a model that has no cache. */
function cacheMarks({ modelId }: AiSdkModel): object {
  return {
    anthropic: { cacheControl: { type: 'ephemeral' } },
    ...(/claude|nova/.test(modelId) && { bedrock: { cachePoint: { type: 'default' } } }),
  };
}

function turnsOf({ role, content, calls = [], results = [], native }: Message, model: AiSdkModel): object[] {
  const parts = content.map((part) => {
    if (part.type === 'text') return part;
    const data = model.specificationVersion === 'v4' ? { type: 'data', data: part.data } : part.data;
    return { type: 'file', mediaType: part.mediaType, data };
  });
  const answers = results.map(({ id, name, text, failed }) => ({
    type: 'tool-result',
    toolCallId: id,
    toolName: name,
    output: { type: failed ? 'error-text' : 'text', value: text },
  }));
  const turns = [
    { role: 'tool', content: answers },
    { role, content: native?.parts ?? [...parts, ...calls.map(toolCallPart)] },
  ];
  return turns.filter(({ content }) => content.length);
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
  if (name === 'AI_UnsupportedFunctionalityError') return new ProviderError(message, 'simplify');
  return new ProviderError(message, isRetryable ? 'retry' : undefined);
}

/** The only way to learn which key to hide. It is no part of the specification, but the SDK's own packages all have it. */
async function headersOf(model: AiSdkModel): Promise<Record<string, unknown> | undefined> {
  const headers = (model as { config?: { headers?: unknown } }).config?.headers;
  return typeof headers === 'function' ? headers() : (headers as Record<string, unknown> | undefined);
}
