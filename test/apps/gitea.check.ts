// Everyday tasks through the parts, each action chosen from the observation's text.
import { expect, test } from 'vitest';
import { byHand } from './by-hand.ts';
import { enrol, giteaLogin, signedInToGitea } from './logins.ts';
import { gitea, USER } from './servers.ts';

test('an issue is filed with a label and an assignee', async () => {
  const { url, shopUrl, shop } = await gitea();
  const { go, step } = await signedInToGitea(url);
  await go(`${shopUrl}/issues`);
  await step((page) => page.click('link', 'New Issue'));
  await step((page) => [page.type('Title', 'The basket is empty'), page.click('combobox', 'Labels')]);
  await step((page) => page.click('link', 'bug'));
  await step((page) => [page.select('Assignees', USER), page.click('button', 'Create Issue')]);
  expect(await shop('issues/1')).toMatchObject({
    title: 'The basket is empty',
    labels: [{ name: 'bug' }],
    assignees: [{ login: USER }],
  });
});

test('every issue is collected from three pages', async () => {
  const { shopUrl, shop } = await gitea({ issues: 45 });
  const { see, step } = await byHand(`${shopUrl}/issues`);
  const titles = [];
  for (let more = true; more; ) {
    const { text, has } = await see();
    titles.push(...text.match(/(?<=link ")Issue \d+/g));
    more = has('link', 'Next');
    if (more) await step((page) => page.click('link', 'Next'));
  }
  expect(titles.sort()).toEqual((await shop('issues?limit=50')).map(({ title }) => title).sort());
});

test('the README is edited in Monaco, and committed', async () => {
  const { url, shopUrl, shop } = await gitea();
  const { go, step } = await signedInToGitea(url);
  const readme = '# Shop\n\n- Trees (and "shrubs")\n  - Ash\n- Tools\n';
  await go(`${shopUrl}/src/branch/main/README.md`);
  await step((page) => page.click('link', 'Edit File'));
  await step((page) => page.type('editor', readme));
  await step((page) => page.click('button', 'Commit Changes'));
  expect(await shop('raw/README.md')).toBe(readme);
});

test('two-factor login is turned on, and then used', async () => {
  const { url, api } = await gitea();
  const nextCode = await enrol(url);
  expect(await api('admin/users?is_2fa_enabled=true')).toMatchObject([{ login: USER }]);

  const { page, step } = await byHand(`${url}/user/login`);
  await step(giteaLogin);
  await step((page) => [page.type('Passcode', nextCode()), page.click('button', 'Verify')]);
  expect((await page.request.get(`${url}/user/settings`, { maxRedirects: 0 })).status()).toBe(200);
});
