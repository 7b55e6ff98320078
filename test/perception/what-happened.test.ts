// An action's result says what a person would have seen happen.
import { Executor, Session } from 'tabwright';
import { expect, onTestFinished, test } from 'vitest';
import { OFFLINE_ARGS, open } from '../support/browser.ts';
import { serve } from '../support/server.ts';

const NOTHING = 'Nothing visible changed';

test('a change of colour, place, picture, selection or scroll counts, and one that cannot be seen does not', async () => {
  const seen = {
    Tint: "box.classList.add('q')",
    Move: "box.style.marginLeft = '40px'",
    Bend: "line.setAttribute('d', 'M0 0L90 10')",
    Draw: "canvas.getContext('2d').fillRect(5, 5, 9, 9)",
    Mark: 'getSelection().selectAllChildren(box)',
    Slide: 'strip.scrollLeft += 50',
    Restyle: "document.head.appendChild(document.createElement('style')).append('p { font-style: italic }')",
  };
  const unseen = {
    Count: "box.dataset.count = 1; box.classList.add('tracked')",
    Rebuild: 'box.replaceWith(box.cloneNode(true))',
  };
  const buttons = Object.entries({ ...seen, ...unseen }).map(
    ([name, code]) => `<button onclick="${code}">${name}</button>`,
  );
  const { perform } = await open(`<style>.q { color: #246 } button:hover { background: gold }</style>
    <p id="box">Box</p><canvas id="canvas" style="position:fixed;top:0;right:0"></canvas><svg><path id="line" d="M0 0L90 90" stroke="red"/></svg>
    <div id="strip" style="width:80px;overflow:auto"><p style="width:400px">Strip</div>
    <div style="height:1500px"></div>${buttons.join('')}`);
  for (const target of Object.keys(unseen))
    expect((await perform({ command: 'click', target })).message, target).toContain(NOTHING);
  for (const target of Object.keys(seen))
    expect(await perform({ command: 'click', target }), target).toMatchObject({ pageChanged: true });
});

test('a message that came and went is told, but not progress, hidden text or what was there before', async () => {
  const { perform } =
    await open(`<p id="out"></p><p id="old">Welcome back</p><input type="checkbox" aria-label="Sync" onchange="flash(status1, 'Could not sync')">
    <button onclick="flash(out, 'Card declined <i style=opacity:0>hush</i>')">Pay</button>
    <button onclick="flash(out, 'Saving…'); old.style.color = 'grey'; setTimeout(() => old.remove(), 700)">Save</button><p id="status1" role="status"></p>
    <script>function flash(place, html) { place.innerHTML = html; setTimeout(() => place.textContent = '', 700) }</script>`);
  const paid = await perform({ command: 'click', target: 'Pay' });
  expect(paid.message).toMatch(/\. The page showed "Card declined" for a moment\.$/);
  expect((await perform({ command: 'check', target: 'Sync' })).details.messages).toEqual(['Could not sync']);
  expect((await perform({ command: 'click', target: 'Save' })).details?.messages).toBeUndefined();
});

test('a message is told though its words are part of the next', async () => {
  const { perform } =
    await open(`<p id="out"></p><button onclick="say('valid'); setTimeout(say, 700, 'invalid')">Check</button>
    <script>const say = (word) => { out.innerHTML = 'Draft <b>' + word + '</b>' }</script>`);
  expect((await perform({ command: 'click', target: 'Check' })).details.messages).toEqual(['Draft valid']);
});

test('a panel that slides open is no message, though it is seen half drawn', async () => {
  const section = (name: string) =>
    `<button onclick="parentNode.className = 'busy'; nextSibling.className = 'open'">${name}</button><div>${['rates', 'times', 'zones', 'forms'].map((word) => `<p>${name} ${word}</p>`).join('')}</div>`;
  const { perform, see } =
    await open(`<style>main div { height: 0; overflow: hidden; transition: height 0.7s linear } .open { height: 200px }</style>
    <main>${section('Delivery')}${section('Returns')}</main>`);
  expect((await perform({ command: 'click', target: 'Delivery' })).details?.messages).toBeUndefined();
  expect(await see()).toContain('Delivery forms');
});

test('a message is told though the page then leaves for another', async () => {
  const { perform } = await open({
    '/': `<p id="out"></p><button onclick="out.textContent = 'Order 4711 placed'; setTimeout(() => location = '/next', 700)">Buy</button>
      <input aria-label="Code" oninput="said.textContent = 'Code taken'; setTimeout(() => said.textContent = '', 700)">
      <input aria-label="Note"><p id="said" role="status"></p><a href="/nothing">Ping</a>`,
    '/nothing': (_, response) => response.writeHead(204).end(),
    '/next': 'Home',
  });
  // Neither an earlier action nor a departure that came to nothing uses the watch up.
  await perform({ command: 'type', target: 'Note', text: 'Soon' });
  expect((await perform({ command: 'type', target: 'Code', text: 'A1' })).details.messages).toEqual(['Code taken']);
  await perform({ command: 'click', target: 'Ping' });
  expect(await perform({ command: 'click', target: 'Buy' })).toMatchObject({
    navigated: true,
    details: { messages: ['Order 4711 placed'] },
  });
});

test('what was copied is told, however the page copies it, unless it is a password', async () => {
  const { page, perform } =
    await open(`<input id="link" value="ref-1"><input id="key" type="password" value="mossy-kettle">
    <button onclick="link.select(); document.execCommand('copy')">Old</button>
    <button onclick="navigator.clipboard.writeText('ref-2')">Text</button>
    <button onclick="navigator.clipboard.write([new ClipboardItem({ 'text/plain': 'ref-3' })])">Item</button>
    <button onclick="navigator.clipboard.writeText(key.value)">Key</button><button>Idle</button>`);
  await page.context().grantPermissions(['clipboard-write']);
  const copied = [];
  for (const target of ['Old', 'Text', 'Item', 'Key', 'Idle'])
    copied.push((await perform({ command: 'click', target })).details?.copied);
  expect(copied).toEqual(['ref-1', 'ref-2', 'ref-3', '(hidden text)', undefined]);
});

test('a page may copy in the browser that is launched by default', async () => {
  const site = await serve({ '/': `<button onclick="navigator.clipboard.writeText('ref-4')">Copy</button>` });
  const session = await Session.launch({ args: OFFLINE_ARGS });
  onTestFinished(() => session.close());
  const executor = new Executor(session);
  await executor.execute({ command: 'navigate', url: site.url });
  expect((await executor.execute({ command: 'click', target: 'Copy' })).details?.copied).toBe('ref-4');
});

test('what a page echoes while a password is typed is not told', async () => {
  const { perform } = await open(`<p id="echo" role="status"></p><input type="password" aria-label="Key"
    onkeyup="echo.textContent = 'Got ' + value.slice(0, -1); clearTimeout(window.t); t = setTimeout(() => echo.textContent = '', 400)">`);
  expect(JSON.stringify(await perform({ command: 'type', target: 'Key', text: 'mossy-kettle' }))).not.toContain('Got');
});
