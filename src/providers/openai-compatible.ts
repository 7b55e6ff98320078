import { z } from 'zod';
import { ConfigError } from '../core/errors.ts';
import type { Message, Model } from '../core/model.ts';
import { type ProviderOptions, postJson } from './http.ts';

const completion = z.object({
  choices: z.tuple(
    [
      z.object({
        message: z.object({ content: z.string().nullish(), refusal: z.string().nullish() }),
        finish_reason: z.string().nullish(),
      }),
    ],
    z.unknown(),
  ),
  usage: z.object({ prompt_tokens: z.number(), completion_tokens: z.number() }).nullish(),
});

/** Any server that speaks OpenAI's chat completions, such as llama.cpp, vLLM or OpenRouter. */
export function openaiCompatible(
  id: string,
  options: ProviderOptions & { baseURL: string; temperature?: number },
): Model {
  if (!options?.baseURL)
    throw new ConfigError(
      "openaiCompatible needs the server's address, such as { baseURL: 'http://127.0.0.1:8080/v1' }.",
    );
  const headers: Record<string, string> = options.apiKey ? { authorization: `Bearer ${options.apiKey}` } : {};
  const endpoint = { ...options, provider: id, url: `${options.baseURL.replace(/\/$/, '')}/chat/completions`, headers };
  return {
    id,
    async generate({ system, messages, schema, maxOutputTokens, signal }) {
      const body = {
        model: id,
        messages: [{ role: 'system', content: system }, ...messages.map(toChatMessage)],
        max_tokens: maxOutputTokens,
        temperature: options.temperature,
        response_format: schema && { type: 'json_schema', json_schema: { name: 'reply', schema } },
      };
      const { choices, usage } = completion.parse(await postJson(endpoint, body, signal));
      const [{ message, finish_reason: reason }] = choices;
      return {
        text: message.content ?? message.refusal ?? '',
        usage: usage ? { inputTokens: usage.prompt_tokens, outputTokens: usage.completion_tokens } : undefined,
        stop: message.refusal || reason === 'content_filter' ? 'refusal' : reason === 'length' ? 'length' : 'end',
      };
    },
  };
}

function toChatMessage({ role, content }: Message): unknown {
  if (content.every((part) => part.type === 'text'))
    return { role, content: content.map((part) => part.text).join('\n') };
  return {
    role,
    content: content.map((part) =>
      part.type === 'text'
        ? part
        : { type: 'image_url', image_url: { url: `data:${part.mediaType};base64,${part.data}` } },
    ),
  };
}
