import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { type ScriptedReply, scriptedModel } from 'tabwright/testing';
import { expect, onTestFinished, test } from 'vitest';
import { bookInvoices } from '../../examples/invoices.ts';
import { pdfOf } from '../support/office.ts';
import { type Route, serve } from '../support/server.ts';

const PASSWORD = 'correct horse battery';
const PAGE_SIZE = 5;
/** The list shows no totals, and the seventh has its own on a second page, past its first lines. */
const INVOICES = Array.from({ length: 12 }, (_, index) => ({
  number: `INV-${3101 + 7 * index}`,
  total: (4_999 + 13_337 * index) / 100,
  items: index === 6 ? 60 : 2,
}));

function invoicePdf({ number, total, items }: (typeof INVOICES)[number]): Buffer {
  type Texts = Parameters<typeof pdfOf>[0];
  const head: Texts = [[50, 770, `Invoice ${number}`]];
  for (let item = 1; item <= items; item++)
    head.push([50, 760 - 12 * item, `Part ${item}`], [400, 760 - 12 * item, 'included']);
  const foot: Texts = [
    [400, 30, total.toLocaleString('en', { minimumFractionDigits: 2 })],
    [50, 30, 'Total due'],
  ];
  return items > 10 ? pdfOf(head, foot) : pdfOf([...head, ...foot]);
}

function supplierRoutes(): Record<string, Route> {
  const signedIn =
    (route: Exclude<Route, string>): Route =>
    (request, response) =>
      request.headers.cookie === 'session=1'
        ? route(request, response)
        : '<form method="post" action="/login"><label>User <input name="user"></label> <label>Password <input name="password" type="password"></label> <button>Sign in</button></form>';
  return {
    '/login'({ body }, response) {
      const form = new URLSearchParams(body);
      if (form.get('user') !== 'ann' || form.get('password') !== PASSWORD) return 'Wrong password';
      return response.writeHead(303, { location: '/', 'set-cookie': 'session=1' }).end();
    },
    '/': signedIn(({ url = '' }) => {
      const page = Number(/page=(\d)/.exec(url)?.[1] ?? 1);
      const rows = INVOICES.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
      const links = rows.map(({ number }) => `<li><a href="/${number}.pdf">${number}</a>`).join('');
      const next = page * PAGE_SIZE < INVOICES.length ? `<a href="/?page=${page + 1}">Next</a>` : '';
      return `<h1>Invoices</h1><ul>${links}</ul>${next}`;
    }),
    ...Object.fromEntries(
      INVOICES.map((invoice) => [
        `/${invoice.number}.pdf`,
        signedIn((_, response) =>
          response.writeHead(200, { 'content-type': 'application/pdf' }).end(invoicePdf(invoice)),
        ),
      ]),
    ),
  };
}

/** It keeps no state and knows none of the data: all that it goes by is the text that it is sent. */
function bookkeeper({ text }: { text: string }): ScriptedReply {
  const pages = text.split('<page>').slice(1);
  const page = pages.findLast((each) => !/Only the changes|Every line is as it was/.test(each)) ?? '';
  if (page.includes('button "Sign in"'))
    return [
      { command: 'type', target: 'User', text: '{{user}}' },
      { command: 'type', target: 'Password', text: '{{password}}', submit: true },
    ];

  const matches = (pattern: RegExp) =>
    [...text.matchAll(pattern)].map(([, number = '', total = '']) => [number, total] as const);
  const noted = new Map(matches(/(INV-\d+) comes to ([\d.,]+\d)/g));
  const totals = new Map([...noted, ...matches(/Invoice (INV-\d+)\n(?:Part .*\n|--- .*\n)*Total due +([\d.,]+)/g)]);
  const fresh = [...totals].filter(([number]) => !noted.has(number));
  const note = fresh.map(([number, total]) => `${number} comes to ${total}`).join('\n') || undefined;
  const invoices = [...totals].map(([number, total]) => ({ number, total: Number(total.replaceAll(',', '')) }));

  if (page.includes('button "Enter"')) {
    const due = invoices.find(({ number }) => !/So far:.*/.exec(page)?.[0].includes(number));
    if (!due) return { command: 'finish', status: 'succeeded', message: 'All are entered.', output: invoices };
    return [
      { command: 'type', target: 'Number', text: due.number },
      { command: 'type', target: 'Total', text: due.total.toFixed(2) },
      { command: 'click', target: 'Enter' },
    ];
  }
  const unread = [...page.matchAll(/\[(e\d+)(?: new)? link "(INV-\d+)"/g)].filter(
    ([, , number = '']) => !totals.has(number),
  );
  const actions = unread.map(([, id, number]) => {
    const file = new RegExp(`use read with file "(${number}[^"]*)"`).exec(text)?.[1];
    return file ? { command: 'read', file } : { command: 'click', target: id };
  });
  const onward = page.includes('link "Next"')
    ? { command: 'click', target: 'Next' }
    : { command: 'navigate', url: '{{books}}' };
  return { note, actions: actions.length ? actions : [onward] };
}

test.each([
  ['in a conversation', true],
  ['one prompt at a time', false],
])('the example enters twelve invoices from their PDFs, %s', async (_, tools) => {
  const entered: Array<{ number: string | null; total: number }> = [];
  const supplier = await serve(supplierRoutes());
  const books = await serve({
    '/'({ method, body }, response) {
      const form = new URLSearchParams(body);
      if (method !== 'POST')
        return `<p>So far: ${entered.map(({ number }) => number).join(', ')}</p><form method="post"><label>Number <input name="number"></label> <label>Total <input name="total"></label> <button>Enter</button></form>`;
      entered.push({ number: form.get('number'), total: Number(form.get('total')) });
      return response.writeHead(303, { location: '/' }).end();
    },
  });
  const folder = mkdtempSync(path.join(tmpdir(), 'tabwright-invoices-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const model = scriptedModel(bookkeeper, { tools });
  const job = {
    supplierUrl: supplier.url,
    booksUrl: books.otherUrl,
    user: 'ann',
    password: PASSWORD,
    month: '2030-01',
    folder,
  };

  const { invoices, files } = await bookInvoices(model, job);
  const byNumber = (a: { number: string | null }, b: { number: string | null }) =>
    String(a.number).localeCompare(String(b.number));
  const expected = INVOICES.map(({ number, total }) => ({ number, total }));
  expect(invoices.toSorted(byNumber)).toEqual(expected);
  expect(entered.toSorted(byNumber)).toEqual(expected);
  expect(files.map((file) => readFileSync(file.path))).toEqual(INVOICES.map(invoicePdf));
  expect(model.requests.some(({ text }) => text.includes(PASSWORD))).toBe(false);

  expect((await bookInvoices(scriptedModel([]), job)).invoices).toEqual(invoices);
  expect(entered).toHaveLength(12);
});
