import { z } from 'zod';
import type { Message, Model, ModelRequest } from '../core/model.ts';
import { createModel } from './adapter.ts';
import { poster } from './http.ts';
import { checkCall, endpointAt, type ProviderOptions, requireKey } from './options.ts';
import { GEMINI } from './schema/dialects.ts';
import { cacheUsage, count, HOSTED_REPLY_TOKENS, inputOf, newCallId, type WireReply } from './wire.ts';

const CUT_OFF = ['MAX_TOKENS', 'CONTINUATION'];
const REFUSED = /SAFETY|RECITATION|PROHIBITED_CONTENT|BLOCKLIST|SPII|LANGUAGE|ESCALATION|PUP_LIMITED|MODEL_ARMOR/;

/** What Google prescribes in place of a signature, on a call that the model did not make itself. */
const UNSIGNED = 'skip_thought_signature_validator';

const spokenPart = z.object({ text: z.string(), thought: z.literal(false).optional() });
const callPart = z
  .object({ functionCall: z.object({ id: z.string().optional(), name: z.string(), args: z.unknown().optional() }) })
  .transform(({ functionCall }) => functionCall);

const candidate = z.object({
  content: z.object({ parts: z.array(z.unknown()).optional() }).optional(),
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
    ({ candidates, promptFeedback, usageMetadata: usage }): WireReply => ({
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
    {
      id,
      provider: 'google',
      dialect: GEMINI,
      takesTools: true,
      replyTokens: HOSTED_REPLY_TOKENS,
      send: (request) => post(bodyOf(request), request.signal),
    },
    options,
  );
}

function bodyOf({ system, messages, schema, tools, maxOutputTokens }: ModelRequest): Record<string, unknown> {
  const functionDeclarations = tools?.map(({ schema, ...tool }) => ({ ...tool, parametersJsonSchema: schema }));
  return {
    ...(system && { systemInstruction: { parts: [{ text: system }] } }),
    contents: messages.flatMap((message, index) => contentsOf(message, messages[index - 1])),
    tools: tools && [{ functionDeclarations }],
    toolConfig: tools && { functionCallingConfig: { mode: 'VALIDATED' } },
    generationConfig: { maxOutputTokens, responseMimeType: schema && 'application/json', responseJsonSchema: schema },
  };
}

function contentsOf({ role, content, calls = [], results = [], native }: Message, before?: Message): object[] {
  const parts = content.map((part) =>
    part.type === 'text' ? { text: part.text } : { inlineData: { mimeType: part.mediaType, data: part.data } },
  );
  if (role === 'assistant') {
    const foreign = calls.map((call) => ({
      functionCall: { name: call.name, args: inputOf(call) },
      thoughtSignature: UNSIGNED,
    }));
    return [{ role: 'model', parts: native?.parts ?? [...parts, ...foreign] }];
  }
  // A response has an id only where the API gave its call one.
  const asked = callsIn(before?.native?.parts ?? []);
  const responses = results.map(({ name, text, failed }, index) => ({
    functionResponse: { id: asked[index]?.id, name, response: failed ? { error: text } : { output: text } },
  }));
  // A turn of responses may hold nothing else.
  return [responses, parts].filter((each) => each.length).map((each) => ({ role, parts: each }));
}

function callsIn(parts: unknown[]): Array<z.output<typeof callPart>> {
  return parts.flatMap((part) => callPart.safeParse(part).data ?? []);
}

function outcomeOf({ content, finishReason = 'STOP' }: z.output<typeof candidate>, blocked?: string): WireReply {
  if (blocked || REFUSED.test(finishReason)) return { text: blocked ?? finishReason, stop: 'refusal' };
  const parts = content?.parts ?? [];
  const text = parts.map((part) => spokenPart.safeParse(part).data?.text ?? '').join('');
  if (CUT_OFF.includes(finishReason)) return { text, stop: 'length' };
  // Any other reason, such as MALFORMED_FUNCTION_CALL, means that the reply cannot be trusted.
  if (finishReason !== 'STOP') return { text: '', stop: 'end' };
  const calls = callsIn(parts).map(({ id = newCallId(), name, args = {} }) => ({ id, name, input: args }));
  return { text, calls, parts, stop: 'end' };
}
