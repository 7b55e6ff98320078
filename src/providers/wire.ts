// Pieces of requests and replies that several APIs have in common.
import { z } from 'zod';
import type { ImagePart, Message } from '../core/model.ts';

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

export function dataUrl({ mediaType, data }: ImagePart): string {
  return `data:${mediaType};base64,${data}`;
}

export function textOf({ content }: Message): string {
  return content.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n\n');
}
