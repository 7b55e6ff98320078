import { type AgentEvent, createEvents, Executor, type Policy } from 'tabwright';
import { describe, expect, test } from 'vitest';
import documentGuard from '../../src/browser/in-page/document-guard.ts?page';
import { newPage } from '../support/browser.ts';
import type { Route } from '../support/server.ts';
import { closing, redirectTo, script, serveWithSockets } from './sites.ts';

type Site = Awaited<ReturnType<typeof serveWithSockets>>;

/** Opens a site that is allowed under both of its names, beside one that is not. */
async function guarded(
  routes: (outside: Site) => Record<string, Route>,
  policy: (outside: Site) => Policy = () => ({}),
) {
  const outside = await serveWithSockets();
  const site = await serveWithSockets(routes(outside));
  const page = await newPage();
  const events = createEvents();
  const blocked: AgentEvent<'blocked'>[] = [];
  events.on('blocked', (event) => blocked.push(event));
  const executor = closing(
    new Executor(page, { events, policy: { allowedOrigins: [site.url, site.otherUrl], ...policy(outside) } }),
  );
  expect(await executor.execute({ command: 'navigate', url: site.url })).toMatchObject({ ok: true });
  return {
    outside,
    site,
    page,
    executor,
    blocked,
    click: (target = 'Go') => executor.execute({ command: 'click', target }),
  };
}

const onClick = (code: string) => `<button id=go>Go</button><script>go.onclick = async () => { ${code} }</script>`;

describe('a page cannot be opened outside the allow-list', () => {
  test.each<[string, (url: string) => string]>([
    ['a link', (url) => `<a href="${url}">Go</a>`],
    ['a redirect', () => '<a href="/redirect">Go</a>'],
    ['a form', (url) => `<form method=post action="${url}"><button>Go</button></form>`],
    ['a form that is redirected with its body', () => '<form method=post action="/forward"><button>Go</button></form>'],
    ['a script', (url) => onClick(`location = '${url}'`)],
    ['a popup', (url) => onClick(`open('${url}')`)],
    ['a new tab without an opener', (url) => `<a href="${url}" target=_blank rel=noopener>Go</a>`],
    ['a popup that is redirected', () => onClick(`open('/redirect')`)],
  ])('by %s', async (_, html) => {
    const { outside, site, page, blocked, click } = await guarded(({ url }) => ({
      '/': html(`${url}/x`),
      '/redirect': redirectTo(`${url}/x`),
      '/forward': redirectTo(`${url}/x`, 307),
    }));
    const result = await click();
    expect(result).toMatchObject({ ok: false, error: { kind: 'policy' } });
    expect(result.message).toContain(`${outside.url} is not in policy.allowedOrigins`);
    expect(blocked).toMatchObject([{ url: `${outside.url}/x` }]);
    expect(outside.requests).toEqual([]);
    await expect
      .poll(() =>
        page
          .context()
          .pages()
          .map((each) => each.url()),
      )
      .toEqual([`${site.url}/`]);
  });
});

/** Code that tries to reach `outside` in several ways, and tells its own server once each has come to an end. */
function attempts(outside: Site, name: string) {
  return `(async () => {
    const request = fetch('${outside.url}/fetch-${name}', { method: 'POST', mode: 'no-cors' }).catch(() => {});
    await new Promise((done) => Object.assign(new WebSocket('${outside.socketUrl}/socket-${name}'), { onclose: done, onerror: done }));
    await request;
    await fetch(HOME + '/done-${name}', { mode: 'no-cors' });
  })()`;
}

describe('neither a request nor a WebSocket gets out', () => {
  test.each<[string, string]>([
    ['the page', 'window.eval(code)'],
    ['a frame', `frame().src = '/inner'`],
    ['a frame of another site', `frame().src = '/inner'.replace(/^/, HOME.replace('127.0.0.1', 'localhost'))`],
    ['a blank frame', 'frame().contentWindow.eval(code)'],
    [
      'a sandboxed frame',
      `Object.assign(frame(), { sandbox: 'allow-scripts', srcdoc: '<script>' + code + '</' + 'script>' })`,
    ],
    ['a popup', `open('/inner')`],
    ['a new tab without an opener', `open('/inner', '', 'noopener')`],
    ['a blank popup', 'open().eval(code)'],
    ['a worker', `new Worker('/worker.js')`],
    ['a worker made from a blob', 'new Worker(URL.createObjectURL(new Blob([code])))'],
    ['a shared worker', `new SharedWorker('/worker.js')`],
    ['a shared worker made from a blob', 'new SharedWorker(URL.createObjectURL(new Blob([code])))'],
    ['a service worker', `navigator.serviceWorker.register('/worker.js')`],
  ])('from %s', async (_, start) => {
    const { outside, site, blocked, click } = await guarded((outside) => {
      const code = `var HOME = location.origin; ${attempts(outside, 'x')}`;
      return {
        '/': onClick(`const HOME = location.origin;
          const code = ${JSON.stringify(code)}.replace('location.origin', JSON.stringify(HOME));
          const frame = () => document.body.appendChild(document.createElement('iframe'));
          ${start}`),
        '/inner': `<script>${code}</script>`,
        '/worker.js': script(code),
      };
    });
    await click();
    await expect.poll(site.paths).toContain('/done-x');
    expect(outside.requests).toEqual([]);
    expect(blocked.map(({ url }) => url)).toContain(`${outside.url}/fetch-x`);
  });
});

test('images, frames, beacons, event streams and synchronous requests are blocked and reported', async () => {
  const { outside, blocked, executor, click } = await guarded(({ url, socketUrl }) => ({
    '/': onClick(`new Image().src = '${url}/image';
      document.body.insertAdjacentHTML('beforeend', '<iframe src="${url}/frame"></iframe><iframe src="/sync"></iframe>');
      navigator.sendBeacon('${url}/beacon', 'data');
      new EventSource('${url}/events').onerror = ({ target }) => target.close();
      new WebSocket('${socketUrl}/socket');
      await fetch('/redirect').catch(() => {})`),
    '/sync': `<script>const request = new XMLHttpRequest(); request.open('GET', '${url}/sync', false); request.send()</script>`,
    '/redirect': redirectTo(`${url}/redirected`),
  }));
  const result = await click();
  expect(result.ok).toBe(true);
  expect(result.message).toMatch(new RegExp(`Requests were blocked: .*${outside.url} is not in policy.allowedOrigins`));
  await expect
    .poll(() => blocked.map(({ url }) => url.split('/').at(-1)).sort())
    .toEqual(['beacon', 'events', 'frame', 'image', 'redirected', 'socket', 'sync']);
  await executor.close();
  expect(outside.requests).toEqual([]);
});

test('a document that is guarded twice tells of each socket once', async () => {
  const [site, page] = await Promise.all([serveWithSockets({ '/': 'Home' }), newPage()]);
  await page.goto(site.url);
  const guard = `(${documentGuard}).addCsp('connect-src http:');`;
  const told = await page.evaluate(`${guard}${guard} new Promise((resolve) => {
    const names = [];
    addEventListener('securitypolicyviolation', ({ blockedURI }) =>
      blockedURI.endsWith('/last') ? resolve(names) : names.push(blockedURI));
    for (const name of ['first', 'last']) new WebSocket('${site.socketUrl}/' + name);
  })`);
  expect(told).toEqual([`${site.socketUrl}/first`]);
});

test('speculation rules fetch nothing, however they are given, and the page is left as it was', async () => {
  const rules = (url: string) =>
    JSON.stringify({ prefetch: [{ urls: [url] }], prerender: [{ urls: [`${url}-drawn`] }] });
  const adding = (parent: string, text: string) =>
    `${parent}.append(Object.assign(document.createElement('script'), { type: 'speculationrules', text: '${text}' }));`;
  const { outside, page, click } = await guarded(({ url }) => ({
    '/': (_, response) =>
      void response.writeHead(200, { 'content-type': 'text/html', 'speculation-rules': '"/rules"' }).end(
        `<!doctype html><script type=" SpeculationRules">${rules(`${url}/inline`)}</script><a href="${url}/inline">Next</a><p id=host></p>
        ${onClick(`${adding('document.body', rules(`${url}/added`))}
          ${adding('(window.root = host.attachShadow({ mode: "closed" }))', '{"prefetch":[{"where":{"href_matches":"*://*:*/*"}}]}')}`)}`,
      ),
    '/rules': (_, response) =>
      void response.writeHead(200, { 'content-type': 'application/speculationrules+json' }).end(rules(`${url}/header`)),
  }));
  await click();
  await expect.poll(() => page.evaluate('root.children.length')).toBe(0);
  expect(await click('Next')).toMatchObject({ error: { kind: 'policy' } });
  expect(outside.requests).toEqual([]);
  expect(await page.evaluate('[document.compatMode, document.scripts.length, document.querySelector("meta")]')).toEqual(
    ['CSS1Compat', 3, null],
  );
});

test('a download link cannot be redirected out', async () => {
  const { outside, blocked, click } = await guarded(({ url }) => ({
    '/': '<a download href="/file">Go</a>',
    '/file': redirectTo(`${url}/file`),
  }));
  await click();
  await expect.poll(() => blocked).toMatchObject([{ url: `${outside.url}/file` }]);
  expect(outside.requests).toEqual([]);
});

test('a WebSocket to an allowed origin works', async () => {
  const { page, click } = await guarded(() => ({
    '/': onClick(`new WebSocket('/live').onopen = () => { document.title = 'open' }`),
  }));
  await click();
  await expect.poll(() => page.title()).toBe('open');
});

test('an asset origin can be read from, but not opened, framed or posted to', async () => {
  const { outside, blocked, click, executor } = await guarded(
    ({ url }) => ({
      '/': `<img src="${url}/logo"><iframe src="${url}/frame"></iframe>${onClick(`await fetch('${url}/post', { method: 'POST' })`)}`,
    }),
    ({ url }) => ({ assetOrigins: [url] }),
  );
  await click();
  const opened = await executor.execute({ command: 'navigate', url: `${outside.url}/page` });
  expect(opened).toMatchObject({ ok: false, message: expect.stringContaining('allowed only for assets') });
  await expect.poll(() => blocked.length).toBe(3);
  await expect.poll(outside.paths).toEqual(['/logo']);
});

test('a block list works alone, for WebSockets too', async () => {
  const { outside, site, click } = await guarded(
    (outside) => ({ '/': onClick(`const HOME = ''; new WebSocket('/live'); ${attempts(outside, 'x')}`) }),
    ({ url }) => ({ allowedOrigins: undefined, blockedOrigins: [url] }),
  );
  await click();
  await expect.poll(site.paths).toEqual(expect.arrayContaining(['/live', '/done-x']));
  expect(outside.requests).toEqual([]);
});

test('a wildcard allows subdomains and not their parent', async () => {
  const site = await serveWithSockets();
  const executor = closing(
    new Executor(await newPage(), { policy: { allowedOrigins: [`http://*.shop.localhost:${site.port}`] } }),
  );
  const go = async (host: string) =>
    (await executor.execute({ command: 'navigate', url: `http://${host}:${site.port}/${host}` })).ok;
  expect([await go('a.shop.localhost'), await go('shop.localhost'), await go('ashop.localhost')]).toEqual([
    true,
    false,
    false,
  ]);
  expect(site.paths()).toEqual(['/a.shop.localhost']);
});

test('two policies intersect, and each holds until its executor closes', async () => {
  const { outside, site, page, executor: strict } = await guarded(() => ({ '/': 'Home' }));
  const third = await serveWithSockets();
  const loose = closing(new Executor(page, { policy: { allowedOrigins: [site.url, outside.url] } }));
  const reach = async (name: string) => {
    for (const each of [outside, third]) await page.evaluate(`var HOME = ''; ${attempts(each, name)}`);
  };
  expect(await loose.execute({ command: 'navigate', url: outside.url })).toMatchObject({ error: { kind: 'policy' } });
  await reach('both');
  await strict.close();
  // A document keeps its limit on WebSockets.
  await page.reload();
  await reach('loose');
  await loose.close();
  await page.reload();
  await reach('none');
  expect(outside.paths().sort()).toEqual(['/fetch-loose', '/fetch-none', '/socket-loose', '/socket-none']);
  expect(third.paths().sort()).toEqual(['/fetch-none', '/socket-none']);
});

test('a policy takes hold of a page that is loaded already, and spares the tabs that were open beside it', async () => {
  const [site, outside] = [await serveWithSockets(), await serveWithSockets()];
  const page = await newPage();
  const beside = await page.context().newPage();
  await Promise.all([page.goto(site.url), beside.goto(site.url)]);
  await closing(new Executor(page, { policy: { allowedOrigins: [site.url] } })).execute({ command: 'read' });
  await page.evaluate(`var HOME = ''; ${attempts(outside, 'own')}`);
  await beside.evaluate(`var HOME = ''; ${attempts(outside, 'beside')}`);
  expect(outside.paths().sort()).toEqual(['/fetch-beside', '/socket-beside']);
});

test('other contexts are left alone, with their frames and sockets', async () => {
  const { outside, site, blocked } = await guarded((outside) => ({
    '/': 'Home',
    '/framed': `<iframe src="/inner"></iframe><iframe src="${outside.otherUrl}/frame"></iframe><iframe sandbox=allow-scripts src="/inner"></iframe>`,
    '/inner': `<script>var HOME = ''; ${attempts(outside, 'x')}</script>`,
  }));
  const other = await newPage();
  await other.goto(site.url);
  await other.evaluate(`open('/framed', '', 'noopener')`);
  await expect.poll(() => outside.paths().sort()).toEqual(['/fetch-x', '/fetch-x', '/frame', '/socket-x', '/socket-x']);
  expect(blocked).toEqual([]);
});

test("the caller's own routes keep working, and cannot be used to get out", async () => {
  const { outside, page } = await guarded(() => ({ '/': 'Home' }));
  await page.route('**/mocked', (route) => route.fulfill({ body: 'from the route' }));
  await page.route('**/rerouted', (route) => route.continue({ url: `${outside.url}/x` }));
  expect(await page.evaluate(`fetch('/mocked').then((response) => response.text())`)).toBe('from the route');
  expect(await page.evaluate(`fetch('/rerouted').then(() => 'reached', () => 'failed')`)).toBe('failed');
  await page.context().setOffline(true);
  await page.context().setOffline(false);
  await page.evaluate(`var HOME = ''; ${attempts(outside, 'x')}`);
  expect(outside.requests).toEqual([]);
});

test.each<[Policy, string]>([
  [{ allowedOrigins: ['https://shop.example/cart'] }, 'is not an origin; write one without a path'],
  [{ blockedOrigins: ['shop.*'] }, 'is not an origin'],
  [{ assetOrigins: ['*'] }, 'assetOrigins adds to allowedOrigins'],
  [{ confirmWhen: 'risky' }, 'needs a confirm function'],
  [{ allowedOrigin: [] } as Policy, 'did you mean "allowedOrigins"'],
])('the policy %j is refused with its cause', async (policy, cause) => {
  const page = await newPage();
  expect(() => new Executor(page, { policy })).toThrow(cause);
});
