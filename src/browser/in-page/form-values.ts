// What a document's fields hold, so that a request that carries it can be told from one that only reads.
import { focused, lineage } from './flat-tree.ts';
import { findElement, passwords } from './registry.ts';

/** None of this is redacted: it is for comparing, never for showing. */
export interface FormValues {
  /** The name and value of each field that a person can see and that holds something. */
  fields: Array<[name: string, value: string]>;
  /** Where the element's form is sent, if it has one with the method GET. */
  getAction?: string;
  /** The element is a field or the first button of a form that is marked as a search. */
  isSearch: boolean;
  /** The focus is in a field of another form, which may save itself as it is left. */
  leavesField?: boolean;
}

type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

const FIELDS = 'input,select,textarea';
const EDITORS = '[contenteditable]:not([contenteditable=false i])';
const SUBMITTER = 'button:not([type=button i],[type=reset i]),input[type=submit i],input[type=image i]';
const BUTTON = 'button,input:is([type=submit i],[type=image i],[type=button i],[type=reset i])';
const NO_VALUE = /^(hidden|password|file|button|submit|image|reset)$/;
const MOST_FIELDS = 500;

/** Around the element with this key, or else the one that has the focus. */
export function formValues(key?: number): FormValues {
  const element = (key === undefined ? focused() : findElement(key)) ?? document.documentElement;
  const control = [...lineage(element)].find((at) => at.matches(`${FIELDS},button`));
  const form = (control as Field | undefined)?.form;
  const members = form ? [...Reflect.get(HTMLFormElement.prototype, 'elements', form)] : [];
  const fields = [...new Set([...members, ...document.querySelectorAll(FIELDS)])].filter(holdsValue);
  const editors = [...document.querySelectorAll(EDITORS)].map(({ textContent }) => ({
    name: '',
    value: textContent ?? '',
  }));
  const filled = [...fields, ...editors.filter(({ value }) => value.trim())];
  const values: FormValues = {
    fields: filled.slice(0, MOST_FIELDS).map(({ name, value }) => [name, value.trim()]),
    isSearch: false,
  };
  if (!form || !control) return values;

  // A field named "method" or "action" hides the form's own property.
  const own = (name: 'method' | 'action'): string =>
    control.getAttribute(`form${name}`) ?? Reflect.get(HTMLFormElement.prototype, name, form);
  const mainButton = members.find((each) => each.matches(SUBMITTER)) ?? members.find((each) => each.matches(BUTTON));
  const isOtherButton = control.matches(BUTTON) && control !== mainButton;
  const active = focused();
  return {
    ...values,
    ...(own('method').toLowerCase() === 'get' && { getAction: own('action') }),
    isSearch: !isOtherButton && isSearchForm(form, members),
    leavesField: active !== null && (isField(active) || active.isContentEditable) && !members.includes(active),
  };
}

function isField(element: Element): element is Field {
  return element.matches(FIELDS);
}

function holdsValue(element: Element): element is Field {
  if (!isField(element) || NO_VALUE.test(element.type) || passwords.has(element)) return false;
  return element.value.trim() !== '' && !element.matches(':is([type=checkbox i],[type=radio i]):not(:checked)');
}

/** Some sites put a whole page in one form, so a search box makes a search only of a form with nothing else to fill. */
export function isSearchForm(form: HTMLFormElement, members: Element[]): boolean {
  const fields = members.filter((each) => isField(each) && each.type !== 'hidden' && !each.matches(BUTTON));
  if (!fields.length) return false;
  if (fields.every((field) => field.matches('[type=search i],[role=searchbox]'))) return true;
  const landmark = Element.prototype.closest.call(form, 'search,[role=search]');
  // The results may be in the landmark too, with forms of their own.
  return landmark !== null && (landmark === form || landmark.querySelector('form') === form);
}
