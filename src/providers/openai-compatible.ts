import { z } from 'zod';
import { ConfigError } from '../core/errors.ts';
import type { Model } from '../core/model.ts';
import { createModel } from './adapter.ts';
import { chatSender } from './chat-completions.ts';
import { bearer, checkCall, endpointAt, findKey, type ProviderOptions, providerOptions } from './options.ts';
import { GRAMMAR, PORTABLE } from './schema/dialects.ts';

/** What `openaiCompatible` takes. */
export interface OpenaiCompatibleOptions extends ProviderOptions {
  temperature?: number;
  /** Sends schemas in OpenAI's strict subset, for a host that enforces no other, such as Azure or OpenRouter. */
  strict?: boolean;
  /** The size of the server's context, where it is small. A conversation is compacted in time to fit it. */
  contextTokens?: number;
}

const compatibleOptions = providerOptions.extend({
  temperature: z.number().min(0).optional(),
  strict: z.boolean().optional(),
  contextTokens: z.int().positive().optional(),
});

/** Any server that speaks OpenAI's chat completions, such as llama.cpp, vLLM or OpenRouter. */
export function openaiCompatible(id: string, options: OpenaiCompatibleOptions = {}): Model {
  checkCall('openaiCompatible', id, options, compatibleOptions);
  const baseURL = options.baseURL ?? process.env.OPENAI_COMPATIBLE_BASE_URL;
  if (!baseURL) {
    throw new ConfigError(
      "openaiCompatible needs the server's address. Pass { baseURL: 'http://127.0.0.1:8080/v1' }, or set OPENAI_COMPATIBLE_BASE_URL.",
    );
  }
  // The key in the environment belongs to the server in the environment, and goes to no other.
  const key = findKey('openaiCompatible', options.apiKey, options.baseURL ? [] : ['OPENAI_COMPATIBLE_API_KEY']);
  const url = endpointAt('openaiCompatible', baseURL, (path) => `${path}/chat/completions`);
  const send = chatSender({ name: id, url, headers: bearer(key) }, options);
  const { strict, contextTokens } = options;
  return createModel(
    { id, provider: 'openai-compatible', dialect: strict ? PORTABLE : GRAMMAR, contextTokens, send },
    options,
  );
}
