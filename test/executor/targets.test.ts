import { describe, expect, test } from 'vitest';
import { open } from '../support/browser.ts';

const LOG = `<script>const log = []; addEventListener('click', (event) => log.push(event.target.closest('li,p,tr')?.firstChild.textContent.trim() ?? event.target.textContent))</script>`;
const rows = (...names: string[]) => names.map((name) => `<li>${name} <button>Remove</button></li>`).join('');

describe('a name', () => {
  test('that fits several elements fails, and lists them with their rows', async () => {
    const { executor, page, perform } = await open(`<ul>${rows('Ash', 'Birch')}</ul>${LOG}`);
    const result = await executor.execute({ command: 'click', target: 'Remove' });
    expect(result.error.kind).toBe('ambiguous');
    expect(result.message).toContain('e1 (button "Remove") in "Ash"; e2 (button "Remove") in "Birch"');
    await perform({ command: 'click', target: 'e2' });
    expect(await page.evaluate('log')).toEqual(['Birch']);
  });

  test('near some text means that row, and never a neighbour or a longer word', async () => {
    const { executor, page, perform } = await open(
      `<ul>${rows('Birchwood', 'Ash table', 'Ash')}<li>Cedar</li></ul>${LOG}`,
    );
    for (const near of ['Birch', 'Cedar']) {
      expect((await executor.execute({ command: 'click', target: { name: 'Remove', near } })).error?.kind).toBe(
        'not_found',
      );
    }
    await perform({ command: 'click', target: { name: 'Remove', near: 'Ash' } });
    expect(await page.evaluate('log')).toEqual(['Ash']);
  });

  test('can be told apart by the heading above it, by its role, or by what the command needs', async () => {
    const { page, perform } =
      await open(`<h2>Billing</h2><label>Street <input id="a"></label><h2>Shipping</h2><label>Street <input id="b"></label>
      <p><input id="q" aria-label="Search"> <button onclick="document.title = q.value">Search</button>`);
    await perform({ command: 'type', target: { name: 'Street', near: 'Shipping' }, text: 'Mill Lane' });
    await perform({ command: 'type', target: 'Search', text: 'lamp' });
    await perform({ command: 'click', target: { name: 'Search', role: 'button' } });
    expect(await page.evaluate('[a.value, b.value, document.title]')).toEqual(['', 'Mill Lane', 'lamp']);
  });

  test('that is not there fails, with the closest one', async () => {
    const { executor } = await open('<button>Checkout</button>');
    expect((await executor.execute({ command: 'click', target: 'Chekout' })).message).toContain(
      'The closest is "Checkout"',
    );
  });
});

test('a selector is a target, and a preview finds it without acting', async () => {
  const { executor, page, perform } = await open(`<button class="go">Go</button>${LOG}`);
  expect((await executor.preview({ command: 'click', target: { selector: '.go' } })).element).toMatchObject({
    role: 'button',
    name: 'Go',
  });
  expect(await page.evaluate('log')).toEqual([]);
  await perform({ command: 'click', target: { selector: '.go' } });
  expect(await page.evaluate('log')).toEqual(['Go']);
  expect((await executor.execute({ command: 'click', target: { selector: '>>' } })).error.kind).toBe('invalid');
});

describe('a stale id', () => {
  test('is bound again by its row, wherever that has moved', async () => {
    const { page, perception, perform } = await open(`<ul id="list">${rows('Ash', 'Birch')}</ul>${LOG}`);
    await perception.observe();
    await page.evaluate(`list.innerHTML = '${rows('Birch', 'Cedar', 'Ash')}'`);
    await perform({ command: 'click', target: 'e1' });
    expect(await page.evaluate('log')).toEqual(['Ash']);
  });

  test.each([
    ['its row has gone', `list.innerHTML = '${rows('Cedar', 'Birch')}'`],
    ['its node now serves another row', `list.firstChild.firstChild.data = 'Cedar '`],
    ['two rows look the same', `list.innerHTML = '${rows('Ash', 'Ash')}'`],
    ['the page was reloaded', 'location.reload()'],
  ])('fails when %s', async (_, change) => {
    const { page, perception, executor } = await open(`<ul id="list">${rows('Ash', 'Birch')}</ul>${LOG}`);
    await perception.observe();
    await Promise.all([change.includes('reload') && page.waitForEvent('load'), page.evaluate(change)]);
    expect((await executor.execute({ command: 'click', target: 'e1' })).error?.kind).toBe('stale');
    expect(await page.evaluate('log')).toEqual([]);
  });
});

describe('a covered target', () => {
  test('fails, and names what covers it', async () => {
    const { executor, page } = await open(
      `<button>Pay</button><div role="dialog" aria-label="Cookies" style="position:fixed;inset:0">We use them</div>${LOG}`,
    );
    const result = await executor.execute({ command: 'click', target: 'Pay' });
    expect(result).toMatchObject({
      ok: false,
      error: { kind: 'covered' },
      message: 'e1 (button "Pay") is covered by dialog "Cookies"; close that first.',
    });
    expect(await page.evaluate('log')).toEqual([]);
    // The guard against a stray press does not outlast the action.
    await page.getByRole('dialog').click();
    expect(await page.evaluate('log')).toEqual(['We use them']);
  });

  test('is not clicked through a cover that appears as the pointer arrives', async () => {
    const { executor, page } = await open(
      `<button onpointerenter="ad.hidden = false">Pay</button><div id="ad" hidden style="position:fixed;inset:0">Buy now</div>${LOG}`,
    );
    expect((await executor.execute({ command: 'click', target: 'Pay' })).error?.kind).toBe('covered');
    expect(await page.evaluate('log')).toEqual([]);
  });

  test("does not count a field's own label or placeholder as a cover", async () => {
    const { page, perception, perform } =
      await open(`<style>div { position: relative; width: 180px } div > :last-child { position: absolute; inset: 0 }</style>
      <div><input id="a"><label for="a">Name</label></div><div><input id="b" aria-label="Town"><span>Where you live</span></div>`);
    expect((await perception.observe()).text).not.toContain('covered');
    await perform({ command: 'type', target: 'Name', text: 'Ann' });
    await perform({ command: 'type', target: 'Town', text: 'Leeds' });
    expect(await page.evaluate('a.value + b.value')).toBe('AnnLeeds');
  });
});

test('a disabled control fails rather than seeming to work', async () => {
  const { executor } = await open('<button disabled>Save</button><div role="button" aria-disabled="true">Send</div>');
  for (const target of ['Save', 'Send'])
    expect((await executor.execute({ command: 'click', target })).error?.kind).toBe('disabled');
});

test('a control comes before plain text with the same words', async () => {
  const { page, perform } = await open(`<h1>Log in</h1><button onclick="document.title = 'in'">Log in</button>`);
  await perform({ command: 'click', target: 'Log in' });
  expect(await page.title()).toBe('in');
});

test("an id holds when text beside a form's only such button changes", async () => {
  const { page, perform, see } =
    await open(`<div><input aria-label="Size" oninput="out.textContent = this.value"> units</div>
    <div><span id="out">0</span> <button onclick="document.title = 'sent'">Submit</button></div>`);
  expect(await see()).toContain('[e2 button "Submit"]');
  await perform({ command: 'type', target: 'e1', text: '8' });
  await perform({ command: 'click', target: 'e2' });
  expect(await page.title()).toBe('sent');
});

test('select fails when clicking the option does nothing', async () => {
  const { executor } = await open(`<button role="combobox" aria-label="Size" onclick="list.hidden = false">None</button>
    <div id="list" role="listbox" hidden><p role="option">Large</p></div>`);
  const result = await executor.execute({ command: 'select', target: 'Size', value: 'Large' });
  expect(result).toMatchObject({ ok: false, error: { kind: 'validation' } });
});
