import { expect, test } from 'tabwright/playwright';
import { z } from 'zod';

test('a tree goes into the basket', async ({ agent, page }) => {
  await agent.act('Add a Birch to the basket', { url: '/' });
  await agent.assert('The total is €18');
  await expect(page).toHaveURL(/\/baskets\//);
});

test('every tree has a price', async ({ agent, page }) => {
  await page.goto('/');
  const { data } = await agent.extract('the trees', z.array(z.object({ name: z.string(), price: z.number() })));
  expect(data).toHaveLength(3);
  for (const { price } of data) expect(price).toBeGreaterThan(0);
});
