// The jobs of the other files, each done by an agent and exported. Every test has to pass twice in a row.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Page } from 'playwright-core';
import { createAgent, toPlaywrightTest } from 'tabwright';
import { expect, test } from 'vitest';
import { runPlaywright } from '../export/playwright.ts';
import { executablePath, newPage } from '../support/browser.ts';
import { byHand } from './by-hand.ts';
import { newFolder } from './folder.ts';
import { enrol, giteaLogin, signedInToGitea, wikiLogin } from './logins.ts';
import { finish, reader, type View } from './reader.ts';
import { dokuwiki, gitea, PASSWORD, USER } from './servers.ts';

interface Job {
  url: string;
  steps: Array<(page: View) => unknown>;
  /** It starts with no login. */
  isSignedOut?: boolean;
  /** Puts back what the job needs, before the run and before each pass. */
  prepare?(): unknown;
  /** That the application has the job's effect, for the `count`th time. */
  check?(count: number): unknown;
}

/** `page` is signed in, and `folder` has the files to upload. */
async function exportAndRun(jobs: Record<string, Job>, page: Page, folder: string) {
  const storageState = await page.context().storageState();
  const sources: Record<string, string> = {};
  for (const [name, { url, steps, isSignedOut, prepare, check }] of Object.entries(jobs)) {
    await prepare?.();
    const left = [...steps, () => finish('Done')];
    await using agent = createAgent({
      model: reader((view) => left.shift()?.(view)),
      page: await newPage(isSignedOut ? {} : { storageState }),
      policy: { uploadDirs: [folder], downloadDir: newFolder() },
      secrets: { password: { value: PASSWORD, origins: [new URL(url).origin] } },
    });
    const run = await agent.run(name, { url });
    expect(run.status, run.message).toBe('succeeded');
    await check?.(1);
    const signingOut = isSignedOut ? 'test.use({ storageState: { cookies: [], origins: [] } });' : '';
    sources[name] = toPlaywrightTest(run, { onProblem: expect.unreachable }) + signingOut;
  }
  for (const count of [2, 3]) {
    for (const { prepare } of Object.values(jobs)) await prepare?.();
    const use = { storageState, actionTimeout: 20_000, launchOptions: { executablePath } };
    const config = { timeout: 90_000, expect: { timeout: 20_000 }, use };
    const verdicts = await runPlaywright(sources, config, { PASSWORD, UPLOAD_DIR: folder });
    const failures = verdicts.filter(({ status }) => status !== 'passed');
    expect(failures.map(({ name, error }) => `${error}\n${sources[name].split('\n});')[0]}`)).toEqual([]);
    expect(verdicts).toHaveLength(Object.keys(jobs).length);
    for (const { check } of Object.values(jobs)) await check?.(count);
  }
}

test('Gitea: issues', { timeout: 600_000 }, async () => {
  const { url, shopUrl, shop } = await gitea({ issues: 21 });
  const folder = newFolder();
  writeFileSync(path.join(folder, 'cv.txt'), 'Ten years among trees');
  const form = new FormData();
  form.set('attachment', new Blob(['%PDF-1.4\n%%EOF\n']), 'invoice-2030-01.pdf');
  await shop('issues/1/assets', form);
  const titled = async (title: string) => (await shop('issues?limit=50')).filter((issue) => issue.title === title);
  const jobs: Record<string, Job> = {
    'file-an-issue': {
      url: `${shopUrl}/issues`,
      steps: [
        (page) => page.click('link', 'New Issue'),
        (page) => [page.type('Title', 'The basket is empty'), page.click('combobox', 'Labels')],
        (page) => page.click('link', 'bug'),
        (page) => [page.select('Assignees', USER), page.click('button', 'Create Issue')],
      ],
      check: async (count) =>
        expect(await titled('The basket is empty')).toMatchObject(
          Array(count).fill({ labels: [{ name: 'bug' }], assignees: [{ login: USER }] }),
        ),
    },
    'sign-in-and-apply': {
      url: `${shopUrl}/issues/new`,
      isSignedOut: true,
      steps: [
        (page) => giteaLogin(page, '{{password}}'),
        (page) => [
          page.upload('Drop files', 'cv.txt'),
          page.select('Labels', 'bug'),
          page.click('button', 'Create Issue'),
        ],
        (page) => [
          page.type('Title', 'Application'),
          page.type('Leave a comment', 'Hello'),
          page.click('button', 'Create Issue'),
        ],
      ],
      check: async (count) =>
        expect(await titled('Application')).toMatchObject(
          Array(count).fill({ body: 'Hello', assets: [{ name: 'cv.txt' }] }),
        ),
    },
    'turn-the-page': { url: `${shopUrl}/issues`, steps: [(page) => page.click('link', 'Next')] },
    'download-an-invoice': { url: `${shopUrl}/issues/1`, steps: [(page) => page.click('link', 'invoice-2030-01.pdf')] },
  };
  await exportAndRun(jobs, (await signedInToGitea(url)).page, folder);
});

test('Gitea: files and settings', { timeout: 600_000 }, async () => {
  const { url, shopUrl, shop, api } = await gitea();
  const readme = '# Shop\n\n- Trees (and "shrubs")\n  - Ash\n- Tools\n';
  const jobs: Record<string, Job> = {
    'edit-in-monaco': {
      url: `${shopUrl}/src/branch/main/README.md`,
      prepare: async () =>
        shop('contents/README.md', { sha: (await shop('contents/README.md')).sha, content: btoa('Old') }, 'PUT'),
      steps: [
        (page) => page.click('link', 'Edit File'),
        (page) => page.type('editor', readme),
        (page) => page.click('button', 'Commit Changes'),
      ],
      check: async () => expect(await shop('raw/README.md')).toBe(readme),
    },
    'rename-myself': {
      url: `${url}/user/settings`,
      prepare: () => api('user/settings', { full_name: 'Nobody' }, 'PATCH'),
      steps: [(page) => [page.type('Full Name', 'Shop keeper'), page.click('button', 'Update Profile')]],
      check: async () => expect(await api('user')).toMatchObject({ full_name: 'Shop keeper' }),
    },
    'delete-an-issue': {
      url: `${shopUrl}/issues`,
      prepare: () => shop('issues', { title: 'Spam' }),
      steps: [
        (page) => page.click('link', 'Spam'),
        (page) => page.click('button', 'Delete'),
        (page) => page.click('button', 'Yes'),
      ],
      check: async () => expect(await shop('issues')).toEqual([]),
    },
  };
  await exportAndRun(jobs, (await signedInToGitea(url)).page, newFolder());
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
  const login = toPlaywrightTest(run, { onProblem: expect.unreachable });
  expect(login).toContain('user\\/settings([?#]|$)');
  const config = { timeout: 90_000, expect: { timeout: 20_000 }, use: { launchOptions: { executablePath } } };
  for (const _ of [1, 2])
    expect(await runPlaywright({ login }, config, { PASSWORD, CODE: nextCode() })).toMatchObject([
      { status: 'passed', error: '' },
    ]);
});

test('DokuWiki', { timeout: 600_000 }, async () => {
  const { url, edit, read, remove } = await dokuwiki();
  const { page, step } = await byHand(`${url}/doku.php?do=login`);
  await step(wikiLogin);
  const folder = newFolder();
  const image = await page.screenshot({ clip: { x: 0, y: 0, width: 8, height: 8 } });
  writeFileSync(path.join(folder, 'corner.png'), image);
  edit('start', 'See the [[prices|Price list]].');
  const jobs: Record<string, Job> = {
    'change-a-page': {
      url: `${url}/doku.php?id=stock`,
      prepare: () => edit('stock', 'Trees: 10'),
      steps: [
        (page) => page.click('link', 'Edit this page'),
        (page) => [
          page.type('wikitext', 'Trees: 12'),
          page.type('Edit summary', 'New season'),
          page.click('button', 'Save'),
        ],
      ],
      check: () => expect(read('data/pages/stock.txt')).toBe('Trees: 12'),
    },
    'restore-a-revision': {
      url: `${url}/doku.php?id=prices`,
      prepare: () => edit('prices', 'Price: 12'),
      steps: [
        (page) => page.click('link', 'Old revisions'),
        (page) => page.click('link', 'prices', 'external edit'),
        (page) => page.click('link', 'Restore'),
        () => ({ command: 'dialog', accept: true }),
      ],
      check: () => expect(read('data/pages/prices.txt')).toBe('Price: 10\n'),
    },
    'join-a-group': {
      url: `${url}/doku.php`,
      steps: [
        (page) => page.click('link', 'Admin'),
        (page) => page.click('link', 'User Manager'),
        (page) => page.click('link', USER),
        (page) => [
          { command: 'type', target: page.id('textbox', 'Groups', '= "user"'), text: 'user,buyers' },
          page.click('button', 'Save Changes'),
        ],
      ],
      check: () => expect(read('conf/users.auth.php')).toContain(':user,buyers'),
    },
    'upload-in-a-popup': {
      url: `${url}/doku.php`,
      prepare: () => remove('data/media/corner.png'),
      steps: [
        (page) => page.click('link', 'Edit this page'),
        (page) => page.click('button', 'Add Images'),
        (page) => page.upload('Select files', 'corner.png'),
        (page) => page.click('button', 'Upload'),
      ],
      check: () => expect(read('data/media/corner.png', 'hex')).toBe(image.toString('hex')),
    },
    'watch-a-price': {
      url: `${url}/doku.php`,
      steps: [(page) => page.click('link', 'Price list'), () => ({ command: 'script', code: 'return await text()' })],
    },
  };
  await exportAndRun(jobs, page, folder);
});
