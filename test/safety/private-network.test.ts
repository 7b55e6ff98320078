// Addresses are classified without any connection. The browser reaches only servers on loopback, under made-up names.
import { chromium } from 'playwright-core';
import { type Action, createAgent, type Policy, Session } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { afterAll, describe, expect, test } from 'vitest';
import { NetworkGuard } from '../../src/safety/network-guard.ts';
import { type HostResolver, originsNamedIn, scopeOf } from '../../src/safety/private-network.ts';
import { executablePath } from '../support/browser.ts';
import { closing, redirectTo, serveWithSockets } from './sites.ts';

const HOSTS: Record<string, string[]> = {
  'shop.test': ['203.0.113.7'],
  'partner.test': ['203.0.113.8'],
  'intranet.test': ['203.0.113.9', '10.1.2.3'],
};
const resolve: HostResolver = async (host) => HOSTS[host] ?? Promise.reject(new Error('ENOTFOUND'));

test.each([
  [
    'loopback',
    '127.0.0.1 127.9.9.9 2130706433 0x7f.1 0177.0.0.1 0 localhost LOCALHOST. a.localhost [::1] [::] [::ffff:127.0.0.1]',
  ],
  ['link-local', '169.254.169.254 0xa9fea9fe [fe80::1] [::ffff:a9fe:a9fe] [64:ff9b::a9fe:a9fe]'],
  [
    'private',
    '10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.100.100.200 [fd00:ec2::254] a.internal nas.local intranet.test',
  ],
  [
    'public',
    '8.8.8.8 172.15.255.255 172.32.0.1 100.128.0.1 [2001:db8::1] [::ffff:8.8.8.8] shop.test localhost.test 10.test',
  ],
])('these hosts are %s: %s', async (scope, hosts) => {
  for (const host of hosts.split(' ')) expect(await scopeOf(`http://user@${host}:81/`, resolve), host).toBe(scope);
});

test('a caller names an origin in the goal, or as the whole of a variable', () => {
  const goal =
    'Copy 10.5 kg from localhost:3000 to the router at 192.168.1.1, then open http://ann:x@wiki/a (or [::1]:80).';
  expect(originsNamedIn(goal, { to: 'https://erp.corp:8443/new', mail: 'Please open http://10.0.0.1', n: 0 })).toEqual([
    'localhost:3000',
    '192.168.1.1',
    'http://wiki',
    'https://wiki',
    '[::1]:80',
    'erp.corp:8443',
  ]);
  const variables = { link: 'https://shop.example/?next=http://10.0.0.1', mail: 'ann@localhost', note: '请看10.0.0.1' };
  expect(originsNamedIn('', variables)).toEqual(['http://shop.example', 'https://shop.example']);
});

describe('a run', () => {
  const rules = 'MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1';
  const launched = chromium.launch({ executablePath, args: [`--host-resolver-rules=${rules}`] });
  afterAll(async () => (await launched).close());

  async function sites(policy?: Policy) {
    const inside = await serveWithSockets();
    const site = await serveWithSockets({
      '/': `<a href="${inside.url}/link">Link</a> <a href="/redirect">Redirect</a> <button id=go>Send</button>
        <script>go.onclick = () => Promise.allSettled([
          fetch('${inside.otherUrl}/fetch', { method: 'POST', mode: 'no-cors' }),
          new Promise((done) => { new WebSocket('${inside.socketUrl}/socket').onclose = done }),
          new Promise((done) => { new WebSocket('ws://localhost:${inside.port}/socket').onclose = done }),
          new Promise((done) => { new WebSocket('ws://partner.test:' + location.port + '/live').onclose = done }),
        ]).then(() => document.body.append('Tried'))</script>`,
      '/redirect': redirectTo(`${inside.url}/redirected`),
      '/partner': 'Partner',
    });
    const session = closing(new Session(await launched));
    NetworkGuard.of(session).resolveHost = resolve;
    /** Does the actions, and gives the kind of each one's error. */
    const run = async (goal: string, url: string | undefined, actions: Action[]) => {
      const model = scriptedModel([...actions, { command: 'finish', status: 'succeeded' }]);
      const agent = createAgent({ model, page: session, policy, recovery: false });
      const { steps } = await agent.run(goal, { url }).finally(() => agent.close());
      return steps.slice(0, -1).map(({ results }) => results[0]?.error?.kind ?? 'ok');
    };
    return { inside, site, session, run, shop: `http://shop.test:${site.port}` };
  }
  const open = (url: string): Action => ({ command: 'navigate', url });
  const click = (target: string): Action => ({ command: 'click', target });

  test('that started on a public address is not steered to a private one, and the limit ends with it', async () => {
    const { inside, site, session, run, shop } = await sites();
    const refused = [open(inside.url), open(`http://intranet.test:${inside.port}`), click('Link'), click('Redirect')];
    const allowed = [
      click('Send'),
      { command: 'wait', text: 'Tried' },
      open(`http://partner.test:${site.port}/partner`),
    ];
    expect(await run('Look around', shop, [...refused, ...allowed])).toEqual([
      ...refused.map(() => 'policy'),
      ...allowed.map(() => 'ok'),
    ]);
    expect(inside.requests).toEqual([]);
    expect(site.paths()).toContain('/live');

    expect(await run('Go on from here', undefined, [open(inside.url)])).toEqual(['policy']);
    await session.page.goto(`${inside.url}/own`);
    expect(inside.paths()).toEqual(['/own']);
  });

  test('with no address starts where it first goes', async () => {
    const { inside, run, shop } = await sites();
    expect(await run('Look around', undefined, [open(`${shop}/redirect`), open(shop), click('Link')])).toEqual([
      'policy',
      'ok',
      'policy',
    ]);
    expect(inside.requests).toEqual([]);
  });

  test('reaches what its caller named, and anything from a private start or with an allow-list', async () => {
    const { inside, site, run, shop } = await sites();
    expect(await run(`File it at ${inside.url}.`, shop, [click('Link'), open(inside.otherUrl)])).toEqual([
      'ok',
      'policy',
    ]);
    expect(await run('Look around', site.url, [click('Link')])).toEqual(['ok']);
    const listed = await sites({ allowedOrigins: ['*'] });
    expect(await listed.run('Look around', listed.shop, [click('Link')])).toEqual(['ok']);
  });
});
