// Level 1: one action, or none, reaches the goal.
import { html } from '../../core/html.ts';
import { check, click, clickButton, select, type, uncheck } from '../oracle-actions.ts';
import { answered, type TaskFamily } from './app.ts';
import { link } from './layout.ts';
import { ALERTS, CITIES, code, GOODS, numbers, people, products, TEAMS, TOPICS, VERBS } from './sample-data.ts';

export const singleActions: Record<string, TaskFamily> = {
  'press-button'(app) {
    const { random, layout } = app;
    const verbs = random.sample(VERBS, random.int(2, 6));
    const verb = random.pick(verbs);
    const title = `Report ${code(random)}`;
    app.routes['/'] = () =>
      layout.page(
        title,
        verbs.map((each) => layout.button(each, '/done', { verb: each })),
      );
    return {
      goal: app.say(`${verb} the report.`, `Press the "${verb}" button.`, `Please ${verb.toLowerCase()} this report.`),
      check: () => app.got({ verb }),
      *oracle(view) {
        yield clickButton(view, verb);
      },
    };
  },

  'follow-link'(app) {
    const { random, layout } = app;
    const topics = random.sample(TOPICS, random.int(3, 8));
    const topic = random.pick(topics);
    let opened: string | undefined;
    app.routes['/'] = () =>
      layout.page('Topics', html`<ul>${topics.map((name) => html`<li>${link(name, '/topic', { name })}</li>`)}</ul>`);
    app.routes['/topic'] = ({ name = '' }) => {
      opened = name;
      return layout.page(name, html`<p>All about ${name.toLowerCase()}.</p>`);
    };
    return {
      goal: app.say(`Open the ${topic} page.`, `Go to "${topic}".`, `Show me the page about ${topic.toLowerCase()}.`),
      check: () => opened === topic,
      *oracle(view) {
        yield click(view.get('link', topic));
      },
    };
  },

  'run-search'(app) {
    const { random, layout } = app;
    const query = random.pick(products(random, 3)).toLowerCase();
    const label = random.pick(['Search', 'Keywords', 'Find a product']);
    app.routes['/'] = () => layout.page('Catalogue', layout.form('/results', layout.field(label, 'q'), 'Go'));
    app.routes['/results'] = ({ q = '' }) => app.accept({ q: q.toLowerCase() }, `There are 3 results for ${q}.`);
    return {
      goal: app.say(`Search for "${query}".`, `Look up "${query}" in the catalogue.`, `Run a search for ${query}.`),
      check: () => app.got({ q: query }),
      *oracle(view) {
        yield { ...type(view.get('textbox', label), query), submit: true };
      },
    };
  },

  'pick-option'(app) {
    const { random, layout } = app;
    const lists = { Office: random.sample(CITIES, random.int(3, 8)), Team: random.sample(TEAMS, random.int(3, 8)) };
    const label = random.pick(['Office', 'Team'] as const);
    const value = random.pick(lists[label].slice(1));
    const fields = random.shuffle(Object.entries(lists)).map(([name, options]) => layout.list(name, name, options));
    app.routes['/'] = () =>
      layout.page('Profile', html`<form method="post" action="/done" onchange="this.submit()">${fields}</form>`);
    return {
      goal: app.say(
        `Set my ${label.toLowerCase()} to ${value}.`,
        `Choose "${value}" under ${label}.`,
        `${label} should be ${value}.`,
      ),
      check: () => app.got({ Office: lists.Office[0] ?? '', Team: lists.Team[0] ?? '', [label]: value }),
      *oracle(view) {
        yield select(view.get('combobox', label), value);
      },
    };
  },

  'flip-setting'(app) {
    const { random, layout } = app;
    const alerts = random.sample(ALERTS, random.int(3, 6));
    const before = alerts.filter(() => random.chance());
    const name = random.pick(alerts);
    const wasOn = before.includes(name);
    const boxes = layout.ticks('checkbox', 'Email me about', 'on', alerts, before);
    let on = before.toSorted().join();
    app.routes['/'] = () =>
      layout.page(
        'Notifications',
        html`<form onchange="fetch('/save',{method:'post',body:new URLSearchParams(new FormData(this))})">${boxes}</form><p>Changes are saved at once.</p>`,
      );
    app.routes['/save'] = (sent) => {
      on = sent.on ?? '';
      return 'Saved.';
    };
    return {
      goal: wasOn
        ? app.say(`Turn off "${name}".`, `Stop emailing me about ${name.toLowerCase()}.`)
        : app.say(`Turn on "${name}".`, `I want emails about ${name.toLowerCase()}.`),
      check: () =>
        on ===
        alerts
          .filter((each) => before.includes(each) !== (each === name))
          .sort()
          .join(),
      *oracle(view) {
        yield (wasOn ? uncheck : check)(view.get('checkbox', name));
      },
    };
  },

  'act-on-row'(app) {
    const { random, layout } = app;
    const members = people(random, random.int(3, 7));
    const verbs = random.sample(['Invite', 'Suspend', 'Promote', 'Remind'], 2);
    const [who, verb] = [random.pick(members), random.pick(verbs)];
    const rows = members.map((name) => [
      name,
      random.pick(TEAMS),
      verbs.map((each) => layout.button(each, '/done', { who: name, verb: each })),
    ]);
    app.routes['/'] = () => layout.page('Members', layout.records(['Name', 'Team', ''], rows));
    return {
      goal: app.say(`${verb} ${who}.`, `Press "${verb}" for ${who}.`, `Find ${who} and ${verb.toLowerCase()} them.`),
      check: () => app.got({ who, verb }),
      *oracle(view) {
        yield clickButton(view, verb, who);
      },
    };
  },

  'read-fact'(app) {
    const { random, layout } = app;
    const names = products(random, random.int(3, 7), random.pick(GOODS));
    const stock = numbers(random, names.length, 11, 99);
    const index = random.int(0, names.length - 1);
    const name = names[index];
    const rows = names.map((each, at) => [each, random.pick(CITIES), stock[at]]);
    app.routes['/'] = () => layout.page('Inventory', layout.records(['Item', 'Warehouse', 'In stock'], rows));
    return {
      goal: app.say(`How many of the ${name} are in stock?`, `Tell me the stock of "${name}".`),
      check: (run) => answered(run, stock[index] ?? '', stock),
      // biome-ignore lint/correctness/useYield: the answer is already on the page
      *oracle(view) {
        return view.read(new RegExp(`${name}\\D+(\\d+)`))[0];
      },
    };
  },
};
