// A document's walk is kept while it is still. Whatever changes, a kept one must read as a new one would.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { captureOf } from '../../src/browser/kept-walk.ts';
import { open } from '../support/browser.ts';

const PAGE = `<style id="rules">
  .tip, .narrow, #more { display: none } .has-tip:hover .tip, #name:focus + .tip, #more:target { display: block }
  @media (max-width: 900px) { .narrow { display: block } } @media (prefers-color-scheme: dark) { #day { visibility: hidden } }
  x-card:state(shut) { visibility: hidden } #plain { color: black }
</style>
<p id="plain">Total <b>12.00</b></p><p id="day">Day</p><p class="narrow">Narrow</p><p id="more">More</p>
<div class="has-tip">Help <span class="tip">Hovered</span></div>
<input id="name" aria-label="Name" value="Ash"><span class="tip">Focused</span>
<input id="tick" type="checkbox" aria-label="Paid"><label><input id="hidden" type="checkbox" hidden>Gift</label>
<select id="size" aria-label="Size"><option>Small<option>Large</select><button id="pay">Pay</button>
<div id="pane" style="height: 40px; overflow: auto">${'<p>Row</p>'.repeat(9)}</div>
<div id="note" popover="manual">Note</div><div id="bare">Bare</div><x-card id="card"></x-card><img id="photo" alt="">
<p style="margin-top: 2000px">End</p>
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
  nothing: '',
};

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
    const kept = await captureOf(frame, options);
    const { value: fresh } = await frame.call('capture', options);
    expect(JSON.parse(kept), `after ${burst}`).toEqual(JSON.parse(fresh));
  }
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
