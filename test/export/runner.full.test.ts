import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createAgent, toPlaywrightTest } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { expect, onTestFinished, test } from 'vitest';
import { executablePath, sharedBrowser } from '../support/browser.ts';
import { serve } from '../support/server.ts';
import { runPlaywright } from './playwright.ts';
import { PASSWORD, SCENARIOS, SEND } from './scenarios.ts';

const FINISH = { command: 'finish', status: 'succeeded', message: 'Done.' };

/** After a failure that it does not expect, the runner starts a new process and a new browser. */
const FAILS_IF_BROKEN = 'test.fail(({ extraHTTPHeaders }) => Boolean(extraHTTPHeaders));';

test('exported tests do what their runs did under the Playwright runner, and fail on a broken server', async () => {
  const names = Object.keys(SCENARIOS);
  const wanted = Object.fromEntries(names.map((name) => [name, SCENARIOS[name].done]));
  let done: Record<string, string[]> = {};
  const site = await serve({
    '*': ({ url, body, headers }, response) => {
      const [, name, file] = url.split(/[/?]/);
      if (file !== 'do') return `<!doctype html>${SCENARIOS[name]?.pages[file]}${SEND}`;
      if (!headers['x-broken']) done[name] = [...(done[name] ?? []), body];
      response.writeHead(headers['x-broken'] ? 500 : 204).end();
    },
  });
  const uploads = await mkdtemp(path.join(tmpdir(), 'tabwright-export-'));
  onTestFinished(() => rm(uploads, { recursive: true }));
  await writeFile(path.join(uploads, 'receipt.txt'), 'Paid');

  const sources: Record<string, string> = {};
  for (const [name, { goal, replies, pages: _, done: __, ...options }] of Object.entries(SCENARIOS)) {
    await using agent = createAgent({
      model: scriptedModel([...replies, FINISH]),
      browser: await sharedBrowser(),
      policy: { uploadDirs: [uploads], downloadDir: uploads },
      secrets: { password: { value: PASSWORD, origins: [site.url] } },
    });
    const run = await agent.run(goal, { ...options, url: `${site.url}/${name}/index` });
    expect(run.steps.flatMap(({ results }) => results.filter(({ ok }) => !ok))).toEqual([]);
    sources[name] = toPlaywrightTest(run, { onProblem: (problem) => expect.fail(problem) });
  }
  expect(done).toEqual(wanted);
  expect(Object.values(sources).join()).not.toMatch(/tabwright|pa\\?'ss/i);

  done = {};
  const verdicts = await runPlaywright(
    Object.fromEntries(names.map((name) => [name, sources[name] + FAILS_IF_BROKEN])),
    {
      use: { launchOptions: { executablePath } },
      projects: [
        { name: 'working', expect: { timeout: 15_000 } },
        { name: 'broken', expect: { timeout: 500 }, use: { extraHTTPHeaders: { 'x-broken': 'yes' } } },
      ],
    },
    { PASSWORD, UPLOAD_DIR: uploads },
  );
  const of = (project: string) => verdicts.filter((each) => each.project === project);
  expect(of('working').filter(({ status }) => status !== 'passed')).toEqual([]);
  expect(done).toEqual(wanted);
  expect(of('broken').filter(({ status, error }) => status !== 'failed' || !error.includes('expect('))).toEqual([]);
  expect(of('broken')).toHaveLength(names.length);
}, 300_000);
