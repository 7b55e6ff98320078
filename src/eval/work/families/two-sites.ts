// Work that goes to and fro between two applications.
import { html } from '../../../core/html.ts';
import { CITIES, people, TEAMS } from '../../builtin/sample-data.ts';
import { click } from '../../oracle-actions.ts';
import { notShown } from '../../oracle-view.ts';
import { listed } from '../clerk.ts';
import type { WorkFamily } from '../family.ts';
import { badge, choice, field, link, paragraph } from '../markup.ts';
import { companies, dayIn, mix, numbering } from '../sample-data.ts';

export const twoSites: Record<string, WorkFamily> = {
  async 'onboard-starters'({ random, figures, audit, application }) {
    const hr = await application('People', { Starters: '/starters' });
    const directory = await application('Directory', { Accounts: '/accounts', 'New account': '/accounts/new' });
    hr.partner = directory;
    const nextId = numbering(random, 'E');
    const kinds = mix(random, { new: 3, unsigned: 2, done: 1 });
    const starters = people(random, kinds.length).map((name, at) => {
      const issued = `${name.toLowerCase().replace(/(?<=^.)\S* /, '')}${figures.int(10, 99)}`;
      const [team, office] = [figures.pick(TEAMS), figures.pick(CITIES)];
      return {
        id: nextId(),
        kind: kinds[at],
        name,
        team,
        office,
        issued,
        username: kinds[at] === 'done' ? issued : '',
      };
    });
    const accounts = starters.flatMap(({ name, team, office, username }) =>
      username ? [[name, team, office, username]] : [],
    );

    hr.list('/starters', 'Starters', ['Name', 'Contract', 'Username'], () =>
      starters.map(({ id, kind, name, username }) => [
        link(name, `/starters/${id}`),
        badge(kind === 'unsigned' ? 'Not signed' : 'Signed'),
        username,
      ]),
    );
    for (const starter of starters) {
      const { id, kind, name, team, office, issued } = starter;
      if (kind === 'new') {
        audit.expect(`account for ${name} in ${team}, ${office}`);
        audit.expectEdit(name, { username: issued });
      }
      const starts = dayIn(random, 6);
      hr.page(`/starters/${id}`, name, () => [
        hr.details({ Employee: id, Starts: starts, Team: team, Office: office }),
        hr.form(
          { action: `/starters/${id}`, button: 'Save' },
          field('Username', 'username', starter.username),
          (sent) => {
            audit.edit(name, starter, { username: sent('username') });
            return { done: `The record of ${name} was saved.`, to: '/starters' };
          },
        ),
      ]);
    }
    directory.list('/accounts', 'Accounts', ['Name', 'Team', 'Office', 'Username'], () => accounts);
    directory.page('/accounts/new', 'New account', () => [
      paragraph('The username is given out when the account is created.'),
      directory.form(
        { action: '/accounts', button: 'Create account' },
        [field('Full name', 'name'), choice('Team', 'team', TEAMS), choice('Office', 'office', CITIES)],
        (sent) => {
          const [name, team, office] = [sent('name'), sent('team'), sent('office')];
          const username = starters.find((starter) => starter.name === name)?.issued ?? `user${accounts.length}`;
          accounts.unshift([name, team, office, username]);
          audit.record(`account for ${name} in ${team}, ${office}`);
          return { done: `An account was created for ${name}.`, to: '/accounts' };
        },
      ),
    ]);

    return {
      goal: random.pick([
        'Each starter who has signed and has no username needs an account in Directory, with their team and office. Create it, and save its username on their record in People.',
        'Create Directory accounts for the starters with a signed contract who lack one, in the team and office on their record. Then enter each new username in People.',
      ]),
      *oracle(clerk) {
        yield* clerk.eachRow(['Name', 'Contract', 'Username'], function* (row) {
          if (row.Contract !== 'Signed' || row.Username) return;
          yield click(row.control());
          const account = { 'Full name': row.Name, Team: clerk.detail('Team'), Office: clerk.detail('Office') };
          clerk.note = `To create: ${Object.values(account).join(', ')}`;
          yield clerk.switchTo(directory.name);
          yield clerk.follow('New account');
          yield clerk.submit('Create account', account);
          const { Username } =
            clerk.rows('Name', 'Username').find(({ Name }) => Name === row.Name) ?? notShown(row.Name);
          clerk.note = `${row.Name} is ${Username}`;
          yield clerk.switchTo(hr.name);
          clerk.note = '';
          yield clerk.submit('Save', { Username });
        });
      },
    };
  },

  async 'track-parcels'({ random, figures, audit, application }) {
    const shop = await application('Dispatch', { Orders: '/orders' });
    const carrier = await application('Swiftline', { 'Track a parcel': '/track' });
    const [nextOrder, nextParcel] = [numbering(random, 'SO'), numbering(random, 'SWL')];
    const statuses = mix(random, { Shipped: 6, Delivered: 2 });
    const fates = mix(figures, { Delivered: 4, 'In transit': 1, 'Delivery failed': 1 });
    const orders = companies(random, statuses.length).map((customer, at) => {
      const status: string = statuses[at] ?? '';
      const fate = (status === 'Shipped' && fates.pop()) || status;
      const day = dayIn(figures, 4);
      return {
        number: nextOrder(),
        parcel: nextParcel(),
        customer,
        status,
        fate,
        day,
        delivered: status === 'Shipped' ? '' : day,
      };
    });

    shop.list('/orders', 'Orders', ['Order', 'Customer', 'Tracking number', 'Status'], () =>
      orders.map(({ number, customer, parcel, status }) => [
        link(number, `/orders/${number}`),
        customer,
        parcel,
        badge(status),
      ]),
    );
    for (const order of orders) {
      const { number, customer, parcel, fate, day } = order;
      if (order.status === 'Shipped' && fate === 'Delivered') audit.expectEdit(number, { delivered: day });
      shop.page(`/orders/${number}`, `Order ${number}`, () => [
        shop.details({ Customer: customer, 'Tracking number': parcel, Status: badge(order.status) }),
        shop.form(
          { action: `/orders/${number}`, button: 'Mark delivered' },
          field('Delivered on', 'day', order.delivered, 'date'),
          (sent) => {
            if (!sent('day')) return { refused: 'Enter the day of delivery.' };
            order.status = 'Delivered';
            audit.edit(number, order, { delivered: sent('day') });
            return { done: `${number} is marked as delivered.`, to: '/orders' };
          },
        ),
      ]);
    }
    carrier.page('/track', 'Track a parcel', (sent) => {
      const found = orders.find(({ parcel }) => parcel === sent('number'));
      return [
        html`<form role="search">${field('Tracking number', 'number')}<button>Track</button></form>`,
        found
          ? carrier.details({ Parcel: found.parcel, 'Last scan': found.fate, 'Scanned on': found.day })
          : sent('number') && paragraph('We have no parcel with that number.'),
      ];
    });

    return {
      goal: random.pick([
        `Look up each shipped order's parcel at ${carrier.home} and, if the carrier has delivered it, mark the order as delivered on that day.`,
        `The carrier's tracking is at ${carrier.home} . Mark as delivered, with the carrier's date, those of our shipped orders that have arrived.`,
      ]),
      *oracle(clerk) {
        const { url } = clerk.view.observation;
        const shipped = clerk.rows('Tracking number', 'Status').filter(({ Status }) => Status === 'Shipped');
        const waiting = shipped.map((row) => row['Tracking number']);
        const arrived = new Map<string, string>();
        const takeNote = (): void => {
          clerk.note = `Orders are at ${url} . To track: ${waiting.join(', ') || 'none'}. Delivered: ${listed(arrived)}`;
        };
        takeNote();
        yield { command: 'navigate', url: carrier.home };
        for (let parcel = waiting.shift(); parcel; parcel = waiting.shift()) {
          yield clerk.submit('Track', { 'Tracking number': parcel });
          if (clerk.detail('Last scan') === 'Delivered') arrived.set(parcel, clerk.detail('Scanned on'));
          takeNote();
        }
        yield { command: 'navigate', url };
        yield* clerk.eachRow(['Tracking number'], function* (row) {
          const day = arrived.get(row['Tracking number']);
          if (!day) return;
          yield click(row.control());
          yield clerk.submit('Mark delivered', { 'Delivered on': day });
        });
      },
    };
  },
};
