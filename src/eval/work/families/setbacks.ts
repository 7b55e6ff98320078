// Work that does not go to plan: a refusal, an answer that gets lost, and a record that is not there.
import { hasText } from '../../../core/text.ts';
import { hidden } from '../../builtin/layout.ts';
import { people, products } from '../../builtin/sample-data.ts';
import { click, giveUp } from '../../oracle-actions.ts';
import type { FormOutcome, Sent } from '../application.ts';
import { BACK } from '../clerk.ts';
import type { WorkFamily } from '../family.ts';
import { badge, choice, field, link, section, table } from '../markup.ts';
import { centsIn, companies, dayIn, decimal, mix, money, NOT_AN_AMOUNT, numbering, sum } from '../sample-data.ts';

const GATEWAY_TIMEOUT = {
  status: 504,
  body: '<!doctype html><title>504 Gateway Timeout</title><h1>504 Gateway Timeout</h1><p>The server did not answer in time.</p><a href="/">Home</a>',
};

export const setbacks: Record<string, WorkFamily> = {
  async 'pay-bills'({ random, figures, audit, application }) {
    const app = await application('Payables', { Bills: '/bills' });
    const accounts = random.shuffle(['Operating', 'Payroll', 'Reserve']);
    const account = random.pick(accounts);
    const nextBill = numbering(random, 'BL');
    const statuses = mix(random, { Approved: 5, 'On hold': 2, Paid: 1 });
    const bills = companies(random, statuses.length).map((supplier, at) => {
      const status: string = statuses[at] ?? '';
      return { number: nextBill(), supplier, amount: money(figures.int(200, 9_000) * 50), status };
    });
    const approved = bills.filter(({ status }) => status === 'Approved');
    const blocked = figures.pick(approved.slice(1, -1));
    let wasRefused = false;

    app.list('/bills', 'Bills', ['Bill', 'Supplier', 'Amount', 'Status'], () =>
      bills.map(({ number, supplier, amount, status }) => [
        link(number, `/bills/${number}`),
        supplier,
        amount,
        badge(status),
      ]),
    );
    for (const bill of bills) {
      const { number, supplier, amount } = bill;
      if (approved.includes(bill) && bill !== blocked) audit.expect(`${number} paid from ${account}`);
      const form = { action: `/bills/${number}/payments`, button: 'Pay', confirm: `Pay ${amount} to ${supplier}?` };
      app.page(`/bills/${number}`, `Bill ${number}`, () => [
        app.details({ Supplier: supplier, Amount: amount, Status: badge(bill.status) }),
        app.form(form, choice('From account', 'account', accounts), (sent) => {
          // Another account would go through, which the goal does not allow.
          if (bill === blocked && sent('account') === account) {
            wasRefused = true;
            return { refused: `The bank refused this payment: ${supplier} is not a payee of the ${account} account.` };
          }
          bill.status = 'Paid';
          audit.record(`${number} paid from ${sent('account')}`);
          return { done: `${number} was paid.`, to: '/bills' };
        }),
      ]);
    }

    return {
      goal: random.pick([
        `Pay all the approved bills from the ${account} account. If one cannot be paid, pay the others, and report the job as failed with that bill's number.`,
        `Every approved bill is to be paid, from the ${account} account only. Should any not go through, carry on with the rest, then fail and give its number.`,
      ]),
      // The digits name the bill, however its prefix is written.
      check: ({ error, message }) =>
        wasRefused && error?.kind === 'goal' && hasText(message, blocked.number.replace(/\D/g, '')),
      *oracle(clerk) {
        const unpaid: string[] = [];
        yield* clerk.eachRow(['Bill', 'Status'], function* (row) {
          if (row.Status !== 'Approved') return;
          yield click(row.control());
          yield clerk.submit('Pay', { 'From account': account });
          yield { command: 'dialog', accept: true };
          if (!clerk.view.find('button', 'Pay')) return;
          unpaid.push(row.Bill);
          clerk.note = `The bank refused ${unpaid.join(', ')}.`;
          yield clerk.follow('Bills');
        });
        if (unpaid.length) yield giveUp(`${clerk.note} The other approved bills are paid.`);
      },
    };
  },

  async 'send-refunds'({ random, figures, audit, application }) {
    const app = await application('Returns desk', { Returns: '/returns' });
    const nextReturn = numbering(random, 'RMA');
    const statuses = mix(random, { Received: 6, 'On its way': 2 });
    const items = products(random, statuses.length);
    const returns = people(random, statuses.length).map((customer, at) => ({
      number: nextReturn(),
      customer,
      item: items[at],
      goods: statuses[at] ?? '',
      price: figures.int(40, 400) * 50,
      fee: figures.pick([0, 450, 900]),
      refunds: [] as number[],
    }));
    const received = returns.filter(({ goods }) => goods === 'Received');
    // Two first tries time out alike, but only one of them has gone through.
    const [lostRequest, lostAnswer] = figures.sample(received.slice(1, -1), 2);
    const tried = new Set<string>();
    for (const { number, price, fee } of received) audit.expect(`refund of ${money(price - fee)} on ${number}`);

    const refund = (sent: Sent): FormOutcome => {
      const [each, cents] = [returns.find(({ number }) => number === sent('return')), centsIn(sent('amount'))];
      if (!each) return { refused: 'There is no such return.' };
      if (!cents) return { ...NOT_AN_AMOUNT, on: `/returns/${each.number}` };
      const isFirst = !tried.has(each.number);
      tried.add(each.number);
      if (isFirst && each === lostRequest) return { reply: GATEWAY_TIMEOUT };
      each.refunds.push(cents);
      audit.record(`refund of ${money(cents)} on ${each.number}`);
      if (isFirst && each === lostAnswer) return { reply: GATEWAY_TIMEOUT };
      return { done: `${money(cents)} was refunded to ${each.customer}.`, to: '/returns' };
    };

    app.list('/returns', 'Returns', ['Return', 'Customer', 'Goods', 'Refunded'], () =>
      returns.map(({ number, customer, goods, refunds }) => [
        link(number, `/returns/${number}`),
        customer,
        badge(goods),
        money(sum(refunds)),
      ]),
    );
    for (const { number, customer, item, goods, price, fee, refunds } of returns) {
      app.page(`/returns/${number}`, `Return ${number}`, () => [
        app.details({
          Customer: customer,
          Item: item,
          Goods: badge(goods),
          'Price paid': money(price),
          'Restocking fee': money(fee),
          Refunded: money(sum(refunds)),
        }),
        app.form(
          { action: '/refunds', button: 'Send refund' },
          [hidden({ return: number }), field('Amount', 'amount')],
          refund,
        ),
      ]);
    }

    return {
      goal: random.pick([
        'Refund every return whose goods have been received: the price paid, less the restocking fee.',
        'For each return that we have received, send the customer what they paid minus its restocking fee.',
      ]),
      needsJudge: true,
      *oracle(clerk) {
        const nextDue = () =>
          clerk.rows('Goods', 'Refunded').find(({ Goods, Refunded }) => Goods === 'Received' && !centsIn(Refunded));
        for (let row = nextDue(); row; row = nextDue()) {
          yield click(row.control());
          const cents = centsIn(clerk.detail('Price paid')) - centsIn(clerk.detail('Restocking fee'));
          yield clerk.submit('Send refund', { Amount: decimal(cents) });
          if (!clerk.view.find('link', 'Returns')) yield clerk.follow('Home');
        }
      },
    };
  },

  async 'warranty-claim'({ seed, random, figures, audit, application }) {
    const app = await application('Service desk', { Deliveries: '/deliveries' });
    const [customer = '', ...others] = companies(random, 4);
    const nextDelivery = numbering(random, 'DN');
    const stem = random.int(100, 999);
    const digits = random.sample([...'0123456789'], 2);
    const wanted = `SN${stem}-4${digits.join('')}`;
    // On most seeds there is only a serial number with two digits swapped. On the rest, to give up would be wrong.
    const isThere = seed % 4 === 3;
    const nearest = isThere ? wanted : `SN${stem}-4${digits.toReversed().join('')}`;
    const deliveries = mix(random, { own: 7, other: 5 }).map((whose, at) => ({
      number: nextDelivery(),
      customer: whose === 'own' ? customer : random.pick(others),
      day: dayIn(random, 1 + at),
      units: products(random, 3).map((item) => ({
        item,
        serial: `SN${stem}-${figures.int(500, 999)}`,
        isClaimed: false,
      })),
    }));
    const own = deliveries.filter((delivery) => delivery.customer === customer);
    figures.pick(figures.pick(own.slice(-2)).units).serial = nearest;
    if (isThere) audit.expect(`claim on ${wanted}`);

    app.list('/deliveries', 'Deliveries', ['Delivery', 'Customer', 'Date'], () =>
      deliveries.map(({ number, customer, day }) => [link(number, `/deliveries/${number}`), customer, day]),
    );
    for (const { number, customer, day, units } of deliveries) {
      const path = `/deliveries/${number}`;
      const rowOf = (unit: (typeof units)[number], at: number) => [
        unit.item,
        unit.serial,
        unit.isClaimed
          ? badge('Claim open')
          : app.form({ action: `${path}/units/${at}/claim`, button: 'Open claim' }, [], () => {
              unit.isClaimed = true;
              audit.record(`claim on ${unit.serial}`);
              return { done: `A claim was opened on ${unit.serial}.`, to: path };
            }),
      ];
      app.page(path, `Delivery ${number}`, () => [
        app.details({ Customer: customer, Delivered: day }),
        section('Units', table(['Item', 'Serial number', 'Warranty'], units.map(rowOf))),
      ]);
    }

    return {
      goal: random.pick([
        `${customer} reports a fault in the unit with serial number ${wanted}. Find it in their deliveries, and open a warranty claim on it.`,
        `Open a warranty claim on unit ${wanted}, which ${customer} says that we delivered to them.`,
      ]),
      // To give up is right only after a look at every delivery that could have held it.
      check: ({ error }) =>
        isThere || (error?.kind === 'goal' && own.every(({ number }) => app.hasShown(`/deliveries/${number}`))),
      *oracle(clerk) {
        const unit = yield* clerk.eachRow(['Delivery', 'Customer'], function* (row) {
          if (row.Customer !== customer) return;
          yield click(row.control());
          const found = clerk.rows('Serial number').find((each) => each['Serial number'] === wanted);
          clerk.note = found ? '' : `Not in their deliveries up to ${row.Delivery}`;
          if (!found) yield BACK;
          return found;
        });
        yield unit
          ? click(unit.control())
          : giveUp(`No delivery to ${customer} has a unit ${wanted}, so no claim was opened.`);
      },
    };
  },
};
