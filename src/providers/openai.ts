import { z } from 'zod';
import type { Message, Model, ModelRequest } from '../core/model.ts';
import { createModel } from './adapter.ts';
import { BREAKPOINT, withBreakpoints } from './cache-breakpoints.ts';
import { poster } from './http.ts';
import { bearer, checkCall, endpointAt, type ProviderOptions, requireKey } from './options.ts';
import { OPENAI } from './schema/dialects.ts';
import {
  count,
  dataUrl,
  HOSTED_REPLY_TOKENS,
  inputDetails,
  inputOf,
  parseArguments,
  textOf,
  type WireReply,
} from './wire.ts';

/** The API rejects a lower cap. */
const FEWEST_OUTPUT_TOKENS = 16;

const outputMessage = z.object({
  type: z.literal('message'),
  phase: z.string().nullish(),
  content: z.array(z.object({ text: z.string().optional(), refusal: z.string().optional() })),
});

const functionCall = z
  .object({ type: z.literal('function_call'), call_id: z.string(), name: z.string(), arguments: z.string() })
  .transform((call) => ({ id: call.call_id, name: call.name, input: parseArguments(call.arguments) }));

/** Nothing is stored, so reasoning that came without its content cannot be sent back, nor can what refers to it. */
const lostReasoning = z.object({ type: z.literal('reasoning'), encrypted_content: z.null().optional() });

const reply = z
  .object({
    status: z.string().nullish(),
    incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
    output: z.array(z.unknown()),
    usage: z.object({ input_tokens: count, output_tokens: count, input_tokens_details: inputDetails }).nullish(),
  })
  .transform(({ status, incomplete_details: incomplete, output, usage }): WireReply => {
    const said = output
      .flatMap((item) => outputMessage.safeParse(item).data ?? [])
      .flatMap(({ phase, content }) => (phase === 'commentary' ? [] : content));
    const refused = incomplete?.reason === 'content_filter' || said.some(({ refusal }) => refusal !== undefined);
    return {
      text: said.map(({ text, refusal }) => text ?? refusal ?? '').join(''),
      calls: output.flatMap((item) => functionCall.safeParse(item).data ?? []),
      parts: output.some((item) => lostReasoning.safeParse(item).success) ? [] : output,
      ...(usage && {
        usage: { inputTokens: usage.input_tokens, outputTokens: usage.output_tokens, ...usage.input_tokens_details },
      }),
      stop: refused ? 'refusal' : status === 'incomplete' ? 'length' : 'end',
    };
  });

/** OpenAI's models, through the Responses API, with nothing stored there. The key comes from `OPENAI_API_KEY`. */
export function openai(id: string, options: ProviderOptions = {}): Model {
  checkCall('openai', id, options);
  const key = requireKey('openai', options.apiKey, ['OPENAI_API_KEY']);
  const baseURL = options.baseURL ?? (process.env.OPENAI_BASE_URL || 'https://api.openai.com');
  const url = endpointAt('openai', baseURL, (path) => `${path || '/v1'}/responses`);
  const post = poster({ name: id, url, headers: bearer(key), reply }, options);
  const send = withBreakpoints(id, (request, marked) => post(bodyOf(id, request, marked), request.signal));
  return createModel(
    { id, provider: 'openai', dialect: OPENAI, takesTools: true, replyTokens: HOSTED_REPLY_TOKENS, send },
    options,
  );
}

function bodyOf(model: string, request: ModelRequest, marked: boolean): Record<string, unknown> {
  const { system, messages, schema, tools, maxOutputTokens } = request;
  const instructions = {
    role: 'developer',
    content: [{ type: 'input_text', text: system, ...(marked && { prompt_cache_breakpoint: BREAKPOINT }) }],
  };
  return {
    model,
    input: [...(system ? [instructions] : []), ...messages.flatMap(itemsOf)],
    tools: tools?.map(({ schema, ...tool }) => ({ type: 'function', ...tool, parameters: schema, strict: false })),
    text: schema && { format: { type: 'json_schema', name: 'reply', strict: true, schema } },
    max_output_tokens: maxOutputTokens && Math.max(maxOutputTokens, FEWEST_OUTPUT_TOKENS),
    ...(marked && !tools && { prompt_cache_options: BREAKPOINT }),
    store: false,
  };
}

function itemsOf(message: Message): unknown[] {
  const { role, content, calls = [], results = [], native } = message;
  if (native) return native.parts;
  const parts = content.map((part) =>
    part.type === 'text'
      ? { type: 'input_text', text: part.text }
      : { type: 'input_image', image_url: dataUrl(part), detail: 'auto' },
  );
  return [
    ...results.map(({ id, text }) => ({ type: 'function_call_output', call_id: id, output: text })),
    // The parts of an assistant's message cannot be of type input_text.
    ...(content.length ? [{ role, content: role === 'assistant' ? textOf(message) : parts }] : []),
    ...calls.map((call) => ({
      type: 'function_call',
      call_id: call.id,
      name: call.name,
      arguments: JSON.stringify(inputOf(call)),
    })),
  ];
}
