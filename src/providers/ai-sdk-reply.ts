// The result of an AI SDK model's `doGenerate`, in each version of its specification.
import { z } from 'zod';
import type { ModelReply, ModelUsage, ToolCall } from '../core/model.ts';
import { cacheUsage, count, inputOf, parseArguments, type WireReply } from './wire.ts';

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

const contentPart = z.object({
  type: z.string(),
  text: z.string().optional(),
  toolCallId: z.string().optional(),
  toolName: z.string().optional(),
  input: z.string().optional(),
  providerMetadata: z.unknown().optional(),
});

/** Version 2 calls it a setting, and later ones a feature. */
const toolsIgnored = z.union([z.object({ setting: z.literal('tools') }), z.object({ feature: z.literal('tools') })]);

export const aiSdkReply = z
  .looseObject({
    content: z.array(contentPart),
    finishReason: z.union([z.string(), z.object({ unified: z.string(), raw: z.string().optional() })]),
    warnings: z.array(z.unknown()).default([]),
  })
  .transform((result): WireReply & { ignoredTools: boolean } => {
    const { finishReason } = result;
    const { unified, raw } = typeof finishReason === 'string' ? { unified: finishReason, raw: '' } : finishReason;
    const content = unified === 'error' || raw === 'schema_enforcement_failed' ? [] : result.content;
    const usage = usageOf(result);
    return {
      text: content.map(({ type, text }) => (type === 'text' ? text : '')).join(''),
      calls: content.flatMap((part) => (part.type === 'tool-call' ? [callOf(part)] : [])),
      parts: content.flatMap(asPromptPart),
      ...(usage && { usage }),
      stop: raw === 'model_context_window_exceeded' ? 'overflow' : (STOPS[unified] ?? 'end'),
      ignoredTools: result.warnings.some((warning) => toolsIgnored.safeParse(warning).success),
    };
  });

function callOf({ toolCallId = '', toolName = '', input = '' }: z.output<typeof contentPart>): ToolCall {
  return { id: toolCallId, name: toolName, input: parseArguments(input) };
}

/** What a provider needs back, such as a signature, comes as metadata and goes as options. */
function asPromptPart(part: z.output<typeof contentPart>): object[] {
  const { type, text, providerMetadata: providerOptions } = part;
  if (type === 'tool-call') return [{ ...toolCallPart(callOf(part)), providerOptions }];
  const isKept = type === 'reasoning' || (type === 'text' && (text?.trim() || providerOptions));
  return isKept ? [{ type, text, providerOptions }] : [];
}

export function toolCallPart(call: ToolCall): object {
  return { type: 'tool-call', toolCallId: call.id, toolName: call.name, input: inputOf(call) };
}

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
