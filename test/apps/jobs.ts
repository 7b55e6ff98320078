// The jobs of the other files as scripts for an agent, so that each can be exported and replayed.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Page } from 'playwright-core';
import { type AgentOptions, type Basis, createAgent, type Run } from 'tabwright';
import { expect } from 'vitest';
import { newPage } from '../support/browser.ts';
import { byHand } from './by-hand.ts';
import { newFolder } from './folder.ts';
import { giteaLogin, signedInToGitea, wikiLogin } from './logins.ts';
import { finish, reader, type View } from './reader.ts';
import { dokuwiki, gitea, PASSWORD, type Snapshot, USER } from './servers.ts';

interface Job {
  goal: string;
  url: string;
  steps: Array<(page: View) => unknown>;
  /** It starts with no login. */
  isSignedOut?: boolean;
  /** Puts back what the job needs, before the run and before each pass. */
  prepare?(): unknown;
  /** That the application has the job's effect, for the `count`th time. */
  check?(count: number): unknown;
}

/** An application, and the jobs that are done on it in turn. */
export interface Workplace {
  jobs: Record<string, Job>;
  /** It is signed in. */
  page: Page;
  /** It has the files to upload. */
  folder: string;
  snapshot: Snapshot;
}

/** Does a job in a browser context of its own. `isScripted` gives the agent a model, which states `basis`. */
export async function doJob(
  { goal, url, steps, isSignedOut }: Job,
  { page, folder }: Workplace,
  { isScripted, basis, ...options }: AgentOptions & { isScripted: boolean; basis?: Basis },
): Promise<Run> {
  const left = [...steps, () => finish('Done')];
  const own = await newPage(isSignedOut ? {} : { storageState: await page.context().storageState() });
  await using agent = createAgent({
    model: isScripted ? reader((view) => ({ actions: [left.shift()?.(view)].flat(), basis })) : undefined,
    page: own,
    policy: { uploadDirs: [folder], downloadDir: newFolder() },
    secrets: { password: { value: PASSWORD, origins: [new URL(url).origin] } },
    ...options,
  });
  const run = await agent.run(goal, { url });
  await own.context().close();
  return run;
}

async function giteaIssues(): Promise<Workplace> {
  const { url, shopUrl, shop, snapshot } = await gitea({ issues: 21 });
  const folder = newFolder();
  writeFileSync(path.join(folder, 'cv.txt'), 'Ten years among trees');
  const form = new FormData();
  form.set('attachment', new Blob(['%PDF-1.4\n%%EOF\n']), 'invoice-2030-01.pdf');
  await shop('issues/1/assets', form);
  const titled = async (title: string) => (await shop('issues?limit=50')).filter((issue) => issue.title === title);
  const jobs: Record<string, Job> = {
    'file-an-issue': {
      goal: 'File the issue "The basket is empty" as a bug, for clerk',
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
      goal: 'Sign in as clerk, and file a bug titled Application that says Hello, with cv.txt',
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
    'turn-the-page': {
      goal: 'Show the next page of issues',
      url: `${shopUrl}/issues`,
      steps: [(page) => page.click('link', 'Next')],
    },
    'download-an-invoice': {
      goal: 'Download invoice-2030-01.pdf',
      url: `${shopUrl}/issues/1`,
      steps: [(page) => page.click('link', 'invoice-2030-01.pdf')],
    },
  };
  return { jobs, snapshot, page: (await signedInToGitea(url)).page, folder };
}

async function giteaFiles(): Promise<Workplace> {
  const { url, shopUrl, shop, api, snapshot } = await gitea();
  const readme = '# Shop\n\n- Trees (and "shrubs")\n  - Ash\n- Tools\n';
  const jobs: Record<string, Job> = {
    'edit-in-monaco': {
      goal: 'Write a README that lists what the shop sells',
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
      goal: 'Set my full name to Shop keeper',
      url: `${url}/user/settings`,
      prepare: () => api('user/settings', { full_name: 'Nobody' }, 'PATCH'),
      steps: [(page) => [page.type('Full Name', 'Shop keeper'), page.click('button', 'Update Profile')]],
      check: async () => expect(await api('user')).toMatchObject({ full_name: 'Shop keeper' }),
    },
    'delete-an-issue': {
      goal: 'Delete the issue Spam',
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
  return { jobs, snapshot, page: (await signedInToGitea(url)).page, folder: newFolder() };
}

async function wiki(): Promise<Workplace> {
  const { url, edit, read, remove, snapshot } = await dokuwiki();
  const { page, step } = await byHand(`${url}/doku.php?do=login`);
  await step(wikiLogin);
  const folder = newFolder();
  const image = await page.screenshot({ clip: { x: 0, y: 0, width: 8, height: 8 } });
  writeFileSync(path.join(folder, 'corner.png'), image);
  edit('start', 'See the [[prices|Price list]].');
  const jobs: Record<string, Job> = {
    'change-a-page': {
      goal: 'Change the page to "Trees: 12", with the summary New season',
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
      goal: 'Restore the external edit',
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
      goal: 'Add clerk to the group buyers',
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
      goal: 'Upload corner.png from the editor',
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
      goal: 'Read the price list',
      url: `${url}/doku.php`,
      steps: [(page) => page.click('link', 'Price list'), () => ({ command: 'script', code: 'return await text()' })],
    },
  };
  return { jobs, snapshot, page, folder };
}

export const WORKPLACES = { 'Gitea: issues': giteaIssues, 'Gitea: files and settings': giteaFiles, DokuWiki: wiki };
