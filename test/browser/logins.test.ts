import { readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { createAgent, Session } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { describe, expect, it } from 'vitest';
import { newPage, OFFLINE_ARGS, sharedBrowser } from '../support/browser.ts';
import { loginSite, scratch, shownIn, visit } from './fixtures.ts';

async function setUp() {
  const storageState = path.join(await scratch(), 'logins', 'shop.json');
  return { site: await loginSite(), storageState, options: { connect: await sharedBrowser(), storageState } };
}

describe('storageState', () => {
  it('keeps a login for the next session, in a private file that Playwright reads too', async () => {
    const { site, storageState, options } = await setUp();
    await (await visit(options, `${site.url}/login?ann`)).close();
    expect(await shownIn(await visit(options, site.url))).toBe('user=ann, ann');

    expect((await stat(storageState)).mode & 0o777).toBe(0o600);
    expect(await readdir(path.dirname(storageState))).toEqual(['shop.json']);
    const page = await newPage({ storageState });
    await page.goto(site.url);
    expect(await page.innerText('body')).toBe('user=ann, ann');
  });

  it("reads Playwright's own file", async () => {
    const { site, storageState, options } = await setUp();
    const page = await newPage();
    await page.goto(`${site.url}/login?bo`);
    await page.context().storageState({ path: storageState });
    expect(await shownIn(await visit(options, site.url))).toBe('user=bo, bo');
  });

  it('is written when a run ends, and outlasts a browser that goes', async () => {
    const { site, options } = await setUp();
    const model = scriptedModel([{ command: 'finish', status: 'succeeded', message: 'In.' }]);
    const agent = createAgent({ model, browser: options });
    await agent.run('Log in', { url: `${site.url}/login?cy` });
    await agent.page.context().close();
    await agent.close();
    expect(await shownIn(await visit(options, site.url))).toBe('user=cy, cy');
  });

  it('is not overwritten by a session that has been idle since, even if its own page has changed', async () => {
    const { site, options } = await setUp();
    const untouched = await visit(options, site.url);
    const earlier = await visit(options, `${site.url}/login?ann`);
    const latest = await visit(options, `${site.url}/login?bo`);
    await earlier.page.goto(`${site.url}/login?nobody`);
    await latest.close();
    await Promise.all([untouched.close(), earlier.close()]);
    expect(await shownIn(await visit(options, site.url))).toBe('user=bo, bo');
  });

  it('keeps what each of several sessions changed, a logout too', async () => {
    const { site, storageState, options } = await setUp();
    await (await visit(options, `${site.url}/login?ann`)).close();
    const sessions = await Promise.all(['a', 'b', 'c'].map(() => visit(options, site.url)));
    for (const [index, { page }] of sessions.entries()) await page.evaluate(`document.cookie = 'own${index}=1'`);
    await sessions[0]?.page.context().clearCookies({ name: 'user' });
    await Promise.all(sessions.map((session) => session.close()));
    const { cookies } = JSON.parse(await readFile(storageState, 'utf8'));
    expect(cookies.map(({ name }: { name: string }) => name).sort()).toEqual(['own0', 'own1', 'own2']);
  });

  it('takes the later login, whichever session saves first', async () => {
    const { site, options } = await setUp();
    const earlier = await visit(options, `${site.url}/login?ann`);
    const latest = await visit(options, `${site.url}/login?bo`);
    await earlier.close();
    await latest.close();
    expect(await shownIn(await visit(options, site.url))).toBe('user=bo, bo');
  });

  it.each([
    ['{"cookies": [hunter2', 'not JSON'],
    ['{"version": 2, "cookies": []}', 'a newer Tabwright'],
    ['{"name": "my-package"}', 'cookies'],
  ])('refuses %s and leaves it in place', async (content, cause) => {
    const storageState = path.join(await scratch(), 'state.json');
    await writeFile(storageState, content);
    const { message } = await Session.launch({ storageState }).catch((error) => error);
    expect(message).toMatch(new RegExp(`state.json cannot keep a login .*${cause}`));
    expect(message).not.toContain('hunter2');
    expect(await readFile(storageState, 'utf8')).toBe(content);
  });

  it('says when it could not be written, and still closes', async () => {
    const { site, storageState, options } = await setUp();
    const session = await visit(options, site.url);
    await rm(path.dirname(storageState), { recursive: true });
    await expect(session.close()).rejects.toThrow('The login could not be saved');
    expect(session.page.isClosed()).toBe(true);
  });
});

it('keeps a login and its profile in a userDataDir, which one browser uses at a time', async () => {
  const site = await loginSite();
  const options = { userDataDir: path.join(await scratch(), 'profile'), args: OFFLINE_ARGS, profile: true };
  const identity =
    '[navigator.userAgent, navigator.webdriver, navigator.hardwareConcurrency, screen.width, Date().slice(25)]';
  const first = await visit(options, `${site.url}/login?ann`);
  const before = await first.page.evaluate(identity);
  expect(String(before)).toMatch(/ Chrome\/.*,false,/);
  await expect(Session.launch({ ...options, profile: false })).rejects.toThrow(
    'Another browser is using its userDataDir',
  );
  await first.close();

  const second = await visit(options, site.url);
  expect(await shownIn(second)).toBe('user=ann, ann');
  expect(await second.page.evaluate(identity)).toEqual(before);
  expect(second.page.context().pages()).toHaveLength(1);
  // The network policy is enforced through this.
  const cdp = await second.page.context().browser()?.newBrowserCDPSession();
  expect(await cdp?.send('Browser.getVersion')).toHaveProperty('product');
});
