import { z } from 'zod';
import type { Message, Model, ModelReply, ModelRequest } from '../core/model.ts';
import { createModel } from './adapter.ts';
import { poster } from './http.ts';
import { bearer, checkCall, endpointAt, type ProviderOptions, requireKey } from './options.ts';
import { OPENAI } from './schema/dialects.ts';
import { count, dataUrl, inputDetails, textOf } from './wire.ts';

/** The API rejects a lower cap. */
const FEWEST_OUTPUT_TOKENS = 16;

const item = z.object({
  type: z.string(),
  phase: z.string().nullish(),
  content: z.array(z.object({ text: z.string().optional(), refusal: z.string().optional() })).nullish(),
});

const reply = z
  .object({
    status: z.string().nullish(),
    incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
    output: z.array(item),
    usage: z.object({ input_tokens: count, output_tokens: count, input_tokens_details: inputDetails }).nullish(),
  })
  .transform(({ status, incomplete_details: incomplete, output, usage }): ModelReply => {
    const parts = output.flatMap(
      ({ type, phase, content }) => (type === 'message' && phase !== 'commentary' && content) || [],
    );
    const refused = incomplete?.reason === 'content_filter' || parts.some(({ refusal }) => refusal !== undefined);
    return {
      text: parts.map(({ text, refusal }) => text ?? refusal ?? '').join(''),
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
  return createModel(
    { id, provider: 'openai', dialect: OPENAI, send: (request) => post(bodyOf(id, request), request.signal) },
    options,
  );
}

/**
 * From GPT-5.6 on, the automatic cache breakpoint is on the last message, which changes every step: all of it would be
 * written at a premium and never read. Earlier models cache any prefix by themselves, and take no breakpoint.
 */
function takesBreakpoints(model: string): boolean {
  const [, major = 0, minor = 0] = /^gpt-(\d+)(?:\.(\d+))?(?:-|$)/.exec(model) ?? [];
  return Number(major) > 5 || (Number(major) === 5 && Number(minor) >= 6);
}

function bodyOf(model: string, { system, messages, schema, maxOutputTokens }: ModelRequest): Record<string, unknown> {
  const explicit = takesBreakpoints(model) ? { mode: 'explicit' } : undefined;
  const instructions = {
    role: 'developer',
    content: [{ type: 'input_text', text: system, prompt_cache_breakpoint: explicit }],
  };
  return {
    model,
    input: [...(system ? [instructions] : []), ...messages.map(inputOf)],
    text: schema && { format: { type: 'json_schema', name: 'reply', strict: true, schema } },
    max_output_tokens: maxOutputTokens && Math.max(maxOutputTokens, FEWEST_OUTPUT_TOKENS),
    prompt_cache_options: explicit,
    store: false,
  };
}

function inputOf(message: Message): object {
  const { role, content } = message;
  // The parts of an assistant's message cannot be of type input_text.
  if (role === 'assistant') return { role, content: textOf(message) };
  const parts = content.map((part) =>
    part.type === 'text'
      ? { type: 'input_text', text: part.text }
      : { type: 'input_image', image_url: dataUrl(part), detail: 'auto' },
  );
  return { role, content: parts };
}
