import { abortable, checkSignal, Deadline, pause } from '../core/deadline.ts';
import type { ModelReply, ModelRequest } from '../core/model.ts';
import type { ModelOptions } from './options.ts';
import { ProviderError } from './provider-error.ts';
import type { Send } from './structured-output.ts';

const LONGEST_BACKOFF_MS = 30_000;
/** A model on a CPU is slow. `fetch` itself waits no longer than this for an answer to begin. */
export const LOCAL_TIMEOUT_MS = 300_000;

/** Gives each attempt of `send` a turn under the rate limit and a timeout, and tries again after a fault that may pass. */
export function withRetries(send: Send, name: string, options: ModelOptions): Send {
  const { timeoutMs = 120_000, retries = 3, retryDelayMs = 500, rateLimit } = options;
  const expired = (): ProviderError =>
    new ProviderError(`${name} gave no answer in ${timeoutMs} ms. Raise timeoutMs if it needs longer.`, 'retry');

  async function attempt(request: ModelRequest): Promise<ModelReply> {
    await rateLimit?.take(request.signal);
    const deadline = new Deadline(timeoutMs, expired, request.signal);
    try {
      return await abortable(send({ ...request, signal: deadline.signal }), deadline.signal);
    } finally {
      deadline.end();
    }
  }

  return async (request) => {
    const { signal } = request;
    const { default: pRetry } = await import('p-retry');
    try {
      return await pRetry(() => attempt(request), {
        retries,
        minTimeout: retryDelayMs,
        maxTimeout: Math.max(retryDelayMs, LONGEST_BACKOFF_MS),
        randomize: true,
        signal,
        async shouldRetry({ error }) {
          if (!(error instanceof ProviderError && error.remedy === 'retry')) return false;
          // The backoff comes on top, so that agents that were told the same time do not all return at once.
          await pause(error.retryAfterMs, signal);
          return true;
        },
      });
    } catch (error) {
      checkSignal(signal);
      throw error;
    }
  };
}
