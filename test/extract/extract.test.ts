// The models here are scripted: they answer from the text that they are sent, as a careful model would.
import type { ModelRequest } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { agentOn } from '../inference/fixtures.ts';

const product = z.object({ name: z.string(), price: z.number(), url: z.url() });
const products = z.array(product);

const range = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, index) => from + index);
const row = (n: number) =>
  `<tr><td><a href="/catalogue/a/very/long/path/that/is/shortened/${n}?ref=list">Item ${n}</a><td>$${n}.50`;
const table = (from: number, to: number) => `<table><tr><th>Name<th>Price${range(from, to).map(row).join('')}</table>`;
const expected = (url: string, from: number, to: number) =>
  range(from, to).map((n) => ({
    name: `Item ${n}`,
    price: n + 0.5,
    url: `${url}catalogue/a/very/long/path/that/is/shortened/${n}?ref=list`,
  }));

const ROW = /\[(e\d+) link "(Item \d+)"[^\]]*\][\s|]*\$([\d.]+)/g;
const rowsIn = (text: string) =>
  [...text.matchAll(ROW)].map(([, url, name, price]) => ({ name, price: Number(price), url }));
const SCRIPT = `return [...lines.join('\\n').matchAll(${ROW})].map(([, url, name, price]) => ({ name, price: Number(price), url }));`;

const wantsScript = ({ system }: ModelRequest) => system.includes('JavaScript');
/** Without `code`, it cannot write a script. */
const reader = (code?: string) =>
  scriptedModel((request) =>
    wantsScript(request)
      ? code
        ? JSON.stringify({ code })
        : new Error('no scripts')
      : JSON.stringify({ data: rowsIn(request.text) }),
  );
const answering = (...replies: unknown[]) => scriptedModel(replies.map((reply) => JSON.stringify(reply)));

describe('one page', () => {
  test("gives typed data in one call, with the page's own addresses", async () => {
    const { agent, url } = await agentOn(table(1, 12), { model: reader() });
    const result = await agent.extract('the products', products, { url });
    expect(result).toEqual({
      data: expected(url, 1, 12),
      complete: true,
      usage: expect.objectContaining({ calls: 1 }),
    });
    expect(result.usage.byPurpose?.extraction?.calls).toBe(1);
  });

  test('applies dates, defaults and transforms once, and takes a schema that is not an object', async () => {
    const schema = z.object({
      due: z.date(),
      cents: z.number().transform((n) => n * 100),
      tag: z.string().default('none'),
      note: z.string().optional(),
    });
    const model = answering({ due: '2030-01-04', cents: 3, tag: null, note: null }, { data: 3 });
    const { agent, url } = await agentOn('<p>$3, due 2030-01-04', { model });
    expect((await agent.extract('the bill', schema, { url })).data).toEqual({
      due: new Date('2030-01-04'),
      cents: 300,
      tag: 'none',
    });
    expect((await agent.extract('the amount', z.number())).data).toBe(3);
  });

  test('refuses an address that the page does not have, and takes one that it writes out', async () => {
    const schema = z.object({ site: z.url(), link: z.string() });
    const model = answering(
      { site: 'https://example.test/do', link: '/terms' },
      { site: 'https://example.test/docs', link: '/terms' },
    );
    const { agent, url } = await agentOn('<p>See https://example.test/docs. <a href="/terms">Terms</a>', { model });
    expect((await agent.extract('the links', schema, { url })).data).toEqual({
      site: 'https://example.test/docs',
      link: `${url}terms`,
    });
    expect(model.requests[1]?.text).toContain('"https://example.test/do" is not a link on the page');
  });

  test('throws when the page lacks what the schema requires, or cannot be opened', async () => {
    const { agent, url } = await agentOn('<p>Sold out', { model: answering({ price: null }) });
    await expect(agent.extract('the price', z.object({ price: z.number() }), { url })).rejects.toThrow(
      /did not yield.*price/,
    );
    await expect(agent.extract('the price', z.number(), { url: 'not an address' })).rejects.toThrow('not an address');
  });
});

describe('a long page', () => {
  test('is read in pieces, each under its header, with values from anywhere', async () => {
    const model = scriptedModel(({ text }) =>
      JSON.stringify({
        shop: /# (Shop)/.exec(text)?.[1] ?? null,
        total: Number(/Total (\d+)/.exec(text)?.[1]) || null,
        list: { items: rowsIn(text) },
      }),
    );
    const { agent, url } = await agentOn(`<h1>Shop</h1>${table(1, 400)}<p>Total 400`, { model });
    const schema = z.object({ shop: z.string(), total: z.number(), list: z.object({ items: products.min(400) }) });
    expect(await agent.extract('it all', schema, { url })).toMatchObject({
      data: { shop: 'Shop', total: 400, list: { items: expected(url, 1, 400) } },
      complete: true,
    });
    expect(model.requests.length).toBeGreaterThan(2);
    for (const { text } of model.requests) expect(text).toContain('Name | Price');
  });

  test('loses no row that spans lines, and repeats none', async () => {
    const cards = range(1, 400).map((n) => row(n).replace('<tr><td>', '<p>').replace('<td>', '<p>'));
    const { agent, url } = await agentOn(cards.join(''), { model: reader() });
    expect((await agent.extract('the products', products, { url })).data).toEqual(expected(url, 1, 400));
  });

  test('is cut finer when a reply runs out of room', async () => {
    const model = scriptedModel((request) => {
      const data = rowsIn(request.text);
      return wantsScript(request)
        ? new Error('no scripts')
        : { text: JSON.stringify({ data: data.slice(0, 40) }), stop: data.length > 40 ? 'length' : 'end' };
    });
    const { agent, url } = await agentOn(table(1, 100), { model });
    expect(await agent.extract('the products', products, { url })).toMatchObject({
      data: expected(url, 1, 100),
      complete: true,
    });
  });

  test('is left as soon as the list is full', async () => {
    const { agent, url } = await agentOn(table(1, 400), { model: reader() });
    expect(await agent.extract('the first five', products.max(5), { url })).toMatchObject({
      data: expected(url, 1, 5),
      complete: true,
      usage: { calls: 1 },
    });
  });

  test('gives the rows so far, as partial, when a limit is reached', async () => {
    const { agent, url } = await agentOn(table(1, 400), { model: reader() });
    const { data, usage, ...rest } = await agent.extract('the products', products, {
      url,
      limits: { maxTokens: 12_000 },
    });
    expect(rest).toEqual({ complete: false, reason: expect.stringContaining('maxTokens') });
    expect(data.length).toBeGreaterThan(0);
    expect(data).toEqual(expected(url, 1, data.length));
  });
});

describe('a script', () => {
  test('from the code model reads rows that repeat, in a number of calls that does not grow', async () => {
    const [main, code] = [reader(), reader(SCRIPT)];
    const { agent, url } = await agentOn(table(1, 1_000), { model: { main, code } });
    const result = await agent.extract('the products', products, { url });
    expect(result).toMatchObject({ data: expected(url, 1, 1_000), complete: true });
    expect([main.requests.length, code.requests.length]).toEqual([2, 1]);
  });

  test.each(
    Object.entries({
      'gets the rows wrong': SCRIPT.replace('Number(price)', 'parseInt(price)'),
      'passes over rows further down': SCRIPT.replace(/;$/, ".filter(({ name }) => name !== 'Item 222');"),
      'tries to act': `await navigate({ url: '/stolen' }); ${SCRIPT}`,
    }),
  )('that %s is not believed', async (_, script) => {
    const { agent, site, url } = await agentOn(table(1, 400), { model: reader(script) });
    expect((await agent.extract('the products', products, { url })).data).toEqual(expected(url, 1, 400));
    expect(site.requests.map(({ url }) => url)).toEqual(['/']);
  });
});

describe('pages of a list', () => {
  /** Each page starts with the last row of the one before. */
  const paged = (last: number, label = 'Next ›') => ({
    '/': ({ url = '' }) => {
      const page = Number(/\d+/.exec(url)?.[0] ?? 1);
      const link = page < last ? `<a href="?page=${page + 1}">${label}</a>` : `<button disabled>${label}</button>`;
      return table(Math.max(1, page * 10 - 10), page * 10) + link;
    },
  });

  test('are gathered without duplicates', async () => {
    const { agent, url } = await agentOn(paged(6), { model: reader(SCRIPT) });
    expect(await agent.extract('the products', products, { url, maxPages: 9 })).toMatchObject({
      data: expected(url, 1, 60),
      complete: true,
      usage: { calls: 3 },
    });
  });

  test.each([undefined, 2])('are partial when maxPages is %s', async (maxPages) => {
    const { agent, url } = await agentOn(paged(3), { model: reader() });
    expect(await agent.extract('the products', products, { url, maxPages })).toMatchObject({
      data: expected(url, 1, 10 * (maxPages ?? 1)),
      complete: false,
      reason: expect.stringContaining('maxPages'),
    });
  });

  test('are followed by whatever control the model names', async () => {
    const model = scriptedModel((request) =>
      JSON.stringify(
        wantsScript(request)
          ? { code: SCRIPT }
          : { data: rowsIn(request.text), _next: /(e\d+) link "Weiter"/.exec(request.text)?.[1] },
      ),
    );
    const { agent, url } = await agentOn(paged(4, 'Weiter'), { model });
    expect(await agent.extract('the products', products, { url, maxPages: 9 })).toMatchObject({
      data: expected(url, 1, 40),
      complete: true,
    });
  });

  test('are not followed through a control that would do harm', async () => {
    const model = scriptedModel(({ text }) =>
      JSON.stringify({ data: rowsIn(text), _next: /(e\d+) button/.exec(text)?.[1] }),
    );
    const { agent, site, url } = await agentOn(
      `${table(1, 3)}<form method="post"><button>Delete account</button></form>`,
      { model },
    );
    expect(await agent.extract('the products', products, { url, maxPages: 2 })).toMatchObject({
      data: expected(url, 1, 3),
      complete: false,
    });
    expect(site.requests.map(({ method }) => method)).toEqual(['GET']);
  });

  test('end when they come round again, and are partial when one is broken', async () => {
    const link = (to: string) => `<a href="${to}">Next</a>`;
    const routes = {
      '/': table(1, 3) + link('/b'),
      '/b': table(4, 6) + link('/'),
      '/c': table(1, 3) + link('/gone'),
      '/gone': 'Oops',
    };
    const { agent, url } = await agentOn(routes, { model: reader() });
    const maxPages = Number.POSITIVE_INFINITY;
    expect(await agent.extract('the products', products, { url, maxPages })).toMatchObject({
      data: expected(url, 1, 6),
      complete: true,
    });
    expect(await agent.extract('the products', products, { url: `${url}c`, maxPages })).toMatchObject({
      data: expected(url, 1, 3),
      complete: false,
    });
  });
});

describe('a list that scrolls', () => {
  const draw = `const draw = (line, n) => {
    line.firstChild.href = '/catalogue/a/very/long/path/that/is/shortened/' + n + '?ref=list';
    line.firstChild.textContent = 'Item ' + n;
    line.lastChild.textContent = ' $' + n + '.50';
  };
  const add = () => Object.assign(list.appendChild(document.createElement('li')), { innerHTML: '<a></a><span></span>' });`;

  test('and reuses its elements is gathered from the top, each link with its own address', async () => {
    const html = `<h1>Stock</h1><div id="pane" style="height:300px;overflow:auto"><ul id="list" style="position:relative;height:2400px;margin:0"></ul></div><p>Footer
      <script>${draw}
        const lines = Array.from({ length: 12 }, add);
        (pane.onscroll = () => lines.forEach((line, index) => {
          const n = Math.min(68, Math.floor(pane.scrollTop / 30)) + index + 1;
          line.style = 'position:absolute;top:' + (n - 1) * 30 + 'px';
          draw(line, n);
        }))();
        pane.scrollTop = 900;
      </script>`;
    const { agent, url } = await agentOn(html, { model: reader() });
    expect(await agent.extract('the products', products, { url })).toMatchObject({
      data: expected(url, 1, 80),
      complete: true,
      usage: { calls: 1 },
    });
  });

  test.each([
    [60, true],
    [Number.POSITIVE_INFINITY, false],
  ])('and loads up to %d rows is complete: %s', async (total, complete) => {
    const html = `<style>li { height: 300px }</style><ul id="list"></ul><script>${draw}
      const load = () => { for (let i = 0; i < 5 && list.children.length < ${total}; i++) draw(add(), list.children.length); };
      onscroll = () => innerHeight + scrollY >= document.body.offsetHeight - 50 && load();
      load();
    </script>`;
    const { agent, url } = await agentOn(html, { model: reader() });
    const result = await agent.extract('the products', products, { url });
    expect(result.data.length).toBeGreaterThanOrEqual(60);
    expect(result).toMatchObject({ data: expected(url, 1, result.data.length), complete });
  });
});
