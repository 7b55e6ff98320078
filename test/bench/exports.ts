// Exports a run of each hard page, and runs it under the Playwright test runner with the page's own check at its end.
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { type Action, createAgent, toPlaywrightTest } from '../../dist/index.js';
import { scriptedModel } from '../../dist/testing.js';
import { findBrowser } from '../../src/browser/find-browser.ts';
import { runPlaywright } from '../export/playwright.ts';

const ROOT = path.join(import.meta.dirname, '../hard-pages/cases');
const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.json': 'application/json' };
const FINISH = { command: 'finish', status: 'succeeded', message: 'Done.' };

const names = process.argv.length > 2 ? process.argv.slice(2) : readdirSync(ROOT);
const caseOf = (name: string) => JSON.parse(readFileSync(path.join(ROOT, name, 'case.json'), 'utf8'));

function actionFor({ do: command, name, role, near, value, modifiers }, folder: string): Action {
  if (command === 'switch_tab') return { command, tab: name };
  if (command === 'dialog') return { command, accept: value !== 'dismiss', text: value };
  const field = { type: 'text', scroll: 'text', select: 'value', press: 'key', drag: 'to' }[command];
  const files = command === 'upload' && { files: [path.join(folder, value)] };
  return {
    command,
    target: name && { name, role, near },
    ...(field && { [field]: value }),
    ...files,
    ...(modifiers && { modifiers }),
  };
}

const server = createServer(({ url = '' }, response) => {
  const file = path.join(ROOT, url.replace(/\?.*/, ''));
  if (!existsSync(file)) return void response.writeHead(404).end();
  const type = `${TYPES[path.extname(file)] ?? 'text/plain'}; charset=utf-8`;
  response.writeHead(200, { 'content-type': type, ...caseOf(url.split('/')[1]).headers }).end(readFileSync(file));
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const site = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

const executablePath = findBrowser(undefined, chromium.executablePath());
const browser = await chromium.launch({ executablePath });
const sources: Record<string, string> = {};
for (const name of names) {
  const { goal, steps, expect: check } = caseOf(name);
  const folder = path.join(ROOT, name);
  const model = scriptedModel([...steps.map((step) => actionFor(step, folder)), FINISH]);
  const agent = createAgent({ model, browser, policy: { uploadDirs: [folder] } });
  const run = await agent.run(goal, { url: `${site}/${name}/index.html` });
  await agent.close();
  const ending = `\n  await expect.poll(() => page.evaluate(${JSON.stringify(check)})).toBe(true);\n});`;
  sources[name] = toPlaywrightTest(run, { onProblem: (problem) => console.error(`${name}: ${problem}`) }).replace(
    '\n});',
    () => ending,
  );
}
await browser.close();

const verdicts = await runPlaywright(sources, {
  repeatEach: 2,
  expect: { timeout: 10_000 },
  use: { actionTimeout: 10_000, launchOptions: { executablePath } },
});
server.close();
const failures = names.flatMap((name) => verdicts.find((each) => each.name === name && each.status !== 'passed') ?? []);
for (const { name, error } of failures)
  console.error(`${name}\n${sources[name].split('\n});')[0]}\n${error.split('\n').slice(0, 8).join('\n')}\n`);
console.log(`${names.length - failures.length} of ${names.length} exported tests pass twice in a row.`);
