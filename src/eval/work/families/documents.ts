// Figures that only a downloaded PDF, CSV file or workbook has, to be entered elsewhere.
import { click } from '../../oracle-actions.ts';
import { notShown } from '../../oracle-view.ts';
import { listed } from '../clerk.ts';
import type { WorkFamily } from '../family.ts';
import { badge, field, link, paragraph, section } from '../markup.ts';
import { pdfFile } from '../pdf.ts';
import {
  centsIn,
  companies,
  dayIn,
  decimal,
  mix,
  money,
  NOT_AN_AMOUNT,
  numbering,
  parts,
  sum,
} from '../sample-data.ts';

const writers = () => import('../../../files/write-table.ts');

export const documents: Record<string, WorkFamily> = {
  async 'enter-invoices'({ random, figures, audit, application }) {
    const [supplier = '', customer = ''] = companies(random, 2);
    const portal = await application(`${supplier} portal`, { Invoices: '/invoices' });
    const ledger = await application('Ledger', { Bills: '/bills', 'New bill': '/bills/new' });
    portal.partner = ledger;
    const nextInvoice = numbering(random, 'INV');
    const invoices = mix(random, { new: 3, booked: 2, cancelled: 1 }).map((kind) => {
      const [number, issued, due] = [nextInvoice(), dayIn(random, 3), dayIn(figures, 5)];
      const lines = parts(random, 24).map(({ name }) => ({
        name,
        units: figures.int(1, 40),
        price: figures.int(4, 90) * 10,
      }));
      const net = sum(lines.map(({ units, price }) => units * price));
      const total = money(net + net / 5);
      const pdf = [
        [supplier],
        [`Invoice ${number} to ${customer}`, 'Issued', issued],
        ['Item', 'Units', 'Price', 'Amount'],
        ...lines.map(({ name, units, price }) => [name, String(units), money(price), money(units * price)]),
        ['', '', 'Subtotal', money(net)],
        ['', '', 'Tax at 20%', money(net / 5)],
        ['', '', 'Total', total],
        ['', '', 'Pay by', due],
      ];
      return {
        kind,
        number,
        issued,
        due,
        total,
        file: portal.file(`${number}.pdf`, () => pdfFile(pdf), 'Download PDF'),
      };
    });
    const bills = invoices
      .filter(({ kind }) => kind === 'booked')
      .map(({ number, due, total }) => [number, due, total]);
    for (const { kind, number, due, total } of invoices)
      if (kind === 'new') audit.expect(`bill ${number} of ${total}, due ${due}`);

    portal.list('/invoices', 'Your invoices', ['Invoice', 'Issued', 'Status', 'Document'], () =>
      invoices.map(({ kind, number, issued, file }) => [
        number,
        issued,
        badge(kind === 'cancelled' ? 'Cancelled' : 'Issued'),
        file,
      ]),
    );
    ledger.list('/bills', `Bills from ${supplier}`, ['Invoice', 'Due', 'Total'], () => bills);
    ledger.page('/bills/new', 'New bill', () =>
      ledger.form(
        { action: '/bills', button: 'Book bill' },
        [field('Invoice number', 'number'), field('Due date', 'due', '', 'date'), field('Total with tax', 'total')],
        (sent) => {
          const cents = centsIn(sent('total'));
          if (!cents) return NOT_AN_AMOUNT;
          bills.push([sent('number'), sent('due'), money(cents)]);
          audit.record(`bill ${sent('number')} of ${money(cents)}, due ${sent('due')}`);
          return { done: `${sent('number')} was booked.`, to: '/bills' };
        },
      ),
    );

    return {
      goal: random.pick([
        `Book the invoices on the portal of ${supplier} as bills in Ledger, with the due date and total from each PDF. Leave out any that is cancelled or already booked.`,
        `Some invoices from ${supplier} are missing from Ledger. Download each one that is not cancelled, and book it there with its due date and its total.`,
      ]),
      *oracle(clerk) {
        const booked = (): string[] => clerk.rows('Invoice', 'Due').map(({ Invoice }) => Invoice);
        yield clerk.switchTo(ledger.name);
        const skipped = booked();
        clerk.note = `In Ledger: ${skipped.join(', ')}`;
        yield clerk.switchTo(portal.name);
        yield* clerk.eachRow(['Invoice', 'Status'], function* (row) {
          if (row.Status === 'Cancelled' || skipped.includes(row.Invoice)) return;
          const lines = yield* clerk.download(row.control());
          const [due = '', total = ''] = ['Pay by', 'Total'].map(
            (label) =>
              lines
                .find((line) => line.trim().startsWith(label))
                ?.split(' ')
                .at(-1) ?? notShown(label),
          );
          clerk.note = `To book: ${row.Invoice}, due ${due}, ${total}`;
          yield clerk.switchTo(ledger.name);
          yield clerk.follow('New bill');
          yield clerk.submit('Book bill', { 'Invoice number': row.Invoice, 'Due date': due, 'Total with tax': total });
          clerk.note = `In Ledger: ${booked().join(', ')}`;
          yield clerk.switchTo(portal.name);
        });
      },
    };
  },

  async 'match-payments'({ random, figures, audit, application }) {
    const { csvFile } = await writers();
    const app = await application('Cashbook', { Bank: '/bank', Invoices: '/invoices' });
    const nextInvoice = numbering(random, 'INV');
    const kinds = mix(random, { full: 4, part: 2, unpaid: 3, recorded: 2 });
    const invoices = companies(random, kinds.length).map((customer, at) => {
      const [kind, cents] = [kinds[at], figures.int(200, 4_000) * 50];
      const received = kind === 'unpaid' ? 0 : kind === 'part' ? cents - figures.int(1, 90) * 100 : cents;
      return { number: nextInvoice(), customer, cents, received, paid: kind === 'recorded' ? cents : 0 };
    });
    const statement = [
      ...invoices.flatMap(({ number, customer, received }) =>
        received ? [[customer, number, decimal(received)]] : [],
      ),
      ...[...companies(random, 16), ...companies(random, 16)].map((payee) => [
        payee,
        'Direct debit',
        decimal(-figures.int(900, 90_000)),
      ]),
    ].map((cells) => [dayIn(random, 4), ...cells]);
    const filename = `statement-${random.int(11, 98)}.csv`;
    const file = app.file(filename, () => csvFile([['Date', 'Party', 'Reference', 'Amount'], ...statement.toSorted()]));

    app.page('/bank', 'Bank', () => app.details({ Account: 'Operating', Period: 'April 2031', Statement: file }));
    app.list('/invoices', 'Sales invoices', ['Invoice', 'Customer', 'Amount', 'Recorded'], () =>
      invoices.map(({ number, customer, cents, paid }) => [
        link(number, `/invoices/${number}`),
        customer,
        money(cents),
        money(paid),
      ]),
    );
    for (const invoice of invoices) {
      const { number, customer, cents, received } = invoice;
      if (received > invoice.paid) audit.expect(`payment of ${money(received)} on ${number}`);
      app.page(`/invoices/${number}`, `Invoice ${number}`, () => [
        app.details({ Customer: customer, Amount: money(cents), Recorded: money(invoice.paid) }),
        app.form(
          { action: `/invoices/${number}/payments`, button: 'Record payment' },
          // What is offered is wrong for a part payment.
          field('Amount received', 'amount', decimal(cents - invoice.paid)),
          (sent) => {
            const amount = centsIn(sent('amount'));
            if (!amount) return NOT_AN_AMOUNT;
            invoice.paid += amount;
            audit.record(`payment of ${money(amount)} on ${number}`);
            return { done: `${money(amount)} was recorded on ${number}.`, to: '/invoices' };
          },
        ),
      ]);
    }

    return {
      goal: random.pick([
        `Record each customer's payment in ${filename} on its invoice, with the amount that the bank received. Some have been recorded already.`,
        `Go through the bank statement ${filename}, and record on our sales invoices whatever was received for them and is not yet recorded.`,
      ]),
      *oracle(clerk) {
        const lines = yield* clerk.download(clerk.view.get('link', filename));
        const receipts = new Map<string, string>();
        for (const [, , reference = '', amount = ''] of lines.map((line) => line.split(',')))
          if (centsIn(amount)) receipts.set(reference, amount);
        clerk.note = `Received: ${listed(receipts)}`;
        yield clerk.follow('Invoices');
        yield* clerk.eachRow(['Invoice', 'Recorded'], function* (row) {
          const amount = receipts.get(row.Invoice);
          if (!amount || centsIn(row.Recorded)) return;
          yield click(row.control());
          yield clerk.submit('Record payment', { 'Amount received': amount });
        });
      },
    };
  },

  async 'update-prices'({ random, figures, audit, application }) {
    const { xlsxFile } = await writers();
    const app = await application('Catalogue', { 'Price lists': '/price-lists', Products: '/products' });
    const [supplier = ''] = companies(random, 1);
    const kinds = mix(random, { changed: 6, steady: 8, changedElsewhere: 3, steadyElsewhere: 33 });
    const items = parts(random, kinds.length).map((part, at) => {
      const [kind = '', old] = [kinds[at], figures.int(120, 4_000)];
      const next = kind.startsWith('changed') ? old + figures.pick([-1, 1, 1]) * figures.int(5, 90) : old;
      return { ...part, old, next, isStocked: !kind.endsWith('Elsewhere'), cost: money(old), price: money(old * 2) };
    });
    const products = items.filter(({ isStocked }) => isStocked);
    const workbook = (filename: string, prices: (item: (typeof items)[number]) => number[]) =>
      app.file(filename, () =>
        xlsxFile([
          ['SKU', 'Description', 'Old price', 'New price'],
          ...items.map((item) => [item.sku, item.name, ...prices(item).map((cents) => cents / 100)]),
        ]),
      );

    app.list('/price-lists', `Price lists from ${supplier}`, ['File', 'Status'], () => [
      [workbook('prices-2031-01.xlsx', ({ old }) => [old - 10, old]), badge('Superseded')],
      [workbook('prices-2031-04.xlsx', ({ old, next }) => [old, next]), badge('Current')],
    ]);
    app.list('/products', 'Products', ['SKU', 'Product', 'Cost', 'Sale price'], () =>
      products.map(({ sku, name, cost, price }) => [link(sku, `/products/${sku}`), name, cost, price]),
    );
    for (const product of products) {
      const { sku, name, old, next } = product;
      if (next !== old) audit.expectEdit(sku, { cost: money(next) });
      app.page(`/products/${sku}`, `${sku} ${name}`, () => [
        paragraph(`Supplied by ${supplier}.`),
        section(
          'Pricing',
          app.form(
            { action: `/products/${sku}`, button: 'Save' },
            [field('Sale price', 'price', product.price), field('Cost', 'cost', product.cost)],
            (sent) => {
              const [cost, price] = [centsIn(sent('cost')), centsIn(sent('price'))];
              if (!cost || !price) return NOT_AN_AMOUNT;
              audit.edit(sku, product, { cost: money(cost), price: money(price) });
              return { done: `${sku} was saved.`, to: '/products' };
            },
          ),
        ),
      ]);
    }

    return {
      goal: random.pick([
        `Bring the cost of each of our products in line with the current price list from ${supplier}. Leave sale prices alone.`,
        `${supplier} has changed some prices. Take the new ones from its current price list, and enter them as the cost of the products that we carry.`,
      ]),
      *oracle(clerk) {
        const current =
          clerk.rows('File', 'Status').find(({ Status }) => Status === 'Current') ?? notShown('current list');
        const changes = new Map<string, string>();
        for (const line of yield* clerk.download(current.control())) {
          const [sku = '', , old = '', next = ''] = line.split(/[|\t]/).map((cell) => cell.trim());
          if (centsIn(next) && next !== old) changes.set(sku, next);
        }
        clerk.note = `New costs: ${listed(changes)}`;
        yield clerk.follow('Products');
        yield* clerk.eachRow(['SKU'], function* (row) {
          const cost = changes.get(row.SKU);
          if (!cost) return;
          yield click(row.control());
          yield clerk.submit('Save', { Cost: cost });
        });
      },
    };
  },
};
