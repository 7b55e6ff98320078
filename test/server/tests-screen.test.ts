import { memoryStore } from 'tabwright';
import { expect, it } from 'vitest';
import { FINISH, heldReply, modelThat, NAME, PAY, service, shop } from './service.ts';
import { PHONE, visit } from './visit.ts';

const DESCRIPTION = 'What to do, and what should happen';
const EXPECTED = 'Text that the page must show at the end';

it('makes a test, runs it with no model, shows why it fails, records it again and deletes it', async () => {
  const [{ url, orders, state }, held] = [await shop(), heldReply()];
  const order = [{ ...NAME, text: '{{name}}' }, PAY];
  const first = await service({ model: modelThat(order, held.reply), store: memoryStore() });
  const { page, press, follow, shows, saved, picture } = await visit(first.pageUrl);
  await follow('Tests');
  await follow('New test');
  await page.getByLabel(DESCRIPTION).fill('Pay for the lamp as {{name}}, and be thanked');
  await page.getByLabel('Value of {{name}}').fill('Ada');
  await page.getByLabel(EXPECTED).fill('Thank you\n');
  await page.getByLabel('Start at').fill('the shop');
  await press('Record');
  await shows('New test', 'is not an address');
  await page.getByLabel('Start at').fill(url);
  await press('Record');
  await held.asked;
  await page.reload();
  await shows('Steps', 'click button "Pay"');
  await picture('test-recording');
  held.give(FINISH);
  await shows('Test', 'It runs with no model');

  await press('Edit');
  await page.getByLabel('Name').fill('Checkout');
  await page.getByLabel(EXPECTED).fill('Thank');
  await press('Save');
  await shows('Test', 'Checkout');
  expect(await saved('Save code')).toMatch(/test\('Checkout'.*'Pay'.*'Thank'/s);

  const second = await first.restart({ model: undefined });
  await page.getByText('No model', { exact: true }).waitFor();
  await press('Run');
  await shows('Outcome', 'no model calls');
  await shows('Outcome', 'passed');
  expect(orders).toEqual(['Ada', 'Ada']);

  state.isBroken = true;
  await follow('Tests');
  await press('Run all');
  await shows('Last run of all tests', '0 of 1 test passed');
  await picture('tests');
  expect(await saved('Save JUnit XML')).toMatch(/failures="1".*name="Checkout".*was answered 500/s);
  await follow('Checkout');
  await shows('Failure', `POST ${url}/order was answered 500`);
  await shows('Failure', 'The test broke at action 2 of 2');
  await shows('Failure', 'No card reader');
  await page.getByAltText('The page when the test failed').waitFor();
  expect(await page.locator('main').innerText()).not.toMatch(/replay:|read-write|\be\d+ \(/);
  expect(await page.getByLabel('Runs of this test').locator('.tag').allInnerTexts()).toEqual([
    'failed',
    'passed',
    'passed',
  ]);
  await picture('test-failed');
  await page.setViewportSize(PHONE);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
  await picture('test-phone');

  Object.assign(state, { isBroken: false, thanks: 'Order placed' });
  const { get } = await second.restart({ model: modelThat({ ...FINISH, status: 'failed' }, order, FINISH) });
  await press('Record again');
  await press('Record');
  await page.getByText('the test was left as it was').waitFor();
  await press('Record again');
  await page.getByLabel(EXPECTED).fill('Order placed');
  await press('Record');
  await shows('Test', 'Order placed');
  await press('Run');
  await shows('Outcome', 'no model calls');
  await shows('Outcome', 'passed');
  await picture('test-phone-passed');

  await press('Delete');
  await shows('Tests', 'There are none yet');
  await follow('History');
  const marks = page.getByLabel('Past runs').locator('td:first-child .tag');
  await expect
    .poll(() => marks.allInnerTexts())
    .toEqual(['test', 'test recording', 'test recording', 'test', 'test', 'test recording']);
  expect((await get('/api/tests/list')).tests).toEqual([]);
});

it('keeps a description whose run fails, and needs no model for a test that only looks once it expects a text', async () => {
  const { url } = await shop();
  const { pageUrl } = await service({ model: modelThat({ ...FINISH, status: 'failed', message: 'No sofa.' }, FINISH) });
  const { page, press, follow, shows } = await visit(pageUrl);
  await follow('Tests');
  await follow('New test');
  await page.getByLabel(DESCRIPTION).fill('Sign in with {{key}}');
  await page.getByLabel('Value of {{key}}').fill('hunter2');
  await page.getByLabel(DESCRIPTION).fill('A sofa is shown');
  await page.getByLabel('Start at').fill(url);
  await press('Record');
  await shows('Failure', 'No sofa.');
  await page.reload();
  await page.getByText('No test was saved').waitFor();
  expect(await page.getByLabel(DESCRIPTION).inputValue()).toBe('A sofa is shown');
  await page.getByLabel(DESCRIPTION).fill('A lamp is shown');
  await press('Record');
  await shows('Test', 'needs a model');
  expect(await page.getByLabel('Test', { exact: true }).textContent()).not.toContain('hunter2');

  for (const [text, outcome] of [
    ['desk lamp', 'passed'],
    ['floor lamp', 'Expected "floor lamp" on the page, and it is not there.'],
  ]) {
    await press('Edit');
    await page.getByLabel(EXPECTED).fill(text);
    await press('Save');
    await shows('Test', text);
    await press('Run');
    await shows('Outcome', 'no model calls');
    await shows('Outcome', outcome);
  }
});
