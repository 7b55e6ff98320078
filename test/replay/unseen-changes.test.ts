// Changes that leave every word on the page, or that are not in its words at all.
import { type Action, type Basis, Recordings, type Variables } from 'tabwright';
import { describe, expect, test } from 'vitest';
import { click, FINISH, table, type, workshop } from './support.ts';

const SAVE = `<button onclick="send('save')">Save</button>`;
const NAME = '<p><label>Name <input></label></p>';
const STOPPED = { status: 'failed', error: { kind: 'replay' }, done: [] };
const headed = (headings: string[], ...rows: string[][]) =>
  table(...rows).replace('<table>', `<table><tr>${headings.map((text) => `<th>${text}`).join('')}<th>Action</tr>`);
const dot = (colour: string) =>
  `<span style="display: inline-block; width: 12px; height: 12px; border-radius: 50%; background: ${colour}"></span>`;

interface Case {
  goal: string;
  variables?: Variables;
  /** The page that is recorded, and one on which the decision no longer holds. */
  pages: [string, string];
  actions: Action[];
  /** What a model that states its basis would say. */
  basis?: Basis;
}

const inRow = (before: string[], after: string[], basis?: Basis): Case => {
  const page = (cells: string[]) =>
    headed(['Tree', 'Felled', 'Kept'], ['Ash', ...cells], ['Elm', 'maybe', 'later'], ['Oak', 'soon', 'never']);
  const actions = [click('Remove', 'Ash')];
  return {
    goal: 'Remove {{tree}} if due',
    variables: { tree: 'Ash' },
    pages: [page(before), page(after)],
    actions,
    basis,
  };
};
const onPage = (before: string, after: string, basis?: Basis): Case => ({
  goal: 'Save {{name}} if that is in order',
  variables: { name: 'Ann' },
  pages: [before + NAME + SAVE, after + NAME + SAVE],
  actions: [type('Name', '{{name}}'), click('Save')],
  basis,
});
const terms = (first: string, second: string) => `<dl><dt>Approved<dd>${first}<dt>Paid<dd>${second}</dl>`;
const modes = (live: boolean) =>
  `<button aria-pressed="${live}">Live</button><button aria-pressed="${!live}">Practice</button>`;
const ticks = (...names: string[]) =>
  `<table>${names.map((name) => `<tr><td>${name}<td><button>Mark</button>`).join('')}</table>${SAVE}`;

const CASES: Record<string, Case> = {
  'words that change columns': inRow(['yes', 'no'], ['no', 'yes'], { text: ['yes | no'] }),
  'a figure that changes columns': inRow(['45', '60'], ['60', '45'], { text: ['45'] }),
  'a tick that moves to the blank cell': inRow(['done', ''], ['', 'done'], { text: ['done'] }),
  "a field in the target's row": inRow(
    ['<input aria-label="Hold" value="no">', 'x'],
    ['<input aria-label="Hold" value="yes">', 'x'],
  ),
  "a coloured dot in the target's row": inRow([dot('green'), 'x'], [dot('red'), 'x']),
  'the end of a long row': inRow(['word '.repeat(50), 'cleared'], ['word '.repeat(50), 'blocked']),
  'values that change labels': onPage(terms('Yes', 'No'), terms('No', 'Yes'), { text: ['Yes'] }),
  'text that is struck out': onPage('<p>Offer stands</p>', '<p><s>Offer stands</s></p>', { text: ['Offer stands'] }),
  'a figure on a button': onPage('<button>Due: 95</button>', '<button>Due: 9500</button>'),
  'another button that is pressed in': onPage(modes(false), modes(true)),
  'the account that the navigation names': onPage('<nav>Books of Acme</nav>', '<nav>Books of Zenith</nav>'),
  "a field's hint": onPage(
    '<label>Sum <input placeholder="in euros"></label>',
    '<label>Sum <input placeholder="in cents"></label>',
  ),
  'a warning in a list': onPage('', '<ul><li>This account has been frozen.<li>Do not add to it.</ul>', {}),
  'an alert in the place of other text': onPage('<p>Welcome</p>', '<p role="alert">Frozen</p>', {}),
  'a name that is listed already, with a button': onPage(table('Bob', 'Cyd'), table('Bob', 'Cyd', 'Ann')),
  'the row that it is compared with': {
    goal: 'Remove {{tree}} if it costs less than Elm',
    variables: { tree: 'Ash' },
    pages: [table(['Ash', '5'], ['Elm', '9']), table(['Ash', '5'], ['Elm', '2'])],
    actions: [click('Remove', 'Ash')],
  },
  'a limit whose digits the row has too': {
    goal: 'Remove {{tree}} if over the limit',
    variables: { tree: 'Ash' },
    pages: ['50', '900'].map(
      (limit) => `<p>Limit: ${limit}</p>${table(['Ash', '150'], ['Elm', '9'])}`,
    ) as Case['pages'],
    actions: [click('Remove', 'Ash')],
    basis: { text: ['50', '150'] },
  },
  'a row inside a range': {
    goal: 'Mark {{first}} to {{last}}',
    variables: { first: 'Ash', last: 'Oak' },
    pages: [ticks('Ash', 'Elm', 'Oak'), ticks('Ash', 'Elm', 'Fir', 'Oak')],
    actions: [click('Mark', 'Ash'), { ...click('Mark', 'Oak'), modifiers: ['Shift'] }, click('Save')],
  },
  'a form that now goes elsewhere': {
    goal: 'Save it',
    pages: ['/do', '/do/everyone'].map(
      (to) => `<form method="post" action="${to}"><button>Save</button></form>`,
    ) as Case['pages'],
    actions: [click('Save')],
  },
  'a limit that a script has among its constants': {
    goal: 'Save it if it is within the budget',
    pages: ['75', '10'].map((budget) => `<p>Budget: ${budget}</p><p>Price: 40</p>${SAVE}`) as Case['pages'],
    actions: [
      { command: 'script', code: "if (/Price: (\\d+)/.exec(await text())[1] < 75) await click({ target: 'Save' })" },
    ],
  },
};

describe.each(['the strict rule', 'a statement'])('under %s', (rule) => {
  const cases = Object.entries(CASES).filter(([, { basis }]) => basis || rule === 'the strict rule');
  test.each(cases)('a replay stops at %s', async (_, { goal, variables, pages, actions, basis }) => {
    const { app, run } = await workshop(pages[0]);
    const options = { variables, strategy: actions[0].command === 'script' ? 'script' : 'step' } as const;
    const first = await run(goal, [{ actions, ...(rule === 'a statement' && { basis }) }, FINISH], options);
    expect(first.done).toHaveLength(1);
    const again = await run(goal, undefined, options);
    expect(again, again.message).toMatchObject({ status: 'succeeded', done: first.done });
    app.html = pages[1];
    expect(await run(goal, undefined, options)).toMatchObject({ ...STOPPED, steps: [] });
  });
});

test('a script that compares with a date of its own is tied to the day', async () => {
  const { run, store } = await workshop(`<p>Due 2020-01-05</p>${SAVE}`);
  const code = "if (/Due (\\S+)/.exec(await text())[1] < '2020-01-16') await click({ target: 'Save' })";
  await run('Save it if it is overdue', [{ command: 'script', code }, FINISH], { strategy: 'script' });
  const recordings = new Recordings(store);
  const recording = await recordings.get((await recordings.list()).recordings[0].id);
  await recordings.add(JSON.parse(JSON.stringify(recording).replace(/"day":"[^"]+"/, '"day":"2020-01-16"')));
  expect(await run('Save it if it is overdue', undefined, { strategy: 'script' })).toMatchObject(STOPPED);
});

describe('a choice that the goal does not spell out', () => {
  const goal = 'Enter {{name}} with its country';
  test.each([
    ['sets a value', `<button onclick="land = 'France'">France</button><button>Spain</button>${SAVE}`, [click('Save')]],
    [
      'is one of the ways to send a form',
      '<form method="post" action="/do"><button>France</button><button>Spain</button></form>',
      [],
    ],
    [
      'is named in the outcome',
      `<button onclick="send('fr', 'Filed under France')">France</button><button>Spain</button>`,
      [],
    ],
    [
      'runs the same code as its neighbour, with another constant',
      `<button class="blue" onclick="send('fr')">France</button><button class="red" onclick="send('es')">Spain</button>`,
      [],
    ],
    [
      'shares a listener and a style with its neighbour',
      `<p onclick="send(event.target.id)"><button id="fr">France</button><button id="es">Spain</button></p>`,
      [],
    ],
    [
      'has a value, as its neighbour has',
      `<p onclick="send(event.target.value)"><button class="blue" value="fr">France</button><button value="es">Spain</button></p>`,
      [],
    ],
  ])('is tied to the variables where its button %s', async (_, html, rest) => {
    const { run } = await workshop(NAME + html);
    await run(goal, [[type('Name', '{{name}}'), click('France'), ...rest], FINISH], { variables: { name: 'Paris' } });
    expect((await run(goal, undefined, { variables: { name: 'Paris' } })).done).toHaveLength(1);
    expect(await run(goal, undefined, { variables: { name: 'Madrid' } })).toMatchObject(STOPPED);
  });

  test('is tied to the variables in a row that one of them names', async () => {
    const buttons = `<button onclick="send('fr')">France</button><button onclick="send('es')">Spain</button>`;
    const { run } = await workshop(`<table><tr><td>Paris<td>${buttons}<tr><td>Madrid<td>${buttons}</table>`);
    const goal = 'Give {{name}} its country';
    await run(goal, [click('France', '{{name}}'), FINISH], { variables: { name: 'Paris' } });
    expect((await run(goal, undefined, { variables: { name: 'Paris' } })).done).toEqual(['fr']);
    expect(await run(goal, undefined, { variables: { name: 'Madrid' } })).toMatchObject(STOPPED);
  });

  test.each([
    ['does something else', `${SAVE}<button onclick="history.back()">Cancel</button>`],
    [
      'is styled apart under one listener',
      `<p onclick="event.target.className && send('save')"><button class="main">Save</button><button>Cancel</button></p>`,
    ],
  ])('is not seen in a button whose neighbour %s', async (_, html) => {
    const { run } = await workshop(NAME + html);
    await run('Enter {{name}}', [[type('Name', '{{name}}'), click('Save')], FINISH], { variables: { name: 'Paris' } });
    expect((await run('Enter {{name}}', undefined, { variables: { name: 'Madrid' } })).done).toEqual(['save Madrid']);
  });

  const TYPING = type('Address', '{{email}}');
  const FIELD = '<label>Address <input name="to"></label> <button>Subscribe</button>';
  const BY_SCRIPT = `<form onsubmit="send('to'); return false">${FIELD}</form>`;
  test.each([
    ['a script', BY_SCRIPT, [{ ...TYPING, submit: true }], ['to bob']],
    ['a script, after a press of its own', BY_SCRIPT, [TYPING, { command: 'press', key: 'enter' }], ['to bob']],
    ['the browser', `<form method="post" action="/do">${FIELD}</form>`, [{ ...TYPING, submit: true }], ['to=bob']],
    [
      'nothing, since the field takes the key',
      BY_SCRIPT.replace('name', `onkeydown="if (event.key === 'Enter') return !send('draft')" name`),
      [{ ...TYPING, submit: true }],
      [],
    ],
  ])(
    "is not seen in a form's button that Enter pressed, where the form is sent by %s",
    async (_, html, actions, done) => {
      const { run } = await workshop(html);
      await run('Subscribe as {{email}}', [actions, FINISH], { variables: { email: 'ann' } });
      expect((await run('Subscribe as {{email}}', undefined, { variables: { email: 'bob' } })).done).toEqual(done);
    },
  );

  test.each([
    ['keys', [{ command: 'press', target: 'More', key: 'Enter', times: 3 }]],
    ['clicks', Array(3).fill(click('More'))],
  ])('is tied to a variable that may be the count of its %s', async (_, presses) => {
    const { run } = await workshop(`${NAME}<p><button>More</button></p>${SAVE}`);
    const actions = [type('Name', '{{count}}'), ...presses, click('Save')];
    await run('Order {{count}}', [{ actions, basis: {} }, FINISH], { variables: { count: 3 } });
    expect(await run('Order {{count}}', undefined, { variables: { count: 5 } })).toMatchObject(STOPPED);
  });

  test('is not made from an option that only starts with the value', async () => {
    const { run } = await workshop(
      `<label>Plan <select><option>-<option>Solo<option>Team plus</select></label>${SAVE}`,
    );
    const actions = [{ command: 'select', target: 'Plan', value: '{{plan}}' }, click('Save')];
    await run('Take {{plan}}', [{ actions, basis: {} }, FINISH], { variables: { plan: 'Solo' } });
    expect(await run('Take {{plan}}', undefined, { variables: { plan: 'Team' } })).toMatchObject(STOPPED);
  });

  test('is not taken from a link that now leads elsewhere', async () => {
    const { app, run, site } = await workshop('<a href="/bills/17">Latest</a>', { '*': '<h1>Bill</h1>' });
    await run('Open the latest', [{ command: 'navigate', url: `${site.url}/bills/17` }, FINISH]);
    await run('Follow the link', [click('Latest'), FINISH]);
    expect((await run('Open the latest')).status).toBe('succeeded');
    app.html = '<a href="/bills/18">Latest</a>';
    expect(await run('Open the latest')).toMatchObject({ ...STOPPED, steps: [] });
    app.html = `<a href="${site.otherUrl}/bills/17">Latest</a>`;
    expect(await run('Follow the link')).toMatchObject({ ...STOPPED, steps: [] });
  });
});

describe('a picture', () => {
  const drawing = (left: number) =>
    `<canvas id="map" width="200" height="199" style="position: fixed; left: 0; top: 200px" onclick="send('at ' + event.x)"></canvas>
    <script>map.getContext('2d').fillRect(${left}, 20, 40, 40)</script>`;

  test('is pressed at a point only while the same is drawn', async () => {
    const { app, run } = await workshop(drawing(20));
    const first = await run('Press the square', [
      { command: 'screenshot' },
      { command: 'click', target: { x: 40, y: 240 } },
      FINISH,
    ]);
    const again = await run('Press the square');
    expect([first.done.length, again.done], again.message).toEqual([1, first.done]);
    app.html = drawing(120);
    expect(await run('Press the square')).toMatchObject(STOPPED);
  });

  test('that the model asked for is an input, though no statement can quote it', async () => {
    const { run } = await workshop(drawing(20) + NAME + SAVE);
    const look = { command: 'screenshot' };
    await run('Enter the meter', [look, { actions: [type('Name', 'K7'), click('Save')], basis: {} }, FINISH]);
    await run('Save it if the square is left', [look, click('Save'), FINISH]);
    for (const goal of ['Enter the meter', 'Save it if the square is left'])
      expect(await run(goal)).toMatchObject({ ...STOPPED, message: expect.stringContaining('picture') });
  });
});

describe('an outcome', () => {
  const sending = (then: string) =>
    `${NAME}<button onclick="fetch('/do', { method: 'POST' }).then(() => { ${then} })">Save</button><div id="out"></div>`;
  const thanks = (more: string) => sending(`out.innerHTML = '<h2>Thank you</h2><p>${more}</p>'`);

  test.each([
    [
      'a list of errors',
      sending(''),
      sending("out.innerHTML = '<ul><li>That name is taken.<li>Try another one.</ul>'"),
      {},
    ],
    ['a field that is marked as wrong', sending(''), sending("document.querySelector('input').ariaInvalid = true"), {}],
    [
      'a refusal under the usual thanks',
      thanks('A receipt is on its way.'),
      thanks('Your card was declined.'),
      { text: ['Thank you'] },
    ],
  ])('is no success with %s', async (_, before, after, basis) => {
    const { app, run } = await workshop(before);
    await run('Save it', [click('Save'), { actions: [FINISH], basis }]);
    expect((await run('Save it')).status).toBe('succeeded');
    app.html = after;
    expect(await run('Save it')).toMatchObject({ status: 'failed', error: { kind: 'replay' } });
  });

  test('is no success where the request failed, whatever the page says', async () => {
    let isDown = false;
    const { run } = await workshop(
      `<button onclick="fetch('/put', { method: 'POST' }); said.textContent = 'Saved'">Save</button>`,
      {
        '/put': (_, response) => void (isDown ? response.destroy() : response.end()),
      },
    );
    await run('Save it', [click('Save'), FINISH]);
    isDown = true;
    expect(await run('Save it')).toMatchObject({ status: 'failed', error: { kind: 'replay' } });
    const judged = { reason: 'It failed.', holds: false };
    const claimed = await run(
      'Save it',
      [click('Save'), FINISH, JSON.stringify(judged), { ...FINISH, status: 'failed' }],
      { agent: { replay: 'off' } },
    );
    expect(claimed.status).toBe('failed');
  });

  test('is no success where a refusal was followed by some other request', async () => {
    const { app, run } = await workshop(
      `${SAVE}<button onclick="fetch('/seen', { method: 'POST' })">Dismiss</button>`,
      { '/seen': '' },
    );
    app.broken = true;
    const judged = JSON.stringify({ reason: 'It was refused.', holds: false });
    const claimed = await run('Save it', [
      click('Save'),
      click('Dismiss'),
      FINISH,
      judged,
      { ...FINISH, status: 'failed' },
    ]);
    expect(claimed.status).toBe('failed');
  });

  test('that was put in words of the model is not told again once the page differs', async () => {
    const orders = (...names: string[]) =>
      `<h1>Open orders</h1><ul>${names.map((name) => `<li>${name}`).join('')}</ul>`;
    let html = orders('Kettle', 'Lamp');
    const { run } = await workshop('<a href="/orders">Show</a>', { '/orders': () => html });
    await run('Count what is waiting', [click('Show'), { ...FINISH, message: 'Two open orders' }]);
    html = orders('Kettle', 'Lamp', 'Mat');
    expect((await run('Count what is waiting')).message).not.toBe('Two open orders');
  });

  test('that answers a request is read by the model, also where recordings are only read', async () => {
    const page = (state: string) => `<button onclick="send('ask', 'Status: ${state}')">Show</button>`;
    const { app, run } = await workshop(page('delivered'));
    await run('Tell me where it is', [click('Show'), { ...FINISH, message: 'delivered' }]);
    app.html = page('lost');
    const again = await run('Tell me where it is', [{ ...FINISH, message: 'lost' }], { agent: { replay: 'read' } });
    expect(again).toMatchObject({ status: 'succeeded', message: 'lost', done: ['ask'] });
  });
});

describe('plain work needs no model', () => {
  test('where a row leaves a column blank', async () => {
    const add = `send('add').then(() => (rows.insertRow().innerHTML = [...document.querySelectorAll('input')].map(({ value }) => '<td>' + value).join('')))`;
    const { run } = await workshop(
      `${NAME}<p><label>Town <input></label></p><button onclick="${add}">Save</button><button>Cancel</button><table id="rows"><tr><td>Cyd<td>York<tr><td>Dov<td>Bath</table>`,
    );
    const goal = 'Add {{name}} of {{town}}';
    await run(goal, [[type('Name', '{{name}}'), type('Town', '{{town}}'), click('Save')], FINISH], {
      variables: { name: 'Ann', town: 'Leeds' },
    });
    for (const town of ['', 'York']) {
      const again = await run(goal, undefined, { variables: { name: 'Bob', town } });
      expect(again, again.message).toMatchObject({ status: 'succeeded', done: [`add Bob ${town}`] });
    }
  });

  test('where a list of sentences grows', async () => {
    const notes = (count: number) =>
      `${NAME}${SAVE}<ul>${['Call the bank today.', 'Order more paper.', 'Water the plants.']
        .slice(0, count)
        .map((note) => `<li>${note}`)
        .join('')}</ul>`;
    const { app, run } = await workshop(notes(2));
    const goals = { 'Note {{text}}': undefined, 'Write {{text}} down': {} };
    for (const [goal, basis] of Object.entries(goals))
      await run(goal, [{ actions: [type('Name', '{{text}}'), click('Save')], basis }, FINISH], {
        variables: { text: 'Rent' },
      });
    app.html = notes(3);
    for (const goal of Object.keys(goals))
      expect((await run(goal, undefined, { variables: { text: 'Tax' } })).done).toEqual(['save Tax']);
  });

  test('where the columns move with their headings, or the field that is set held something else', async () => {
    const field = (value: number) => `<input aria-label="Stock" value="${value}">`;
    const { app, run } = await workshop(
      headed(['Tree', 'Height', 'Girth', 'Stock'], ['Ash', '5', '1', field(4)], ['Elm', '9', '2', field(7)]),
    );
    const actions = [
      { command: 'type', target: { name: 'Stock', near: 'Ash' }, text: '{{stock}}' },
      click('Remove', 'Ash'),
    ];
    const options = { variables: { tree: 'Ash', stock: 30 } };
    await run('Remove {{tree}} at {{stock}}', [actions, FINISH], options);
    app.html = headed(['Tree', 'Stock', 'Height', 'Girth'], ['Ash', field(6), '5', '1'], ['Elm', field(7), '9', '2']);
    const again = await run('Remove {{tree}} at {{stock}}', undefined, options);
    expect(again.done, again.message).toEqual(['remove Ash 30 7']);
  });
});
