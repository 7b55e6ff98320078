import { checkSignal } from '../core/deadline.ts';
import { messageOf, TabwrightError } from '../core/errors.ts';
import type { Message, Model, ModelRequest } from '../core/model.ts';
import { wellFormed } from '../core/text.ts';
import type { ModelOptions } from './options.ts';
import { withRetries } from './retry.ts';
import type { Dialect } from './schema/dialects.ts';
import { type Send, withStructuredOutput } from './structured-output.ts';

/** All that differs from one API to the next. */
export interface Adapter {
  id: string;
  provider: string;
  dialect: Dialect;
  /** Makes one request, whose schema is in `dialect`. */
  send: Send;
  /** Comes before each request, outside its timeout, and may change it. */
  prepare?(request: ModelRequest): Promise<ModelRequest>;
}

/** Adds what every API needs: any schema, retries, a timeout, a rate limit and fallbacks. */
export function createModel({ id, provider, dialect, send, prepare }: Adapter, options: ModelOptions): Model {
  const { price, fallbacks = [], structuredOutput = true } = options;
  const ask = withStructuredOutput(withRetries(send, id, options), structuredOutput ? dialect : undefined);
  const generate: Send = async (request) => ask(tidy((await prepare?.(request)) ?? request, options));
  return {
    id,
    provider,
    ...(price && { price }),
    ...(fallbacks.length ? { fallbacks, generate: withFallbacks(generate, fallbacks) } : { generate }),
  };
}

/** APIs reject blank text and half a surrogate pair. */
function tidy(request: ModelRequest, options: ModelOptions): ModelRequest {
  const tidyMessage = ({ role, content }: Message): Message => ({
    role,
    content: content
      .map((part) => (part.type === 'text' ? { type: part.type, text: wellFormed(part.text) } : part))
      .filter((part) => part.type !== 'text' || part.text.trim()),
  });
  const caps = [request.maxOutputTokens, options.maxOutputTokens].filter((cap) => cap !== undefined);
  return {
    ...request,
    system: request.system.trim() && wellFormed(request.system),
    messages: request.messages.map(tidyMessage).filter(({ content }) => content.length),
    maxOutputTokens: caps.length ? Math.min(...caps) : undefined,
  };
}

function withFallbacks(first: Send, fallbacks: Model[]): Send {
  const others = fallbacks.map(
    (model): Send =>
      async (request) => {
        const reply = await model.generate(request);
        return { ...reply, model: reply.model ?? model.id };
      },
  );
  return async (request) => {
    const failures: string[] = [];
    for (const send of [first, ...others]) {
      try {
        return await send(request);
      } catch (error) {
        checkSignal(request.signal);
        failures.push(messageOf(error));
      }
    }
    throw new TabwrightError('model', `The model and its fallbacks all failed. ${failures.join(' Then: ')}`);
  };
}
