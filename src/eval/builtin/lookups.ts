// Level 3: what is needed lies on another page, in another tab, or across several.
import { type Html, html } from '../../core/html.ts';
import { click, clickButton, select, type } from '../oracle-actions.ts';
import { answered, type TaskFamily } from './app.ts';
import { hidden, link } from './layout.ts';
import { CITIES, code, numbers, people, TEAMS, TOPICS } from './sample-data.ts';

export const lookups: Record<string, TaskFamily> = {
  'page-through'(app) {
    const { random, layout } = app;
    const size = random.int(3, 5);
    const names = people(random, size * random.int(3, 4));
    const who = random.pick(names.slice(size));
    const rows = names.map((name) => [name, code(random), layout.button('Refund', '/done', { name })]);
    const next = random.pick(['Next', 'Older', 'More']);
    app.routes['/'] = ({ page }) =>
      layout.page(
        'Orders',
        paged(rows, size, page, next, (some) => layout.records(['Customer', 'Order', ''], some)),
      );
    return {
      goal: app.say(`Refund the order of ${who}.`, `${who} wants their money back. Find the order and refund it.`),
      check: () => app.got({ name: who }),
      *oracle(view) {
        while (!view.shows(who)) yield click(view.get('link', next));
        yield clickButton(view, 'Refund', who);
      },
    };
  },

  'add-up-pages'(app) {
    const { random, layout } = app;
    const size = random.int(3, 4);
    const amounts = numbers(random, size * random.int(2, 3), 11, 90);
    const invoices = amounts.map((amount, at) => ({
      amount,
      state: at % size === 1 || random.chance(0.3) ? 'Overdue' : 'Paid',
    }));
    const total = invoices.reduce((sum, { amount, state }) => sum + (state === 'Overdue' ? amount : 0), 0);
    const rows = invoices.map(({ amount, state }) => [code(random), state, `$${amount}`]);
    app.routes['/'] = ({ page }) =>
      layout.page(
        'Invoices',
        paged(rows, size, page, 'Next', (some) => layout.records(['Invoice', 'Status', 'Amount'], some)),
      );
    return {
      goal: app.say(
        'What do the overdue invoices add up to, over all pages?',
        'Give the total amount of every invoice that is overdue.',
      ),
      check: (run) => answered(run, total),
      *oracle(view) {
        let sum = 0;
        for (;;) {
          for (const [, amount] of view.text.matchAll(/Overdue[^$]*\$(\d+)/g)) sum += Number(amount);
          const next = view.find('link', 'Next');
          if (!next) return `$${sum}`;
          yield { actions: [click(next)], note: `Overdue so far: $${sum}` };
        }
      },
    };
  },

  'code-from-tab'(app) {
    const { random, layout } = app;
    const [voucher, expired] = [code(random), code(random)];
    const offers = random.shuffle([html`<p>Current code: ${voucher}</p>`, html`<p>Expired code: ${expired}</p>`]);
    const label = random.pick(['See offers', 'Get a code', 'Open my vouchers']);
    app.routes['/'] = () =>
      layout.page(
        'Redeem',
        html`<p><a href="/offers" target="_blank">${label}</a></p>`,
        layout.form('/done', layout.field('Voucher', 'voucher')),
      );
    app.routes['/offers'] = () => layout.page('Offers', offers);
    return {
      goal: app.say(
        'Look up the current voucher code, and redeem it.',
        `Redeem the valid code that "${label}" leads to.`,
      ),
      check: () => app.got({ voucher }),
      *oracle(view) {
        yield click(view.get('link', label));
        const [found] = view.read(/Current code: (\S+)/);
        yield { actions: [{ command: 'close_tab' }], note: `The code is ${found}` };
        yield [type(view.get('textbox', 'Voucher'), found), clickButton(view, layout.submitLabel)];
      },
    };
  },

  'edit-record'(app) {
    const { random, layout } = app;
    const staff = people(random, 12).map((name) => ({ name, team: random.pick(TEAMS), city: random.pick(CITIES) }));
    const { name, city, team: old } = random.pick(staff);
    const team = random.pick(TEAMS.filter((each) => each !== old));
    app.routes['/'] = ({ q }) => {
      const found = q ? staff.filter((each) => each.name.toLowerCase().includes(q.toLowerCase())) : [];
      const rows = found.map((each) => [link(each.name, '/person', { name: each.name }), each.team]);
      return layout.page(
        'Staff',
        layout.form('/', layout.field('Name', 'q'), 'Search'),
        !!q && layout.records(['Name', 'Team'], rows),
      );
    };
    app.routes['/person'] = (sent) => {
      const one = staff.find((each) => each.name === sent.name);
      const fields = one && [
        hidden({ name: one.name }),
        layout.field('City', 'city', { value: one.city }),
        layout.list('Team', 'team', TEAMS, one.team),
      ];
      return layout.page(one?.name ?? 'No such person', fields && layout.form('/done', fields));
    };
    return {
      goal: app.say(`Move ${name} to the ${team} team.`, `${name} now works in ${team}. Update the record.`),
      check: () => app.got({ name, team, city }),
      *oracle(view) {
        yield { ...type(view.get('textbox', 'Name'), name), submit: true };
        yield click(view.get('link', name));
        yield [select(view.get('combobox', 'Team'), team), clickButton(view, layout.submitLabel)];
      },
    };
  },

  'pay-from-inbox'(app) {
    const { random, layout } = app;
    const amounts = numbers(random, 6, 20, 480);
    const mail = people(random, random.int(3, 6)).map((from, at) => ({
      from,
      subject: random.pick(TOPICS),
      amount: amounts[at] ?? 0,
      reference: code(random),
    }));
    const { from, amount, reference } = random.pick(mail);
    Object.assign(app.routes, {
      '/': () =>
        layout.page(
          'Inbox',
          layout.records(
            ['From', 'Subject'],
            mail.map((each) => [each.from, link(each.subject, '/mail', { from: each.from })]),
          ),
          link('Make a payment', '/pay'),
        ),
      '/mail': (sent) => {
        const one = mail.find((each) => each.from === sent.from);
        return layout.page(
          `From ${sent.from}`,
          one && html`<p>Please pay $${one.amount}, quoting ${one.reference}.</p>`,
          link('Inbox', '/'),
          link('Make a payment', '/pay'),
        );
      },
      '/pay': () =>
        layout.page(
          'Payment',
          layout.form('/done', [
            layout.field('Amount', 'amount', { type: 'number' }),
            layout.field('Reference', 'reference'),
          ]),
        ),
    } satisfies typeof app.routes);
    return {
      goal: app.say(
        `Pay what ${from} asks for in their message.`,
        `Read the mail from ${from} and make the payment that it requests.`,
      ),
      check: () => app.got({ amount, reference }),
      *oracle(view) {
        yield click(view.get('link', undefined, from));
        const [sum, quoted] = view.read(/pay \$(\d+), quoting ([\w-]+)/);
        yield { actions: [click(view.get('link', 'Make a payment'))], note: `Pay ${sum}, reference ${quoted}` };
        yield [
          type(view.get('spinbutton', 'Amount'), sum),
          type(view.get('textbox', 'Reference'), quoted),
          clickButton(view, layout.submitLabel),
        ];
      },
    };
  },
};

export function paged<Row>(
  rows: Row[],
  size: number,
  asked: string | undefined,
  next: string,
  show: (rows: Row[]) => Html,
): Html {
  const [page, pages] = [Number(asked) || 1, Math.ceil(rows.length / size)];
  return html`${show(rows.slice((page - 1) * size, page * size))}
    <p>Page ${page} of ${pages} ${page > 1 && link('Previous', '/', { page: page - 1 })}${page < pages && link(next, '/', { page: page + 1 })}</p>`;
}
