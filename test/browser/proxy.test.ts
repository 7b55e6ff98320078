import { expect, it } from 'vitest';
import { OFFLINE_ARGS, sharedBrowser } from '../support/browser.ts';
import { serve } from '../support/server.ts';
import { shownIn, visit } from './fixtures.ts';

/** A proxy that forwards nothing: it answers with its name and the address that it was asked for. */
function proxyNamed(name: string, login?: string) {
  return serve({
    '*': ({ url, headers }, response) =>
      login && headers['proxy-authorization'] !== `Basic ${btoa(login)}`
        ? response.writeHead(407, { 'proxy-authenticate': 'Basic realm="proxy"' }).end()
        : `${name} ${url}`,
  });
}

it('sends a launched browser through a proxy, with the login in its address', async () => {
  const [site, proxy] = await Promise.all([serve({ '/': 'direct' }), proxyNamed('gate', 'ann:p@ss')]);
  const session = await visit({ args: OFFLINE_ARGS, proxy: `http://ann:p%40ss@127.0.0.1:${proxy.port}` }, site.url);
  expect(await shownIn(session)).toBe(`gate ${site.url}/`);
  expect(site.requests).toEqual([]);
});

it('gives each session the next proxy of a list, and keeps it on that one', async () => {
  const [site, a, b] = await Promise.all([serve({ '/': 'direct' }), proxyNamed('a'), proxyNamed('b', 'bo:pw')]);
  const connect = await sharedBrowser();
  const sessions = [];
  for (let turn = 0; turn < 3; turn++)
    sessions.push(
      await visit({ connect, proxy: [a.url, { server: b.url, username: 'bo', password: 'pw' }] }, site.url),
    );
  await sessions[1].page.reload();
  expect(await Promise.all(sessions.map(shownIn))).toEqual(['a', 'b', 'a'].map((name) => `${name} ${site.url}/`));
  expect(await shownIn(await visit(connect, site.url))).toBe('direct');
});

it('never goes around a proxy that is down', async () => {
  const [site, proxy] = await Promise.all([serve({ '/': 'direct' }), proxyNamed('down')]);
  proxy.server.on('connection', (socket) => socket.destroy());
  await expect(visit({ connect: await sharedBrowser(), proxy: proxy.url }, site.url)).rejects.toThrow('ERR_');
  expect(site.requests).toEqual([]);
});
