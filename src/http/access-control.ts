// Who may talk to a server of ours.
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { cors } from 'hono/cors';
import { z } from 'zod';
import { ConfigError } from '../core/errors.ts';
import { quote } from '../core/text.ts';
import { HttpError } from './http-error.ts';

/** Who may call a server. */
export interface AccessOptions {
  /** What callers send as `Authorization: Bearer …`. By default `TABWRIGHT_TOKEN`, or else a random one. */
  token?: string;
  /** Names that it may be reached under, beside `localhost`, `127.0.0.1` and `[::1]`. */
  allowedHosts?: string[];
  /** Origins whose pages may call it, such as `http://localhost:5173`. By default there are none. */
  corsOrigins?: string[];
}

const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];
const A_TOKEN = 'expected ASCII text without spaces';
const isOrigin = (text: string): boolean => URL.canParse(text) && /^https?:\/\/[^/*]+\/?$/.test(text);
const isHost = (text: string): boolean => /^([\w.-]+|\[[\da-f:]+\])(:\d+)?$/i.test(text);

export const accessShape = {
  token: z
    .string()
    .regex(/^[!-~]+$/, A_TOKEN)
    .optional(),
  allowedHosts: z.array(z.string().refine(isHost, 'expected a name such as agents.example.com')).optional(),
  corsOrigins: z.array(z.string().refine(isOrigin, 'expected an origin such as http://localhost:5173')).optional(),
};

/** Options that `accessShape` has accepted, with their defaults and in the form that the guards compare. */
export function accessFrom({
  token: given,
  allowedHosts = [],
  corsOrigins = [],
}: AccessOptions): Required<AccessOptions> {
  const token = given ?? (process.env.TABWRIGHT_TOKEN?.trim() || randomBytes(24).toString('base64url'));
  if (!accessShape.token.safeParse(token).success) throw new ConfigError(`TABWRIGHT_TOKEN: ${A_TOKEN}.`);
  return {
    token,
    allowedHosts: allowedHosts.map((host) => new URL(`http://${host}`).hostname),
    corsOrigins: corsOrigins.map((origin) => new URL(origin).origin),
  };
}

/** A site can point a name of its own at this machine, and would then count as the same origin. */
export function checkHost(allowed: string[]): MiddlewareHandler {
  return ({ req }, next) => {
    const host = req.header('host') ?? new URL(req.url).host;
    const name = host.replace(/:\d+$/, '').toLowerCase();
    if (LOOPBACK.includes(name) || allowed.includes(name)) return next();
    throw new HttpError('forbidden', `This service does not answer to ${quote(name)}. Add that to allowedHosts.`);
  };
}

/** CORS alone would only hide the reply from an unlisted origin; here its request is not carried out either. */
export function checkOrigin(allowed: string[], ownHeaders: string[] = []): MiddlewareHandler {
  const allowHeaders = ['authorization', 'content-type', ...ownHeaders];
  const share = cors({ origin: allowed, allowHeaders, exposeHeaders: ownHeaders, maxAge: 600 });
  return (context, next) => {
    const { req } = context;
    const origin = req.header('origin');
    if (origin === undefined) return next();
    if (allowed.includes(origin)) return share(context, next);
    // A proxy may rewrite `Host`, but a page cannot set this header.
    const isOwn = req.header('sec-fetch-site') === 'same-origin';
    if (isOwn || (URL.canParse(origin) && new URL(origin).host === new URL(req.url).host)) return next();
    throw new HttpError('forbidden', `Pages of ${quote(origin)} may not call this service. Add that to corsOrigins.`);
  };
}

export function checkToken(token: string): MiddlewareHandler {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return (context, next) => {
    const given = /^Bearer +(\S+)$/i.exec(context.req.header('authorization') ?? '')?.[1];
    if (given && timingSafeEqual(digest(given), digest(token))) return next();
    context.header('www-authenticate', 'Bearer');
    const advice = 'Send "Authorization: Bearer <token>", with TABWRIGHT_TOKEN or the token printed at the start.';
    throw new HttpError('unauthorized', `${given ? 'The token is wrong.' : 'A token is needed.'} ${advice}`);
  };
}
