// Each contender does the same things in a browser of its own.
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { findBrowser } from '../../src/browser/find-browser.ts';
import { OFFLINE } from './pages.ts';

const executablePath = findBrowser(undefined, chromium.executablePath());
const viewport = { width: 1280, height: 720 };
const FIELDS = Array.from({ length: 10 }, (_, n) => n);
const lastMatch = (text: string, pattern: string) => [...text.matchAll(new RegExp(pattern, 'g'))].at(-1)?.[1];

export async function onPlaywright() {
  const browser = await chromium.launch({ executablePath, args: [OFFLINE] });
  const page = await browser.newPage({ viewport });
  page.setDefaultTimeout(120_000);
  return { page, open: (url) => page.goto(url), evaluate: (code) => page.evaluate(code), close: () => browser.close() };
}

export async function tabwright() {
  const { Executor, Perception } = await import('../../dist/index.js');
  const base = await onPlaywright();
  const perception = new Perception(base.page);
  const executor = new Executor(base.page);
  let seen: Awaited<ReturnType<typeof perception.observe>>;
  const observe = async (options?) => {
    seen = await perception.observe(options);
    return seen.text;
  };
  const idOf = (name) => seen.elements.find((each) => each.name === name).id;
  const perform = async (action, options?) => {
    const result = await executor.execute(action, options);
    if (!result.ok) throw new Error(result.message);
  };
  return {
    ...base,
    observe,
    elements: () => seen.elements,
    click: () => perform({ command: 'click', target: idOf('Add one') }).then(() => observe()),
    async fill(text, { asBatch }) {
      const batch = FIELDS.map((n) => ({ command: 'type', target: idOf(`Field ${n}`), text }));
      for (const action of batch) await perform(action, asBatch ? { batch } : {});
    },
  };
}

export async function playwright() {
  const base = await onPlaywright();
  const observe = () => base.page.ariaSnapshot({ mode: 'ai' });
  return {
    ...base,
    observe,
    click: () => base.page.locator('#go').click().then(observe),
    async fill(text) {
      for (const n of FIELDS) await base.page.locator(`#f${n}`).fill(text);
    },
  };
}

export async function playwrightMcp(flags: string[]) {
  const { Client } = await import('@modelcontextprotocol/client');
  const { StdioClientTransport } = await import('@modelcontextprotocol/client/stdio');
  const cwd = mkdtempSync(path.join(tmpdir(), 'tabwright-bench-'));
  const config = {
    browser: { launchOptions: { args: [OFFLINE], chromiumSandbox: false }, contextOptions: { viewport } },
  };
  writeFileSync(path.join(cwd, 'config.json'), JSON.stringify(config));
  const cli = path.join(import.meta.dirname, 'node_modules/@playwright/mcp/cli.js');
  const args = [
    cli,
    '--headless',
    '--isolated',
    '--executable-path',
    executablePath,
    '--config',
    'config.json',
    ...flags,
  ];
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd }));

  let seen = '';
  async function call(name, fields = {}) {
    const { content, isError } = await client.callTool({ name, arguments: fields }, { timeout: 45_000 });
    const text = content.map((part) => part.text).join('\n');
    if (isError) throw new Error(text);
    // Action tools write their snapshot to a file and link to it.
    const file = /\[Snapshot\]\((.+?)\)/.exec(text)?.[1];
    return file ? readFileSync(path.resolve(cwd, file), 'utf8') : text;
  }
  const refOf = (name) => new RegExp(`"${name}".*?\\[ref=(\\w+)\\]`).exec(seen)[1];
  return {
    open: (url) => call('browser_navigate', { url }),
    evaluate: (code) => call('browser_evaluate', { function: `() => eval(${JSON.stringify(code)})` }),
    async observe() {
      seen = await call('browser_snapshot');
      return seen;
    },
    click: () => call('browser_click', { target: refOf('Add one') }),
    fill: (value) =>
      call('browser_fill_form', {
        fields: FIELDS.map((n) => ({ name: `Field ${n}`, type: 'textbox', target: refOf(`Field ${n}`), value })),
      }),
    find: (snapshot, { role, name }) => lastMatch(snapshot, `${role} "${name}.*?\\[ref=(\\w+)\\]`),
    /** Resolves with the snapshot that the tool gives, if it gives one. */
    async perform(target, text) {
      const answer = await (text ? call('browser_type', { target, text }) : call('browser_click', { target }));
      return answer.includes('[ref=') ? answer : undefined;
    },
    close: () => client.close(),
  };
}

export async function stagehand() {
  // Node's own WebSocket drops the connection at 4 MiB, which a large page's snapshot passes.
  globalThis.WebSocket = (await import('ws')).WebSocket;
  const { localBrowser, Stagehand } = await import('@browserbasehq/stagehand');
  const browser = await localBrowser.launch({
    executablePath,
    headless: true,
    viewport,
    chromiumSandbox: false,
    args: [OFFLINE],
  });
  // With no `telemetry` option this version exports no traces.
  const agent = await Stagehand.create({
    browser,
    model: { generate: () => Promise.reject(new Error('no model is used')) },
  });
  const [page] = await browser.context.pages();
  let seen: Awaited<ReturnType<typeof page.snapshot>>;
  const observe = async () => {
    seen = await page.snapshot();
    return seen.formattedTree;
  };
  const act = (selector, method, ...values) => agent.act({ selector, method, arguments: values, description: method });
  return {
    open: (url) => page.goto(url, { timeout: 120_000 }),
    evaluate: (code) => page.evaluate(code),
    observe,
    click: () => act('#go', 'click').then(observe),
    async fill(text) {
      for (const n of FIELDS) await act(`#f${n}`, 'fill', text);
    },
    find: (snapshot, { role, name }) => lastMatch(snapshot, `\\[([\\d-]+)\\] ${role}: ${name}`),
    async perform(id, text) {
      const selector = `xpath=${seen.xpathMap[id]}`;
      // An action does not wait for the page to load.
      await page.waitForLoadState('load');
      const { data } = await (text ? act(selector, 'fill', text) : act(selector, 'click'));
      if (!data.success) throw new Error(data.message);
    },
    close: () => agent.close().then(() => browser.close()),
  };
}
