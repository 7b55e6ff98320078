import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { chromium, firefox, webkit } from 'playwright-core';
import { createAgent, Perception, Session } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { expect, it, onTestFinished, vi } from 'vitest';
import { executablePath, newPage, OFFLINE_ARGS, sharedBrowser } from '../support/browser.ts';
import { serve } from '../support/server.ts';
import { loginSite, scratch, shownIn, visit } from './fixtures.ts';

it('launches a headless browser, and closes it', async () => {
  const session = await Session.launch({ args: OFFLINE_ARGS, context: { viewport: { width: 700, height: 500 } } });
  const browser = session.page.context().browser();
  const seen = await session.page.evaluate('[navigator.userAgent, innerWidth, navigator.webdriver]');
  await Promise.all([session.close(), session.close()]);
  expect(seen).toEqual([expect.stringContaining('Headless'), 700, true]);
  expect(browser?.isConnected()).toBe(false);
  await expect(new Perception(session).observe()).rejects.toThrow('The session has been closed.');
});

it("works beside a person's tabs over CDP, with their logins, and closes only its own", async () => {
  const site = await loginSite();
  const folder = await scratch();
  const args = [...OFFLINE_ARGS, '--remote-debugging-port=0'];
  const theirs = await chromium.launchPersistentContext(folder, { executablePath, args });
  onTestFinished(() => theirs.close());
  const [tab] = theirs.pages();
  await tab.goto(`${site.url}/login?ann`);
  const [port, socket] = (await readFile(path.join(folder, 'DevToolsActivePort'), 'utf8')).split('\n');

  for (const endpoint of [`http://127.0.0.1:${port}`, `ws://127.0.0.1:${port}${socket}`]) {
    const session = await visit(endpoint, site.url);
    expect(await shownIn(session)).toBe('user=ann, ann');
    expect((await new Perception(session).observe()).tabs).toHaveLength(1);
    await session.close();
    await expect.poll(() => theirs.pages().length).toBe(1);
  }
  const apart = await visit({ connect: `http://127.0.0.1:${port}`, context: {} }, site.url);
  expect(await shownIn(apart)).toBe('no cookie, no storage');
  await apart.close();
  expect(await tab.innerText('body')).toBe('Welcome');
});

it('connects to a Playwright server, and leaves it running', async () => {
  const site = await serve({ '/': `<button onclick="this.textContent = 'Done'">Go</button>` });
  const server = await chromium.launchServer({ executablePath, args: OFFLINE_ARGS, host: '127.0.0.1' });
  onTestFinished(() => server.close());
  const first = await visit(server.wsEndpoint(), site.url, { command: 'click', target: 'Go' });
  expect(await shownIn(first)).toBe('Done');
  await first.close();
  await using second = await Session.connect(server.wsEndpoint());
  expect(second.page.context().browser()?.contexts()).toHaveLength(1);
});

it.each(['http', 'ws'])('says that no browser answers at a %s endpoint, without its token', async (scheme) => {
  const { port } = await serve({});
  const error = await Session.connect(`${scheme}://127.0.0.1:${port}/?token=hunter2`).catch((thrown) => thrown);
  expect(error.message).toContain(`No browser answers at ${scheme}://127.0.0.1:${port}`);
  expect(error.message).not.toContain('hunter2');
});

it('gives each agent that shares a browser a context of its own, and closes only that', async () => {
  const site = await loginSite();
  const browser = await sharedBrowser();
  const before = browser.contexts().length;
  const names = ['ann', 'bo', 'cy', 'di'];
  const replies = () => [
    { command: 'navigate', url: site.url },
    { command: 'finish', status: 'succeeded', message: 'In.' },
  ];
  const agents = names.map(() => createAgent({ browser, model: scriptedModel(replies()) }));
  await Promise.all(agents.map((agent, at) => agent.run('Log in', { url: `${site.url}/login?${names[at]}` })));
  expect(browser.contexts()).toHaveLength(before + names.length);
  for (const [at, agent] of agents.entries()) {
    expect(await agent.page.innerText('body')).toBe(`user=${names[at]}, ${names[at]}`);
    await agent.close();
  }
  expect(browser.contexts()).toHaveLength(before);
  expect(browser.isConnected()).toBe(true);
});

it('leaves nothing open when it is closed while it opens', async () => {
  const browser = await sharedBrowser();
  const before = browser.contexts().length;
  const session = new Session(browser);
  const looking = expect(new Perception(session).observe()).rejects.toThrow('closed');
  await session.close();
  await looking;
  expect(browser.contexts()).toHaveLength(before);
});

it.each([firefox, webkit])('says that it drives only Chromium (%#)', async (engine) => {
  const [browser, page] = [await sharedBrowser(), await newPage()];
  // Neither engine is installed with the project, so a Chromium stands in under its name.
  const disguise = vi.spyOn(browser, 'browserType').mockReturnValue(engine);
  onTestFinished(() => disguise.mockRestore());
  const message = `Chromium-family browsers only, and this is ${engine.name()}`;
  expect(() => new Perception(page)).toThrow(message);
  await expect(createAgent({ browser, model: scriptedModel([]) }).run('Look')).rejects.toThrow(message);
});
