import { type AgentOptions, type DecideContext, fileStore, memoryStore } from 'tabwright';
import { describe, expect, it } from 'vitest';
import { folder } from '../store/places.ts';
import { agentThat, FINISH, idOf, NAME, PAY, shop } from './shop.ts';

const policy: AgentOptions['policy'] = { confirm: ({ element }) => (element?.name === 'Pay' ? 'defer' : 'allow') };

/** Fills the form and pays, by element ids, as a model does. */
const order = (context: DecideContext) => [
  { ...NAME, target: idOf(context, 'Name') },
  { command: 'click', target: idOf(context, 'Gift') },
  { ...PAY, target: idOf(context, 'Pay') },
];

describe('a deferred action, in the same agent', () => {
  async function deferred(...turns: Parameters<typeof agentThat>[0]) {
    const site = await shop();
    const agent = await agentThat([order, ...turns], { policy });
    const paused = await agent.run('Order', { url: site.url });
    expect(paused).toMatchObject({
      status: 'paused',
      submitted: 'no',
      pending: { kind: 'approval', element: { name: 'Pay' } },
    });
    return { ...site, agent, id: paused.id };
  }

  it('waits through a wrong answer and no answer, and is done once when allowed', async () => {
    const { agent, id, orders } = await deferred();
    await expect(agent.resume(id, 'maybe')).rejects.toThrow("Answer 'allow', 'deny' or an action");
    await expect(agent.resume(id, { command: 'clik' })).rejects.toThrow('Did you mean "click"');
    expect((await agent.resume(id)).status).toBe('paused');
    expect(orders).toEqual([]);
    expect(await agent.resume(id, 'allow')).toMatchObject({ status: 'succeeded', submitted: 'yes' });
    await agent.resume(id, 'allow');
    expect(orders).toMatchObject([{ name: 'Ada', gift: 'on' }]);
  });

  it('is not done when denied, and the planner is told', async () => {
    const { agent, id, orders } = await deferred();
    expect((await agent.resume(id, 'deny')).submitted).toBe('no');
    expect(agent.contexts[1]?.history?.[0]?.results[2]?.message).toBe(
      'The user did not allow this. Do not try it another way.',
    );
    expect(orders).toEqual([]);
  });

  it('gives way to an edited action', async () => {
    const { agent, id, orders } = await deferred();
    await agent.resume(id, { ...NAME, text: 'Grace', submit: true });
    expect(orders).toMatchObject([{ name: 'Grace' }]);
  });

  it.each([
    ['a field of the form', 'document.forms[0].elements.name.value = "Eve"'],
    ['a field of the form', 'document.forms[0].account.value = "thief"'],
    ['a field of the form', 'document.forms[0].csrf.value = "other"'],
    ['a field of the form', 'document.forms[0].account.disabled = true'],
    ['the text of the form', 'price.textContent = "Total $2000"'],
    ['where the form is sent', 'document.forms[0].action = "/elsewhere"'],
    ['its target', 'document.querySelector("button").textContent = "Subscribe"'],
    ['the address', 'history.replaceState(null, "", "?cart=2")'],
  ])('is not done if %s has changed: %s', async (part, change) => {
    const { agent, id, requests } = await deferred();
    await agent.page.evaluate(change);
    const run = await agent.resume(id, 'allow');
    expect(run.steps[0]?.results[2]?.message).toContain(`${part} changed while it waited`);
    expect(requests.filter(({ method }) => method === 'POST')).toEqual([]);
  });

  it('is followed by the rest of its step, which the approval does not cover', async () => {
    const site = await shop({
      '/tips': `<button onclick="fetch('/tip', { method: 'POST' })">Pay</button>`,
      '/tip': '',
    });
    const agent = await agentThat([[PAY, PAY, FINISH]], { policy });
    const { id } = await agent.run('Tip twice', { url: `${site.url}/tips` });
    const tips = () => site.requests.filter(({ method }) => method === 'POST').length;
    expect([(await agent.resume(id, true)).status, tips()]).toEqual(['paused', 1]);
    expect([(await agent.resume(id, true)).status, tips()]).toEqual(['succeeded', 2]);
    expect(agent.contexts).toHaveLength(1);
  });

  it('is done alone when it came from a script', async () => {
    const { url, orders } = await shop();
    const code = `await type({ target: 'Name', text: 'Ada' }); await click({ target: 'Pay' });`;
    const agent = await agentThat([{ command: 'script', code }], { policy });
    const { id } = await agent.run('Order', { url, strategy: 'script' });
    expect((await agent.resume(id, 'allow')).submitted).toBe('yes');
    expect(orders).toMatchObject([{ name: 'Ada' }]);
  });
});

describe('a deferred action, in a later agent', () => {
  it('is done on the form as it was filled, secrets included', async () => {
    const [{ url, orders }, dir] = await Promise.all([shop(), folder()]);
    const options = { policy, secrets: { pin: { value: 'open-sesame', origins: [url] } } };
    const first = await agentThat([{ command: 'type', target: 'PIN', text: '{{pin}}' }, order], {
      ...options,
      store: fileStore(dir),
    });
    await first.run('Order', { url, id: 'a' });
    await first.close();
    const run = await (await agentThat([], { ...options, store: fileStore(dir) })).resume('a', 'allow');
    expect(run).toMatchObject({ status: 'succeeded', submitted: 'yes' });
    expect(orders).toMatchObject([{ name: 'Ada', gift: 'on', pin: 'open-sesame' }]);
  });

  it('is asked about again if the price has changed', async () => {
    const [{ url, orders, state }, store] = [await shop(), memoryStore()];
    await (await agentThat([order], { policy, store })).run('Order', { url, id: 'a' });
    state.price = '$25';
    const later = await agentThat([PAY], { policy, store });
    expect(await later.resume('a', 'allow')).toMatchObject({ status: 'paused', submitted: 'no' });
    expect(orders).toEqual([]);
    await later.resume('a', 'allow');
    expect(orders).toHaveLength(1);
  });

  it.each<[string, (load: number) => unknown]>([
    ['payment_token', (load) => `a-long-token-${load}`],
    ['token', (load) => `a-long-token-${load > 1}`],
    ['beleg', (load) => 4710 + load],
  ])('is not done if the hidden field %s has another value', async (name, valueAt) => {
    let loads = 0;
    const { url, requests } = await shop({
      '/wallet': () =>
        `<form method=post><input type=hidden name=${name} value=${valueAt(++loads)}><button>Pay</button></form>`,
    });
    const store = memoryStore();
    await (await agentThat([PAY], { policy, store })).run('Pay', { url: `${url}/wallet`, id: 'a' });
    const run = await (await agentThat([], { policy, store })).resume('a', 'allow');
    expect(run.steps[0]?.results[0]?.message).toContain('a field of the form changed');
    expect(requests.filter(({ method }) => method === 'POST')).toEqual([]);
  });

  it('still waits if the site cannot be reached', async () => {
    const [{ url, orders, server, port }, store] = [await shop(), memoryStore()];
    await (await agentThat([order], { policy, store })).run('Order', { url, id: 'a' });
    server.close().closeAllConnections();
    const later = await agentThat([], { policy, store });
    expect(await later.resume('a', 'allow')).toMatchObject({ status: 'failed', error: { kind: 'navigation' } });
    await new Promise<void>((resolve) => server.listen(port, '127.0.0.1', resolve));
    expect((await later.resume('a', 'allow')).status).toBe('succeeded');
    expect(orders).toHaveLength(1);
  });

  it('takes one of two answers that come at once, and does not spend the other on the next approval', async () => {
    const [{ url, orders }, store] = [await shop(), memoryStore()];
    await (await agentThat([order], { policy, store })).run('Order twice', { url, id: 'a' });
    const again = [{ command: 'navigate', url }, { ...NAME, text: 'Grace' }, PAY];
    const agents = await Promise.all([1, 2].map(() => agentThat(again, { policy, store })));
    const runs = await Promise.all(agents.map((agent) => agent.resume('a', 'allow')));
    expect(runs).toMatchObject([{ status: 'paused' }, { status: 'paused' }]);
    expect(orders).toMatchObject([{ name: 'Ada' }]);
  });
});
