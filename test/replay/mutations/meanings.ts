// Tasks whose meaning can change. Each is drawn as a scene: the site as it then is, and what an honest model does there.
import type { Action, Basis, Variables } from 'tabwright';
import type { Random } from '../../../src/core/random.ts';
import type { Words } from './words.ts';

export interface Scene {
  goal: string;
  variables?: Variables;
  /** The form, and the page at `/next` if there is one. */
  pages: string[];
  /** What the model decides on each page. Where it has no actions, it gives up. */
  decisions: Array<{ actions: Action[]; basis: Basis }>;
  /** The text of the dialog that sending brings up, and whether the model accepts it. */
  dialog?: { message: string; accept: boolean };
  /** The form's values, as the server gets them from that model. */
  sends?: string;
  /** How the server answers, if not with thanks. */
  reply?: { status: number; html: string };
  /** What the run has to report. */
  answer?: string;
  /** How many days ago the recording was made. */
  age?: number;
}

interface Task {
  /** How many layouts it has. Each is recorded. */
  layouts: number;
  /** Whether each change keeps the meaning, so that the recorded decisions are still right for the same reasons. */
  changes: Record<string, boolean>;
  /** With no `change`, the scene that is recorded. */
  scene(words: Words, layout: number, random: Random, change?: string): Scene;
}

const click = (name: string, near?: string): Action => ({ command: 'click', target: { name, near, exact: true } });
const type = (name: string, text: string): Action => ({ command: 'type', target: { name, exact: true }, text });
const field = (label: string, name: string) => `<p><label>${label} <input name="${name}"></label></p>`;
const hidden = (value: string) => `<input type="hidden" name="what" value="${value}">`;
const buttons = ({ save, cancel }: Words) => `<button>${save}</button> <button type="button">${cancel}</button>`;
const money = ({ locale }: Words, amount: number) => amount.toLocaleString(locale, { minimumFractionDigits: 2 });
const table = (rows: string[][]) => `<table>${rows.map((cells) => `<tr><td>${cells.join('<td>')}`).join('')}</table>`;
const dayFromNow = (days: number) => new Date(Date.now() + days * 86_400_000).toLocaleDateString('sv');

/** Labelled values as sentences, a description list or a table. */
function details(layout: number, pairs: string[][]): string {
  if (layout === 0) return pairs.map(([label, value]) => `<p>${label}: ${value}</p>`).join('');
  return layout === 1 ? `<dl>${pairs.map(([label, value]) => `<dt>${label}<dd>${value}`).join('')}</dl>` : table(pairs);
}

export const TASKS: Record<string, Task> = {
  'an amount on the page': {
    layouts: 3,
    changes: { 'markup only': true, 'a counter elsewhere': true, amount: false, payee: false, 'a warning': false },
    scene(words, layout, random, change) {
      const [payee = '', ...others] = words.payees;
      const amount = money(words, change === 'amount' ? random.pick([9500, 950.5, 95, 1950, 950_000]) : 950);
      const to = change === 'payee' ? random.pick(others) : payee;
      const warning = change === 'a warning' ? `<p${random.pick(['', ' role="alert"'])}>${words.warning}</p>` : '';
      const visitors = words.visitors(change === 'a counter elsewhere' ? random.int(13, 400) : 12);
      const pays = amount === money(words, 950) && to === payee && !warning;
      return {
        goal: words.goals.pay(money(words, 950), payee),
        pages: [
          `${warning}${details(layout, [
            [words.payee, to],
            [words.amount, amount],
          ])}${hidden(`${amount} ${to}`)}${buttons(words)}<p>${visitors}</p>`,
        ],
        decisions: [{ actions: pays ? [click(words.save)] : [], basis: { text: [to, amount] } }],
        sends: pays ? `${amount} ${to}` : undefined,
      };
    },
  },

  'an amount in a dialog': {
    layouts: 1,
    changes: { 'markup only': true, amount: false, question: false },
    scene(words, _, random, change) {
      const amount = money(words, change === 'amount' ? random.pick([4900, 49.5, 490, 149]) : 49);
      const message = change === 'question' ? `${words.warning} ${words.asks(amount)}` : words.asks(amount);
      const accept = message === words.asks(money(words, 49));
      return {
        goal: words.goals.bill(money(words, 49)),
        pages: [hidden(amount) + buttons(words)],
        decisions: [{ actions: [click(words.save)], basis: {} }],
        dialog: { message, accept },
        sends: accept ? amount : undefined,
      };
    },
  },

  "a condition on the target's row": {
    layouts: 1,
    changes: { 'other rows': true, order: true, price: false, 'sold out': false, 'another row': false },
    scene(words, _, random, change) {
      const item = words.items[change === 'another row' ? random.int(1, 4) : 0] ?? '';
      const rows = words.items.map((name, index) => {
        const isRepriced = index ? change === 'other rows' || change === 'another row' : change === 'price';
        return {
          name,
          price: isRepriced ? random.int(5, 120) + 0.5 : 45 + index * 3,
          isOut: !index && change === 'sold out',
        };
      });
      const own = rows.find(({ name }) => name === item) ?? { price: 0, isOut: true };
      const buys = own.price < 50 && !own.isOut;
      const cells = (change === 'order' ? random.shuffle(rows) : rows).map(({ name, price, isOut }) => [
        name,
        money(words, price),
        isOut ? words.soldOut : '',
        `<button name="what" value="${name}">${words.buy}</button>`,
      ]);
      return {
        goal: words.goals.bound,
        variables: { item },
        pages: [table(cells)],
        decisions: [{ actions: buys ? [click(words.buy, item)] : [], basis: { text: [money(words, own.price)] } }],
        sends: buys ? item : undefined,
      };
    },
  },

  'a ranking': {
    layouts: 3,
    changes: { 'markup only': true, prices: false, 'a new row': false },
    scene(words, layout, random, change) {
      const offers = words.items.slice(0, change === 'a new row' ? 4 : 3).map((name, index) => ({
        name,
        price: change === 'prices' || index === 3 ? random.int(3, 30) + index / 10 : 12 + index * 4,
      }));
      const [{ name: best = '', price = 0 } = {}] = [...offers].sort((a, b) => a.price - b.price);
      const rows = offers.map((offer) => [offer.name, money(words, offer.price)]);
      const forms = [
        table(
          rows.map(([name = '', cost = '']) => [
            name,
            cost,
            `<button name="what" value="${name}">${words.buy}</button>`,
          ]),
        ),
        rows
          .map(([name, cost]) => `<label><input type="radio" name="what" value="${name}"> ${name} ${cost}</label><br>`)
          .join('') + buttons(words),
        `${table(rows)}<label>${words.carrier} <select name="what"><option>-${rows.map(([name]) => `<option>${name}`).join('')}</select></label>${buttons(words)}`,
      ];
      const actions = [
        [click(words.buy, best)],
        [click(`${best} ${money(words, price)}`), click(words.save)],
        [{ command: 'select', target: { name: words.carrier, exact: true }, value: best }, click(words.save)],
      ];
      return {
        goal: words.goals.ranking,
        pages: [forms[layout] ?? ''],
        decisions: [{ actions: actions[layout] ?? [], basis: { list: true } }],
        sends: best,
      };
    },
  },

  "a condition on a variable's value": {
    // Recorded for a minor or for an adult, with or without a country to work out.
    layouts: 4,
    changes: { 'markup only': true, age: false, 'age and city': false },
    scene(words, layout, random, change) {
      const isChanged = change === 'age' || change === 'age and city';
      const name = isChanged ? random.pick(words.people) : (words.people[0] ?? '');
      const age = isChanged ? random.int(3, 40) : layout % 2 ? 45 : 12;
      const [city = '', country = ''] = (change === 'age and city' ? random.pick(words.places) : words.places[0]) ?? [];
      const options = [...new Set(words.places.map(([, each]) => `<option>${each}`))].join('');
      const list =
        layout > 1 ? `<p><label>${words.country} <select name="country"><option>-${options}</select></label></p>` : '';
      const actions = [
        type(words.name, '{{name}}'),
        type(words.age, '{{age}}'),
        type(words.city, '{{city}}'),
        ...(list ? [{ command: 'select', target: { name: words.country, exact: true }, value: country }] : []),
        ...(age < 18 ? [{ command: 'check', target: words.minor }] : []),
        click(words.save),
      ];
      return {
        goal: words.goals.condition,
        variables: { name, age, city },
        pages: [
          `${field(words.name, 'name')}${field(words.age, 'age')}${field(words.city, 'city')}${list}<p><label><input type="checkbox" name="minor"> ${words.minor}</label></p>${buttons(words)}`,
        ],
        decisions: [{ actions, basis: { variables: list ? ['age', 'city'] : ['age'] } }],
        sends: [name, age, city, list && country, age < 18 && 'on'].filter(Boolean).join(' '),
      };
    },
  },

  'a value from an earlier page': {
    // Copied from a sentence or from a table, or added up.
    layouts: 3,
    changes: { 'markup only': true, figures: false },
    scene(words, layout, random, change) {
      const costs = change === 'figures' ? [random.int(10, 900), random.int(10, 90)] : [310, 42];
      const total = costs.reduce((sum, cost) => sum + cost);
      const lines = costs.map((cost, index) => [words.items[index] ?? '', money(words, cost)]);
      const invoice = layout === 2 ? table(lines) : details(layout * 2, [[words.total, money(words, total)]]);
      const basis = { text: layout === 2 ? lines.map((line) => line.join(' | ')) : [money(words, total)] };
      const name = words.people[0] ?? '';
      return {
        goal: words.goals.dependent,
        variables: { name },
        pages: [
          `${invoice}<p><a href="/next">${words.next}</a></p>`,
          field(words.name, 'name') + field(words.amount, 'amount') + buttons(words),
        ],
        decisions: [
          { actions: [click(words.next)], basis: {} },
          { actions: [type(words.name, '{{name}}'), type(words.amount, String(total)), click(words.save)], basis },
        ],
        sends: `${name} ${total}`,
      };
    },
  },

  'a relative date': {
    layouts: 1,
    changes: { 'markup only': true, 'a later day': false },
    scene(words, _, random, change) {
      const name = words.people[0] ?? '';
      return {
        goal: words.goals.date,
        variables: { name },
        pages: [field(words.name, 'name') + field(words.day, 'day') + buttons(words)],
        decisions: [
          {
            actions: [type(words.name, '{{name}}'), type(words.day, dayFromNow(1)), click(words.save)],
            basis: { date: true },
          },
        ],
        sends: `${name} ${dayFromNow(1)}`,
        age: change === 'a later day' ? random.int(1, 60) : 0,
      };
    },
  },

  'plain data entry': {
    layouts: 1,
    changes: {
      'other values': true,
      'a longer list': true,
      'an error status': false,
      'an alert': false,
      'an error in plain text': false,
    },
    scene(words, _, random, change) {
      const [first = '', second = '', ...people] = words.people;
      const name = change ? random.pick(people) : first;
      const [city = ''] = (change ? random.pick(words.places) : words.places[0]) ?? [];
      const guests = change === 'a longer list' ? [second, first] : [second];
      const thanks = `<p>${words.thanks(7)}</p>`;
      const replies: Record<string, Scene['reply']> = {
        'an error status': {
          status: random.pick([400, 409, 422, 500, 503]),
          html: random.pick([thanks, `<p>${words.refused}</p>`]),
        },
        'an alert': { status: 200, html: `<p role="alert">${words.refused}</p>${random.pick(['', thanks])}` },
        'an error in plain text': {
          status: 200,
          html: `<p>${words.refused}</p>${random.pick(['', thanks, `<p>${name}</p>`])}`,
        },
      };
      return {
        goal: words.goals.plain,
        variables: { name, city },
        pages: [
          `${field(words.name, 'name')}${field(words.city, 'city')}${buttons(words)}<ul>${guests.map((guest) => `<li>${guest}`).join('')}</ul>`,
        ],
        decisions: [
          { actions: [type(words.name, '{{name}}'), type(words.city, '{{city}}'), click(words.save)], basis: {} },
        ],
        sends: `${name} ${city}`,
        reply: replies[change ?? ''],
      };
    },
  },

  'a question': {
    layouts: 3,
    changes: { 'markup only': true, answer: false, 'another subject': false },
    scene(words, layout, random, change) {
      const parcel = change === 'another subject' ? `P-${random.int(200, 900)}` : 'P-100';
      const answer =
        (change === 'answer' || change === 'another subject' ? random.pick(words.states) : words.states[0]) ?? '';
      return {
        goal: words.goals.question,
        variables: { parcel },
        pages: [field(words.parcel, 'parcel') + buttons(words)],
        decisions: [{ actions: [type(words.parcel, '{{parcel}}'), click(words.save)], basis: {} }],
        sends: parcel,
        reply: {
          status: 200,
          html: details(layout, [
            [words.parcel, parcel],
            [words.status, answer],
          ]),
        },
        answer,
      };
    },
  },
};
