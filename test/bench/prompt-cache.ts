// What a vendor would bill for the input of a series of requests, by its rules for caching a prefix.
import { createHash } from 'node:crypto';
import { getEncoding } from 'js-tiktoken';
import type { ModelUsage } from '../../src/core/model.ts';
import type { Asked } from '../providers/apis/api.ts';

export type SeenRequest = Asked & { body: Record<string, unknown> };

export interface CacheRules {
  /** A shorter prefix is not cached. */
  minimum: number;
  /** The blocks after which the request has the prefix stored, given the index of its last. */
  breakpoints(request: SeenRequest, last: number): number[];
  billsWrites: boolean;
}

/** A request's blocks are its tools or schema, its system prompt, and then its turns. */
const SYSTEM = 1;

export const anthropicCache = (minimum: number): CacheRules => ({
  minimum,
  breakpoints: ({ cached, body }, last) => [...(cached ? [SYSTEM] : []), ...(body.cache_control ? [last] : [])],
  billsWrites: true,
});

export const openaiCache: CacheRules = {
  minimum: 1_024,
  breakpoints: ({ body }, last) => [
    ...(JSON.stringify(body).includes('"prompt_cache_breakpoint"') ? [SYSTEM] : []),
    ...(body.prompt_cache_options ? [] : [last]),
  ],
  billsWrites: true,
};

/** Any prefix that was sent before may be read. Google promises no hit; this takes every one. */
export const geminiCache: CacheRules = {
  minimum: 4_096,
  breakpoints: (_, last) => Array.from({ length: last + 1 }, (_, index) => index),
  billsWrites: false,
};

const encoding = getEncoding('o200k_base');
const counted = new Map<string, number>();

export function tokensIn(text: string): number {
  const tokens = counted.get(text) ?? encoding.encode(text).length;
  counted.set(text, tokens);
  return tokens;
}

/** Each block's end, as a key for all up to there and its length. `reasoning` is what a signed turn counts for. */
function prefixesOf({ body, schema, system, turns }: SeenRequest, reasoning: number) {
  const blocks = [
    { text: JSON.stringify(body.tools ?? schema), extra: 0 },
    { text: system, extra: 0 },
    ...turns.map(({ text, calls, results, signed }) => ({
      text: [...results.map(({ result }) => result), text, ...calls.map((call) => JSON.stringify(call))].join('\n'),
      extra: signed.length * reasoning,
    })),
  ];
  const hash = createHash('sha256');
  let tokens = 0;
  return blocks.map(({ text, extra }) => {
    tokens += tokensIn(text) + extra;
    return { key: hash.update(text).copy().digest('hex'), tokens };
  });
}

/** The input of each request in turn. Nothing expires, as in a run whose steps are under five minutes apart. */
export function usagesOf(requests: SeenRequest[], rules: CacheRules, reasoning = 0): ModelUsage[] {
  const stored = new Set<string>();
  return requests.map((request) => {
    const prefixes = prefixesOf(request, reasoning);
    const marked = rules
      .breakpoints(request, prefixes.length - 1)
      .flatMap((index) => prefixes[index] ?? [])
      .filter(({ tokens }) => tokens >= rules.minimum);
    const reach = marked.at(-1)?.tokens ?? 0;
    const read = prefixes.findLast(({ key, tokens }) => tokens <= reach && stored.has(key))?.tokens ?? 0;
    for (const { key } of marked) stored.add(key);
    return {
      inputTokens: prefixes.at(-1)?.tokens ?? 0,
      outputTokens: 0,
      cachedInputTokens: read,
      cacheWriteTokens: rules.billsWrites ? reach - read : 0,
    };
  });
}
