// A document's walk is kept while it is still, and its small blocks while they are. Whatever changes, what is kept must read as a new one would.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { captureOf } from '../../src/browser/kept-walk.ts';
import { open } from '../support/browser.ts';

const PAGE = `<style id="rules">
  #day::after { color: black }
  .tip, .narrow, #more { display: none } .has-tip:hover .tip, #name:focus + .tip, #more:target { display: block }
  @media (max-width: 900px) { .narrow { display: block } } @media (prefers-color-scheme: dark) { #day { visibility: hidden } }
  x-card:state(shut) { visibility: hidden } #plain { color: black }
</style>
<p id="plain">Total <b>12.00</b></p><p id="day">Day</p><p class="narrow">Narrow</p><p id="more">More</p>
<div class="has-tip">Help <span class="tip">Hovered</span></div>
<input id="name" aria-label="Name" value="Ash"><span class="tip">Focused</span>
<input id="tick" type="checkbox" aria-label="Paid"><label><input id="hidden" type="checkbox" hidden>Gift</label>
<select id="size" aria-label="Size"><option>Small<option>Large</select><button id="pay">Pay</button>
<p><label id="caption" for="far">Caption</label></p><p><input id="far"></p>
<div id="pane" style="height: 40px; overflow: auto">${'<p>Row</p>'.repeat(9)}</div>
<div id="note" popover="manual">Note</div><div id="bare">Bare</div><x-card id="card"></x-card><img id="photo" alt="">
<div hidden>${'<i></i>'.repeat(60)}</div><p style="margin-top: 2000px">End</p>
<script>
  let count = 0;
  customElements.define('x-card', class extends HTMLElement {
    internals = this.attachInternals();
    connectedCallback() { this.attachShadow({ mode: 'open' }).innerHTML = '<button>Card</button>' }
  });
  const $ = (id) => document.getElementById(id), toggle = (set, name) => set.delete(name) || set.add(name);
</script>`;

/** Each makes the page read otherwise. Most leave the DOM as it is. */
const CHANGES = {
  text: `$('plain').lastChild.firstChild.data = ++count`,
  attribute: `$('pay').ariaLabel = 'Pay ' + ++count`,
  'shadow attribute': `$('card').shadowRoot.firstChild.ariaLabel = 'Card ' + ++count`,
  value: `$('name').value = 'Oak ' + ++count`,
  checked: `$('tick').checked ^= 1`,
  indeterminate: `$('tick').indeterminate ^= 1`,
  'hidden checkbox': `$('hidden').checked ^= 1`,
  option: `$('size').selectedIndex ^= 1`,
  validity: `$('name').setCustomValidity('Wrong ' + ++count)`,
  focus: `document.activeElement === $('name') ? $('name').blur() : $('name').focus({ preventScroll: true })`,
  selection: `getSelection().isCollapsed ? getSelection().selectAllChildren($('plain')) : getSelection().empty()`,
  'pane scroll': `$('pane').scrollTop = $('pane').scrollTop ? 0 : 999`,
  'page scroll': `scrollTo(0, scrollY ? 0 : 900)`,
  rule: `{ const { style } = [...$('rules').sheet.cssRules].at(-1); style.visibility = style.visibility ? '' : 'hidden' }`,
  'adopted sheet': `{ const sheet = new CSSStyleSheet(); sheet.replaceSync('#pay { display: none }'); document.adoptedStyleSheets = document.adoptedStyleSheets.length ? [] : [sheet] }`,
  'custom state': `toggle($('card').internals.states, 'shut')`,
  popover: `$('note').togglePopover()`,
  address: `history.pushState({}, '', '?' + ++count)`,
  target: `location.hash = location.hash === '#more' ? '' : '#more'`,
  animation: `$('bare').getAnimations()[0]?.cancel() ?? $('bare').animate({ opacity: [0, 0] }, { duration: 1, fill: 'both' }).finished.then(() => {})`,
  listener: `{ const line = document.querySelectorAll('#pane p')[count++ % 9]; line.addEventListener('click', () => {}) }`,
  hover: async (page, turn) => (turn % 2 ? page.mouse.move(0, 0) : page.hover('.has-tip')),
  resize: (page) => page.setViewportSize({ width: page.viewportSize().width > 900 ? 800 : 1280, height: 720 }),
  'colour scheme': (page, turn) => page.emulateMedia({ colorScheme: turn % 2 ? 'dark' : 'light' }),
  label: `$('caption').textContent = 'Caption ' + ++count`,
  'label moved': `$('caption').htmlFor = $('caption').htmlFor === 'far' ? 'name' : 'far'`,
  'shadow root': `[...document.querySelectorAll('#pane p')].find((line) => !line.shadowRoot)?.attachShadow({ mode: 'open' }).append('Shadow')`,
  'written rule': `{ const { style } = $('rules').sheet.cssRules[0]; style.content = '"Note ' + ++count + '"' }`,
  nothing: '',
};

/** Both from one task: after a scroll or a resize, the browser finds what a resting pointer is over a frame later. */
async function bothWalks(frame, options) {
  const call = frame.call.bind(frame);
  let fresh: Promise<{ value: string }>;
  const paired = vi.spyOn(frame, 'call').mockImplementation((...args) => {
    const answer = call(...args);
    fresh = call('capture', options);
    return answer;
  });
  const kept = await captureOf(frame, options);
  paired.mockRestore();
  return { kept: JSON.parse(kept.value), fresh: JSON.parse((await fresh).value) };
}

test.each([
  ['a small page', ''],
  ['a large page', `<div>${'<p><b>Filler</b></p>'.repeat(1_400)}</div>`],
])('on %s, a kept walk reads as a new one does, whatever has changed', async (_, filler) => {
  const { page, perception, executor } = await open(PAGE + filler);
  const frame = await (await executor.session.tab()).mainFrame();
  const options = { characters: 12_000, thorough: true };
  const names = Object.keys(CHANGES);
  const [shuffled] = fc.sample(fc.shuffledSubarray(names, { minLength: names.length }), { seed: 17, numRuns: 1 });
  const bursts = fc.sample(fc.array(fc.constantFrom(...names), { maxLength: 3 }), {
    seed: 17,
    numRuns: filler ? 5 : 25,
  });
  for (const [turn, burst] of [...shuffled.map((name) => [name]), ...bursts].entries()) {
    await perception.observe();
    for (const change of burst.map((name) => CHANGES[name]))
      await (typeof change === 'string' ? page.evaluate(change) : change(page, turn));
    const { kept, fresh } = await bothWalks(frame, options);
    expect(kept, `after ${burst}`).toEqual(fresh);
  }
});

/** Blocks that read otherwise after a change that leaves their own markup, styles and boxes as they were. */
const FROM_OUTSIDE = {
  'an earlier label stops standing in for a hidden field': [
    `<p id="first"><label for="gift">Gift</label></p><p><input id="gift" type="checkbox" hidden><label for="gift">Wrap</label></p>`,
    `$('first').style.visibility = 'hidden'`,
  ],
  'text for screen readers changes in a shadow root': [
    `<p><button style="width: 40px; height: 20px"><span id="spoken" style="position: absolute; clip: rect(0, 0, 0, 0)">
      <template shadowrootmode="open">Play</template></span></button></p>`,
    `$('spoken').shadowRoot.firstChild.data = 'Pause'`,
  ],
  'a block passes to another slot': [
    `<div id="host"><template shadowrootmode="open"><div><slot></slot></div><div inert><slot></slot></div></template>
      <p style="margin: 0"><button>Send</button></p>${'<i></i>'.repeat(200)}</div>`,
    `$('host').shadowRoot.querySelector('slot').remove()`,
  ],
  'a legend is no longer the first of a disabled fieldset': [
    `<fieldset id="set" disabled><legend style="position: absolute; top: 0"><button style="all: unset">Agree</button></legend>
      ${'<i></i>'.repeat(60)}</fieldset>`,
    `$('set').prepend(Object.assign(document.createElement('legend'), { hidden: true }))`,
  ],
};

test.each(Object.entries(FROM_OUTSIDE))('a block is read again when %s', async (_, [markup, change]) => {
  const { page, executor } = await open(
    `${markup}<div hidden>${'<i></i>'.repeat(60)}</div><script>const $ = (id) => document.getElementById(id)</script>`,
  );
  const frame = await (await executor.session.tab()).mainFrame();
  const options = { characters: 12_000, thorough: true };
  // The first walk learns which blocks hold too much through their slots.
  await frame.call('capture', options, 1);
  const { value: before } = await frame.call('capture', options, 2);
  await page.evaluate(change);
  const { value: kept } = await frame.call('capture', options, 3);
  const { value: fresh } = await frame.call('capture', options);
  expect(fresh).not.toBe(before);
  expect(JSON.parse(kept)).toEqual(JSON.parse(fresh));
});

test('an item that stands out is marked once the pointer has left it, though no rule waits for the pointer', async () => {
  const { page, see } = await open(
    `<style>button { all: unset } #day { background: navy; color: white }</style>
    <p><button id="day">Day</button> <button>Week</button> <button>Month</button></p>`,
  );
  await page.hover('#day');
  // The second is of a page that has come to rest.
  await see();
  await see();
  await page.mouse.move(600, 400);
  expect(await see()).toMatch(/"Day".*highlighted/);
});

/** Runs in the page: one change of some kind, to elements that the numbers pick. */
function disturb([kind, first, second, third]) {
  const all = (root) =>
    [...root.querySelectorAll('*')].flatMap((each) => [each, ...(each.shadowRoot ? all(each.shadowRoot) : [])]);
  const pick = (list, number) => list[number % list.length];
  const elements = all(document.body).filter((each) => !each.matches('script,style,iframe,[data-filler] *'));
  const [element, other] = [pick(elements, first), pick(elements, second)];
  const field = pick(
    elements.filter((each) => each.matches('input:not([type=file]),textarea,select')),
    first,
  );
  if (!element) return;
  const styles = [
    'display: none',
    'opacity: 0.4',
    'filter: blur(4px)',
    'color: red',
    'visibility: hidden',
    'cursor: pointer',
    'margin-left: -9999px',
    'text-decoration: line-through',
    'display: flex; flex-direction: row-reverse',
    'overflow: hidden; height: 9px',
    'position: fixed; inset: 0; background: white',
    'white-space: pre',
    'background: green',
    'font-size: 30px',
  ];
  const attributes = {
    hidden: '',
    inert: '',
    'aria-label': 'Renamed',
    'aria-disabled': 'true',
    role: 'row',
    rowspan: '2',
    tabindex: '0',
    contenteditable: '',
    for: other.id,
    id: other.id,
    'aria-labelledby': other.id,
    class: other.getAttribute('class') ?? 'active',
  };
  window.disturbingSheet ??= new CSSStyleSheet();
  document.adoptedStyleSheets = [window.disturbingSheet];
  const rule =
    window.disturbingSheet.cssRules[0] ??
    window.disturbingSheet.cssRules[window.disturbingSheet.insertRule('x-none {}')];
  const selector = `${element.localName}:nth-child(${1 + (second % 3)})`;
  const changes = [
    () => element.append(`Added ${third}`),
    () => [...element.childNodes].find((node) => node instanceof Text)?.appendData(` ${third}`),
    () => element.remove(),
    () => element.after(element.cloneNode(true)),
    () => element.contains(other) || other.before(element),
    () => element.setAttribute(...pick(Object.entries(attributes), third)),
    () => element.setAttribute('style', pick(styles, third)),
    () => Object.assign(rule, { selectorText: selector, style: pick(styles, third) }),
    () => Object.assign(rule, { selectorText: `${selector}::before`, style: `content: "Drawn ${third}"` }),
    () => field && Object.assign(field, { value: third, checked: !field.checked }),
    () => element.focus({ preventScroll: true }),
    () => element.scrollBy(0, 40),
  ];
  try {
    pick(changes, kind)();
  } catch {}
}

test('on every hard page, what is kept of a walk reads as a new walk does after random changes', async () => {
  const folder = path.join(import.meta.dirname, '../hard-pages/cases');
  // The filler makes the body too large to be kept as one block.
  const filler = `<div hidden data-filler>${'<i></i>'.repeat(60)}</div>`;
  const pages = readdirSync(folder).map((name) => [
    `/${name}`,
    readFileSync(path.join(folder, name, 'index.html')) + filler,
  ]);
  const { site, page, executor } = await open({ '/': '', ...Object.fromEntries(pages) });
  const options = { characters: 12_000, thorough: true };
  const burst = fc.array(fc.array(fc.nat(9_999), { minLength: 4, maxLength: 4 }), { minLength: 1, maxLength: 2 });
  page.on('dialog', (dialog) => dialog.accept());
  for (const [seed, [address]] of pages.entries()) {
    await page.goto(site.url + address, { waitUntil: 'domcontentloaded' });
    const frame = await (await executor.session.tab()).mainFrame();
    const bursts = fc.sample(burst, { seed, numRuns: 8, unbiased: true });
    for (const [turn, changes] of [[], ...bursts].entries()) {
      await page.evaluate(`${JSON.stringify(changes)}.forEach(${disturb})`);
      // Both in one task, so that the page's own timers cannot come between them.
      const [kept, fresh] = await Promise.all([frame.call('capture', options, turn), frame.call('capture', options)]);
      expect.soft(JSON.parse(kept.value), `${address}, turn ${turn}`).toEqual(JSON.parse(fresh.value));
    }
  }
}, 240_000);

test('a block that has not changed is not read again, and listeners are searched for only if one may have come', async () => {
  const { page, perception, executor } = await open(
    `<p id="out">Count</p>${'<p><button>Buy</button> <span>Oak</span></p>'.repeat(40)}`,
  );
  const frame = await (await executor.session.tab()).mainFrame();
  const { contextId } = await frame.ask(async (handles) => handles);
  const inOurWorld = async (expression) =>
    (await frame.cdp.send('Runtime.evaluate', { expression, contextId })).result.value;
  await inOurWorld(`{ const { getAttribute } = Element.prototype; globalThis.roles = 0;
    Element.prototype.getAttribute = function (name) { roles += name === 'role'; return getAttribute.call(this, name) } }`);
  await perception.observe();
  const whole = await inOurWorld('roles');
  const send = vi.spyOn(frame.cdp, 'send');
  for (let turn = 0; turn < 10; turn++) {
    await page.evaluate(`out.textContent = 'Count ${turn}'`);
    expect((await perception.observe()).text).toContain(`Count ${turn}`);
  }
  expect((await inOurWorld('roles')) - whole).toBeLessThan(whole);
  expect(send.mock.calls.filter(([method]) => method === 'DOMDebugger.getEventListeners').length).toBeLessThan(10);

  await page.evaluate(`document.querySelector('span').addEventListener('click', () => {})`);
  expect((await perception.observe()).text).toContain('clickable "Oak"');
});

test('a click and its observation take one walk, with an id or with text', async () => {
  const { perception, executor, perform } = await open(
    `<button onclick="out.append('!')">Add</button><p id="out">Count</p>`,
  );
  const { elements } = await perception.observe();
  const frame = await (await executor.session.tab()).mainFrame();
  const call = frame.call.bind(frame);
  let walks = 0;
  frame.call = async (name, ...args) => {
    const answer = await call(name, ...args);
    if (answer?.wasKept === false && args[0].around === undefined) walks++;
    return answer;
  };
  for (const [turn, target] of [elements[0].id, 'Add'].entries()) {
    expect((await perform({ command: 'click', target })).pageChanged).toBe(true);
    expect((await perception.observe()).text).toContain(`Count${'!'.repeat(turn + 1)}`);
    expect(walks).toBe(turn + 1);
  }
});
