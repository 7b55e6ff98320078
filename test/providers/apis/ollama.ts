import { z } from 'zod';
import { type Api, aSchema, aText, bearerOf, splitSystem } from './api.ts';
import { grammarProblems } from './schema-rules.ts';

export const ollamaApi: Api = {
  path: /^\/api\/chat$/,
  keyOf: bearerOf,
  request: z
    .strictObject({
      model: z.string(),
      messages: z.array(z.strictObject({ role: z.string(), content: aText, images: z.array(z.base64()).optional() })),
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
      ...splitSystem(body.messages.map(({ role, content, images = [] }) => ({ role, text: content, images }))),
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
  error: (_, message) => ({ error: message }),
  cache: {},
  spentQuota: { status: 402, body: { error: 'payment required' } },
  refusedSchema: { status: 500, body: { error: 'invalid JSON schema in format' } },
  neverRefuses: true,
};
