// A job in each widget library is recorded, and replayed with no model.
import { memoryStore } from 'tabwright';
import { test } from 'vitest';
import { folder } from '../store/places.ts';
import { serve } from '../support/server.ts';
import { doJob, JOBS } from './jobs.ts';
import { PAGES } from './pages.ts';

test.each(Object.entries(JOBS))('a job in %s replays, with a stated basis and without', async (name, job) => {
  const place = { url: `${(await serve(PAGES[name]())).url}/`, folder: await folder() };
  for (const basis of [undefined, {}]) {
    const store = memoryStore();
    await doJob(job, { ...place, store, basis, replay: 'read-write' });
    await doJob(job, { ...place, store, replay: 'read' });
  }
});
