// Pieces of requests and replies that several APIs have in common.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { isRecord } from '../actions/repair.ts';
import type { ImagePart, Message, ModelReply, Tool, ToolCall } from '../core/model.ts';
import { parseJson } from './provider-error.ts';

/** A reply as an adapter reads it. `parts` are the API's own, to be sent back as they are. */
export type WireReply = Omit<ModelReply, 'native'> & { parts?: unknown[] };

/** Room for a hosted model to think, and no more than the oldest of them accepts as a cap. */
export const HOSTED_REPLY_TOKENS = 16_384;

/** A token count that an API may leave out. */
export const count = z
  .number()
  .nullish()
  .transform((tokens) => tokens ?? 0);

/** OpenAI's breakdown of input tokens. */
export const inputDetails = z
  .object({ cached_tokens: count, cache_write_tokens: count })
  .nullish()
  .transform((details) => cacheUsage(details?.cached_tokens, details?.cache_write_tokens));

/** The cache's part of a call's usage, without the counts that are zero. */
export function cacheUsage(read = 0, written = 0): { cachedInputTokens?: number; cacheWriteTokens?: number } {
  return { ...(read > 0 && { cachedInputTokens: read }), ...(written > 0 && { cacheWriteTokens: written }) };
}

/** For a call that its API gave no id. Nine letters and digits suit the strictest API, which is Mistral's. */
export function newCallId(): string {
  return randomUUID().replaceAll('-', '').slice(0, 9);
}

/** A call's arguments, which most APIs give as JSON in a string. */
export function parseArguments(text: string): unknown {
  return text.trim() ? (parseJson(text) ?? text) : {};
}

/** What goes back as a call's input. APIs take nothing but an object there, whatever the model wrote. */
export function inputOf({ input }: ToolCall): Record<string, unknown> {
  return isRecord(input) ? input : {};
}

/** A tool as chat completions and Ollama declare one. */
export function functionToolOf({ name, description, schema }: Tool): object {
  return { type: 'function', function: { name, description, parameters: schema } };
}

export function dataUrl({ mediaType, data }: ImagePart): string {
  return `data:${mediaType};base64,${data}`;
}

export function textOf({ content }: Message): string {
  return content.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n\n');
}
