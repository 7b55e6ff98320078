import { z } from 'zod';
import { type Api, aSchema, aText, aToolName, type Part, toolInput, turnsOf } from './api.ts';
import { geminiProblems } from './schema-rules.ts';

const text = z.strictObject({ text: aText }).transform((part) => part.text);
const image = z
  .strictObject({ inlineData: z.strictObject({ mimeType: z.string().startsWith('image/'), data: z.base64() }) })
  .transform((part) => ({ image: part.inlineData.data }));

const thought = z.strictObject({ text: z.string(), thought: z.literal(true) }).transform((): Part[] => []);
const call = z
  .strictObject({
    functionCall: z.strictObject({ id: z.string().optional(), name: aToolName, args: aSchema }),
    thoughtSignature: z.string().optional(),
  })
  .transform(({ functionCall: { name, args }, thoughtSignature: signed }): Part[] => [
    { call: { name, input: args } },
    ...(signed && signed !== 'skip_thought_signature_validator' ? [{ signed }] : []),
  ]);
const response = z
  .strictObject({ functionResponse: z.strictObject({ id: z.string().optional(), name: aToolName, response: aSchema }) })
  .transform(({ functionResponse: { response } }) => ({
    result: String(response.output ?? response.content ?? response.error),
  }));
const declaration = z
  .strictObject({
    name: aToolName,
    description: z.string(),
    parametersJsonSchema: toolInput.optional(),
    parameters: toolInput.optional(),
  })
  .transform(({ name, parametersJsonSchema, parameters }) => ({
    name,
    schema: parametersJsonSchema ?? parameters ?? {},
  }));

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
        .array(
          z.strictObject({
            role: z.enum(['user', 'model']),
            parts: z.array(z.union([text, image, thought, call, response])).min(1),
          }),
        )
        .refine((contents) => contents.at(-1)?.role === 'user', "the last turn must be the user's"),
      tools: z.array(z.strictObject({ functionDeclarations: z.array(declaration) })).optional(),
      toolConfig: z
        .strictObject({ functionCallingConfig: z.strictObject({ mode: z.literal('VALIDATED') }) })
        .optional(),
      generationConfig: z
        .strictObject({
          maxOutputTokens: z.int().min(1).optional(),
          responseMimeType: z.literal('application/json').optional(),
          responseJsonSchema: aSchema.optional(),
          responseSchema: aSchema.optional(),
        })
        .refine((config) => config.responseMimeType || !config.responseJsonSchema, 'responseMimeType is required'),
    })
    .transform(({ systemInstruction, contents, tools, generationConfig: config }) => ({
      system: systemInstruction?.parts[0] ?? '',
      turns: turnsOf(
        contents.map(({ role, parts }) => ({ role: role === 'model' ? 'assistant' : role, parts: parts.flat() })),
      ),
      tools: tools?.flatMap(({ functionDeclarations }) => functionDeclarations),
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
  call: (calls, thoughtSignature) => ({
    candidates: [
      {
        content: {
          role: 'model',
          // Only the first of several calls is signed.
          parts: calls.map(({ name, input: args }, index) => ({
            functionCall: { name, args },
            ...(index === 0 && { thoughtSignature }),
          })),
        },
        finishReason: 'STOP',
      },
    ],
    usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 20, totalTokenCount: 120 },
  }),
  overflow: geminiError(400, 'The input token count (34000) exceeds the maximum number of tokens allowed (32768).'),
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
