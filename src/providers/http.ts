import { z } from 'zod';
import { isRecord } from '../actions/repair.ts';
import { messageOf } from '../core/errors.ts';
import type { ProviderOptions } from './options.ts';
import { type Asked, ProviderError, parseJson, providerErrorOf, retell } from './provider-error.ts';

type Json = Record<string, unknown>;

export interface Endpoint<Reply> {
  /** The model's id. */
  name: string;
  url: URL;
  headers: Record<string, string>;
  reply: z.ZodType<Reply>;
}

export type Post<Reply> = (body: Json, signal: AbortSignal | undefined) => Promise<Reply>;

/** Routers, and OpenAI's Responses, report some failures in a body with status 200. */
const lateFailure = z.object({ error: z.union([z.string(), z.looseObject({ code: z.unknown().optional() })]) });
const STATUS_OF_CODE: Record<string, number> = { server_error: 500, rate_limit_exceeded: 429 };

/** Makes single requests to one endpoint. Every failure is a `ProviderError`. */
export function poster<Reply>(
  { name, url, reply, ...endpoint }: Endpoint<Reply>,
  options: ProviderOptions,
): Post<Reply> {
  const headers = new Headers({ 'content-type': 'application/json', ...endpoint.headers });
  for (const [header, value] of Object.entries(options.headers ?? {})) headers.set(header, value);
  const asked: Asked = { name, headers: { ...Object.fromEntries(url.searchParams), ...Object.fromEntries(headers) } };

  const unreachable = (error: Error): never => {
    const cause = retell(messageOf(error.cause ?? error), asked);
    throw new ProviderError(
      `${name} could not be reached at ${url.origin}: ${cause} Check baseURL, and that the server is running.`,
      'retry',
    );
  };

  return async (json, signal) => {
    const sent = JSON.stringify(overlay(json, options.body ?? {}));
    // A redirect is not followed, since it could carry the key to another host.
    const request = {
      method: 'POST',
      headers,
      body: sent,
      signal,
      redirect: 'manual',
      dispatcher: patientDispatcher(),
    } as const;
    const response = await fetch(url, request).catch(unreachable);
    const body = await response.text().catch(unreachable);
    const answer = parseJson(body);
    const status = response.ok ? lateStatus(answer) : response.status;
    if (status) throw providerErrorOf({ status, headers: response.headers, body }, asked);
    const parsed = reply.safeParse(answer);
    if (parsed.success) return parsed.data;
    throw new ProviderError(
      `${url.origin} did not answer as the API of ${name} does: ${retell(body, asked)} Check baseURL.`,
    );
  };
}

interface Dispatcher {
  dispatch(options: object, handler: unknown): boolean;
}

/** Where Node's `fetch` keeps its dispatcher, which may be the user's proxy. */
const GLOBAL_DISPATCHER = Symbol.for(
  `undici.globalDispatcher.${Number.parseInt(process.versions.undici ?? '', 10) >= 8 ? 2 : 1}`,
);

/** `fetch` gives up on a silent server after 300 s. This leaves that to `timeoutMs`, and changes nothing else. */
function patientDispatcher(): Dispatcher | undefined {
  const usual: Dispatcher | undefined = Reflect.get(globalThis, GLOBAL_DISPATCHER);
  const dispatch: Dispatcher['dispatch'] = (options, handler) =>
    usual?.dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler) ?? false;
  return usual && Object.assign(Object.create(usual), { dispatch });
}

function lateStatus(answer: unknown): number | undefined {
  const error = lateFailure.safeParse(answer).data?.error;
  if (!error) return undefined;
  const code = typeof error === 'string' ? undefined : error.code;
  return Number(code) || (STATUS_OF_CODE[String(code)] ?? 400);
}

function overlay(base: Json, extra: Json): Json {
  const merged = Object.entries(extra).map(([key, value]) => {
    const under = base[key];
    return [key, isRecord(under) && isRecord(value) ? overlay(under, value) : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}
