import { describe, expect, test } from 'vitest';
import { open } from '../support/browser.ts';

describe('an action waits for', () => {
  const CAUSES = {
    'a timer': 'setTimeout(show, 300)',
    'a chain of sleeps': 'await sleep(100); await sleep(100); show()',
    'a request, and a timer after it': `await (await fetch('/data?delay=200')).text(); setTimeout(show, 200)`,
    'an old-style request': `Object.assign(request, { onload: show }).open('GET', '/data?delay=300'); request.send()`,
    "a framework's deferred effect":
      'channel.port1.onmessage = () => setTimeout(show, 200); channel.port2.postMessage(0)',
    'work that is handed from message to message': `let left = 30; const next = () => channel.port2.postMessage(0);
      channel.port1.onmessage = () => { for (const end = Date.now() + 5; Date.now() < end; ); left-- ? next() : show() }; next()`,
    'a timer that is set after slow work': `await sleep(20); for (const end = Date.now() + 40; Date.now() < end; ); setTimeout(show, 200)`,
    'a timer after a slow body': `await (await fetch('/trickle')).text(); setTimeout(show, 200)`,
    'a transition': `out.textContent = 'Result'; out.style.height = 0; out.offsetHeight; out.style.cssText = 'transition: height .2s .1s; height: 30px'`,
    'a spinner': `out.textContent = 'Loading…'; setTimeout(show, 1200)`,
    'a script': `document.head.append(Object.assign(document.createElement('script'), { src: '/data?delay=300', onload: show }))`,
  };

  test.each(Object.entries(CAUSES))('%s', async (_, code) => {
    const { perform, see } = await open({
      '/': `<button id="go">Go</button><p id="out" style="overflow:hidden"></p><script>
        const show = () => { out.textContent = 'Result' }, sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
        const request = new XMLHttpRequest(), channel = new MessageChannel();
        go.onclick = async () => { ${code} }</script>`,
      '/data': '0',
      '/trickle': (_, response) => {
        response.setHeader('content-type', 'application/json').write('[');
        setTimeout(() => response.end(']'), 150);
      },
    });
    expect((await perform({ command: 'click', target: 'Go' })).pageChanged).toBe(true);
    expect(await see()).toContain('Result');
  });
});

test('an action does not wait for what the page was doing anyway, nor for a toast to go', async () => {
  const { page, perform, see } = await open(
    `<button onclick="out.textContent = 'Saved'; setTimeout(() => out.remove(), 60000)">Save</button><p id="out"></p>`,
  );
  await page.evaluate(`fetch('/hang'); setInterval(() => setTimeout(() => {}, 900), 100); 0`);
  expect((await perform({ command: 'click', target: 'Save' })).message).toBe('Clicked e1 (button "Save").');
  expect(await see()).toContain('Saved');
});

describe('no call hangs on', () => {
  test('a frozen page, and the click that froze it is not sent again', async () => {
    const { executor, perception, site } = await open(
      `<button onclick="navigator.sendBeacon('/hit'); for (;;);">Freeze</button>`,
    );
    const result = await executor.execute({ command: 'click', target: 'Freeze' }, { timeoutMs: 3_000 });
    expect(result).toMatchObject({
      ok: false,
      error: { kind: 'timeout' },
      submitted: 'unknown',
      message: expect.stringContaining('may have taken effect'),
    });
    expect((await perception.observe()).text).toContain('may be frozen');
    expect(site.requests.filter(({ url }) => url === '/hit')).toHaveLength(1);
  });

  test('a frozen frame', async () => {
    const { page, perform, see, site } = await open({
      '/': '<button>Fine</button>',
      '/ad': `<script>onmessage = () => { navigator.sendBeacon('/hit'); for (;;); }</script>`,
    });
    await page.evaluate((src) => {
      const frame = document.body.appendChild(Object.assign(document.createElement('iframe'), { src, title: 'Ad' }));
      frame.onload = () => frame.contentWindow.postMessage(0, '*');
    }, `${site.otherUrl}/ad`);
    await expect.poll(() => site.requests.at(-1).url).toBe('/hit');
    expect(await see()).toContain('frame "Ad":\n  (not responding)');
    await perform({ command: 'click', target: 'Fine' });
  });

  test('a server that never answers, and the page can still be used', async () => {
    const { executor, see } = await open('<a href="/hang">Stuck</a>');
    for (const action of [
      { command: 'click', target: 'Stuck' },
      { command: 'navigate', url: '/hang' },
    ]) {
      expect((await executor.execute(action, { timeoutMs: 2_500 })).error?.kind).toBe('timeout');
      expect(await see()).toContain('link "Stuck"');
    }
  });

  test('a tab that is closed under it', async () => {
    const { executor, page, site } = await open(`<button onclick="fetch('/hang')">Load</button>`);
    const clicking = executor.execute({ command: 'click', target: 'Load' });
    await expect.poll(() => site.requests.at(-1).url).toBe('/hang');
    await page.close();
    expect((await clicking).message).toContain('closed');
    expect((await executor.execute({ command: 'click', target: 'Load' })).error?.kind).toBe('browser');
  });
});

test("a worker's script is not waited for", async () => {
  const { perform } = await open({
    '/': `<button onclick="new SharedWorker('/worker.js'); this.remove()">Start</button>`,
    '/worker.js': (_, response) => response.setHeader('content-type', 'text/javascript').end(''),
  });
  expect((await perform({ command: 'click', target: 'Start' })).message).not.toContain('still waiting');
});

test('words that trail off are no sign of waiting where they stand in for the text of a field', async () => {
  const { page, perception } = await open(`<div style="position:relative">
    <input aria-label="Depends on" style="position:absolute;inset:0;background:none"><div>Add dependency…</div></div>
    <div><input aria-label="Town"><div id="state"></div></div>`);
  expect((await perception.observe()).busy).toBeUndefined();
  await page.evaluate(`state.textContent = 'Wird gesucht…'`);
  expect((await perception.observe()).busy).toBe(true);
});
