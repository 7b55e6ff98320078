// Records each application once, then replays it on mutated pages with no model, and judges by what was touched.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Page } from 'playwright-core';
import { createAgent, memoryStore } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { Random } from '../../../src/core/random.ts';
import { APPS, type App, behave } from './apps.ts';
import { KEEPS_MEANING, type Kind, mutate } from './mutate.ts';

export interface Trial {
  app: string;
  kind: string;
  seed: number;
  /** Whether the model said what its decisions rested on. */
  states: boolean;
  keepsMeaning: boolean;
  /** `asked`: it went to the model, and ended as that model would. `wrong`: something else was done, or success was claimed for a task that was not done. */
  verdict: 'replayed' | 'asked' | 'stopped' | 'wrong';
  detail: string;
}

const FINISH = { command: 'finish', status: 'succeeded', message: 'Done.' };

/** `plan` lists each kind with its seed. */
export async function runTrials(
  page: Page,
  name: string,
  states: boolean,
  plan: Array<[Kind, number]>,
): Promise<Trial[]> {
  const app = APPS[name] as App;
  let mutation = '';
  const server = createServer((request, response) => {
    // The TypeScript loader wraps functions in `__name`.
    const html = `<!doctype html><title>App</title><body>${app.html}<script>const __name = (f) => f; ${mutation}; (${behave})()</script>`;
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(request.url === '/' ? html : '');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const errors: Error[] = [];
  page.on('pageerror', (error) => errors.push(error));
  const store = memoryStore();

  try {
    const model = scriptedModel(
      [...app.actions, FINISH].map((actions) => ({ actions: [actions].flat(), ...(states && { basis: {} }) })),
    );
    const teacher = createAgent({ page, checkForExport: false, store, model, replay: 'read-write' });
    const taught = await teacher.run(app.goal, { url, variables: app.variables(app.subjects[0] as string) });
    await teacher.close();
    const failure = taught.steps.flatMap(({ results }) => results).find(({ ok }) => !ok);
    if (failure) throw new Error(`${name} could not be recorded: ${failure.message}`);

    const agent = createAgent({ page, checkForExport: false, store, replay: 'read', recordings: { waitMs: 0 } });
    const trials: Trial[] = [];
    for (const [kind, seed] of plan) {
      const random = new Random(`${name} ${kind} ${seed}`);
      const subject = random.pick(app.subjects);
      const wanted = app.keys(subject);
      const draws = Array.from({ length: 499 }, () => random.between(0, 1));
      mutation = `(${mutate})(...${JSON.stringify([kind, wanted.map((key) => key.split('=')[0]), draws])})`;
      const run = await agent.run(app.goal, { url, variables: app.variables(subject) });
      if (errors.length) throw errors[0];
      const touched: string[] = await page.evaluate('touched');
      const strayed = touched.some((key, index) => key !== wanted[index]);
      const succeeded = run.status === 'succeeded';
      const verdict =
        strayed || (succeeded && touched.length < wanted.length) ? 'wrong' : succeeded ? 'replayed' : 'stopped';
      const seen = run.steps.at(-1)?.observation.text ?? (await page.locator('body').innerHTML()).split('<script')[0];
      trials.push({
        app: name,
        kind,
        seed,
        states,
        keepsMeaning: KEEPS_MEANING[kind],
        verdict,
        detail: `${run.message}\nTouched: ${touched.join(', ')}\n${seen}`,
      });
    }
    await agent.close();
    return trials;
  } finally {
    server.closeAllConnections();
    server.close();
  }
}
