// OpenAI's chat completions, as other servers speak it.
import { z } from 'zod';
import { isRecord } from '../actions/repair.ts';
import type { Message, ModelRequest } from '../core/model.ts';
import type { Adapter } from './adapter.ts';
import { type Endpoint, poster } from './http.ts';
import type { ProviderOptions } from './options.ts';
import { callsFor } from './provider-error.ts';
import {
  count,
  dataUrl,
  functionToolOf,
  inputDetails,
  inputOf,
  newCallId,
  parseArguments,
  textOf,
  type WireReply,
} from './wire.ts';

export interface ChatOptions extends ProviderOptions {
  temperature?: number;
  strict?: boolean;
  /** The API's type has no `null` for the content of a turn of calls, which OpenAI's clients send. */
  omitsNull?: boolean;
}

const parts = z
  .array(z.object({ text: z.string().optional() }))
  .transform((list) => list.map(({ text = '' }) => text).join(''));

/** Loose, since Gemini keeps its signature beside a call. */
const toolCall = z.looseObject({
  id: z
    .string()
    .nullish()
    .transform((id) => id || newCallId()),
  function: z.object({ name: z.string(), arguments: z.string() }),
});

const choice = z.object({
  message: z.object({
    content: z.union([z.string(), parts]).nullish(),
    refusal: z.string().nullish(),
    tool_calls: z.array(toolCall).nullish(),
    // Hosts have three names for reasoning, and each wants its own back.
    reasoning_content: z.unknown().optional(),
    reasoning_details: z.unknown().optional(),
    reasoning: z.unknown().optional(),
  }),
  finish_reason: z.string().nullish(),
});

const usage = z
  .object({ prompt_tokens: count, completion_tokens: count, total_tokens: count, prompt_tokens_details: inputDetails })
  .transform(({ prompt_tokens: input, completion_tokens: output, total_tokens: total, prompt_tokens_details }) => ({
    inputTokens: input,
    // xAI leaves reasoning out of the completion's count, but not out of the total.
    outputTokens: Math.max(output, total - input),
    ...prompt_tokens_details,
  }));

const reply = z
  .object({ choices: z.tuple([choice], z.unknown()), usage: usage.nullish() })
  .transform(({ choices: [first], usage }): WireReply => ({ ...outcomeOf(first), ...(usage && { usage }) }));

function outcomeOf({ message, finish_reason: reason }: z.output<typeof choice>): WireReply {
  const { refusal, content, tool_calls, ...reasoning } = message;
  const text = refusal || content || '';
  if (reason === 'error') return { text: '', stop: 'end' };
  if (refusal || reason === 'content_filter') return { text, stop: 'refusal' };
  if (reason?.endsWith('length')) return { text, stop: 'length' };
  const calls = (tool_calls ?? []).map(({ id, function: { name, arguments: json } }) => ({
    id,
    name,
    input: parseArguments(json),
  }));
  const own = { role: 'assistant', content: content ?? null, ...reasoning, ...(calls.length > 0 && { tool_calls }) };
  // A server's chat template fails on arguments that are not JSON, even where its own model wrote them.
  return { text, calls, parts: calls.every(({ input }) => isRecord(input)) ? [own] : [], stop: 'end' };
}

export function chatSender(endpoint: Omit<Endpoint<WireReply>, 'reply'>, options: ChatOptions): Adapter['send'] {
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
      const namesNewer = callsFor(error, 'simplify') && error.message.includes('max_completion_tokens');
      if (tried !== 'max_tokens' || !namesNewer) throw error;
      capName = 'max_completion_tokens';
      return send(request);
    }
  };
}

function bodyOf(
  model: string,
  { system, messages, schema, tools }: ModelRequest,
  { temperature, strict, omitsNull }: ChatOptions,
): object {
  const turns = messages
    .flatMap(chatMessagesOf)
    .map((turn) => (omitsNull && isRecord(turn) ? { ...turn, content: turn.content ?? undefined } : turn));
  return {
    model,
    messages: [...(system ? [{ role: 'system', content: system }] : []), ...turns],
    tools: tools?.map(functionToolOf),
    temperature,
    response_format: schema && { type: 'json_schema', json_schema: { name: 'reply', strict, schema } },
  };
}

function chatMessagesOf(message: Message): unknown[] {
  const { role, content, calls, results = [], native } = message;
  if (native) return native.parts;
  const answers = results.map(({ id, text }) => ({ role: 'tool', tool_call_id: id, content: text }));
  if (!content.length && !calls?.length) return answers;
  const toolCalls = calls?.map((call) => ({
    id: call.id,
    type: 'function',
    function: { name: call.name, arguments: JSON.stringify(inputOf(call)) },
  }));
  return [...answers, { role, content: contentOf(message), ...(toolCalls?.length && { tool_calls: toolCalls }) }];
}

function contentOf(message: Message): unknown {
  const { content } = message;
  if (!content.length) return null;
  // A server for text alone may not take a list of parts.
  if (content.every((part) => part.type === 'text')) return textOf(message);
  return content.map((part) =>
    part.type === 'text' ? part : { type: 'image_url', image_url: { url: dataUrl(part) } },
  );
}
