import { z } from 'zod';
import { ConfigError } from '../core/errors.ts';
import type { Model, Price } from '../core/model.ts';
import { aLimit, checkOptions, objectWith } from '../core/options.ts';
import type { RateLimit } from './rate-limit.ts';

/** What every adapter takes. */
export interface ModelOptions {
  /** For each attempt. Default 600,000. */
  timeoutMs?: number;
  /** Further attempts after a fault that may pass. Default 3. */
  retries?: number;
  /** The wait before the first retry. It doubles each time, and jitter adds up to as much again. Default 500. */
  retryDelayMs?: number;
  /** From `rateLimit()`. Models that are given the same one share it. */
  rateLimit?: RateLimit;
  /** Tried in order when this model fails or refuses. */
  fallbacks?: Model[];
  /** In place of the list price, or for a model that has none. */
  price?: Price;
  /** The most that one reply may hold, reasoning included. */
  maxOutputTokens?: number;
  /** With `false`, a schema always goes in the prompt. */
  structuredOutput?: boolean;
  /** Whether a run is a conversation with native tool calls. On for `anthropic`, `openai`, `gemini` and `fromAiSdk`. */
  tools?: boolean;
  /** What the model counts points in. Default `thousandths` for Gemini, and `pixels` for any other. */
  points?: Model['points'];
}

/** What the adapters that make their own requests take. */
export interface ProviderOptions extends ModelOptions {
  /** By default, from the provider's usual environment variable. */
  apiKey?: string;
  baseURL?: string;
  /** Added to every request. */
  headers?: Record<string, string>;
  /** Merged into every request's body, for the API's other parameters: `{ reasoning: { effort: 'low' } }`. */
  body?: Record<string, unknown>;
}

const dollars = z.number().min(0);

export const modelOptions = z.strictObject({
  timeoutMs: aLimit.optional(),
  retries: z.int().min(0).optional(),
  retryDelayMs: z.number().min(0).optional(),
  rateLimit: objectWith('take', 'the result of rateLimit()').optional(),
  fallbacks: z.array(objectWith('generate', "a model, such as openai('gpt-6-luna')")).optional(),
  price: z
    .strictObject({
      inputPerMillion: dollars,
      outputPerMillion: dollars,
      cachedInputPerMillion: dollars.optional(),
      cacheWritePerMillion: dollars.optional(),
    })
    .optional(),
  maxOutputTokens: z.int().positive().optional(),
  structuredOutput: z.boolean().optional(),
  tools: z.boolean().optional(),
  points: z.enum(['pixels', 'thousandths']).optional(),
});

const headerValue = z.string().regex(/^[ -~]*$/, 'expected printable ASCII');

export const providerOptions = modelOptions.extend({
  apiKey: z.string().optional(),
  baseURL: z.string().optional(),
  headers: z.record(z.string().regex(/^[\w.-]+$/), headerValue).optional(),
  body: z.record(z.string(), z.unknown()).optional(),
});

export function checkCall(adapter: string, id: unknown, options: unknown, schema: z.ZodType = providerOptions): void {
  if (typeof id !== 'string' || !id.trim()) throw new ConfigError(`${adapter} needs the id of a model, as a string.`);
  checkOptions(adapter, schema, options);
}

/** The key that was given, or else the first of `variables` that is set. */
export function findKey(adapter: string, given: string | undefined, variables: string[]): string | undefined {
  const key = [given, ...variables.map((name) => process.env[name])].map((each) => each?.trim()).find(Boolean);
  if (key && !headerValue.safeParse(key).success) {
    throw new ConfigError(`${adapter}: the API key holds a line break or another stray character. Copy it again.`);
  }
  return key;
}

export function requireKey(adapter: string, given: string | undefined, variables: string[]): string {
  const key = findKey(adapter, given, variables);
  if (!key) throw new ConfigError(`${adapter} needs an API key. Set ${variables[0]}, or pass { apiKey }.`);
  return key;
}

export function bearer(key: string | undefined): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {};
}

/** `baseURL` with its path changed by `route`, and its query kept. No error repeats it, as it may hold a key. */
export function endpointAt(adapter: string, baseURL: string, route: (path: string) => string): URL {
  const url = URL.canParse(baseURL) ? new URL(baseURL) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new ConfigError(`${adapter}: baseURL must be an address that starts with http:// or https://.`);
  }
  if (url.username || url.password) {
    throw new ConfigError(`${adapter}: baseURL cannot hold a user or password. Pass { apiKey } or { headers }.`);
  }
  url.pathname = route(url.pathname.replace(/\/+$/, ''));
  return url;
}
