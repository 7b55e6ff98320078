import { ActionSpace, defineAction } from 'tabwright';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { open } from '../support/browser.ts';

test('clicks are trusted, with any button and count, and say whether anything changed', async () => {
  const { page, perform } = await open(`<button id="b">File</button><p id="out"></p><button>Idle</button>
    <script>for (const type of ['dblclick', 'contextmenu']) b.addEventListener(type, (event) => { event.preventDefault(); out.append(type, event.isTrusted) })</script>`);
  expect((await perform({ command: 'click', target: 'File', count: 2 })).pageChanged).toBe(true);
  await perform({ command: 'click', target: 'File', button: 'right' });
  expect(await page.textContent('#out')).toBe('dblclicktruecontextmenutrue');
  expect(await perform({ command: 'click', target: 'Idle' })).toMatchObject({
    pageChanged: false,
    message: 'Clicked e2 (button "Idle"). Nothing visible changed.',
  });
});

describe('type', () => {
  test('fires the key events that the page listens for, and can submit', async () => {
    const { page, perform, site } = await open({
      '/': `<form method="post" action="/save"><input name="q" aria-label="Query" value="old"></form>
        <script>addEventListener('keyup', (event) => { sessionStorage.keys = (sessionStorage.keys ?? '') + event.code + ' ' })</script>`,
      '/save': 'Saved',
    });
    const result = await perform({ command: 'type', target: 'Query', text: 'a B1', submit: true });
    expect(result).toMatchObject({ navigated: true, submitted: 'yes' });
    expect(site.requests.at(-1)).toMatchObject({ method: 'POST', body: 'q=a+B1' });
    expect(await page.evaluate('sessionStorage.keys')).toMatch(/^KeyA Space KeyB Digit1 /);
  });

  test.each([0, 40])('keeps up with a mask that moves its caret %i ms later', async (ms) => {
    const { page, perform } = await open(`<input id="d" aria-label="Expiry"><script>d.onkeydown = () => {};
      d.oninput = () => { d.value = d.value.replace(/\\D/g, '').replace(/^(..)(.)/, '$1/$2'); d.setSelectionRange(0, 0); setTimeout(() => d.setSelectionRange(9, 9), ${ms}) }</script>`);
    expect((await perform({ command: 'type', target: 'Expiry', text: '0931' })).message).toContain('It shows "09/31"');
    expect(await page.inputValue('#d')).toBe('09/31');
  });

  test.each([
    ['is too long', '<input aria-label="Field" maxlength="3">', 'abcdef', 'validation', /holds "abc".*at most 3/],
    [
      'is filtered',
      `<input aria-label="Field" oninput="value = value.replace(/\\D/g, '')">`,
      'a1b2',
      'validation',
      /holds "12"/,
    ],
    [
      'loses its decimal point',
      `<input aria-label="Field" oninput="value = value.replace(/\\D/g, '')">`,
      '1.5',
      'validation',
      /holds "15"/,
    ],
    ['is not a date', '<input aria-label="Field" type="date">', '03/09/2027', 'invalid', /write it as 2030-01-31/],
    ['goes to a read-only field', '<input aria-label="Field" readonly>', 'a', 'invalid', /read-only/],
    ['goes to a list', '<select aria-label="Field"><option>a</select>', 'a', 'invalid', /use select/],
    ['goes to a button', '<button>Field</button>', 'a', 'invalid', /use click/],
  ])('fails when the text %s', async (_, html, text, kind, message) => {
    const { executor } = await open(html);
    expect(await executor.execute({ command: 'type', target: 'Field', text })).toMatchObject({
      ok: false,
      error: { kind },
      message: expect.stringMatching(message),
    });
  });

  test('fills variables in one pass', async () => {
    const { executor, page } = await open('<textarea aria-label="Note"></textarea>');
    await executor.execute(
      { command: 'type', target: 'Note', text: '{{a}}\n{{b}}' },
      { variables: { a: '{{b}}', b: 7 } },
    );
    expect(await page.inputValue('textarea')).toBe('{{b}}\n7');
  });
});

describe('select', () => {
  test('takes several values, and lists the options when one is missing', async () => {
    const { executor, page, perform } = await open(
      '<select id="s" aria-label="Days" multiple><option>Mon<option selected>Tue<option>Wed</select>',
    );
    await perform({ command: 'select', target: 'Days', value: ['mon', 'Wed'] });
    expect(await page.evaluate('[...s.selectedOptions].map((option) => option.value)')).toEqual(['Mon', 'Wed']);
    expect((await executor.execute({ command: 'select', target: 'Days', value: 'Sun' })).message).toContain(
      'Its options are "Mon", "Tue", "Wed"',
    );
  });

  test('chooses from a hand-made list, not from the same words elsewhere', async () => {
    const { page, perform } =
      await open(`<p>Urgent</p><button id="b">Priority</button><div id="l" hidden><div>Routine</div><div>Urgent</div></div>
      <script>b.onclick = () => { l.hidden = false }; l.onclick = (event) => { document.title = event.target.textContent; l.hidden = true }</script>`);
    await perform({ command: 'select', target: 'Priority', value: 'Urgent' });
    expect(await page.title()).toBe('Urgent');
  });
});

test('check reaches the state asked for, or says that it did not', async () => {
  const { executor, page, perform } =
    await open(`<label><input id="a" type="checkbox" checked> News</label><label><input type="checkbox" onclick="return false"> Locked</label>
    <div id="s" role="switch" aria-checked="false" onclick="this.ariaChecked = this.ariaChecked === 'false'">Dark</div>`);
  expect((await perform({ command: 'check', target: 'News' })).pageChanged).toBe(false);
  await perform({ command: 'check', target: 'News', checked: false });
  await perform({ command: 'check', target: 'Dark' });
  expect(await page.evaluate('[a.checked, s.ariaChecked]')).toEqual([false, 'true']);
  expect((await executor.execute({ command: 'check', target: 'Locked' })).error?.kind).toBe('validation');
});

test('press takes keys as people write them', async () => {
  const { executor, page, perform } = await open('<input aria-label="Note" value="draft">');
  await perform({ command: 'press', key: 'ctrl+A', target: 'Note' });
  await perform({ command: 'press', key: 'backspace' });
  expect(await page.inputValue('input')).toBe('');
  expect((await executor.execute({ command: 'press', key: 'hello' })).message).toContain('for text, use type');
});

test('scroll moves the pane that a person would, and says how much is left', async () => {
  const { page, perform } = await open(
    `<body style="margin:0;overflow:hidden"><main id="m" style="height:100vh;overflow:auto"><p style="height:1500px;margin:0">Top</p></main>`,
  );
  expect((await perform({ command: 'scroll' })).message).toBe('Scrolled down 648px; 132px more.');
  expect((await perform({ command: 'scroll' })).message).toContain('that is the end');
  expect((await perform({ command: 'scroll' })).pageChanged).toBe(false);
  expect(await page.evaluate('m.scrollTop')).toBe(780);
});

test('wait returns when the text comes, and fails when it does not', async () => {
  const { executor, page } = await open('<p id="p">Queued</p>');
  const waiting = executor.execute({ command: 'wait', text: 'Ready' });
  await page.evaluate(`p.textContent = 'Ready'`);
  expect((await waiting).ok).toBe(true);
  expect((await executor.execute({ command: 'wait', target: 'Download', ms: 200 })).error?.kind).toBe('timeout');
});

test("a caller's own action stops at a failure that it has not looked at", async () => {
  const save = defineAction({
    name: 'save',
    description: 'save the list',
    schema: z.object({ looks: z.boolean() }),
    async run({ looks }, { execute }) {
      const typed = await execute({ command: 'type', target: 'Title', text: 'Trip' });
      if (looks && !typed.ok) await execute({ command: 'type', target: 'Name', text: 'Trip' });
      await execute({ command: 'click', target: 'Save' });
      return 'Saved';
    },
  });
  const html = '<form method=post><input name=n aria-label=Name><button>Save</button></form>';
  const { site, executor } = await open(html, { actions: new ActionSpace([save]) });
  expect(await executor.execute({ command: 'save', looks: false })).toMatchObject({
    ok: false,
    message: expect.stringContaining('Title'),
  });
  expect((await executor.execute({ command: 'save', looks: true })).ok).toBe(true);
  expect(site.requests.filter(({ method }) => method === 'POST').map(({ body }) => body)).toEqual(['n=Trip']);
});

test("a caller's own action gets typed arguments, the page and the action path", async () => {
  const rename = defineAction({
    name: 'rename',
    description: 'rename the list',
    schema: z.object({ to: z.string().transform((text) => text.toUpperCase()) }),
    async run({ to }, { page, execute }) {
      if (to === 'NO') throw new Error('not allowed');
      await execute({ command: 'type', target: 'Name', text: to });
      return { value: await page.inputValue('input') };
    },
  });
  const { executor, perform } = await open('<input aria-label="Name">', { actions: new ActionSpace([rename]) });
  const seen = [];
  executor.use((action, next) => {
    seen.push(action.command);
    return next();
  });
  expect(await perform({ command: 'rename', to: 'trip' })).toMatchObject({
    data: { value: 'TRIP' },
    pageChanged: true,
  });
  expect(seen).toEqual(['rename', 'type']);
  expect((await executor.execute({ command: 'rename', to: 'no' })).error).toEqual({
    kind: 'action',
    message: 'rename failed: not allowed',
  });
});

test('evaluate is off unless it is enabled', async () => {
  const action = { command: 'evaluate', code: 'document.title.length' };
  expect((await (await open('<title>Four</title>')).executor.execute(action)).error?.kind).toBe('policy');
  const { perform } = await open('<title>Four</title>', { actions: new ActionSpace().with('evaluate') });
  expect((await perform(action)).data).toBe(4);
});
