import { z } from 'zod';
import type { Store } from '../../../core/store.ts';
import { readRecord } from '../../../store/records.ts';
import type { Metrics } from '../../../telemetry/metrics.ts';
import type { PastRuns } from '../past-runs.ts';
import { type Route, route } from '../route.ts';
import { DONE, done } from '../schemas.ts';
import { statisticsOf, statisticsSchema } from '../statistics.ts';

const KEY = 'metrics/reset';
const reset = { name: 'reset', version: 1, schema: z.object({ version: z.literal(1), since: z.string() }) };

export function metricRoutes(store: Store, past: PastRuns, counters: Metrics): Route[] {
  return [
    route({
      method: 'get',
      path: '/api/metrics',
      summary: 'Success rate, tokens and cost of the stored runs since the last reset',
      input: z.object({
        by: z.enum(['day', 'hour']).default('day'),
        timeZone: z.string().default('UTC').describe('Whose days and hours, such as Europe/Berlin'),
      }),
      reply: statisticsSchema,
      async handle({ by, timeZone }) {
        const [{ runs }, last] = await Promise.all([past.list(), readRecord(store, KEY, reset)]);
        return statisticsOf(runs, last?.since ?? null, by, timeZone);
      },
    }),
    route({
      method: 'get',
      path: '/api/metrics/prometheus',
      summary: "This process's counters, for Prometheus",
      reply: 'text/plain',
      handle: async () => new Response(await counters.text(), { headers: { 'content-type': counters.contentType } }),
    }),
    route({
      method: 'post',
      path: '/api/metrics/reset',
      summary: 'Count from now. No run is deleted',
      reply: done,
      async handle() {
        await store.set(KEY, { version: reset.version, since: new Date().toISOString() });
        counters.reset();
        return DONE;
      },
    }),
  ];
}
