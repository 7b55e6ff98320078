// Two pages that a person tells apart at a glance must not read the same.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { open } from '../support/browser.ts';

/** What a part of a page is made from. Its `choice`, 0, 1 or 2, is all that differs between two pages. */
interface Part {
  words: string[];
  choice: number;
  /** A class name that says nothing. */
  hook: string;
}

const COLOURS = ['#d22', '#1a3', '#fc0'];
const LOOKS = {
  'a fill': 'background: #234; color: #fff',
  'a tint': 'background: #cfe2ff',
  'a text colour': 'color: #c0c',
  'a weight': 'font-weight: bold',
  'an underline': 'border-bottom: 3px solid #06c',
  'a ring': 'box-shadow: 0 0 0 3px #06c',
  'half its opacity': 'opacity: .4',
};
const TICKS = {
  'a tick for its marker': `::marker { content: '✓ ' }`,
  'a tick for its bullet': ` { list-style-type: '✓ ' }`,
  "a font's icon": `::before { content: '\\f00c' }`,
  'a tick made of borders': `::before { content: ''; display: inline-block; width: 5px; height: 9px; border: solid; border-width: 0 2px 2px 0; rotate: 45deg }`,
  'a picture behind it': ` { padding-left: 20px; background: no-repeat url("data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='9' height='9'%3E%3Cpath d='M0 4l3 4 6-8'/%3E%3C/svg%3E") }`,
};

const css = (rules: string) => `<style>${rules}</style>`;
const each = ({ words, choice }: Part, write: (word: string, chosen: boolean, index: number) => string) =>
  words.map((word, index) => write(word, index === choice, index)).join('');
const buttons = (part: Part, mark: string) =>
  `<div>${each(part, (word, chosen) => `<button ${chosen ? mark : ''}>${word}</button> `)}</div>`;
const rows = (part: Part, mark: string) =>
  `<table>${each(part, (word, chosen, n) => `<tr ${chosen ? mark : ''}><td>${word}<td>${n}`)}</table>`;
const inTurn = ({ choice }: Part, index: number) => (index + choice) % 3;

const WAYS: Record<string, (part: Part) => string> = {
  'which word is struck out': (part) =>
    `<p>${each(part, (word, chosen) => (chosen ? `<del>${word}</del> ` : `${word} `))}`,
  'which link is struck out': (part) =>
    each(part, (word, chosen) => `<p style="${chosen ? 'text-decoration: line-through' : ''}"><a href="#">${word}</a>`),
  'which figures are raised': ({ choice }) => `<p>$${['2495', '24<sup>95</sup>', '2<sup>495</sup>'][choice]}`,
  'where a space lies': ({ choice }) =>
    `<p>${[...'1234'].map((digit, n) => `<span>${digit}</span>${n === choice ? '<span> </span>' : ''}`).join('')}`,
  'where a margin lies': ({ choice }) =>
    `<p>${[...'1234'].map((digit, n) => `<span style="margin-right: ${n === choice ? 12 : 0}px">${digit}</span>`).join('')}`,
  'which line is indented': (part) =>
    `<pre>do:\n${each(part, (word, chosen) => `${chosen ? '    ' : ''}${word}\n`)}</pre>`,
  'which line of an editor is indented': (part) =>
    `<div contenteditable style="white-space: pre">${each(part, (word, chosen) => `<div>${chosen ? '  ' : ''}${word}</div>`)}</div>`,
  'the colour of a figure': ({ words, choice }) => `<p>${words[0]} <b style="color: ${COLOURS[choice]}">120</b>`,
  'the colour of a badge': ({ words, choice }) => `<p><span style="background: ${COLOURS[choice]}">${words[0]}</span>`,
  'the colour of a dot': ({ words, choice }) =>
    `<p><i style="display: inline-block; width: 12px; height: 12px; border-radius: 50%; background: ${COLOURS[choice]}"></i> ${words[0]}`,
  'the colour of a tag': ({ words, choice }) =>
    `<p>Status <span style="color: #fff; background: ${['#06c', '#777', '#90c'][choice]}">${words[0]}</span>`,
  'the colour of a button': ({ words, choice }) =>
    `<p><button style="background: ${COLOURS[choice]}">${words[0]}</button>`,
  'the colour of a dot that a style draws': ({ words, choice, hook }) =>
    `<style>.${hook}::before { content: ''; display: inline-block; width: 9px; height: 9px; border-radius: 50%; background: ${COLOURS[choice]} }</style><p class="${hook}">${words[0]}`,
  'which word is blue': (part) =>
    `<p>${each(part, (word, chosen) => `<span style="${chosen ? 'color: #06c' : ''}">${word}</span> `)}`,
  'which cell is filled': (part) =>
    `<table><tr>${each(part, (word, chosen) => `<td style="${chosen ? 'background: #06c; color: #fff' : ''}">${word}`)}</table>`,
  'how a list is numbered': (part) =>
    `<ol ${['', 'reversed', 'start="4"'][part.choice]}>${each(part, (word) => `<li>${word}`)}</ol>`,
  'which line is indented after a prompt': (part) =>
    `<pre>${each(part, (word, chosen) => `<b>... </b>${chosen ? '    ' : ''}${word}\n`)}</pre>`,
  'how far a gradient fills stars': ({ choice }) =>
    `<p><span style="color: transparent; background: linear-gradient(90deg, #fa0 ${20 + choice * 30}%, #ccc 0) text">★★★★★</span>`,
  'which button is picked by its place': (part) =>
    css(`.${part.hook} button:nth-child(${part.choice + 1}) { background: #234; color: #fff }`) +
    `<div class="${part.hook}">${buttons(part, '')}</div>`,
  'which link lets the pointer through': (part) =>
    `<p>${each(part, (word, chosen) => `<a href="#" style="${chosen ? 'pointer-events: none; color: #999' : ''}">${word}</a> `)}`,
  'the length of a bar': ({ choice }) =>
    `<div style="width: 200px; background: #ccc"><div style="height: 8px; width: ${20 + choice * 30}%; background: #06c"></div></div>`,
  'which cell has a tick': (part) =>
    css(`.${part.hook}::before { content: '✓' }`) +
    `<table><tr><td>Has${each(part, (_, chosen) => `<td class="${chosen ? part.hook : ''}">`)}</table>`,
  'which cell has an icon': (part) =>
    `<table><tr><td>Has${each(part, (_, chosen) => `<td>${chosen ? '<svg width="16" height="16"><path d="M0 8l6 6 9-12"/></svg>' : ''}`)}</table>`,
  'the words that a style writes': ({ words, choice, hook }) =>
    `${css(`.${hook}::after { content: '${words[choice]}' }`)}<p class="${hook}">Status`,
  'how many stars are lit': (part) =>
    `<p>${each(part, (_, __, n) => `<span style="color: ${n <= part.choice ? '#fa0' : '#999'}">★</span>`)}`,
  'how far stars are filled': ({ choice }) =>
    `<div style="width: ${20 + choice * 20}px; overflow: hidden; white-space: nowrap; font-size: 20px">★★★★★</div>`,
  'which cell spans two columns': (part) =>
    `<table border><tr><th>A<th>B<th>C<th>D<tr>${each(part, (word, chosen) => `<td colspan="${chosen ? 2 : 1}">${word}`)}</table>`,
  'which cell spans two rows': (part) =>
    `<table border><tr>${each(part, (word, chosen) => `<td rowspan="${chosen ? 2 : 1}">${word}`)}<tr><td>x<td>y</table>`,
  'the order that a flex box gives': (part) =>
    `<div style="display: flex">${each(part, (word, _, n) => `<p style="order: ${inTurn(part, n)}">${word}</p>`)}</div>`,
  'the order that a grid gives': (part) =>
    `<div style="display: grid">${each(part, (word, _, n) => `<p style="grid-row: ${inTurn(part, n) + 1}">${word}</p>`)}</div>`,
  'the order that transforms give': (part) =>
    `<div style="position: relative; height: 70px">${each(part, (word, _, n) => `<div style="position: absolute; transform: translateY(${inTurn(part, n) * 22}px)">${word}</div>`)}</div>`,
  'which button is inert': (part) => css('[inert] { opacity: .5 }') + buttons(part, 'inert'),
  'which button refuses the pointer': (part) => buttons(part, 'style="cursor: not-allowed; color: #999"'),
  'which button has a data attribute': (part) =>
    css(`[data-${part.hook}] { background: #234; color: #fff }`) + buttons(part, `data-${part.hook}`),
  'which swatch is ringed': (part) =>
    `<div>${each(part, (_, chosen, n) => `<button style="width: 24px; height: 24px; border: 0; background: ${COLOURS[n]}; ${chosen ? 'outline: 3px solid #06c' : ''}"></button> `)}</div>`,
  'where a shape lies': ({ choice }) =>
    `<svg width="200" height="70"><circle cx="${30 + choice * 60}" cy="30" r="20" fill="#d22"/></svg>`,
  'what kind a shape is': ({ choice }) =>
    `<svg width="200" height="70" fill="#06c" cursor="pointer">${['<circle cx="30" cy="30" r="20"/>', '<rect x="10" y="10" width="40" height="40"/>', '<polygon points="10,50 50,50 30,10"/>'][choice]}</svg>`,
  'which paragraph has a picture': (part) =>
    each(
      part,
      (word, chosen) => `<p>${word} ${chosen ? '<img width="90" height="70" alt="" style="background: teal">' : ''}`,
    ),
  'which word is selected': (part) =>
    `<p>${each(part, (word, chosen) => `<span ${chosen ? 'data-select' : ''}>${word}</span> `)}`,
};
for (const [look, rules] of Object.entries(LOOKS)) {
  const styled = (write: typeof buttons) => (part: Part) =>
    css(`.${part.hook}, .${part.hook} td { ${rules} }`) + write(part, `class="${part.hook}"`);
  WAYS[`which button has ${look}`] = styled(buttons);
  WAYS[`which row has ${look}`] = styled(rows);
}
for (const [tick, rule] of Object.entries(TICKS))
  WAYS[`which item has ${tick}`] = (part) =>
    css(`.${part.hook}${rule}`) +
    `<ul>${each(part, (word, chosen) => `<li class="${chosen ? part.hook : ''}">${word}`)}</ul>`;

const SETTINGS = [
  (html: string) => `<div>${html}</div>`,
  (html: string) => `<section aria-label="Panel" style="background: #f4f4f4; padding: 8px">${html}</section>`,
  (html: string) => `<ul><li>Item ${html}</li><li>Other</li></ul>`,
  (html: string) => `<div style="display: flex; gap: 20px"><nav><a href="#">Home</a></nav><main>${html}</main></div>`,
  (html: string) => `<div><template shadowrootmode="open"><div>${html}</div></template></div>`,
];

const WORDS = ['Ash', 'Birch', 'Cedar', 'Elm', 'Hazel', 'Larch', 'Oak', 'Pine'];
const aPart = (hook: string) =>
  fc.record({
    words: fc.shuffledSubarray(WORDS, { minLength: 3, maxLength: 3 }),
    choice: fc.nat(2),
    hook: fc.constant(hook),
    setting: fc.constantFrom(...SETTINGS),
  });
const aNeighbour = (hook: string) =>
  fc
    .tuple(fc.constantFrom(...Object.keys(WAYS).filter((way) => !way.includes('selected'))), aPart(hook))
    .map(([way, part]) => part.setting(WAYS[way](part)));

test('two pages that differ in one visible way read differently, and two that look alike read alike', async () => {
  const { page, perception } = await open('');
  const read = async (html: string) => {
    await page.evaluate((markup) => {
      document.body.setHTMLUnsafe(markup);
      const roots = [document, ...[...document.querySelectorAll('div')].flatMap(({ shadowRoot }) => shadowRoot ?? [])];
      const selected = roots.map((root) => root.querySelector('[data-select]')).find(Boolean);
      if (selected) getSelection().setBaseAndExtent(selected, 0, selected, 1);
    }, html);
    const { text } = await perception.observe();
    return text.slice(text.indexOf('\n\n')).replace(/\[e\d+( new)?/g, '[');
  };

  for (const [seed, [way, write]] of Object.entries(WAYS).entries()) {
    const pages = fc.tuple(aNeighbour('qa'), aPart('qb'), aNeighbour('qc'), fc.integer({ min: 1, max: 2 }));
    const holds = fc.asyncProperty(pages, async ([before, part, after, shift]) => {
      const pageWith = (change: Partial<Part>) => before + part.setting(write({ ...part, ...change })) + after;
      const text = await read(pageWith({}));
      expect(await read(pageWith({ choice: (part.choice + shift) % 3 })), way).not.toBe(text);
      expect(await read(pageWith({ hook: 'qz' })), way).toBe(text);
    });
    await fc.assert(holds, { seed, numRuns: Number(process.env.RUNS ?? 3), endOnFailure: true });
  }
}, 120_000);
