// What a person reads off a page where its source says something else.
import { ActionSpace, compactPrompt, Perception } from 'tabwright';
import { describe, expect, test } from 'vitest';
import { textOf } from '../../src/inference/messages.ts';
import { open } from '../support/browser.ts';

const html = (body: string) => `<meta charset="utf-8">${body}`;

/** The page's lines, without the header and the ids. */
async function read(body: string): Promise<string[]> {
  const text = await (await open(html(body))).see();
  return text
    .slice(text.indexOf('\n\n') + 2)
    .replace(/\[e\d+ /g, '[')
    .split('\n');
}

describe('text', () => {
  test('figures that only the source runs together are kept apart, and words that are split are not', async () => {
    expect(
      await read(`<p>$24<sup>95</sup>, 10<sup>-3</sup>, 101<sub>2</sub>, 7<small>50</small>
        <p><b>1</b><span> </span><span>item</span>, Inbox<span style="margin-left:8px">3</span>
        <p>H<sub>2</sub>O, 1<sup>st</sup>, <b>un</b>like, 1<b>2</b>3`),
    ).toEqual(['$24^95, 10^-3, 101_2, 7 50', '1 item, Inbox 3', 'H2O, 1st, unlike, 123']);
  });

  test('what is struck out or in a signal colour is marked, in controls too', async () => {
    expect(
      await read(`<p>Coat <del>£48</del> <b style="color:oklch(0.55 0.22 25)">£39</b>, <mark>today</mark>
        <p><a href="#">Hat <s>£20</s> £15</a><p style="text-decoration:line-through"><a href="#">Scarf</a>
        <p style="color:#246">Plain`),
    ).toEqual([
      'Coat ~~£48~~ £39 (red), today (on yellow)',
      '[link "Hat £20 £15" (struck: £20)]',
      '[link "Scarf" struck]',
      'Plain',
    ]);
  });

  test('a price in several boxes is one figure, and numbers that only stand side by side are not', async () => {
    const boxes = (style: string, ...parts: string[]) => `<div style="display:flex;${style}">${parts.join('')}</div>`;
    expect(
      await read(
        boxes('', '<b>$</b>', '<b style="font-size:28px">24</b>', '<small>95</small>') +
          boxes('', '<b>1.299</b>', '<b>,95</b>', '<b>€</b>') +
          boxes('gap:9px', '<b>1</b>', '<b>2</b>').replaceAll('div', 'section'),
      ),
    ).toEqual(['$24^95', '1.299,95€', '1', '2']);
  });

  test('a line that a style sheet draws across text strikes it, but an underline or a divider does not', async () => {
    expect(
      await read(`<style>b, p { position: relative } ::after { position: absolute; left: 0; right: 0; border-top: 1px solid }
        .was::after, .or::after { content: ''; top: 50% } .link::after { content: ''; bottom: 0 }</style>
        <p><b class="was">£48</b> <b class="link">£39</b><p class="or">or`),
    ).toEqual(['~~£48~~ £39', 'or']);
  });

  test.each([
    ['linear-gradient(transparent 45%, red 45% 55%, transparent 55%)', '~~£48~~'],
    ['linear-gradient(transparent 48%, red 0 52%, transparent 0)', '~~£48~~'],
    ['linear-gradient(to top right, #0000 calc(50% - 1px), red, #0000 calc(50% + 1px))', '~~£48~~'],
    ['linear-gradient(8deg, #0000 0, #0000 46%, oklch(0.5 0.2 25) 50%, #0000 54%, #0000 100%)', '~~£48~~'],
    ['linear-gradient(currentColor, currentColor) 0 55% / 100% 2px no-repeat', '~~£48~~'],
    ['linear-gradient(currentColor, currentColor) 0 55% / 0 2px no-repeat', '£48'],
    ['linear-gradient(currentColor, currentColor) 0 100% / 100% 2px no-repeat', '£48'],
    ['linear-gradient(transparent 60%, pink 60%)', '£48'],
    ['linear-gradient(transparent 50%, pink 50% 90%, transparent 90%)', '£48'],
    ['linear-gradient(transparent, pink, transparent)', '£48'],
    ['linear-gradient(transparent 35%, pink 35% 65%, transparent 65%)', '£48'],
    ['linear-gradient(transparent 55%, pink 55%, transparent)', '£48'],
    ['linear-gradient(transparent 60%, pink 0 1.1em, transparent 0)', '£48'],
    ['linear-gradient(120deg, transparent 40%, #fff6 50%, transparent 60%)', '£48'],
    ['linear-gradient(120deg, transparent 45%, gold 50%, transparent 55%) text', '£48'],
    ['linear-gradient(90deg, transparent 45%, pink 50%, transparent 55%)', '£48'],
  ])('over %s, a price reads %s, and the word on a divider is not struck', async (background, price) => {
    expect(
      await read(`<style>b, center { background: ${background} }</style><p><b>£48</b> £39</p><center>or</center>`),
    ).toEqual([`${price} £39`, 'or']);
  });

  test('a painted line strikes a size in its square, but not the boxes that it joins', async () => {
    expect(
      await read(`<div style="display:flex;justify-content:space-between;background:linear-gradient(grey,grey) center/100% 2px no-repeat">
        <span>Soup</span><span>£4</span></div>
        <button style="width:48px;height:48px;background:linear-gradient(to top right,#0000 48%,grey,#0000 52%)">M</button>`),
    ).toEqual(['Soup', '£4', '[button "M" struck]']);
  });

  test.each([
    ['<mn>1</mn> <mfrac> <mn>1</mn> <mn>2</mn> </mfrac>', '1 1/2'],
    ['<mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mrow><mn>2</mn><mi>b</mi></mrow></mfrac>', '(a + 1)/(2 b)'],
    ['<mfrac><mfrac><mn>1</mn><mn>2</mn></mfrac><mn>3</mn></mfrac>', '(1/2)/3'],
    ['<msubsup><mi>x</mi><mn>1</mn><mrow><mo>-</mo><mn>2</mn></mrow></msubsup>', 'x_1^(- 2)'],
    ['<msubsup><mi>x</mi><mrow></mrow><mn>2</mn></msubsup>', 'x^2'],
    ['<msqrt><mn>2</mn><mi>x</mi></msqrt><mo>=</mo><mroot><mn>27</mn><mn>3</mn></mroot>', '√(2 x) = 27^(1/3)'],
    ['<mo>(</mo><mfrac linethickness="0"><mi>n</mi><mi>k</mi></mfrac><mo>)</mo>', '( n; k )'],
    [`<mtable>${'<mtr><mtd><mn>1</mn></mtd><mtd><mn>0</mn></mtd></mtr>'.repeat(2)}</mtable>`, '1, 0; 1, 0'],
    ['<mtable><mtr><mtd><mn>1</mn></mtd><mtd></mtd><mtd><mn>2</mn></mtd></mtr></mtable>', '1, , 2'],
    ['<msub><mi>log</mi><mn>2</mn></msub><mn>8</mn>', 'log_2 8'],
    ['<semantics><mn>4</mn><annotation>four</annotation></semantics><mphantom><mn>2</mn></mphantom>', '4'],
    ['<mfrac><mtext><input aria-label="Top"></mtext><mn>2</mn></mfrac>', '[textbox "Top"] /2'],
  ])('the formula %s reads %s, within its sentence', async (formula, line) => {
    expect(await read(`<p>Take <math>${formula}</math> of it`)).toEqual([`Take ${line} of it`]);
  });

  test('answers that are labelled with formulas are told apart', async () => {
    const answer = (tag: string) =>
      `<p><label><input type="radio"><math><${tag}><mn>3</mn> <mn>2</mn></${tag}></math></label>`;
    expect(await read(answer('mfrac') + answer('msup'))).toEqual(['[radio "3/2"]', '[radio "3^2"]']);
  });

  test('text that an animation is bringing into focus is not blurred', async () => {
    expect(
      await read(`<style>@keyframes in { from { filter: blur(99px) } } @keyframes out { from { filter: blur(9px) } to { filter: blur(8px) } }</style>
        <p style="animation: in 600s">Welcome<p style="animation: out 600s">Locked`),
    ).toEqual(['Welcome', 'Locked (blurred)']);
  });

  test('what is blurred is said to be, in a control too', async () => {
    expect(
      await read(`<style>.veil { filter: blur(6px) }</style><p>Balance <b class="veil">£48</b> today
        <p><a href="#" class="veil">Statement</a><p style="filter: blur(0.3px)">Soft`),
    ).toEqual(['Balance £48 (blurred) today', '[link "Statement" (blurred)]', 'Soft']);
  });

  test('each line and cell of a blurred box is, but not a dialog that opens over it', async () => {
    const veil = '<style>.veil { filter: blur(6px) }</style>';
    expect(
      await read(`${veil}<div class="veil"><p>Rent <b class="veil">£900</b></p><p><button>Pay</button></p></div>
        <table><tr><td>Ash<td>1<tr class="veil"><td>Oak<td>2</table>`),
    ).toEqual([
      'Rent £900 (blurred)',
      '[button "Pay" (blurred)]',
      'table:',
      '  - Ash | 1',
      '  - Oak (blurred) | 2 (blurred)',
    ]);
    expect(
      await read(`${veil}<div class="veil"><dialog id="ask">Sign in</dialog></div><script>ask.showModal()</script>`),
    ).not.toContainEqual(expect.stringContaining('blurred'));
  });

  test('text that is turned round, masked, annotated or on the back of a card reads as it is seen', async () => {
    const face = 'position:absolute;backface-visibility:hidden';
    expect(
      await read(`<p><bdo dir="rtl">12<b>34</b></bdo> <bdo dir="rtl">שלום</bdo><p>PIN <b style="-webkit-text-security:disc">4242</b>
        <p><ruby>東<rt>ひがし</rt></ruby>口</p><div style="transform-style:preserve-3d;transform:rotateY(180deg)">
        <div style="${face}">Front</div><div style="${face};transform:rotateY(180deg)">Back</div></div>`),
    ).toEqual(['4321 שלום', 'PIN ••••', '東(ひがし)口', 'Back']);
  });

  test('a rolling number reads as the value in its window', async () => {
    expect(
      await read(`<style>b { display: inline-block; height: 1em; line-height: 1; overflow: hidden }
        b::before { content: '00\\A 01\\A 02\\A 03\\A'; white-space: pre; position: relative; top: -2em }</style><p><b></b> left`),
    ).toEqual(['02 left']);
  });

  test('counters are counted as the browser counts them, and lettered lists have their letters', async () => {
    expect(
      await read(`<style>.law { counter-reset: n; list-style: none } .law li { counter-increment: n } .law li::before { content: counters(n, '.') }
        body { counter-reset: part } h2::before { counter-increment: part; content: 'Part ' counter(part, upper-roman) }</style>
        <h2>Terms</h2><ol class="law"><li>Pay<ol class="law"><li>Soon<li hidden>Never<li>In full</ol><li>Ship</ol>
        <h2>Quiz</h2><ol type="a"><li>Red<li>Blue</ol>`),
    ).toEqual([
      ...['## Part I Terms', '- 1 Pay', '  - 1.1 Soon', '  - 1.2 In full', '- 2 Ship'],
      ...['## Part II Quiz', '- a. Red', '- b. Blue'],
    ]);
  });

  test('code keeps its indentation, and an editor its blank lines too', async () => {
    expect(
      await read(`<pre><b>if</b> a:\n<i>  </i><i>  </i>b()\n\tc()\n<b>... </b>    d()</pre>
        <div contenteditable aria-label="Code" style="white-space:pre"><div>a:</div><div><br></div><div>  b</div></div>`),
    ).toEqual(['if a:', '    b()', '\tc()', '...     d()', '[textbox "Code" = "a:\\n\\n  b"]']);
  });

  test("what another origin's sheet or a nested rule writes is read, and an arrow is no part of a name", async () => {
    const { see } = await open({
      '/': ({ headers }) =>
        html(`<link rel="stylesheet" href="//${headers.host.replace('127.0.0.1', 'localhost')}/site.css">
          <p class="full">Monday<p class="price">12</p><button>Menu</button>`),
      '/site.css': (_, response) =>
        response
          .writeHead(200, { 'content-type': 'text/css; charset=utf-8' })
          .end(
            `.full::after { content: 'Sold ' 'out' } .price { &::before { content: '€' } } button::after { content: '▾' }`,
          ),
    });
    expect(await see()).toMatch(/Monday Sold out\n€ 12\n\[e1 button "Menu"\]$/);
  });

  test('a list shows the numbers and markers that it draws', async () => {
    expect(
      await read(`<style>.step::before { counter-increment: s; content: 'Step ' counter(s) } .share::after { counter-reset: n 42; content: counter(n) '%' }</style>
        <ol reversed><li>Gold<li hidden>Tin<li>Iron</ol><ol><li>One<li value="7">Seven<li>Eight</ol><ol><li>Plain</ol>
        <ul><li style="list-style-type:'✗ '">Pool</ul><p class="step">Mix<p class="share">Done`),
    ).toEqual([
      '- 2. Gold',
      '- 1. Iron',
      '- 1. One',
      '- 7. Seven',
      '- 8. Eight',
      '- Plain',
      '- ✗ Pool',
      'Step 1 Mix',
      'Done 42%',
    ]);
  });

  test('lists are read in the order in which they are drawn, and columns one after another', async () => {
    const list = (style: string, item = '') =>
      `<div style="${style}">${['1', '2', '3'].map((n) => `<div style="${item}">${n}</div>`).join('')}</div>`;
    const lines = await read(
      list('display:flex;flex-direction:column-reverse') +
        list('scale:1 -1', 'scale:1 -1') +
        list('display:flow-root', 'float:right') +
        list('display:flex;direction:rtl') +
        list('columns:2'),
    );
    expect(lines.map((line) => line.replace(/\D/g, ''))).toEqual(['321', '321', '321', '123', '123']);
  });

  test('a reversed or right-to-left pane is said to scroll the way that it does', async () => {
    const pane = (style: string) =>
      `<div style="width:100px;height:100px;overflow:auto;scrollbar-width:none;${style}"><p style="flex:none;margin:0;width:300px;height:300px">x</div>`;
    const lines = await read(pane('display:flex;flex-direction:column-reverse') + pane('direction:rtl'));
    expect(lines.filter((line) => line.includes('pane'))).toEqual([
      '[pane scrolls 200px up, 200px right]:',
      '[pane scrolls 200px down, 200px left]:',
    ]);
  });
});

test('spanning cells leave the others in their columns, for scripts too', async () => {
  const { see, perform } = await open(
    html(`<table><tr><th rowspan="2">Day<th colspan="2">Hall<tr><th>Early<th>Late
      <tr><td>Mon<td rowspan="2">Yoga<td><s>Judo</s> Polo<tr><td>Tue<td>Golf<tr><td>Wed<td colspan="2">Shut</table>`),
  );
  expect(await see()).toContain('- Tue | (as above) | Golf\n  - Wed | Shut | (as left)');
  const { data } = await perform({ command: 'script', code: 'return (await tables())[0].rows' });
  expect(data).toEqual([
    { Day: 'Mon', 'Hall Early': 'Yoga', 'Hall Late': '~~Judo~~ Polo' },
    { Day: 'Tue', 'Hall Early': 'Yoga', 'Hall Late': 'Golf' },
    { Day: 'Wed', 'Hall Early': 'Shut', 'Hall Late': 'Shut' },
  ]);
});

test('an empty place keeps its column in rows of boxes and in a grid, and a foot comes last', async () => {
  const rows = [
    ['Item', 'Debit', 'Credit'],
    ['Fee', '', '5'],
    ['Rent', '7', ''],
  ];
  const boxes = (row: string[], role = '') =>
    row.map((text) => `<div ${role} style="width:90px">${text}</div>`).join('');
  const lines = (role = '', cell = '') =>
    rows.map((row) => `<div ${role} style="display:flex;align-items:center">${boxes(row, cell)}</div>`).join('');
  const seen = await read(`<section>${lines()}</section>
    <div style="display:grid;grid-template-columns:repeat(3,1fr)">${boxes(rows.flat())}</div>
    <div role="table">${lines('role="row"', 'role="cell"')}</div>
    <table><thead><tr><th>Item<th>Debit<th>Credit<tfoot><tr><td>Rent<td>7<td><tbody><tr><td>Fee<td style="opacity:0">9<td>5</table>`);
  const wanted = ['- Item | Debit | Credit', '- Fee | | 5', '- Rent | 7 |'];
  expect(seen.map((line) => line.trim())).toEqual([...wanted, ...wanted, 'table:', ...wanted, 'table:', ...wanted]);
});

test('headings in a table of their own name the columns of the next, and are not taken for a chosen row', async () => {
  const { perform, see } = await open(`<table><tr><th>Item<th>Sum<th style="width:9px"></table>
    <div><table><tr><td>Fee<td>5<tr><td>Rent<td>7</table></div>
    <table><tr><th>Day<th>Job<tr class="job"><td>Mon<td>Mow<tr class="job"><td>Tue<td>Dig</table>`);
  const { data } = await perform({ command: 'script', code: 'return (await tables()).map(({ rows }) => rows)' });
  expect(data).toEqual([
    [
      { Item: 'Fee', Sum: '5' },
      { Item: 'Rent', Sum: '7' },
    ],
    [
      { Day: 'Mon', Job: 'Mow' },
      { Day: 'Tue', Job: 'Dig' },
    ],
  ]);
  expect(await see()).not.toContain('highlighted');
});

describe('states', () => {
  test('are read from classes, attributes and styles, but not from stripes or utility classes', async () => {
    expect(
      await read(`<style>.odd { background: #eee } .pale { opacity: .4; pointer-events: none }</style>
        <p><button class="Tab_active__x1">A</button><p><button data-state="on">B</button><p><button class="pale">C</button>
        <p inert><button>D</button><p><button class="disabled:opacity-50 text-current not-selected">E</button></p>
        <ul><li class="page disabled"><a href="#">F</a><li class="page"><a href="#">G</a></ul>
        <ol><li class="odd">H<li>I<li class="odd">J<li>K</ol>`),
    ).toEqual([
      '[button "A" active]',
      '[button "B" pressed]',
      '[button "C" disabled]',
      '[button "D" inert]',
      '[button "E"]',
      '- [link "F" disabled]',
      '- [link "G"]',
      ...['- H', '- I', '- J', '- K'],
    ]);
  });

  test('a choice shows at once, though it is still fading in and lies under the pointer', async () => {
    const { perform, see } = await open(`
      <style>button { background: #fff; transition: background 5s } button:hover { background: #ddd } .b.k { background: #999 }</style>
      <div onclick="for (const b of children) b.classList.toggle('k', b === event.target)">
        <button class="b k">S</button> <button class="b">M</button> <button class="b">L</button></div>`);
    await perform({ command: 'click', target: 'L' });
    expect(await see()).toContain('[e2 button "S"] [e3 button "M"] [e1 button "L" highlighted]');
  });

  test('selected text is told, but no part of what a filter hides', async () => {
    const { page, perform } = await open(
      '<p id="a">The quick fox<p id="b">Card 4242 1111</p><input aria-label="Note" value="call Ann">',
    );
    const perception = new Perception(page, { filter: (text) => text.replace('4242 1111', '####') });
    const selecting = async (id: string, from: number, to: number) => {
      await page.evaluate(`getSelection().setBaseAndExtent(${id}.firstChild, ${from}, ${id}.firstChild, ${to})`);
      return (await perception.observe()).text;
    };
    expect(await selecting('a', 4, 9)).toContain('The quick fox (selected text: "quick")');
    expect(await selecting('b', 5, 9)).not.toContain('4242');
    expect((await perform({ command: 'press', key: 'Control+C' })).message).toContain('clipboard: (hidden text)');
    await perform({ command: 'press', target: 'Note', key: 'Control+A' });
    expect((await perception.observe()).text).toContain('= "call Ann" (selected text: "call Ann")');
  });
});

describe('controls', () => {
  test('items under one listener are offered, a branch apart from its leaves', async () => {
    const { page, perform, see } = await open(`
      <ul onclick="document.title = event.target.firstChild.data"><li>Docs<ul><li>a.txt<li>b.txt<li>c.txt</ul><li>Pictures</ul>
      <table onclick=""><tr><th>Item<th>Stock<tr><td>Lamp<td>2<tr><td>Desk<td>5</table>`);
    expect(await see()).toMatch(
      /- \[e1 clickable "Docs"\]\n {2}- \[e2 clickable "a.txt"\].*- Item.*- \[e6 clickable\] Lamp/s,
    );
    await perform({ command: 'click', target: 'e1' });
    expect(await page.title()).toBe('Docs');
  });

  test('items that say what they are to a listener on the document are offered, and prose is not', async () => {
    expect(
      await read(`<ul><li data-id="1">a.txt<li data-id="2">b.txt</ul><ul><li>Plain</ul><p><span data-action="add">Add</span>
        <script>document.addEventListener('click', () => {})</script>`),
    ).toEqual(['- [clickable "a.txt"]', '- [clickable "b.txt"]', '- Plain', '[clickable "Add"]']);
  });

  test('a listener on a root makes no control of the page', async () => {
    expect(await read('<div onclick=""><p>Help</p><iframe srcdoc="<button>Send</button>"></iframe></div>')).toEqual([
      'Help',
      'frame:',
      '  [button "Send"]',
    ]);
    expect(
      await read('<div onclick="" style="height:100vh;cursor:pointer"><h2>Hello</h2><p>Nothing yet</div>'),
    ).toEqual(['## Hello', 'Nothing yet']);
  });

  test('an empty cell of a grid is called by its column, and still reads as empty', async () => {
    const { page, perform } = await open(`<table role="grid" ondblclick="document.title = event.target.id">
      <tr><th>Job<th>Mon<th>Tue<tr><th>Mowing<td><td><tr><th>Weeding<td><td id="wanted"></table>`);
    await perform({ command: 'click', target: { name: 'Tue', near: 'Weeding' }, count: 2 });
    expect(await page.title()).toBe('wanted');
    const { data } = await perform({ command: 'script', code: 'return (await tables())[0].cells[2]' });
    expect(data).toEqual(['Weeding', '', '']);
  });

  test("a tab's close icon is a control of its own, and tabs with one name show their tooltips", async () => {
    const tab = (folder: string, icon: string) => `<span role="tab" title="${folder}/a.ts">a.ts ${icon}</span>`;
    expect(await read(tab('src', '<b>×</b>') + tab('lib', '<i class="tabCloseIcon" style="padding:8px"></i>'))).toEqual(
      ['[tab "a.ts" (src/a.ts)] [clickable "close a.ts"] [tab "a.ts" (lib/a.ts)] [clickable "close a.ts"]'],
    );
  });

  test('a field under its own placeholder is named by it, and can be used', async () => {
    const { page, perform, perception } = await open(`<form><div style="position:relative;width:200px">
      <span><span><input id="f" class="x-field" role="combobox" style="opacity:0;width:20px" oninput="hint.remove()"></span></span>
      <span id="hint" style="position:absolute;inset:0">Choose a town</span></div></form>`);
    expect((await perception.observe()).elements).toEqual([expect.objectContaining({ name: 'Choose a town' })]);
    expect((await perception.observe()).elements[0].states).toBeUndefined();
    await perform({ command: 'type', target: 'e1', text: 'Ely' });
    await perform({ command: 'press', target: 'e1', key: 's' });
    expect(await page.inputValue('#f')).toBe('Elys');
  });

  test('a field is named by its column, in plain boxes too, unless its own cell names it', async () => {
    const boxes = (...parts: string[]) =>
      `<div style="display:grid;grid-template-columns:repeat(3,200px)">${parts.map((part) => `<div>${part}</div>`).join('')}</div>`;
    const { perception } = await open(`
      <table><tr><th>Role<th>Read<th>Extras<tr><td>Guest<td><input type="checkbox"><td><input type="checkbox"> Export</table>
      <table><tr><td>Town<td><input><tr><td>Street<td><input></table>
      <div>${boxes('Item', 'Maker', 'Price')}${boxes('Bowl', 'Nordic', '<input class="v-field">')}</div>`);
    const { elements } = await perception.observe();
    expect(elements.map(({ name }) => name)).toEqual(['Read', 'Export', 'Town', 'Street', 'Price']);
  });

  test('shapes have their kind, colour and place, and pictures are pointed out', async () => {
    expect(
      await read(`<div><svg width="200" height="100" onclick=""><circle cx="40" cy="50" r="20" fill="red"/>
          <polygon points="100,70 140,70 120,30" fill="navy"/></svg></div>
        <p><img src="/sales-chart.png" width="200" height="100">`),
    ).toEqual([
      '(drawing) [clickable "red circle" (40x40 at 40,50)] [clickable "dark blue triangle" (40x40 at 120,50)]',
      '(picture sales chart)',
    ]);
  });

  test("a stepper's minus stays a control beside its figure", async () => {
    const lines = await read(`<style>span { display: inline-block }</style>
      <div><span onclick="">-</span><span>1</span><span onclick="">+</span></div>`);
    expect(lines.join(' ')).toMatch(/\[clickable "-"\].* 1 .*\[clickable "\+"\]/);
  });

  test('an icon in mid-sentence is read as one of its words, and one before a label is not', async () => {
    const icon = '<i class="fa fa-gear" style="display:inline-block;width:16px;height:16px"></i>';
    expect(await read(`<p>Press the ${icon} button<p>${icon} Settings`)).toEqual([
      'Press the (gear icon) button',
      'Settings',
    ]);
  });

  test('text to click in a drawing has its colour, size and place', async () => {
    const seat = (x: number, fill: string, size: number) =>
      `<text x="${x}" y="50" fill="${fill}" font-size="${size}" text-anchor="middle" cursor="pointer">A</text>`;
    const lines = await read(`<svg width="200" height="100">${seat(40, 'red', 10)}${seat(120, 'blue', 30)}</svg>`);
    expect(lines.join()).toMatch(/"A" \(red \dx1\d at 40,4\d\).*"A" \(blue \d\dx3\d at 120,[34]\d\)/);
  });

  test('pale swatches keep their hue, and a palette with two alike has none that stands out', async () => {
    const fills = ['#bddbbd', '#e6c3c3', '#cbd5e1', '#00e', '#00f', '#f80', '#800080'];
    const swatch = (fill: string) =>
      `<span onclick="" style="display:inline-block;width:16px;height:16px;background:${fill}"></span>`;
    const names = ['light green', 'light red', 'light grey', 'blue', 'blue', 'orange', 'dark purple'];
    const [line = ''] = await read(`<p>${fills.map(swatch).join('')}`);
    expect([...line.matchAll(/"(.+?) square"/g)].map(([, name]) => name)).toEqual(names);
    expect(line).not.toContain('highlighted');
  });

  test('a handle that only its cursor gives away can be dragged by its id', async () => {
    const { page, perception, perform } = await open(`<div id="panel" style="position:relative;width:200px">Notes
      <div class="edge" style="position:absolute;inset:0 0 0 auto;width:6px;cursor:col-resize"></div></div>
      <script>let held; onmousedown = ({ target }) => { held = target.className };
      onmouseup = ({ x }) => { if (held) panel.style.width = x - 5 + 'px' }</script>`);
    const { elements } = await perception.observe();
    expect(elements).toMatchObject([{ role: 'clickable', name: 'edge' }]);
    await perform({ command: 'drag', target: 'e1', by: { x: 50, y: 0 } });
    expect(await page.locator('#panel').boundingBox()).toMatchObject({ width: 250 });
  });

  test('what a dialog covers is counted and not listed, but its words and the whole page are still to be had', async () => {
    const { perception } = await open(`<nav><a href="/a">Home</a></nav><p>Order <a href="/1">17</a> is late</p>
      <dialog id="d" aria-label="Sure"><button>Yes</button></dialog><script>d.showModal()</script>`);
    expect((await perception.observe()).text).toMatch(
      /covered by dialog "Sure". Not listed: 2 controls behind it.\n\nOrder 17 is late\ndialog "Sure":\n {2}\[e3 button "Yes"\]$/,
    );
    expect((await perception.observe({ maxTokens: Infinity })).text).toContain('[e1 link "Home" /a covered]');
  });
});

test('browser tabs with one title show where their addresses differ', async () => {
  const { perform, see } = await open({
    '/': '<title>Invoice</title><a href="/invoices/18" target="_blank">Next</a>',
    '/invoices/18': '<title>Invoice</title>',
  });
  await perform({ command: 'click', target: 'Next' });
  expect(await see()).toContain('Tabs: t1 "Invoice" at /, t2 "Invoice" at /invoices/18 (active)');
});

test("a link within the page's folder is written from there and can be followed, and the compact prompt has all of it", async () => {
  const { page, perception, perform } = await open({
    '/': '',
    '/docs/start': '<a href="api/run">Run</a> <a href="/blog">Blog</a>',
    '/docs/api/run': '<title>Run</title>',
  });
  await perform({ command: 'navigate', url: '/docs/start' });
  const observation = await perception.observe();
  expect(observation.text).toContain('[e1 link "Run" ./api/run] [e2 link "Blog" /blog]');
  const { messages } = compactPrompt({ goal: 'Read', observation, actions: new ActionSpace(), today: '' });
  expect(textOf(messages)).toContain('[link "Run" e1 /docs/api/run]');
  await perform({ command: 'navigate', url: './api/run' });
  expect(await page.title()).toBe('Run');
});

test('a fixed sidebar is behind a dialog to its end', async () => {
  expect(
    await read(`<nav style="position:fixed;top:0;bottom:0;overflow:auto"><a href="#">Top</a><p style="height:2000px"></p><a href="#">End</a></nav>
      <div style="position:fixed;inset:0;background:#0008"><button>Yes</button></div>`),
  ).toEqual([expect.stringContaining('scrolls'), '[button "Yes"]']);
});

test('no mark, look or new state reaches the compact prompt', async () => {
  const { perception } = await open(
    html(`<p><del>£48</del> <b style="color:red">£39</b><p><img width="90" height="90"><pre>  x</pre>
      <p><button style="background:gold">A</button> <button>B</button> <button inert>C</button>`),
  );
  const observation = await perception.observe();
  const { messages } = compactPrompt({ goal: 'Buy', observation, actions: new ActionSpace(), today: '' });
  expect(textOf(messages)).toContain('\n\n£48 £39\nx\n[button "A" e1] [button "B" e2] [button "C" e3]\n');
});
