import { z } from 'zod';
import type { Message, Model, ModelReply, ModelRequest } from '../core/model.ts';
import { createModel } from './adapter.ts';
import { poster } from './http.ts';
import { checkCall, endpointAt, type ProviderOptions, requireKey } from './options.ts';
import { GEMINI } from './schema/dialects.ts';
import { cacheUsage, count } from './wire.ts';

const CUT_OFF = ['MAX_TOKENS', 'CONTINUATION'];
const REFUSED = /SAFETY|RECITATION|PROHIBITED_CONTENT|BLOCKLIST|SPII|LANGUAGE|ESCALATION|PUP_LIMITED|MODEL_ARMOR/;

const candidate = z.object({
  content: z
    .object({ parts: z.array(z.object({ text: z.string().optional(), thought: z.boolean().optional() })).optional() })
    .optional(),
  finishReason: z.string().optional(),
});

const reply = z
  .object({
    candidates: z.array(candidate).optional(),
    promptFeedback: z.object({ blockReason: z.string().optional() }).optional(),
    usageMetadata: z
      .object({
        promptTokenCount: count,
        cachedContentTokenCount: count,
        candidatesTokenCount: count,
        thoughtsTokenCount: count,
      })
      .optional(),
  })
  .refine(({ candidates, promptFeedback, usageMetadata }) => candidates ?? promptFeedback ?? usageMetadata)
  .transform(
    ({ candidates, promptFeedback, usageMetadata: usage }): ModelReply => ({
      ...outcomeOf(candidates?.[0] ?? {}, promptFeedback?.blockReason),
      ...(usage && {
        usage: {
          inputTokens: usage.promptTokenCount,
          outputTokens: usage.candidatesTokenCount + usage.thoughtsTokenCount,
          ...cacheUsage(usage.cachedContentTokenCount),
        },
      }),
    }),
  );

/** Gemini, through Google's Developer API. The key comes from `GEMINI_API_KEY`. */
export function gemini(id: string, options: ProviderOptions = {}): Model {
  checkCall('gemini', id, options);
  const key = requireKey('gemini', options.apiKey, [
    'GEMINI_API_KEY',
    'GOOGLE_API_KEY',
    'GOOGLE_GENERATIVE_AI_API_KEY',
  ]);
  const baseURL =
    options.baseURL ?? (process.env.GOOGLE_GEMINI_BASE_URL || 'https://generativelanguage.googleapis.com');
  const method = `${id.includes('/') ? id : `models/${id}`}:generateContent`;
  const url = endpointAt('gemini', baseURL, (path) => `${/\/v\d\w*$/.test(path) ? path : `${path}/v1beta`}/${method}`);
  const post = poster({ name: id, url, headers: { 'x-goog-api-key': key }, reply }, options);
  return createModel(
    { id, provider: 'google', dialect: GEMINI, send: (request) => post(bodyOf(request), request.signal) },
    options,
  );
}

function bodyOf({ system, messages, schema, maxOutputTokens }: ModelRequest): Record<string, unknown> {
  return {
    ...(system && { systemInstruction: { parts: [{ text: system }] } }),
    contents: messages.map(({ role, content }) => ({
      role: role === 'user' ? role : 'model',
      parts: content.map(partOf),
    })),
    generationConfig: { maxOutputTokens, responseMimeType: schema && 'application/json', responseJsonSchema: schema },
  };
}

function partOf(part: Message['content'][number]): object {
  return part.type === 'text' ? { text: part.text } : { inlineData: { mimeType: part.mediaType, data: part.data } };
}

function outcomeOf({ content, finishReason = 'STOP' }: z.output<typeof candidate>, blocked?: string): ModelReply {
  if (blocked || REFUSED.test(finishReason)) return { text: blocked ?? finishReason, stop: 'refusal' };
  const text = (content?.parts ?? []).map((part) => (part.thought ? '' : (part.text ?? ''))).join('');
  if (CUT_OFF.includes(finishReason)) return { text, stop: 'length' };
  // Any other reason, such as MALFORMED_RESPONSE, means that the text cannot be trusted.
  return { text: finishReason === 'STOP' ? text : '', stop: 'end' };
}
