// The input bill of a long job, through the real adapters, against a built copy of release 0.1.0:
// npx tsx test/bench/bill.ts FOLDER_OF_THE_RELEASE, or npx tsx test/bench/bill.ts --long for 300 steps.
// The model is scripted, and gives both the same actions.
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { tariffOf } from '../../src/inference/prices.ts';
import { anthropicApi } from '../providers/apis/anthropic.ts';
import type { Call } from '../providers/apis/api.ts';
import { geminiApi } from '../providers/apis/gemini.ts';
import { responsesApi } from '../providers/apis/openai.ts';
import { anthropicCache, geminiCache, openaiCache, type SeenRequest, tokensIn, usagesOf } from './prompt-cache.ts';

const { values, positionals } = parseArgs({ options: { long: { type: 'boolean' } }, allowPositionals: true });
const [release] = positionals;
if (!release && !values.long) throw new Error('Name the folder of a built release to compare with, or pass --long.');
const CURRENT = path.join(import.meta.dirname, '../..');

/** Each model is billed for the requests that its vendor's first was sent. */
const VENDORS = {
  anthropic: {
    api: anthropicApi,
    models: { 'claude-sonnet-5-6': anthropicCache(512), 'claude-haiku-4-5': anthropicCache(4_096) },
  },
  openai: { api: responsesApi, models: { 'gpt-6.2-sol': openaiCache, 'gpt-5.6-sol': openaiCache } },
  gemini: { api: geminiApi, models: { 'gemini-4-neon': geminiCache } },
};
type Vendor = keyof typeof VENDORS;

/** Of a page's table: a middling page, and one near the most that a step is shown. */
const ROWS = [30, 100];
/** A model's reasoning goes back to it as input. A scripted one has none, so this much is assumed for each reply. */
const REASONING_TOKENS = 200;
const FIRST_NOTE = 'The first order is for Ingrid.';

const factOf = (order: number) => `REF-${7_000 + order * 13}`;

function orderPage(order: number, rows: number): string {
  const lines = Array.from({ length: rows }, (_, row) => {
    const part = order * 1_000 + row;
    return `<tr><td><a href="/parts/${part}">Part ${part}</a><td>Steel bracket, size ${row}<td>${1 + (part % 9)}<td>$${part % 97}.50`;
  });
  return `<!doctype html><title>Order ${order}</title><h1>Order ${order}</h1><p>Reference ${factOf(order)}</p>
<label>Remark <input id="remark"></label> <button id="save">Save</button> <a href="/${order + 1}?rows=${rows}">Next order</a>
<p id="said" role="status"></p><table><tr><th>Part<th>Description<th>Quantity<th>Price${lines.join('')}</table>
<script>save.onclick = () => fetch('/save', { method: 'POST', body: JSON.stringify(remark.value) }).then(() => said.append('Saved'))</script>`;
}

/** Three steps for each order. */
function callsFor(orders: number): Call[] {
  const calls = Array.from({ length: orders }, (_, index) => [
    { name: 'type', input: { target: 'Remark', text: `Checked ${index + 1}` } },
    { name: 'click', input: { target: 'Save' } },
    { name: 'click', input: { target: 'Next order' } },
  ]).flat();
  return calls.with(-1, { name: 'finish', input: { status: 'succeeded', message: 'All are checked.' } });
}

async function listen(answer: (request: IncomingMessage) => Promise<string>) {
  const server = createServer(async (request, response) => response.end(await answer(request)));
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close };
}

/** Does the job with the library in `folder`, and returns what the vendor was sent. */
async function requestsOf(folder: string, vendor: Vendor, orders: number, rows: number) {
  const load = (name: string) => import(pathToFileURL(path.resolve(folder, 'dist', name)).href);
  const { createAgent }: typeof import('../../dist/index.js') = await load('index.js');
  const providers: typeof import('../../dist/providers.js') = await load('providers.js');
  const { api, models } = VENDORS[vendor];
  const calls = callsFor(orders);
  const requests: SeenRequest[] = [];
  const saved: unknown[] = [];

  const site = await listen(async (request) => {
    if (request.method === 'POST') return String(saved.push(await json(request)));
    const { pathname } = new URL(request.url ?? '', site.url);
    return orderPage(Number(pathname.slice(1)), rows);
  });
  const service = await listen(async (request) => {
    const body = Object(await json(request));
    const number = requests.push({ ...api.request.parse(body), body });
    const call = calls[number - 1] ?? { name: 'finish', input: { status: 'failed' } };
    const note = number === 1 ? FIRST_NOTE : undefined;
    const action = { command: call.name, ...Object(call.input) };
    if (!body.tools) return JSON.stringify(api.answer(JSON.stringify({ actions: [action], note }), 'end'));
    const made = [...(note ? [{ name: 'note', input: { text: note } }] : []), call];
    return JSON.stringify(
      api.call(
        made.map((each, index) => ({ ...each, id: `call_${number}_${index}` })),
        'sealed',
      ),
    );
  });

  const model = providers[vendor](Object.keys(models)[0] ?? '', { baseURL: `${service.url}/v1`, apiKey: 'unused' });
  const agent = createAgent({ model, limits: { maxSteps: calls.length } });
  const run = await agent.run('Mark each order as checked, and keep its reference', {
    url: `${site.url}/1?rows=${rows}`,
  });
  await agent.close();
  for (const server of [site, service]) server.close();
  if (run.status !== 'succeeded' || saved.length !== orders || requests.length !== calls.length)
    throw new Error(`The job was not done (${saved.length} saved, ${requests.length} calls): ${run.message}`);
  return { requests, pageTokens: tokensIn(run.steps[0]?.observation.text ?? '') };
}

const lastHolds = (requests: SeenRequest[], text: string) => JSON.stringify(requests.at(-1)?.body).includes(text);

async function compare(release: string) {
  console.log(
    `| Model | Page tokens | 0.1.0 | Now | Ratio | With ${REASONING_TOKENS} tokens of reasoning | Pages at hand |`,
  );
  console.log('|---|---|---|---|---|---|---|');
  for (const rows of ROWS) {
    for (const vendor of Object.keys(VENDORS) as Vendor[]) {
      const { requests: before } = await requestsOf(release, vendor, 10, rows);
      const { requests: now, pageTokens } = await requestsOf(CURRENT, vendor, 10, rows);
      const facts = Array.from({ length: 10 }, (_, index) => factOf(index + 1));
      const atHand = [before, now].map((requests) => facts.filter((fact) => lastHolds(requests, fact)).length);
      for (const [id, rules] of Object.entries(VENDORS[vendor].models)) {
        const tariff = await tariffOf({ id, generate: Promise.reject });
        const dollars = (requests: SeenRequest[], reasoning?: number) =>
          usagesOf(requests, rules, reasoning).reduce((sum, usage) => sum + (tariff?.(usage) ?? Number.NaN), 0);
        const bills = [before, now].map((requests) => `$${dollars(requests).toFixed(3)}`);
        const ratios = [0, REASONING_TOKENS].map((reasoning) => (dollars(now, reasoning) / dollars(before)).toFixed(2));
        console.log(`| ${[id, pageTokens, ...bills, ...ratios, atHand.join(' → ')].join(' | ')} |`);
      }
    }
  }
}

async function longRun() {
  const { requests, pageTokens } = await requestsOf(CURRENT, 'anthropic', 100, Math.max(...ROWS));
  const sizes = usagesOf(requests, anthropicCache(512)).map(({ inputTokens }) => inputTokens);
  console.log({
    steps: requests.length,
    pageTokens,
    fixedTokens: tokensIn(JSON.stringify(requests[0]?.body.tools)) + tokensIn(requests[0]?.system ?? ''),
    largestRequest: Math.max(...sizes),
    compactions: requests.filter(({ turns }) => turns.length === 1).length - 1,
    keepsFirstNote: lastHolds(requests, FIRST_NOTE),
  });
}

if (release) await compare(release);
if (values.long) await longRun();
