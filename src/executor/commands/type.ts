import type { ArgsOf } from '../../actions/commands.ts';
import type { Field } from '../../browser/in-page/fields.ts';
import { ignore } from '../../core/deadline.ts';
import { isKind, TabwrightError } from '../../core/errors.ts';
import { fillAll, placeholdersIn } from '../../core/placeholders.ts';
import { quote } from '../../core/text.ts';
import { nameElement } from '../../perception/element-identity.ts';
import type { Handler, Operation } from '../operation.ts';
import { approach, clickOn } from '../pointer.ts';
import { slide } from '../slider.ts';
import { forNumberField, holdsText } from '../typed-value.ts';
import { enterText, readBack, replacePart, setPicker, typeInTerminal } from '../typing.ts';

const OTHER_COMMAND: Partial<Record<Field['kind'], string>> = { list: 'select', toggle: 'check', file: 'upload' };

export const type: Handler<ArgsOf<'type'>> = {
  suits: ({ role }) => /^(textbox|searchbox|combobox|spinbutton|slider)$/.test(role ?? ''),

  async run({ text: shownText, submit, replace }, operation) {
    const { target, session, details } = operation;
    const { clean } = session.redactor;
    const name = nameElement(target.element);
    const withSecrets = await prepareSecrets(operation, shownText, replace);
    const [, field] = await Promise.all([operation.begin(), fieldFor(operation)]);
    const text = withSecrets ?? (field.type === 'number' && !replace ? forNumberField(shownText) : shownText);
    if (field.password) details.password = true;
    const hasPasswordVariable = await concealPasswordVariables(operation, field, shownText);

    if (!submit && !replace && withSecrets === undefined) operation.batch.mayDefer(operation, field, text);
    const { wanted, value } = await enter(operation, field, text, replace);
    const shown = field.password ? 'something else' : quote(clean(value?.trim() ?? ''), 200);
    // A field that empties itself or goes has handed the text on, as a code box or a tag field does.
    const handedOn =
      value === undefined || (value === '' && (operation.settler?.activity.submitted || operation.navigated));
    if (!handedOn && !holdsText(value, wanted)) {
      const limit =
        field.maxLength > 0 && wanted.length > field.maxLength
          ? ` It takes at most ${field.maxLength} characters.`
          : '';
      throw new TabwrightError('validation', `${name} did not keep the text; it holds ${shown}.${limit}`);
    }
    await operation.batch.checkDeferred(operation);
    const pressesEnter = submit && !operation.tab.dialog && value !== undefined;
    if (pressesEnter) {
      await operation.begin({ compare: true });
      await operation.pressKey('Enter');
      await operation.settle();
    }

    if (withSecrets === undefined && !hasPasswordVariable && session.redactor.hasSecrets && !operation.tab.dialog)
      await target.frame.call('unconceal', field.key).catch(ignore);

    if (!field.password || withSecrets !== undefined || !text) details.typed = clean(shownText);
    if (!handedOn && !field.password && value.trim() !== wanted.trim()) details.reformatted = clean(value.trim());
    if (pressesEnter) details.pressedEnter = true;
    const typed = details.typed === undefined ? 'the text' : quote(details.typed, 200);
    const reformatted = details.reformatted === undefined ? '' : ` It shows ${shown}.`;
    const whole = text ? `Typed ${typed} into ${name}` : `Cleared ${name}`;
    const did = replace ? `Replaced ${quote(clean(replace), 200)} with ${typed} in ${name}` : whole;
    const message = `${did}${pressesEnter ? ' and pressed Enter' : ''}.${reformatted}`;
    return { message, changed: value !== field.value };
  },
};

/** Returns what the field should hold, and what it does. */
async function enter(
  operation: Operation,
  field: Field,
  text: string,
  part: string | undefined,
): Promise<{ wanted: string; value: string | undefined }> {
  if (part) {
    if (field.kind === 'text' || field.kind === 'editor') return replacePart(operation, field, part, text);
    throw new TabwrightError('invalid', `${nameElement(operation.target.element)} takes a whole value; omit replace.`);
  }
  if (field.kind === 'terminal') {
    await typeInTerminal(operation, field, text);
    return { wanted: text, value: text };
  }
  if (field.kind === 'picker') await setPicker(operation, field, text);
  else if (field.kind === 'slider') await slide(operation, field, text);
  else await enterText(operation, field, text);
  return { wanted: text, value: await readBack(operation, field, text) };
}

/**
 * The text with its secrets filled in, if it names any. The field then shows `shownText` in their place, and no key is
 * sent unless the field still has the focus.
 */
async function prepareSecrets(operation: Operation, shownText: string, part?: string): Promise<string | undefined> {
  const { written, variables, vault } = operation.context;
  // From the text as written, so that variables and secrets are filled in in one pass.
  const template = String(written.text);
  vault.checkAvailable(template, variables);
  const names = vault.namedIn(template);
  if (!names.length) return undefined;
  if (part) throw new TabwrightError('invalid', 'A secret is typed as the whole text of a field; omit replace.');

  const { frame, key, element } = operation.target;
  const name = nameElement(element);
  const field = await frame.call('fieldOf', key);
  if (!field || !/^(text|editor|terminal|picker)$/.test(field.kind))
    throw new TabwrightError('invalid', `${name} is not a text field, and a secret is typed into nothing else.`);
  const secrets = await vault.reveal(names, await frame.call('documentOrigin'));
  await frame.call('conceal', field.key, shownText);
  operation.input.sensitive = true;
  // Keys go wherever the focus is, and another frame can take it at any moment.
  operation.beforeText = async () => {
    if (await frame.call('concealFocused', shownText)) return;
    throw new TabwrightError('policy', `Another frame took the focus from ${name}, so the typing was stopped.`);
  };
  operation.details.secrets = names;
  const text = fillAll(template, { ...variables, ...secrets });
  // A short secret is not recognised within other text, so the whole is hidden too.
  if (!Object.values(secrets).includes(text)) operation.session.redactor.addText(text, shownText);
  return text;
}

/** A variable that goes into a password field, by its name or spelt out, is a secret from then on. */
async function concealPasswordVariables(operation: Operation, field: Field, text: string): Promise<boolean> {
  const { written, variables = {} } = operation.context;
  const { redactor } = operation.session;
  const named = placeholdersIn(String(written.text)).filter((name) => Object.hasOwn(variables, name));
  for (const [name, value] of field.password && text ? Object.entries(variables) : [])
    if (named.length ? named.includes(name) : !operation.details.secrets && String(value) === text)
      redactor.addPasswordVariable(name, value);
  if (!Object.values(redactor.passwordVariables).some((value) => String(value) === text)) return false;
  await operation.target.frame.call('conceal', field.key, redactor.hide(text));
  return true;
}

/** The field that the target is or holds; or the one that clicking it brings up, as in a code editor or a search list. */
async function fieldFor(operation: Operation): Promise<Field> {
  const { target } = operation;
  const name = nameElement(target.element);
  const finding = target.frame.call('fieldOf', target.key);
  const reaching = approach(operation, target).catch(async (error) => {
    // The field of a code editor lies under the text that it draws.
    const faceKey = (await finding)?.faceKey;
    if (faceKey === undefined || !isKind(error, 'covered', 'not_found')) throw error;
    await approach(operation, { ...target, key: faceKey });
  });
  const [own] = await Promise.all([finding, reaching]);
  let field = own ?? (await fieldOpenedByClick(operation));
  // Login forms keep autofill away with fields that are read-only until they have the focus.
  if (field.readOnly && (await target.frame.call('focus', field.key)))
    field = (await target.frame.call('fieldOf', field.key)) ?? field;
  const other = OTHER_COMMAND[field.kind];
  if (other) throw new TabwrightError('invalid', `${name} does not take text; use ${other}.`);
  if (field.readOnly) throw new TabwrightError('invalid', `${name} is read-only; click it and choose from what opens.`);
  return field;
}

async function fieldOpenedByClick(operation: Operation): Promise<Field> {
  const { target } = operation;
  const name = nameElement(target.element);
  // Clicking a button or a link to see whether it takes text would set it off.
  if (/^(button|link|menuitem|option|tab)$/.test(target.element.role))
    throw new TabwrightError('invalid', `${name} does not take text; use click, or type into a field.`);
  const previous = await target.frame.call('focusedField');
  await clickOn(operation, target, { settles: true });
  const field = await target.frame.call('focusedField');
  if (!field || (field.key === previous?.key && field.drawn))
    throw new TabwrightError('invalid', `${name} was clicked, but it does not take text.`);
  return field;
}
