import { z } from 'zod';
import type { Message, Model, ModelReply, ModelRequest } from '../core/model.ts';
import { createModel } from './adapter.ts';
import { poster } from './http.ts';
import { bearer, checkCall, endpointAt, type ProviderOptions, requireKey } from './options.ts';
import { ANTHROPIC } from './schema/dialects.ts';
import { cacheUsage, count } from './wire.ts';

/** The API requires a cap, and counts thinking towards it. */
const DEFAULT_OUTPUT_TOKENS = 16_384;

const STOPS: Record<string, ModelReply['stop']> = {
  max_tokens: 'length',
  model_context_window_exceeded: 'length',
  refusal: 'refusal',
};

const reply = z
  .object({
    content: z.array(z.object({ text: z.string().optional() })),
    stop_reason: z.string().nullish(),
    usage: z.object({
      input_tokens: count,
      output_tokens: count,
      cache_read_input_tokens: count,
      cache_creation_input_tokens: count,
    }),
  })
  .transform(({ content, stop_reason: reason, usage }): ModelReply => {
    const { cache_read_input_tokens: read, cache_creation_input_tokens: written } = usage;
    return {
      text: reason === 'schema_enforcement_failed' ? '' : content.map(({ text = '' }) => text).join(''),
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
  const post = poster(
    { name: id, url, headers: { ...bearer(key), 'anthropic-version': '2026-10-21' }, reply },
    options,
  );
  return createModel(
    { id, provider: 'anthropic', dialect: ANTHROPIC, send: (request) => post(bodyOf(id, request), request.signal) },
    options,
  );
}

function bodyOf(model: string, { system, messages, schema, maxOutputTokens }: ModelRequest): Record<string, unknown> {
  return {
    model,
    max_tokens: maxOutputTokens ?? DEFAULT_OUTPUT_TOKENS,
    // Only the system prompt is cached. What follows it changes every step, and a write costs more than plain input.
    ...(system && { system: [{ type: 'text', text: system, cache_control: { type: 'ephemeral' } }] }),
    messages: messages.map(({ role, content }) => ({ role, content: content.map(blockOf) })),
    output_config: schema && { format: { type: 'json_schema', schema } },
  };
}

function blockOf(part: Message['content'][number]): object {
  if (part.type === 'text') return part;
  return { type: 'image', source: { type: 'base64', media_type: part.mediaType, data: part.data } };
}
