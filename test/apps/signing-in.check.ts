import path from 'node:path';
import { createAgent, runReport } from 'tabwright';
import { expect, test } from 'vitest';
import { signIn } from '../../examples/two-factor-login.ts';
import { newPage } from '../support/browser.ts';
import { newFolder } from './folder.ts';
import { enrol, giteaLogin, signedInToGitea } from './logins.ts';
import { finish, reader } from './reader.ts';
import { gitea, PASSWORD, USER } from './servers.ts';

const signsIn = () =>
  reader((page) => {
    if (page.has('textbox', 'Password')) return giteaLogin(page, '{{password}}', '{{user}}');
    if (page.has('textbox', 'Passcode')) return [page.type('Passcode', '{{code}}'), page.click('button', 'Verify')];
    return finish('Signed in');
  });

test('a two-factor login shows the model no secret, lasts, and is made again once it has ended', async () => {
  const { url } = await gitea();
  const authenticator = await enrol(url);
  const codes = [];
  const nextCode = () => codes[codes.push(authenticator()) - 1];
  const loginFile = path.join(newFolder(), 'login.json');
  const account = { url: `${url}/user/settings`, user: USER, password: PASSWORD, nextCode, loginFile };
  const withLogin = async () => (await newPage({ storageState: loginFile })).request;
  const isAccepted = async () => (await (await withLogin()).get(account.url, { maxRedirects: 0 })).ok();

  const model = signsIn();
  const run = await signIn(model, account);
  expect(run.status, run.message).toBe('succeeded');
  expect(await isAccepted()).toBe(true);
  expect(codes).toHaveLength(1);
  for (const secret of [PASSWORD, ...codes])
    expect(JSON.stringify([run, model.requests]) + runReport(run)).not.toMatch(new RegExp(`\\b${secret}\\b`));

  expect(await signIn(model, account)).toMatchObject({ status: 'succeeded', submitted: 'no', usage: { calls: 1 } });

  await (await withLogin()).post(`${url}/user/logout`, {
    form: { _csrf: await csrfOf(await withLogin(), account.url) },
  });
  expect(await isAccepted()).toBe(false);
  expect(await signIn(model, account)).toMatchObject({ status: 'succeeded', submitted: 'yes' });
  expect(await isAccepted()).toBe(true);
});

async function csrfOf(request, url) {
  return /name="_csrf" value="(.*?)"/.exec(await (await request.get(url)).text())?.[1] ?? '';
}

test('an agent works in a page that is already signed in, and leaves it so', async () => {
  const { url, api } = await gitea();
  const { page } = await signedInToGitea(url);
  const model = reader((page) =>
    page.text.includes('has been updated')
      ? finish('Renamed')
      : [page.type('Full Name', 'Shop keeper'), page.click('button', 'Update Profile')],
  );
  const agent = createAgent({ model, page });
  await agent.act('Set my full name to Shop keeper', { url: `${url}/user/settings` });
  await agent.close();
  expect(await api('user')).toMatchObject({ full_name: 'Shop keeper' });
  await page.reload();
  expect(await page.getByLabel('Full Name').inputValue()).toBe('Shop keeper');
});
