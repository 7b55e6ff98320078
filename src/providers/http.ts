import pRetry from 'p-retry';
import { abortError } from '../core/deadline.ts';
import { ConfigError, messageOf, TabwrightError } from '../core/errors.ts';
import { clip } from '../core/text.ts';

export interface ProviderOptions {
  /** By default, from the provider's usual environment variable. */
  apiKey?: string;
  baseURL?: string;
  /** For each request. Default 120,000. */
  timeoutMs?: number;
}

export interface Endpoint extends ProviderOptions {
  provider: string;
  url: string;
  headers: Record<string, string>;
}

class HttpError extends TabwrightError {
  constructor(
    message: string,
    readonly retryable: boolean,
  ) {
    super('model', message);
  }
}

export function requireKey(provider: string, given: string | undefined, variable: string): string {
  const key = given ?? process.env[variable];
  if (!key) throw new ConfigError(`${provider} needs an API key. Set ${variable}, or pass { apiKey }.`);
  return key;
}

/** Posts JSON, and tries again after a fault that may pass. */
export function postJson(endpoint: Endpoint, body: unknown, signal: AbortSignal | undefined): Promise<unknown> {
  return pRetry(() => postOnce(endpoint, body, signal), {
    retries: 3,
    minTimeout: 500,
    randomize: true,
    signal,
    shouldRetry: ({ error }) => error instanceof HttpError && error.retryable,
  });
}

async function postOnce(
  { provider, url, headers, apiKey, timeoutMs = 120_000 }: Endpoint,
  body: unknown,
  signal: AbortSignal | undefined,
): Promise<unknown> {
  let response: Response;
  let text: string;
  try {
    response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
      signal: AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(signal ? [signal] : [])]),
    });
    text = await response.text();
  } catch (error) {
    if (signal?.aborted) throw abortError(signal);
    const cause = messageOf((error as Error).cause ?? error);
    throw new HttpError(
      `${provider} could not be reached at ${new URL(url).origin} (${cause}). Check baseURL, and that the server is running.`,
      true,
    );
  }
  if (response.ok) return JSON.parse(text);
  const { status } = response;
  const said = clip(apiKey ? text.replaceAll(apiKey, '[key]') : text, 500);
  throw new HttpError(
    `${provider} answered ${status}: ${said}${status === 401 ? ' Check the API key.' : ''}`,
    [408, 409, 429].includes(status) || status >= 500,
  );
}
