// One 20-row job by steps, as a script and on replay. The model is scripted: its calls and tokens are those of a model
// that makes no mistake, and the times leave out the wait for one.
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { getEncoding } from 'js-tiktoken';
import { createAgent, type Model, memoryStore, Session } from '../../dist/index.js';
import { scriptedModel } from '../../dist/testing.js';

const SAMPLES = 5;
const GOAL = 'Approve every pending invoice';
const INVOICES = Array.from({ length: 20 }, (_, index) => `INV-${101 + index}`);
const FINISH = { command: 'finish', status: 'succeeded', message: 'All are approved.' };
const CODE = `const [{ rows }] = await tables();
for (const row of rows.filter((row) => row.Status === 'Pending'))
  await click({ target: { name: 'Approve', near: row.Invoice } });
return (await tables())[0].rows.filter((row) => row.Status === 'Pending').length + ' pending';`;

const PAGE = `<!doctype html><title>Invoices</title><table><tr><th>Invoice<th>Status<th>Action</tr>
${INVOICES.map((id) => `<tr><td>${id}<td>Pending<td><button value=${id}>Approve</button></tr>`).join('')}</table>
<script>for (const button of document.querySelectorAll('button')) button.onclick = async () => {
  await fetch('/approve', { method: 'POST', body: button.value });
  button.closest('tr').cells[1].textContent = 'Approved';
  button.remove();
}</script>`;

let approved: string[] = [];
const server = createServer(async (request, response) => {
  if (request.method === 'POST') approved.push(await text(request));
  response.writeHead(200, { 'content-type': 'text/html' }).end(request.url === '/' ? PAGE : '');
});
await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;

const encoding = getEncoding('o200k_base');
const tokensIn = (texts: string[]) => texts.reduce((sum, each) => sum + encoding.encode(each).length, 0);
const clicksFor = (prompt: string) =>
  [...prompt.matchAll(/\[(e\d+)(?: new)? button "Approve"/g)].map(([, target]) => ({ command: 'click', target }));

type Replies = Parameters<typeof scriptedModel>[0];
const stepping =
  (perCall: number): Replies =>
  ({ text: prompt }) =>
    clicksFor(prompt).length ? clicksFor(prompt).slice(0, perCall) : FINISH;
const scripting: Replies = [{ command: 'script', code: CODE }, FINISH];

const session = await Session.launch();

async function once(replies: Replies, strategy: 'step' | 'script', options = {}) {
  approved = [];
  const scripted = scriptedModel(replies);
  const answers: string[] = [];
  const model: Model = {
    id: scripted.id,
    async generate(request) {
      const reply = await scripted.generate(request);
      answers.push(reply.text);
      return reply;
    },
  };
  const agent = createAgent({ model, page: session, ...options });
  const run = await agent.run(GOAL, { url, strategy });
  await agent.close();
  if (run.status !== 'succeeded' || String(approved) !== String(INVOICES))
    throw new Error(`The job was not done (${approved.length} approvals): ${run.message}`);
  const input = tokensIn(scripted.requests.flatMap((request) => [request.system, request.text]));
  return { calls: scripted.requests.length, input, output: tokensIn(answers), ms: run.durationMs };
}

const WAYS = {
  'Steps, one action a call': () => once(stepping(1), 'step'),
  'Steps, all actions in one call': () => once(stepping(INVOICES.length), 'step'),
  Script: () => once(scripting, 'script'),
  'Replay of the script': async () => {
    const recording = { store: memoryStore(), replay: 'read-write' };
    await once(scripting, 'script', recording);
    return once(scripting, 'script', recording);
  },
};

try {
  console.log(`| 20 rows, scripted model | Model calls | Input tokens | Output tokens | Median of ${SAMPLES} |`);
  console.log('|---|---|---|---|---|');
  for (const [name, way] of Object.entries(WAYS)) {
    const samples = [];
    while (samples.length < SAMPLES) samples.push(await way());
    const { calls, input, output, ms } = samples.toSorted((a, b) => a.ms - b.ms)[SAMPLES >> 1] ?? {};
    console.log(`| ${name} | ${calls} | ${input} | ${output} | ${ms} ms |`);
  }
} finally {
  await session.close();
  server.close();
}
