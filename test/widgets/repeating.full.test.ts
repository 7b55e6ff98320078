// A job in each widget library is recorded, replayed with no model, and exported to a test that passes twice.
import { memoryStore } from 'tabwright';
import { test } from 'vitest';
import { expectToPass, exported } from '../export/exported.ts';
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

test('each job exports to a test that passes twice', { timeout: 600_000 }, async () => {
  const uploads = await folder();
  const sources: Record<string, string> = {};
  for (const [name, job] of Object.entries(JOBS)) {
    const run = await doJob(job, { url: `${(await serve(PAGES[name]())).url}/`, folder: uploads });
    const [expression, value] = job.state.map((each) => JSON.stringify(each));
    const ending = `\n  await expect.poll(() => page.evaluate(${expression})).toEqual(${value});\n});`;
    sources[name] = exported(run).replace('\n});', () => ending);
  }
  await expectToPass(sources, { env: { UPLOAD_DIR: uploads } });
});
