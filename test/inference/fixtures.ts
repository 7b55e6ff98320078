import {
  type Action,
  type AgentOptions,
  createAgent,
  type DecideContext,
  type Inference,
  type ModelRequest,
  type Observation,
  type Step,
} from 'tabwright';
import { onTestFinished } from 'vitest';
import type { PageLine } from '../../src/core/observation.ts';
import { renderPage } from '../../src/perception/render.ts';
import { newPage } from '../support/browser.ts';
import { type Route, serve } from '../support/server.ts';

export const observation: Observation = {
  url: 'https://shop.test/',
  title: 'Shop',
  text: 'Title: Shop\nURL: https://shop.test/\n\n[e1 button "Buy"]',
  elements: [{ id: 'e1', role: 'button', name: 'Buy' }],
};

export const finish = { command: 'finish', status: 'succeeded', message: 'Done' };
export const click = (target: Action['target']): Action => ({ command: 'click', target });

export function stepOf(
  action: Action,
  message: string,
  { ok = true, note }: { ok?: boolean; note?: string } = {},
): Step {
  return { observation, decision: { actions: [action], note }, results: [{ ok, message, pageChanged: ok }] };
}

export const imagesIn = (request?: ModelRequest) =>
  request?.messages.flatMap(({ content }) => content).filter((part) => part.type === 'image') ?? [];

/** An agent on a page of its own, and the address of a site that serves `routes`. */
export async function agentOn(
  routes: string | Record<string, Route>,
  options: AgentOptions,
  context?: Parameters<typeof newPage>[0],
) {
  const site = await serve(typeof routes === 'string' ? { '/': `<!doctype html>${routes}` } : routes);
  const page = await newPage(context);
  const agent = createAgent({ ...options, page });
  onTestFinished(() => agent.close());
  return { agent, page, site, url: `${site.url}/` };
}

/** A page of these lines, as `Perception` would give it. */
export function pageOf(url: string, lines: Array<string | PageLine>): Observation {
  const page = { url, title: '', lines: lines.map((line) => (typeof line === 'string' ? { cells: [[line]] } : line)) };
  return { ...page, text: renderPage(page), elements: [] };
}

/** A page of about a thousand tokens, with one fact of its own. */
export function longPage(number: number): Observation {
  const filler = Array.from({ length: 80 }, (_, line) => `Line ${line} says nothing of any interest to anybody.`);
  return pageOf(`https://shop.test/${number}`, [`The code of page ${number} is K${number}X.`, ...filler]);
}

/** The loop without a browser: every action works. The steps pass through JSON, as those of a resumed run have. */
export async function takeSteps(
  inference: Inference,
  pages: Observation[],
  { history = [], ...context }: Partial<DecideContext> = {},
): Promise<Step[]> {
  const steps = [...history];
  for (const observation of pages) {
    const decision = await inference.decide({ goal: 'Buy it', ...context, observation, history: [...steps] });
    const results = decision.actions.map(({ command }) => ({
      ok: true,
      message: `Did ${command}.`,
      pageChanged: true,
    }));
    steps.push(JSON.parse(JSON.stringify({ observation, decision, results })));
  }
  return steps;
}
