import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Page } from 'playwright-core';
import { memoryStore } from 'tabwright';
import { expect, it, onTestFinished } from 'vitest';
import { newPage } from '../support/browser.ts';
import { FINISH, heldReply, modelThat, NAME, PAY, service, shop } from './service.ts';

/** The page, which must raise no error and break no rule of its content security policy. */
async function visit(url: string) {
  const page = await newPage({ viewport: { width: 1280, height: 860 } });
  const problems: string[] = [];
  page.on('pageerror', ({ message }) => problems.push(message));
  page.on('console', (line) => line.text().includes('Content Security Policy') && problems.push(line.text()));
  onTestFinished(() => expect(problems).toEqual([]));
  await page.goto(url);
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const shows = (region: string, text: string) =>
    page.getByLabel(region, { exact: true }).getByText(text).first().waitFor();
  return { page, press, shows };
}

/** Set TABWRIGHT_SCREENSHOTS to a folder to see what these tests see. */
async function picture(page: Page, name: string) {
  const dir = process.env.TABWRIGHT_SCREENSHOTS;
  if (dir) await page.screenshot({ path: path.join(dir, `${name}.png`), fullPage: true });
}

it('takes a goal, shows it live, and lets a person edit, deny and allow its actions', async () => {
  const { url, orders, state } = await shop();
  state.title = '<img src=x onerror=alert(1)> Lamps';
  const { pageUrl, token } = await service({ model: modelThat([NAME, PAY], PAY, FINISH) });
  const { page, press, shows } = await visit(pageUrl);
  expect(page.url()).not.toContain(token);
  await page.getByLabel('Goal').fill('Order the walnut lamp for Ada');
  await picture(page, 'empty');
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
  await picture(page, 'edit');
  await press('Do this instead');

  await shows('Approval', 'risk: pay');
  await page.getByAltText('The page during step 1').waitFor();
  await picture(page, 'filled');
  await page.getByRole('button', { name: 'Allow' }).dispatchEvent('click', { detail: 2 });
  await press('Deny');
  await shows('Steps', 'did not allow');
  await page.reload();
  await shows('Steps', 'did not allow');
  await shows('Approval', 'risk: pay');
  await picture(page, 'approval');
  expect(orders).toEqual([]);
  await press('Allow');
  await shows('Outcome', 'succeeded');
  await shows('Outcome', '$0.0300');
  expect(orders).toEqual(['Grace']);
  expect(await page.locator('img').count()).toBe(1);

  const [download] = await Promise.all([page.waitForEvent('download'), press('Save report')]);
  expect(await readFile(await download.path(), 'utf8')).toContain('Order the walnut lamp for Ada');
  await picture(page, 'done');
});

it('answers a question, stops a run, and shows past runs with success and cost over time', async () => {
  const [{ url }, held, store] = [await shop(), heldReply(), memoryStore()];
  const model = modelThat({ command: 'ask_user', question: 'Whose name?' }, [NAME, PAY], FINISH, held.reply);
  const { pageUrl, post, get } = await service({ model, store });
  const { run } = (await post('/api/chat', { message: 'Order the lamp', url })).body;
  const { page, press, shows } = await visit(pageUrl);
  await page.getByText('The agent asks: Whose name?').waitFor();
  await shows('Steps', 'ask_user');
  await page.getByLabel('Answer').fill('Ada');
  await page.keyboard.press('Enter');
  await shows('Outcome', 'succeeded');

  await page.getByLabel('Goal').fill('Order a {{thing}}');
  await press('Start');
  await shows('Outcome', '{{thing}} has no value');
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
  await picture(page, 'history');

  await page.getByRole('link', { name: 'Order the lamp' }).click();
  await press('2. Checkout');
  await page.getByAltText('The page before step 2').waitFor();
  expect(await page.locator('.mark').count()).toBe(2);
  await page.setViewportSize({ width: 390, height: 800 });
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await picture(page, 'phone');
});

it('asks for the token, and says when there is no model or no connection', async () => {
  const { url, token, close } = await service();
  const { page, press } = await visit(url);
  await page.getByLabel('Token').fill('wrong');
  await press('Open');
  await page.getByText('not accepted').waitFor();
  await picture(page, 'token');
  await page.getByLabel('Token').fill(token);
  await press('Open');
  await page.getByText('has no model').waitFor();
  expect(await page.getByRole('button', { name: 'Start' }).isDisabled()).toBe(true);
  await close();
  await page.getByText('connection was lost').waitFor();
});
