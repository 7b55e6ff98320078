import { type Action, type AgentOptions, createAgent, type DecideContext } from 'tabwright';
import { onTestFinished } from 'vitest';
import { sharedBrowser } from '../support/browser.ts';
import { type Route, serve } from '../support/server.ts';

export const FINISH = { command: 'finish', status: 'succeeded', message: 'Done.' };
export const NAME = { command: 'type', target: 'Name', text: 'Ada' };
export const PAY = { command: 'click', target: 'Pay' };

/** A checkout that needs the cookie that `/` gives. Like many sites, it shows its form again if it is asked with GET. */
export async function shop(routes: Record<string, Route> = {}) {
  const state = {
    price: '$20',
    account: 'shop',
    action: '/checkout',
    button: 'Pay',
    onOrder: (): unknown => undefined,
  };
  const orders: Array<Record<string, string>> = [];
  const site = await serve({
    '/': (_, response) =>
      void response.writeHead(302, { location: '/checkout', 'set-cookie': 'visit=1; HttpOnly' }).end(),
    '/checkout': async ({ method, body, headers }) => {
      if (!headers.cookie?.includes('visit=1')) return 'Who are you?';
      if (method === 'POST') {
        orders.push(Object.fromEntries(new URLSearchParams(body)));
        await state.onOrder();
        return '<h1>Thank you</h1>';
      }
      return `<h1>Checkout</h1><form method="post" action="${state.action}"><p id="price">Total ${state.price}</p>
        <input type="hidden" name="csrf" value="${Math.random()}"><input type="hidden" name="account" value="${state.account}">
        <p><label>Name <input name="name"></label><p><label>PIN <input name="pin" type="password"></label>
        <p><label><input type="checkbox" name="gift"> Gift</label><p><button>${state.button}</button></form>`;
    },
    ...routes,
  });
  return { ...site, state, orders };
}

type Turn = Action | Action[] | ((context: DecideContext) => Action | Action[] | Promise<Action | Action[]>);

/** An agent in a browser context of its own, whose planner takes these turns and then finishes. */
export async function agentThat(turns: Turn[], options: AgentOptions = {}) {
  const contexts: DecideContext[] = [];
  const decide = async (context: DecideContext) => {
    const turn = turns[contexts.push(context) - 1] ?? FINISH;
    return { actions: [typeof turn === 'function' ? await turn(context) : turn].flat() };
  };
  const agent = createAgent({
    ...(!options.page && { browser: await sharedBrowser() }),
    planner: { decide },
    ...options,
  });
  onTestFinished(() => agent.close());
  return Object.assign(agent, { contexts });
}

export function idOf({ observation }: DecideContext, name: string) {
  return observation.elements.find((element) => element.name === name)?.id ?? name;
}
