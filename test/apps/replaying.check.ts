// Each job is recorded, the application is put back as it was, and an agent with no model does the job again.
import { type Basis, memoryStore } from 'tabwright';
import { expect, test } from 'vitest';
import { doJob, WORKPLACES } from './jobs.ts';

// Each page of Gitea says how long it took to render, and the strict rule stops at any figure that has changed.
test.each<[string, string, Basis | undefined]>([
  ...Object.keys(WORKPLACES).map((name): [string, string, Basis] => [name, 'with a stated basis', {}]),
  ['DokuWiki', 'under the strict rule', undefined],
])('%s, %s', { timeout: 600_000 }, async (application, _, basis) => {
  const workplace = await WORKPLACES[application]();
  const store = memoryStore();
  const jobs = Object.entries(workplace.jobs);
  for (const [, { prepare }] of jobs) await prepare?.();
  const restore = await workplace.snapshot();
  for (const [, job] of jobs) {
    const recorded = await doJob(job, workplace, { isScripted: true, basis, store, replay: 'read-write' });
    expect(recorded.status, recorded.message).toBe('succeeded');
  }

  await restore();
  for (const [name, job] of jobs) {
    const replayed = await doJob(job, workplace, { isScripted: false, store, replay: 'read' });
    expect.soft(replayed.status, `${name}: ${replayed.message}`).toBe('succeeded');
    if (replayed.status === 'succeeded') await job.check?.(1);
  }
});
