// Level 2: forms of several fields.
import { check, clickButton, select, type, uncheck } from '../oracle-actions.ts';
import type { TaskFamily } from './app.ts';
import { alert } from './layout.ts';
import { ALERTS, code, day, emailOf, person, TOPICS } from './sample-data.ts';

export const forms: Record<string, TaskFamily> = {
  'contact-form'(app) {
    const { random, layout } = app;
    const name = person(random);
    const email = emailOf(name);
    const topics = random.sample(TOPICS, random.int(3, 6));
    const topic = random.pick(topics);
    const [nameLabel, emailLabel] = [
      random.pick(['Name', 'Full name', 'Your name']),
      random.pick(['Email', 'Email address']),
    ];
    const fields = random.shuffle([
      layout.field(nameLabel, 'name'),
      layout.field(emailLabel, 'email'),
      layout.list('Topic', 'topic', topics),
    ]);
    app.routes['/'] = () => layout.page('Contact us', layout.form('/done', fields));
    return {
      goal: app.say(
        `Send the contact form as ${name} (${email}), about ${topic}.`,
        `Ask about "${topic}". My name is ${name} and my email is ${email}.`,
        `Submit an enquiry: topic ${topic}, email ${email}, name ${name}.`,
      ),
      check: () => app.got({ name, email, topic }),
      *oracle(view) {
        yield [
          type(view.get('textbox', nameLabel), name),
          type(view.get('textbox', emailLabel), email),
          select(view.get('combobox'), topic),
          clickButton(view, layout.submitLabel),
        ];
      },
    };
  },

  'sign-in'(app) {
    const { random, layout } = app;
    const [user, password] = [person(random).toLowerCase().replace(' ', '_'), code(random)];
    const [userLabel, button] = [random.pick(['Username', 'Login', 'Account']), random.pick(['Sign in', 'Log in'])];
    const form = layout.form(
      '/session',
      [layout.field(userLabel, 'user'), layout.field('Password', 'password', { type: 'password' })],
      button,
    );
    app.routes['/'] = () => layout.page('Welcome', form);
    app.routes['/session'] = (sent) =>
      sent.user === user && sent.password === password
        ? app.accept(sent, `You are signed in as ${user}.`)
        : layout.page('Welcome', alert('Those details are not right.'), form);
    return {
      goal: app.say(
        `Sign in as ${user} with the password ${password}.`,
        `Log in. Password: "${password}", user: "${user}".`,
      ),
      check: () => app.got({ user }),
      *oracle(view) {
        yield [
          type(view.get('textbox', userLabel), user),
          type(view.get('textbox', 'Password'), password),
          clickButton(view, button),
        ];
      },
    };
  },

  'set-preferences'(app) {
    const { random, layout } = app;
    const alerts = random.sample(ALERTS, random.int(4, 7));
    const [before, wanted] = [random.sample(alerts, random.int(0, 2)), random.sample(alerts, random.int(1, 3))];
    const rates = ['Daily', 'Weekly', 'Monthly'];
    const rate = random.pick(rates);
    const groups = [
      layout.ticks('checkbox', 'Subjects', 'on', alerts, before),
      layout.ticks('radio', 'How often', 'rate', rates),
    ];
    const form = layout.form('/done', random.shuffle(groups));
    app.routes['/'] = () => layout.page('Subscriptions', form);
    return {
      goal: app.say(
        `Subscribe to ${wanted.join(', ')} and nothing else, sent ${rate.toLowerCase()}.`,
        `I want ${rate.toLowerCase()} emails about only these: ${wanted.join(', ')}.`,
      ),
      check: () => app.got({ on: wanted.toSorted().join(), rate }),
      *oracle(view) {
        const changes = view.all('checkbox').flatMap((box) => {
          const [on, want] = [box.states?.includes('checked') ?? false, wanted.includes(box.name)];
          return on === want ? [] : [want ? check(box) : uncheck(box)];
        });
        yield [...changes, check(view.get('radio', rate)), clickButton(view, layout.submitLabel)];
      },
    };
  },

  'schedule-visit'(app) {
    const { random, layout } = app;
    const { iso, written } = day(random);
    const [hour, minute, guests] = [random.int(13, 21), random.pick(['00', '15', '30', '45']), random.int(2, 9)];
    const time = `${hour}:${minute}`;
    const at = random.pick([time, `${hour - 12}:${minute} pm`]);
    const fields = random.shuffle([
      layout.field('Date', 'date', { type: 'date' }),
      layout.field('Time', 'time', { type: 'time' }),
      layout.field('Guests', 'guests', { type: random.pick(['number', 'range']), min: 1, max: 10, value: 1 }),
    ]);
    app.routes['/'] = () => layout.page('Plan a visit', layout.form('/done', fields));
    return {
      goal: app.say(
        `Schedule a visit for ${guests} guests on ${written} at ${at}.`,
        `We are ${guests}, coming at ${at} on ${written}. Book it.`,
      ),
      check: () => app.got({ date: iso, time, guests }),
      *oracle(view) {
        yield [
          type(view.get('textbox', 'Date'), iso),
          type(view.get('textbox', 'Time'), time),
          type(view.get('spinbutton|slider', 'Guests'), String(guests)),
          clickButton(view, layout.submitLabel),
        ];
      },
    };
  },
};
