// Each fault strikes in each phase of a run's second step. An unhandled rejection fails the whole file.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { chromium } from 'playwright-core';
import { type AgentOptions, createAgent, memoryStore } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { executablePath, newPage, OFFLINE_ARGS, sharedBrowser } from '../support/browser.ts';
import { serve } from '../support/server.ts';

const PHASES = ['observing', 'deciding', 'acting'];
const FINISH = { command: 'finish', status: 'succeeded', message: 'Done' };
const never = () => new Promise<never>(() => {});

type Fault = { options: AgentOptions; strike(agent): unknown };

/** `strike` is awaited before the observation, inside the model call, or while the server holds the click's request. */
async function runWith(phase: string, { options, strike }: Fault, signal?: AbortSignal) {
  let struck = false;
  const at = async (now) => {
    if (now !== phase || struck) return;
    struck = true;
    await strike(agent);
  };
  const site = await serve({
    '/': `<input aria-label="Note"><button onclick="fetch('/send', { method: 'POST' })">Send</button>`,
    '/send': () => at('acting').then(() => 'ok'),
  });
  const model = scriptedModel(async () => {
    if (model.requests.length === 1) return { command: 'type', target: 'Note', text: 'Hello' };
    await at('deciding');
    return model.requests.length === 2 ? { command: 'click', target: 'Send' } : { command: 'find', text: 'Send' };
  });
  const agent = createAgent({ model, hooks: { afterStep: () => at('observing') }, ...options });
  const run = await agent.run('Send a note', { url: site.url, signal });
  await agent.close();
  expect(struck).toBe(true);
  expect(run.steps[0].results[0].message).toContain('Hello');
  expect(JSON.parse(JSON.stringify(run))).toEqual(run);
  const sent = site.requests.filter(({ url }) => url === '/send').length;
  expect(sent).toBeLessThanOrEqual(1);
  if (sent) expect(run.submitted).not.toBe('no');
  return run;
}

async function browserServer() {
  const server = await chromium.launchServer({ executablePath, args: OFFLINE_ARGS, host: '127.0.0.1' });
  onTestFinished(() => server.kill());
  return server;
}

const BROWSER_FAULTS: Record<string, () => Promise<Fault>> = {
  async 'the browser is killed'() {
    const server = await browserServer();
    return { options: { browser: server.wsEndpoint() }, strike: () => server.kill() };
  },
  async 'the connection drops'() {
    const endpoint = new URL((await browserServer()).wsEndpoint());
    const { port } = endpoint;
    const sockets = [];
    const relay = createServer((near) => {
      const far = connect(Number(port), '127.0.0.1');
      sockets.push(near, far);
      near
        .on('error', () => {})
        .pipe(far.on('error', () => {}))
        .pipe(near);
    });
    await once(relay.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void relay.close());
    endpoint.port = relay.address().port;
    return { options: { browser: endpoint.href }, strike: () => sockets.map((socket) => socket.destroy()) };
  },
  async 'the tab crashes'() {
    const page = await newPage();
    const cdp = await page.context().newCDPSession(page);
    const strike = () => {
      cdp.send('Page.crash').catch(() => {});
      return page.waitForEvent('crash');
    };
    return { options: { page }, strike };
  },
};

describe.each(PHASES)('while %s', (phase) => {
  test.each(Object.keys(BROWSER_FAULTS))('%s', async (name) => {
    const run = await runWith(phase, await BROWSER_FAULTS[name]());
    expect(run).toMatchObject({ status: 'failed', error: { kind: 'browser' } });
    expect(run.message).toMatch(/closed|crashed/);
  });

  test('the tab freezes', async () => {
    const page = await newPage();
    const strike = async () => {
      const frozen = page.waitForEvent('console');
      page.evaluate('console.log(); console.log("frozen"); for (;;);').catch(() => {});
      await frozen;
    };
    const run = await runWith(phase, { options: { page, limits: { timeoutMs: 3_000 } }, strike });
    expect(run).toMatchObject({ status: 'stopped', error: { kind: 'limit' } });
  });

  test('the caller aborts, and whatever was awaited never answers', async () => {
    const stop = new AbortController();
    const strike = () => {
      stop.abort();
      return never();
    };
    const run = await runWith(phase, { options: { page: await newPage() }, strike }, stop.signal);
    expect(run).toMatchObject({ status: 'stopped', error: { kind: 'aborted' } });
  });

  test('the disk fills', async () => {
    const inner = memoryStore();
    let full = false;
    const set = (...args) =>
      full
        ? Promise.reject(Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' }))
        : inner.set(...args);
    const store = new Proxy(inner, { get: (target, name) => (name === 'set' ? set : target[name]?.bind?.(target)) });
    const run = await runWith(phase, { options: { page: await newPage(), store }, strike: () => (full = true) });
    expect(run).toMatchObject({ status: 'failed', error: { kind: 'store' } });
    expect(run.message).toContain('no space left');
  });
});

test('a silent model holds a run only until its time is up', async () => {
  const run = await runWith('deciding', {
    options: { page: await newPage(), limits: { timeoutMs: 3_000 } },
    strike: never,
  });
  expect(run).toMatchObject({ status: 'stopped', error: { kind: 'limit' } });
});

test.each([
  ['prose', 'I would rather talk about the weather.'],
  ['an unknown command', '{"actions":[{"command":"fly"}]}'],
  ['a megabyte of brackets', '[{'.repeat(500_000)],
  ['no text at all', { text: null }],
])('a model that keeps answering with %s ends the run, and nothing is done', async (_, reply) => {
  const site = await serve({ '/': '<button onclick="this.remove()">Go</button>' });
  await using agent = createAgent({ page: await newPage(), model: scriptedModel(() => reply) });
  const run = await agent.run('Go', { url: site.url });
  expect(run).toMatchObject({ status: 'failed', error: { kind: 'model' }, steps: [], submitted: 'no' });
  expect(run.message).toMatch(/^scripted (gave no valid reply|must resolve)/);
  expect(await agent.page.locator('button').count()).toBe(1);
});

describe.each([
  ['throws', () => Promise.reject(new Error('Careless')), 'failed', 'Careless'],
  ['never answers', never, 'stopped', 'Aborted'],
])("a caller's code that %s ends the run with its record", (_, fault, status, cause) => {
  const PLACES: Record<string, (call) => AgentOptions> = {
    perception: (observe) => ({ perception: { observe } }),
    planner: (decide) => ({ planner: { decide }, model: undefined }),
    beforeStep: (beforeStep) => ({ hooks: { beforeStep } }),
    confirm: (confirm) => ({ policy: { confirm } }),
    onFailure: (onFailure) => ({ hooks: { onFailure } }),
    afterStep: (afterStep) => ({ hooks: { afterStep } }),
  };

  test.each(Object.keys(PLACES))('in %s', async (place) => {
    const site = await serve({ '/': '<button>Go</button>' });
    const stop = new AbortController();
    const call = () => {
      if (fault === never) setImmediate(() => stop.abort());
      return fault();
    };
    const actions = [
      { command: 'click', target: 'Go' },
      { command: 'click', target: 'Nowhere' },
    ];
    const model = scriptedModel([actions, FINISH]);
    await using agent = createAgent({ page: await newPage(), model, ...PLACES[place](call) });
    const run = await agent.run('Go', { url: site.url, signal: stop.signal });
    expect(run).toMatchObject({ status, message: expect.stringContaining(cause) });
  });
});

test('a question that could not be asked fails as an action, and the run goes on', async () => {
  const diagnosis = '{"kind":"unknown","confidence":0}';
  const model = scriptedModel([{ command: 'ask_user', question: 'Which?' }, diagnosis, FINISH]);
  await using agent = createAgent({ page: await newPage(), model, askUser: () => Promise.reject(new Error('Away')) });
  const run = await agent.run('Ask');
  expect(run.steps[0].results).toMatchObject([{ ok: false, message: expect.stringContaining('Away') }]);
  expect(run.status).toBe('succeeded');
});

test('a listener that throws at every event disturbs nothing', async () => {
  const site = await serve({ '/': '<button onclick="this.remove()">Go</button>' });
  await using agent = createAgent({
    page: await newPage(),
    model: scriptedModel([{ command: 'click', target: 'Go' }, FINISH]),
  });
  const warned = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  onTestFinished(() => warned.mockRestore());
  for (const name of ['run:start', 'observation', 'model', 'decision', 'action', 'step', 'run:end'])
    agent.on(name, () => Promise.reject(new Error('Careless')));
  expect((await agent.run('Go', { url: site.url })).status).toBe('succeeded');
  expect(await agent.page.locator('button').count()).toBe(0);
  expect(warned.mock.calls[0][0]).toContain('listener threw: Careless');
});

test('twenty agents at once do not disturb each other', { timeout: 120_000 }, async () => {
  const site = await serve({
    '/': `<form method="post" action="/sign" onsubmit="document.cookie = 'who=' + who.value"><input name="who" aria-label="Name"></form>`,
    '/sign': ({ body, headers }) => `Form ${body}, cookie ${headers.cookie}`,
  });
  const browser = await sharedBrowser();
  const names = Array.from({ length: 20 }, (_, n) => `agent${n}`);
  const runs = await Promise.all(
    names.map(async (name) => {
      const model = scriptedModel([
        { command: 'type', target: 'Name', text: '{{name}}', submit: true },
        ({ text }) => ({ ...FINISH, message: /Form .*/.exec(text)?.[0] ?? text }),
      ]);
      await using agent = createAgent({ model, browser });
      return await agent.run('Sign as {{name}}', { url: site.url, variables: { name } });
    }),
  );
  expect(runs.map(({ message }) => message)).toEqual(names.map((name) => `Form who=${name}, cookie who=${name}`));
  expect(browser.contexts()).toEqual([]);
});
