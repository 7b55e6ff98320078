import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { click, FINISH, restingOn, type, workshop } from './support.ts';

const STOPPED = { status: 'failed', error: { kind: 'replay' }, done: [], downloads: [{}] };
const BOOK = [type('Total', '111.11'), click('Book')];

function inOneFolder() {
  const downloadDir = mkdtempSync(path.join(tmpdir(), 'tabwright-replay-'));
  onTestFinished(() => rmSync(downloadDir, { recursive: true, force: true }));
  return { agent: { policy: { downloadDir } } };
}

test.each([
  ["a download's first lines", [BOOK]],
  ["a download's first lines, said to rest on nothing,", [restingOn({}, ...BOOK)]],
  ['a file that was read', [{ command: 'read', file: 'bill.txt' }, restingOn({ text: ['Total 111.11'] }, ...BOOK)]],
])('a total from %s is entered again only while the file has it', async (_, replies) => {
  let total = '111.11';
  const { run } = await workshop(
    `<a href="/bill">Bill</a><p><label>Total <input></label></p><button onclick="send('book')">Book</button>`,
    {
      '/bill': (_, response) =>
        response.writeHead(200, { 'content-disposition': 'attachment; filename=bill.txt' }).end(`Total ${total}`),
    },
  );
  const options = inOneFolder();
  await run('Book the bill', [click('Bill'), ...replies, FINISH], options);
  expect((await run('Book the bill', undefined, options)).done).toEqual(['book 111.11']);
  total = '999.99';
  expect(await run('Book the bill', undefined, options)).toMatchObject(STOPPED);
});

test('a table is not saved again from a page that has changed', async () => {
  const { app, run } = await workshop('<p>Ash costs 12.50</p>');
  const options = inOneFolder();
  const save = { command: 'save_as', file: 'prices.csv', rows: [['Ash', '12.50']] };
  await run('Save the prices', [restingOn({}, save), restingOn({}, FINISH)], options);
  expect(await run('Save the prices', undefined, options)).toMatchObject({ status: 'succeeded', downloads: [{}] });
  app.html = '<p>Ash costs 14.00</p>';
  expect(await run('Save the prices', undefined, options)).toMatchObject({ ...STOPPED, downloads: [] });
});
