// Run by fixture.full.test.ts, which serves the pages and the model's replies.
import { mergeTests, test as plain } from '@playwright/test';
import { expect, test as withAgent } from 'tabwright/playwright';
import { z } from 'zod';

const withOrder = plain.extend<{ order: string }>({ order: process.env.ORDER ?? '' });
const test = mergeTests(withAgent, withOrder);

test.use({
  agentOptions: ({ baseURL }, use) =>
    use({
      model: 'anthropic/claude-sonnet-5-6',
      secrets: { password: { value: 'opensesame', origins: [new URL(String(baseURL)).origin] } },
      recordings: { waitMs: 1_500 },
    }),
});

test('signs in', async ({ agent, page }) => {
  await agent.act('Sign in with {{password}}', { url: 'login' });
  await expect(page.getByRole('heading')).toHaveText('Welcome');
});

test('approves an order with a fresh id', async ({ agent, page, order }) => {
  await page.goto(`orders/${order}`);
  await agent.act('Approve the order');
  await agent.assert('The order is approved');
});

test('approves an order with a short id', async ({ agent, page, order }) => {
  await page.goto(`orders/${order.length}`);
  await agent.act('Approve the order');
  await expect(page.getByText('Approved')).toBeVisible();
});

test('says the same twice', async ({ agent, page }) => {
  await page.goto('wizard');
  await agent.act('Go on');
  await agent.act('Go on');
  await agent.waitFor('The wizard says {{word}}', { variables: { word: 'Finished' } });
});

test('reads the prices', async ({ agent }) => {
  const prices = await agent.extract('the prices', z.array(z.number()), { url: 'prices' });
  expect(prices).toMatchObject({ data: [12, Number(process.env.PRICE)], complete: true });
});

test('reads a list that grows a second page', async ({ agent }) => {
  const { complete } = await agent.extract('the prices', z.array(z.number()), { url: 'growing' });
  expect(complete).toBe(process.env.PRICE === '18');
});

test('reads one part of a page', async ({ agent, page }) => {
  await page.goto('parts');
  const { data } = await agent.extract('the prices', z.array(z.number()), { within: page.getByTestId('ours') });
  expect(data).toEqual([12, Number(process.env.PRICE)]);
});

test('reads an address that is a file', async ({ agent, page }) => {
  await page.goto('prices');
  const { data } = await agent.extract('the prices', z.array(z.number()), { url: 'prices.csv' });
  expect(data).toEqual([25]);
});

test('waits for a table', async ({ agent }) => {
  await agent.waitFor('The table has two rows', { url: 'late' });
});

test('clicks a Locator', async ({ agent, page }) => {
  await agent.act({ command: 'click', target: page.getByRole('button') }, { url: 'wizard' });
  await expect(page.getByRole('heading')).toHaveText('Two');
});

test('observes and streams', async ({ agent, page }) => {
  await agent.act(await agent.observe('Go on', { url: 'wizard' }));
  await expect(page.getByRole('heading')).toHaveText('Two');
  for await (const _ of agent.stream('Save it', { url: 'draft' }));
  await expect(page.getByText('Kept')).toBeVisible();
});

test('checks the total', async ({ agent }) => {
  await agent.assert('The total is 30', { url: 'prices' });
});

test('uses a button that is renamed', async ({ agent }) => {
  await agent.act('Save it', { url: 'draft' });
});

test('asks for taste', async ({ agent }) => {
  await agent.assert('The page is friendly', { url: 'draft' });
});

test('is given a check that cannot fail', async ({ agent }) => {
  await agent.assert('There is a draft', { url: 'draft' });
});

test('fails at its first try', async ({ agent }, { retry }) => {
  await agent.act(retry || process.env.CI ? 'Go on' : 'Go on, wrongly', { url: 'wizard' });
  expect(retry || process.env.CI).toBeTruthy();
});

test('is new', async ({ agent }) => {
  await agent.act('Go on', { url: 'wizard' });
});

test('is new, and expects a failure', async ({ agent }) => {
  await expect(agent.assert('The total is 99', { url: 'prices' })).rejects.toThrow();
});
