import { z } from 'zod';
import {
  type Api,
  aSchema,
  aText,
  aToolName,
  bearerOf,
  functionTool,
  jsonArguments,
  type Part,
  splitSystem,
  toolInput,
  turnsOf,
} from './api.ts';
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
const inputItem = z.union([
  z
    .strictObject({ role: z.enum(['system', 'developer', 'user']), content: z.union([whole, z.array(inputPart)]) })
    .transform(({ role, content }) => ({ role, parts: content })),
  z
    .strictObject({ role: z.literal('assistant'), content: z.union([whole, z.array(outputPart)]) })
    .transform(({ role, content }) => ({ role, parts: content })),
  z
    .strictObject({ type: z.literal('reasoning'), id: z.string(), summary: z.array(aSchema), encrypted_content: aText })
    .transform((item) => ({ role: 'assistant', parts: [{ signed: item.encrypted_content }] })),
  z
    .strictObject({
      type: z.literal('function_call'),
      id: z.string().optional(),
      call_id: z.string(),
      name: aToolName,
      arguments: jsonArguments,
    })
    .transform(({ call_id: id, name, arguments: input }) => ({
      role: 'assistant',
      parts: [{ call: { id, name, input } }],
    })),
  z
    .strictObject({ type: z.literal('function_call_output'), call_id: z.string(), output: aText })
    .transform(({ call_id: id, output }) => ({ role: 'user', parts: [{ id, result: output }] })),
]);

/** Left out, `strict` is on, and that takes no optional field. */
const tool = z
  .strictObject({
    type: z.literal('function'),
    name: aToolName,
    description: z.string(),
    parameters: toolInput,
    strict: z.literal(false),
  })
  .transform(({ name, parameters }) => ({ name, schema: parameters }));

const error = (message: string, code: string | null = null) => ({
  error: { message, type: code ?? 'invalid_request_error', param: null, code },
});

export const responsesApi: Api = {
  path: /^\/v1\/responses$/,
  keyOf: bearerOf,
  request: z
    .strictObject({
      model: z.string(),
      input: z.array(inputItem).min(1),
      tools: z.array(tool).optional(),
      include: z.array(z.literal('reasoning.encrypted_content')).optional(),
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
      ...splitSystem(turnsOf(body.input)),
      tools: body.tools,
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
  call: (calls, seal) => ({
    id: 'resp_1',
    created_at: 1,
    model: 'gpt',
    status: 'completed',
    output: [
      { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: seal },
      ...calls.map(({ id, name, input }) => ({
        type: 'function_call',
        id: `fc_${id}`,
        call_id: id,
        name,
        arguments: JSON.stringify(input),
      })),
    ],
    usage: { input_tokens: 100, output_tokens: 20 },
  }),
  overflow: { status: 400, body: error('Bitte kürzen.', 'context_length_exceeded') },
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

const chatCall = z
  .strictObject({
    id: z.string(),
    type: z.literal('function'),
    function: z.strictObject({ name: aToolName, arguments: jsonArguments }),
  })
  .transform(({ id, function: { name, arguments: input } }) => ({ call: { id, name, input } }));

const chatMessage = z.union([
  z
    .strictObject({ role: z.enum(['system', 'user', 'assistant']), content: z.union([whole, z.array(chatPart)]) })
    .transform(({ role, content }) => ({ role, parts: content })),
  z
    .strictObject({
      role: z.literal('assistant'),
      content: z.string().nullish(),
      reasoning_content: z.string().optional(),
      tool_calls: z.array(chatCall).min(1),
    })
    .transform(({ role, content, reasoning_content: signed, tool_calls: calls }) => {
      const parts: Part[] = [...(content ? [content] : []), ...(signed ? [{ signed }] : []), ...calls];
      return { role, parts };
    }),
  z
    .strictObject({ role: z.literal('tool'), tool_call_id: z.string(), content: aText })
    .transform(({ tool_call_id: id, content }) => ({ role: 'user', parts: [{ id, result: content }] })),
]);

/** Chat completions at a host that enforces OpenAI's strict subset, such as those behind Hugging Face's router. */
export const strictChatApi: Api = {
  path: /^\/v1\/chat\/completions$/,
  keyOf: bearerOf,
  request: z
    .strictObject({
      model: z.string(),
      messages: z.array(chatMessage),
      tools: z.array(functionTool).optional(),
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
      ...splitSystem(turnsOf(body.messages)),
      tools: body.tools,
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
  call: (calls, seal) => ({
    choices: [
      {
        index: 0,
        message: {
          role: 'assistant',
          content: null,
          reasoning_content: seal,
          tool_calls: calls.map(({ id, name, input }) => ({
            id,
            type: 'function',
            function: { name, arguments: JSON.stringify(input) },
          })),
        },
        finish_reason: 'tool_calls',
      },
    ],
  }),
  overflow: { status: 400, body: error('The request is too large.', 'exceed_context_size_error') },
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
