// A real model: the one behind `npm start`, or the GGUF file that LOCAL_MODEL names. Whether so small a model gets the
// job done is printed, not asserted. What must hold is that its replies are valid and that it can be bounded.
import { type AgentOptions, compactPrompt, createAgent, runReport } from 'tabwright';
import type { LocalModel } from 'tabwright/providers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ADAPTER, BASE, runLocally, smolLM } from '../../examples/start/small-model.ts';
import { dokuwiki, gitea, PASSWORD, USER } from './servers.ts';

const GOAL = `Enter the username "${USER}" and the password "${PASSWORD}" into the text fields and press login.`;

let options: AgentOptions & { model: LocalModel };
beforeAll(async () => {
  const model = await runLocally(process.env.LOCAL_MODEL ?? (await smolLM(BASE, ADAPTER)));
  options = {
    model,
    prompt: compactPrompt,
    vision: 'never',
    limits: { maxSteps: 3, maxTokens: 12_000, timeoutMs: 120_000 },
  };
}, 600_000);
afterAll(() => options?.model.close());

test.each([
  ['Gitea', gitea, '/user/login', '/user/settings'],
  ['DokuWiki', dokuwiki, '/doku.php?do=login', '/doku.php?do=profile'],
])('a local model tries to sign in to %s, within its limits', async (name, start, login, account) => {
  const { url } = await start();
  await using agent = createAgent({ ...options, policy: { allowedOrigins: [url] } });
  const run = await agent.run(GOAL, { url: url + login });
  const isSignedIn = (await (await agent.page.request.get(url + account)).text()).includes('a@example.test');
  const actions = run.steps.flatMap(({ results }) => results.map(({ message }) => message));
  console.log([`${name}: signed in: ${isSignedIn}; the run ${run.status}: ${run.message}`, ...actions].join('\n  '));

  expect(run.error?.kind).not.toBe('model');
  expect(run.usage.calls).toBeGreaterThan(0);
  expect(run.usage.inputTokens + run.usage.outputTokens).toBeLessThanOrEqual(options.limits.maxTokens);
  expect(runReport(run)).toContain('Username');
});

test('an abort stops a local model before it has acted', async () => {
  const { url } = await dokuwiki();
  const controller = new AbortController();
  const { model } = options;
  const generate = (request) => {
    const reply = model.generate(request);
    controller.abort();
    return reply;
  };
  await using agent = createAgent({ ...options, model: { id: model.id, generate } });
  const run = await agent.run(GOAL, { url: `${url}/doku.php?do=login`, signal: controller.signal });
  expect(run).toMatchObject({ status: 'stopped', error: { kind: 'aborted' }, submitted: 'no' });
  expect(await agent.page.getByLabel('Username').inputValue()).toBe('');
});
