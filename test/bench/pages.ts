// The pages that are measured, served on loopback.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';

const PYTHON_DOCS = process.env.PYTHON_DOCS ?? '/usr/share/doc/python3.11/html';
const FOLDERS = { npm: path.join(import.meta.dirname, 'node_modules'), python: PYTHON_DOCS };
const TYPES = { '.html': 'text/html', '.css': 'text/css', '.js': 'text/javascript', '.svg': 'image/svg+xml' };

export const OFFLINE = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1';
export const FETCH_MS = 300;

export const PAGES = {
  todomvc: '/npm/todomvc/examples/react/index.html',
  dashboard: '/npm/admin-lte/index.html',
  form: '/npm/admin-lte/pages/forms/general.html',
  ...(existsSync(PYTHON_DOCS) && { stdtypes: '/python/library/stdtypes.html', genindex: '/python/genindex-all.html' }),
  table: '/table',
};

const row = (n) =>
  `<tr><td><input type="checkbox" aria-label="Select order ${n}"></td><td><a href="/orders/${n}">Order ${n}</a></td>` +
  `<td><span>Customer ${n % 977}</span></td><td>${(n * 37) % 500}.00</td><td><button>Edit</button></td></tr>`;
const fields = Array.from({ length: 10 }, (_, n) => `<p><label>Field ${n} <input id="f${n}"></label></p>`).join('');
const counter = (wait) =>
  `<button id="go">Add one</button><p id="out">Count 0</p><script>let n = 0;
   go.addEventListener('click', async () => { ${wait}; out.textContent = 'Count ' + ++n })</script>`;
/** AdminLTE's form, with the counter at the top of its content. */
const inForm = (markup) =>
  readFileSync(path.join(FOLDERS.npm, PAGES.form.replace('/npm', '')), 'utf8')
    .replace('<head>', `<head><base href="${PAGES.form}">`)
    .replace('<section class="content">', (tag) => tag + markup);

const MADE = {
  '/table': () => `<table>${Array.from({ length: 10_000 }, (_, n) => row(n + 1)).join('')}</table>`,
  '/click': () => counter(''),
  '/form-click': () => inForm(counter('')),
  '/fetch': () => counter(`await (await fetch('/slow')).text()`),
  '/fields': () => fields,
  '/keyed-fields': () => `${fields}<script>let keys = 0; document.addEventListener('keydown', () => keys++)</script>`,
  '/slow': () => delay(FETCH_MS, 'done'),
};

export async function servePages() {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, 'http://127.0.0.1');
    const [, folder, ...rest] = pathname.split('/');
    const file = path.join(FOLDERS[folder] ?? '', ...rest);
    const send = (type, body) => response.writeHead(200, { 'content-type': `${type}; charset=utf-8` }).end(body);
    if (MADE[pathname]) send('text/html', `<!doctype html><title>Bench</title>${await MADE[pathname]()}`);
    else if (!FOLDERS[folder] || !statSync(file, { throwIfNoEntry: false })?.isFile()) response.writeHead(404).end();
    else send(TYPES[path.extname(file)] ?? 'application/octet-stream', readFileSync(file));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
}

/** Run in the page between samples, so that nothing can be answered from a cache. */
export const CHANGE = `{
  const mark = document.getElementById('sample') ?? document.body.appendChild(Object.assign(document.createElement('p'), { id: 'sample' }));
  mark.textContent = 'Sample ' + Math.random();
  // Layout and paint are the page's cost, not the observer's.
  new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(() => resolve(true))));
}`;

export const FIVE_TODOS = `localStorage.setItem('react-todos', JSON.stringify([1, 2, 3, 4, 5].map((id) => ({ id, title: 'Todo number ' + id }))))`;
