// Reads a failed request: what to tell the user, and whether anything but giving up can help.
import { z } from 'zod';
import { TabwrightError } from '../core/errors.ts';
import { clip, squash } from '../core/text.ts';

/** A failed request. It has no `cause`, since the errors of HTTP clients can hold the key. */
export class ProviderError extends TabwrightError {
  constructor(
    message: string,
    readonly remedy?: 'retry' | 'drop-schema',
    readonly retryAfterMs = 0,
  ) {
    super('model', message);
  }
}

export interface Rejection {
  status: number;
  headers: Headers;
  body: string;
}

/** Who was asked, and with which request headers, whose keys no message may repeat. */
export interface Asked {
  name: string;
  headers: Record<string, unknown>;
}

const SPENT_QUOTA =
  /insufficient_quota|credit.balance|spend_limit_(reached|exceeded)|usage_limit_exceeded|PerDay|limit: 0\b/;
/** Gemini answers a bad key with 400. */
const BAD_KEY = /API_KEY_INVALID/;
/** Gemini says only "invalid argument" of a schema that is too complex. */
const BAD_SCHEMA = /schema|grammar|format\b|output_config|structured.output|invalid argument/i;
/** llama.cpp answers a schema that it cannot compile with 500. */
const UNCOMPILED = /schema conversion|parse grammar|invalid JSON schema/i;
const KEY_LIKE = /\b(sk-|hf_|gsk_|xai-|AIza)[\w*-]{8,}/g;
const LONGEST_WAIT_MS = 60_000;

const worded = z.object({ message: z.string() }).transform(({ message }) => message);
const errorBody = z.union([z.object({ error: z.union([z.string(), worded]) }).transform(({ error }) => error), worded]);

export function providerErrorOf({ status, headers, body }: Rejection, asked: Asked): ProviderError {
  const said = `${asked.name} answered ${status}: ${retell(errorBody.safeParse(parseJson(body)).data ?? body, asked)}`;
  if (status === 401 || BAD_KEY.test(body)) return new ProviderError(`${said} Check the API key.`);
  if (status === 402 || SPENT_QUOTA.test(body))
    return new ProviderError(`${said} Check the account's credit and quota.`);
  if (status === 404 || status < 400) return new ProviderError(`${said} Check the model's id and baseURL.`);
  if (UNCOMPILED.test(body) || ([400, 405, 422, 501].includes(status) && BAD_SCHEMA.test(body))) {
    return new ProviderError(said, 'drop-schema');
  }
  const passing = [408, 409, 429].includes(status) || (status >= 500 && status !== 501);
  if ((headers.get('x-should-retry') ?? String(passing)) !== 'true') return new ProviderError(said);
  const waitMs = requestedWaitMs(headers, body);
  if (waitMs > LONGEST_WAIT_MS) return new ProviderError(`${said} Try again in ${Math.ceil(waitMs / 1_000)} s.`);
  return new ProviderError(said, 'retry', waitMs);
}

function requestedWaitMs(headers: Headers, body: string): number {
  const after = headers.get('retry-after') ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1] ?? '';
  const afterMs = Number.isNaN(Number(after)) ? Date.parse(after) - Date.now() : Number(after) * 1_000;
  return [Number(headers.get('retry-after-ms')), afterMs].find((ms) => ms > 0) ?? 0;
}

/** What a server or an HTTP client said, as one short sentence without keys. */
export function retell(text: string, { headers }: Asked): string {
  const keys = Object.entries(headers)
    .filter(([name]) => /auth|key|token|secret|cookie/i.test(name))
    .map(([, value]) => String(value).replace(/^(Bearer|Basic) /, ''))
    // Local servers take a dummy key such as "x", which would be found in every message.
    .filter((key) => key.length > 3);
  const hidden = keys.reduce((rest, key) => rest.replaceAll(key, '[key]'), text).replace(KEY_LIKE, '[key]');
  return clip(squash(hidden.replace(/\p{Cc}/gu, ' ')) || '(nothing)', 500).replace(/(?<![.!?…])$/, '.');
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
