import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { memoryStore } from 'tabwright';
import { createService } from 'tabwright/server';
import { expect, it, onTestFinished } from 'vitest';
import { serve } from '../support/server.ts';
import { ASK, FINISH, heldReply, modelThat, NAME, PAY, service, shop } from './service.ts';
import { PHONE, visit } from './visit.ts';

it('takes a goal, shows it live, and lets a person edit, deny and allow its actions', async () => {
  const { url, orders, state } = await shop();
  state.title = '<img src=x onerror=alert(1)> Lamps';
  const { pageUrl, token } = await service({ model: modelThat([NAME, PAY], PAY, FINISH) });
  const { page, press, shows, picture, saved } = await visit(pageUrl);
  expect(page.url()).not.toContain(token);
  await page.getByLabel('Goal').fill('Order the walnut lamp for Ada');
  await picture('empty');
  await page.getByLabel('Start at').fill(url);
  await page.getByLabel('Ask me before').selectOption('always');
  await press('Start');

  await shows('Approval', 'type textbox "Name" text: "Ada"');
  await shows('Steps', state.title);
  expect(
    await page
      .getByAltText('The page before step 1')
      .evaluate((image: HTMLImageElement) => image.decode().then(() => image.naturalWidth)),
  ).toBe(1024);
  await press('Edit');
  await page.getByLabel('Action, as JSON').fill('{ oops');
  await press('Do this instead');
  await shows('Approval', 'That is not JSON');
  await page.getByLabel('Action, as JSON').fill(JSON.stringify({ ...NAME, text: 'Grace' }, null, 2));
  await picture('edit');
  await press('Do this instead');

  await shows('Approval', 'risk: pay');
  await page.getByAltText('The page during step 1').waitFor();
  await picture('filled');
  await page.getByRole('button', { name: 'Allow' }).dispatchEvent('click', { detail: 2 });
  await press('Deny');
  await shows('Steps', 'did not allow');
  await page.reload();
  await shows('Steps', 'did not allow');
  await shows('Approval', 'risk: pay');
  await picture('approval');
  expect(orders).toEqual([]);
  await press('Allow');
  await shows('Outcome', 'succeeded');
  await shows('Outcome', '$0.0300');
  expect(orders).toEqual(['Grace']);
  expect(await page.locator('img').count()).toBe(1);

  await expect.poll(() => page.locator('textarea:focus').getAttribute('placeholder')).toBe('What should be done?');
  expect(await saved('Save report')).toContain('Order the walnut lamp for Ada');
  await page.reload();
  expect(await page.getByLabel('Ask me before').inputValue()).toBe('always');
  await shows('Outcome', 'succeeded');
  await picture('done');
});

it('answers a question, stops a run, and shows past runs with success and cost over time', async () => {
  const [{ url }, held, store] = [await shop(), heldReply(), memoryStore()];
  const model = modelThat(ASK, [NAME, PAY], FINISH, held.reply);
  const { pageUrl, post, get } = await service({ model, store });
  const { run } = (await post('/api/chat', { message: 'Order the lamp', url })).body;
  const { page, press, shows, picture } = await visit(pageUrl);
  await page.getByText('The agent asks: Whose name?').waitFor();
  await shows('Steps', 'ask_user');
  await page.getByLabel('Answer').fill('Ada');
  await page.keyboard.press('Enter');
  await shows('Outcome', 'succeeded');

  await page.getByLabel('Goal').fill('Order a {{thing}}');
  await press('Start');
  await page.getByText('{{thing}} has no value. Write the value in its place.').waitFor();
  expect(await page.getByLabel('Goal').inputValue()).toBe('Order a {{thing}}');
  await page.getByLabel('Goal').fill('Order another');
  await press('Start');
  await shows('Steps', 'Deciding');
  await press('Stop');
  await shows('Outcome', 'Stopped by the user');

  const stored = await get(`/api/runs/${run.id}`);
  for (const days of [2, 5]) {
    const startedAt = new Date(Date.now() - days * 86_400_000).toISOString();
    const usage = { ...stored.usage, costUsd: days / 100 };
    await store.set(`run/old-${days}`, { ...stored, id: `old-${days}`, goal: 'An older order', startedAt, usage });
  }
  await page.getByRole('link', { name: 'History' }).click();
  await page.getByText('75%', { exact: true }).waitFor();
  const bars = (chart: string) =>
    page
      .getByRole('region', { name: chart })
      .getByRole('img')
      .evaluateAll((all) => all.map(({ ariaLabel }) => ariaLabel?.split(': ')[1]));
  expect((await bars('Success rate')).slice(0, 2)).toEqual(['100%', '100%']);
  expect((await bars('Cost')).slice(0, 3)).toEqual(['$0.0500', '$0.0200', '$0.0300']);
  await picture('history');

  await page.getByRole('link', { name: 'Order the lamp' }).click();
  await press('2. Checkout');
  await page.getByAltText('The page before step 2').waitFor();
  expect(await page.locator('.mark').count()).toBe(2);
  await page.setViewportSize(PHONE);
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await picture('phone');
});

it('asks for the token, and says when there is no model or no connection', async () => {
  const { url, token, close } = await service();
  const { page, press, picture } = await visit(`${url}/#token=abc%`);
  await page.getByText('not accepted').waitFor();
  await page.getByLabel('Token').fill('wrong');
  await press('Open');
  await page.getByText('not accepted').waitFor();
  await picture('token');
  await page.getByLabel('Token').fill(token);
  await press('Open');
  await page.getByText('has no model').waitFor();
  expect(await page.getByRole('button', { name: 'Start' }).isDisabled()).toBe(true);
  await close();
  await page.getByText('connection was lost').waitFor();
});

it('works under a path of a host application', async () => {
  const mounted = createService();
  onTestFinished(() => mounted.close());
  const host = createServer(
    getRequestListener(new Hono().mount('/agent', mounted.fetch).fetch, { overrideGlobalObjects: false }),
  );
  onTestFinished(() => void host.close());
  await once(host.listen(0, '127.0.0.1'), 'listening');
  const { page } = await visit(`http://127.0.0.1:${(host.address() as AddressInfo).port}/agent#token=${mounted.token}`);
  await page.getByText('has no model').waitFor();
  await page.reload();
  await page.getByText('has no model').waitFor();
});

it('keeps the conversation, a question and all steps over reloads and a restart', async () => {
  const site = await serve({
    '/': '<title>Invoices</title><a href="/march.csv">March</a>',
    '/march.csv': (_, response) =>
      void response.writeHead(200, { 'content-disposition': 'attachment' }).end('total\n20'),
  });
  const held = heldReply();
  const done = { ...FINISH, message: 'One invoice:\nMarch' };
  const model = modelThat({ command: 'read' }, ASK, held.reply, done);
  const first = await service({ model, store: memoryStore() });
  const { page, press, shows, picture, saved } = await visit(first.pageUrl);

  await page.getByLabel('Goal').fill('Fetch the invoice\nof March');
  for (const [url, problem] of [
    ['my shop', 'is not an address'],
    [site.url.replace('http', 'https'), 'could not be opened'],
  ]) {
    await page.getByLabel('Start at').fill(url);
    await press('Start');
    await page.locator('form').getByRole('alert').getByText(problem).waitFor();
    expect(await page.getByLabel('Goal').inputValue()).toBe('Fetch the invoice\nof March');
    expect(await page.getByLabel('Start at').inputValue()).toBe(url);
  }
  await picture('mistyped');
  expect([(await first.get('/api/runs')).total, (await first.get('/api/chat/history')).messages]).toEqual([0, []]);

  await page.getByLabel('Start at').fill(site.url);
  await page.getByLabel('Ask me before').selectOption('always');
  await press('Start');
  await page.getByText('The agent asks: Whose name?').waitFor();
  await picture('question');
  const { get } = await first.restart();
  await page.reload();
  await page.getByLabel('Answer').fill('Ada');
  await press('Send answer');
  await held.asked;
  await page.reload();
  await shows('Outcome', '3 steps · $0.0200');
  await shows('Steps', 'ask_user');
  held.give({ command: 'click', target: 'March' });
  await press('Allow');
  await shows('Outcome', 'succeeded');
  expect((await get('/api/runs')).runs).toMatchObject([{ goal: 'Fetch the invoice\nof March', stepCount: 4 }]);

  await page.reload();
  await shows('Outcome', '$0.0400');
  const said = page.getByLabel('Conversation').getByRole('listitem');
  await expect
    .poll(() => said.allInnerTexts())
    .toEqual(['Fetch the invoice\nof March', 'Whose name?', 'Ada', expect.stringContaining('One invoice:\nMarch')]);
  expect(await saved('Save march.csv')).toBe('total\n20');
  await picture('conversation');
  await press('Clear');
  await page.getByLabel('Conversation').waitFor({ state: 'detached' });
  expect((await get('/api/chat/history')).messages).toEqual([]);
});

it('never takes a late answer for a goal, and stops only the run that asks', async () => {
  const [{ url }, held] = [await shop(), heldReply()];
  const { pageUrl, post, get } = await service({ model: modelThat(ASK, FINISH, ASK, held.reply) });
  await post('/api/chat', { message: 'Order one', url });
  const { page, press, shows } = await visit(pageUrl);
  await page.getByLabel('Answer').fill('Ada');
  const { question } = await get('/api/chat/status');
  await post('/api/chat', { message: 'Grace' });
  await page.getByText('no longer waiting').waitFor();
  await page.getByLabel('Answer').press('Enter');
  expect((await post('/api/chat', { message: 'Ada', answers: question.id })).status).toBe(409);
  await press('Discard');
  expect(await page.getByLabel('Goal').inputValue()).toBe('');

  await post('/api/chat', { message: 'Order two' });
  expect(await get('/api/metrics')).toMatchObject({ runs: 1, unfinished: 1, costUsd: expect.closeTo(0.03) });
  const { runId } = (await post('/api/tests/generate', { description: 'A lamp is shown', url, wait: false })).body;
  await held.asked;
  await page.getByText('The agent asks').waitFor();
  await press('Stop');
  await shows('Outcome', 'Stopped by the user');
  expect((await get('/api/chat/status')).runs).toMatchObject([{ id: runId }]);
  expect((await get('/api/runs')).runs).toMatchObject([
    { goal: 'Order two', status: 'stopped' },
    { goal: 'Order one' },
  ]);
  expect(await get('/api/metrics')).toMatchObject({ runs: 2, successRate: 0.5, costUsd: expect.closeTo(0.03) });
});

it("marks an approval's target on a phone, and lets a person choose another row", async () => {
  const row = (name: string) =>
    `<tr><td>${name}<td>$20<td><form method="post" action="/delete?${name}"><button>Delete</button></form>`;
  const { url, requests } = await serve({
    '/': `<title>Customers</title><label>Name <input></label><table style="margin: 60rem 0 20rem 40rem">${['Ada', 'Grace'].map(row).join('')}</table>`,
    '/delete': 'Deleted',
  });
  const model = modelThat([NAME, { command: 'click', target: { name: 'Delete', near: 'Ada' } }], FINISH);
  const { pageUrl, post } = await service({ model, confirm: 'risky' });
  await post('/api/chat', { message: 'Delete a customer', url, wait: false });
  const { page, press, shows, picture } = await visit(pageUrl, { viewport: PHONE });
  await shows('Approval', 'In the row: Ada');
  const [pane, mark] = await Promise.all(
    ['.close-up', '.close-up .mark'].map((part) => page.locator(part).boundingBox()),
  );
  expect(mark.width).toBeGreaterThan(35);
  expect([mark.x > pane.x, mark.x + mark.width < pane.x + pane.width]).toEqual([true, true]);
  expect([mark.y > pane.y, mark.y + mark.height < pane.y + pane.height]).toEqual([true, true]);
  await press('Edit');
  const option = await page.getByLabel('Do it to').locator('option', { hasText: 'Grace' }).getAttribute('value');
  await page.getByLabel('Do it to').selectOption(option);
  await picture('phone-approval');
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
  await press('Do this instead');
  await shows('Outcome', 'succeeded');
  await shows('Steps', 'In the row: Grace');
  expect(requests.filter(({ method }) => method === 'POST')).toMatchObject([{ url: '/delete?Grace' }]);
});

it("charts the reader's own days, and rewords what was written for programmers", async () => {
  const [site, store] = [await shop(), memoryStore()];
  const { pageUrl, post, get } = await service({
    model: modelThat(FINISH),
    store,
    policy: { allowedOrigins: [site.url] },
  });
  const stored = await get(`/api/runs/${(await post('/api/chat', { message: 'Order' })).body.run.id}`);
  const message =
    'The run has not ended: it is still in progress, or its process died. Run the same id again, or resume it.';
  // In Sydney this is half past midnight on the day that the clocks go back; the second is late on that same day.
  for (const startedAt of ['2025-04-05T13:30:00Z', '2025-04-06T13:30:00Z'])
    await store.set(`run/${startedAt}`, { ...stored, id: startedAt, startedAt, status: 'stopped', message });
  const { page, press, shows } = await visit(pageUrl, { timezoneId: 'Australia/Sydney', locale: 'en-US' });
  await page.getByLabel('Goal').fill(' ');
  await press('Start');
  await page.getByText('Enter a goal or an answer.', { exact: true }).waitFor();
  await page.getByLabel('Goal').fill('Order');
  await page.getByLabel('Start at').fill(site.otherUrl);
  await press('Start');
  await page.locator('form').getByRole('alert').getByText('is not in the sites that this service may visit').waitFor();
  await page.clock.setFixedTime('2025-04-10T00:00:00Z');
  await page.getByRole('link', { name: 'History' }).click();
  await page.getByRole('img', { name: 'Apr 6, 2025: $0.0200' }).waitFor();
  await page.getByRole('link', { name: 'Order' }).last().click();
  await shows('Outcome', 'The run was cut off before it had ended.');
});
