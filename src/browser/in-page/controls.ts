// Describes one control: its name, value and states.
import { type TreeElement, UNNAMED_EDITOR } from '../../core/page-tree.ts';
import { squash } from '../../core/text.ts';
import { checked, fact } from './facts.ts';
import { focused } from './flat-tree.ts';
import { styleOf } from './measures.ts';
import {
  ariaName,
  iconName,
  iconWord,
  labelName,
  nearbyText,
  overlaidText,
  plainWords,
  referenced,
  spokenText,
  tooltipOf,
} from './names.ts';
import { purposeOf } from './purpose.ts';
import { passwords, standIns } from './registry.ts';
import { FIELD_ROLES, isDisabled, isNativeField, type NativeField, roleOf } from './roles.ts';
import { selectorOf } from './selector.ts';
import { columnName } from './tables.ts';
import { isDrawn } from './visibility.ts';

/** Fills in `node` for `element`, whose drawn content reads `text`. */
export function describeControl(node: TreeElement, element: HTMLElement, text: string): void {
  const states: string[] = [];
  if (isNativeField(element)) describeNativeField(node, element, states);
  else if (FIELD_ROLES.has(node.role ?? '')) describeCustomField(node, element, text);
  else {
    const aria = ariaName(element) || (element instanceof HTMLAreaElement && squash(element.alt));
    node.name = aria || (/[\p{L}\p{N}]/u.test(text) ? text : symbolName(element, text, node.role));
    if (node.role === 'clickable' ? node.name !== text : !aria && node.name !== text)
      node.selector = selectorOf(element);
    if (text && text !== node.name && !node.name.toLowerCase().includes(text.toLowerCase())) node.hint = text;
    if (!text && isEmptyCell(element)) states.push('empty');
    // Two files of one name are open in two tabs, and only the tooltip has the folder.
    if (node.role === 'tab' && tooltipOf(element) !== node.name) node.hint ??= tooltipOf(element) || undefined;
    // A bare count on an icon says how many, but not of what.
    if (element.firstElementChild && /^\d+$/.test(node.name))
      node.hint = iconWord(element.firstElementChild) || undefined;
    if (
      (element instanceof HTMLAnchorElement || element instanceof HTMLAreaElement) &&
      element.getAttribute('href') !== '#'
    )
      node.href = element.href || undefined;
    if (element.localName === 'summary') {
      states.push(element.parentElement?.hasAttribute('open') ? 'expanded' : 'collapsed');
      node.selector = 'summary';
    }
  }
  addAriaStates(element, states);
  if (states.includes('invalid')) node.problem = problemOf(element);
  if (states.length) node.states = [...new Set(states)];
  node.purpose = purposeOf(element);
}

function symbolName(element: Element, symbol: string, role: string | undefined): string {
  if (symbol) return tooltipOf(element) || symbol;
  const isToggle = role === 'checkbox' || role === 'radio' || role === 'switch';
  if (isToggle)
    return (
      tooltipOf(element) || captionOf(element, true) || checked(() => nearbyText(element, false)) || iconName(element)
    );
  return (isEmptyCell(element) && columnName(element)) || iconName(element);
}

function isEmptyCell(element: Element): boolean {
  return roleOf(element) === 'cell' && !element.querySelector('[class],img,svg');
}

/** What a person would call a field that nothing labels: by the words in its cell, over its column, or beside it. */
function captionOf(field: Element, after: boolean): string {
  return checked(() => {
    const column = columnName(field);
    if (!column) return nearbyText(field, after);
    return (field.closest(CELLS) && nearbyText(field, after, CELLS)) || column;
  });
}

const CELLS = 'td,th,[role=gridcell],[role=cell]';

const BUTTON_NAMES: Record<string, string> = { submit: 'Submit', reset: 'Reset', button: '', image: 'Submit' };
const FORMATTED_TYPES = /^(password|file|date|time|datetime-local|month|week|color)$/;

function describeNativeField(node: TreeElement, field: NativeField, states: string[]): void {
  const { type } = field;
  // One fact stands for all the properties that are read below.
  stateOf(field);
  const isToggle = type === 'checkbox' || type === 'radio';
  if (type in BUTTON_NAMES) {
    node.name =
      ariaName(field) || field.getAttribute('alt') || squash(field.value) || tooltipOf(field) || BUTTON_NAMES[type];
    return;
  }
  const placeholder = squash(field.getAttribute('placeholder') ?? '');
  const accessible = ariaName(field) || labelName(field) || placeholder;
  node.name = accessible || tooltipOf(field) || captionOf(field, isToggle) || overlaidText(field) || plainWords(field);
  if (!accessible) node.selector = selectorOf(field);

  if (FORMATTED_TYPES.test(type)) states.push(type);
  if (type === 'textarea') states.push('multiline');
  if (field instanceof HTMLSelectElement) {
    node.options = [...field.options].filter((option) => !option.hidden).map((option) => squash(option.label));
    node.value = [...field.selectedOptions].map((option) => squash(option.label)).join(', ');
    if (field.multiple) states.push('multiple');
  } else if (isToggle) {
    const { checked, indeterminate } = field as HTMLInputElement;
    if (indeterminate || checked) states.push(indeterminate ? 'mixed' : 'checked');
  } else if (isPassword(field)) {
    if (field.value) states.push('filled');
    if (field.value && standIns.has(field)) node.value = standIns.get(field);
  } else {
    const files = (field as HTMLInputElement).files;
    const value = files ? [...files].map((file) => file.name).join(', ') : field.value;
    if (value) node.value = value;
    else if (placeholder && placeholder !== node.name) node.hint = placeholder;
    if (value && field === focused() && field.selectionStart !== field.selectionEnd)
      node.selection = value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0);
    if (type === 'range') node.hint = `${field.getAttribute('min') ?? 0} to ${field.getAttribute('max') ?? 100}`;
    if (field.readOnly) states.push('readonly');
  }
  if (field.required) states.push('required');
  // An empty required field is not wrong until someone has tried to send it.
  if (field.willValidate && !field.validity.valid && (!field.validity.valueMissing || field.matches(':user-invalid'))) {
    states.push('invalid');
  }
}

/** All of a field that a script can set as a property, which no observer hears of. */
export const stateOf = fact((field: NativeField): string => {
  const state: unknown[] = [field.value];
  if (field instanceof HTMLSelectElement) for (const { index } of field.selectedOptions) state.push(index);
  else if (field === focused()) state.push(field.selectionStart, field.selectionEnd);
  if (field instanceof HTMLInputElement)
    state.push(field.checked, field.indeterminate, ...[...(field.files ?? [])].map(({ name }) => name));
  if (!field.validity.valid) state.push(field.validationMessage, field.matches(':user-invalid'));
  return JSON.stringify(state);
});

export function isPassword(field: Element): boolean {
  const masked =
    field instanceof HTMLInputElement &&
    (field.type === 'password' ||
      /-password$/.test(field.autocomplete) ||
      (field.value !== '' && styleOf(field).webkitTextSecurity !== 'none'));
  if (masked) passwords.add(field);
  return passwords.has(field) || standIns.has(field);
}

function describeCustomField(node: TreeElement, element: HTMLElement, text: string): void {
  const placeholder = element.getAttribute('aria-placeholder') ?? element.getAttribute('data-placeholder');
  const aria = ariaName(element);
  // What stands beside a code editor's text is its line numbers.
  const caption = captionOf(element, false).replace(node.role === 'textbox' ? /^[\d\s]+$/ : /^$/, '');
  // Some list widgets are labelled by their own current value, which names nothing.
  const given = (aria !== text && aria) || placeholder || tooltipOf(element) || caption;
  const isList = node.role === 'combobox';
  const isDeclared = !/^(none|presentation)?$/.test(element.getAttribute('role') ?? '');
  const shown = isList ? text : element.isContentEditable && overlaidText(element);
  node.name = given || aria || shown || (isDeclared ? plainWords(element) : UNNAMED_EDITOR);
  if (node.name !== aria || !isDeclared)
    node.selector = isList && text && node.name === text ? '[role=combobox]' : selectorOf(element);
  const value = element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow') ?? text;
  if (value && !(isList && value === node.name)) node.value = standIns.get(element) ?? value;
  const [min, max] = [element.getAttribute('aria-valuemin'), element.getAttribute('aria-valuemax')];
  if (min && max) node.hint = `${Number(min)} to ${Number(max)}`;
}

const ARIA_STATES = new Map<string, Record<string, string>>([
  ['aria-checked', { true: 'checked', mixed: 'mixed' }],
  ['aria-pressed', { true: 'pressed' }],
  ['aria-selected', { true: 'selected' }],
  ['aria-expanded', { true: 'expanded', false: 'collapsed' }],
  ['aria-current', { true: 'current', page: 'current', step: 'current', date: 'current' }],
  ['aria-required', { true: 'required' }],
  ['aria-readonly', { true: 'readonly' }],
  ['aria-invalid', { true: 'invalid' }],
  ['draggable', { true: 'draggable' }],
]);

function addAriaStates(element: Element, states: string[]): void {
  for (const attribute of element.getAttributeNames()) {
    const state = ARIA_STATES.get(attribute)?.[element.getAttribute(attribute) ?? ''];
    if (state) states.push(state);
  }
  if (isDisabled(element)) states.push('disabled');
}

const problemOf = fact((element: Element): string => {
  const notes = [...referenced(element, 'aria-errormessage'), ...referenced(element, 'aria-describedby')];
  const message = squash(notes.filter(isDrawn).map(spokenText).join(' '));
  // The browser's own message can quote the value.
  return message || (isNativeField(element) && !isPassword(element) ? element.validationMessage : '');
});
