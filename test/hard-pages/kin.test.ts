// Other pages of the same kinds as the cases beside this file. Each sets `done` once its goal is reached.
import { expect, test } from 'vitest';
import { open } from '../support/browser.ts';

const click = (target) => ({ command: 'click', target });
const type = (target, text) => ({ command: 'type', target, text });
const select = (target, value) => ({ command: 'select', target, value });
const check = (target) => ({ command: 'check', target });
const script = (code) => `<script>${code}</script>`;
const TALL = '<div style="height:2500px"></div>';

const PAGES = {
  'a popover menu': [
    '<button popovertarget="m">More</button><div id="m" popover><button onclick="done = true">Archive</button></div>',
    [click('More'), click('Archive')],
  ],
  'an image map': [
    `<img usemap="#m" width="200" height="100" alt="Plan" src="data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E">
     <map name="m"><area shape="rect" coords="150,0,200,50" alt="Kitchen" href="#k" onclick="done = true"></map>`,
    [click('Kitchen')],
  ],
  'a ring, whose middle is not itself': [
    `<svg width="200" height="200"><circle cx="100" cy="100" r="80" fill="none" stroke="red" stroke-width="20" role="button" aria-label="Dial" onclick="done = true"/></svg>`,
    [click('Dial')],
  ],
  'a titled shape with a listener': [
    `<svg width="200" height="99"><path id="p" d="M10 10h80v80h-80z"><title>Seat 4</title></path></svg>${script(`p.addEventListener('click', () => done = true)`)}`,
    [click('Seat 4')],
  ],
  'a card whose link is stretched over it': [
    `<style>a::after{content:'';position:absolute;inset:0}</style><div style="position:relative"><h3>Blue tent</h3><a href="#t" onclick="done = true">Details</a></div>`,
    [click('Details')],
  ],
  'a button that slides in': [
    `<button onclick="d.style.left = 0">Open</button><div id="d" style="position:fixed;top:50px;left:-300px;width:250px;transition:left .5s"><button onclick="done = true">Go</button></div>`,
    [click('Open'), click('Go')],
  ],
  'smooth scrolling under a tall sticky header': [
    `<style>html{scroll-behavior:smooth}</style><header style="position:sticky;top:0;height:420px;background:#ccc">Bar</header>${TALL}<button onclick="done = true">Go</button>${TALL}`,
    [click('Go')],
  ],
  'a row action that shows on hover': [
    `<style>li button{visibility:hidden}li:hover button{visibility:visible}</style><ul><li>Ash <button>Remove</button><li>Birch <button onclick="done = true">Remove</button></ul>`,
    [{ command: 'hover', target: 'Birch' }, click({ name: 'Remove', near: 'Birch' })],
  ],
  'a column far to the right': [
    `<div style="overflow:auto;width:400px"><table style="width:3000px"><tr><td style="width:2900px">Ash<td><button onclick="done = true">Edit</button></table></div>`,
    [click('Edit')],
  ],
  'a zoomed frame': [
    `<iframe style="zoom:1.7;border:20px solid;padding:15px" srcdoc="<p style='margin:60px'><button onclick='parent.done = true'>Go</button>"></iframe>`,
    [click('Go')],
  ],
  'a rotated frame': [
    `<iframe style="transform:rotate(180deg)" srcdoc="<button onclick='parent.done = true'>Go</button>"></iframe>`,
    [click('Go')],
  ],
  'an editor that is a frame in design mode': [
    `<iframe id="f" title="Body" srcdoc="<p>old" onload="this.contentDocument.designMode = 'on'; this.contentDocument.oninput = (e) => done = e.target.innerText.trim() === 'new'"></iframe>`,
    [type('Body', 'new')],
  ],
  'a declarative closed root inside another': [
    `<div><template shadowrootmode="closed"><p>Outer</p><span><template shadowrootmode="closed"><button onclick="done = true">Go</button></template></span></template></div>`,
    [click('Go')],
  ],
  'a label in one root for a custom field': [
    `<label for="f">Nickname</label><x-f id="f"></x-f>${script(`customElements.define('x-f', class extends HTMLElement { static formAssociated = true;
      constructor() { super(); this.attachShadow({ mode: 'open', delegatesFocus: true }).innerHTML = '<input oninput="done = this.value === \\'Kit\\'">' } })`)}`,
    [type('Nickname', 'Kit')],
  ],
  'a field that is read-only until it has the focus': [
    `<label>Login <input readonly onfocus="this.readOnly = false" oninput="done = this.value === 'kit'"></label>`,
    [type('Login', 'kit')],
  ],
  'a field that is replaced as it is typed in': [
    `<div id="h"></div>${script(`const draw = (v) => { h.innerHTML = '<input aria-label="Query">'; const i = h.firstChild; i.value = v; done = v === 'tent';
      i.onkeyup = () => { draw(i.value); h.firstChild.focus() } }; draw('')`)}`,
    [type('Query', 'tent')],
  ],
  'a sum that is formatted as it is typed': [
    `<label>Amount <input oninput="this.value = Number(this.value.replace(/\\D/g, '')).toLocaleString('en'); done = this.value === '1,250,000'"></label>`,
    [type('Amount', '1250000')],
  ],
  'a cell that is edited after a double click': [
    `<table><tr><td ondblclick="this.innerHTML = '<input aria-label=Stock oninput=&quot;done = this.value == 9&quot;>'">Seven</table>`,
    [{ ...click('Seven'), count: 2 }, type('Stock', '9')],
  ],
  'a list that opens on mousedown and has no roles': [
    `<div>Size</div><div style="cursor:pointer" onmousedown="l.hidden = false">Choose one</div>
     <ul id="l" hidden onmousedown="done = event.target.textContent === 'Large'; this.hidden = true; this.previousElementSibling.textContent = event.target.textContent"><li>Small<li>Large</li></ul>`,
    [select('Choose one', 'Large')],
  ],
  'a list whose option must be scrolled to': [
    `<button role="combobox" aria-label="Year" aria-controls="l" onclick="l.hidden = false">None</button><div id="l" role="listbox" hidden style="height:100px;overflow:auto"></div>
     ${script(`for (let y = 1900; y < 2030; y++) { const o = l.appendChild(document.createElement('div')); o.role = 'option'; o.textContent = y;
       o.onclick = () => { done = y === 1987; l.hidden = true; l.previousSibling.textContent = y } }`)}`,
    [select('Year', '1987')],
  ],
  'a switch whose input has no size and no label': [
    `<div onclick="c.click()" style="cursor:pointer"><input id="c" type="checkbox" style="width:0;height:0;opacity:0" onclick="event.stopPropagation(); done = this.checked"><span>Alerts</span></div>`,
    [check('Alerts')],
  ],
  'a tick box whose label holds a link in its middle': [
    `<label><input type="checkbox" hidden onchange="done = this.checked && !location.hash">I <a href="#terms">accept the terms and conditions</a> now</label>`,
    [check({ name: 'accept the terms', role: 'checkbox' })],
  ],
  'a button that is enabled a moment after typing': [
    `<input aria-label="Code" oninput="setTimeout(() => b.disabled = false, 700)"><button id="b" disabled onclick="done = true">Go</button>`,
    [type('Code', 'x'), click('Go')],
  ],
  'a feed that loads as it is scrolled': [
    `<div id="f"></div><div id="end" style="height:9px"></div>${script(`let n = 0; new IntersectionObserver(async ([e]) => { if (!e.isIntersecting) return; await fetch('/?delay=80');
      for (let i = 0; i < 12; i++) f.insertAdjacentHTML('beforeend', '<p style="height:90px"><button onclick="done = ' + (++n === 40) + '">Post ' + n + '</button>') }).observe(end)`)}`,
    [{ command: 'scroll', text: 'Post 40' }, click('Post 40')],
  ],
  'content that is skipped until it is near': [
    `${TALL}<section style="content-visibility:auto"><button onclick="done = true">Go</button></section>`,
    [click('Go')],
  ],
  'a right-to-left page': [
    '<html dir="rtl"><meta charset="utf-8"><div style="width:3000px"><button style="margin-right:2700px" onclick="done = true">حفظ</button></div>',
    [click('حفظ')],
  ],
  'a listener on the document': [
    `<span data-act="go" tabindex="0">Go on</span>${script(`document.addEventListener('click', (e) => done = e.target.dataset.act === 'go')`)}`,
    [click('Go on')],
  ],
};

test.each(Object.entries(PAGES))('%s', async (_, [html, actions]) => {
  const { page, perform, see } = await open(html);
  for (const action of actions) {
    const { target } = action;
    if (target) expect(await see()).toContain(target.name ?? target);
    await perform(action);
  }
  expect(await page.evaluate('window.done')).toBe(true);
});
