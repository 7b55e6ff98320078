import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { createAgent } from 'tabwright';
import { expect, test } from 'vitest';
import { answerOrder, prepareOrder } from '../../examples/approval.ts';
import { expectToPass, exported, problemsOf } from '../export/exported.ts';
import { serve } from '../support/server.ts';
import { newFolder } from './folder.ts';
import { signedInToGitea } from './logins.ts';
import { finish, giveUp, reader } from './reader.ts';
import { gitea, PASSWORD, USER } from './servers.ts';

/** Neither application sells anything. The basket is a cookie, and the voucher is on another site. */
async function nursery() {
  const stock = { price: 12, orders: [] };
  const elsewhere = await serve({ '*': 'A voucher' });
  const site = await serve({
    '/': `<a href="${elsewhere.url}">Free voucher</a>
      <form method="post" action="/add"><p>Ash <button name="item" value="Ash">Add to basket</button></form>`,
    '/add': ({ body }, response) => void response.writeHead(303, { 'set-cookie': body, location: '/basket' }).end(),
    '/basket': ({ headers }) => `<form method="post" action="/order">${headers.cookie} for €${stock.price}
      <label>Deliver to <input name="address" required></label> <button>Place order</button></form>`,
    '/order': ({ headers, body }) =>
      `Order ${stock.orders.push(`${headers.cookie} ${body} €${stock.price}`)} is placed`,
  });
  const model = reader((page, history) => {
    if (page.text.includes('is placed')) return finish('Bought');
    if (history.includes('did not allow')) return giveUp('Not approved');
    if (page.has('button', 'Place order'))
      return [page.type('Deliver to', 'Dock 4'), page.click('button', 'Place order')];
    return history.includes('blocked') ? page.click('button', 'Add to basket') : page.click('link', 'Free voucher');
  });
  return { stock, elsewhere, shop: { model, url: site.url, folder: newFolder() } };
}

test('a purchase waits for approval, asks again when the price changes, and is made once', async () => {
  const { stock, elsewhere, shop } = await nursery();
  const run = await prepareOrder(shop, 'Ash');
  expect(run.pending, run.message).toMatchObject({ kind: 'approval', risk: 'pay' });

  stock.price = 120;
  expect(await answerOrder(shop, run.id, 'allow')).toMatchObject({ status: 'paused' });
  expect(stock.orders).toEqual([]);

  const bought = await answerOrder(shop, run.id, 'allow');
  expect(bought).toMatchObject({ status: 'succeeded' });
  expect(stock.orders).toEqual(['item=Ash address=Dock+4 €120']);

  // The exported test holds the basket to the price that the run first saw there.
  stock.price = 12;
  await expectToPass({ bought: exported(bought) });
  expect(stock.orders.slice(1)).toEqual(Array(2).fill('item=Ash address=Dock+4 €12'));
  expect(elsewhere.requests).toEqual([]);
});

test('a purchase that is denied is not made', async () => {
  const { stock, shop } = await nursery();
  const { id } = await prepareOrder(shop, 'Ash');
  const denied = await answerOrder(shop, id, 'deny');
  expect(denied).toMatchObject({ status: 'failed', message: 'Not approved' });
  expect(problemsOf(denied)).toEqual([expect.stringContaining('Not approved')]);
  expect(stock.orders).toEqual([]);
});

test('a person signs in for the agent, and approves a deletion', async () => {
  const { shopUrl, url, shop } = await gitea({ issues: 1 });
  const model = reader((page) => {
    if (page.has('textbox', 'Password')) return { command: 'ask_user', question: 'Please sign in' };
    if (page.has('button', 'Yes')) return page.click('button', 'Yes');
    return page.has('link', '0 Open') || page.text.includes('No results')
      ? finish('Deleted')
      : page.click('button', 'Delete');
  });
  await using agent = createAgent({ model, policy: { confirmWhen: 'risky', confirm: () => 'defer' } });
  const { id, pending } = await agent.run('Delete issue 1', {
    url: `${url}/user/login?redirect_to=/${USER}/shop/issues/1`,
  });
  expect(pending).toMatchObject({ kind: 'question' });

  await agent.page.getByLabel('Username').fill(USER);
  await agent.page.getByLabel('Password').fill(PASSWORD);
  await agent.page.getByRole('button', { name: 'Sign In', exact: true }).click();
  await agent.page.waitForURL(`${shopUrl}/issues/1`);
  expect((await agent.resume(id, 'Done')).pending).toMatchObject({ risk: 'delete' });
  expect((await agent.resume(id, 'allow')).pending).toMatchObject({ element: { name: 'Yes' } });
  expect(await shop('issues')).toHaveLength(1);
  const deleted = await agent.resume(id, 'allow');
  expect(deleted).toMatchObject({ status: 'succeeded' });
  expect(problemsOf(deleted)).toEqual([expect.stringContaining('it asked a person')]);
  expect(await shop('issues')).toEqual([]);
});

test('a form is sent with a permitted file only, after its validation error has been read', async () => {
  const { url, shopUrl, shop } = await gitea();
  const [permitted, other] = [newFolder(), newFolder()];
  writeFileSync(path.join(permitted, 'cv.txt'), 'Ten years among trees');
  writeFileSync(path.join(other, 'diary.txt'), 'Private');
  const model = reader((page, history) => {
    if (!page.has('button', 'Create Issue')) return finish('Sent');
    if (!history) return page.upload('Drop files', path.join(other, 'diary.txt'));
    if (/"Title" required invalid: "Please fill/.test(page.text))
      return [page.type('Title', 'Application'), page.click('button', 'Create Issue')];
    return [page.upload('Drop files', 'cv.txt'), page.select('Assignees', USER), page.click('button', 'Create Issue')];
  });
  const { page } = await signedInToGitea(url);
  await using agent = createAgent({ model, page, policy: { uploadDirs: [permitted] } });
  const run = await agent.run('Apply with cv.txt', { url: `${shopUrl}/issues/new` });
  expect(run.status, run.message).toBe('succeeded');
  expect(run.steps.flatMap(({ results }) => results).find(({ ok }) => !ok).error.kind).toBe('policy');
  const issue = await shop('issues/1');
  expect(issue).toMatchObject({ title: 'Application', assignees: [{ login: USER }], assets: [{ name: 'cv.txt' }] });
  expect(await (await fetch(issue.assets[0].browser_download_url)).text()).toBe('Ten years among trees');

  const storageState = await page.context().storageState();
  await expectToPass({ sent: exported(run) }, { storageState, env: { UPLOAD_DIR: permitted } });
  expect(await shop('issues')).toMatchObject(Array(3).fill({ title: 'Application', assets: [{ name: 'cv.txt' }] }));
});
