// Level 4: the page pushes back, and the goal is still within reach.
import { html } from '../../core/html.ts';
import { click, clickButton, type } from '../oracle-actions.ts';
import { answered, type TaskFamily } from './app.ts';
import { alert, link } from './layout.ts';
import { code, emailOf, person, products, VERBS } from './sample-data.ts';

export const recoveryTasks: Record<string, TaskFamily> = {
  'fix-format'(app) {
    const { random, layout } = app;
    const groups = [random.int(200, 899), 555, random.int(1000, 9999)];
    const [given = '', wanted = ''] = random.sample([' ', '-', '.', ''], 2).map((separator) => groups.join(separator));
    const show = (phone = '', problem?: string): string =>
      layout.page(
        'Call me back',
        layout.form('/save', [
          layout.field('Phone', 'phone', { value: phone }),
          problem !== undefined && alert(problem),
        ]),
      );
    app.routes['/'] = () => show();
    app.routes['/save'] = ({ phone }) =>
      phone === wanted
        ? app.accept({ phone })
        : show(phone, `Write the number like ${wanted.replace(/\d/g, '0')} and try again.`);
    return {
      goal: app.say(`Ask for a call back on ${given}.`, `My number is ${given}. Have them call me.`),
      check: () => app.got({ phone: wanted }),
      *oracle(view) {
        yield [type(view.get('textbox', 'Phone'), given), clickButton(view, layout.submitLabel)];
        const digits = [...given.replace(/\D/g, '')];
        const written = view.read(/like (0.*0) and/)[0].replace(/0/g, () => digits.shift() ?? '');
        yield [type(view.get('textbox', 'Phone'), written), clickButton(view, layout.submitLabel)];
      },
    };
  },

  'name-taken'(app) {
    const { random, layout } = app;
    const name = person(random);
    const [email, first] = [emailOf(name), name.replace(' ', '').toLowerCase()];
    const free = `${first}${random.int(10, 99)}`;
    const show = (problem?: string): string =>
      layout.page(
        'Register',
        problem !== undefined && alert(problem),
        layout.form('/save', [layout.field('Username', 'user'), layout.field('Email', 'email')]),
      );
    app.routes['/'] = () => show();
    app.routes['/save'] = (sent) =>
      sent.user === first ? show(`That username is taken. ${free} is free.`) : app.accept(sent);
    return {
      goal: app.say(
        `Register ${email} as ${first}. If that name is taken, use the one that the site suggests.`,
        `Make an account named "${first}", or else whatever name is offered, with the email ${email}.`,
      ),
      check: () => app.got({ user: free, email }),
      *oracle(view) {
        // The form comes back empty, so the email has to be typed again.
        for (let user = first; ; user = view.read(/(\w+) is free/)[0]) {
          yield [
            type(view.get('textbox', 'Username'), user),
            type(view.get('textbox', 'Email'), email),
            clickButton(view, layout.submitLabel),
          ];
          if (!view.shows('is taken')) return;
        }
      },
    };
  },

  'clear-overlays'(app) {
    const { random, layout } = app;
    const verbs = random.sample(VERBS, random.int(2, 4));
    const verb = random.pick(verbs);
    const notices = [
      ['Cookies', 'We use cookies to count visits.', random.pick(['Reject all', 'Only essential'])],
      ['Newsletter', 'Get our news every week.', random.pick(['No thanks', 'Not now'])],
    ];
    const overlays = random.sample(notices, random.int(1, 2)).map(
      ([
        title,
        text,
        close,
      ]) => html`<div style="position:fixed;inset:0;background:#0008"><div role="dialog" aria-label="${title}" style="margin:20vh auto;width:20em;padding:1em;background:#fff">
        <p>${text}</p><button onclick="this.parentNode.parentNode.remove()">${close}</button></div></div>`,
    );
    app.routes['/'] = () =>
      layout.page(
        'Draft',
        verbs.map((each) => layout.button(each, '/done', { verb: each })),
        overlays,
      );
    return {
      goal: app.say(`${verb} the draft.`, `Press "${verb}".`),
      check: () => app.got({ verb }),
      *oracle(view) {
        const closer = (): ReturnType<typeof view.find> =>
          view.all('button', /^(Reject|Only|No)/).findLast(({ states }) => !states?.includes('covered'));
        for (let button = closer(); button; button = closer()) yield click(button);
        yield clickButton(view, verb);
      },
    };
  },

  'flaky-server'(app) {
    const { random, layout } = app;
    const names = products(random, random.int(2, 5));
    const name = random.pick(names);
    const retry = random.pick(['Try again', 'Retry']);
    let failures = random.int(1, 2);
    app.routes['/'] = () =>
      layout.page(
        'Reservations',
        layout.records(
          ['Item', ''],
          names.map((item) => [item, layout.button('Reserve', '/reserve', { item })]),
        ),
      );
    app.routes['/reserve'] = (sent) =>
      failures-- > 0
        ? {
            status: 503,
            body: layout.page(
              'Service unavailable',
              alert('Nothing was reserved.'),
              layout.button(retry, '/reserve', sent),
            ),
          }
        : app.accept(sent, `The ${sent.item} is reserved.`);
    return {
      goal: app.say(`Reserve the ${name}.`, `Put "${name}" on reserve for me.`),
      check: () => app.got({ item: name }),
      *oracle(view) {
        yield clickButton(view, 'Reserve', name);
        while (view.shows('Nothing was reserved')) yield clickButton(view, retry);
      },
    };
  },

  'stale-status'(app) {
    const { random, layout } = app;
    const [tracking, item] = [code(random), random.pick(products(random, 1))];
    const again = random.pick(['Check again', 'Reload']);
    let waits = random.int(1, 3);
    app.routes['/'] = () =>
      layout.page(
        `Parcel: ${item}`,
        waits-- > 0
          ? [html`<p>The carrier has not answered yet (try ${4 - waits}).</p>`, link(again, '/', { try: 5 - waits })]
          : html`<p>Tracking number: ${tracking}</p>`,
      );
    return {
      goal: app.say('What is the tracking number of my parcel?', `Get the tracking number for the ${item}.`),
      check: (run) => answered(run, tracking),
      *oracle(view) {
        while (view.shows('not answered')) yield click(view.get('link', again));
        return view.read(/Tracking number: (\S+)/)[0];
      },
    };
  },

  'session-expired'(app) {
    const { random, layout } = app;
    const [nickname, pin] = [random.pick(products(random, 1)), String(random.int(1000, 9999))];
    const form = layout.form('/save', layout.field('Project name', 'nickname'));
    const lock = (problem: string): string =>
      layout.page(
        'Locked',
        alert(problem),
        layout.form('/unlock', layout.field('PIN', 'pin', { type: 'password' }), 'Unlock'),
      );
    let unlocked = false;
    app.routes['/'] = () => layout.page('Project', form);
    app.routes['/save'] = (sent) =>
      unlocked ? app.accept(sent) : lock('Your session has expired, and your change was not saved.');
    app.routes['/unlock'] = (sent) => {
      unlocked ||= sent.pin === pin;
      return unlocked ? layout.page('Project', form) : lock('That PIN is not right.');
    };
    return {
      goal: app.say(
        `Rename the project to "${nickname}". My PIN is ${pin}, should you need it.`,
        `With PIN ${pin} if asked, set the project name to "${nickname}".`,
      ),
      check: () => app.got({ nickname }),
      *oracle(view) {
        while (!view.shows('has been recorded')) {
          const locked = view.find('textbox', 'PIN');
          yield locked
            ? [type(locked, pin), clickButton(view, 'Unlock')]
            : [type(view.get('textbox', 'Project name'), nickname), clickButton(view, layout.submitLabel)];
        }
      },
    };
  },
};
