import type { Observation, PageElement } from '../../core/observation.ts';
import { linesIn } from '../../core/page-text.ts';
import { findListEnd } from '../../perception/pager.ts';
import type { ScriptTemplate } from './template.ts';

const FIELD = /^(textbox|searchbox|combobox|listbox|checkbox|radio|switch|spinbutton|slider)$/;
const TYPED = /^(textbox|searchbox|combobox)$/;
const SEARCH = /search|find|filter|query/i;
const LOG_IN = /\b(log|sign) ?(in|on)\b/i;

const has =
  (test: (element: PageElement) => boolean) =>
  ({ elements }: Observation): boolean =>
    elements.some(test);

const logIn: ScriptTemplate = {
  name: 'logIn',
  description: 'logIn({ username, password }) fills in and sends the sign-in form, and throws if it is refused',
  fits: ({ elements }) =>
    elements.some(({ role }) => role === 'textbox') &&
    elements.some(
      ({ role, name, states, purpose }) =>
        states?.includes('password') || purpose === 'username' || (role === 'button' && LOG_IN.test(name)),
    ),
  code: `async ({ username, password }) => {
  const form = async () => {
    const fields = (await elements({ role: 'textbox' })).filter(({ purpose }) => purpose !== 'search');
    const secret = fields.find((field) => field.states?.includes('password'));
    const before = secret ? fields.slice(0, fields.indexOf(secret)) : fields;
    const declared = before.findLast(({ purpose }) => purpose === 'username');
    return { secret, user: declared ?? before.findLast((field) => /user|mail|login|account/i.test(field.name)) ?? before.at(-1) };
  };
  const { user, secret } = await form();
  if (!user) throw new Error('The page has no field for a user name.');
  // Some sites ask for the password on a second page.
  await type({ target: user.id, text: username, submit: !secret });
  const field = secret ?? (await form()).secret;
  if (!field) throw new Error('No password field appeared.');
  await type({ target: field.id, text: password, submit: true });
  if ((await form()).secret) throw new Error('The sign-in form is still shown, so it was not accepted.');
}`,
};

const search: ScriptTemplate = {
  name: 'search',
  description: "search({ query }) uses the page's search box, and returns the text of the results page",
  fits: has(
    ({ role, name, purpose }) =>
      role === 'searchbox' || purpose === 'search' || (TYPED.test(role) && SEARCH.test(name)),
  ),
  code: `async ({ query }) => {
  const fields = (await elements()).filter(({ role }) => ${TYPED}.test(role));
  const box = fields.find(({ role, purpose }) => role === 'searchbox' || purpose === 'search') ??
    fields.find(({ name }) => ${SEARCH}.test(name));
  if (!box) throw new Error('The page has no search box.');
  await type({ target: box.id, text: query, submit: true });
  return text();
}`,
};

const fillForm: ScriptTemplate = {
  name: 'fillForm',
  description:
    'fillForm({ fields: { label: value }, submit? }) sets each field (true or false for a checkbox, the option for ' +
    'a list or a radio group), then clicks the button named by submit',
  fits: ({ elements }) => elements.filter(({ role }) => FIELD.test(role)).length > 1,
  code: `async ({ fields, submit }) => {
  for (const [label, value] of Object.entries(fields)) {
    const named = (await elements({ name: label })).filter(({ role }) => ${FIELD}.test(role));
    const field = named.find(({ name }) => name.toLowerCase() === label.toLowerCase()) ?? named[0];
    if (typeof value === 'boolean') await check({ target: label, checked: value });
    else if (!field || field.role === 'radio') await check({ target: { name: String(value), role: 'radio', near: label } });
    else if (/^(combobox|listbox)$/.test(field.role)) await select({ target: label, value });
    else await type({ target: label, text: String(value) });
  }
  if (submit) await click({ target: { name: submit, role: 'button' } });
}`,
};

const readTable: ScriptTemplate = {
  name: 'readTable',
  description: 'readTable({ name? }) returns the rows of the largest table, or of the one with that name or column',
  fits: (page) => linesIn(page).some(({ opens }) => opens?.role === 'table' || opens?.role === 'grid'),
  code: `async ({ name } = {}) => {
  const wanted = (label) => label.toLowerCase().includes(name.toLowerCase());
  const found = (await tables()).filter((table) => !name || [table.name, ...table.headers].some(wanted));
  if (!found.length) throw new Error('The page has no such table.');
  return found.sort((a, b) => b.rows.length - a.rows.length)[0].rows;
}`,
};

const paginate: ScriptTemplate = {
  name: 'paginate',
  description:
    'paginate({ read, next?, maxPages? }) awaits read() on each page of a list, moving on by the control named next ' +
    '(false if there is none), and returns { items, complete, reason } with all that read returned',
  // The control is at the foot of a list, which a long page's observation leaves out.
  fits: (page) =>
    page.truncated || linesIn(page).some(({ row }) => row) || findListEnd(page, { rows: [] }).next !== undefined,
  code: `async ({ read, next, maxPages = 50 }) => {
  const items = [];
  const tried = [];
  let name = next ? ((await elements({ name: next })).findLast(({ role }) => !${FIELD}.test(role))?.name ?? next) : undefined;
  let reason, previous = [], clicked, followed = false;
  const end = (last = reason) => ({ items, complete: !last, ...(last && { reason: last }) });
  for (let pages = 1; ; ) {
    for (let waits = 0; !reason && (await pager()).busy; waits++) {
      if (waits === 20) reason = 'The page was still loading.';
      else await wait({ ms: 500 });
    }
    const rows = [(await read()) ?? []].flat();
    // "Load more" leaves the rows that were there, and a control that is not the pager changes none.
    const kept = clicked && JSON.stringify(rows.slice(0, previous.length)) === JSON.stringify(previous);
    const isIdle = kept && rows.length === previous.length && !clicked.navigated;
    if (isIdle) {
      tried.push(clicked.id);
    } else {
      if (clicked && !rows.length) return end(clicked.name + ' led to a page with no rows.');
      items.push(...rows.slice(kept && rows.length > previous.length ? previous.length : 0));
      if (clicked) [pages, followed, name] = [pages + 1, true, /^\\d+$/.test(clicked.name) ? undefined : clicked.name];
    }
    previous = rows;
    const found = await pager({ rows: rows.slice(0, 1).concat(rows.slice(-1)), name, followed, tried, vouched: next === false });
    reason ??= found.unshown;
    if (!found.next) return end(reason ?? found.doubt ?? (isIdle ? clicked.name + ' was clicked, but no other rows came.' : undefined));
    if (pages >= maxPages || tried.length > 3) return end(found.next.name + ' leads to more.');
    clicked = { ...found.next, navigated: (await click({ target: found.next.id })).navigated };
  }
}`,
};

export const BUILT_IN_TEMPLATES: ScriptTemplate[] = [logIn, search, fillForm, readTable, paginate];
