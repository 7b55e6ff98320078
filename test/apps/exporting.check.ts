// Each job is done by an agent and exported. Every test has to pass twice in a row.
import { createAgent } from 'tabwright';
import { expect, test } from 'vitest';
import { expectToPass, exported } from '../export/exported.ts';
import { newPage } from '../support/browser.ts';
import { doJob, WORKPLACES } from './jobs.ts';
import { enrol, giteaLogin } from './logins.ts';
import { finish, reader, type View } from './reader.ts';
import { gitea, PASSWORD } from './servers.ts';

test.each(Object.entries(WORKPLACES))('%s', { timeout: 600_000 }, async (_, start) => {
  const workplace = await start();
  const { jobs, page, folder } = workplace;
  const sources: Record<string, string> = {};
  for (const [name, job] of Object.entries(jobs)) {
    await job.prepare?.();
    const run = await doJob(job, workplace, { isScripted: true });
    expect(run.status, run.message).toBe('succeeded');
    await job.check?.(1);
    const signingOut = job.isSignedOut ? 'test.use({ storageState: { cookies: [], origins: [] } });' : '';
    sources[name] = exported(run) + signingOut;
  }
  const storageState = await page.context().storageState();
  for (const count of [2, 3]) {
    for (const { prepare } of Object.values(jobs)) await prepare?.();
    await expectToPass(sources, { times: 1, storageState, env: { PASSWORD, UPLOAD_DIR: folder } });
    for (const { check } of Object.values(jobs)) await check?.(count);
  }
});

test('Gitea: a two-factor login', { timeout: 600_000 }, async () => {
  const { url } = await gitea();
  const nextCode = await enrol(url);
  const left = [
    (page: View) => giteaLogin(page, '{{password}}'),
    (page: View) => [page.type('Passcode', '{{code}}'), page.click('button', 'Verify')],
    () => finish('Signed in'),
  ];
  await using agent = createAgent({
    model: reader((view) => left.shift()?.(view)),
    page: await newPage(),
    secrets: { password: { value: PASSWORD, origins: [url] }, code: { value: nextCode, origins: [url] } },
  });
  const run = await agent.run('Sign in', { url: `${url}/user/settings` });
  const login = exported(run);
  expect(login).toContain('user\\/settings([?#]|$)');
  for (const _ of [1, 2]) await expectToPass({ login }, { times: 1, env: { PASSWORD, CODE: nextCode() } });
});
