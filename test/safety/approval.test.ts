import { setTimeout as delay } from 'node:timers/promises';
import {
  type Action,
  ActionSpace,
  type ConfirmRequest,
  createAgent,
  defineAction,
  Executor,
  type ExecutorOptions,
  type Policy,
  type Risk,
} from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { newPage } from '../support/browser.ts';
import { serve } from '../support/server.ts';
import { closing } from './sites.ts';

const click = (target: string): Action => ({ command: 'click', target });
const type = (target: string, text: string, submit?: true): Action => ({
  command: 'type',
  target,
  text,
  ...(submit && { submit }),
});

const SHOP = `<form method=post action="/order"><p id=total>Total: $10</p><label>Note <input name=note></label><button id=pay>Pay now</button></form>
  <button onclick="wipe.hidden = false">More</button><button id=wipe hidden onclick="fetch('/wipe', { method: 'POST' })">Delete all</button>`;

async function opened(html: string, options: ExecutorOptions = {}) {
  const site = await serve({ '/': html, '*': 'Done' });
  const page = await newPage();
  await page.goto(site.url);
  const posts = () =>
    site.requests.filter(({ method }) => method === 'POST').map(({ url, body }) => `${url} ${body}`.trim());
  return { site, page, posts, executor: closing(new Executor(page, options)) };
}

/** A policy that notes each request, and allows it. */
function noting(confirmWhen?: Policy['confirmWhen']) {
  const asked: ConfirmRequest[] = [];
  return { asked, policy: { confirmWhen, confirm: (request: ConfirmRequest) => asked.push(request) > 0 } };
}

test('an action is given the risk of what it would set off', async () => {
  const { page, executor, posts } = await opened(`<meta charset=utf-8>${SHOP}
    <form><input aria-label=Comment name=action><input name=elements hidden><button><b>Go</b></button><button type=button>Preview</button></form>
    <form><input aria-label=Card autocomplete=cc-number><input type=submit value=Continue></form>
    <form action="https://other.example/"><button>Next</button></form>
    <a href="https://other.example/">Partner</a> <a href="/history">Payment history</a> <a href="/new">Register</a>
    <div onclick="0">Close my account</div><button aria-label="Konto löschen">×</button><button>Send</button>
    <input aria-label="Type delete to go on"><input type=file aria-label=Receipt><p>Trash</p>`);
  const expected: Array<[Action, Risk]> = [
    [click('Pay now'), 'pay'],
    [click('Continue'), 'pay'],
    [type('Note', 'x', true), 'pay'],
    [{ command: 'press', key: 'Enter', target: 'Note' }, 'pay'],
    [{ command: 'select', target: 'Pay now', value: 'x' }, 'pay'],
    [{ command: 'press', key: 'Space' }, 'pay'],
    [click('Close my account'), 'delete'],
    [type('Close my account', 'x'), 'delete'],
    [click('Konto löschen'), 'delete'],
    [{ command: 'drag', target: 'More', to: 'Trash' }, 'delete'],
    [{ command: 'upload', target: 'Receipt', files: ['a'] }, 'upload'],
    [click('Partner'), 'new-origin'],
    [click('Next'), 'new-origin'],
    [{ command: 'navigate', url: 'other.example' }, 'new-origin'],
    [{ command: 'click', target: { selector: 'button b' } }, 'submit'],
    [type('Comment', 'x', true), 'submit'],
    [click('Send'), 'submit'],
    [type('Note', 'x'), 'none'],
    [type('Type delete to go on', 'x'), 'none'],
    [click('Preview'), 'none'],
    [click('Payment history'), 'none'],
    [click('Register'), 'none'],
    [{ command: 'hover', target: 'Pay now' }, 'none'],
    [{ command: 'press', key: 'Tab' }, 'none'],
    [{ command: 'navigate', url: '/history' }, 'none'],
  ];
  await page.focus('#pay');
  const found = [];
  for (const [action] of expected) found.push([action, (await executor.preview(action)).risk]);
  expect(found).toEqual(expected);
  expect(await executor.preview({ command: 'press', key: 'Enter' })).toMatchObject({
    element: { role: 'button', name: 'Pay now' },
  });
  expect(posts()).toEqual([]);
});

test('what cannot be shown to be harmless is asked about, and links, tabs and menus are not', async () => {
  const { page, executor } = await opened(`<meta charset=utf-8>
    <script>for (const type of ['click', 'change', 'keydown']) document.addEventListener(type, () => {})</script>
    <button>Refund</button><button>Empty bin</button><button>Drop table</button><button>Bestellen</button>
    <button onclick="fetch('/charge', { method: 'POST' })">Next</button><button>Hyvitä</button><span>Weiter</span>
    <a href="#">Hash</a><a href="javascript:go()">Code</a><a href="/7" data-method=post>Rails</a><a href="/7" onclick="go()">Inline</a>
    <a href="/7?_wpnonce=1">Guarded</a><a href="/7/delete">Icon</a><a href="/7" id=sly>Sly</a>
    <div role=menu><div role=menuitem>Archive</div><a role=menuitem href="/me">Profile</a></div>
    <input type=checkbox aria-label=Live><select aria-label=Status><option>Paid</select>
    <form><input type=checkbox aria-label=Staged><input type=checkbox aria-label=Eager onchange="save()"><input aria-label=Note><button>OK</button></form>
    <form method=post><input aria-label=Nummer value="4111 1111 1111 1111"><button type=button>Jatka</button></form>
    <form role=search><input aria-label=Query></form>
    <form onsubmit="return add()"><input aria-label=Sum><input type=search aria-label=Payee><button>Lisää</button></form>
    <a href="/orders/7" role=button>Peruuta</a><a href="/orders/8" id=diverted>Seuraava</a>
    <a href="/how-to-remove-stains" id=routed>Laundry</a><a href="#routed">Jump</a><a href="#/inbox">Inbox</a><a href="/terms">Refund policy</a>
    <button role=tab onclick="show(1)">Trash</button><button aria-haspopup=menu>Create</button><details><summary>Details</summary></details>
    <script>routed.addEventListener('click', () => history.pushState(0, '', routed.href));
      diverted.addEventListener('click', (event) => { event.preventDefault(); charge() });
      sly.addEventListener('click', () => navigator.sendBeacon('/charge'))</script>`);
  const press = (key: string, target?: string): Action => ({ command: 'press', key, ...(target && { target }) });
  const expected: Partial<Record<Risk, Action[]>> = {
    pay: ['Refund', 'Bestellen', 'Jatka'].map(click),
    delete: ['Empty bin', 'Drop table', 'Icon'].map(click),
    submit: ['Next', 'Sly', 'Lisää'].map(click),
    unknown: [
      ...['Hyvitä', 'Weiter', 'Hash', 'Code', 'Rails', 'Inline', 'Guarded', 'Archive', 'Live', 'Eager'].map(click),
      ...['Peruuta', 'Seuraava'].map(click),
      { command: 'select', target: 'Status', value: 'Paid' },
      { command: 'drag', target: 'Laundry', to: 'Inbox' },
      press('e'),
      press('ArrowDown', 'Status'),
      press('Control+S', 'Note'),
    ],
    none: [
      ...['Laundry', 'Jump', 'Inbox', 'Refund policy', 'Trash', 'Create', 'Details', 'Profile', 'Status'].map(click),
      { command: 'check', target: 'Staged' },
      type('Query', 'socks', true),
      press('Escape'),
      press('Control+A', 'Note'),
    ],
  };
  const found: typeof expected = {};
  for (const action of Object.values(expected).flat()) {
    const { risk } = await executor.preview(action);
    found[risk] = [...(found[risk] ?? []), action];
  }
  expect(found).toEqual(expected);

  const custom = { description: 'Wire money', schema: z.object({}), run: () => 'Done' };
  const actions = new ActionSpace([
    defineAction({ ...custom, name: 'wire' }),
    defineAction({ ...custom, name: 'look', risk: 'none' }),
  ]);
  const asking = closing(new Executor(page, { actions, policy: { confirmWhen: 'risky', confirm: () => 'deny' } }));
  const outcomes = [await asking.execute({ command: 'wire' }), await asking.execute({ command: 'look' })];
  expect(outcomes.map(({ ok }) => ok)).toEqual([false, true]);
});

test('by default every action that can affect the page is confirmed, as middleware has left it', async () => {
  const { asked, policy } = noting();
  const secrets = { pin: { value: 'velvet-otter', origins: ['127.0.0.1'] } };
  const { site, executor, posts } = await opened(SHOP, { policy, secrets });
  executor.use((action, next) => next(action.target === 'Later' ? click('Pay now') : action));
  for (const action of [{ command: 'read' }, type('Note', '{{who}} {{pin}}'), click('Nowhere'), click('Later')])
    await executor.execute(action, { variables: { who: 'Ann' } });
  expect(asked).toMatchObject([
    { action: { text: 'Ann {{pin}}' }, risk: 'none', url: `${site.url}/` },
    { action: click('Pay now'), risk: 'pay', destination: `${site.url}/order` },
  ]);
  expect(posts()).toEqual(['/order note=Ann+velvet-otter']);
});

test('a batch is confirmed once, and again only for a risk that could not be shown', async () => {
  const { asked, policy } = noting('batch');
  const { executor, posts } = await opened(SHOP, { policy });
  const batch = [type('Note', 'gift'), click('More'), click('Delete all'), click('Pay now')];
  for (const action of batch) await executor.execute(action, { batch });
  expect(asked.map(({ risk, batch }) => [risk, batch?.map((each) => each.risk)])).toEqual([
    ['pay', ['none', 'unknown', 'unknown', 'pay']],
    ['pay', ['delete', 'pay']],
  ]);
  expect(posts()).toEqual(['/wipe', '/order note=gift']);
});

test('a batch is confirmed again if a hidden field has changed since it was shown', async () => {
  const { asked, policy } = noting('batch');
  const { executor } = await opened(
    `<form method=post><input type=hidden name=payment_token value=a><input aria-label=Note oninput="payment_token.value = 'b'"><button>Pay</button></form>`,
    { policy },
  );
  const batch = [type('Note', 'gift'), click('Pay')];
  for (const action of batch) await executor.execute(action, { batch });
  expect(asked.map(({ action }) => action)).toEqual(batch);
});

test('nothing is done if the button, the form, its sum or its address changed while a person decided', async () => {
  let change = '';
  const { page, executor, posts } = await opened(SHOP, {
    policy: { confirm: () => page.evaluate(change).then(() => 'allow' as const) },
  });
  for (change of [
    `pay.textContent = 'Pay now and monthly'`,
    `document.forms[0].note.value = 'other'`,
    `pay.name = 'plan'`,
    `total.textContent = 'Total: $1000'`,
    `document.forms[0].action = '/elsewhere'`,
  ])
    expect((await executor.execute({ command: 'click', target: { selector: '#pay' } })).error?.kind, change).toBe(
      'stale',
    );
  expect(posts()).toEqual([]);

  change = 'document.forms[0].replaceWith(document.forms[0].cloneNode(true))';
  await executor.execute({ command: 'click', target: { selector: '#pay' } });
  expect(posts()).toEqual(['/elsewhere note=other&plan=']);
});

test('no answer, a throw and an edit that breaks the policy all do nothing', async () => {
  const answers = [
    () => undefined,
    () => Promise.reject(new Error('offline')),
    () => ({ command: 'evaluate', code: 'pay.click()' }),
  ];
  const { executor, posts } = await opened(SHOP, { policy: { confirm: () => answers.shift()?.() as never } });
  for (const cause of ['must answer', 'offline', 'not enabled'])
    expect((await executor.execute(click('Pay now'))).message).toContain(cause);
  expect(posts()).toEqual([]);
});

test('leave for a custom action does not cover its parts, and a deferred part pauses it', async () => {
  const checkout = defineAction({
    name: 'checkout',
    description: 'pay',
    schema: z.object({}),
    run: (_, { execute }) =>
      Promise.all([execute(click('Pay now')), execute(type('Note', 'after'))]).then(() => 'Paid.'),
  });
  const { page, executor, posts } = await opened(SHOP, {
    actions: new ActionSpace([checkout]),
    policy: { confirmWhen: 'risky', confirm: () => 'defer' },
  });
  const { ok, pending } = await executor.execute({ command: 'checkout' }, { approved: true });
  expect({ ok, pending }).toMatchObject({ ok: false, pending: { action: click('Pay now') } });
  expect([posts(), await page.getByLabel('Note').inputValue()]).toEqual([[], '']);
  await executor.execute(click('Pay now'), { approved: true });
  expect(posts()).toEqual(['/order note=']);
});

test('waiting for a person counts against no limit', async () => {
  const hour = 3_600_000;
  const { site, page, posts } = await opened(SHOP);
  // Only the clock of the limits is moved; the browser's driver keeps the timers that it began with.
  const slowly = async <T>(answer: T) => {
    await delay(0);
    vi.advanceTimersByTime(2 * hour);
    return answer;
  };
  const real = { setTimeout, clearTimeout };
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const fake = { setTimeout, clearTimeout };
  vi.stubGlobal('setTimeout', (work: () => void, ms: number) =>
    (ms > hour / 2 ? fake : real).setTimeout.call(globalThis, work, ms),
  );
  vi.stubGlobal('clearTimeout', (timer?: NodeJS.Timeout) =>
    (timer && !('_idleTimeout' in timer) ? fake : real).clearTimeout.call(globalThis, timer),
  );
  onTestFinished(() => {
    vi.unstubAllGlobals();
    vi.useRealTimers();
  });
  const checkout = defineAction({
    name: 'checkout',
    description: 'pay',
    schema: z.object({}),
    run: (_, { execute }) => execute(click('Pay now')),
  });
  const agent = createAgent({
    page,
    model: scriptedModel([
      [{ command: 'ask_user', question: 'Now?' }, { command: 'checkout' }],
      { command: 'finish', status: 'succeeded' },
    ]),
    actions: [checkout],
    askUser: () => slowly('Yes'),
    policy: { confirm: () => slowly('allow' as const) },
    limits: { timeoutMs: hour, actionTimeoutMs: hour },
  });
  const run = await closing(agent).run('Pay', { url: site.url });
  expect(run.status, run.message).toBe('succeeded');
  expect(posts()).toEqual(['/order note=']);
});

test('an abort ends the wait for a person, and a late answer does nothing', async () => {
  const stop = new AbortController();
  let allow = () => {};
  const confirm = () =>
    new Promise<'allow'>((resolve) => {
      allow = () => resolve('allow');
      stop.abort();
    });
  const { executor, posts } = await opened(SHOP, { policy: { confirm } });
  expect((await executor.execute(click('Pay now'), { signal: stop.signal })).error?.kind).toBe('aborted');
  allow();
  await executor.execute({ command: 'read' });
  expect(posts()).toEqual([]);
});

test.each(['an abort', 'closing the executor'])('%s stops typing part way, and the form is not sent', async (how) => {
  const stop = new AbortController();
  const site = await serve({
    '/': `<form action="/sent"><input aria-label=Note onkeyup="if (value.length === 3) { const r = new XMLHttpRequest(); r.open('GET', '/third', false); r.send() }"></form>`,
    '/third': () => {
      if (how === 'an abort') stop.abort();
      else executor.close();
      return '';
    },
  });
  const page = await newPage();
  await page.goto(site.url);
  const executor = new Executor(page);
  const result = await executor.execute(type('Note', 'word '.repeat(30), true), { signal: stop.signal });
  expect(result).toMatchObject({ error: { kind: 'aborted' }, submitted: 'unknown' });
  // Keys that were already on their way still land.
  expect((await page.getByLabel('Note').inputValue()).length).toBeLessThan(20);
  expect(site.requests.map(({ url }) => url)).toEqual(['/', '/third']);
});

test('a dry run reports the element and the risk, and what would fail', async () => {
  const { site, executor, posts } = await opened(SHOP, {
    policy: { dryRun: true, allowedOrigins: ['127.0.0.1'], confirm: () => expect.unreachable() },
  });
  expect((await executor.execute(click('Pay now'))).message).toMatch(
    /^Dry run, so not done: click on e\d+ \(button "Pay now"\) \(risk: pay\)\.$/,
  );
  const kinds = [];
  for (const action of [
    click('Nowhere'),
    { command: 'navigate', url: site.otherUrl },
    { command: 'upload', target: 'Note', files: ['a'] },
  ])
    kinds.push((await executor.execute(action)).error?.kind);
  expect(kinds).toEqual(['not_found', 'policy', 'policy']);
  expect(posts()).toEqual([]);
});

test('on a page that is slow to take keys, an abort leaves none queued', async () => {
  const stop = new AbortController();
  const site = await serve({
    '/': `<input aria-label=Note onkeyup="const r = new XMLHttpRequest(); r.open('GET', '/key?delay=60&n=' + value.length, false); r.send()">`,
    '/key': ({ url }) => {
      if (url.endsWith('n=5')) stop.abort();
      return '';
    },
  });
  const page = await newPage();
  await page.goto(site.url);
  const result = await new Executor(page).execute(type('Note', 'word '.repeat(30)), { signal: stop.signal });
  expect(result.error?.kind).toBe('aborted');
  expect(await page.getByLabel('Note').inputValue()).toBe('word ');
});
