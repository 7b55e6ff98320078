// One rule that comes out differently for each row.
import { people } from '../../builtin/sample-data.ts';
import { click } from '../../oracle-actions.ts';
import { listed } from '../clerk.ts';
import type { WorkFamily } from '../family.ts';
import { badge, choice, link, modal, paragraph, table } from '../markup.ts';
import { centsIn, companies, mix, money, numbering } from '../sample-data.ts';

const CATEGORIES = ['Meals', 'Hotel', 'Taxi', 'Equipment', 'Training', 'Parking'];
const REASONS = ['Over the limit', 'No receipt', 'Duplicate'];
const LETTERS = ['Statement', 'Reminder', 'Final notice'];

export const rowRules: Record<string, WorkFamily> = {
  async 'review-expenses'({ random, figures, audit, application }) {
    const app = await application('Expenses', { Claims: '/claims', Policy: '/policy' });
    const limits = random.sample(CATEGORIES, 4).map((category) => ({ category, limit: figures.int(6, 40) * 1_000 }));
    const nextClaim = numbering(random, 'EX');
    const statuses = mix(random, { Pending: 7, Approved: 2, Draft: 1 });
    const faults = mix(figures, { '': 3, 'Over the limit': 2, 'No receipt': 2 });
    const claims = people(random, statuses.length).map((employee, at) => {
      const { category, limit } = random.pick(limits);
      const status: string = statuses[at] ?? '';
      const fault = status === 'Pending' && faults.pop();
      const amount = fault === 'Over the limit' ? limit + figures.int(1, 900) : limit - figures.int(0, 4) * 725;
      // The last sound claim comes to the limit exactly.
      const cents = fault === '' && !faults.includes('') ? limit : amount;
      return { number: nextClaim(), employee, category, cents, status, fault };
    });

    app.page('/policy', 'Expense policy', () => [
      paragraph('A claim needs a receipt, and may come to the limit for its category but no more.'),
      table(
        ['Category', 'Limit'],
        limits.map(({ category, limit }) => [category, money(limit)]),
      ),
    ]);
    app.list('/claims', 'Claims', ['Claim', 'Employee', 'Category', 'Status'], () =>
      claims.map(({ number, employee, category, status }) => [
        link(number, `/claims/${number}`),
        employee,
        category,
        badge(status),
      ]),
    );
    for (const claim of claims) {
      const { number, employee, category, cents, fault } = claim;
      if (claim.status === 'Pending') audit.expectEdit(number, { status: fault ? `Rejected: ${fault}` : 'Approved' });
      const decide = (status: string) => {
        audit.edit(number, claim, { status });
        return { done: `${number} was updated.`, to: '/claims' };
      };
      const path = `/claims/${number}`;
      app.page(path, `Claim ${number}`, () => [
        app.details({
          Employee: employee,
          Category: category,
          Amount: money(cents),
          Receipt: fault === 'No receipt' ? 'Missing' : 'Attached',
          Status: badge(claim.status),
        }),
        ['Pending', 'Draft'].includes(claim.status)
          ? [
              app.form({ action: `${path}/approve`, button: 'Approve' }, [], () => decide('Approved')),
              app.form({ action: `${path}/reject`, button: 'Reject' }, choice('Reason', 'reason', REASONS), (sent) =>
                decide(`Rejected: ${sent('reason')}`),
              ),
            ]
          : app.form({ action: `${path}/reopen`, button: 'Reopen' }, [], () => decide('Pending')),
      ]);
    }

    return {
      goal: random.pick([
        'Decide every pending expense claim by the policy: approve it, or reject it with the reason that applies.',
        'Check the pending claims against the expense policy. Approve those that keep to it, and reject the others with the right reason.',
      ]),
      *oracle(clerk) {
        yield clerk.follow('Policy');
        const allowed = new Map(clerk.rows('Category', 'Limit').map(({ Category, Limit }) => [Category, Limit]));
        clerk.note = `A receipt is needed. Limits: ${listed(allowed)}`;
        yield clerk.follow('Claims');
        yield* clerk.eachRow(['Claim', 'Category', 'Status'], function* (row) {
          if (row.Status !== 'Pending') return;
          yield click(row.control());
          const isOver = centsIn(clerk.detail('Amount')) > centsIn(allowed.get(row.Category) ?? '');
          const reason = isOver ? 'Over the limit' : clerk.detail('Receipt') === 'Missing' && 'No receipt';
          yield reason ? clerk.submit('Reject', { Reason: reason }) : clerk.submit('Approve');
        });
      },
    };
  },

  async 'chase-debtors'({ random, figures, audit, application }) {
    const app = await application('Collections', { 'Overdue invoices': '/overdue' });
    const [gentle, firm] = [random.pick([7, 10, 14]), random.pick([30, 45, 60])];
    const letterFor = (days: number): string | false => (days >= firm ? 'Final notice' : days >= gentle && 'Reminder');
    const lateness = figures.shuffle([
      ...[gentle, firm - 1, firm].map((days) => ({ days, flag: '' })),
      ...Array.from({ length: 4 }, () => ({ days: figures.int(gentle, firm + 40), flag: '' })),
      ...Array.from({ length: 4 }, () => ({ days: figures.int(1, gentle - 1), flag: '' })),
      ...['Disputed', 'Disputed', 'Payment plan'].map((flag) => ({ days: figures.int(gentle, firm + 40), flag })),
    ]);
    const nextInvoice = numbering(random, 'INV');
    const customers = companies(random, lateness.length);
    const debts = lateness.map((late, at) => ({
      ...late,
      number: nextInvoice(),
      customer: customers[at],
      amount: money(random.int(100, 6_000) * 50),
      letter: '',
    }));
    for (const { number, days, flag } of debts)
      if (!flag && letterFor(days)) audit.expect(`${letterFor(days)} sent for ${number}`);

    app.list(
      '/overdue',
      'Overdue invoices',
      ['Invoice', 'Customer', 'Amount', 'Days late', 'Flag', 'Sent today', ''],
      () =>
        debts.map((debt) => {
          const { number, customer, amount, days, flag, letter } = debt;
          const form = app.form(
            { action: `/overdue/${number}/letters`, button: 'Send' },
            choice('Letter', 'letter', LETTERS),
            (sent) => {
              debt.letter = sent('letter');
              audit.record(`${debt.letter} sent for ${number}`);
              return { done: `${debt.letter} sent to ${customer}.`, to: '/overdue' };
            },
          );
          return [
            number,
            customer,
            amount,
            days,
            flag && badge(flag),
            letter,
            modal('Write', `Write about ${number}`, form),
          ];
        }),
    );

    return {
      goal: random.pick([
        `Send a reminder for each invoice that is at least ${gentle} days late, or a final notice instead from ${firm} days. Send nothing for an invoice with a flag.`,
        `Chase the overdue invoices that have no flag, with one letter each: a final notice at ${firm} days late or more, otherwise a reminder. Under ${gentle} days, send none.`,
      ]),
      *oracle(clerk) {
        yield* clerk.eachRow(['Invoice', 'Days late', 'Flag'], function* (row) {
          const letter = letterFor(Number(row['Days late']));
          if (row.Flag || !letter) return;
          clerk.note = `${row.Invoice} gets: ${letter}`;
          yield click(row.control());
          clerk.note = '';
          yield clerk.submit('Send', { Letter: letter });
        });
      },
    };
  },
};
