// The model is scripted and says nothing of pagers, so that what is tested is what the page's structure shows.
import { scriptedModel } from 'tabwright/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { agentOn } from '../inference/fixtures.ts';

const NAMES = ['Card fee', 'Parking', 'Coffee'];
const cycle = (count: number) => Array.from({ length: count }, (_, index) => NAMES[index % 3]);
const table = (names: string[], header = '<tr><th>Item<th>Amount') =>
  `<table>${header}${names.map((name) => `<tr><td>${name}<td>5.00`).join('')}</table>`;

async function extractFrom(
  routes: Parameters<typeof agentOn>[0],
  { says = {}, ...options }: Record<string, unknown> = {},
) {
  const model = scriptedModel(({ text }) => {
    const data = [...text.matchAll(/(Card fee|Parking|Coffee|Row \d+)[\s|]+5\.00/g)].map(([, name]) => name);
    return JSON.stringify({ data, ...(says as object) });
  });
  const { agent, url } = await agentOn(routes, { model });
  const { usage: _, ...result } = await agent.extract('every charge', z.array(z.string()), {
    url,
    maxPages: 9,
    ...options,
  });
  return result;
}

const paged = (...pages: string[][]) => ({
  '/': ({ url = '' }) => {
    const at = Number(/\d+/.exec(url)?.[0] ?? 1);
    return table(pages[at - 1]) + (at < pages.length ? `<a href="?seite=${at + 1}">Weiter</a>` : '');
  },
});

describe('equal rows', () => {
  test.each([
    ['a table', table(cycle(900))],
    ['a table whose first row is data', table(cycle(900), '')],
    [
      'lines that mark no rows',
      cycle(900)
        .map((name) => `<p>${name}<p>5.00`)
        .join(''),
    ],
  ])('are all kept, once, across the pieces of %s', async (_, html) => {
    expect(await extractFrom(html)).toEqual({ data: cycle(900), complete: true });
  });

  test('are counted by their place in a list that reuses its elements', async () => {
    const html = `<div id=pane style="height: 300px; overflow: auto"><div id=list style="position: relative; height: 1800px"></div></div><p id=counter>
      <script>(pane.onscroll = () => {
        const first = Math.min(48, Math.floor(pane.scrollTop / 30));
        list.innerHTML = Array.from({ length: 12 }, (_, at) =>
          '<div style="position: absolute; top: ' + (first + at) * 30 + 'px">' + ${JSON.stringify(NAMES)}[(first + at) % 3] + ' 5.00</div>').join('');
        counter.textContent = 'From ' + first;
      })()</script>`;
    expect(await extractFrom(html)).toEqual({ data: cycle(60), complete: true });
  });

  test('are kept across pages, and when more are loaded below them', async () => {
    expect(await extractFrom(paged(cycle(6), cycle(6), cycle(2)))).toEqual({ data: cycle(14), complete: true });
    const more = `list.append(...[...list.children].slice(0, 3).map((row) => row.cloneNode(true))); if (list.children.length > 8) this.remove()`;
    const html = `<ul id=list>${NAMES.map((name) => `<li>${name} 5.00`).join('')}</ul><button onclick="${more}">Mehr</button>`;
    expect(await extractFrom(html, { says: { _next: 'e1' } })).toEqual({ data: cycle(9), complete: true });
  });

  test('with one link are pinned at the head of a page, and two rows further down', async () => {
    const pages = [
      ['pinned', 'cafe', 'garage'],
      ['pinned', 'bank', 'cafe'],
    ].map((names) => names.map((name) => `https://${name}.example/`));
    const model = scriptedModel(({ text }) => JSON.stringify({ data: text.match(/https:\/\/\w+\.example\//g) }));
    const { agent, url } = await agentOn(paged(...pages), { model });
    const { data, complete } = await agent.extract('every payee', z.array(z.string()), { url, maxPages: 2 });
    expect([data, complete]).toEqual([pages.flat().toSpliced(3, 1), true]);
  });

  test('at the edge of two pages are an overlap if several, and in doubt if one', async () => {
    const rows = (...numbers: number[]) => numbers.map((n) => `Row ${n}`);
    expect(await extractFrom(paged(rows(1, 2, 3), rows(2, 3, 4)))).toEqual({ data: rows(1, 2, 3, 4), complete: true });
    expect(await extractFrom(paged(rows(1, 2), rows(2, 3)))).toEqual({
      data: rows(1, 2, 2, 3),
      complete: false,
      reason: expect.stringContaining('tells rows apart'),
    });
  });
});

describe('a list that is still loading', () => {
  const late = (sign: string, ms: number, above = '') =>
    `${above}<div id=rest>${sign}</div><script>setTimeout(() => rest.outerHTML = '${table(NAMES)}', ${ms})</script>`;

  test('is waited for, also at the foot of a long page', async () => {
    const results = await Promise.all([
      extractFrom(late('Wird geladen…', 3_500)),
      extractFrom(late('<progress></progress>', 3_500, '<p style="height: 2000px">Row 1 5.00</p>')),
    ]);
    expect(results).toEqual([
      { data: NAMES, complete: true },
      { data: ['Row 1', ...NAMES], complete: true },
    ]);
  });

  test('is partial when the wait runs out', async () => {
    expect(await extractFrom(late('Wird geladen…', 60_000), { limits: { actionTimeoutMs: 4_000 } })).toEqual({
      data: [],
      complete: false,
      reason: expect.stringContaining('still loading'),
    });
  });
});

test('sections are opened, and one that cannot be makes the result partial', async () => {
  const section = (name: string, attribute = '') =>
    `<details ${attribute}><summary>Monat</summary>${table([name])}</details>`;
  expect(await extractFrom(NAMES.map((name) => section(name)).join(''))).toEqual({ data: NAMES, complete: true });
  expect(await extractFrom(NAMES.map((name) => section(name, 'name=one')).join(''))).toMatchObject({
    complete: false,
    reason: expect.stringContaining('collapsed'),
  });
});

test("a carousel's arrow does not pass for the end of a list, nor does an error page or what the model saw amiss", async () => {
  const carousel = `<p><button onclick="this.after('!')">Next</button><p>Offers<p>of<p>today${table(NAMES)}<button>Weiter</button>`;
  expect(await extractFrom(carousel)).toEqual({
    data: NAMES,
    complete: false,
    reason: expect.stringContaining('Weiter'),
  });
  const broken = { '/': (_, response) => void response.writeHead(500, { 'content-type': 'text/html' }).end('Fehler') };
  expect(await extractFrom(broken)).toMatchObject({ complete: false, reason: expect.stringContaining('500') });
  expect(await extractFrom(table(NAMES), { says: { _unshown: '3 von 40' } })).toMatchObject({
    complete: false,
    reason: expect.stringContaining('3 von 40'),
  });
});
