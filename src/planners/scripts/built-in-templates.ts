import type { Observation, PageElement } from '../../core/observation.ts';
import { linesIn } from '../../core/page-text.ts';
import type { ScriptTemplate } from './template.ts';

const FIELD = /^(textbox|searchbox|combobox|listbox|checkbox|radio|switch|spinbutton|slider)$/;
const TYPED = /^(textbox|searchbox|combobox)$/;
const SEARCH = /search|find|filter|query/i;
const LOG_IN = /\b(log|sign) ?(in|on)\b/i;
const NEXT = /^(next( page)?|older( \w+)?)?\s*[›»→>]?$/i;

const has =
  (test: (element: PageElement) => boolean) =>
  ({ elements }: Observation): boolean =>
    elements.some(test);

const logIn: ScriptTemplate = {
  name: 'logIn',
  description: 'logIn({ username, password }) fills in and sends the sign-in form, and throws if it is refused',
  fits: ({ elements }) =>
    elements.some(({ role }) => role === 'textbox') &&
    elements.some(({ role, name, states }) => states?.includes('password') || (role === 'button' && LOG_IN.test(name))),
  code: `async ({ username, password }) => {
  const form = async () => {
    const fields = await elements({ role: 'textbox' });
    const secret = fields.find((field) => field.states?.includes('password'));
    const before = secret ? fields.slice(0, fields.indexOf(secret)) : fields;
    return { secret, user: before.findLast((field) => /user|mail|login|account/i.test(field.name)) ?? before.at(-1) };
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
  fits: has(({ role, name }) => role === 'searchbox' || (TYPED.test(role) && SEARCH.test(name))),
  code: `async ({ query }) => {
  const fields = (await elements()).filter(({ role }) => ${TYPED}.test(role));
  const box = fields.find(({ role }) => role === 'searchbox') ?? fields.find(({ name }) => ${SEARCH}.test(name));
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
    'paginate({ read, next?, maxPages? }) awaits read() on each page of a list, moving on by the control named next, ' +
    'and returns { items, complete } with all that read returned',
  // The control is at the foot of a list, which a long page's observation leaves out.
  fits: (observation) => observation.truncated || has(({ name }) => name !== '' && NEXT.test(name))(observation),
  code: `async ({ read, next, maxPages = 50 }) => {
  const items = [];
  for (let page = 1; ; page++) {
    items.push(...[(await read()) ?? []].flat());
    const control = (await elements({ name: next })).findLast(({ role, name }) =>
      /^(link|button|clickable)$/.test(role) && name && (next || ${NEXT}.test(name)));
    if (!control || control.states?.includes('disabled')) return { items, complete: true };
    if (page >= maxPages) return { items, complete: false };
    const before = await text();
    await click({ target: control.id });
    if ((await text()) === before) return { items, complete: true };
  }
}`,
};

export const BUILT_IN_TEMPLATES: ScriptTemplate[] = [logIn, search, fillForm, readTable, paginate];
