import { createAgent, defineAction, Recordings } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { click, FINISH, restingOn, table, type, workshop } from './support.ts';

const FORM = `<h1>Contact</h1><p><label>Name <input></label></p><p><label>Town <input></label></p><button onclick="send('save')">Save</button>`;
const REMOVE = 'Remove {{tree}}';
const tree = (name: string) => ({ variables: { tree: name } });

describe('replaying', () => {
  test('does a recorded task again with no model, and says only that it was replayed', async () => {
    const { run } = await workshop(FORM);
    const goal = 'Save Ann, of Leeds';
    const first = await run(goal, [[type('Name', 'Ann'), type('Town', 'Leeds'), click('Save')], FINISH]);
    expect(first.outcomes).toEqual(['miss', 'saved']);
    expect(await run(goal)).toMatchObject({
      status: 'succeeded',
      message: 'Replayed 3 recorded steps.',
      done: ['save Ann Leeds'],
      usage: { calls: 0 },
      outcomes: ['hit'],
    });
  });

  test('leaves out the actions that failed', async () => {
    const { run } = await workshop(table('Ash', 'Birch'));
    await run('Remove Birch', [click('Remove'), click('Remove', 'Birch'), FINISH], { agent: { recovery: false } });
    expect(await run('Remove Birch')).toMatchObject({ message: 'Replayed 1 recorded step.', done: ['remove Birch'] });
  });

  test('finds a target that is beyond the token budget, and sees a look-alike there', async () => {
    const { app, run } = await workshop(table('Ash', 'Birch'));
    await run(REMOVE, [click('Remove', 'Ash'), FINISH], tree('Ash'));
    const many = Array.from({ length: 600 }, (_, index) => `Sapling number ${index}`);
    app.html = table('Oak', ...many, 'Yew', 'Oak');
    const far = await run(REMOVE, undefined, tree('Yew'));
    expect(far.steps[0].observation.text).not.toContain('Yew');
    expect(far).toMatchObject({ status: 'succeeded', done: ['remove Yew'] });
    expect(await run(REMOVE, undefined, tree('Oak'))).toMatchObject({ status: 'failed', done: [] });
  });

  test('tells frames apart, and follows popups and tabs by the order in which they opened', async () => {
    const inner = `<button onclick="parent.send(location.search)">Pay</button>`;
    const frame = (name: string) => `<iframe title="${name}" src="/inner?${name}"></iframe>`;
    const link = '<a href="/terms" target="_blank">Terms</a>';
    const { app, run } = await workshop(link + frame('Card') + frame('Bank'), {
      '/inner': inner,
      '/terms': '<title>Terms</title><h1>Our terms</h1>',
    });
    await run('Read the terms, then pay by bank', [
      click('Terms'),
      { command: 'switch_tab', tab: 't1' },
      ({ text }) => ({ command: 'click', target: /frame "Bank":\s+\[(e\d+)/.exec(text)?.[1] }),
      FINISH,
    ]);
    app.html = link + frame('Bank') + frame('Card');
    expect(await run('Read the terms, then pay by bank')).toMatchObject({ status: 'succeeded', done: ['?Bank'] });
  });

  test('clicks plain text, a selector and a point again', async () => {
    const html = `<p>Harbour view</p><p id="two">Garden room</p><canvas width="99" height="99" style="position:fixed;left:200px;top:200px"></canvas>
      <script>addEventListener('click', ({ target }) => send(target.textContent || 'canvas'))</script>`;
    const { run } = await workshop(html);
    const aims = ['Harbour', { selector: '#two' }, { x: 250, y: 250 }].map((target) => ({ command: 'click', target }));
    const first = await run('Pick them', [...aims, FINISH]);
    expect(first.done).toHaveLength(3);
    expect(await run('Pick them')).toMatchObject({ status: 'succeeded', done: first.done });
  });

  test('keeps a long batch within the limit of steps', async () => {
    const { run } = await workshop('<p><button onclick="count.textContent++">More</button><p id="count">0</p>');
    await run('Count up', [[...Array(32).fill(click('More'))], FINISH]);
    const again = await run('Count up');
    expect(again.status).toBe('succeeded');
    expect(again.steps.at(-1)?.observation.text).toContain('32');
  });

  test("calls a caller's own action again", async () => {
    const noted: string[] = [];
    const schema = z.object({ text: z.string() });
    const actions = [
      defineAction({ name: 'note', description: 'note', schema, run: ({ text }) => void noted.push(text) }),
    ];
    const { run } = await workshop(FORM);
    await run('Note {{tree}}', [{ command: 'note', text: 'Ash' }, FINISH], { ...tree('Ash'), agent: { actions } });
    await run('Note {{tree}}', undefined, { ...tree('Elm'), agent: { actions } });
    expect(noted).toEqual(['Ash', 'Elm']);
  });
});

describe('a page that has changed', () => {
  test.each([
    [
      'a longer word, a longer name, and the name in another column',
      table('Birchwood', 'Silver Birch', ['Ash', 'Birch']),
    ],
    ['two rows of the name', table(['Birch', 'young'], ['Birch', 'old'])],
    ['the same row under another heading', table('Birch', 'Ash').replace('Trees', 'Protected trees')],
    ['a renamed button', table('Birch', 'Ash').replaceAll('>Remove<', '>Remove all<')],
  ])('does nothing, and names the step, where there is only %s', async (_, html) => {
    const { app, run } = await workshop(table('Ash', 'Birch'));
    await run('Remove Birch', [click('Remove', 'Birch'), FINISH]);
    app.html = html;
    const again = await run('Remove Birch');
    expect(again).toMatchObject({ status: 'failed', error: { kind: 'replay' }, done: [] });
    expect(again.message).toContain('step 1 of 1 (click button "Remove" in "Birch")');
  });

  test('does not take a lone card for the one that was there before', async () => {
    const card = (name: string) => `<div><div>${name}</div><button onclick="send('${name}')">Remove</button></div>`;
    const { app, run } = await workshop(card('Birch'));
    await run('Remove Birch', [click('Remove'), FINISH]);
    expect((await run('Remove Birch')).done).toEqual(['Birch']);
    app.html = card('Ash');
    expect(await run('Remove Birch')).toMatchObject({ status: 'failed', done: [] });
  });

  test('does not untick a box that it once ticked', async () => {
    const box = (state: string) => `<label><input type="checkbox" ${state} onchange="send('set')"> Alerts</label>`;
    const { app, run } = await workshop(box(''));
    await run('Turn on alerts', [restingOn({}, click('Alerts')), FINISH]);
    app.html = box('checked');
    expect(await run('Turn on alerts')).toMatchObject({ error: { kind: 'replay' }, done: [] });
  });

  test('does not accept a dialog that asks something else', async () => {
    const asking = (question: string) => `<button onclick="confirm('${question}') && send('yes')">Clear</button>`;
    const { app, run } = await workshop(asking('Clear 3 drafts?'));
    await run('Clear the drafts', [click('Clear'), restingOn({}, { command: 'dialog', accept: true }), FINISH]);
    app.html = asking('Clear 12 drafts?');
    expect((await run('Clear the drafts')).done).toEqual(['yes']);
    app.html = asking('Clear the whole account?');
    expect(await run('Clear the drafts')).toMatchObject({ message: expect.stringContaining('step 2'), done: [] });
  });

  test('fails when a step no longer has its effect', async () => {
    const { app, run } = await workshop(FORM);
    await run('Save it', [click('Save'), FINISH]);
    app.broken = true;
    expect((await run('Save it')).message).toContain('it was done, but the server answered 500');
    app.broken = false;
    app.html = FORM.replace("send('save')", "send('save', 'Declined')");
    expect((await run('Save it')).message).toContain('it was done, but the page does not show "Saved"');
    app.html = FORM.replace("send('save')", '');
    expect((await run('Save it')).message).toContain('it was done, but it sent nothing to the site');
  });

  test('is repaired by the model from that step on, and the recording is updated', async () => {
    const { app, run } = await workshop(FORM);
    const goal = 'Save {{name}}';
    await run(goal, [type('Name', '{{name}}'), click('Save'), FINISH], { variables: { name: 'Ann' } });
    app.html = FORM.replace('>Save<', '>Store<');

    const strict = await run(goal, [], { variables: { name: 'Bob' }, agent: { replay: 'read' } });
    expect(strict).toMatchObject({ status: 'failed', usage: { calls: 0 }, done: [] });
    expect(strict.message).toContain('step 2 of 2');

    const repaired = await run(goal, [[click('Store')], FINISH], { variables: { name: 'Bob' } });
    expect(repaired).toMatchObject({ done: ['save Bob '], outcomes: ['hit', 'diverged', 'saved'] });
    expect(repaired.model?.requests[0].text).toContain('Typed "Bob"');
    expect(await run(goal, undefined, { variables: { name: 'Cy' } })).toMatchObject({ done: ['save Cy '] });
  });

  test('keeps the recording when the model finds nothing left to do', async () => {
    const { app, run } = await workshop(`<button onclick="this.append('!')">Edit</button>${table('Ash', 'Birch')}`);
    await run(REMOVE, [click('Edit'), click('Remove', 'Ash'), FINISH], tree('Ash'));
    expect((await run(REMOVE, [FINISH], tree('Elm'))).outcomes).toEqual(['hit', 'diverged']);
    app.html = app.html.replaceAll('Ash', 'Oak');
    expect((await run(REMOVE, undefined, tree('Oak'))).done).toEqual(['remove Oak']);
  });
});

describe('variables', () => {
  test('carry into a row, although the model wrote the value out and the rest of the row differs', async () => {
    const { run } = await workshop(
      table(['Birch', '$12', 'In stock'], ['Birchwood', '$9', 'Low'], ['Ash', '$30', 'Sold out']),
    );
    await run(REMOVE, [restingOn({}, click('Remove', 'Ash')), FINISH], tree('Ash'));
    expect(await run(REMOVE, undefined, tree('Birch'))).toMatchObject({ status: 'succeeded', done: ['remove Birch'] });
  });

  test('carry into typed text and addresses, and stay text', async () => {
    const { run, site } = await workshop(FORM);
    const goal = 'Look up {{name}} and save them';
    const open = { command: 'navigate', url: `${site.url}/?q=Ann+Lee&lang=en` };
    await run(goal, [open, restingOn({}, type('Name', 'Dear Ann Lee')), click('Save'), FINISH], {
      variables: { name: 'Ann Lee' },
    });
    const name = 'R&D #2 {{name}} $&';
    expect(await run(goal, undefined, { variables: { name } })).toMatchObject({ done: [`save Dear ${name} `] });
    const asked = site.requests.findLast(({ url }) => url.includes('?q='));
    expect([...new URL(asked?.url ?? '', site.url).searchParams]).toEqual([
      ['q', name],
      ['lang', 'en'],
    ]);
  });

  test.each([
    ['no step uses it', { name: 'Ann', mode: 'fast' }, [type('Name', '{{name}}')], { name: 'Ann', mode: 'slow' }],
    [
      'it was also typed in another form',
      { name: 'Ann Lee' },
      [type('Name', '{{name}}'), type('Town', 'LEE')],
      { name: 'Bo Yu' },
    ],
    [
      'another had the same value',
      { name: 'York', town: 'York' },
      [type('Name', 'York'), type('Town', 'York')],
      { name: 'Ann', town: 'York' },
    ],
    [
      'it was typed, and is also the name of a button',
      { name: 'Contact' },
      [type('Name', 'Contact'), click('Contact')],
      { name: 'Save' },
    ],
    ['it is new', { name: 'Ann' }, [type('Name', '{{name}}')], { name: 'Ann', urgent: true }],
  ])('a recording is not used for a changed variable when %s', async (_, before, actions, after) => {
    const { run } = await workshop(`${FORM}<button>Contact</button>`);
    await run('Enter {{name}}', [[...actions], FINISH], { variables: before });
    expect((await run('Enter {{name}}', undefined, { variables: before })).message).toContain('Replayed');
    const changed = await run('Enter {{name}}', undefined, { variables: after });
    expect(changed).toMatchObject({ status: 'failed', steps: [] });
    expect(changed.message).toMatch(/\{\{\w+\}\}(, which was| has changed)/);
  });

  test('a small number is not taken for the number of a row', async () => {
    const line = (id: number) => `<li>Line ${id} <input aria-label="Amount"></li>`;
    const { run } = await workshop(`<ul>${line(1)}${line(2)}</ul><button onclick="send('set')">Save</button>`);
    const goal = 'Set line 1 to {{amount}}';
    const enter = { command: 'type', target: { name: 'Amount', near: 'Line 1' }, text: '{{amount}}' };
    await run(goal, [[enter, click('Save')], FINISH], { variables: { amount: 1 } });
    expect((await run(goal, undefined, { variables: { amount: 2 } })).done).toEqual(['set 2 ']);
  });
});

describe('answers', () => {
  const report = (state: string) => `<button onclick="send('show', 'The lift is ${state}')">Show</button>`;
  const output = z.object({ state: z.string() });

  test('are read again by one model call, and are not in the recording', async () => {
    const { app, run, store } = await workshop(report('working'));
    const answer = ({ text }) => ({ ...FINISH, output: { state: /The lift is (\w+)/.exec(text)?.[1] } });
    await run('How is the lift?', [click('Show'), answer], { output });
    const recordings = new Recordings(store);
    const [{ id }] = (await recordings.list()).recordings;
    expect(JSON.stringify(await recordings.get(id))).not.toContain('working');

    app.html = report('broken');
    const again = await run('How is the lift?', [answer], { output, agent: { replay: 'read' } });
    expect(again).toMatchObject({ output: { state: 'broken' }, usage: { calls: 1 }, outcomes: ['hit'] });
    expect(await run('How is the lift?', undefined, { output })).toMatchObject({ status: 'failed', done: [] });
  });

  test('can come from a page that the replay passed through', async () => {
    const { app, run } = await workshop('<p>The lift is working</p><a href="/next">Next</a>', {
      '/next': '<h1>End</h1>',
    });
    await run('How is the lift?', [restingOn({}, click('Next')), { ...FINISH, output: { state: 'working' } }], {
      output,
    });
    app.html = app.html.replace('working', 'stuck');
    const answer = ({ text }) => ({ ...FINISH, output: { state: /The lift is (\w+)/.exec(text)?.[1] } });
    expect((await run('How is the lift?', [answer], { output })).output).toEqual({ state: 'stuck' });
  });

  test('are read again by the recorded script, with no model', async () => {
    const { app, run } = await workshop(table('Ash', 'Elm'));
    const code = `const names = (await tables())[0].cells.map(([name]) => name);
      for (const name of names) await click({ target: { name: 'Remove', near: name } });
      return names;`;
    const options = { output: z.array(z.string()), strategy: 'script' } as const;
    await run(
      'Clear the list',
      [
        { command: 'script', code },
        { ...FINISH, output: ['Ash', 'Elm'] },
      ],
      options,
    );
    app.html = table('Oak', 'Yew', 'Fir');
    expect(await run('Clear the list', undefined, options)).toMatchObject({
      output: ['Oak', 'Yew', 'Fir'],
      done: ['remove Oak', 'remove Yew', 'remove Fir'],
      usage: { calls: 0 },
    });
  });

  test('are not taken from a script that has them written in', async () => {
    const { app, run } = await workshop(report('working'));
    const code = "await click({ target: 'Show' }); await text(); return { state: 'working' };";
    const options = { output, strategy: 'script' } as const;
    await run(
      'How is the lift?',
      [
        { command: 'script', code },
        { ...FINISH, output: { state: 'working' } },
      ],
      options,
    );
    app.html = report('broken');
    const again = await run('How is the lift?', [{ ...FINISH, output: { state: 'broken' } }], options);
    expect(again).toMatchObject({ output: { state: 'broken' }, usage: { calls: 1 } });
  });

  test('a script that names elements by id is replayed as what it did', async () => {
    const { app, run } = await workshop(table('Ash', 'Birch'));
    const write = ({ text }) => ({
      command: 'script',
      code: `await click({ target: '${/Birch \| \[(e\d+)/.exec(text)?.[1]}' })`,
    });
    await run(REMOVE, [write, FINISH], { ...tree('Birch'), strategy: 'script' });
    expect(await run(REMOVE, undefined, tree('Ash'))).toMatchObject({ status: 'succeeded', done: ['remove Ash'] });
    app.html = table('Birch', 'Ash');
    expect((await run(REMOVE, undefined, tree('Birch'))).done).not.toContain('remove Ash');
  });

  test('a verdict is never replayed', async () => {
    const { page, store, url } = await workshop(FORM);
    const model = scriptedModel([{ command: 'find', text: 'Save' }, FINISH, { ...FINISH, status: 'failed' }]);
    await using agent = createAgent({ page, store, model, replay: 'read-write' });
    await agent.assert('There is a Save button', { url });
    await expect(agent.assert('There is a Save button', { url })).rejects.toThrow('Could not confirm');
    expect((await new Recordings(store).list()).recordings).toEqual([]);
  });
});

test.each([
  ['failed', [click('Save'), { ...FINISH, status: 'failed' }], {}],
  ['only looked', [{ command: 'read' }, FINISH], {}],
  [
    'asked a person',
    [{ command: 'ask_user', question: 'Who?' }, type('Name', 'Ann'), FINISH],
    { askUser: () => 'Ann' },
  ],
  ['only reads recordings', [click('Save'), FINISH], { replay: 'read' }],
])('a run that %s is not recorded', async (_, replies, agent) => {
  const { run, store } = await workshop(FORM);
  await run('Do it', replies, { agent } as never);
  expect((await new Recordings(store).list()).recordings).toEqual([]);
});
