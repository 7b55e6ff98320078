import { z } from 'zod';
import { runFormat } from '../../../store/runs.ts';
import type { PastRuns } from '../past-runs.ts';
import { type Route, route } from '../route.ts';
import { runSummary, unreadable } from '../schemas.ts';

export function runRoutes(past: PastRuns): Route[] {
  return [
    route({
      method: 'get',
      path: '/api/runs',
      summary: 'The runs in the store, newest first',
      input: z.object({
        offset: z.coerce.number().int().min(0).default(0),
        limit: z.coerce.number().int().min(1).default(50),
      }),
      reply: z.object({ runs: z.array(runSummary), total: z.number(), unreadable }),
      async handle({ offset, limit }) {
        const { runs, unreadable } = await past.list();
        return { runs: runs.slice(offset, offset + limit), total: runs.length, unreadable };
      },
    }),
    route({
      method: 'get',
      path: '/api/runs/:id',
      summary: 'A whole run, with its observations and screenshots',
      reply: runFormat.schema,
      handle: (_, id) => past.get(id),
    }),
  ];
}
