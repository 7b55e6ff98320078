import { z } from 'zod';
import { type Api, aSchema, aText, bearerOf, turnOf } from './api.ts';
import { anthropicProblems } from './schema-rules.ts';

const text = z.strictObject({
  type: z.literal('text'),
  text: aText,
  cache_control: z.strictObject({ type: z.literal('ephemeral') }).optional(),
});

const image = z.strictObject({
  type: z.literal('image'),
  source: z.strictObject({
    type: z.literal('base64'),
    media_type: z.enum(['image/jpeg', 'image/png', 'image/gif', 'image/webp']),
    data: z.base64(),
  }),
});

const error = (type: string, message: string, details?: object) => ({
  type: 'error',
  error: { type, message, details },
});

export const anthropicApi: Api = {
  path: /^\/v1\/messages$/,
  keyOf: (headers) =>
    ({ '2026-10-21': bearerOf(headers), '2023-06-01': headers['x-api-key'] })[String(headers['anthropic-version'])],
  request: z
    .strictObject({
      model: z.string(),
      max_tokens: z.int().min(1).max(128_000),
      system: z.array(text).optional(),
      messages: z
        .array(z.strictObject({ role: z.enum(['user', 'assistant']), content: z.array(z.union([text, image])).min(1) }))
        .refine((messages) => messages.at(-1)?.role === 'user', 'prefill is not supported'),
      output_config: z
        .strictObject({
          effort: z.enum(['low', 'medium', 'high']).optional(),
          format: z.strictObject({ type: z.literal('json_schema'), schema: aSchema }).optional(),
        })
        .optional(),
    })
    .transform((body) => ({
      system: body.system?.[0]?.text ?? '',
      cached: Boolean(body.system?.[0]?.cache_control),
      turns: body.messages.map(({ role, content }) =>
        turnOf(
          role,
          content.map((part) => (part.type === 'text' ? part.text : { image: part.source.data })),
        ),
      ),
      schema: body.output_config?.format?.schema,
      maxOutputTokens: body.max_tokens,
    })),
  schemaProblems: anthropicProblems,
  answer: (text, stop) => ({
    id: 'msg_1',
    type: 'message',
    role: 'assistant',
    content: [
      { type: 'thinking', thinking: 'Let me see.', signature: 's' },
      { type: 'text', text },
    ],
    stop_reason: { end: 'end_turn', length: 'max_tokens', refusal: 'refusal' }[stop],
    usage: { input_tokens: 30, cache_read_input_tokens: 60, cache_creation_input_tokens: 10, output_tokens: 20 },
  }),
  error: (status, message) => error(status < 500 ? 'invalid_request_error' : 'api_error', message),
  cache: { cachedInputTokens: 60, cacheWriteTokens: 10 },
  spentQuota: {
    status: 429,
    body: error('rate_limit_error', 'Limit reached.', { error_code: 'enforced_spend_limit_reached' }),
  },
  refusedSchema: { status: 400, body: error('invalid_request_error', 'The compiled grammar is too large.') },
};
