import { z } from 'zod';
import type { Store } from '../../../core/store.ts';
import { HttpError } from '../../../http/http-error.ts';
import { runReport } from '../../../report/run-report.ts';
import type { PastRuns } from '../past-runs.ts';
import { RecordCollection } from '../record-collection.ts';
import { type Route, route } from '../route.ts';
import { DONE, done, unreadable } from '../schemas.ts';

const listed = z.object({
  id: z.string().describe('That of its run'),
  createdAt: z.string(),
  goal: z.string(),
  status: z.string(),
  path: z.string().describe('Where its HTML is'),
});
const schema = listed.extend({ version: z.literal(1), html: z.string() });

/** A report comes out of the store, and is served from the origin that holds the token. */
const INERT = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:";

export function reportRoutes(store: Store, past: PastRuns): Route[] {
  const reports = new RecordCollection(store, { name: 'report', version: 1, schema });
  return [
    route({
      method: 'post',
      path: '/api/reports/generate',
      summary: 'Make and keep the HTML report of a run, by default the latest that has ended',
      input: z.strictObject({ runId: z.string().optional() }),
      reply: listed,
      async handle({ runId }) {
        const id = runId ?? (await past.list()).runs.find(({ status }) => status !== 'running')?.id;
        if (id === undefined)
          throw new HttpError('not_found', 'There is no run to report on yet. Send a message first.');
        const run = await past.get(id);
        const path = `/api/reports/${encodeURIComponent(id)}`;
        const report = { id, createdAt: new Date().toISOString(), goal: run.goal, status: run.status, path };
        await reports.put({ version: 1, ...report, html: runReport(run) });
        return report;
      },
    }),
    route({
      method: 'get',
      path: '/api/reports/list',
      summary: 'The reports, newest first',
      reply: z.object({ reports: z.array(listed), unreadable }),
      async handle() {
        const { items, unreadable } = await reports.list();
        return { reports: items.reverse().map((report) => listed.parse(report)), unreadable };
      },
    }),
    route({
      method: 'get',
      path: '/api/reports/:id',
      summary: 'A report, as one self-contained page',
      reply: 'text/html',
      async handle(_, id) {
        const headers = { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': INERT };
        return new Response((await reports.get(id)).html, { headers });
      },
    }),
    route({
      method: 'delete',
      path: '/api/reports/:id',
      summary: 'Delete a report',
      reply: done,
      handle: (_, id) => reports.delete(id).then(() => DONE),
    }),
  ];
}
