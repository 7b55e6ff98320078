import { z } from 'zod';
import { countEvents } from '../../telemetry/metrics.ts';
import { createApp } from './app.ts';
import { type ServiceOptions, type ServiceSettings, settingsFrom } from './options.ts';
import { route } from './route.ts';
import { browserRoutes } from './routes/browser.ts';
import { chatRoutes } from './routes/chat.ts';
import { metricRoutes } from './routes/metrics.ts';
import { reportRoutes } from './routes/reports.ts';
import { runRoutes } from './routes/runs.ts';
import { testRoutes } from './routes/tests.ts';
import { createServiceParts } from './service-parts.ts';

/** The HTTP service, as an app to mount. */
export interface Service extends AsyncDisposable {
  /** Answers a request. In Hono: `app.mount('/tabwright', service.fetch)`. */
  readonly fetch: (request: Request) => Promise<Response>;
  readonly token: string;
  /** Refuses new requests, lets runs end or stops them, and closes the browsers. */
  close(): Promise<void>;
}

const health = route({
  method: 'get',
  path: '/health',
  summary: 'Whether the service is up. It needs no token',
  reply: z.object({ status: z.literal('ok') }),
  handle: () => ({ status: 'ok' }) as const,
});

/** Makes the service without opening a port. Its browser starts on first use. */
export function createService(options: ServiceOptions = {}): Service {
  return serviceFor(settingsFrom('createService', options));
}

export function serviceFor(settings: ServiceSettings): Service {
  const { store, token } = settings;
  const parts = createServiceParts(settings);
  const { activity, conversation, past, events } = parts;
  const routes = [
    health,
    ...chatRoutes(parts),
    ...browserRoutes(settings, conversation),
    ...testRoutes(parts),
    ...runRoutes(past),
    ...metricRoutes(store, past, countEvents(events, { ignores: (run) => activity.refuses(run) })),
    ...reportRoutes(store, past),
  ];
  const app = createApp(routes, parts);

  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= parts.close());
  return { fetch: async (request) => app.fetch(request), token, close, [Symbol.asyncDispose]: close };
}
