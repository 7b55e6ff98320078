// OpenAI's chat completions, as other servers speak it.
import { z } from 'zod';
import { messageOf } from '../core/errors.ts';
import type { Message, ModelReply, ModelRequest } from '../core/model.ts';
import { type Endpoint, poster } from './http.ts';
import type { ProviderOptions } from './options.ts';
import type { Send } from './structured-output.ts';
import { count, dataUrl, inputDetails, textOf } from './wire.ts';

export interface ChatOptions extends ProviderOptions {
  temperature?: number;
  strict?: boolean;
}

const parts = z
  .array(z.object({ text: z.string().optional() }))
  .transform((list) => list.map(({ text = '' }) => text).join(''));

const choice = z.object({
  message: z.object({ content: z.union([z.string(), parts]).nullish(), refusal: z.string().nullish() }),
  finish_reason: z.string().nullish(),
});

const reply = z
  .object({
    choices: z.tuple([choice], z.unknown()),
    usage: z.object({ prompt_tokens: count, completion_tokens: count, prompt_tokens_details: inputDetails }).nullish(),
  })
  .transform(({ choices: [{ message, finish_reason: reason }], usage }): ModelReply => {
    const refused = message.refusal || reason === 'content_filter';
    return {
      text: reason === 'error' ? '' : message.refusal || message.content || '',
      ...(usage && {
        usage: {
          inputTokens: usage.prompt_tokens,
          outputTokens: usage.completion_tokens,
          ...usage.prompt_tokens_details,
        },
      }),
      stop: refused ? 'refusal' : reason?.endsWith('length') ? 'length' : 'end',
    };
  });

export function chatSender(endpoint: Omit<Endpoint<ModelReply>, 'reply'>, options: ChatOptions): Send {
  const post = poster({ ...endpoint, reply }, options);
  // Most servers know only the older name for the cap, while OpenAI's reasoning models insist on the newer.
  let capName = 'max_tokens';
  return async function send(request) {
    const tried = capName;
    try {
      return await post(
        { ...bodyOf(endpoint.name, request, options), [tried]: request.maxOutputTokens },
        request.signal,
      );
    } catch (error) {
      if (tried !== 'max_tokens' || !/unsupported.*max_completion_tokens/i.test(messageOf(error))) throw error;
      capName = 'max_completion_tokens';
      return send(request);
    }
  };
}

function bodyOf(
  model: string,
  { system, messages, schema }: ModelRequest,
  { temperature, strict }: ChatOptions,
): object {
  return {
    model,
    messages: [...(system ? [{ role: 'system', content: system }] : []), ...messages.map(chatMessageOf)],
    temperature,
    response_format: schema && { type: 'json_schema', json_schema: { name: 'reply', strict, schema } },
  };
}

function chatMessageOf(message: Message): object {
  const { role, content } = message;
  // A server for text alone may not take a list of parts.
  if (content.every((part) => part.type === 'text')) return { role, content: textOf(message) };
  return {
    role,
    content: content.map((part) =>
      part.type === 'text' ? part : { type: 'image_url', image_url: { url: dataUrl(part) } },
    ),
  };
}
