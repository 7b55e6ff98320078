import { z } from 'zod';
import { createEvents, emit } from '../../core/events.ts';
import { logEvents } from '../../telemetry/logs.ts';
import { prometheusMetrics } from '../../telemetry/metrics.ts';
import { ActiveRuns } from './active-runs.ts';
import { createApp } from './app.ts';
import { Conversation } from './conversation.ts';
import { EventFeed } from './event-feed.ts';
import { type ServiceOptions, type ServiceSettings, settingsFrom } from './options.ts';
import { PastRuns } from './past-runs.ts';
import { route } from './route.ts';
import { browserRoutes } from './routes/browser.ts';
import { chatRoutes } from './routes/chat.ts';
import { metricRoutes } from './routes/metrics.ts';
import { reportRoutes } from './routes/reports.ts';
import { runRoutes } from './routes/runs.ts';
import { testRoutes } from './routes/tests.ts';
import { SavedTests } from './saved-tests.ts';
import type { Status } from './schemas.ts';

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
  const { store, logger, token } = settings;
  const feed = new EventFeed();
  // An emitter of its own, so that callers hear nothing of other agents that share the host's.
  const events = createEvents().on('event', (event) => {
    emit(settings.agent.events, event);
    feed.publish(event);
  });
  if (logger) logEvents(events, logger);

  const status = (): Status => ({
    model: settings.model ?? null,
    confirm: settings.agent.policy?.confirm ? null : settings.confirm,
    runs: activity.runs,
    approvals: activity.approvals.waiting,
    ...conversation.status,
  });
  const runsInUse = (): Array<string | undefined> => [
    ...activity.runs.map(({ id }) => id),
    conversation.status.question?.runId,
  ];
  const activity: ActiveRuns = new ActiveRuns(settings, feed, () => {
    feed.publish({ type: 'status', status: status() });
    void settings.memory?.trim(runsInUse);
  });
  const shared = { settings, events, feed, activity };
  const conversation: Conversation = new Conversation(shared);
  const past = new PastRuns(shared);
  const routes = [
    health,
    ...chatRoutes(shared, conversation, status),
    ...browserRoutes(settings, conversation),
    ...testRoutes(new SavedTests(shared), conversation),
    ...runRoutes(past),
    ...metricRoutes(store, past, prometheusMetrics(events)),
    ...reportRoutes(store, past),
  ];
  const app = createApp(routes, shared);

  const shutDown = async (): Promise<void> => {
    await activity.close();
    feed.close();
    await conversation.close();
  };
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= shutDown());
  return { fetch: async (request) => app.fetch(request), token, close, [Symbol.asyncDispose]: close };
}
