import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { failureOf } from '../core/errors.ts';

const STATUSES = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  method: 405,
  conflict: 409,
  too_large: 413,
  failed: 422,
  busy: 429,
  no_model: 503,
  unavailable: 503,
} as const;

/** A request that is not carried out. `extra` goes into the reply beside `error`. */
export class HttpError extends Error {
  constructor(
    readonly kind: keyof typeof STATUSES,
    message: string,
    readonly extra: object = {},
  ) {
    super(message);
  }
}

/** How any error is told to a caller. */
export function errorResponse(cause: unknown): {
  status: ContentfulStatusCode;
  body: { error: { kind: string; message: string } };
} {
  if (cause instanceof HttpError) {
    const { kind, message, extra } = cause;
    return { status: STATUSES[kind], body: { ...extra, error: { kind, message } } };
  }
  const { kind, message } = failureOf(cause);
  if (kind === 'config' || kind === 'invalid') return { status: 400, body: { error: { kind: 'invalid', message } } };
  return { status: 500, body: { error: { kind, message } } };
}
