// The routes as a Hono app, behind the guards.
import { Hono, type MiddlewareHandler } from 'hono';
import { quote } from '../../core/text.ts';
import { checkHost, checkOrigin, checkToken } from '../../http/access-control.ts';
import { errorResponse, HttpError } from '../../http/http-error.ts';
import type { Logger } from '../../telemetry/logs.ts';
import { describeApi } from './openapi.ts';
import { LIBRARY_FILES, servePage } from './page/document.ts';
import { handleRequest, type Route } from './route.ts';
import type { ServiceParts } from './service-parts.ts';

export function createApp(routes: Route[], { settings, activity, conversation }: ServiceParts): Hono {
  const { allowedHosts, corsOrigins, token, maxBodyBytes, logger } = settings;
  const app = new Hono({ strict: false });
  app.use(finish(logger), checkHost(allowedHosts), checkOrigin(corsOrigins), (_, next) => {
    activity.checkOpen();
    return next();
  });
  app.use('/api/*', checkToken(token));
  app.use('/api/chat/*', (_, next) => conversation.restore().then(next));

  app.get('/', servePage);
  for (const [path, serve] of LIBRARY_FILES) app.get(path, serve);
  app.get('/openapi.json', (context) => context.json(describeApi(routes)));
  // A path's own 405 goes before any later path with `:id`, which would match it too.
  for (const path of new Set(routes.map((route) => route.path))) {
    const own = routes.filter((route) => route.path === path);
    const allowed = own.map(({ method }) => method.toUpperCase()).join(', ');
    for (const route of own) app.on(route.method, path, (context) => handleRequest(route, context, maxBodyBytes));
    app.all(path, (context) => {
      context.header('allow', allowed);
      throw new HttpError('method', `${path} takes ${allowed}, not ${context.req.method}.`);
    });
  }
  app.all('*', ({ req }) => {
    throw new HttpError('not_found', `There is no route ${quote(req.path)}. /openapi.json lists them.`);
  });

  return app.onError((error, context) => {
    const { status, body } = errorResponse(error);
    if (status === 500) logger?.error({ err: error }, 'request failed');
    if (status === 429) context.header('retry-after', '5');
    // The rest of its body is never read.
    if (status === 413) context.header('connection', 'close');
    return context.json(body, status);
  });
}

function finish(logger: Logger | undefined): MiddlewareHandler {
  return async (context, next) => {
    const started = performance.now();
    await next();
    context.header('cache-control', 'no-store');
    context.header('x-content-type-options', 'nosniff');
    const { method, path } = context.req;
    const durationMs = Math.round(performance.now() - started);
    logger?.info({ method, path, status: context.res.status, durationMs }, 'request answered');
  };
}
