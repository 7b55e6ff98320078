// The result of an AI SDK model's `doGenerate`, in each version of its specification.
import { z } from 'zod';
import type { ModelReply, ModelUsage } from '../core/model.ts';
import { cacheUsage, count } from './wire.ts';

const nestedUsage = z.object({
  inputTokens: z.object({ total: z.number(), cacheRead: count, cacheWrite: count }),
  outputTokens: z.object({ total: count }),
});

const flatUsage = z.object({
  usage: z.object({ inputTokens: z.number(), outputTokens: count, totalTokens: count, cachedInputTokens: count }),
  providerMetadata: z.object({ anthropic: z.object({ cacheCreationInputTokens: count }).optional() }).optional(),
});

const STOPS: Record<string, ModelReply['stop']> = {
  length: 'length',
  interrupted: 'length',
  'content-filter': 'refusal',
};

export const aiSdkReply = z
  .looseObject({
    content: z.array(z.object({ type: z.string(), text: z.string().optional() })),
    finishReason: z.union([z.string(), z.object({ unified: z.string() }).transform(({ unified }) => unified)]),
  })
  .transform((result): ModelReply => {
    const { content, finishReason } = result;
    const usage = usageOf(result);
    return {
      text: finishReason === 'error' ? '' : content.map(({ type, text }) => (type === 'text' ? text : '')).join(''),
      ...(usage && { usage }),
      stop: STOPS[finishReason] ?? 'end',
    };
  });

function usageOf(result: Record<string, unknown>): ModelUsage | undefined {
  const nested = nestedUsage.safeParse(result.usage).data;
  if (nested) {
    const { total, cacheRead, cacheWrite } = nested.inputTokens;
    return { inputTokens: total, outputTokens: nested.outputTokens.total, ...cacheUsage(cacheRead, cacheWrite) };
  }
  const flat = flatUsage.safeParse(result).data;
  if (!flat) return undefined;
  // Version 2 passes on each API's own counts: Anthropic's input lacks the cache, and Gemini's output lacks thinking.
  const { inputTokens, outputTokens, totalTokens, cachedInputTokens: read } = flat.usage;
  const written = flat.providerMetadata?.anthropic?.cacheCreationInputTokens;
  return {
    inputTokens: written === undefined ? inputTokens : inputTokens + read + written,
    outputTokens: Math.max(outputTokens, totalTokens - inputTokens),
    ...cacheUsage(read, written),
  };
}
