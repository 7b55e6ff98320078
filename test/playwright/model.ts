import type { Route } from '../support/server.ts';

export const finish = (status = 'succeeded') => ({
  actions: [{ command: 'finish', status, message: 'Done.' }],
  basis: {},
});
export const doing = (...actions: object[]) => ({ actions, basis: {} });

/** Anthropic's endpoint, for a scripted model. `choose` is given the system prompt and the messages, as text. */
export function anthropicRoute(choose: (messages: string, system: string) => object): Route {
  return ({ body }, response) => {
    const { messages, system } = JSON.parse(body);
    const textOf = (value: unknown): string =>
      typeof value === 'object' && value ? Object.values(value).map(textOf).join('\n') : String(value);
    const text = JSON.stringify(choose(textOf(messages), textOf(system)));
    const reply = { content: [{ type: 'text', text }], usage: { input_tokens: 1, output_tokens: 1 } };
    response.setHeader('content-type', 'application/json').end(JSON.stringify(reply));
  };
}

export const wantsScript = (system: string): boolean => system.includes('so that a test can repeat it');
