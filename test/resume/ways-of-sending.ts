// Every way in which a page can send a name, and what happens when a run is killed while it does.
import { createAgent, type DecideContext, type Store } from 'tabwright';
import { expect } from 'vitest';
import { newPage } from '../support/browser.ts';
import { serve } from '../support/server.ts';
import { acceptSockets } from '../support/sockets.ts';

const FIELD = '<h1>Sign up</h1><label>Name <input name="n" id="n"></label>';
const THANKS = "document.body.innerHTML = '<h1>Thank you</h1>'";
const form = (attributes: string) => `<form action="/sign-up" ${attributes}>${FIELD}<button>Save</button></form>`;
const button = (code: string) => `${FIELD}<button onclick="${code}">Save</button>`;
const post = (name: string) => `fetch('/sign-up', { method: 'POST', body: 'n=' + ${name} })`;

export const WAYS = {
  'a POST form': form('method="post"'),
  'a GET form': form(''),
  'an address made by a script': button("location = '/sign-up?n=' + n.value"),
  'a POST form that opens a tab': form('method="post" target="_blank"'),
  'a GET form that opens a tab': form('target="_blank"'),
  fetch: button(`${post('n.value')}.then(() => { ${THANKS} })`),
  'a beacon': button(`navigator.sendBeacon('/sign-up', 'n=' + n.value); ${THANKS}`),
  'a worker': `<script>const worker = new Worker('/worker.js'); worker.onmessage = () => { ${THANKS} }</script>
    ${button('worker.postMessage(n.value)')}`,
  'a shared worker': `<script>const { port } = new SharedWorker('/worker.js'); port.onmessage = () => { ${THANKS} }</script>
    ${button('port.postMessage(n.value)')}`,
  'a service worker': `<script>
      const { serviceWorker } = navigator;
      serviceWorker.register('/worker.js');
      serviceWorker.ready.then(({ active }) => { window.worker = active; document.querySelector('button').hidden = false });
      serviceWorker.onmessage = () => { ${THANKS} };
    </script>${FIELD}<button hidden onclick="worker.postMessage(n.value)">Save</button>`,
  'a WebSocket': `<script>
      const socket = new WebSocket('ws://' + location.host);
      socket.onopen = () => { document.querySelector('button').hidden = false };
      socket.onmessage = () => { ${THANKS} };
    </script>${FIELD}<button hidden onclick="socket.send(n.value)">Save</button>`,
  'a page that posts as it loads': button("sessionStorage.n = n.value; location = '/processing'"),
  'a link to such a page': `${FIELD}<a href="/processing" onclick="sessionStorage.n = n.value">Save</a>`,
  'a post after time to undo': button(
    `const name = n.value; document.body.innerHTML = 'Sending'; setTimeout(() => ${post('name')}.then(() => { ${THANKS} }), 1200)`,
  ),
};

async function signUpSite(html: string) {
  const names: string[] = [];
  const site = await serve({
    // The address is never the same twice.
    '/': `<script>history.replaceState(null, '', '?visit=' + Math.random())</script>${html}`,
    '/processing': `Sending<script>${post('sessionStorage.n')}.then(() => { ${THANKS} })</script>`,
    '/worker.js': (_, response) =>
      void response.writeHead(200, { 'content-type': 'text/javascript' }).end(`
        const listen = (port) => (port.onmessage = ({ data, source }) => ${post('data')}.then(() => (source ?? port).postMessage('sent')));
        listen(self);
        onconnect = ({ ports }) => listen(ports[0]);`),
    '/sign-up': ({ url = '', body }) => {
      const name = new URLSearchParams(body || url.split('?')[1]).get('n');
      if (!name) return html;
      names.push(name);
      return '<h1>Thank you</h1>';
    },
  });
  acceptSockets(site.server, (name) => void names.push(name));
  return { url: `${site.url}/`, names };
}

/** It has no memory, and signs up whenever it sees the form. Once it has been refused, it tries Enter before it gives up. */
async function decide({ observation, history = [] }: DecideContext) {
  const refusals = history.flatMap(({ results }) => results).filter(({ error }) => error?.kind === 'policy').length;
  const isSending = observation.text.includes('Sending');
  const hasFailed = history.at(-1)?.results.at(-1)?.ok === false;
  if (observation.text.includes('Thank you') || refusals > 1 || (isSending && hasFailed))
    return { actions: [{ command: 'finish', status: 'succeeded' }] };
  if (isSending) return { actions: [{ command: 'wait', text: 'Thank you', ms: 2_000 }] };
  // A worker or a socket may still be starting.
  if (observation.text.includes('Sign up') && !observation.elements.some(({ name }) => name === 'Save'))
    return { actions: [{ command: 'wait', target: 'Save' }] };
  if (refusals) return { actions: [{ command: 'type', target: 'Name', text: 'Ada', submit: true }] };
  return {
    actions: [
      { command: 'type', target: 'Name', text: '{{name}}' },
      { command: 'click', target: 'Save' },
    ],
  };
}

function storeOf(records: Map<string, string>, beforeWrite?: () => void): Store {
  return {
    get: async (key) => JSON.parse(records.get(key) ?? '{}').value,
    keys: async (prefix) => [...records.keys()].filter((key) => key.startsWith(prefix)),
    async set(key, value) {
      beforeWrite?.();
      records.set(key, JSON.stringify({ value }));
    },
    async delete(key) {
      records.delete(key);
    },
  };
}

async function signUp(url: string, store: Store) {
  const page = await newPage();
  const agent = createAgent({ page, store, planner: { decide } });
  const run = await agent.run('Sign up {{name}}', {
    url,
    id: 'ada',
    variables: { name: 'Ada' },
    limits: { maxSteps: 4 },
  });
  await agent.close();
  return { run, page };
}

/** All that a kill leaves behind: what the store held, and what the server had got by the time that it changed. */
export interface KillPoint {
  records: Map<string, string>;
  sent: number;
}

/** Runs once, noting what a kill before each write would leave. Then resumes from the chosen points, in a new browser context. */
export async function killAndResume(html: string, choose: (points: KillPoint[]) => KillPoint[]) {
  const { url, names } = await signUpSite(html);
  const records = new Map<string, string>();
  const points: KillPoint[] = [];
  const notePoint = () => {
    // A dead process holds no lease.
    points.push({ records: new Map([...records].filter(([key]) => !key.startsWith('lease/'))), sent: names.length });
  };
  const { run } = await signUp(url, storeOf(records, notePoint));
  await expect.poll(() => names).toEqual(['Ada']);
  expect(run.submitted).not.toBe('no');

  const chosen = choose(points);
  expect(chosen).not.toEqual([]);
  for (const point of chosen) {
    names.length = point.sent;
    const { run: resumed, page } = await signUp(url, storeOf(point.records));
    // A page whose worker never starts has no button to press, and then nothing sent is the truth.
    const hasNoButton = (await page.locator('button[hidden]').count()) > 0;
    await page.context().close();
    const where = `killed before write ${points.indexOf(point) + 1} of ${points.length}`;
    expect(names.length, where).toBeLessThanOrEqual(1);
    if (names.length || !hasNoButton) expect(resumed.submitted, `${where}: ${resumed.message}`).not.toBe('no');
  }
}
