import {
  type Action,
  type AgentEvent,
  type AgentOptions,
  type Basis,
  createAgent,
  memoryStore,
  type RunOptions,
} from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { onTestFinished } from 'vitest';
import { newPage } from '../support/browser.ts';
import { type Route, serve } from '../support/server.ts';

export const FINISH = { command: 'finish', status: 'succeeded', message: 'Done.' };

export const click = (name: string, near?: string) => ({ command: 'click', target: { name, near } });
export const type = (target: string, text: string) => ({ command: 'type', target, text });

/** A reply that says what it rested on. */
export const restingOn = (basis: Basis, ...actions: Action[]) => ({ actions, basis });

/** `send` tells the server what was done, with the page's fields, and then says so on the page. */
const SEND = `<script>
async function send(what, said = 'Saved') {
  const fields = [...document.querySelectorAll('input,select')].map((field) => field.type === 'checkbox' ? field.checked : field.value);
  const response = await fetch('/do', { method: 'POST', body: [what, ...fields].join(' ') });
  document.querySelector('#said').textContent = response.ok ? said : 'Something went wrong';
}
</script><p id="said"></p>`;

/** A table with a Remove button in each row. */
export function table(...rows: Array<string | string[]>) {
  const row = (cells: string[]) =>
    `<tr>${cells.map((cell) => `<td>${cell}</td>`).join('')}<td><button onclick="send('remove ${cells[0]}').then(() => this.closest('tr').remove())">Remove</button></td></tr>`;
  return `<h1>Trees</h1><table>${rows.map((cells) => row([cells].flat())).join('')}</table>`;
}

/** A site whose one page can be changed between runs, and a store that those runs share. */
export async function workshop(html: string, routes: Record<string, Route> = {}) {
  const app = { html, broken: false, done: [] as string[] };
  const site = await serve({
    '/': () => `<!doctype html>${app.html}${SEND}`,
    '/do': ({ body }, response) => {
      if (!app.broken) app.done.push(body);
      response.writeHead(app.broken ? 500 : 204).end();
    },
    ...routes,
  });
  const page = await newPage();
  const store = memoryStore();
  const url = `${site.url}/`;

  /** Runs a goal with a new agent, which has a model only if it is given replies. `done` is what the server was told. */
  async function run(goal: string, replies?: unknown[], options: RunOptions & { agent?: AgentOptions } = {}) {
    const { agent: own, ...rest } = options;
    const model = replies && scriptedModel(replies as never);
    const agent = createAgent({
      page,
      store,
      replay: 'read-write',
      model,
      ...own,
      recordings: { waitMs: 100, ...own?.recordings },
    });
    onTestFinished(() => agent.close());
    const events: Array<AgentEvent<'replay'>> = [];
    agent.on('replay', (event) => events.push(event));
    app.done = [];
    const result = await agent.run(goal, { url, ...rest });
    await agent.close();
    return { ...result, done: app.done, model, events, outcomes: events.map(({ outcome }) => outcome) };
  }
  return { app, site, page, store, url, run };
}
