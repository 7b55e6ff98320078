import { openAsBlob } from 'node:fs';
import { z } from 'zod';
import { quote } from '../../../core/text.ts';
import { HttpError } from '../../../http/http-error.ts';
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
    route({
      method: 'get',
      path: '/api/runs/:id/download',
      summary: 'A file that a run downloaded',
      input: z.object({
        index: z.coerce.number().int().min(0).default(0).describe("Its place in the run's downloads"),
      }),
      reply: 'application/octet-stream',
      async handle({ index }, id) {
        const download = (await past.get(id)).downloads[index];
        if (!download) throw new HttpError('not_found', `The run has no download with the index ${index}.`);
        const file = await openAsBlob(download.path).catch(() => {
          throw new HttpError('not_found', `${quote(download.filename)} is no longer on the service's disk.`);
        });
        const disposition = `attachment; filename*=UTF-8''${encodeURIComponent(download.filename).replaceAll("'", '%27')}`;
        return new Response(file, {
          headers: { 'content-type': 'application/octet-stream', 'content-disposition': disposition },
        });
      },
    }),
  ];
}
