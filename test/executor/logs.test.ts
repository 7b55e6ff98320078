import { createAgent, Perception, runReport } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { expect, it } from 'vitest';
import { open } from '../support/browser.ts';

const PAGE = `<!doctype html><input id="key" aria-label="Key" onkeyup="console.error('Bad key ' + this.value)">
<button onclick="console.error('Refused ' + key.value + ' for 4111-1111')">Check</button>
<button onclick="null.total">Sum</button>
<button onclick="fetch('/missing?token=abc')">Load</button>
<button onclick="fetch('/broken', { method: 'POST' })">Save</button>
<button onclick="fetch('/cut').catch(() => {})">Cut</button>
<button onclick="console.log('fine'); console.warn('hm')">Quiet</button>
<button onclick="for (let i = 0; i < 100; i++) console.error('<b>row</b> ' + i + 'x'.repeat(5000))">Flood</button>`;
const ROUTES = {
  '/': PAGE,
  '/broken': (_, response) => response.writeHead(500).end(),
  '/cut': (request) => request.socket.destroy(),
};

it('tells what each action caused, and gives all of it once', async () => {
  const { perform, site } = await open(ROUTES);
  const click = (target) => perform({ command: 'click', target });

  const thrown = await click('Sum');
  expect(thrown.logs).toEqual([{ kind: 'exception', text: expect.stringMatching(/^TypeError: .*total/) }]);
  expect(thrown.message).toContain('The page logged an error: "TypeError');
  await click('Sum');
  const url = `${site.url}/missing`;
  expect((await click('Load')).logs).toEqual([
    { kind: 'request', text: `GET ${url} was answered 404`, url, status: 404 },
  ]);
  const refused = await click('Save');
  expect(refused.logs).toMatchObject([{ status: 500 }]);
  expect(refused.message.match(/answered 500/g)).toHaveLength(1);
  expect((await click('Cut')).message).toContain('/cut failed (net::ERR_EMPTY_RESPONSE)');
  expect((await click('Quiet')).logs).toBeUndefined();

  const { data, message } = await perform({ command: 'logs' });
  expect(data).toMatchObject([{ kind: 'exception', times: 2 }, { status: 404 }, { status: 500 }, { kind: 'request' }]);
  expect(message).toContain('(2 times)');
  expect((await perform({ command: 'logs' })).data).toEqual([]);
});

it('keeps secrets out, and stays within bounds', async () => {
  const { perform, page } = await open(ROUTES, {
    secrets: { key: { value: 'hunter2-x9', origins: ['http://127.0.0.1:*'] } },
  });
  new Perception(page, { filter: (text) => text.replace('4111-1111', '[card]') });
  expect((await perform({ command: 'type', target: 'Key', text: '{{key}}' })).logs).toBeUndefined();
  await perform({ command: 'click', target: 'Check' });
  expect((await perform({ command: 'logs' })).data).toEqual([{ kind: 'console', text: 'Refused {{key}} for [card]' }]);

  expect((await perform({ command: 'click', target: 'Flood' })).logs).toHaveLength(5);
  const { data, message } = await perform({ command: 'logs' });
  expect(data).toHaveLength(30);
  expect(message).toContain('after 70 that were not kept');
  expect(message.length).toBeLessThan(10_000);
});

it('does not blame an action for what the page logs anyway', async () => {
  const { perform, page } = await open(
    `${PAGE}<script>let n = 0; setInterval(() => console.error('Offline', n++ * 0), 5)</script>`,
  );
  const from = await page.evaluate('n');
  await page.waitForFunction(`n > ${from} + 3`);
  expect((await perform({ command: 'click', target: 'Quiet' })).logs).toBeUndefined();
  expect((await perform({ command: 'logs' })).message).toContain('console: Offline 0');
});

it('shows them in a report, as text', async () => {
  const { page } = await open(ROUTES);
  const model = scriptedModel([
    { command: 'click', target: 'Flood' },
    { command: 'finish', status: 'failed' },
  ]);
  await using agent = createAgent({ model, page });
  await page.setContent(runReport(await agent.run('Flood')));
  expect(await page.locator('details', { hasText: 'Errors in the page' }).textContent()).toContain('<b>row</b> 4');
});

it("keeps tokens out of the browser's own errors, and tells of a response that was cut off", async () => {
  const { perform, page, site } = await open({
    '/': '<p>Orders',
    '/half': (_, response) => {
      response.writeHead(200, { 'content-length': 100 }).write('[', () => response.socket?.end());
    },
  });
  await page.evaluate(async (other) => {
    console.error('Could not reach https://ada:T0KEN@a.test/cart;jsessionid=T0KEN or /in#access_token=T0KEN. Why?');
    console.error('%cWarning: %s has no key', 'color: red', 'Row', { id: 5 });
    await fetch(`${other}/?key=T0KEN`).catch(() => {});
    await fetch('/half')
      .then((response) => response.text())
      .catch(() => {});
    await new Promise((closed) =>
      new WebSocket(`ws://${location.host}/live?key=T0KEN`).addEventListener('close', closed),
    );
  }, site.otherUrl);
  let logged = '';
  const logs = async () => {
    logged += (await perform({ command: 'logs' })).message;
    return logged;
  };
  for (const text of [
    'https://a.test/cart or /in Why?',
    'Warning: Row has no key {id: 5}',
    'CORS',
    '/half failed',
    "/live' failed",
  ])
    await expect.poll(logs).toContain(text);
  expect(logged).not.toContain('T0KEN');
});
