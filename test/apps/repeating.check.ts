import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { createAgent, memoryStore, toPlaywrightTest } from 'tabwright';
import { expect, inject, test } from 'vitest';
import { z } from 'zod';
import { fileIssues } from '../../examples/form-per-row.ts';
import { expectToPass, exported } from '../export/exported.ts';
import { sh } from '../package/consumer.ts';
import { executablePath, newPage } from '../support/browser.ts';
import { newFolder } from './folder.ts';
import { giteaLogin, signedInToGitea } from './logins.ts';
import { finish, reader } from './reader.ts';
import { dokuwiki, gitea, PASSWORD, USER } from './servers.ts';

const filesIssue = () =>
  reader((page) => {
    if (page.has('textbox', 'Password')) return giteaLogin(page, '{{password}}');
    if (!page.has('button', 'Create Issue')) return finish('Filed');
    const actions = [
      page.type('Title', '{{title}}'),
      page.type('Leave a comment', '{{details}}'),
      page.select('Labels', 'bug'),
      page.click('button', 'Create Issue'),
    ];
    // With no statement, the label might have been chosen for this row's title.
    return { actions, basis: {} };
  });

const CSV = `reference,title,details
A1,The basket is empty,After signing in
A2,"Prices, with ""tax""",Shown twice
A3,Größe fehlt,"Two lines:
- one more"
A4,Search,See **the** {{title}} and #1
`;

test('a form is learnt from one row and replayed for the rest, and a restart sends no row twice', async () => {
  const { url, shopUrl, shop } = await gitea();
  const options = { model: filesIssue(), page: (await signedInToGitea(url)).page };
  const batch = { url: `${shopUrl}/issues/new`, csv: CSV, folder: newFolder() };
  for await (const run of fileIssues(options, batch)) if (run.id === 'A2') break;

  const runs = [];
  for await (const run of fileIssues(options, batch)) runs.push(run);
  expect(runs.map(({ status, usage }) => `${status} in ${usage.calls} calls`)).toEqual([
    'succeeded in 2 calls',
    'succeeded in 0 calls',
    // Gitea draws these details as a list, so the page does not show them as typed, and the model judges the outcome.
    'succeeded in 1 calls',
    'succeeded in 0 calls',
  ]);
  const issues = (await shop('issues')).sort((a, b) => a.number - b.number);
  expect(issues.map(({ title, body, labels }) => [title, body.replaceAll('\r', ''), labels[0]?.name])).toEqual([
    ['The basket is empty', 'After signing in', 'bug'],
    ['Prices, with "tax"', 'Shown twice', 'bug'],
    ['Größe fehlt', 'Two lines:\n- one more', 'bug'],
    ['Search', 'See **the** {{title}} and #1', 'bug'],
  ]);

  const storageState = await options.page.context().storageState();
  await expectToPass({ learnt: exported(runs[0]), replayed: exported(runs[3]) }, { storageState });
  expect(await shop('issues')).toHaveLength(8);
});

test('a run becomes a Playwright test that does the same with no model', async () => {
  const { url, shopUrl, shop } = await gitea();
  await using agent = createAgent({ model: filesIssue(), secrets: { password: { value: PASSWORD, origins: [url] } } });
  const variables = { title: 'The basket is empty', details: 'After signing in' };
  const run = await agent.run('File the bug {{title}}: {{details}}', { url: `${shopUrl}/issues/new`, variables });
  const source = toPlaywrightTest(run, { onProblem: expect.unreachable });
  expect(source).not.toContain(PASSWORD);
  const project = inject('project');
  writeFileSync(path.join(project, 'issue.spec.ts'), source);
  const config = { testMatch: 'issue.spec.ts', timeout: 60_000, use: { launchOptions: { executablePath } } };
  writeFileSync(path.join(project, 'playwright.config.mjs'), `export default ${JSON.stringify(config)}`);
  expect(await sh(project, ['npx', 'playwright', 'test'], { PASSWORD })).toContain('1 passed');
  expect(await shop('issues/2')).toMatchObject({
    title: variables.title,
    labels: [{ name: 'bug' }],
    user: { login: USER },
  });
});

test('a price is watched with no model call, and a renamed link is repaired once', async () => {
  const { url, edit } = await dokuwiki();
  const READ_PRICE = 'return { price: Number(/Price: (\\d+)/.exec(await text())[1]) }';
  const model = reader((page, history) => {
    if (!page.text.includes('Price:')) return page.click('link', page.has('link', 'Tariff') ? 'Tariff' : 'Price list');
    const returned = /\{"price":\d+\}/.exec(history);
    return returned ? finish('Read', JSON.parse(returned[0])) : { command: 'script', code: READ_PRICE };
  });
  const store = memoryStore();
  const watch = async (link, price) => {
    // The wiki lists the pages that a session has been to, which the strict rule would count as a change.
    await using agent = createAgent({ model, store, page: await newPage(), replay: 'read-write' });
    edit('start', `See the [[prices|${link}]].`);
    edit('prices', `Price: ${price}`);
    const output = z.object({ price: z.number() });
    const run = await agent.run('Read the price', { url: `${url}/doku.php`, output, strategy: 'script' });
    expect(run.output, run.message).toEqual({ price });
    if (price > 12) await expectToPass({ watched: exported(run) });
    return run.usage.calls;
  };
  expect(await watch('Price list', 10)).toBe(3);
  expect(await watch('Price list', 12)).toBe(0);
  expect(await watch('Tariff', 14)).toBe(1);
  expect(await watch('Tariff', 16)).toBe(0);
});
