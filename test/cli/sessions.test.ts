import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { ActionSpace } from 'tabwright';
import { expect, onTestFinished, test } from 'vitest';
import { actionFromWords } from '../../src/cli/sessions/action-from-words.ts';
import { serve } from '../support/server.ts';
import { serveContacts, workplace } from './support.ts';

/** A workplace whose sessions are its own. */
function shell(env = {}) {
  const TMPDIR = mkdtempSync(path.join(tmpdir(), 'tw-'));
  onTestFinished(() => rmSync(TMPDIR, { recursive: true, force: true, maxRetries: 5 }));
  return { ...workplace({ TMPDIR, ...env }), sockets: path.join(TMPDIR, `tabwright-${process.getuid?.()}`) };
}

test('one browser lasts between commands, under the policy and approval that it was opened with', async () => {
  const [site, other] = [await serveContacts(() => '<script>console.error("Broken")</script>Saved'), await serve({})];
  const { tabwright, sockets, at } = shell({ DOOR: 'open sesame', TABWRIGHT_SESSION: 'work' });
  const rules = ['--allowed-origins', site.url, '--secret', `code=DOOR@${site.url}`, '--confirm-when', 'risky'];
  const opened = await tabwright(['open', site.url, '--idle-minutes', '2', ...rules], { input: 'y\n' });
  expect(opened).toMatchObject({ code: 0, stdout: expect.stringContaining('textbox "Name"') });
  expect(statSync(sockets).mode & 0o777).toBe(0o700);

  expect(await tabwright(['open'])).toMatchObject({ code: 2, stderr: expect.stringContaining('open already') });
  expect(await tabwright(['do', 'navigate', other.url])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('(policy)'),
  });
  expect((await tabwright(['do', 'type', 'Code', '{{code}}'])).stdout).not.toContain('sesame');
  expect(await tabwright(['do', 'click', 'Add'])).toMatchObject({ code: 1, stderr: expect.stringContaining('Allow?') });
  expect(site.added).toEqual([]);
  await tabwright(['do', 'click', 'Add'], { input: 'y\n' });
  expect([site.added, other.requests]).toEqual([[':open sesame'], []]);
  expect((await tabwright(['do', 'logs', '--screenshot', 'after.jpg'])).stdout).toContain('Broken');
  expect(existsSync(at('after.jpg'))).toBe(true);
  const { files, text } = JSON.parse((await tabwright(['do', 'screenshot', '--json'])).stdout);
  expect([text, readFileSync(files[0]).toString('hex', 0, 2)]).toEqual([expect.stringContaining('Saved'), 'ffd8']);

  expect((await tabwright(['sessions'])).stdout).toBe('work\n');
  expect((await tabwright(['close'])).code).toBe(0);
  expect(await tabwright(['observe'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('No session called "work"'),
  });
});

test("an idle session ends by itself and saves its logins, and a dead one's name can be used again", async () => {
  const { tabwright, sockets, at } = shell();
  mkdirSync(sockets, { mode: 0o700 });
  writeFileSync(path.join(sockets, 'default'), '');
  expect((await tabwright(['open', '--idle-minutes', '0.05', '--storage-state', 'login.json'])).code).toBe(0);
  await expect.poll(() => existsSync(path.join(sockets, 'default')), { timeout: 40_000 }).toBe(false);
  expect(existsSync(at('login.json'))).toBe(true);
});

test('no session is started without a browser, or in a folder that others can enter', async () => {
  const { tabwright, sockets } = shell();
  expect(await tabwright(['open', '--browser', 'missing'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('missing'),
  });
  expect(existsSync(path.join(sockets, 'default'))).toBe(false);
  chmodSync(sockets, 0o777);
  expect(await tabwright(['open'])).toMatchObject({ code: 2, stderr: expect.stringContaining('not yours alone') });
});

test('reads an action from the words of a shell', () => {
  const read = (...words: string[]) => actionFromWords(words, new ActionSpace());
  expect(read('type', 'e3', '007', 'submit=true')).toEqual({
    command: 'type',
    target: 'e3',
    text: '007',
    submit: true,
  });
  expect(read('type', 'target=e3', '{"a":1}')).toMatchObject({ target: 'e3', text: '{"a":1}' });
  expect(read('navigate', 'http://a.test/?url=b')).toMatchObject({ url: 'http://a.test/?url=b' });
  expect(read('click', '{"name":"Remove","near":"Ash"}').target).toEqual({ name: 'Remove', near: 'Ash' });
  expect(read('upload', 'e7', 'a.pdf')).toMatchObject({ files: ['a.pdf'] });
  expect(read('{"command":"back"}')).toEqual({ command: 'back' });
  expect(() => read('navigate', 'a', 'b')).toThrow('one value too many');
  expect(() => read('type', 'e3', 'Ada', 'Lovelace')).toThrow('submit');
  expect(() => read('clik', 'e3')).toThrow('Did you mean "click"');
});
