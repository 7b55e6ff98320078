import { mkdtempSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, test } from 'vitest';
import { open } from '../support/browser.ts';

test('a page of too many elements is cut, and says so', async () => {
  const { perception } = await open(`<p>Start</p>${'<meta>'.repeat(200_000)}<p>End</p>`);
  const { text, truncated } = await perception.observe({ maxTokens: Infinity });
  expect(text).toMatch(/Start\n\(the rest is not shown: the page has over 200000 elements/);
  expect(truncated).toBe(true);
});

test('nesting past the limit is marked, and what follows it is still shown', async () => {
  const { see } = await open(`<div id="at"></div><button>After</button><script>
    let inner = at;
    for (let n = 0; n < 450; n++) inner = inner.appendChild(document.createElement('div'));
    inner.textContent = 'Bottom'</script>`);
  expect(await see()).toMatch(/\(nested too deeply to show\)\n\[e1 button "After"\]/);
});

test('frames past the limit are marked', async () => {
  const { page, see } = await open('<iframe height="20" srcdoc="Inside"></iframe>'.repeat(52));
  await page.waitForLoadState();
  const text = await see();
  expect(text.match(/Inside/g)).toHaveLength(50);
  expect(text.match(/not shown: the page has over 50 frames/g)).toHaveLength(2);
});

test.each(['small', 'endless'])('a download past the limit is refused, and leaves no file: %s', async (name) => {
  const downloadDir = mkdtempSync(path.join(tmpdir(), 'tabwright-'));
  const start = (response) => response.writeHead(200, { 'content-disposition': 'attachment; filename=big.bin' });
  const { executor } = await open(
    {
      '/': `<a href="/${name}">Get</a>`,
      '/small': (_, response) => void start(response).end(Buffer.alloc(2_000)),
      '/endless': (_, response) => {
        const drip = setInterval(() => response.write(Buffer.alloc(50_000)), 20);
        start(response).on('close', () => clearInterval(drip));
      },
    },
    { policy: { downloadDir, maxDownloadBytes: 1_000 } },
  );
  const { message } = await executor.execute({ command: 'click', target: 'Get' });
  expect(message).toContain('The download of "big.bin" failed: it is larger than policy.maxDownloadBytes (1000).');
  expect(readdirSync(downloadDir)).toEqual([]);
});
