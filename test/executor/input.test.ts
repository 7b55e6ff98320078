import type { Page } from 'playwright-core';
import { ActionSpace, Executor } from 'tabwright';
import { describe, expect, test } from 'vitest';
import { open } from '../support/browser.ts';

const LOGGER = `<script>const log = [];
  for (const type of ['keydown', 'keyup', 'mousedown', 'mouseup'])
    addEventListener(type, (e) => log.push([type, e.key ?? (e.ctrlKey && e.shiftKey), e.timeStamp]))</script>`;

async function withSecret(html: string) {
  const { page, site } = await open(html);
  const executor = new Executor(page, { secrets: { token: { value: 'tango-4471', origins: [site.url] } } });
  const perform = async (action) => {
    const result = await executor.execute(action);
    expect(result.ok, result.message).toBe(true);
    return result;
  };
  return { executor, page, perform };
}

/** The colour at each point of a picture, with each channel rounded to 0 or 1. */
function coloursAt(page: Page, data: string, points: number[][]): Promise<number[][]> {
  return page.evaluate(
    async ([data, points]: [string, number[][]]) => {
      const picture = await createImageBitmap(await (await fetch(`data:image/jpeg;base64,${data}`)).blob());
      const pen = new OffscreenCanvas(picture.width, picture.height).getContext('2d');
      pen.drawImage(picture, 0, 0);
      return points.map(([x, y]) =>
        [...pen.getImageData(x, y, 1, 1).data.slice(0, 3)].map((byte) => Number(byte > 127)),
      );
    },
    [data, points],
  );
}

test('click holds keys and the button, and lets go of both when it is stopped', async () => {
  const { executor, page, perform } = await open(`<button>Hold</button>${LOGGER}`);
  const take = () => page.evaluate<Array<[string, unknown, number]>>('log.splice(0)');
  const { message } = await perform({ command: 'click', target: 'Hold', modifiers: ['ctrl+shift'], holdMs: 300 });
  expect(message).toContain('with Control+Shift, holding for 300 ms');
  const log = await take();
  expect(log.map(([type, detail]) => `${type} ${detail}`)).toEqual(
    'keydown Control,keydown Shift,mousedown true,mouseup true,keyup Shift,keyup Control'.split(','),
  );
  expect(log[3][2] - log[2][2]).toBeGreaterThanOrEqual(295);

  const stop = new AbortController();
  const action = { command: 'click', target: 'Hold', modifiers: ['Alt'], holdMs: 20_000 };
  const holding = executor.execute(action, { signal: stop.signal });
  await page.waitForFunction('log.length === 2');
  stop.abort();
  expect((await holding).error?.kind).toBe('aborted');
  await expect.poll(() => page.evaluate('log.map(([type]) => type).join()')).toBe('keydown,mousedown,mouseup,keyup');
  expect((await executor.execute({ ...action, holdMs: 60_000 })).error?.kind).toBe('invalid');
});

test('drag goes by a distance or along a path, and always lets go', async () => {
  const { executor, page, perform } = await open(`<body style="margin:0">
    <canvas aria-label="Pad" width="400" height="200" style="display:block"></canvas>
    <script>let stroke = [], isDown = false, onMove;
      onmousedown = (e) => { isDown = true; stroke = [[e.x, e.y]] };
      onmousemove = (e) => { if (isDown) { stroke.push([e.x, e.y]); onMove?.() } };
      onmouseup = (e) => { isDown = false; stroke.push([e.x, e.y]) }</script>`);
  const stroke = () => page.evaluate<number[][]>('isDown ? [] : stroke');
  await perform({ command: 'drag', target: 'Pad', by: { x: -60, y: 0 } });
  expect((await stroke()).at(-1)).toEqual([140, 100]);
  expect((await stroke()).every(([, y]) => y === 100)).toBe(true);

  const path = [
    { x: 10, y: 10 },
    { x: 90, y: 10 },
    { x: 90, y: 50 },
  ];
  await perform({ command: 'drag', target: 'Pad', path });
  const drawn = await stroke();
  expect([drawn[0], drawn.at(-1)]).toEqual([
    [10, 10],
    [90, 50],
  ]);
  expect(drawn.every(([x, y]) => y === 10 || x === 90)).toBe(true);

  const stop = new AbortController();
  await page.exposeFunction('stopDrag', () => stop.abort());
  await page.evaluate('onMove = stopDrag; 0');
  const long = Array.from({ length: 50 }, (_, n) => path[n % 3]);
  expect((await executor.execute({ command: 'drag', target: 'Pad', path: long }, { signal: stop.signal })).ok).toBe(
    false,
  );
  await expect.poll(async () => (await stroke()).at(-1)).toEqual([10, 10]);
});

test('press repeats a key, but not into a dialog', async () => {
  const { page, perform } = await open(
    `<input type="number" value="1" aria-label="Seats"><button onclick="confirm('Sure?')">Go</button>`,
  );
  await perform({ command: 'press', target: 'Seats', key: 'ArrowUp', times: 7 });
  expect(await page.inputValue('input')).toBe('8');
  expect((await perform({ command: 'press', target: 'Go', key: 'Enter', times: 3 })).message).toContain('1 of 3 times');
});

test('a hold, a modifier and a repeated Enter are not taken to be harmless', async () => {
  const { executor } = await open(`<a href="/next">Next</a><script>onpointerdown = () => {}</script>`);
  const actions = [
    { command: 'click' },
    { command: 'click', holdMs: 900 },
    { command: 'click', modifiers: ['Shift'] },
    { command: 'press', key: 'ArrowDown', times: 3 },
    { command: 'press', key: 'Enter', times: 2 },
  ];
  const risks = [];
  for (const action of actions) risks.push((await executor.preview({ ...action, target: 'Next' })).risk);
  expect(risks).toEqual(['none', 'unknown', 'unknown', 'none', 'unknown']);
});

test('forward and reload move through the history, and never send a form again', async () => {
  let visits = 0;
  const { executor, perform, see, site } = await open({
    '/': '<a href="/two">Two</a>',
    '/two': () => `Visit ${++visits}<form method="post" action="/paid"><button>Pay</button></form>`,
    '/paid': 'Thanks',
  });
  expect((await executor.execute({ command: 'forward' })).message).toContain('no later page');
  await perform({ command: 'click', target: 'Two' });
  await perform({ command: 'back' });
  expect((await perform({ command: 'forward' })).details?.url).toBe(`${site.url}/two`);
  await perform({ command: 'reload' });
  expect(visits).toBeGreaterThan(1);
  expect(await see()).toContain(`Visit ${visits}`);
  await perform({ command: 'click', target: 'Pay' });
  expect((await executor.execute({ command: 'reload' })).message).toContain('would send that again');
  await perform({ command: 'back' });
  await executor.execute({ command: 'forward' });
  await executor.execute({ command: 'reload' });
  expect(site.requests.filter(({ method }) => method === 'POST')).toHaveLength(1);
});

describe('a part of a text', () => {
  const PAGE = `<p onmouseup="document.title = 'offered'">The quick <b>brown</b> fox</p>
    <textarea aria-label="Letter">Dear Ann,\nthe total is 40.\nYours, Ann</textarea>
    <input type="email" aria-label="Mail" value="ann@old.example"><input type="password" aria-label="Pass" value="abc">
    <input aria-label="Token"><div contenteditable aria-label="Note"><b>Due</b> on <i>Monday</i> at noon</div>`;

  test('is selected', async () => {
    const { page, perform } = await open(PAGE);
    const selected = () => page.evaluate('String(getSelection())');
    await perform({ command: 'select_text', target: 'quick brown' });
    expect([await selected(), await page.title()]).toEqual(['quick brown', 'offered']);
    await perform({ command: 'select_text', target: 'Letter', text: 'total' });
    expect(await selected()).toBe('total');
    await perform({ command: 'select_text', target: 'Mail' });
    expect(await selected()).toBe('ann@old.example');
    await perform({ command: 'select_text', target: 'Note', text: 'noon' });
    await perform({ command: 'press', key: 'Control+U' });
    expect(await page.innerHTML('div')).toContain('at <u>noon</u>');
  });

  test('is replaced, and the rest is kept with its formatting', async () => {
    const { executor, page, perform } = await open(PAGE);
    await perform({ command: 'type', target: 'Letter', replace: '40', text: '45' });
    await perform({ command: 'type', target: 'Letter', replace: 'Dear Ann, the', text: 'The' });
    await perform({ command: 'type', target: 'Mail', replace: 'old', text: 'new' });
    await perform({ command: 'type', target: 'Note', replace: 'Mon', text: 'Fri' });
    const refusal = async (replace: string) =>
      (await executor.execute({ command: 'type', target: 'Letter', replace, text: 'x' })).error?.kind;
    expect([await refusal('Bob'), await refusal('s')]).toEqual(['not_found', 'ambiguous']);
    expect(await page.inputValue('textarea')).toBe('The total is 45.\nYours, Ann');
    expect(await page.inputValue('[type=email]')).toBe('ann@new.example');
    expect(await page.innerHTML('div')).toBe('<b>Due</b> on <i>Friday</i> at noon');
  });

  test('of a secret is neither, whether or not it is guessed', async () => {
    const { executor, perform } = await withSecret(PAGE);
    await perform({ command: 'type', target: 'Token', text: '{{token}}' });
    for (const [target, guess] of [
      ['Token', 'tan'],
      ['Token', 'xyz'],
      ['Pass', 'a'],
    ]) {
      expect((await executor.execute({ command: 'type', target, replace: guess, text: 'x' })).error?.kind).toBe(
        'policy',
      );
      expect((await executor.execute({ command: 'select_text', target, text: guess })).error?.kind).toBe('policy');
    }
  });
});

test('wait waits for text or an element to go', async () => {
  const { executor, page, perception, perform } = await open('<p>Exporting</p><button>Cancel</button>');
  const [{ id }] = (await perception.observe()).elements;
  const early = await executor.execute({ command: 'wait', text: 'Exporting', gone: true, ms: 100 });
  expect(early.message).toContain('still on the page');
  for (const [fields, tag] of [
    [{ text: 'Exporting' }, 'p'],
    [{ target: id }, 'button'],
  ] as const) {
    await page.evaluate(`setTimeout(() => document.querySelector('${tag}').remove(), 300)`);
    await perform({ command: 'wait', ...fields, gone: true });
    expect(await page.locator(tag).count()).toBe(0);
  }
});

test('a slider that only the pointer moves is set, whichever way it runs', async () => {
  const slider = (name: string, style: string, share: string, own = false) => `
    <div style="position:relative;margin:30px;background:#ccc;${style}" ${own ? `role="slider" aria-label="${name}"` : ''}
      onmousedown="window.onmousemove = (e) => e.buttons && move(this, (box) => ${share}); window.onmouseup = () => { window.onmousemove = null }">
      <i ${own ? '' : `role="slider" aria-label="${name}"`} style="position:absolute;width:12px;height:12px;margin:-6px;background:blue"></i></div>`;
  const { page, perform } = await open(`
    ${slider('Upright', 'width:12px;height:200px', '(box.bottom - e.y) / box.height')}
    ${slider('Reversed', 'width:400px;height:12px', '(box.right - e.x) / box.width')}
    ${slider('Track', 'width:400px;height:12px', '(e.x - box.left) / box.width', true)}
    <script>const sliders = [...document.querySelectorAll('[role=slider]')], tracks = [...document.querySelectorAll('div')];
      function move(track, shareIn) {
        const index = tracks.indexOf(track), value = Math.max(0, Math.min(100, Math.round(shareIn(track.getBoundingClientRect()) * 100)));
        sliders[index].ariaValueNow = value;
        Object.assign(track.firstElementChild.style, [{ left: '50%', top: 100 - value + '%' }, { top: '50%', left: 100 - value + '%' }, { top: '50%', left: value + '%' }][index]);
      }
      for (const track of tracks) move(track, () => 0.4)</script>`);
  for (const target of ['Upright', 'Reversed', 'Track']) await perform({ command: 'type', target, text: '63' });
  expect(await page.evaluate('sliders.map((each) => each.ariaValueNow)')).toEqual(['63', '63', '63']);
});

test('select does not report a multiple choice that did not stay', async () => {
  const options = ['Ash', 'Birch', 'Cedar'].map((name) => `<div role="option" aria-selected="false">${name}</div>`);
  const { executor } = await open(`
    <div role="listbox" aria-label="One only" onclick="for (const each of this.children) each.ariaSelected = each === event.target">${options.join('')}</div>
    <select multiple aria-label="Native" onchange="this.selectedOptions[1].selected = false"><option>Oak<option>Elm</select>`);
  for (const [target, ...value] of [
    ['One only', 'Ash', 'Cedar'],
    ['Native', 'Oak', 'Elm'],
  ])
    expect((await executor.execute({ command: 'select', target, value })).error?.kind).toBe('validation');
});

test('an item dragged across a sortable grid takes the place of the one that it is dropped on', async () => {
  const { page, perform } =
    await open(`<ul style="display:grid;grid:auto-flow 60px/repeat(3,60px);list-style:none;user-select:none">
    ${['Ash', 'Box', 'Elm', 'Fir', 'Oak', 'Yew'].map((name) => `<li>${name}</li>`).join('')}</ul>
    <script>let held; onmousedown = ({ target }) => { held = target }; onmouseup = () => { held = null };
    onmousemove = ({ target, x }) => {
      if (!held || target === held || target.localName !== 'li') return;
      const { left, width } = target.getBoundingClientRect();
      if (x > left + width / 2) target.after(held); else target.before(held);
    }</script>`);
  await perform({ command: 'drag', target: 'Fir', to: 'Elm' });
  expect(await page.locator('li').allTextContents()).toEqual(['Ash', 'Box', 'Fir', 'Elm', 'Oak', 'Yew']);
  await perform({ command: 'drag', target: 'Fir', to: 'Oak' });
  expect(await page.locator('li').allTextContents()).toEqual(['Ash', 'Box', 'Elm', 'Oak', 'Fir', 'Yew']);
});

describe('a screenshot', () => {
  test('can be aimed at a point, to zoom in on a picture that has no id', async () => {
    const commands = new ActionSpace().tools({ points: true });
    expect(JSON.stringify(commands.find(({ name }) => name === 'screenshot'))).toContain('"x"');
    const { page, perform } = await open(
      `<svg width="100" height="80" style="position:absolute;left:200px;top:100px;background:lime"></svg>`,
    );
    const { image } = await perform({ command: 'screenshot', target: { x: 250, y: 140 } });
    expect(
      await coloursAt(page, image.data, [
        [10, 10],
        [40, 40],
        [420, 340],
      ]),
    ).toEqual([
      [1, 1, 1],
      [0, 1, 0],
      [0, 1, 0],
    ]);
  });

  test('of a target is enlarged, has no label, and hides secrets', async () => {
    const { page, perform } = await withSecret(
      `<p style="height:2000px"></p><button aria-label="Chip" style="width:60px;height:30px;border:0;background:lime"></button>
       <input aria-label="Token" style="width:60px;height:30px;background:red">`,
    );
    await perform({ command: 'type', target: 'Token', text: '{{token}}' });
    await page.evaluate('scrollTo(0, 0)');
    const chip = await perform({ command: 'screenshot', target: 'Chip' });
    expect(chip.message).toContain('4 times');
    expect(
      await coloursAt(page, chip.image.data, [
        [40, 20],
        [40, 40],
        [260, 140],
      ]),
    ).toEqual([
      [1, 1, 1],
      [0, 1, 0],
      [0, 1, 0],
    ]);
    const field = await perform({ command: 'screenshot', target: 'Token' });
    expect(await coloursAt(page, field.image.data, [[150, 50]])).toEqual([[0, 0, 0]]);
  });

  test('has no label on a small target, and none for what is clipped away', async () => {
    const dot =
      '<button style="display:block;float:left;width:14px;height:14px;padding:0;border:0;background:lime"></button>';
    const { page, perception } = await open(`<div style="width:70px;height:70px;margin:60px">${dot.repeat(25)}</div>
      <div style="height:60px;overflow:auto">${'<button style="display:block;height:40px">Row</button>'.repeat(4)}</div>`);
    await page.setViewportSize({ width: 800, height: 600 });
    const { screenshot, elements } = await perception.observe({ screenshot: true });
    const middles = elements.slice(0, 25).map(({ id }) => screenshot.boxes[id].slice(0, 2).map((edge) => edge + 7));
    expect(await coloursAt(page, screenshot.data, middles)).toEqual(middles.map(() => [0, 1, 0]));
    expect(
      Object.values(screenshot.boxes)
        .slice(25)
        .map(([, , , height]) => height),
    ).toEqual([60, 40, 20]);
  });
});

test('an id outlasts a change in its row, but does not follow the row to another record', async () => {
  const row = `<tr><td><select aria-label="Order" onchange="this.nextElementSibling.hidden = false"><option><option>SO-1</select>
    <a href="/c" hidden>Change order</a> <a href="/a">Add order</a><td><input aria-label="Amount">`;
  const { executor, page, perception, perform } = await open(`<table>${row}${row}</table>
    <table><tr><td id="state">Draft<td><input aria-label="Hours" oninput="state.textContent = 'Edited'"><td><input aria-label="Rate"></table>
    <table><tr><td id="who">Ash<td><input aria-label="Count" oninput="who.textContent = 'Birch'; this.value = 4"><td><button>Remove</button></table>`);
  const { elements } = await perception.observe();
  const id = (name: string) => elements.find((element) => element.name === name).id;
  await perform({ command: 'select', target: id('Order'), value: 'SO-1' });
  await perform({ command: 'type', target: id('Amount'), text: '5' });
  await perform({ command: 'type', target: id('Hours'), text: '8' });
  await perform({ command: 'type', target: id('Rate'), text: '30' });
  expect(await page.$$eval('input', (inputs) => inputs.map(({ value }) => value))).toEqual(['5', '', '8', '30', '']);
  await executor.execute({ command: 'type', target: id('Count'), text: '0' });
  expect((await executor.execute({ command: 'click', target: id('Remove') })).error?.kind).toBe('stale');
});

describe('in a batch', () => {
  async function performAll(executor: Executor, batch) {
    const results = [];
    for (const action of batch) results.push(await executor.execute(action, { batch }));
    expect(results.filter(({ ok }) => !ok)).toEqual([]);
    return results;
  }
  const type = (target: string, text: string) => ({ command: 'type', target, text });

  test('a pause runs from one press to the next, whatever the first set going', async () => {
    const { executor, page } = await open(`<button onclick="chain(3)">One</button><button>Two</button>${LOGGER}
      <script>let left; const chain = (n) => { left = n; if (n) setTimeout(chain, 1000, n - 1) };
      document.querySelectorAll('button')[1].onclick = () => { document.title = left }</script>`);
    const click = (target: string) => ({ command: 'click', target });
    await performAll(executor, [click('One'), { command: 'wait', ms: 600 }, click('Two')]);
    const [first, second] = await page.evaluate<number[]>(
      `log.flatMap(([type, , at]) => type === 'mousedown' ? at : [])`,
    );
    expect(second - first).toBeGreaterThan(550);
    // Waiting for the timers first would have let the last of them run.
    expect(await page.title()).not.toBe('0');
  });

  test('fields settle once, and the last reports what they sent', async () => {
    const { executor, site } = await open({
      '/': `${['A', 'B', 'C'].map((name) => `<input aria-label="${name}">`).join('')}<script>let timer;
        const values = () => [...document.querySelectorAll('input')].map(({ value }) => value).join();
        oninput = () => { clearTimeout(timer); timer = setTimeout(() => fetch('/save', { method: 'POST', body: values() }), 1000) }</script>`,
      '/save': 'ok',
    });
    const results = await performAll(executor, [type('A', '1'), type('B', '2'), type('C', '3')]);
    const saved = site.requests.filter(({ method }) => method === 'POST');
    expect(saved.at(-1)?.body).toBe('1,2,3');
    expect(results.map(({ requests }) => requests?.length)).toEqual([undefined, undefined, saved.length]);
  });

  test('a field that waits for the one before is waited for, and one that is overwritten is typed again', async () => {
    const { executor, page } = await open(`
      <input aria-label="Country" oninput="setTimeout(() => { zip.disabled = false }, 400)">
      <input aria-label="Postcode" id="zip" disabled oninput="setTimeout(() => { city.value = 'Guessed' }, 600)">
      <input aria-label="City" id="city"><input aria-label="Street">`);
    await performAll(executor, [
      type('Country', 'NO'),
      type('Postcode', '0150'),
      type('City', 'Oslo'),
      type('Street', 'Kai 1'),
    ]);
    expect(await page.$$eval('input', (inputs) => inputs.map(({ value }) => value))).toEqual([
      'NO',
      '0150',
      'Oslo',
      'Kai 1',
    ]);
  });
});

test('keys are typed once a field listens for them, though none did before', async () => {
  const { page, perform } = await open(`<input aria-label="Name"><script>keys = ''</script>
    <input aria-label="Town" onfocus="this.onkeydown = (event) => { keys += event.key }">`);
  await perform({ command: 'type', target: 'Name', text: 'Ann' });
  await perform({ command: 'type', target: 'Town', text: 'Leeds' });
  expect(await page.evaluate('keys')).toBe('Leeds');
});
