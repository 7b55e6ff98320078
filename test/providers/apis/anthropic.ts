import { z } from 'zod';
import { type Api, aSchema, aText, aToolName, bearerOf, toolInput, turnOf } from './api.ts';
import { anthropicProblems } from './schema-rules.ts';

const cache_control = z.strictObject({ type: z.literal('ephemeral') }).optional();
const anId = z.string().regex(/^[\w-]+$/);

const text = z.strictObject({ type: z.literal('text'), text: aText, cache_control });

const block = z.union([
  text.transform((part) => part.text),
  z
    .strictObject({
      type: z.literal('image'),
      source: z.strictObject({
        type: z.literal('base64'),
        media_type: z.enum(['image/jpeg', 'image/png', 'image/gif', 'image/webp']),
        data: z.base64(),
      }),
      cache_control,
    })
    .transform(({ source }) => ({ image: source.data })),
  z
    .strictObject({ type: z.literal('thinking'), thinking: z.literal('Let me see.'), signature: z.string() })
    .transform(({ signature }) => ({ signed: signature })),
  z
    .strictObject({ type: z.literal('tool_use'), id: anId, name: aToolName, input: aSchema })
    .transform(({ type: _, ...call }) => ({ call })),
  z
    .strictObject({
      type: z.literal('tool_result'),
      tool_use_id: anId,
      content: aText,
      is_error: z.boolean().optional(),
      cache_control,
    })
    .transform(({ tool_use_id: id, content }) => ({ id, result: content })),
]);

const usage = { input_tokens: 30, cache_read_input_tokens: 60, cache_creation_input_tokens: 10, output_tokens: 20 };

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
        .array(z.strictObject({ role: z.enum(['user', 'assistant']), content: z.array(block).min(1) }))
        .refine((messages) => messages.at(-1)?.role === 'user', 'prefill is not supported'),
      tools: z.array(z.strictObject({ name: aToolName, description: z.string(), input_schema: toolInput })).optional(),
      tool_choice: z.strictObject({ type: z.literal('auto') }).optional(),
      cache_control,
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
      turns: body.messages.map(({ role, content }) => turnOf(role, content)),
      tools: body.tools?.map(({ name, input_schema: schema }) => ({ name, schema })),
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
    usage,
  }),
  call: (calls, signature) => ({
    id: 'msg_1',
    type: 'message',
    role: 'assistant',
    content: [
      { type: 'thinking', thinking: 'Let me see.', signature },
      ...calls.map((call) => ({ type: 'tool_use', ...call })),
    ],
    stop_reason: 'tool_use',
    usage,
  }),
  bindsReasoning: true,
  overflow: { status: 400, body: error('invalid_request_error', 'prompt is too long: 201000 tokens > 200000 maximum') },
  error: (status, message) => error(status < 500 ? 'invalid_request_error' : 'api_error', message),
  cache: { cachedInputTokens: 60, cacheWriteTokens: 10 },
  spentQuota: {
    status: 429,
    body: error('rate_limit_error', 'Limit reached.', { error_code: 'enforced_spend_limit_reached' }),
  },
  refusedSchema: { status: 400, body: error('invalid_request_error', 'The compiled grammar is too large.') },
};
