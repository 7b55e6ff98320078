import fc from 'fast-check';
import { getEncoding } from 'js-tiktoken';
import { expect, test } from 'vitest';
import { open } from '../support/browser.ts';

const encoding = getEncoding('o200k_base');
const tokensIn = (text: string) => encoding.encode(text).length;

const chapter = (n: number) =>
  `<section><h2>Chapter ${n}</h2>${Array.from({ length: 40 }, (_, k) => `<p>Line ${n}.${k} is <b>here</b>. <button>Pick ${n}.${k}</button></p>`).join('')}</section>`;
const BOOK = Array.from({ length: 40 }, (_, n) => chapter(n)).join('');

test('a page that fits is shown whole', async () => {
  const { perception } = await open('<p>First</p><p style="margin-top:20000px">Last</p>');
  const { text, truncated } = await perception.observe();
  expect(text).toMatch(/First\nLast$/);
  expect(truncated).toBeUndefined();
});

test('a large page is shown from the viewport outward, with an outline and a plain statement of what is missing', async () => {
  const { perception, perform } = await open(
    `${BOOK}<div><div><button class="help">Help</button></div></div><style>.help { position: fixed; left: 40%; top: 30% }</style>`,
  );
  await perform({ command: 'scroll', text: 'Chapter 20' });
  const { text, truncated } = await perception.observe();
  expect(truncated).toBe(true);
  expect(tokensIn(text)).toBeLessThanOrEqual(4_000);
  expect(tokensIn(text)).toBeGreaterThan(2_000);
  expect(text).toContain('Line 20.3 is here.');
  expect(text).toContain('button "Help"');
  expect(text).not.toContain('Line 2.3 ');
  expect(text).toContain('Left out: more of the page above and below. Use find, read or scroll to reach it.');
  expect(text).toMatch(/Headings above: Chapter 0 .*\nHeadings below: .*Chapter 3\d/);
});

test('find and read reach all that was left out', async () => {
  const { perform, page } = await open(
    `${BOOK}<script>onclick = (event) => { document.title = event.target.textContent }</script>`,
  );
  const found = await perform({ command: 'find', text: 'line 37.12 is' });
  await perform({ command: 'click', target: /\[(e\d+) button "Pick 37.12"/.exec(found.message)[1] });
  expect(await page.title()).toBe('Pick 37.12');

  const { data, message } = await perform({ command: 'read' });
  expect(message).toContain('Line 0.0 is');
  expect((await perform({ command: 'read', page: data.pages })).message).toContain('Line 39.39 is');
  const section = (await perform({ command: 'read', target: 'Chapter 7' })).message;
  expect(section).toContain('Line 7.39 is');
  expect(section).not.toContain('Line 8.0');
});

test('scrolling moves through one enormous block of text', async () => {
  const { perform, see } = await open(
    `<pre>${Array.from({ length: 6_000 }, (_, n) => `entry ${n} of the log`).join('\n')}</pre>`,
  );
  expect(await see()).not.toContain('entry 5999 ');
  await perform({ command: 'scroll', amount: 1_000 });
  expect(await see()).toContain('entry 5999 ');
});

test('no text breaks the budget', async () => {
  const { page, perception } = await open('');
  const word = fc.oneof(
    fc.lorem({ maxCount: 6 }),
    fc.string(),
    fc.base64String({ maxLength: 60 }),
    fc.uuid(),
    fc.double().map(String),
    fc.constantFrom('世界你好', 'Привет', 'مرحبا', 'नमस्ते दुनिया', 'สวัสดี', '안녕하세요', '👩‍👩‍👧 🎉', '𐀀𐀁'),
  );
  const pieces = fc.array(fc.tuple(fc.constantFrom('p', 'button', 'h2', 'li', 'pre'), word), {
    minLength: 1,
    maxLength: 12,
  });
  const holds = fc.asyncProperty(pieces, fc.integer({ min: 150, max: 2_000 }), async (parts, maxTokens) => {
    await page.evaluate((all) => {
      const make = ([tag, textContent]) => Object.assign(document.createElement(tag), { textContent });
      document.body.replaceChildren(...Array.from({ length: 400 }, (_, n) => make(all[n % all.length])));
    }, parts);
    expect(tokensIn((await perception.observe({ maxTokens })).text)).toBeLessThanOrEqual(maxTokens);
  });
  await fc.assert(holds, { seed: 7, numRuns: 40 });
});

test.each([
  ['few', 0],
  ['many', 500],
])('a large page is seen as it is now, after %s changes far from the viewport', async (_, others) => {
  const { page, see } = await open(
    `${BOOK}<div><p id="old" class="toast">Welcome</p><p id="plain">Saved</p></div>
     <style>.toast { position: fixed; left: 30%; top: 30% }</style>`,
  );
  expect(await see()).toContain('Welcome');
  await page.evaluate((count) => {
    for (let n = 0; n < count; n++) document.body.dataset.count = String(n);
    document.getElementById('old').className = '';
    document.getElementById('plain').className = 'toast';
    document.querySelector('section:last-of-type').remove();
    document.body.insertAdjacentHTML('beforeend', '<div><h2>Appendix</h2><p class="toast">Sent</p></div>');
  }, others);
  const text = await see();
  expect(text).toMatch(/Saved\nSent\n/);
  expect(text).toMatch(/Chapter 38 . Appendix/);
  expect(text).not.toMatch(/Welcome|Chapter 39/);
});
