import { createAgent } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { open } from '../support/browser.ts';

const model = scriptedModel(({ text }) => JSON.stringify({ data: text.match(/INV-\d+/g) ?? [], _next: null }));
const list = (...numbers) => `<ul>${numbers.map((number) => `<li>INV-${number}`).join('')}</ul>`;
const numbers = z.array(z.string());

test('reads only the part that it is pointed at', async () => {
  const { page } = await open(`<div><h2>Open</h2></div>${list(1, 2)}<h3>Late</h3>${list(3)}<h2>Paid</h2>${list(4)}
    <p>See <span id="one">INV-5</span> and INV-6</p><table><caption>Drafts</caption><tr><td>INV-7<td>a</table>
    <iframe srcdoc="<p>INV-8</p><div>INV-9</div>"></iframe>`);
  await using agent = createAgent({ model, page });
  const read = async (within) => (await agent.extract('the invoices', numbers, { within })).data.join(' ');
  expect(await read('Open')).toBe('INV-1 INV-2 INV-3');
  expect(await read('Drafts')).toBe('INV-7');
  expect(await read({ selector: '#one' })).toBe('INV-5');
  expect(await read(page.locator('iframe'))).toBe('INV-8 INV-9');
  expect(await read(page.frameLocator('iframe').locator('div'))).toBe('INV-9');
  await expect(read('Refunded')).rejects.toThrow('Nothing on the page matches "Refunded"');
});

test('a pager outside the part is followed, or else told of', async () => {
  const { page, site } = await open({
    '/': `<aside>INV-0</aside>${list(1, 2)}<a rel="next" href="/2">Weiter</a>`,
    '/2': `<aside>INV-0</aside>${list(3)}`,
  });
  await using agent = createAgent({ model, page });
  const options = { url: site.url, within: page.getByRole('list') };
  expect(await agent.extract('the invoices', numbers, options)).toMatchObject({
    data: ['INV-1', 'INV-2'],
    complete: false,
  });
  expect(await agent.extract('the invoices', numbers, { ...options, maxPages: 5 })).toMatchObject({
    data: ['INV-1', 'INV-2', 'INV-3'],
    complete: true,
  });
});
