import { openQueue } from 'tabwright/queue';
import { expect, onTestFinished, test } from 'vitest';
import { redis } from '../store/places.ts';
import { ADD_GOAL, addContact, serveContacts, serveModel, workplace } from './support.ts';

test('serve starts with no model, prints its token, logs as JSON and stops cleanly', async () => {
  const { child, output, ended } = workplace().start(['serve', '--port', '0', '--log-level', 'debug']);
  await expect.poll(() => output.stdout).toContain('Token');
  const [, url, token] = /Listening on (\S+)\nToken: (\S+)/.exec(output.stdout) ?? [];

  const status = async (headers = {}) => (await fetch(`${url}/api/chat/status`, { headers })).status;
  expect([await status(), await status({ authorization: `Bearer ${token}` })]).toEqual([401, 200]);
  child.kill('SIGTERM');
  const { code, stderr } = await ended;
  expect(code).toBe(0);
  expect(stderr).toMatch(/^\{"level":.*401/m);
});

test("worker does a job and counts it, and other commands can read the workers' store", async () => {
  const [site, model, { url }] = [await serveContacts(), await serveModel(addContact), await redis()];
  const { start, tabwright } = workplace(model.env);
  const { child, output, ended } = start(['worker', '--redis', url, '--metrics-port', '0']);
  const queue = await openQueue({ redis: url });
  onTestFinished(() => queue.close());

  const job = await queue.addGoal(ADD_GOAL, { url: site.url, variables: { name: 'Ada', code: '7' } });
  expect([(await job.result()).status, site.added]).toEqual(['succeeded', ['Ada:7']]);
  const metrics = await fetch(/Metrics at (\S+)/.exec(output.stdout)?.[1] ?? '');
  expect(await metrics.text()).toMatch(/tabwright_runs_total\{status="succeeded".* 1/);
  child.kill('SIGTERM');
  expect(await ended).toMatchObject({ code: 0, stderr: expect.stringContaining(`goal ${job.id} done`) });
  expect((await tabwright(['runs', '--store', url])).stdout).toContain(ADD_GOAL);
});
