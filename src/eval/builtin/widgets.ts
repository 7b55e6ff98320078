// Level 2: controls that take more than one move.
import { html } from '../../core/html.ts';
import { click, clickButton, drag, hover, type } from '../oracle-actions.ts';
import { answered, type TaskFamily } from './app.ts';
import { link } from './layout.ts';
import { CITIES, code, numbers, products, TEAMS, TOPICS, VERBS } from './sample-data.ts';

export const widgets: Record<string, TaskFamily> = {
  'open-section'(app) {
    const { random, layout } = app;
    const teams = random.sample(TEAMS, random.int(3, 6));
    const extensions = numbers(random, teams.length, 200, 899);
    const index = random.int(0, teams.length - 1);
    const team = teams[index] ?? '';
    const native = random.chance();
    const sections = teams.map((name, at) => {
      const body = `Call ${name} on extension ${extensions[at]}.`;
      return native
        ? html`<details><summary>${name}</summary><p>${body}</p></details>`
        : html`<div><button aria-expanded="false" onclick="this.ariaExpanded=!(this.nextSibling.hidden^=1)">${name}</button><p hidden>${body}</p></div>`;
    });
    app.routes['/'] = () => layout.page('Directory', sections);
    return {
      goal: app.say(`What is the extension of ${team}?`, `Find the phone extension for the ${team} team.`),
      check: (run) => answered(run, extensions[index] ?? '', extensions),
      *oracle(view) {
        yield clickButton(view, team);
        return view.read(/extension (\d+)/)[0];
      },
    };
  },

  'hover-menu'(app) {
    const { random, layout } = app;
    const [menus, verbs] = [random.sample(TOPICS, random.int(2, 4)), random.sample(VERBS, random.int(2, 4))];
    const [menu, verb] = [random.pick(menus), random.pick(verbs)];
    const bar = menus.map(
      (name) =>
        html`<div class="menu"><button aria-haspopup="true">${name}</button><ul>${verbs.map((each) => html`<li>${link(each, '/done', { menu: name, verb: each })}</li>`)}</ul></div>`,
    );
    const style = html`<style>.menu{display:inline-block;position:relative}.menu ul{display:none;position:absolute;margin:0;background:#eee}.menu:hover ul{display:block}</style>`;
    app.routes['/'] = () => layout.page('Workspace', style, html`<div style="height:10em">${bar}</div>`);
    return {
      goal: app.say(`Choose ${menu} > ${verb}.`, `In the "${menu}" menu, pick "${verb}".`),
      check: () => app.got({ menu, verb }),
      *oracle(view) {
        yield hover(view.get('button', menu));
        yield click(view.get('link', verb));
      },
    };
  },

  'pick-suggestion'(app) {
    const { random, layout } = app;
    const city = random.pick(CITIES);
    const stops = random.sample(['Central', 'Harbour', 'Airport', 'Old Town', 'University'], random.int(2, 4));
    const stop = `${city} ${random.pick(stops)}`;
    const all = CITIES.flatMap((each) => stops.map((name) => `${each} ${name}`));
    const suggestions = html`<input type="hidden" name="stop" id="stop"><ul role="listbox" id="found" data-all="${all.join()}"></ul><script>
      to.oninput = () => { document.forms[0].stop.value = ''; found.replaceChildren(...found.dataset.all.split(',')
        .filter((name) => to.value.length > 1 && name.toLowerCase().startsWith(to.value.toLowerCase()))
        .map((name) => Object.assign(document.createElement('li'), { role: 'option', textContent: name,
          onclick() { to.value = document.forms[0].stop.value = name; found.replaceChildren(); } }))); };</script>`;
    const form = layout.form('/done', [layout.field('Destination', 'to', { role: 'combobox' }), suggestions]);
    app.routes['/'] = () => layout.page('Where to?', html`<p>Type a city, then choose one of its stops.</p>`, form);
    return {
      goal: app.say(`Set my destination to ${stop}.`, `I am going to "${stop}". Choose that stop and send the form.`),
      check: () => app.got({ stop }),
      *oracle(view) {
        yield type(view.get('combobox', 'Destination'), city);
        yield [click(view.get('option', stop)), clickButton(view, layout.submitLabel)];
      },
    };
  },

  'confirm-removal'(app) {
    const { random, layout } = app;
    const names = products(random, random.int(3, 6));
    const name = random.pick(names);
    const verb = random.pick(['Delete', 'Remove', 'Discard']);
    const rows = names.map((item) => [
      item,
      code(random),
      html`<form method="post" action="/done" onsubmit="return confirm('${verb} ${item}?')"><button name="item" value="${item}">${verb}</button></form>`,
    ]);
    app.routes['/'] = () => layout.page('Listings', layout.records(['Listing', 'Reference', ''], rows));
    return {
      goal: app.say(`${verb} the listing "${name}".`, `Get rid of the ${name.toLowerCase()} listing.`),
      check: () => app.got({ item: name }),
      *oracle(view) {
        yield clickButton(view, verb, name);
        yield { command: 'dialog', accept: true };
      },
    };
  },

  'drag-card'(app) {
    const { random, layout } = app;
    const [cards, trays] = [products(random, random.int(2, 5)), random.sample(CITIES, random.int(2, 4))];
    const [card, tray] = [random.pick(cards), random.pick(trays)];
    const board = html`${cards.map((name) => html`<div class="card" draggable="true" ondragstart="event.dataTransfer.setData('text', this.textContent)">${name}</div>`)}
      <h2>Warehouses</h2>${trays.map((name) => html`<div class="card" ondragover="return false" ondrop="event.preventDefault();location='/done?tray=${name}&card='+event.dataTransfer.getData('text')">${name}</div>`)}`;
    app.routes['/'] = () => layout.page('Unsorted stock', board);
    return {
      goal: app.say(`Drag the ${card} to ${tray}.`, `Move "${card}" into the ${tray} warehouse.`),
      check: () => app.got({ card, tray }),
      *oracle(view) {
        const [held, place] = [view.get('*', card), view.find('*', tray)];
        yield place
          ? drag(held, place)
          : { command: 'drag', target: held.id, to: view.read(new RegExp(`(${tray})`))[0] };
      },
    };
  },
};
