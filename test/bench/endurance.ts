// What grows over many runs and a long one, how fast an abort acts, and how cost follows size. Needs --expose-gc.
// Names of sections, such as `steps`, narrow it.
import { createServer } from 'node:http';
import { chromium } from 'playwright-core';
import { createAgent, Perception } from '../../dist/index.js';
import { findBrowser } from '../../src/browser/find-browser.ts';
import { OFFLINE } from './pages.ts';

const FINISH = { command: 'finish', status: 'succeeded', message: 'Done' };
const COUNTER = `<button onclick="out.textContent = 'Count ' + ++window.n">Add</button><p id="out">Count 0</p>
  <button onclick="fetch('/hang')">Hang</button><input aria-label="Note" onkeydown=""><script>n = 0</script>`;

/** About 900 elements. Each click drops the oldest row and adds a new one, with a listener of its own. */
const ORDERS = `<button id="add">Add</button><p id="out"></p><table><tbody id="rows"></table><script>
  let n = 0;
  function addRow() {
    const row = rows.insertRow(0);
    row.innerHTML = '<td><input type="checkbox" aria-label="Select"><td><a href="/orders/' + ++n + '">Order ' + n +
      '</a><td><span>Customer ' + (n % 97) + '</span><td><button>Edit</button>';
    row.querySelector('span').addEventListener('click', () => row.remove());
    rows.rows[100]?.remove();
    out.textContent = n + ' orders so far';
  }
  while (n < 100) addRow();
  add.addEventListener('click', addRow);
</script>`;

const server = createServer(({ url }, response) => {
  if (url !== '/hang') response.setHeader('content-type', 'text/html').end(url === '/orders' ? ORDERS : COUNTER);
});
await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
const url = `http://127.0.0.1:${server.address().port}/`;
const browser = await chromium.launch({
  executablePath: findBrowser(undefined, chromium.executablePath()),
  args: [OFFLINE],
});
const page = await browser.newPage();

/** A scripted model that keeps nothing, as `scriptedModel` keeps every request. */
const modelOf = (next) => ({
  id: 'scripted',
  generate: async () => ({ text: JSON.stringify({ actions: [await next()] }) }),
});

let sessions = 0;
const newSession = page.context().newCDPSession.bind(page.context());
page.context().newCDPSession = async (target) => {
  sessions++;
  return (await newSession(target)).once('close', () => sessions--);
};

function heapMb() {
  gc();
  gc();
  return process.memoryUsage().heapUsed / 2 ** 20;
}

/** The heap holds every world of the page, ours among them. Nodes that have left the document count until they are freed. */
async function pageGauges() {
  const cdp = await newSession(page);
  await cdp.send('HeapProfiler.collectGarbage');
  await cdp.send('HeapProfiler.collectGarbage');
  const { usedSize } = await cdp.send('Runtime.getHeapUsage');
  const { nodes, jsEventListeners } = await cdp.send('Memory.getDOMCounters');
  await cdp.detach();
  return { 'page heap MB': (usedSize / 2 ** 20).toFixed(2), 'DOM nodes': nodes, 'DOM listeners': jsEventListeners };
}

function gauges() {
  const count = (emitter) => emitter.eventNames().reduce((sum, name) => sum + emitter.listenerCount(name), 0);
  const listeners = [page, page.context(), browser, process].reduce((sum, emitter) => sum + count(emitter), 0);
  return { 'heap MB': heapMb().toFixed(1), listeners, 'CDP sessions': sessions };
}

async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

const SECTIONS = {
  /** Each run loads the page, clicks and finishes. The first 500 share an agent; each later one makes its own. */
  async runs() {
    const rows = {};
    let calls = 0;
    const make = () =>
      createAgent({ page, model: modelOf(() => (calls++ % 2 ? FINISH : { command: 'click', target: 'Add' })) });
    let agent = make();
    for (let n = 1; n <= 1_000; n++) {
      const run = await agent.run('Add one', { url });
      if (run.status !== 'succeeded') throw new Error(run.message);
      if ([100, 500, 750, 1_000].includes(n)) rows[`after run ${n}`] = gauges();
      if (n > 500) agent = await agent.close().then(make);
    }
    await agent.close();
    return rows;
  },

  /** Playwright keeps each navigation's request and response, up to a bound, until the page closes. */
  async control() {
    const rows = {};
    const plain = await browser.newPage();
    for (let n = 1; n <= 700; n++) {
      await plain.goto(url);
      if (n === 100 || n === 700) rows[`after page.goto ${n}`] = { 'heap MB': heapMb().toFixed(1) };
    }
    await plain.close();
    return rows;
  },

  /** One run of 500 steps, each of which changes the page. */
  async steps() {
    const rows = {};
    let calls = 0;
    let since = performance.now();
    const afterStep = async ({ index }) => {
      if ((index + 1) % 100) return;
      const pace = ((performance.now() - since) / 100).toFixed(0);
      rows[`after step ${index + 1}`] = { ...gauges(), ...(await pageGauges()), 'ms a step': pace };
      since = performance.now();
    };
    const model = modelOf(() => (++calls < 500 ? { command: 'click', target: 'Add' } : FINISH));
    await using agent = createAgent({ page, model, hooks: { afterStep }, limits: { maxSteps: 500 } });
    const run = await agent.run('Add orders', { url: `${url}orders` });
    if (run.status !== 'succeeded') throw new Error(run.message);
    if ((await page.textContent('#out')) !== '599 orders so far') throw new Error('Not every click was counted.');
    console.log(`The record of the run is ${(JSON.stringify(run).length / 2 ** 20).toFixed(2)} MB of JSON.`);
    return rows;
  },

  async abort() {
    const WAITS = {
      'a silent model': () => new Promise(() => {}),
      'a request that hangs': () => ({ command: 'click', target: 'Hang' }),
      'a page that never loads': () => ({ command: 'navigate', url: `${url}hang` }),
      'slow typing': () => ({ command: 'type', target: 'Note', text: 'a long note '.repeat(5) }),
      'an endless script': () => ({ command: 'script', code: 'for (;;);' }),
      'a frozen page': () => {
        page.evaluate('for (const end = Date.now() + 2000; Date.now() < end; );');
        return { command: 'click', target: 'Add' };
      },
    };
    const rows = {};
    for (const [name, next] of Object.entries(WAITS)) {
      const times = [];
      for (let sample = 0; sample < 3; sample++) {
        await page.goto(url);
        await using agent = createAgent({
          page,
          model: modelOf(next),
          ...(name === 'slow typing' && { input: 'human' }),
        });
        const stop = new AbortController();
        const running = agent.run('Wait', {
          signal: stop.signal,
          strategy: name.includes('script') ? 'script' : 'step',
        });
        await new Promise((resolve) => setTimeout(resolve, 800));
        stop.abort();
        times.push(await timed(() => running));
        if ((await running).error?.kind !== 'aborted') throw new Error(`${name}: ${(await running).message}`);
      }
      rows[name] = { 'slowest of 3, ms': Math.max(...times).toFixed(0) };
    }
    return rows;
  },

  async size() {
    const SHAPES = {
      'table rows': [
        1_000,
        (n) => `<table>${'<tr><td><input type=checkbox><td><a href="/a">Order</a><td><button>Edit</button>'.repeat(n)}`,
      ],
      'characters of text': [200_000, (n) => `<p>${'some words '.repeat(n / 11)}`],
      'levels of nesting': [35, (n) => `${'<div><button>Go</button> text'.repeat(n)}${'</div>'.repeat(n)}`.repeat(10)],
      frames: [5, (n) => '<iframe height="20" srcdoc="<button>Go</button>"></iframe>'.repeat(n)],
    };
    const rows = {};
    for (const [name, [size, html]] of Object.entries(SHAPES)) {
      const costs = [];
      for (const n of [size, size * 10]) {
        await page.goto(url);
        await page.setContent(html(n));
        const before = heapMb();
        await using perception = new Perception(page);
        const times = [];
        const kept = [];
        while (times.length < 5)
          times.push(await timed(async () => (kept[0] = await perception.observe({ maxTokens: Infinity }))));
        costs.push({ ms: times.sort((a, b) => a - b)[2], mb: heapMb() - before, kept: kept.length });
      }
      const [small, large] = costs;
      rows[`${size} → ${size * 10} ${name}`] = {
        ms: `${small.ms.toFixed(0)} → ${large.ms.toFixed(0)}`,
        'times the time': (large.ms / small.ms).toFixed(1),
        'heap MB': `${small.mb.toFixed(2)} → ${large.mb.toFixed(2)}`,
      };
    }
    return rows;
  },
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS))
  console.table(await SECTIONS[name]());
await browser.close();
server.closeAllConnections();
server.close();
