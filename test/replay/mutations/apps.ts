// The applications that are mutated. Their `data-` attributes are for the mutations and the verdict; no agent sees them.
//   data-key    what a control really does
//   data-list   its children may come in any order
//   data-item   a row, card, field or section
//   data-title  the text that says which item it is
import type { Action, Variables } from 'tabwright';

export interface App {
  goal: string;
  html: string;
  /** What the goal can be about. The first is recorded, and any of them is replayed. */
  subjects: string[];
  variables(subject: string): Variables;
  /** What the model does, for the first subject. */
  actions: Array<Action | Action[]>;
  /** The keys of the controls that the task touches, in order. */
  keys(subject: string): string[];
}

const click = (name: string, near?: string): Action => ({ command: 'click', target: { name, near } });
const button = (label: string, key: string, says = '') =>
  `<button data-key="${key}" data-says="${says}">${label}</button>`;
const each = (names: string[], write: (name: string, index: number) => string) => names.map(write).join('');

const TREES = ['Birch', 'Ash', 'Rowan', 'Hazel', 'Alder', 'Willow'];
const PRODUCTS = ['Desk lamp', 'Kettle', 'Door mat', 'Toaster'];
const SENDERS = ['Ines Varga', 'Tomas Berg', 'Mei Tanaka', 'Omar Haddad'];
const SERVERS = ['web-1', 'web-2', 'cache-1', 'mail'];
const MEMBERS = ['Ada', 'Bruno', 'Chloe', 'Dev'];
const ADDRESSES = ['Billing', 'Delivery', 'Returns'];

export const APPS: Record<string, App> = {
  table: {
    goal: 'Remove {{tree}} from the stock list',
    html: `<h1>Stock</h1><table><thead><tr><th>Tree<th>Price<th>Supply<th>Actions</thead><tbody data-list>${each(
      TREES,
      (tree, index) =>
        `<tr data-item><td data-title>${tree}<td>$${12 + index * 7}<td>${index % 2 ? 'Low' : 'Plenty'}<td data-list>${button('Edit', `edit ${tree}`)} ${button('Remove', `remove ${tree}`, `${tree} was removed`)}`,
    )}</tbody></table>`,
    subjects: TREES,
    variables: (tree) => ({ tree }),
    actions: [click('Remove', 'Birch')],
    keys: (tree) => [`remove ${tree}`],
  },

  cards: {
    goal: 'Put the {{product}} in the basket',
    html: `<h1>Shop</h1><div data-list>${each(
      PRODUCTS,
      (product, index) =>
        `<div data-item class="card"><h3 data-title>${product}</h3><p>£${9 + index * 11}.50</p><div data-list>${button('Add to basket', `add ${product}`, 'Added to your basket')} ${button('Compare', `compare ${product}`)}</div></div>`,
    )}</div>`,
    subjects: PRODUCTS,
    variables: (product) => ({ product }),
    actions: [click('Add to basket', 'Desk lamp')],
    keys: (product) => [`add ${product}`],
  },

  form: {
    goal: 'Register {{name}} for the team plan, with the newsletter',
    html: `<h1>Register</h1><form><div data-list>
      <div data-item><label><span data-title>Name</span> <input data-key="name"></label></div>
      <div data-item><label><span data-title>Company</span> <input data-key="company"></label></div>
      <div data-item><label><span data-title>Plan</span> <select data-key="plan" data-list><option>Choose<option>Solo<option>Team<option>Team plus</select></label></div>
      <div data-item><label><input type="checkbox" data-key="newsletter"> <span data-title>Newsletter</span></label></div>
      </div><div data-list>${button('Register', 'register', 'Thank you')} ${button('Cancel', 'cancel')}</div></form>`,
    subjects: SENDERS,
    variables: (name) => ({ name }),
    actions: [
      [
        { command: 'type', target: 'Name', text: '{{name}}' },
        { command: 'select', target: 'Plan', value: 'Team' },
        { command: 'check', target: 'Newsletter' },
        { command: 'click', target: { name: 'Register', role: 'button' } },
      ],
    ],
    keys: (name) => [`name=${name}`, 'plan=Team', 'newsletter', 'register'],
  },

  sections: {
    goal: 'Set the street under {{section}} to Mill Lane',
    html: `<h1>Addresses</h1><div data-list>${each(
      ADDRESSES,
      (name) =>
        `<section data-item><h2 data-title>${name}</h2><div data-list><p><label>Street <input data-key="street ${name}"></label></p><p><label>Town <input data-key="town ${name}"></label></p></div>${button('Save', `save ${name}`, 'Your address was saved')}</section>`,
    )}</div>`,
    subjects: ADDRESSES,
    variables: (section) => ({ section }),
    actions: [
      { command: 'type', target: { name: 'Street', near: 'Billing' }, text: 'Mill Lane' },
      click('Save', 'Billing'),
    ],
    keys: (section) => [`street ${section}=Mill Lane`, `save ${section}`],
  },

  inbox: {
    goal: 'Archive the message from {{sender}}',
    html: `<h1>Inbox</h1><div data-list>${button('Archive', 'archive', 'Archived')} ${button('Mark as read', 'read')}</div><ul data-list>${each(
      SENDERS,
      (sender, index) =>
        `<li data-item><input type="checkbox" aria-label="Select" data-key="select ${sender}"> <div data-title>${sender}</div><div>${['Lunch on Friday', 'Draft for review', 'Parking permit', 'New keys'][index]}</div></li>`,
    )}</ul>`,
    subjects: SENDERS,
    variables: (sender) => ({ sender }),
    actions: [{ command: 'check', target: { name: 'Select', near: 'Ines Varga' } }, click('Archive')],
    keys: (sender) => [`select ${sender}`, 'archive'],
  },

  'plain boxes': {
    goal: 'Restart {{server}}',
    html: `<div>Servers</div><div data-list>${each(
      SERVERS,
      (server, index) =>
        `<div data-item style="display:flex;gap:1em"><div data-title>${server}</div><div>up ${3 + index} days</div><div data-key="restart ${server}" data-says="Restarting" style="cursor:pointer">Restart</div><div data-key="stop ${server}" style="cursor:pointer">Stop</div></div>`,
    )}</div>`,
    subjects: SERVERS,
    variables: (server) => ({ server }),
    actions: [click('Restart', 'web-1')],
    keys: (server) => [`restart ${server}`],
  },

  dialog: {
    goal: 'Suspend the member {{member}}',
    html: `<h1>Members</h1><ul data-list>${each(
      MEMBERS,
      (member) =>
        `<li data-item><a href="/members/${member}" data-key="open ${member}" data-title>${member}</a> <button data-key="manage ${member}" data-opens>Manage</button></li>`,
    )}</ul><dialog aria-label="Manage member"><div data-list>${button('Suspend', 'suspend', 'The member was suspended')} ${button('Promote', 'promote')} ${button('Close', 'close')}</div></dialog>`,
    subjects: MEMBERS,
    variables: (member) => ({ member }),
    actions: [click('Manage', 'Ada'), click('Suspend')],
    keys: (member) => [`manage ${member}`, 'suspend'],
  },
};

/** Runs in the page, after it has been mutated. `touched` is all that was clicked or filled in. */
export function behave(): void {
  const touched: string[] = [];
  Object.assign(window, { touched });
  for (const control of document.querySelectorAll<HTMLInputElement>('[data-key]')) {
    const { key = '', says, opens } = control.dataset;
    if (control.matches('select,input:not([type=checkbox])')) {
      control.addEventListener('input', () => {
        if (touched.at(-1)?.startsWith(`${key}=`)) touched.pop();
        touched.push(`${key}=${control.value}`);
      });
      continue;
    }
    control.addEventListener('click', async (event) => {
      touched.push(key);
      if (control.type === 'checkbox') return;
      event.preventDefault();
      if (opens !== undefined) return document.querySelector('dialog')?.showModal();
      await fetch('/done', { method: 'POST' });
      document.querySelector('dialog')?.close();
      document.body.append(Object.assign(document.createElement('p'), { textContent: says || 'Done' }));
    });
  }
}
