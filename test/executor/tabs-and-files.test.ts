import { mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createAgent } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { describe, expect, test } from 'vitest';
import { open, sharedBrowser, useFullBrowser } from '../support/browser.ts';
import { serve } from '../support/server.ts';

useFullBrowser();

const PDF = '%PDF-1.4\n1 0 obj<</Type/Catalog>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF';
const pdf = (_, response) =>
  response
    .writeHead(200, { 'content-type': 'application/pdf', 'content-disposition': 'inline; filename="March.pdf"' })
    .end(PDF);

test('a new tab becomes active, and closing it goes back', async () => {
  const { executor, perception, perform } = await open({
    '/': '<title>Home</title><a href="/help" target="_blank">Help</a>',
    '/help': '<title>Guide</title>Read me',
  });
  expect((await perform({ command: 'click', target: 'Help' })).message).toContain(
    'Tab t2 "Guide" opened and is now active.',
  );
  expect((await perception.observe()).text).toMatch(/Tabs: t1 "Home", t2 "Guide" \(active\)[\s\S]*Read me/);
  await perform({ command: 'close_tab' });
  expect((await perception.observe()).title).toBe('Home');
  expect((await executor.execute({ command: 'close_tab' })).ok).toBe(false);
});

test('a popup that closes itself hangs nothing', async () => {
  const { perform, see } = await open({
    '/': `<button onclick="window.open('/pick', '', 'width=300,height=300')">Choose</button>`,
    '/pick': `<button onclick="opener.document.body.append('Picked'); window.close()">This one</button>`,
  });
  await perform({ command: 'click', target: 'Choose' });
  await perform({ command: 'click', target: 'This one' });
  expect(await see()).toContain('Picked');
});

test('back returns to the earlier page, and an error status is reported', async () => {
  const { executor, perform, see } = await open({
    '/': '<a href="/gone">Old</a>',
    '/gone': (_, response) => response.writeHead(404).end('No such page'),
  });
  expect((await executor.execute({ command: 'back' })).message).toBe('This tab has no earlier page.');
  expect((await perform({ command: 'click', target: 'Old' })).message).toContain('The server answered 404.');
  await perform({ command: 'back' });
  expect(await see()).toContain('link "Old"');
});

describe('dialogs', () => {
  test('block other actions until answered, and what follows the answer is waited for', async () => {
    const { executor, perform, see } = await open(
      `<button onclick="if (confirm('Sure?')) setTimeout(() => document.body.append('Gone'), 200)">Erase</button>`,
    );
    expect((await perform({ command: 'click', target: 'Erase' })).message).toContain(
      'A confirm dialog is open: "Sure?"',
    );
    expect((await executor.execute({ command: 'click', target: 'Erase' })).error?.kind).toBe('dialog');
    await perform({ command: 'dialog', accept: true });
    expect(await see()).toContain('Gone');
  });

  test.each([
    { command: 'click', target: 'Leave' },
    { command: 'navigate', url: '/next' },
  ])('beforeunload can hold back a $command, or let it go', async (leave) => {
    const { perform, see } = await open({
      '/': `<button>Edit</button><a href="/next">Leave</a><script>onbeforeunload = (event) => event.preventDefault()</script>`,
      '/next': 'Next page',
    });
    await perform({ command: 'click', target: 'Edit' });
    expect((await perform(leave)).message).toContain('Leave this page?');
    await perform({ command: 'dialog', accept: false });
    expect(await see()).toContain('button "Edit"');
    await perform(leave);
    await perform({ command: 'dialog', accept: true });
    expect(await see()).toContain('Next page');
  });
});

describe('downloads', () => {
  test.each([
    ['a link', '<a href="/invoice">Get</a>'],
    ['a new tab', '<a href="/invoice" target="_blank">Get</a>'],
    ['a posted form', '<form method="post" action="/invoice"><button>Get</button></form>'],
  ])('an inline PDF reached by %s is saved under its own name', async (_, html) => {
    const { perform, see } = await open({ '/': html, '/invoice': pdf });
    const { downloads } = await perform({ command: 'click', target: 'Get' });
    expect(downloads).toMatchObject([{ filename: 'March.pdf' }]);
    expect(readFileSync(downloads[0].path, 'utf8')).toBe(PDF);
    expect(await see()).toContain('Downloaded "March.pdf".');
  });

  test('a tab that only brought a download is not left in the way', async () => {
    const { perform, see, site } = await open({
      '/': '<a href="/file" target="_blank">Get</a>',
      '/file': (_, response) => void response.writeHead(200, { 'content-disposition': 'attachment' }).end('a,b'),
    });
    const { downloads } = await perform({ command: 'click', target: 'Get' });
    expect(readFileSync(downloads[0].path, 'utf8')).toBe('a,b');
    expect(await see()).toContain('link "Get"');
    await perform({ command: 'navigate', url: site.url });
  });

  test('are complete when the run ends, never overwrite each other, and outlive the browser', async () => {
    let finish: () => void;
    const site = await serve({
      '/': '<a href="/file">Quick</a> <a href="/file?slow">Slow</a>',
      '/file': (request, response) => {
        response
          .writeHead(200, { 'content-disposition': 'attachment; filename="data.csv"' })
          .write('a,b\n'.repeat(1_000));
        finish = () => response.end('end');
        if (!request.url.includes('slow')) finish();
      },
    });
    const downloadDir = mkdtempSync(path.join(tmpdir(), 'downloads-'));
    const done = () => {
      finish();
      return { command: 'finish', status: 'succeeded' };
    };
    const model = scriptedModel([{ command: 'click', target: 'Quick' }, { command: 'click', target: 'Slow' }, done]);
    const agent = createAgent({ model, browser: await sharedBrowser(), policy: { downloadDir } });
    const run = await agent.run('Get both', { url: site.url });
    await agent.close();
    expect(run.downloads.map(({ path: file }) => path.relative(downloadDir, file))).toEqual([
      'data.csv',
      'data (1).csv',
    ]);
    for (const download of run.downloads) expect(readFileSync(download.path, 'utf8')).toMatch(/\nend$/);
  });
});
