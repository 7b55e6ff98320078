import { type AgentEvent, type AgentOptions, createAgent, memoryStore } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { onTestFinished } from 'vitest';
import { newPage } from '../support/browser.ts';

export const FINISH = { command: 'finish', status: 'succeeded', message: 'Done.' };

export const script = (code: string) => ({ command: 'script', code });

/** An agent with a scripted model, on a page of its own. `remedies` gathers its recovery events. */
export async function scriptedAgent(replies: Parameters<typeof scriptedModel>[0], options: AgentOptions = {}) {
  const model = scriptedModel(replies);
  const { store = memoryStore() } = options;
  const agent = createAgent({ model, page: await newPage(), store, ...options });
  onTestFinished(() => agent.close());
  const recoveries: Array<AgentEvent<'recovery'>> = [];
  agent.on('recovery', (event) => recoveries.push(event));
  const remedies = () => recoveries.map(({ kind, remedy }) => `${kind} ${remedy}`);
  return { agent, model, store, recoveries, remedies };
}
