import { z } from 'zod';
import type { Message, Model, ModelReply, ModelRequest } from '../core/model.ts';
import { createModel } from './adapter.ts';
import { poster } from './http.ts';
import { bearer, checkCall, endpointAt, findKey, type ProviderOptions, providerOptions } from './options.ts';
import { LOCAL_TIMEOUT_MS } from './retry.ts';
import { GRAMMAR } from './schema/dialects.ts';
import { count, textOf } from './wire.ts';

/** What `ollama` takes. */
export interface OllamaOptions extends ProviderOptions {
  /** The context to load the model with. Default 16,384; Ollama's own default can be too small for a page. */
  contextTokens?: number;
  temperature?: number;
}

const ollamaOptions = providerOptions.extend({
  contextTokens: z.int().positive().optional(),
  temperature: z.number().min(0).optional(),
});

const reply = z
  .object({
    message: z.object({ content: z.string() }),
    done_reason: z.string().nullish(),
    prompt_eval_count: count,
    eval_count: count,
  })
  .transform(
    ({ message, done_reason: reason, prompt_eval_count: inputTokens, eval_count: outputTokens }): ModelReply => ({
      text: message.content,
      ...(inputTokens > 0 && { usage: { inputTokens, outputTokens } }),
      stop: reason === 'length' ? 'length' : 'end',
    }),
  );

/** A model served by Ollama, at `OLLAMA_HOST` or on this machine. */
export function ollama(id: string, options: OllamaOptions = {}): Model {
  checkCall('ollama', id, options, ollamaOptions);
  const baseURL = options.baseURL ?? addressOf(process.env.OLLAMA_HOST || '127.0.0.1');
  // The /v1 endpoint cannot set the size of the context.
  const url = endpointAt('ollama', baseURL, (path) => `${path.replace(/\/(api|v1)$/, '')}/api/chat`);
  const key = findKey('ollama', options.apiKey, url.origin === 'https://ollama.com' ? ['OLLAMA_API_KEY'] : []);
  const post = poster({ name: id, url, headers: bearer(key), reply }, options);
  return createModel(
    { id, provider: 'ollama', dialect: GRAMMAR, send: (request) => post(bodyOf(id, request, options), request.signal) },
    { ...options, timeoutMs: options.timeoutMs ?? LOCAL_TIMEOUT_MS },
  );
}

/** `OLLAMA_HOST` may be a bare host, with or without a port. */
function addressOf(host: string): string {
  if (host.includes('://')) return host;
  return `http://${host.replace(/^(?=:)/, '127.0.0.1')}${/:\d+$/.test(host) ? '' : ':11434'}`;
}

function bodyOf(model: string, request: ModelRequest, options: OllamaOptions): Record<string, unknown> {
  const { system, messages, schema, maxOutputTokens } = request;
  const { contextTokens = 16_384, temperature } = options;
  return {
    model,
    messages: [...(system ? [{ role: 'system', content: system }] : []), ...messages.map(messageOf)],
    format: schema,
    stream: false,
    // Otherwise a prompt that is too long silently loses its start.
    truncate: false,
    options: { num_ctx: contextTokens, num_predict: maxOutputTokens, temperature },
  };
}

function messageOf(message: Message): object {
  const images = message.content.flatMap((part) => (part.type === 'image' ? [part.data] : []));
  return { role: message.role, content: textOf(message), ...(images.length > 0 && { images }) };
}
