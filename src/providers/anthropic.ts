import { z } from 'zod';
import type { Message, Model } from '../core/model.ts';
import { type ProviderOptions, postJson, requireKey } from './http.ts';

const response = z.object({
  content: z.array(z.object({ type: z.string(), text: z.string().optional() })),
  stop_reason: z.string().nullish(),
  usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }),
});

/** Claude, through the Messages API. The key comes from `ANTHROPIC_API_KEY`. */
export function anthropic(id: string, options: ProviderOptions = {}): Model {
  const apiKey = requireKey('Anthropic', options.apiKey, 'ANTHROPIC_API_KEY');
  const url = `${(options.baseURL ?? 'https://api.anthropic.com').replace(/(\/v1)?\/?$/, '')}/v1/messages`;
  const endpoint = {
    ...options,
    apiKey,
    provider: 'Anthropic',
    url,
    headers: { 'x-api-key': apiKey, 'anthropic-version': '2023-06-01' },
  };
  return {
    id,
    async generate({ system, messages, maxOutputTokens = 8_192, signal }) {
      const body = { model: id, max_tokens: maxOutputTokens, system, messages: messages.map(toAnthropicMessage) };
      const { content, stop_reason: reason, usage } = response.parse(await postJson(endpoint, body, signal));
      return {
        text: content.map((block) => block.text ?? '').join(''),
        usage: { inputTokens: usage.input_tokens, outputTokens: usage.output_tokens },
        stop: reason === 'refusal' ? 'refusal' : reason === 'max_tokens' ? 'length' : 'end',
      };
    },
  };
}

function toAnthropicMessage({ role, content }: Message): unknown {
  return {
    role,
    content: content.map((part) =>
      part.type === 'text'
        ? part
        : { type: 'image', source: { type: 'base64', media_type: part.mediaType, data: part.data } },
    ),
  };
}
