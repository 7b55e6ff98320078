import { type Action, type AgentOptions, createAgent, type ModelRequest, type Observation, type Step } from 'tabwright';
import { onTestFinished } from 'vitest';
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
