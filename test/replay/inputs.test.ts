// What a decision rested on. The mutation benchmark has amounts, rankings, dates and refusals in three languages.
import { createAgent, defineAction, Recordings } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { mayBeDate } from '../../src/replay/dates.ts';
import { fits, masked, says } from '../../src/replay/patterns.ts';
import { click, FINISH, restingOn, table, type, workshop } from './support.ts';

const SAVE = `<button onclick="send('save')">Save</button>`;
const NAME = '<p><label>Name <input></label></p>';
const STOPPED = { status: 'failed', error: { kind: 'replay' }, done: [] };
const given = (variables: Record<string, string | number>) => ({ variables });

describe('a statement of the basis', () => {
  test('is asked for only while recording, and one that is malformed counts as none', async () => {
    const { run } = await workshop(SAVE);
    const asks = ({ model }) => [
      model.requests[0].system.includes('"basis"'),
      'basis' in model.requests[0].schema.properties,
    ];
    expect(asks(await run('Save it', [click('Save'), FINISH], { agent: { replay: 'read' } }))).toEqual([false, false]);
    const recorded = await run('Save it', [{ actions: [click('Save')], basis: { text: 'all of it' } }, FINISH]);
    expect(asks(recorded)).toEqual([true, true]);
    expect(recorded.steps[0].decision).toEqual({ actions: [click('Save')] });
  });

  test('frees a decision from the rest of the page, unless it quotes what was never there', async () => {
    const page = (stock: string, visitors: number) => `<p>${stock}</p><p>${visitors} visitors</p>${SAVE}`;
    const { app, run } = await workshop(page('In stock', 4));
    await run('Save it if it can be had', [restingOn({ text: ['In stock'] }, click('Save')), FINISH]);
    await run('Save it if you can', [restingOn({ text: ['Available'] }, click('Save')), FINISH]);
    app.html = page('In stock', 5);
    expect((await run('Save it if it can be had')).done).toEqual(['save']);
    expect((await run('Save it if you can')).message).toContain('now says "5 visitors", and no longer "4 visitors"');
    app.html = page('Sold out', 4);
    expect(await run('Save it if it can be had')).toMatchObject({
      ...STOPPED,
      message: expect.stringContaining('no longer says "In stock"'),
    });
  });

  test('cannot free it from a figure that the goal names, or from the source of a copied value', async () => {
    const page = (due: string, code: string) => `<p>Due: ${due}</p><p>Code ${code}</p>${NAME}${SAVE}`;
    const { app, run } = await workshop(page('1.950,00', 'KX-41'));
    await run('Pay 1950', [restingOn({}, type('Name', 'KX-41'), click('Save')), FINISH]);
    app.html = page('1.950,50', 'KX-41');
    expect(await run('Pay 1950')).toMatchObject(STOPPED);
    app.html = page('1.950,00', 'PQ-77');
    expect(await run('Pay 1950')).toMatchObject(STOPPED);
  });
});

describe('a decision whose inputs differ', () => {
  const form = `${NAME}<p><label>Rate <select><option>-<option>Child<option>Adult</select></label></p><p><label>Note <input></label></p>${SAVE}`;
  const rate = (value: string) => restingOn({ variables: ['age'] }, { command: 'select', target: 'Rate', value });
  const goal = 'Enrol {{name}}, who is {{age}}, with the note "new"';

  test('goes to the model, and the replay carries on after it; with no model, the run stops and says what differs', async () => {
    const { run } = await workshop(form);
    const steps = [
      restingOn({}, type('Name', '{{name}}')),
      rate('Child'),
      restingOn({}, type('Note', 'new'), click('Save')),
    ];
    await run(goal, [...steps, restingOn({}, FINISH)], given({ name: 'Ann', age: 9 }));
    expect((await run(goal, undefined, given({ name: 'Bob', age: 9 }))).done).toEqual(['save Bob Child new']);
    const stopped = await run(goal, undefined, given({ name: 'Cyd', age: 40 }));
    expect(stopped).toMatchObject(STOPPED);
    expect(stopped.message).toContain(
      'step 2 of 4 (select combobox "Rate"): it rested on {{age}}, which was "9" and is now "40"',
    );

    const asked = await run(goal, [rate('Adult')], given({ name: 'Cyd', age: 40 }));
    expect(asked).toMatchObject({ status: 'succeeded', done: ['save Cyd Adult new'], usage: { calls: 1 } });
    expect((await run(goal, undefined, given({ name: 'Dov', age: 40 }))).done).toEqual(['save Dov Adult new']);
  });

  test('does not send again what the model has sent, or pass over a field that its choice brought up', async () => {
    const { app, run } = await workshop(form);
    await run(
      goal,
      [restingOn({}, type('Name', '{{name}}')), rate('Adult'), restingOn({}, click('Save')), FINISH],
      given({ name: 'Ann', age: 30 }),
    );
    const agent = { replay: 'read' } as const;
    const both = await run(goal, [[...rate('Child').actions, click('Save')]], {
      ...given({ name: 'Bob', age: 9 }),
      agent,
    });
    expect(both).toMatchObject({ status: 'succeeded', done: ['save Bob Child '] });

    app.html = `${form.replace('<select>', '<select onchange="more.hidden = false">')}<p id="more" hidden><label>Guardian <input></label>`;
    const more = await run(goal, [rate('Child'), [type('Guardian', 'Eve'), click('Save')], FINISH], {
      ...given({ name: 'Bob', age: 9 }),
      agent,
    });
    expect(more.done).toEqual(['save Bob Child  Eve']);
  });
});

describe('the strict rule', () => {
  test('calls the model for the first of twenty rows only, though the list and the references grow', async () => {
    const guests: string[] = [];
    const { page, site, store } = await workshop('', {
      '/': () =>
        `<h1>Guests</h1><form method="post" action="/add"><label>Name <input name="n"></label><button>Add</button></form><ul>${guests.map((guest) => `<li>${guest}`).join('')}</ul>`,
      '/add': ({ body }) => `<p>Saved as G${guests.push(body.slice(2))}.</p>`,
    });
    const model = scriptedModel([[type('Name', '{{name}}'), click('Add')], { ...FINISH, message: 'Saved.' }]);
    await using agent = createAgent({ page, store, model, replay: 'read-write' });
    const names = [...'abcdefghijklmnopqrst'].map((letter) => `Ann${letter}`);
    for (const name of names)
      expect((await agent.run('Invite {{name}}', { url: site.url, variables: { name } })).status).toBe('succeeded');
    expect([guests, model.requests.length]).toEqual([names, 2]);
  });

  test('replays on an unchanged page that has a line on each side of the list that a row is taken from', async () => {
    const { app, run } = await workshop(`${table('Ash', 'Elm')}<p>Page 1 of 2</p>`);
    await run('Remove {{tree}}', [click('Remove', 'Ash'), FINISH], given({ tree: 'Ash' }));
    expect((await run('Remove {{tree}}', undefined, given({ tree: 'Ash' }))).done).toEqual(['remove Ash']);
    app.html = `${table('Ash', 'Elm')}<p>Page 1 of 3</p>`;
    expect(await run('Remove {{tree}}', undefined, given({ tree: 'Ash' }))).toMatchObject(STOPPED);
  });

  test('leaves what to select to the model, once an earlier page has said something else', async () => {
    const page = (days: number) => `<p>${days} days late</p><a href="/letter">Write</a>`;
    const sent: string[] = [];
    const { app, run } = await workshop(page(70), {
      '/letter': `<form method="post" action="/send"><label>Letter <select name="kind"><option><option>Reminder<option>Notice</select></label><button>Send</button></form>`,
      '/send': ({ body }) => `<p>Sent as L${sent.push(body)}.</p>`,
    });
    const goal = 'Write and Send a Letter: a Notice if it is very late, or else a Reminder';
    const replies = (value: string) => [
      click('Write'),
      [{ command: 'select', target: 'Letter', value }, click('Send')],
      FINISH,
    ];
    await run(goal, replies('Notice'));
    app.html = page(5);
    await run(goal, replies('Reminder'));
    expect(sent).toEqual(['kind=Notice', 'kind=Reminder']);
  });

  test("takes another row's figures only under a goal that has no room for a condition", async () => {
    const { run } = await workshop(table(['Ash', '$5'], ['Elm', '$900']));
    for (const goal of ['Remove {{tree}}', 'Remove {{tree}} if cheap'])
      await run(goal, [click('Remove', 'Ash'), FINISH], given({ tree: 'Ash' }));
    expect((await run('Remove {{tree}}', undefined, given({ tree: 'Elm' }))).done).toEqual(['remove Elm']);
    expect(await run('Remove {{tree}} if cheap', undefined, given({ tree: 'Elm' }))).toMatchObject(STOPPED);
  });

  test('takes a button that the goal mentions, and that was left alone, for a choice', async () => {
    const { run } = await workshop(`${NAME}${SAVE}<button>Reject</button>`);
    const goal = 'Save {{name}} if that is a person, or else reject it';
    await run(goal, [[type('Name', '{{name}}'), click('Save')], FINISH], given({ name: 'Ann' }));
    expect(await run(goal, undefined, given({ name: 'Acme Ltd' }))).toMatchObject(STOPPED);
  });

  test('does not take a typed figure for the name of a row that has it by chance', async () => {
    const { run } = await workshop(`<label>Amount <input></label>${table(['Old oak', '100'], ['Young pine', '250'])}`);
    const goal = 'Remove {{amount}} of the oaks';
    const actions = [type('Amount', '{{amount}}'), click('Remove', 'Old oak')];
    await run(goal, [actions, FINISH], given({ amount: 100 }));
    expect((await run(goal, [actions, FINISH], given({ amount: 250 }))).done).toEqual(['remove Old oak 250']);
  });

  test('holds a figure that the goal names in the outcome', async () => {
    const page = (total: string) => `<button onclick="said.textContent = 'New total ${total}'">Apply</button>`;
    const { app, run } = await workshop(page('80.00'));
    await run('Apply it, and see that the total is 80', [click('Apply'), FINISH]);
    app.html = page('180.00');
    expect(await run('Apply it, and see that the total is 80')).toMatchObject(STOPPED);
  });

  test('ties a press on a bare number, which may be a day in a calendar, to the day', async () => {
    const { run, store } = await workshop(
      [16, 17].map((day) => `<button onclick="send(${day})">${day}</button>`).join(''),
    );
    await run('Book tomorrow', [click('17'), FINISH]);
    const recordings = new Recordings(store);
    const recording = await recordings.get((await recordings.list()).recordings[0].id);
    await recordings.add(JSON.parse(JSON.stringify(recording).replace(/"day":"[^"]+"/, '"day":"2020-01-16"')));
    expect(await run('Book tomorrow')).toMatchObject({ ...STOPPED, message: expect.stringContaining('the date') });
  });

  test('never repeats a value that was read from a screenshot', async () => {
    const { run } = await workshop(`<canvas></canvas>${NAME}${SAVE}`);
    await run('Enter the meter', [{ command: 'screenshot' }, [type('Name', 'K7'), click('Save')], FINISH]);
    expect(await run('Enter the meter')).toMatchObject({ ...STOPPED, message: expect.stringContaining('picture') });
  });

  test("counts what a caller's action returned, and a script's constants", async () => {
    let total = '111.11';
    const actions = [
      defineAction({ name: 'total', description: 'total', schema: z.object({}), risk: 'none', run: () => total }),
    ];
    const { app, run } = await workshop(`<p>Sum: 20.50</p>${NAME}${SAVE}`);
    await run('Book the file', [{ command: 'total' }, [type('Name', total), click('Save')], FINISH], {
      agent: { actions },
    });
    expect((await run('Book the file', undefined, { agent: { actions } })).done).toEqual(['save 111.11']);
    total = '999.99';
    expect(await run('Book the file', undefined, { agent: { actions } })).toMatchObject({
      ...STOPPED,
      message: expect.stringContaining('999.99'),
    });

    const code =
      "await text(); const sum = '20.50'; await type({ target: 'Name', text: sum }); await click({ target: 'Save' });";
    await run('Book the sum', [{ command: 'script', code }, FINISH], { strategy: 'script' });
    expect((await run('Book the sum', undefined, { strategy: 'script' })).done).toEqual(['save 20.50']);
    app.html = app.html.replace('20.50', '77.00');
    expect(await run('Book the sum', undefined, { strategy: 'script' })).toMatchObject(STOPPED);
  });
});

describe('a file', () => {
  test.each([
    ['the strict rule', [], undefined],
    ['a statement', [{ command: 'read', file: 'bill.csv' }], { text: ['111.11'] }],
  ])('is an input under %s', async (_, reading, basis) => {
    let total = '111.11';
    const { run } = await workshop(`<a href="/bill">Bill</a>${NAME}${SAVE}`, {
      '/bill': (_, response) =>
        void response.writeHead(200, { 'content-disposition': 'attachment; filename=bill.csv' }).end(`total\n${total}`),
    });
    await run('Book the bill', [
      click('Bill'),
      ...reading,
      { actions: [type('Name', total), click('Save')], basis },
      FINISH,
    ]);
    const again = await run('Book the bill');
    expect(again.done, again.message).toEqual(['save 111.11']);
    total = '999.99';
    expect(await run('Book the bill')).toMatchObject({ ...STOPPED, message: expect.stringContaining('999.99') });
  });

  test('is not saved again from rows that were written out, once the list has grown', async () => {
    const { app, run } = await workshop(table('Ash', 'Elm'));
    await run('Save the list', [
      restingOn({}, { command: 'save_as', file: 'trees.csv', rows: [['Ash'], ['Elm']] }),
      FINISH,
    ]);
    expect((await run('Save the list')).downloads).toHaveLength(1);
    app.html = table('Ash', 'Elm', 'Oak');
    expect(await run('Save the list')).toMatchObject({ ...STOPPED, downloads: [] });
  });
});

test('a refusal that is gone again by the next look stops a replay', async () => {
  const page = (text: string) =>
    `<button onclick="send('save', '${text}').then(() => setTimeout(() => (said.textContent = ''), 600))">Save</button>`;
  const { app, run } = await workshop(page('Saved as 17'));
  await run('Save it', [click('Save'), FINISH]);
  app.html = page('Saved as 18');
  expect((await run('Save it')).status).toBe('succeeded');
  app.html = page('Not allowed');
  expect(await run('Save it')).toMatchObject({ status: 'failed', message: expect.stringContaining('Not allowed') });
});

test('a form that the browser refused at first replays, and is not sent twice once it is let through', async () => {
  const form = (mark: string) =>
    `<form onsubmit="send('save'); return false"><label>Title <input ${mark}></label><button>Save</button></form>`;
  const { app, run } = await workshop(form('required'));
  await run('Save Ash', [restingOn({}, click('Save')), restingOn({}, type('Title', 'Ash'), click('Save')), FINISH]);
  expect(await run('Save Ash')).toMatchObject({ status: 'succeeded', done: ['save Ash'] });
  app.html = form('');
  expect(await run('Save Ash')).toMatchObject({ status: 'failed', done: ['save '] });
});

test('a link that the goal names is found again when the time beside it has aged, unless that time was an input', async () => {
  const post = (author: string, age: string) =>
    `<ul><li><h3>${author} wrote <time>${age}</time> here</h3><a href="#" onclick="send('open')">bill-7.pdf</a><li><h3>Ned wrote</h3><a href="#">notes.txt</a></ul>`;
  const { app, run } = await workshop(post('Ann', 'now'));
  const goals = {
    'Open bill-7.pdf': {},
    'Open bill-7.pdf if new': { text: ['now'] },
    'Open bill-7.pdf, strictly': undefined,
  };
  for (const [goal, basis] of Object.entries(goals))
    await run(goal, [{ actions: [click('bill-7.pdf')], basis }, FINISH]);
  app.html = post('Ann', '2 hours ago');
  const done = [];
  for (const goal of Object.keys(goals)) done.push((await run(goal)).done);
  expect(done).toEqual([['open'], [], []]);
  app.html = post('Bob', '2 hours ago');
  expect(await run('Open bill-7.pdf')).toMatchObject(STOPPED);
});

test('a recording is used only under the instructions that it was made under', async () => {
  const { run } = await workshop(SAVE);
  const under = (instructions?: string) => ({ agent: { instructions } });
  await run('Save it', [click('Save'), FINISH], under('Be quick.'));
  expect((await run('Save it', undefined, under('Be quick.'))).done).toEqual(['save']);
  for (const other of ['Never save.', undefined])
    expect(await run('Save it', undefined, under(other))).toMatchObject({ ...STOPPED, outcomes: ['miss'] });
});

describe('work that is hard to tell apart', () => {
  test('blank rows are filled in by their order, while there are as many and they are blank', async () => {
    const rows = (...values: string[]) =>
      `<table>${values.map((value) => `<tr><td><input aria-label="Amount" value="${value}">`).join('')}</table>${SAVE}`;
    const { app, run } = await workshop(rows('', ''));
    const fillIn = ({ text }) => {
      const [first, second] = [...text.matchAll(/\[(e\d+) textbox/g)].map(([, id]) => id);
      return restingOn({}, type(first, '{{a}}'), type(second, '{{b}}'), click('Save'));
    };
    await run('Enter {{a}} and {{b}}', [fillIn, FINISH], given({ a: 11, b: 22 }));
    const again = () => run('Enter {{a}} and {{b}}', undefined, given({ a: 33, b: 44 }));
    expect((await again()).done).toEqual(['save 33 44']);
    for (app.html of [rows('', '', ''), rows('5', '')]) expect(await again()).toMatchObject(STOPPED);
  });

  test('ports of one name are joined as they were', async () => {
    const port = (index: number) =>
      `<circle role="button" aria-label="port" cx="${30 + index * 60}" cy="30" r="12" onpointerdown="from = ${index}" onpointerup="send(from + ' to ${index}')"/>`;
    const { run } = await workshop(`<svg width="300" height="60">${[0, 1, 2, 3].map(port).join('')}</svg>`);
    const join = ({ text }) => {
      const ids = [...text.matchAll(/\[(e\d+) button "port"/g)].map(([, id]) => id);
      return { command: 'drag', target: ids[1], to: ids[2] };
    };
    await run('Join the two boxes', [join, FINISH]);
    expect((await run('Join the two boxes')).done).toEqual(['1 to 2']);
  });

  test('code that the goal spells out is typed again, though it has a digit and the page has figures', async () => {
    const { run } = await workshop(`<p>Autosave: 5 minutes</p><label>Code <input></label>${NAME}${SAVE}`);
    const goal = 'Save the code "total = 0" as {{file}}';
    await run(
      goal,
      [[type('Code', 'total = 0'), type('Name', '{{file}}'), click('Save')], FINISH],
      given({ file: 'a.py' }),
    );
    expect((await run(goal, undefined, given({ file: 'b.py' }))).done).toEqual(['save total = 0 b.py']);
  });

  test('a point follows the text that was under it', async () => {
    const files = (...names: string[]) =>
      `<ul style="position: fixed; top: 0; margin: 0" onclick="send(event.target.textContent)">${names.map((name) => `<li style="height: 30px; display: flex"><span><span>${name}</span></span></li>`).join('')}</ul>`;
    const { app, run } = await workshop(files('a.txt', 'notes.txt'));
    const first = await run('Open notes.txt', [{ command: 'click', target: { x: 65, y: 38 } }, FINISH]);
    expect(first.done).toEqual(['notes.txt']);
    app.html = files('a.txt', 'b.txt', 'notes.txt');
    const again = await run('Open notes.txt');
    expect(again.done, again.message).toEqual(['notes.txt']);
  });

  test("a point on words that each row has is not taken for another row's", async () => {
    const files = (...names: string[]) =>
      `<table style="position: fixed; top: 0" onclick="send(event.target.closest('tr').cells[1].textContent)">${names.map((name) => `<tr style="height: 30px"><td>Fetch<td>${name}`).join('')}</table>`;
    const { app, run } = await workshop(files('a.txt', 'notes.txt'));
    await run('Fetch notes.txt', [restingOn({}, { command: 'click', target: { x: 20, y: 48 } }), FINISH]);
    app.html = files('a.txt', 'b.txt', 'notes.txt');
    expect((await run('Fetch notes.txt')).done).toEqual(['notes.txt']);
  });

  test('the same instruction on two stages of one page keeps two recordings', async () => {
    const { page, store, url, app } = await workshop(
      `<h1 id="stage">Shipping</h1><button onclick="send(stage.textContent); stage.textContent = stage.textContent === 'Shipping' ? 'Payment' : 'Over'">Next</button>`,
    );
    for (const model of [scriptedModel([click('Next'), FINISH, click('Next'), FINISH]), undefined]) {
      await using agent = createAgent({ page, store, model, replay: 'read-write', recordings: { waitMs: 0 } });
      await agent.act('Continue', { url });
      await agent.act('Continue');
    }
    expect(app.done).toEqual(['Shipping', 'Payment', 'Shipping', 'Payment']);
    expect((await new Recordings(store).list()).recordings).toHaveLength(2);
  });

  test("the library's own notices are not recorded as page text", async () => {
    const dots = '<circle r="3" cx="9" cy="9" style="cursor: pointer" onclick="1"/>'.repeat(60);
    const { run, store } = await workshop(
      `<button onclick="chart.style.display = ''">Show</button><svg id="chart" style="display: none">${dots}</svg>`,
    );
    const first = await run('Show the chart', [click('Show'), FINISH]);
    expect(first.steps[1].observation.text).toContain('more alike');
    const recordings = new Recordings(store);
    expect(JSON.stringify(await recordings.get((await recordings.list()).recordings[0].id))).not.toContain('alike');
  });
});

test('text is compared by its figures in any notation, and in scripts without spaces', () => {
  expect([says('Summe 1.300,50 €', '1,300.5'), says('Total 950.50', '950'), says('合計９５０円', '950')]).toEqual([
    true,
    false,
    true,
  ]);
  const registered = masked('受付番号1234で登録しました');
  expect(['受付番号77で登録しました', '全1200件を削除しました'].map((text) => fits(registered, text, {}))).toEqual([
    true,
    false,
  ]);
  expect(['Saved 2 rows', 'Saved 0 rows'].map((text) => fits(masked('Saved 3 rows'), text, {}))).toEqual([true, false]);
});

test('text may be a date in any language', () => {
  expect(
    ['2030-05-17', '17.5.', 'Oktober', 'Rapport de février', '5月17日', 'Montag'].filter((text) => !mayBeDate(text)),
  ).toEqual([]);
  expect(['12.00', '352', 'Kettle', 'You may go'].filter(mayBeDate)).toEqual([]);
});
