import type { ArgsOf } from '../../actions/commands.ts';
import type { Field } from '../../browser/in-page/fields.ts';
import { ignore } from '../../core/deadline.ts';
import { TabwrightError } from '../../core/errors.ts';
import { quote } from '../../core/text.ts';
import { nameElement } from '../../perception/element-identity.ts';
import { chooseFromWidget, listOptions } from '../custom-select.ts';
import type { CommandOutcome, Handler, Operation } from '../operation.ts';
import { aimAt, clickOn } from '../pointer.ts';

export const select: Handler<ArgsOf<'select'>> = {
  suits: ({ role }) => /^(combobox|listbox|textbox)$/.test(role ?? ''),

  async run({ value }, operation) {
    const { frame, key, element } = operation.target;
    const values = [value].flat();
    const field = await frame.call('fieldOf', key);
    if (field?.kind === 'list') return chooseNative(operation, field, values);
    if (field?.kind === 'toggle' && element.role !== 'listbox')
      throw new TabwrightError('invalid', `${nameElement(element)} is not a list; use check.`);
    await operation.begin({ compare: true });
    const chosen = await chooseFromWidget(operation, values);
    operation.details.chosen = chosen;
    return { message: `Selected ${chosen.map((name) => quote(name)).join(', ')} in ${nameElement(element)}.` };
  },
};

async function chooseNative(operation: Operation, field: Field, values: string[]): Promise<CommandOutcome> {
  const { target, session } = operation;
  const { clean } = session.redactor;
  const name = nameElement(target.element);
  if (values.length > 1 && field.type !== 'select-multiple')
    throw new TabwrightError('invalid', `${name} takes one value.`);
  await operation.begin();
  await aimAt(operation, target);
  const before = await target.frame.call('valueIn', field.key);
  const choice = await target.frame.call('chooseOptions', field.key, values).catch((error) => {
    // The list's own handler has stopped at a dialog, so the choice was made.
    if (operation.tab.dialog) return { chosen: values };
    throw error;
  });
  if ('problem' in choice) {
    const [value, options] = [quote(choice.value), listOptions(choice.options.map(clean))];
    if (choice.problem === 'disabled') throw new TabwrightError('disabled', `${value} is disabled in ${name}.`);
    if (choice.problem === 'ambiguous')
      throw new TabwrightError('ambiguous', `${name} has several options ${value}. Give the value of one: ${options}.`);
    throw new TabwrightError('not_found', `${name} has no option ${value}. Its options are ${options}.`);
  }
  operation.input.landed = true;
  await operation.settle();
  const now = await target.frame.call('valueIn', field.key).catch(ignore);
  const isKept = now === undefined || choice.chosen.every((label) => `, ${now}, `.includes(`, ${label}, `));
  // A single choice may be an order, such as "Sort by…", after which the list shows something else.
  const isLost = values.length > 1 || (now === before && !operation.settler?.activity.submitted);
  if (!isKept && isLost && !operation.tab.dialog) {
    throw new TabwrightError('validation', `${name} did not keep the choice; it shows ${quote(clean(now ?? ''))}.`);
  }
  const chosen = choice.chosen.map(clean);
  operation.details.chosen = chosen;
  return { message: `Selected ${chosen.map((label) => quote(label)).join(', ')} in ${name}.`, changed: now !== before };
}

export const check: Handler<ArgsOf<'check'>> = {
  suits: ({ role }) => /checkbox|radio|switch/.test(role ?? ''),

  async run({ checked = true }, operation) {
    const { target } = operation;
    const { frame } = target;
    const name = nameElement(target.element);
    const state = checked ? 'checked' : 'unchecked';
    const field = await frame.call('fieldOf', target.key);
    if (field?.kind !== 'toggle')
      throw new TabwrightError('invalid', `${name} is not a checkbox, radio or switch; use click.`);
    if ((await frame.call('isChecked', field.key)) === checked) {
      operation.details.checked = checked;
      return { message: `${name} is already ${state}.`, changed: false };
    }
    if (!checked && field.type === 'radio')
      throw new TabwrightError('invalid', `${name} is a radio button; check another one instead.`);

    await operation.begin();
    await clickOn(operation, field.drawn ? { ...target, key: field.key } : target, { settles: true });
    const now = await frame.call('isChecked', field.key).catch(ignore);
    if (now === !checked) throw new TabwrightError('validation', `${name} was clicked, but it is still not ${state}.`);
    if (now !== undefined) operation.details.checked = now;
    return { message: now === undefined ? `Clicked ${name}.` : `${name} is now ${state}.`, changed: true };
  },
};
