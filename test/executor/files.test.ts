import { EventEmitter, once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createAgent, memoryStore, Perception } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { newPage, open } from '../support/browser.ts';
import { pdfOf } from '../support/office.ts';
import { type Route, serve } from '../support/server.ts';

const FINISH = { command: 'finish', status: 'succeeded', message: 'Done.' };

function folder(): string {
  const made = mkdtempSync(path.join(tmpdir(), 'tabwright-files-'));
  onTestFinished(() => rmSync(made, { recursive: true, force: true }));
  return made;
}

const attachment =
  (name: string, body: () => string | Buffer): Route =>
  (_, response) =>
    void response.writeHead(200, { 'content-disposition': `attachment; filename="${name}"` }).end(body());

describe('reading', () => {
  test('a download shows its first lines, and the rest a page at a time or to a script', async () => {
    const rows = Array.from({ length: 900 }, (_, index) => `INV-${index};${index},50`);
    const { perform, executor } = await open({
      '/': '<a href="/list">Get</a>',
      '/list': attachment('list.csv', () => ['Invoice;Total', ...rows].join('\r\n')),
    });
    const got = await perform({ command: 'click', target: 'Get' });
    expect(got.message).toMatch(/use read with file "list.csv".*\nInvoice;Total\nINV-0;0,50\n/);
    expect(got.message).not.toContain('INV-99');

    const { pages } = Object((await perform({ command: 'read', file: 'list.csv' })).data);
    const seen: string[] = [];
    for (let page = 1; page <= pages; page++) {
      const [header, ...lines] =
        (await perform({ command: 'read', file: 'list.csv', page })).files?.[0]?.text.split('\n') ?? [];
      expect(header).toBe('Invoice;Total');
      seen.push(...lines.filter((line) => line !== '…'));
    }
    expect([pages > 1, seen]).toEqual([true, rows]);
    expect((await executor.execute({ command: 'read', file: 'list.csv', page: pages + 1 })).ok).toBe(false);

    const code = `const file = 'list.csv'; const [{ rows }] = await tables({ file });
      return [rows.length, rows.at(-1), (await text({ file })).slice(0, 13)]`;
    expect((await perform({ command: 'script', code })).data).toEqual([
      900,
      { Invoice: 'INV-899', Total: '899,50' },
      'Invoice;Total',
    ]);
  });

  test("a script's rows are the same under titles, off to the side, in joined exports and above a total", async () => {
    const allowed = folder();
    const files = {
      'clean.csv': 'name,day,sum\nAsh,1,2.50\nTotal,2,\n',
      'dressed.csv': ',Trees\n,name,day,sum,\n,Ash,1,2.50,\n,name,day,sum,\n,Total,2,,\n,Total,,2.50,\n',
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(path.join(allowed, name), text);
    const { perform } = await open('', { policy: { uploadDirs: [allowed] } });
    const rows = [
      { name: 'Ash', day: '1', sum: '2.50' },
      { name: 'Total', day: '2', sum: '' },
    ];
    const code = `const [[clean], [dressed]] = [await tables({ file: 'clean.csv' }), await tables({ file: 'dressed.csv' })];
      return [clean.rows, dressed.rows, dressed.total.sum]`;
    expect((await perform({ command: 'script', code })).data).toEqual([rows, rows, '2.50']);
  });

  test('only downloads and uploadDirs can be read, with secrets hidden and filters applied', async () => {
    const [allowed, other] = [folder(), folder()];
    writeFileSync(path.join(allowed, 'a.csv'), 'key,id\n"open ""sesame""",123456789');
    writeFileSync(path.join(other, 'b.txt'), 'private');
    const secrets = { key: { value: 'open "sesame"', origins: ['example.com'] } };
    const { page, perform, executor } = await open('', { policy: { uploadDirs: [allowed] }, secrets });
    new Perception(page, { filter: (text) => text.replace(/^\d{9}$/, '[id]') });
    expect((await perform({ command: 'read', file: 'a.csv' })).message).toContain('key,id\n{{key}},[id]');
    expect((await perform({ command: 'script', code: "return text({ file: 'a.csv' })" })).data).toBe(
      'key,id\n{{key}},[id]',
    );
    for (const file of [path.join(other, 'b.txt'), `../${path.basename(other)}/b.txt`, 'none.txt'])
      expect((await executor.execute({ command: 'read', file })).error?.kind).toBe('policy');

    const picture = await page.screenshot();
    writeFileSync(path.join(allowed, 'scan.png'), picture);
    expect((await perform({ command: 'read', file: 'scan.png' })).image).toEqual({
      mediaType: 'image/png',
      data: picture.toString('base64'),
    });
  });

  test("a name means this run's download, and a resumed run still has its own", async () => {
    let total = 0;
    const site = await serve({
      '/': '<a href="/bill">Get</a>',
      '/bill': attachment('bill.txt', () => `Total ${++total}`),
    });
    const [get, read] = [
      { command: 'click', target: 'Get' },
      { command: 'read', file: 'bill.txt' },
    ];
    const options = { store: memoryStore(), policy: { downloadDir: folder() } };
    const model = scriptedModel([get, FINISH, get, read, { command: 'ask_user', question: 'Go on?' }, read, FINISH]);
    const first = createAgent({ ...options, model, page: await newPage() });
    await first.run('Get the bill', { url: site.url });
    const paused = await first.run('Get the bill again', { url: site.url });
    await first.close();
    await using second = createAgent({ ...options, model, page: await newPage() });
    const { steps, downloads } = await second.resume(paused.id, 'Yes');
    const texts = steps.flatMap(({ results }) => results.flatMap(({ files = [] }) => files.map(({ text }) => text)));
    expect([texts, downloads.length]).toEqual([['Total 2', 'Total 2', 'Total 2'], 1]);
  });
});

describe('writing', () => {
  test('the page and a table are saved as downloads, in which text stays text', async () => {
    const downloadDir = folder();
    const { perform, executor } = await open('<h1>Receipt</h1>Paid 73.20', { policy: { downloadDir } });
    const rows = [
      ['Name', 'Sum'],
      ['=1+1', -5],
      ['<Zoë & "Co">', '007'],
    ];
    const saved = async (action: object) =>
      (await perform({ command: 'save_as', ...action })).downloads?.[0]?.path ?? '';
    const read = async (file: string) => (await perform({ command: 'read', file })).files?.[0]?.text;

    expect(await read(await saved({ file: 'receipt.pdf' }))).toBe('Receipt\nPaid 73.20');
    expect(await read(await saved({ file: 'a.xlsx', rows }))).toBe(
      '# Sheet1\nName | Sum\n=1+1 | -5\n<Zoë & "Co"> | 007',
    );
    expect(await saved({ file: '../a.csv', rows })).toBe(path.join(downloadDir, 'a.csv'));
    expect(readFileSync(path.join(downloadDir, 'a.csv'), 'utf8')).toBe(
      `\ufeffName,Sum\n'=1+1,-5\n"<Zoë & ""Co"">",007\n`,
    );
    for (const wrong of [{ file: 'a.exe', rows }, { file: 'a.csv' }, { file: 'a.csv', rows: [['a', 'b'], ['c']] }])
      expect((await executor.execute({ command: 'save_as', ...wrong })).error?.kind).toBe('invalid');
  });

  test('a download is uploaded only under a policy, and never with a secret of another origin', async () => {
    const routes = {
      '/': '<a href="/bill">Bill</a> <a href="/keys">Keys</a> <input type="file" aria-label="File">',
      '/bill': attachment('bill.pdf', () => pdfOf([[72, 700, 'Total 5']])),
      '/keys': attachment('keys.txt', () => 'Your key is open-sesame'),
    };
    const upload = (file: string) => ({ command: 'upload', target: 'File', files: [file] });
    const unbounded = await open(routes);
    await unbounded.perform({ command: 'click', target: 'Bill' });
    expect((await unbounded.executor.execute(upload('bill.pdf'))).message).toContain('Uploading a download is off');

    const secrets = { key: { value: 'open-sesame', origins: ['example.com'] } };
    const { perform, executor, page } = await open(routes, { policy: { allowedOrigins: ['127.0.0.1'] }, secrets });
    await perform({ command: 'click', target: 'Bill' });
    expect((await perform({ command: 'click', target: 'Keys' })).message).toContain('Your key is {{key}}');
    await perform(upload('bill.pdf'));
    expect((await executor.execute(upload('keys.txt'))).error?.kind).toBe('policy');
    expect(await page.getByLabel('File').inputValue()).toContain('bill.pdf');
  });
});

describe('a download', () => {
  test('works on a page that has not all arrived, and after one was left', async () => {
    const unfinished =
      (html: string): Route =>
      (_, response) =>
        void response.writeHead(200, { 'content-type': 'text/html' }).write(html + ' '.repeat(2_000));
    const { perform, page, site } = await open(
      {
        '/': '',
        '/redirect': unfinished('<script>location.replace("/home")</script>'),
        '/home': unfinished('<a href="/file">Get</a>'),
        '/file': attachment('a.txt', () => 'Here'),
      },
      { actionTimeoutMs: 10_000 },
    );
    await page.goto(`${site.url}/redirect`, { waitUntil: 'commit' });
    await page.getByText('Get').waitFor();
    expect((await perform({ command: 'click', target: 'Get' })).downloads).toHaveLength(1);
  });

  test.each([
    ['its server is slow', '<a href="/file" download>Get</a>'],
    [
      'the page starts it from a timer',
      `<button onclick="this.after('Soon'); setTimeout(() => location = '/file', 3500)">Export</button>`,
    ],
  ])('is in the run although %s, and the model has finished', async (_, html) => {
    const gate = new EventEmitter();
    const finished = once(gate, 'open');
    const site = await serve({
      '/': html,
      '/file': async (...request) => {
        await finished;
        return attachment('late.txt', () => 'Late')(...request);
      },
    });
    const model = scriptedModel([{ command: 'click', target: 'e1' }, FINISH]);
    await using agent = createAgent({ model, page: await newPage(), policy: { downloadDir: folder() } });
    const announced: string[] = [];
    agent.on('download', ({ download }) => announced.push(download.filename));
    agent.on('action', ({ action }) => action.command === 'finish' && gate.emit('open'));
    const run = await agent.run('Get the file', { url: site.url });
    expect(run).toMatchObject({ status: 'succeeded', downloads: [{ filename: 'late.txt' }] });
    expect([run.steps[0]?.results[0]?.ok, announced]).toEqual([true, ['late.txt']]);
  });
});
