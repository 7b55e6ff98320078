import { z } from 'zod';
import { type Api, aSchema, aText, bearerOf, splitSystem, turnOf } from './api.ts';
import { grammarProblems, openaiProblems } from './schema-rules.ts';

const explicit = z.strictObject({ mode: z.literal('explicit') }).optional();
const dataUrl = z
  .string()
  .regex(/^data:image\/\w+;base64,/)
  .transform((url) => ({ image: url.replace(/^.*,/, '') }));
const format = { name: z.string().regex(/^[\w-]{1,64}$/), schema: aSchema };
const whole = aText.transform((text) => [text]);

const inputPart = z.union([
  z
    .strictObject({ type: z.literal('input_text'), text: aText, prompt_cache_breakpoint: explicit })
    .transform(({ text }) => text),
  z
    .strictObject({ type: z.literal('input_image'), image_url: dataUrl, detail: z.literal('auto').optional() })
    .transform((part) => part.image_url),
]);
const outputPart = z.strictObject({ type: z.literal('output_text'), text: aText }).transform(({ text }) => text);
const inputMessage = z.union([
  z.strictObject({ role: z.enum(['system', 'developer', 'user']), content: z.union([whole, z.array(inputPart)]) }),
  z.strictObject({ role: z.literal('assistant'), content: z.union([whole, z.array(outputPart)]) }),
]);

const error = (message: string, code: string | null = null) => ({
  error: { message, type: code ?? 'invalid_request_error', param: null, code },
});

export const responsesApi: Api = {
  path: /^\/v1\/responses$/,
  keyOf: bearerOf,
  request: z
    .strictObject({
      model: z.string(),
      input: z.array(inputMessage).min(1),
      text: z
        .strictObject({
          format: z.strictObject({ type: z.literal('json_schema'), strict: z.literal(true), ...format }),
        })
        .optional(),
      max_output_tokens: z.int().min(16).optional(),
      prompt_cache_options: explicit,
      store: z.boolean().optional(),
    })
    .refine(
      (body) => !(body.model.startsWith('gpt-4') && body.prompt_cache_options),
      'unsupported: prompt_cache_options',
    )
    .transform((body) => ({
      ...splitSystem(body.input.map(({ role, content }) => turnOf(role, content))),
      schema: body.text?.format.schema,
      maxOutputTokens: body.max_output_tokens,
    })),
  schemaProblems: openaiProblems,
  answer: (text, stop) => ({
    id: 'resp_1',
    created_at: 1,
    model: 'gpt',
    error: null,
    status: stop === 'end' ? 'completed' : 'incomplete',
    incomplete_details: { end: null, length: { reason: 'max_output_tokens' }, refusal: { reason: 'content_filter' } }[
      stop
    ],
    output: [
      { type: 'reasoning', id: 'rs_1', summary: [{ type: 'summary_text', text: 'Let me see.' }] },
      { type: 'message', id: 'msg_1', role: 'assistant', content: [{ type: 'output_text', text, annotations: [] }] },
    ],
    usage: {
      input_tokens: 100,
      input_tokens_details: { cached_tokens: 60 },
      output_tokens: 20,
      output_tokens_details: { reasoning_tokens: 5 },
    },
  }),
  error: (_, message) => error(message),
  cache: { cachedInputTokens: 60 },
  spentQuota: { status: 429, body: error('You exceeded your current quota.', 'insufficient_quota') },
  refusedSchema: { status: 400, body: error("'text.format' of type 'json_schema' is not supported with this model.") },
};

const chatPart = z.union([
  z.strictObject({ type: z.literal('text'), text: aText }).transform(({ text }) => text),
  z
    .strictObject({ type: z.literal('image_url'), image_url: z.strictObject({ url: dataUrl }) })
    .transform((part) => part.image_url.url),
]);

/** Chat completions at a host that enforces OpenAI's strict subset, such as those behind Hugging Face's router. */
export const strictChatApi: Api = {
  path: /^\/v1\/chat\/completions$/,
  keyOf: bearerOf,
  request: z
    .strictObject({
      model: z.string(),
      messages: z.array(
        z.strictObject({ role: z.enum(['system', 'user', 'assistant']), content: z.union([whole, z.array(chatPart)]) }),
      ),
      max_tokens: z.int().min(1).optional(),
      max_completion_tokens: z.int().min(1).optional(),
      temperature: z.number().optional(),
      response_format: z
        .strictObject({
          type: z.literal('json_schema'),
          json_schema: z.strictObject({ strict: z.boolean().optional(), ...format }),
        })
        .optional(),
    })
    .transform((body) => ({
      ...splitSystem(body.messages.map(({ role, content }) => turnOf(role, content))),
      schema: body.response_format?.json_schema.schema,
      maxOutputTokens: body.max_tokens ?? body.max_completion_tokens,
    })),
  schemaProblems: openaiProblems,
  answer: (content, stop) => ({
    choices: [
      {
        index: 0,
        message: { role: 'assistant', content },
        finish_reason: { end: 'stop', length: 'length', refusal: 'content_filter' }[stop],
      },
    ],
    usage: { prompt_tokens: 100, prompt_tokens_details: { cached_tokens: 60 }, completion_tokens: 20 },
  }),
  error: (_, message) => error(message),
  cache: { cachedInputTokens: 60 },
  spentQuota: { status: 402, body: error('You have depleted your monthly included credits.') },
  refusedSchema: { status: 422, body: error('This model does not support response_format.') },
};

/** Chat completions as llama.cpp serves them. */
export const grammarChatApi: Api = {
  ...strictChatApi,
  schemaProblems: grammarProblems,
  refusedSchema: { status: 500, body: error('JSON schema conversion failed') },
};
