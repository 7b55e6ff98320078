// Each browser here has a temporary folder of its own, so it sees none of the test's files, as on another machine.
import { spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { chromium, type Page } from 'playwright-core';
import { type BrowserSource, Executor, Session } from 'tabwright';
import { describe, expect, it, onTestFinished } from 'vitest';
import { findBrowser } from '../../src/browser/find-browser.ts';
import { executablePath, OFFLINE_ARGS } from '../support/browser.ts';
import { serve } from '../support/server.ts';
import { scratch } from './fixtures.ts';

const FULL_BROWSER = findBrowser(undefined, chromium.executablePath());
// The project is mounted elsewhere first, in case it lies in the temporary folder.
const OWN_DISK = [
  '-Urm',
  'sh',
  '-c',
  'mount --rbind . /mnt && cd /mnt && mount -t tmpfs none "$0" && exec "$@"',
  tmpdir(),
];
const canIsolate = spawnSync('unshare', [...OWN_DISK, 'true']).status === 0;

/** Starts a program on a disk of its own, and gives the endpoint that it prints. */
function startApart(command: string[]) {
  const child = spawn('unshare', [...OWN_DISK, ...command], {
    env: { ...process.env, HOME: tmpdir() },
    detached: true,
  });
  // A browser's command may be a script that does not pass a signal on.
  onTestFinished(() => void (child.pid && process.kill(-child.pid)));
  return new Promise<string>((resolve, reject) => {
    child.once('exit', () => reject(new Error(`${command[0]} ended`)));
    child.stderr.on('data', (text) => {
      const [endpoint] = /ws:\/\/\S+/.exec(String(text)) ?? [];
      if (endpoint) resolve(endpoint);
    });
  });
}

const overCdp = (program: string, ...more: string[]) =>
  startApart([
    program,
    ...['--headless', '--no-sandbox', '--remote-debugging-port=0', `--user-data-dir=${tmpdir()}/profile`],
    ...OFFLINE_ARGS,
    ...more,
    'about:blank',
  ]);

const playwrightServer = () =>
  startApart([
    process.execPath,
    '-e',
    `require('playwright-core').chromium.launchServer(${JSON.stringify({ executablePath, args: OFFLINE_ARGS, host: '127.0.0.1' })})
      .then((server) => { process.on('SIGTERM', () => server.close().then(() => process.exit())); console.error(server.wsEndpoint()); })`,
  ]);

const PAGE = `<!doctype html><a href="/report">Report</a> <a href="/report" target="_blank">In a new tab</a> <a href="/large">Large</a>
  <form method="post" action="/report"><button>Export</button></form>
  <button onclick="const a = Object.assign(document.createElement('a'), { download: 'made.csv', href: window.URL.createObjectURL(new Blob([new Uint8Array([99, 97, 102, 233])], { type: 'text/csv' })) }); a.click(); window.URL.revokeObjectURL(a.href)">Make</button>
  <label>Receipt <input type="file" onchange="keep(this.files[0])"></label>
  <div role="button" ondragover="event.preventDefault()" ondrop="event.preventDefault(); keep(event.dataTransfer.files[0])">Drop here</div>
  <script>async function keep(file) {
    await fetch('/kept', { method: 'POST', body: [file.name, file.type, new Uint8Array(await file.arrayBuffer())].join(' ') });
  }</script>`;

async function expectFilesToCross(source: BrowserSource | Page) {
  const report = randomBytes(5 * 2 ** 20);
  const attachment = (bytes: Buffer) => (_: unknown, response) =>
    void response.writeHead(200, { 'content-disposition': 'attachment; filename=report.bin' }).end(bytes);
  const site = await serve({
    '/': PAGE,
    '/kept': '',
    '/report': attachment(report),
    '/large': attachment(Buffer.alloc(report.length + 1)),
  });
  const folder = await scratch();
  await writeFile(path.join(folder, 'receipt.pdf'), Buffer.from([0, 255, 128]));
  await using session = typeof source === 'object' && 'goto' in source ? Session.attach(source) : new Session(source);
  const policy = { uploadDirs: [folder], downloadDir: folder, maxDownloadBytes: report.length };
  const executor = new Executor(session, { policy });
  await executor.execute({ command: 'navigate', url: site.url });

  const { transfers } = session.downloads;
  for (const [index, target] of ['Report', 'In a new tab', 'Export', 'Make', 'Large'].entries()) {
    const { message } = await executor.execute({ command: 'click', target });
    expect(message).not.toContain('has not begun');
    await expect.poll(() => transfers.length, { message }).toBe(index + 1);
    await transfers[index].done;
  }
  expect(transfers.map(({ problem }) => problem)).toEqual([...Array(4), expect.stringContaining('maxDownloadBytes')]);
  await session.downloads.finish(AbortSignal.timeout(15_000));
  const saved = await Promise.all(transfers.slice(0, 4).map(({ saved }) => readFile(saved?.path ?? '')));
  expect(saved.slice(0, 3).map((bytes) => bytes.equals(report))).toEqual([true, true, true]);
  expect(saved[3].toString('latin1')).toBe('café');
  expect(site.requests.filter(({ url }) => url === '/report')).toHaveLength(3);

  for (const target of ['Receipt', 'Drop here'])
    expect(await executor.execute({ command: 'upload', target, files: ['receipt.pdf'] })).toMatchObject({ ok: true });
  await expect
    .poll(() => site.requests.filter(({ url }) => url === '/kept').map(({ body }) => body))
    .toEqual(Array(2).fill('receipt.pdf application/pdf 0,255,128'));
}

describe.skipIf(!canIsolate)('with no shared disk', () => {
  it('moves files both ways over CDP: in the default context, and in a borrowed page', async () => {
    const endpoint = await overCdp(executablePath);
    await expectFilesToCross(endpoint);
    await using browser = await chromium.connectOverCDP(endpoint);
    await expectFilesToCross(await browser.newPage());
  });

  it('moves files both ways through a Playwright server', async () => {
    await expectFilesToCross(await playwrightServer());
  });

  it("moves files in a person's browser, and leaves their colour scheme and their downloads alone", async () => {
    const endpoint = await overCdp(FULL_BROWSER, '--force-dark-mode');
    await using browser = await chromium.connectOverCDP(endpoint, { noDefaults: true });
    const [theirs] = browser.contexts()[0].pages();
    await expectFilesToCross(endpoint);

    await using session = await Session.connect(endpoint);
    expect(await theirs.evaluate("matchMedia('(prefers-color-scheme: dark)').matches")).toBe(true);
    await theirs.setContent('<a download="theirs.txt" href="data:,mine">Save</a>');
    await theirs.click('a');
    const listing = () => theirs.goto(`file://${tmpdir()}/Downloads/`).then(() => theirs.content());
    await expect.poll(listing).toContain('theirs.txt');
    expect(session.downloads.transfers).toEqual([]);
  });
});

it('sends headers with the connection, and not to pages', async () => {
  const server = await chromium.launchServer({ executablePath, args: OFFLINE_ARGS, host: '127.0.0.1' });
  onTestFinished(() => server.close());
  const { port, pathname } = new URL(server.wsEndpoint());
  const gate = await serve({ '/': ({ headers }) => `Key: ${headers['x-api-key']}` });
  gate.server.on('upgrade', async ({ headers, url }, socket) => {
    if (headers['x-api-key'] !== 'sesame') return void socket.end('HTTP/1.1 401 Unauthorized\r\n\r\n');
    const onward = connect(Number(port), '127.0.0.1');
    await once(onward, 'connect');
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    onward.write(`GET ${url} HTTP/1.1\r\n${lines.join('')}\r\n`);
    for (const side of [socket, onward]) side.on('error', () => {});
    socket.pipe(onward).pipe(socket);
  });
  const endpoint = `ws://127.0.0.1:${gate.port}${pathname}`;
  await expect(Session.launch({ connect: endpoint, headers: { 'x-api-key': 'wrong' } })).rejects.toThrow(
    'refused the connection',
  );
  await using session = await Session.launch({ connect: endpoint, headers: { 'x-api-key': 'sesame' } });
  await session.page.goto(gate.url);
  expect(await session.page.innerText('body')).toBe('Key: undefined');
  expect(() => new Session({ headers: {} })).toThrow('extraHTTPHeaders');
});
