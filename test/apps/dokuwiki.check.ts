// Everyday tasks through the parts, each action chosen from the observation's text.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { byHand } from './by-hand.ts';
import { newFolder } from './folder.ts';
import { wikiLogin } from './logins.ts';
import { dokuwiki, USER } from './servers.ts';

async function signedIn(options?) {
  const wiki = await dokuwiki();
  const hand = await byHand(`${wiki.url}/doku.php?id=prices`, options);
  await hand.step((page) => page.click('link', 'Log In'));
  await hand.step(wikiLogin);
  return { ...wiki, ...hand };
}

async function raisePrice({ step }) {
  await step((page) => page.click('link', 'Edit this page'));
  await step((page) => [
    page.type('wikitext', 'Price: 12'),
    page.type('Edit summary', 'New season'),
    page.click('button', 'Save'),
  ]);
}

test('a page is changed, with a summary', async () => {
  const wiki = await signedIn();
  await raisePrice(wiki);
  expect(wiki.read('data/pages/prices.txt')).toBe('Price: 12');
  expect(wiki.read('data/meta/prices.changes')).toContain(`${USER}\tNew season`);
});

test('an old revision is restored, through a confirmation', async () => {
  const { step, see, read } = await signedIn();
  await raisePrice({ step });
  await step((page) => page.click('link', 'Old revisions'));
  await step((page) => page.click('link', 'prices', 'external edit'));
  await step((page) => page.click('link', 'Restore'));
  expect((await see()).text).toContain('Really restore this version?');
  expect(read('data/pages/prices.txt')).toBe('Price: 12');
  await step(() => ({ command: 'dialog', accept: true }));
  expect(read('data/pages/prices.txt')).toBe('Price: 10\n');
});

test('a user is added to a group', async () => {
  const { step, read } = await signedIn();
  await step((page) => page.click('link', 'Admin'));
  await step((page) => page.click('link', 'User Manager'));
  await step((page) => page.click('link', USER));
  await step((page) => [
    { command: 'type', target: page.id('textbox', 'Groups', '= "user"'), text: 'user,buyers' },
    page.click('button', 'Save Changes'),
  ]);
  expect(read('conf/users.auth.php')).toMatch(new RegExp(`^${USER}:.*:user,buyers$`, 'm'));
});

test("an image is uploaded through the editor's popup", async () => {
  const folder = newFolder();
  const { page, step, read } = await signedIn({ policy: { uploadDirs: [folder] } });
  const image = await page.screenshot({ clip: { x: 0, y: 0, width: 8, height: 8 } });
  writeFileSync(path.join(folder, 'corner.png'), image);
  await step((page) => page.click('link', 'Edit this page'));
  await step((page) => page.click('button', 'Add Images'));
  await step((page) => page.upload('Select files', 'corner.png'));
  await step((page) => page.click('button', 'Upload'));
  expect(read('data/media/corner.png', 'hex')).toBe(image.toString('hex'));
});
