import { z } from 'zod';
import { type Api, aSchema, bearerOf, functionTool, splitSystem, turnsOf } from './api.ts';
import { grammarProblems } from './schema-rules.ts';

const message = z
  .strictObject({
    role: z.string(),
    content: z.string(),
    images: z.array(z.base64()).default([]),
    thinking: z.string().optional(),
    tool_calls: z
      .array(z.strictObject({ function: z.strictObject({ name: z.string(), arguments: aSchema }) }))
      .default([]),
    tool_name: z.string().optional(),
  })
  .transform(({ role, content, images, thinking, tool_calls: calls }) =>
    role === 'tool'
      ? { role: 'user', parts: [{ result: content }] }
      : {
          role,
          parts: [
            ...(content ? [content] : []),
            ...(thinking ? [{ signed: thinking }] : []),
            ...images.map((image) => ({ image })),
            ...calls.map(({ function: { name, arguments: input } }) => ({ call: { name, input } })),
          ],
        },
  );

export const ollamaApi: Api = {
  path: /^\/api\/chat$/,
  keyOf: bearerOf,
  request: z
    .strictObject({
      model: z.string(),
      messages: z.array(message),
      tools: z.array(functionTool).optional(),
      format: aSchema.optional(),
      // Left out, these two would stream the reply and cut the prompt.
      stream: z.literal(false),
      truncate: z.literal(false),
      options: z.strictObject({
        num_ctx: z.int(),
        num_predict: z.int().optional(),
        temperature: z.number().optional(),
      }),
    })
    .transform((body) => ({
      ...splitSystem(turnsOf(body.messages)),
      tools: body.tools,
      schema: body.format,
      maxOutputTokens: body.options.num_predict,
    })),
  schemaProblems: grammarProblems,
  answer: (content, stop) => ({
    message: { role: 'assistant', content, thinking: 'Let me see.' },
    done: true,
    done_reason: stop === 'length' ? 'length' : 'stop',
    prompt_eval_count: 100,
    eval_count: 20,
  }),
  call: (calls, thinking) => ({
    message: {
      role: 'assistant',
      content: '',
      thinking,
      tool_calls: calls.map(({ name, input }) => ({ function: { name, arguments: input } })),
    },
    done_reason: 'stop',
  }),
  overflow: { status: 400, body: { error: 'the input length exceeds the context length' } },
  error: (_, message) => ({ error: message }),
  cache: {},
  spentQuota: { status: 402, body: { error: 'payment required' } },
  refusedSchema: { status: 500, body: { error: 'invalid JSON schema in format' } },
  neverRefuses: true,
};
