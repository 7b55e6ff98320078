import { createAgent, RunError } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { expect, it } from 'vitest';
import { open } from '../support/browser.ts';

const SHOP = `<input aria-label="Name"><button onclick="this.textContent = 'Paid'">Pay</button>
<p><b onclick="this.textContent = 'Opened'">Terms</b></p><iframe srcdoc="<button onclick='this.remove()'>Pay</button>"></iframe>`;
const finish = (status) => ({ command: 'finish', status, message: status });

it('observes what act would do without doing it, and then does that with no model', async () => {
  const { page, site } = await open(SHOP);
  const model = scriptedModel([
    ({ text }) => [
      { command: 'type', target: 'Name', text: '{{name}}' },
      { command: 'click', target: /\[(e\d+) button "Pay"/.exec(text)[1] },
      finish('succeeded'),
    ],
  ]);
  await using agent = createAgent({ model, page });
  const variables = { name: 'Ash' };
  const actions = await agent.observe('Pay as {{name}}', { url: site.url, variables });
  expect(actions.map(({ command }) => command)).toEqual(['type', 'click']);
  expect(await page.inputValue('input')).toBe('');

  await agent.act(actions, { variables });
  expect([await page.inputValue('input'), await page.innerText('button')]).toEqual(['Ash', 'Paid']);
  expect(model.requests).toHaveLength(1);
  await expect(agent.act([])).rejects.toThrow('no action');
  await expect(
    agent.act([
      { command: 'click', target: 'Refund' },
      { command: 'type', target: 'Name', text: 'Oak' },
    ]),
  ).rejects.toThrow('Nothing on the page matches "Refund"');
  expect(await page.inputValue('input')).toBe('Ash');
});

it('takes a Locator as a target, under the policy, and leaves no mark', async () => {
  const asked = [];
  const confirm = ({ action, element }) => action.command === 'navigate' || asked.push(element?.name) > 0;
  const { page, perform, executor } = await open(SHOP, { policy: { confirm } });
  const frame = page.frameLocator('iframe');
  await perform({ command: 'click', target: frame.getByRole('button') });
  await perform({ command: 'click', target: page.getByText('Terms') });
  expect(await frame.getByRole('button').count()).toBe(0);
  expect(await page.innerText('b')).toBe('Opened');
  expect(await page.innerText('button')).toBe('Pay');
  expect(asked).toEqual(['Pay', 'Terms']);

  const click = (target) => executor.execute({ command: 'click', target }, { timeoutMs: 500 });
  expect((await click(page.locator('button, b'))).error?.kind).toBe('ambiguous');
  expect((await click(page.getByText('Refund'))).message).toContain("Nothing on the page matches getByText('Refund')");

  await using agent = createAgent({ model: scriptedModel([]), page });
  const run = await agent.act({ command: 'type', target: page.getByLabel('Name'), text: 'Ash' });
  expect(await page.inputValue('input')).toBe('Ash');
  expect(structuredClone(run).goal).toContain("getByLabel('Name')");
  expect(await page.content()).not.toContain('data-locator');
});

it('waits for a claim, and asks again only when the page has changed', async () => {
  const { page, perception } = await open('<p>Working</p>');
  let looks = 0;
  const observe = async (options) => {
    if (++looks === 5) await page.setContent('<p>Shipped</p>');
    return perception.observe(options);
  };
  const model = scriptedModel(({ text }) => finish(/<page>.*Shipped/s.test(text) ? 'succeeded' : 'failed'));
  await using agent = createAgent({ model, page, perception: { observe } });
  await agent.waitFor('the order has left');
  expect(model.requests).toHaveLength(2);

  await page.setContent('<p>Lost</p>');
  const failure = await agent.waitFor('the order has left', { timeoutMs: 300 }).catch((error) => error);
  expect(failure).toBeInstanceOf(RunError);
  expect(failure.message).toContain('within 300 ms');
  expect(model.requests).toHaveLength(4);
});
