import { z } from 'zod';
import type { Message, Model, ModelRequest } from '../core/model.ts';
import { createModel } from './adapter.ts';
import { poster } from './http.ts';
import { bearer, checkCall, endpointAt, findKey, type ProviderOptions, providerOptions } from './options.ts';
import { GRAMMAR } from './schema/dialects.ts';
import { count, functionToolOf, inputOf, newCallId, textOf, type WireReply } from './wire.ts';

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

const DEFAULT_CONTEXT_TOKENS = 16_384;

const toolCall = z.looseObject({ function: z.looseObject({ name: z.string(), arguments: z.unknown() }) });

const reply = z
  .object({
    message: z.object({
      content: z.string(),
      thinking: z.string().optional(),
      tool_calls: z.array(toolCall).optional(),
    }),
    done_reason: z.string().nullish(),
    prompt_eval_count: count,
    eval_count: count,
  })
  .transform(
    ({ message, done_reason: reason, prompt_eval_count: inputTokens, eval_count: outputTokens }): WireReply => ({
      text: message.content,
      calls: message.tool_calls?.map((call) => ({
        id: newCallId(),
        name: call.function.name,
        input: call.function.arguments,
      })),
      parts: [{ role: 'assistant', ...message }],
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
  // Ollama's cloud takes a schema and ignores it, also where a local server passes the request on.
  const isCloud = url.origin === 'https://ollama.com' || /[:-]cloud$/.test(id);
  return createModel(
    {
      id,
      provider: 'ollama',
      dialect: GRAMMAR,
      contextTokens: options.contextTokens ?? (isCloud ? undefined : DEFAULT_CONTEXT_TOKENS),
      send: (request) => post(bodyOf(id, request, options), request.signal),
    },
    { ...options, structuredOutput: options.structuredOutput ?? !isCloud },
  );
}

/** `OLLAMA_HOST` may be a bare host, with or without a port. */
function addressOf(host: string): string {
  if (host.includes('://')) return host;
  return `http://${host.replace(/^(?=:)/, '127.0.0.1')}${/:\d+$/.test(host) ? '' : ':11434'}`;
}

function bodyOf(model: string, request: ModelRequest, options: OllamaOptions): Record<string, unknown> {
  const { system, messages, schema, tools, maxOutputTokens } = request;
  const { contextTokens = DEFAULT_CONTEXT_TOKENS, temperature } = options;
  return {
    model,
    messages: [...(system ? [{ role: 'system', content: system }] : []), ...messages.flatMap(messagesOf)],
    // The API has a fixed type for a tool's schema, without this field.
    tools: tools?.map(({ schema: { additionalProperties: _, ...schema }, ...tool }) =>
      functionToolOf({ ...tool, schema }),
    ),
    format: schema,
    stream: false,
    // Otherwise a prompt that is too long silently loses its start.
    truncate: false,
    options: { num_ctx: contextTokens, num_predict: maxOutputTokens, temperature },
  };
}

function messagesOf(message: Message): unknown[] {
  const { role, content, calls = [], results = [], native } = message;
  if (native) return native.parts;
  const answers = results.map(({ name, text }) => ({ role: 'tool', tool_name: name, content: text }));
  if (!content.length && !calls.length) return answers;
  const images = content.flatMap((part) => (part.type === 'image' ? [part.data] : []));
  const toolCalls = calls.map((call) => ({ function: { name: call.name, arguments: inputOf(call) } }));
  const extras = { ...(images.length > 0 && { images }), ...(calls.length > 0 && { tool_calls: toolCalls }) };
  return [...answers, { role, content: textOf(message), ...extras }];
}
