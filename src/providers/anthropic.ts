import { z } from 'zod';
import type { Message, Model, ModelReply, ModelRequest } from '../core/model.ts';
import { createModel } from './adapter.ts';
import { poster } from './http.ts';
import { bearer, checkCall, endpointAt, type ProviderOptions, requireKey } from './options.ts';
import { ANTHROPIC } from './schema/dialects.ts';
import { cacheUsage, count, HOSTED_REPLY_TOKENS, inputOf, type WireReply } from './wire.ts';

const CACHED = { type: 'ephemeral' };

const STOPS: Record<string, ModelReply['stop']> = {
  max_tokens: 'length',
  model_context_window_exceeded: 'overflow',
  refusal: 'refusal',
};

const textBlock = z.object({ type: z.literal('text'), text: z.string() });
const toolUse = z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: z.unknown() });

const reply = z
  .object({
    content: z.array(z.unknown()),
    stop_reason: z.string().nullish(),
    stop_details: z.object({ category: z.string().nullish(), explanation: z.string().nullish() }).nullish(),
    usage: z.object({
      input_tokens: count,
      output_tokens: count,
      cache_read_input_tokens: count,
      cache_creation_input_tokens: count,
    }),
  })
  .transform(({ content, stop_reason: reason, stop_details: details, usage }): WireReply => {
    const { cache_read_input_tokens: read, cache_creation_input_tokens: written } = usage;
    const blocks = reason === 'schema_enforcement_failed' ? [] : content;
    const text = blocks.map((block) => textBlock.safeParse(block).data?.text ?? '').join('');
    const grounds = reason === 'refusal' && [details?.category, details?.explanation].filter(Boolean).join(': ');
    return {
      text: grounds || text,
      calls: blocks.flatMap((block) => toolUse.safeParse(block).data ?? []).map(({ type: _, ...call }) => call),
      // The API can write an empty text block, but takes none back.
      parts: blocks.filter((block) => textBlock.safeParse(block).data?.text.trim() !== ''),
      // Alone among the APIs, this one leaves cached tokens out of its input count.
      usage: {
        inputTokens: usage.input_tokens + read + written,
        outputTokens: usage.output_tokens,
        ...cacheUsage(read, written),
      },
      stop: STOPS[reason ?? ''] ?? 'end',
    };
  });

/** Claude, through the Messages API. The key comes from `ANTHROPIC_API_KEY`. */
export function anthropic(id: string, options: ProviderOptions = {}): Model {
  checkCall('anthropic', id, options);
  const key = requireKey('anthropic', options.apiKey, ['ANTHROPIC_API_KEY']);
  const baseURL = options.baseURL ?? (process.env.ANTHROPIC_BASE_URL || 'https://api.anthropic.com');
  const url = endpointAt('anthropic', baseURL, (path) => `${path.replace(/\/v1$/, '')}/v1/messages`);
  // Microsoft Foundry takes a bearer token to be one of Entra's, not a key.
  const auth = url.hostname.endsWith('.services.ai.azure.com') ? { 'x-api-key': key } : bearer(key);
  const post = poster({ name: id, url, headers: { ...auth, 'anthropic-version': '2026-10-21' }, reply }, options);
  return createModel(
    {
      id,
      provider: 'anthropic',
      dialect: ANTHROPIC,
      takesTools: true,
      replyTokens: HOSTED_REPLY_TOKENS,
      send: (request) => post(bodyOf(id, request), request.signal),
    },
    options,
  );
}

function bodyOf(model: string, request: ModelRequest): Record<string, unknown> {
  const { system, messages, schema, tools, maxOutputTokens } = request;
  return {
    model,
    // The API requires a cap, and counts thinking towards it.
    max_tokens: maxOutputTokens ?? HOSTED_REPLY_TOKENS,
    // Neither strict, since that allows only 20 tools, nor forced, which the newest models reject.
    tools: tools?.map(({ name, description, schema }) => ({ name, description, input_schema: schema })),
    ...(system && { system: [{ type: 'text', text: system, cache_control: CACHED }] }),
    messages: messages.map((message) => ({ role: message.role, content: blocksOf(message) })),
    // This mark follows a conversation as it grows. Any other prompt would be written at a premium and never read.
    cache_control: tools && CACHED,
    output_config: schema && { format: { type: 'json_schema', schema } },
  };
}

function blocksOf({ content, calls = [], results = [], native }: Message): unknown[] {
  if (native) return native.parts;
  return [
    ...results.map(({ id, text, failed }) => ({
      type: 'tool_result',
      tool_use_id: toolUseId(id),
      content: text,
      ...(failed && { is_error: true }),
    })),
    ...content.map((part) =>
      part.type === 'text'
        ? part
        : { type: 'image', source: { type: 'base64', media_type: part.mediaType, data: part.data } },
    ),
    ...calls.map((call) => ({ type: 'tool_use', id: toolUseId(call.id), name: call.name, input: inputOf(call) })),
  ];
}

/** Another model's id for a call may hold characters that this API does not take. */
function toolUseId(id: string): string {
  return id.replace(/[^\w-]/g, '_');
}
