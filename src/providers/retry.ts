import { abortable, checkSignal, Deadline, pause } from '../core/deadline.ts';
import type { ModelReply, ModelRequest } from '../core/model.ts';
import type { ModelOptions } from './options.ts';
import { callsFor, ModelTimeoutError } from './provider-error.ts';
import type { SendRequest } from './structured-output.ts';

const LONGEST_BACKOFF_MS = 30_000;
/** As long as the vendors' own SDKs wait, since a model that thinks, or one on a CPU, can take minutes. */
const DEFAULT_TIMEOUT_MS = 600_000;

interface RetryOptions extends ModelOptions {
  /** A timeout may be the schema's doing, so the same schema is not sent again. */
  slowToCompile?: boolean;
}

/** Gives each attempt of `send` a turn under the rate limit and a timeout, and tries again after a fault that may pass. */
export function withRetries(send: SendRequest, name: string, options: RetryOptions): SendRequest {
  const { timeoutMs = DEFAULT_TIMEOUT_MS, retries = 3, retryDelayMs = 500, rateLimit, slowToCompile } = options;
  const silence = `${name} gave no answer in ${timeoutMs} ms. Raise timeoutMs if it needs longer.`;

  async function attempt(request: ModelRequest): Promise<ModelReply> {
    await rateLimit?.take(request.signal);
    const remedy = slowToCompile && request.schema ? 'simplify' : 'retry';
    const deadline = new Deadline(timeoutMs, () => new ModelTimeoutError(silence, remedy), request.signal);
    try {
      return await abortable(send({ ...request, signal: deadline.signal }), deadline.signal);
    } catch (error) {
      if (error instanceof ModelTimeoutError) await request.onDiscarded?.({ model: name });
      throw error;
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
          if (!callsFor(error, 'retry')) return false;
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
