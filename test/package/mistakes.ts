// Type tests: compiled against the built package, never run. Each marked line must fail to compile, and no other.
import type { Page } from 'playwright-core';
import {
  type Action,
  ActionSpace,
  type Agent,
  type AnyAction,
  type Confirm,
  createAgent,
  type Decision,
  defineAction,
  Executor,
  type Hooks,
  Inference,
  type Middleware,
  type Model,
  type Policy,
  terminalPrompts,
} from 'tabwright';
import { z } from 'zod';
import * as mini from 'zod/mini';

declare const page: Page;
declare const model: Model;
declare const decision: Decision;
declare function is<T>(value: T): void;

const search = defineAction({
  name: 'search',
  description: 'search',
  schema: z.object({ customer: z.string(), most: z.number().optional() }),
  async run({ customer }, { execute }) {
    await execute({ command: 'type', target: 'Search', text: customer });
    // @ts-expect-error
    await execute({ command: 'type', target: 'Search' });
  },
});
const refresh = defineAction({ name: 'refresh', description: 'refresh', schema: z.object({}), run() {} });

// Commands and their fields.
const executor = new Executor(page);
await executor.execute({ command: 'click', target: 'Pay' });
await executor.execute({ command: 'back' });
await executor.execute({ command: 'drag', target: page.getByText('Ash'), to: page.getByText('Done') });
// @ts-expect-error
await executor.execute({ command: 'clik', target: 'Pay' });
// @ts-expect-error
await executor.execute({ command: 'type', target: 'Name' });
// @ts-expect-error
await executor.execute({ command: 'click', target: 'Pay', buton: 'right' });
// @ts-expect-error
await executor.execute({ command: 'search', customer: 'Ash' });
// @ts-expect-error
await executor.preview({ command: 'clik', target: 'Pay' });
// @ts-expect-error
is<Action>({ command: 'clik', target: 'Pay' });

// What a model or a record gave is checked when it is done.
for (const action of decision.actions) await executor.execute(action);
is<AnyAction>({ command: 'anything' });

// A caller's own commands.
const space = new ActionSpace([refresh]).with(search, 'evaluate').without('drag');
const own = new Executor(page, { actions: space });
await own.execute({ command: 'search', customer: 'Ash' });
await own.execute({ command: 'refresh' });
// @ts-expect-error
await own.execute({ command: 'search', customer: 7 });
// @ts-expect-error
await own.execute({ command: 'search' });
is<Action<typeof search>>({ command: 'search', customer: 'Ash' });

// Safety hooks.
own.use(async (action, next) => {
  if (action.command === 'navigate') is<string>(action.url);
  if (action.command === 'search') is<string>(action.customer);
  // @ts-expect-error
  if (action.command === 'naviagte') return next();
  // @ts-expect-error
  if (action.target) return next({ command: 'clik', target: 'Pay' });
  return next(action);
});
const agent = createAgent({
  model,
  actions: [search, refresh],
  hooks: {
    beforeStep: ({ decision }) => ({
      ...decision,
      // @ts-expect-error
      actions: decision.actions.filter((action) => action.command !== 'naviagte'),
    }),
    onFailure: ({ action }) => (action.command === 'search' && action.customer ? 'retry' : 'stop'),
  },
  policy: {
    // @ts-expect-error
    confirm: ({ action }) => action.command !== 'search' && action.command !== 'naviagte',
  },
});
// @ts-expect-error
createAgent({ model, policy: { confirm: ({ action }) => action.command !== 'naviagte' } });
await agent.act({ command: 'search', customer: 'Ash' });
await agent.act([{ command: 'click', target: page.getByRole('button') }, { command: 'back' }]);
await agent.act(await agent.observe('Pay'));
(await agent.observe('Pay')).map((action) => action.command === 'search' && action.customer.trim());
// @ts-expect-error
(await agent.observe('Pay')).some((action) => action.command === 'clik');
// @ts-expect-error
await agent.act({ command: 'search', customer: 7 });

// What was typed without a thought for a caller's commands still fits where there are some.
declare const plain: { hooks: Hooks; policy: Policy; confirm: Confirm; middleware: Middleware };
createAgent({ model, actions: [search], hooks: plain.hooks, policy: plain.policy });
createAgent({ model, actions: space, policy: { confirm: plain.confirm } });
createAgent({ model, actions: [search], policy: { confirm: terminalPrompts().confirm } });
own.use(plain.middleware);
is<Agent>(agent);
is<Executor>(own);
new Inference(model, { actions: space });

// Results narrow.
const result = await executor.execute({ command: 'back' });
// @ts-expect-error
is<string>(result.error.kind);
if (!result.ok) is<string>(result.error.kind);

const output = z.object({ total: z.number() });
const run = await agent.run('Add up', { output });
// @ts-expect-error
is<number>(run.output.total);
if (run.status === 'succeeded') is<number>(run.output.total);
for await (const event of agent.stream('Add up', { output })) {
  if (event.type !== 'run:end' || event.run.status !== 'succeeded') continue;
  is<number>(event.run.output.total);
  // @ts-expect-error
  is<string>(event.run.output.total);
}
is<string[]>((await agent.extract('the names', mini.array(mini.string()))).data);
// @ts-expect-error
await agent.extract('the names', { type: 'array' });
