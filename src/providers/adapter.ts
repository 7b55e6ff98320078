import { checkSignal } from '../core/deadline.ts';
import { isKind, messageOf } from '../core/errors.ts';
import type { Message, Model, ModelReply, ModelRequest } from '../core/model.ts';
import { wellFormed } from '../core/text.ts';
import type { ModelOptions } from './options.ts';
import { AccessError, ProviderError } from './provider-error.ts';
import { withRetries } from './retry.ts';
import type { Dialect } from './schema/dialects.ts';
import { type SendRequest, withStructuredOutput, withToolSchemas } from './structured-output.ts';
import type { WireReply } from './wire.ts';

/** All that differs from one API to the next. */
export interface Adapter extends Pick<Model, 'id' | 'takesTools' | 'contextTokens' | 'replyTokens'> {
  provider: string;
  dialect: Dialect;
  /** The form of its native replies, where the provider does not settle that. */
  format?: string;
  /** Makes one request, whose schemas are in `dialect` and whose native replies are its own. */
  send(request: ModelRequest): Promise<WireReply>;
  /** Comes before each request, outside its timeout, and may change it. */
  prepare?(request: ModelRequest): Promise<ModelRequest>;
}

/** Adds what every API needs: any schema, retries, a timeout, a rate limit and fallbacks. */
export function createModel(adapter: Adapter, options: ModelOptions): Model {
  const { id, provider, dialect, format = provider, contextTokens } = adapter;
  const { price, fallbacks = [], structuredOutput = true, tools = adapter.takesTools ?? false } = options;
  const source = `${format}/${id}`;

  const once: SendRequest = async (request) => {
    const { parts, calls, ...reply } = await adapter.send(request);
    // No call is ever run from a reply that was cut off or refused.
    if (!request.tools || reply.stop !== 'end') return reply;
    return { ...reply, ...(calls?.length && { calls }), ...(parts?.length && { native: { source, parts } }) };
  };
  const retried = withRetries(once, id, { ...options, slowToCompile: dialect.slowToCompile });
  const ask = withToolSchemas(
    withStructuredOutput(retried, structuredOutput ? dialect : undefined),
    dialect.bindsTools ? dialect : undefined,
  );
  const generate: SendRequest = async (request) =>
    ask(tidy((await adapter.prepare?.(request)) ?? request, source, options));

  return {
    id,
    provider,
    ...(price && { price }),
    // A fallback is sent the same request.
    takesTools: tools && fallbacks.every(({ takesTools }) => takesTools),
    contextTokens,
    replyTokens: options.maxOutputTokens ?? adapter.replyTokens,
    points: options.points ?? (/gemini/i.test(id) ? 'thousandths' : 'pixels'),
    ...(fallbacks.length ? { fallbacks, generate: withFallbacks({ id, generate }, fallbacks) } : { generate }),
  };
}

/** APIs reject blank text, half a surrogate pair, and another model's reasoning. */
function tidy(request: ModelRequest, source: string, options: ModelOptions): ModelRequest {
  const tidyMessage = ({ role, content, calls, results, native }: Message): Message => ({
    role,
    content: content
      .map((part) => (part.type === 'text' ? { type: part.type, text: wellFormed(part.text) } : part))
      .filter((part) => part.type !== 'text' || part.text.trim()),
    calls,
    results: results?.map((result) => ({ ...result, text: wellFormed(result.text) })),
    native: native?.source === source ? native : undefined,
  });
  const caps = [request.maxOutputTokens, options.maxOutputTokens].filter((cap) => cap !== undefined);
  return {
    ...request,
    system: request.system.trim() && wellFormed(request.system),
    messages: request.messages
      .map(tidyMessage)
      .filter(({ content, calls, results }) => content.length || calls?.length || results?.length),
    maxOutputTokens: caps.length ? Math.min(...caps) : undefined,
  };
}

/** A refusal goes to the next model too: classifiers stop harmless requests, and another model is the vendors' advice. */
function withFallbacks(first: Model, fallbacks: Model[]): SendRequest {
  return async (request) => {
    const failures: unknown[] = [];
    let refusal: ModelReply | undefined;
    for (const model of [first, ...fallbacks]) {
      try {
        const answer = await model.generate(request);
        const reply = model === first ? answer : { ...answer, model: answer.model ?? model.id };
        if (reply.stop !== 'refusal' || model === fallbacks.at(-1)) return reply;
        await request.onDiscarded?.({ model: reply.model ?? model.id, usage: reply.usage });
        refusal = { ...reply, usage: { inputTokens: 0, outputTokens: 0 } };
      } catch (error) {
        checkSignal(request.signal);
        if (isKind(error, 'limit')) throw error;
        failures.push(error);
      }
    }
    if (refusal) return refusal;
    const [main] = failures;
    const cause = main instanceof ProviderError ? main : undefined;
    const reasons = failures.map(messageOf).join(' Then: ');
    const Failed = failures.every((each) => each instanceof AccessError) ? AccessError : ProviderError;
    throw new Failed(`The model and its fallbacks all failed. ${reasons}`, cause?.remedy, cause?.retryAfterMs);
  };
}
