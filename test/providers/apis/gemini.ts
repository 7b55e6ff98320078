import { z } from 'zod';
import { type Api, aSchema, aText, turnOf } from './api.ts';
import { geminiProblems } from './schema-rules.ts';

const text = z.strictObject({ text: aText }).transform((part) => part.text);
const image = z
  .strictObject({ inlineData: z.strictObject({ mimeType: z.string().startsWith('image/'), data: z.base64() }) })
  .transform((part) => ({ image: part.inlineData.data }));

export const geminiError = (code: number, message: string, ...details: object[]) => ({
  status: code,
  body: { error: { code, message, status: code === 429 ? 'RESOURCE_EXHAUSTED' : 'INVALID_ARGUMENT', details } },
});

export const geminiApi: Api = {
  path: /^\/v1(beta)?\/models\/[\w.-]+:generateContent$/,
  keyOf: (headers) => headers['x-goog-api-key'],
  request: z
    .strictObject({
      systemInstruction: z.strictObject({ parts: z.array(text) }).optional(),
      contents: z
        .array(z.strictObject({ role: z.enum(['user', 'model']), parts: z.array(z.union([text, image])).min(1) }))
        .refine((contents) => contents.at(-1)?.role === 'user', "the last turn must be the user's"),
      generationConfig: z
        .strictObject({
          maxOutputTokens: z.int().min(1).optional(),
          responseMimeType: z.literal('application/json').optional(),
          responseJsonSchema: aSchema.optional(),
          responseSchema: aSchema.optional(),
        })
        .refine((config) => config.responseMimeType || !config.responseJsonSchema, 'responseMimeType is required'),
    })
    .transform(({ systemInstruction, contents, generationConfig: config }) => ({
      system: systemInstruction?.parts[0] ?? '',
      turns: contents.map(({ role, parts }) => turnOf(role === 'model' ? 'assistant' : role, parts)),
      schema: config.responseJsonSchema ?? config.responseSchema,
      maxOutputTokens: config.maxOutputTokens,
    })),
  schemaProblems: (schema, body) => geminiProblems(schema, 'responseSchema' in Object(body.generationConfig)),
  answer: (text, stop) => ({
    candidates: [
      {
        content: { role: 'model', parts: [{ text: 'Let me see.', thought: true }, { text }] },
        finishReason: { end: 'STOP', length: 'MAX_TOKENS', refusal: 'SAFETY' }[stop],
      },
    ],
    usageMetadata: {
      promptTokenCount: 100,
      cachedContentTokenCount: 60,
      candidatesTokenCount: 15,
      thoughtsTokenCount: 5,
      totalTokenCount: 120,
    },
  }),
  error: (status, message) => geminiError(status, message).body,
  cache: { cachedInputTokens: 60 },
  badKey: (message) => geminiError(400, message, { reason: 'API_KEY_INVALID' }),
  spentQuota: geminiError(
    429,
    'You exceeded your current quota.',
    { violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel' }] },
    { retryDelay: '1s' },
  ),
  refusedSchema: geminiError(400, 'Request contains an invalid argument.'),
};
