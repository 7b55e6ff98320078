// A model's turns are dear, so none is spent on what the loop can do by itself.
import { type AgentOptions, createAgent, memoryStore } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { newPage } from '../support/browser.ts';
import { type Route, serve } from '../support/server.ts';

const click = (target) => ({ command: 'click', target });
const type = (target: string, text: string) => ({ command: 'type', target, text });
const done = { command: 'finish', status: 'succeeded', message: 'Done' };
const script =
  (code: string): Route =>
  (_, response) =>
    response.setHeader('content-type', 'text/javascript').end(code);

async function setUp(
  routes: Record<string, Route>,
  replies,
  { tools = false, ...options }: AgentOptions & { tools?: boolean } = {},
) {
  const [site, page, model] = [await serve(routes), await newPage(), scriptedModel(replies, { tools })];
  const agent = createAgent({ model, page, ...options });
  onTestFinished(() => agent.close());
  return { agent, model, page, site, url: `${site.url}/` };
}

describe('a batch goes on', () => {
  test('after a link that stays on the page, and a field that writes itself into the address', async () => {
    const { agent, page, url } = await setUp(
      {
        '/': `<a href="#">Add</a> <a href="#terms">Terms</a><p id="terms">Small print</p>
          <input aria-label="Filter" oninput="history.replaceState(0, '', '?q=' + this.value + location.hash)"><input aria-label="Name" id="who">`,
      },
      [[click('e1'), click('e2'), type('e3', 'oak'), type('e4', 'Ann')], done],
    );
    const { steps } = await agent.run('Fill it in', { url });
    expect(steps[0].results.map(({ navigated }) => navigated)).toEqual([undefined, undefined, true, undefined]);
    expect(await page.inputValue('#who')).toBe('Ann');
  });

  test('after a navigation, up to the first id, and its recording is replayed', async () => {
    const { agent, model, site, url } = await setUp(
      {
        '/': '<a href="/form">New</a>',
        '/form':
          '<form method="post" action="/saved"><input aria-label="Name" name="name"><button>Save</button></form>',
        '/saved': 'Saved',
      },
      [[click('New'), type('Name', 'Ann'), click('Save'), click('e1')], done],
      { replay: 'read-write', store: memoryStore() },
    );
    const first = await agent.run('Add Ann', { url });
    expect(first.steps[0].results).toHaveLength(3);
    expect((await agent.run('Add Ann', { url })).status).toBe('succeeded');
    expect(model.requests).toHaveLength(2);
    expect(site.requests.flatMap(({ body }) => body || [])).toEqual(['name=Ann', 'name=Ann']);
  });

  test('but not with an id after a change of route, nor into a dialog', async () => {
    const { agent, url } = await setUp(
      { '/': `<a href="#/orders/2">Next</a><button onclick="confirm('Delete it?')">Delete</button>` },
      [[click('e1'), click('e2')], [click('e2'), { command: 'dialog', accept: true }], { ...done, status: 'failed' }],
    );
    expect((await agent.run('Tidy', { url })).steps.map(({ results }) => results.length)).toEqual([1, 1, 1]);
  });
});

test('the new kinds of input are replayed, and can be used in a script', async () => {
  const batch = [
    { ...click('Row'), modifiers: ['Shift'], holdMs: 50 },
    { command: 'press', target: 'Seats', key: 'ArrowUp', times: 3 },
    { ...type('Note', 'Friday'), replace: 'Monday' },
    { command: 'drag', target: 'Pad', by: { x: 30, y: 0 } },
    {
      command: 'drag',
      target: 'Pad',
      path: [
        { x: 20, y: 20 },
        { x: 60, y: 40 },
      ],
    },
    { command: 'select_text', target: 'Note', text: 'Due' },
  ];
  const code = batch.map(({ command, ...fields }) => `await ${command}(${JSON.stringify(fields)});`).join('');
  const { agent, model, page, url } = await setUp(
    {
      '/': `<body style="margin:0"><canvas aria-label="Pad" width="200" height="100" onmouseup="seen.push(event.x)"></canvas>
        <button onclick="seen.push(event.shiftKey)">Row</button><input type="number" aria-label="Seats" id="seats" value="1">
        <input aria-label="Note" id="note" value="Due Monday"><script>const seen = []</script>`,
    },
    [batch, done, { command: 'script', code }, done],
    { replay: 'read-write', store: memoryStore(), tools: true, vision: 'never' },
  );
  for (const goal of ['Do it', 'Do it', 'Do it by script']) {
    expect((await agent.run(goal, { url })).status).toBe('succeeded');
    expect(await page.evaluate('[...seen, seats.value, note.value, note.selectionEnd]')).toEqual([
      true,
      130,
      60,
      '4',
      'Due Friday',
      3,
    ]);
  }
  expect(model.requests).toHaveLength(4);
});

describe('a run waits', () => {
  test('for scripts that would wipe what it types, also in a page that was already loading', async () => {
    const replies = [[type('Name', 'Ann'), click('Save')], done];
    const { agent, page, url } = await setUp(
      {
        '/': '<div id="app"><input aria-label="Name"><button>Save</button></div><script async src="/app.js?delay=3600"></script>',
        '/app.js': script(
          `app.innerHTML += ''; app.lastChild.onclick = () => { document.title = app.firstChild.value }`,
        ),
      },
      replies,
    );
    await agent.run('Save Ann', { url });
    expect(await page.title()).toBe('Ann');

    const borrowed = await newPage();
    await borrowed.goto(url, { waitUntil: 'domcontentloaded' });
    await using late = createAgent({ model: scriptedModel(replies), page: borrowed });
    await late.run('Save Ann');
    expect(await borrowed.title()).toBe('Ann');
  });

  test('for first content', async () => {
    const { agent, model, url } = await setUp(
      {
        '/': `<p id="app">Loading…</p><script>setTimeout(() => { app.innerHTML = '<button>Start</button>' }, 3500)</script>`,
      },
      [done],
    );
    await agent.run('Look', { url });
    expect(model.requests[0].text).toContain('button "Start"');
  });
});

test('steps are repeats only if they meet the same page and get the same answer, with nothing new between', async () => {
  const find = (text: string) => ({ command: 'find', text });
  const wait = { command: 'wait', ms: 1 };
  const tries = ['a', 'b', 'c', 'd'].flatMap((text) => [find(text), { command: 'read' }]);
  const circle = Array.from({ length: 5 }, () => [find('x'), find('y')]).flat();
  const { agent, model, url } = await setUp({ '/': '<p>Queued</p>' }, [
    ...Array(5).fill(wait),
    ...tries,
    done,
    ...circle,
  ]);
  expect((await agent.run('See it through', { url })).status).toBe('succeeded');
  expect(model.requests.some(({ text }) => text.includes('You have repeated'))).toBe(false);
  expect((await agent.run('Go round', { url })).error?.kind).toBe('stuck');
});

test.each([false, true])(
  'a point needs no new screenshot until the view moves, and is echoed as given (tools: %s)',
  async (tools) => {
    const point = click({ x: 400, y: 80 });
    const { agent, model, page, url } = await setUp(
      {
        '/': `<input aria-label="Name"><p style="height:3000px"></p><script>const hits = []; onclick = (e) => hits.push([e.x, e.y])</script>`,
      },
      [
        { command: 'screenshot' },
        type('Name', 'Ann'),
        [point, click('Nowhere'), point],
        { command: 'scroll' },
        point,
        { ...done, status: 'failed' },
      ],
      { tools },
    );
    await agent.run('Point', { url });
    expect(await page.evaluate('hits')).toEqual([[500, 100]]);
    expect(model.requests[3].text).toContain('Clicked (400, 80)');
    expect(model.requests[3].text).not.toMatch(/\(500|"x":500/);
    expect(model.requests[5].text).toContain('The view has moved');
  },
);

test('steps hold one copy of what has not changed between them, and each reads as it was', async () => {
  const page = `<button onclick="out.append('!')">Add</button><p id="out">Count</p>`;
  const { agent, url } = await setUp({ '/': page }, [click('Add'), done]);
  const [before, after] = (await agent.run('Add one', { url })).steps.slice(-2).map(({ observation }) => observation);
  expect([before, after].map(({ lines }) => lines[1].cells)).toEqual([[['Count']], [['Count!']]]);
  expect(after.lines[0]).toBe(before.lines[0]);
});
