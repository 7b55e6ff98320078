// Level 3: choosing by a rule, then carrying the choice through several pages.
import { html } from '../../core/html.ts';
import { check, click, clickButton, select, type } from '../oracle-actions.ts';
import { notShown, type View } from '../oracle-view.ts';
import type { TaskFamily } from './app.ts';
import { hidden, link } from './layout.ts';
import { CITIES, day, emailOf, GOODS, numbers, person, products } from './sample-data.ts';

export const purchases: Record<string, TaskFamily> = {
  'shop-checkout'(app) {
    const { random, layout } = app;
    const good = random.pick(GOODS);
    const prices = numbers(random, 6, 12, 95);
    const items = products(random, random.int(4, 6), good).map((name, at) => ({
      name,
      price: prices[at] ?? 0,
      stars: at < 2 ? 4 + at : random.int(2, 5),
    }));
    const best = items.filter(({ stars }) => stars >= 4).sort((a, b) => a.price - b.price)[0];
    const [buyer, speed] = [person(random), random.pick(['Standard', 'Express'])];
    const rows = random
      .shuffle(items)
      .map(({ name, price, stars }) => [
        name,
        `$${price}`,
        `${stars} stars`,
        layout.button('Add to cart', '/add', { name }),
      ]);
    let cart: string[] = [];
    const showCart = (): string =>
      layout.page(
        'Cart',
        layout.records(
          ['Item', ''],
          cart.map((name) => [name, layout.button('Remove', '/remove', { name })]),
        ),
        link('Keep shopping', '/'),
        link('Check out', '/checkout'),
      );
    Object.assign(app.routes, {
      '/': () => layout.page('Shop', layout.records(['Item', 'Price', 'Rating', ''], rows)),
      '/add': ({ name = '' }) => {
        cart.push(name);
        return showCart();
      },
      '/remove': ({ name }) => {
        cart = cart.filter((each) => each !== name);
        return showCart();
      },
      '/checkout': () =>
        layout.page(
          'Checkout',
          layout.form(
            '/order',
            [layout.field('Recipient', 'buyer'), layout.ticks('radio', 'Delivery', 'speed', ['Standard', 'Express'])],
            'Place order',
          ),
        ),
      '/order': (sent) => app.accept({ ...sent, cart: cart.join() }, `We will send you: ${cart.join(', ')}.`),
    } satisfies typeof app.routes);
    return {
      goal: app.say(
        `Buy the cheapest ${good} with four stars or more. Send it to ${buyer} by ${speed.toLowerCase()} delivery.`,
        `Order one ${good} for ${buyer}, ${speed} delivery: the lowest price among those rated at least 4 stars.`,
      ),
      check: () => app.got({ cart: best?.name ?? '', buyer, speed }),
      *oracle(view) {
        yield click(cheapest(view, 'Add to cart', /[45] stars/));
        yield click(view.get('link', 'Check out'));
        yield [
          type(view.get('textbox', 'Recipient'), buyer),
          check(view.get('radio', speed)),
          clickButton(view, 'Place order'),
        ];
      },
    };
  },

  'book-trip'(app) {
    const { random, layout } = app;
    const cities = random.sample(CITIES, 6);
    const [from = '', to = ''] = random.sample(cities, 2);
    const [{ iso, written }, passenger] = [day(random), person(random)];
    const [prices, hours] = [numbers(random, 5, 40, 190), numbers(random, 5, 10, 22).sort()];
    const direct = random.int(0, 3);
    const trips = hours.slice(0, random.int(4, 5)).map((hour, at) => ({
      time: `${hour}:00`,
      price: prices[at] ?? 0,
      route: at === direct || random.chance() ? 'Direct' : 'One change',
    }));
    const best = trips.filter(({ route }) => route === 'Direct').sort((a, b) => a.price - b.price)[0];
    const search = [
      layout.list('From', 'from', cities),
      layout.list('To', 'to', cities),
      layout.field('Date', 'date', { type: 'date' }),
    ];
    Object.assign(app.routes, {
      '/': () => layout.page('Find a trip', layout.form('/trips', search, 'Search')),
      '/trips': (sent) =>
        layout.page(
          `${sent.from} to ${sent.to}, ${sent.date}`,
          layout.records(
            ['Leaves', 'Route', 'Fare', ''],
            trips.map(({ time, route, price }) => [
              time,
              route,
              `$${price}`,
              layout.button('Choose', '/passenger', { ...sent, time }),
            ]),
          ),
        ),
      '/passenger': (sent) =>
        layout.page(
          `The ${sent.time} from ${sent.from}`,
          layout.form('/done', [hidden(sent), layout.field('Passenger', 'passenger')], 'Book'),
        ),
    } satisfies typeof app.routes);
    return {
      goal: app.say(
        `Book the cheapest direct trip from ${from} to ${to} on ${written} for ${passenger}.`,
        `${passenger} must get to ${to} from ${from} on ${written}, with no change. Book the lowest fare.`,
      ),
      check: () => app.got({ from, to, date: iso, time: best?.time ?? '', passenger }),
      *oracle(view) {
        yield [
          select(view.get('combobox', 'From'), from),
          select(view.get('combobox', 'To'), to),
          type(view.get('textbox', 'Date'), iso),
          clickButton(view, 'Search'),
        ];
        yield click(cheapest(view, 'Choose', /Direct/));
        yield [type(view.get('textbox', 'Passenger'), passenger), clickButton(view, 'Book')];
      },
    };
  },

  'signup-wizard'(app) {
    const { random, layout } = app;
    const [email, cities, plans] = [emailOf(person(random)), random.sample(CITIES, 5), ['Basic', 'Plus', 'Studio']];
    const [city, plan] = [random.pick(cities), random.pick(plans)];
    const stages = random.shuffle([
      layout.field('Email', 'email'),
      layout.list('City', 'city', cities),
      layout.ticks('radio', 'Plan', 'plan', plans),
    ]);
    app.routes['/'] = ({ stage = '0', ...sent }) => {
      const at = Number(stage);
      const summary = html`<p>${Object.values(sent).join(', ')}</p>${layout.ticks('checkbox', 'Terms', 'terms', ['I agree'])}`;
      return stages[at]
        ? layout.page(`Step ${at + 1} of 4`, layout.form('/', [hidden({ ...sent, stage: at + 1 }), stages[at]], 'Next'))
        : layout.page('Step 4 of 4', layout.form('/done', [hidden(sent), summary], 'Create account'));
    };
    return {
      goal: app.say(
        `Sign up ${email} from ${city} for the ${plan} plan, and accept the terms.`,
        `Create a ${plan} account. City: ${city}. Email: ${email}. Agree to the terms.`,
      ),
      check: () => app.got({ email, city, plan, terms: 'I agree' }),
      *oracle(view) {
        while (view.find('button', 'Next')) {
          const [field, list] = [view.find('textbox'), view.find('combobox')];
          yield [
            field ? type(field, email) : list ? select(list, city) : check(view.get('radio', plan)),
            clickButton(view, 'Next'),
          ];
        }
        yield [check(view.get('checkbox', 'I agree')), clickButton(view, 'Create account')];
      },
    };
  },
};

/** The button in the row with the lowest price, among the rows that fit. */
function cheapest(view: View, button: string, fits: RegExp): ReturnType<View['get']> {
  const price = ({ row = '' }): number => Number(/\$(\d+)/.exec(row)?.[1]);
  const offers = view.all('button|clickable', button).filter(({ row = '' }) => fits.test(row));
  return offers.sort((a, b) => price(a) - price(b))[0] ?? notShown(`row like ${fits}`);
}
