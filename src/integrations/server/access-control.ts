// Who may talk to the service.
import { createHash, timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { cors } from 'hono/cors';
import { quote } from '../../core/text.ts';
import { HttpError } from './http-error.ts';

const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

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
export function checkOrigin(allowed: string[]): MiddlewareHandler {
  const share = cors({ origin: allowed, allowHeaders: ['authorization', 'content-type'], maxAge: 600 });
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
