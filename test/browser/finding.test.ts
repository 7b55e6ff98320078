import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { createAgent, Session } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { findBrowser } from '../../src/browser/find-browser.ts';
import { program, scratch } from './fixtures.ts';

afterEach(() => vi.unstubAllEnvs());

describe.runIf(process.platform === 'linux')('finding a browser', () => {
  it("tries the option, the environment, Playwright's own, then Chrome, Chromium and Edge", async () => {
    const folder = await scratch();
    const place = (name: string) => program(path.join(folder, name));
    const playwrights = path.join(folder, 'playwrights');
    vi.stubEnv('PATH', folder).stubEnv('TABWRIGHT_BROWSER', '');
    // Each one that appears takes precedence over all before it.
    for (const name of ['microsoft-edge', 'chromium', 'google-chrome', 'playwrights']) {
      const file = await place(name);
      expect(findBrowser(undefined, playwrights)).toBe(file);
    }
    vi.stubEnv('TABWRIGHT_BROWSER', await place('from-environment'));
    expect(findBrowser(undefined, playwrights)).toBe(path.join(folder, 'from-environment'));
    expect(findBrowser(await place('from-option'), playwrights)).toBe(path.join(folder, 'from-option'));
    expect(findBrowser('chromium', playwrights)).toBe(path.join(folder, 'chromium'));
  });

  it('says how to get one, and names the setting that is wrong', async () => {
    const folder = await scratch();
    await mkdir(path.join(folder, 'chromium'));
    vi.stubEnv('PATH', folder).stubEnv('TABWRIGHT_BROWSER', '');
    expect(() => findBrowser(undefined, '')).toThrow(/No browser was found.*npx playwright-core install chromium/);
    vi.stubEnv('TABWRIGHT_BROWSER', '/no/such');
    expect(() => findBrowser(undefined, '')).toThrow('no browser at "/no/such". Point TABWRIGHT_BROWSER at');
    const agent = createAgent({ model: scriptedModel([]), browser: { executablePath: '/nor/this' } });
    await expect(agent.run('Look')).rejects.toThrow('no browser at "/nor/this". Point executablePath at');
  });

  it('says so when the program is not a browser that starts', async () => {
    const executablePath = await program(path.join(await scratch(), 'broken'), 'exit 1');
    await expect(Session.launch({ executablePath })).rejects.toThrow(/broken did not start.*starts by hand/);
  });
});

describe('browser options', () => {
  it.each([
    [{ headles: false }, 'unknown option "headles" (did you mean "headless"?)'],
    [{ viewport: { width: 1, height: 1 } }, 'did you mean "context: { viewport }"?'],
    [{ context: { timezoneID: 'UTC' } }, 'did you mean "timezoneId"?'],
    [{ headless: 'no' }, /browser\.headless: .*expected boolean/],
    [42, 'browser: expected launch options, a Browser or an endpoint'],
    ['/usr/bin/chromium', 'for a path, pass { executablePath }'],
    [{ connect: 'ws://127.0.0.1:1', headless: false }, 'headless is for a browser that is launched'],
    [{ userDataDir: 'a', storageState: 'b' }, 'give only one'],
    [{ storageState: { cookies: [] } }, 'a state object goes in context.storageState'],
    [{ proxy: [] }, 'the list is empty'],
    [{ proxy: 'ftp://ann:hunter2@127.0.0.1' }, 'expected an address such as http://host:3128'],
    [{ proxy: 'socks5://ann:hunter2@127.0.0.1:1' }, 'cannot log in to a SOCKS proxy'],
    [{ profile: { sead: 1 } }, 'did you mean "seed"?'],
    [{ profile: { os: 'dos' } }, /profile\.os: .*windows/],
    [{ profile: 'yes' }, 'expected true, or { seed, os, locale }'],
  ])('%j gives one clear message', (browser, message) => {
    const make = () => createAgent({ model: scriptedModel([]), browser: browser as never });
    expect(make).toThrow(message);
    expect(make).not.toThrow('hunter2');
    expect(() => new Session(browser as never)).toThrow(expect.objectContaining({ kind: 'config' }));
  });

  it('points a launch option that was given to createAgent to its place', () => {
    const options = { model: scriptedModel([]), headless: false };
    expect(() => createAgent(options)).toThrow('did you mean "browser: { headless }"?');
  });
});
