// Reads a failed request: what to tell the user, and whether anything but giving up can help.
import { z } from 'zod';
import { isRecord } from '../actions/repair.ts';
import { type Failure, TabwrightError } from '../core/errors.ts';
import { clip, squash } from '../core/text.ts';

/** What may help: the same request again, a shorter one, or one without something that the API does not take. */
export type RequestRemedy = 'retry' | 'shorten' | 'simplify';

/** A failed request. It has no `cause`, since the errors of HTTP clients can hold the key. */
export class ProviderError extends TabwrightError {
  constructor(
    message: string,
    readonly remedy?: RequestRemedy,
    readonly retryAfterMs = 0,
  ) {
    super('model', message);
  }

  override toFailure(): Failure {
    return { ...super.toFailure(), ...(this.retryAfterMs > 0 && { retryAfterMs: this.retryAfterMs }) };
  }
}

/** A refusal that stands until a person changes the key, the account or the model's id. */
export class AccessError extends ProviderError {
  override toFailure(): Failure {
    return { ...super.toFailure(), permanent: true };
  }
}

/** An attempt that was given up, and that the provider may still be at work on. */
export class ModelTimeoutError extends ProviderError {}

export function callsFor(error: unknown, ...remedies: RequestRemedy[]): error is ProviderError {
  return error instanceof ProviderError && remedies.some((remedy) => remedy === error.remedy);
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

const SPENT_QUOTA_CODES = [
  'insufficient_quota',
  'credit_balance_exhausted',
  'organization_spend_limit_exceeded',
  'project_spend_limit_exceeded',
  'organization_usage_limit_exceeded',
  'enforced_spend_limit_reached',
  'contract_spend_limit_reached',
];
/** Gemini has no code for a quota that is a day's, or none at all. */
const SPENT_GEMINI_QUOTA = /"quotaId":\s*"[^"]*PerDay|limit: 0\b/;
const OVERFLOW_CODES = ['context_length_exceeded', 'exceed_context_size_error', 'request_too_large'];
/** Anthropic, Gemini, Ollama and vLLM have no code for it. A wording that is missed here is a rejection like any other. */
const OVERFLOW_WORDING = /(prompt|input) (is )?too long|input token count|context (length|limit|size|window)/i;
/** The statuses with which an API says that the request itself is at fault. */
const REJECTIONS = [400, 405, 415, 422, 501];
/** llama.cpp and Ollama answer 500 to a schema, a tool or an image that they cannot take. */
const REJECTED_LOCALLY = /schema conversion|parse grammar|invalid JSON schema|image input|--jinja/i;
const KEY_LIKE = /\b(sk-|hf_|gsk_|xai-|AIza)[\w*-]{8,}/g;
const LONGEST_WAIT_MS = 60_000;

const worded = z.object({ message: z.string() }).transform(({ message }) => message);
const errorBody = z.union([z.object({ error: z.union([z.string(), worded]) }).transform(({ error }) => error), worded]);

export function providerErrorOf({ status, headers, body }: Rejection, asked: Asked): ProviderError {
  const json = parseJson(body);
  const codes = codesIn(json);
  const said = `${asked.name} answered ${status}: ${retell(errorBody.safeParse(json).data ?? body, asked)}`;
  // Gemini answers a bad key with 400.
  if (status === 401 || codes.includes('API_KEY_INVALID')) return new AccessError(`${said} Check the API key.`);
  const isSpent = codes.some((code) => SPENT_QUOTA_CODES.includes(code)) || SPENT_GEMINI_QUOTA.test(body);
  if (status === 402 || isSpent) return new AccessError(`${said} Check the account's credit and quota.`);
  if (status === 404 || status < 400) return new AccessError(`${said} Check the model's id and baseURL.`);

  const isRejected = REJECTIONS.includes(status);
  const isWordedOverflow = (isRejected || status === 500) && speaksOfOverflow(body);
  if (status === 413 || isWordedOverflow || codes.some((code) => OVERFLOW_CODES.includes(code)))
    return new ProviderError(said, 'shorten');
  const told = headers.get('x-should-retry');
  if (told !== 'true' && (isRejected || (status === 500 && REJECTED_LOCALLY.test(body))))
    return new ProviderError(said, 'simplify');

  const mayPass = told ? told === 'true' : [408, 409, 429].includes(status) || status >= 500;
  if (!mayPass) return status === 403 ? new AccessError(said) : new ProviderError(said);
  const waitMs = requestedWaitMs(headers, body);
  if (waitMs > LONGEST_WAIT_MS)
    return new ProviderError(`${said} Try again in ${Math.ceil(waitMs / 1_000)} s.`, undefined, waitMs);
  return new ProviderError(said, 'retry', waitMs);
}

/** Whether an error's message says that the request was too long for the model. */
export function speaksOfOverflow(message: string): boolean {
  return OVERFLOW_WORDING.test(message);
}

/** The machine-readable names that an error's body gives its cause. Each vendor keeps them in a place of its own. */
function codesIn(json: unknown): string[] {
  const error = isRecord(json) ? json.error : undefined;
  if (!isRecord(error)) return [];
  const details = [error.details].flat().filter(isRecord);
  const codes = [error.type, error.code, ...details.flatMap((detail) => [detail.error_code, detail.reason])];
  return codes.filter((code) => typeof code === 'string');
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
