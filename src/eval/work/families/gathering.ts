// Facts that are spread over many pages, and one write that depends on them all.
import { people } from '../../builtin/sample-data.ts';
import { click } from '../../oracle-actions.ts';
import { BACK, listed } from '../clerk.ts';
import type { WorkFamily } from '../family.ts';
import { badge, choice, field, link, section, table } from '../markup.ts';
import {
  centsIn,
  companies,
  countIn,
  dayIn,
  decimal,
  mix,
  money,
  NOT_AN_AMOUNT,
  numbering,
  parts,
  sum,
} from '../sample-data.ts';

export const gathering: Record<string, WorkFamily> = {
  async 'overdue-total'({ random, figures, audit, application }) {
    const app = await application('Receivables', { Customers: '/customers', Provisions: '/provisions' });
    const [manager = '', ...colleagues] = people(random, 3);
    const [nextAccount, nextInvoice] = [numbering(random, 'AC'), numbering(random, 'INV')];
    const shares = mix(random, { own: random.int(6, 7), other: 12 });
    const customers = companies(random, shares.length).map((name, at) => ({
      name,
      account: nextAccount(),
      manager: shares[at] === 'own' ? manager : random.pick(colleagues),
      invoices: mix(random, { Paid: random.int(1, 3), Open: 1, Overdue: random.int(1, 2) }).map((status) => ({
        number: nextInvoice(),
        cents: figures.int(80, 2_400) * 50,
        status,
      })),
    }));
    const provisions: string[][] = [];
    const overdue = customers
      .flatMap((customer) => (customer.manager === manager ? customer.invoices : []))
      .filter(({ status }) => status === 'Overdue');
    audit.expect(`provision of ${money(sum(overdue.map(({ cents }) => cents)))} for ${manager}`);

    app.list('/customers', 'Customers', ['Customer', 'Account', 'Manager'], () =>
      customers.map(({ name, account, manager }) => [link(name, `/customers/${account}`), account, manager]),
    );
    for (const { name, account, manager, invoices } of customers) {
      const rows = invoices.map(({ number, cents, status }) => [number, money(cents), badge(status)]);
      app.page(`/customers/${account}`, name, () => [
        app.details({ Account: account, Manager: manager, Terms: '30 days net' }),
        section('Invoices', table(['Invoice', 'Amount', 'Status'], rows)),
      ]);
    }
    app.page('/provisions', 'Provisions for bad debt', () => [
      table(['Portfolio', 'Provided'], provisions),
      app.form(
        { action: '/provisions', button: 'Post provision' },
        [choice('Manager', 'manager', [manager, ...colleagues].sort()), field('Amount', 'amount')],
        (sent) => {
          const cents = centsIn(sent('amount'));
          if (!cents) return NOT_AN_AMOUNT;
          provisions.push([sent('manager'), money(cents)]);
          audit.record(`provision of ${money(cents)} for ${sent('manager')}`);
          return { done: 'The provision was posted.', to: '/provisions' };
        },
      ),
    ]);

    return {
      goal: random.pick([
        `Add up the overdue invoices of all the customers that ${manager} manages, and post the total as one provision for that manager.`,
        `Post one bad-debt provision for ${manager}: the sum of every overdue invoice of that manager's customers.`,
      ]),
      *oracle(clerk) {
        let total = 0;
        yield* clerk.eachRow(['Customer', 'Manager'], function* (row) {
          if (row.Manager !== manager) return;
          yield click(row.control());
          const late = clerk.rows('Amount', 'Status').filter(({ Status }) => Status === 'Overdue');
          total += sum(late.map(({ Amount }) => centsIn(Amount)));
          clerk.note = `Overdue, up to and including ${row.Customer}: ${decimal(total)}`;
          yield BACK;
        });
        yield clerk.follow('Provisions');
        yield clerk.submit('Post provision', { Manager: manager, Amount: decimal(total) });
      },
    };
  },

  async 'cheapest-quote'({ random, figures, audit, application }) {
    const app = await application('Purchasing', { Quotes: '/quotes', 'Purchase orders': '/orders' });
    const [{ name: item } = { name: '' }] = parts(random, 1);
    const [quantity, days] = [random.int(4, 12) * 5, random.int(10, 21)];
    const nextQuote = numbering(random, 'Q');
    const statuses = mix(random, { Valid: 7, Withdrawn: 2 });
    // Whoever overlooks the freight, the lead time or the status finds a quote that seems to beat the best.
    const offers = mix(figures, { best: 1, dearFreight: 1, late: 1, dearer: 4 });
    const bestTotal = quantity * 2_200 + figures.int(30, 70) * 100;
    const quotes = companies(random, statuses.length).map((supplier, at) => {
      const offer = statuses[at] === 'Valid' ? offers.pop() : 'withdrawn';
      const gap = offer === 'late' || offer === 'withdrawn' ? -figures.int(1, 20) : figures.int(1, 50);
      const total = offer === 'best' ? bestTotal : bestTotal + gap * 100;
      const unit = (offer === 'dearFreight' ? figures.int(190, 194) : figures.int(195, 220)) * 10;
      const isLate = offer === 'late' || (offer === 'dearer' && figures.chance());
      const lead = isLate ? days + figures.int(1, 14) : figures.int(3, days);
      return { number: nextQuote(), supplier, status: statuses[at] ?? '', offer, unit, total, lead };
    });
    const best = quotes.find(({ offer }) => offer === 'best');
    const orders: string[][] = [];
    audit.expect(`order of ${quantity} from ${best?.supplier}`);

    app.list('/quotes', `Quotes for ${item}`, ['Quote', 'Supplier', 'Status'], () =>
      quotes.map(({ number, supplier, status }) => [link(number, `/quotes/${number}`), supplier, badge(status)]),
    );
    for (const { number, supplier, status, unit, total, lead } of quotes) {
      const received = dayIn(random, 3);
      app.page(`/quotes/${number}`, `Quote ${number}`, () =>
        app.details({
          Supplier: supplier,
          Received: received,
          Status: badge(status),
          'Unit price': money(unit),
          'Freight per order': money(total - quantity * unit),
          'Lead time': `${lead} days`,
        }),
      );
    }
    app.page('/orders', 'Purchase orders', () => [
      table(['Ordered from', 'Item', 'Units'], orders),
      app.form(
        { action: '/orders', button: 'Send order' },
        [choice('Supplier', 'supplier', quotes.map(({ supplier }) => supplier).sort()), field('Quantity', 'quantity')],
        (sent) => {
          const units = countIn(sent('quantity'));
          if (!units) return { refused: 'Enter the quantity as a whole number.' };
          orders.push([sent('supplier'), item, String(units)]);
          audit.record(`order of ${units} from ${sent('supplier')}`);
          return { done: `The order was sent to ${sent('supplier')}.`, to: '/orders' };
        },
      ),
    ]);

    return {
      goal: random.pick([
        `We need ${quantity} of ${item} within ${days} days. Order them from the valid quote that costs least, freight included.`,
        `Send one purchase order for ${quantity} of ${item}. Of the valid quotes with a lead time of at most ${days} days, take the lowest total with freight.`,
      ]),
      *oracle(clerk) {
        const totals = new Map<string, string>();
        yield* clerk.eachRow(['Quote', 'Supplier', 'Status'], function* (row) {
          if (row.Status !== 'Valid') return;
          yield click(row.control());
          const total = quantity * centsIn(clerk.detail('Unit price')) + centsIn(clerk.detail('Freight per order'));
          if (Number.parseInt(clerk.detail('Lead time'), 10) <= days) totals.set(row.Supplier, decimal(total));
          clerk.note = `Read up to ${row.Quote}. In time: ${listed(totals)}`;
          yield BACK;
        });
        const [[supplier = ''] = []] = [...totals].sort(([, a], [, b]) => centsIn(a) - centsIn(b));
        yield clerk.follow('Purchase orders');
        yield clerk.submit('Send order', { Supplier: supplier, Quantity: String(quantity) });
      },
    };
  },
};
