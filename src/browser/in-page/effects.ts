// What pressing an element would set off, as far as its markup tells.
import { squash } from '../../core/text.ts';
import { fieldOf } from './fields.ts';
import { firstWithin, focused, lineage, shadowOf } from './flat-tree.ts';
import { isSearchForm } from './form-values.ts';
import { ariaName } from './names.ts';
import { elementOf, keyOf } from './registry.ts';

export interface FormEffects {
  /** Where it is sent. */
  action: string;
  /** The wording of the button that Enter would press. */
  wording: string;
  /** It has a button to send it, so its fields can wait for that. */
  hasButton: boolean;
  /** It declares itself a search, and only opens an address. */
  searches: boolean;
  asksForCard: boolean;
  /** The names and values of its hidden fields. */
  hidden: string[][];
}

/** None of this is redacted: it is for judging and comparing, never for showing. */
export interface Effects {
  /** The button, link or field that it is, lies in or labels. */
  controlKey?: number;
  /** It takes text, so its wording is a label and promises nothing. */
  takesText: boolean;
  /** It is a frame, whose inside cannot be seen from here. */
  frame: boolean;
  /** A click on it sends its form. */
  submits: boolean;
  /** It is a link to another page, or to a place on this one. */
  leads: boolean;
  /** It is a tab, or opens a menu, a dialog or a section. */
  reveals: boolean;
  /** It is a checkbox, a list, an option or the like. */
  chooses: boolean;
  /** Its markup hands a click to a script, or a click may land on a control or a frame within it. */
  isOpaque: boolean;
  /** The wording of the button or link that it is, or lies in. */
  wording: string;
  href?: string;
  form?: FormEffects;
}

const roles = (names: string): string => names.replace(/\w+/g, '[role=$&]').replaceAll(' ', ',');

const LINK = 'a[href],area[href]';
const CHOICE = `select,option,input:is([type=checkbox],[type=radio],[type=range]),${roles('checkbox radio switch option slider')}`;
const OPENER = `summary,select,[aria-haspopup]:not([aria-haspopup=false]),[aria-expanded],[popovertarget],[commandfor]:not([command^="--"]),${roles('tab combobox')}`;
const PRESSABLE = `${LINK},button,input,label,${CHOICE},${OPENER},${roles('button link menuitem menuitemcheckbox menuitemradio')}`;
const SUBMITTER = 'button:not([type=button i],[type=reset i]),input[type=submit i],input[type=image i]';
/** Attributes by which Rails, Turbo, htmx, Livewire and their like turn a click into a request. */
const REQUEST_ATTRIBUTE = /(^|-)(method|confirm|post|put|patch|delete)$|^(wire:|phx-)click/;

export function effectsOf(key: number): Effects {
  const element = elementOf(key);
  const chain = [...lineage(element)];
  const closest = chain.find((at) => at.matches(PRESSABLE));
  const control = (closest instanceof HTMLLabelElement && closest.control) || closest;
  const field = fieldOf(key);
  const takesText = /^(text|editor|terminal)$/.test(field?.kind ?? '');
  const member = control ?? (field && elementOf(field.key));
  const form = (member as HTMLInputElement | undefined)?.form ?? chain.find((at) => at instanceof HTMLFormElement);
  const submitter = form && control?.matches(SUBMITTER) ? control : undefined;
  const link = chain.find((at): at is HTMLAnchorElement => at.matches(LINK));
  const reveals = control?.matches(OPENER) ?? false;
  const hasInnerControl =
    !member && firstWithin(element, (inner) => inner.matches(`${PRESSABLE},iframe`)) !== undefined;
  const isScriptLink = link?.protocol === 'javascript:' && !reveals;
  return {
    controlKey: member && keyOf(member),
    takesText,
    frame: element.matches('iframe,frame,object,embed'),
    submits: submitter !== undefined,
    leads: link !== undefined && link === control && leadsSomewhere(link),
    reveals,
    chooses: (member?.matches(CHOICE) ?? false) || field?.kind === 'picker',
    isOpaque:
      hasInnerControl ||
      isScriptLink ||
      (control?.getAttributeNames() ?? []).some((name) => REQUEST_ATTRIBUTE.test(name)),
    wording: control ? wordingOf(control) : '',
    href: link?.href?.toString(),
    form: form && describeForm(form, submitter),
  };
}

/** An address such as `#`, a handler written on the link, or its role shows that it is a button in disguise. */
function leadsSomewhere(link: HTMLAnchorElement): boolean {
  const written = link.getAttribute('href')?.trim() ?? '';
  if (!written || link.matches('[onclick],[role=button]')) return false;
  return !written.startsWith('#') || /^#!?\//.test(written) || isAnchor(written.slice(1));
}

/** Whether an address's fragment names a place in this document. */
export function isAnchor(name: string): boolean {
  return name !== '' && (document.getElementById(name) !== null || document.getElementsByName(name).length > 0);
}

/** Whether two controls are written as one kind of thing: in one style, or each with a value to send. */
export function areAlike(key: number, otherKey: number): boolean {
  const pair = [key, otherKey].map(elementOf);
  const [one, other] = pair.map((each) => [each.localName, each.getAttribute('type'), ...each.classList].join(' '));
  return one === other || pair.every((each) => each.matches('button[value]'));
}

/** The element of this document that keys would go to. */
export function focusedKey(): number | undefined {
  const element = focused();
  return element && element !== document.body ? keyOf(element) : undefined;
}

export function elementOrBody(key?: number): Element {
  return key === undefined ? (document.body ?? document.documentElement) : elementOf(key);
}

function wordingOf(control: HTMLElement): string {
  const isButton = control instanceof HTMLInputElement && /^(submit|button|image)$/.test(control.type);
  return squash(`${ariaName(control)} ${isButton ? `${control.value} ${control.alt}` : control.innerText}`);
}

/** A field named "action" or "elements" hides the form's own property. */
function own<Name extends keyof HTMLFormElement & string>(form: HTMLFormElement, name: Name): HTMLFormElement[Name] {
  return Reflect.get(HTMLFormElement.prototype, name, form);
}

function fieldsOf(form: HTMLFormElement): HTMLInputElement[] {
  return [...own(form, 'elements')] as HTMLInputElement[];
}

/** The button that Enter presses. */
export function submitterOf(form: HTMLFormElement): HTMLElement | undefined {
  return fieldsOf(form).find((field) => field.matches(SUBMITTER));
}

function describeForm(form: HTMLFormElement, submitter: HTMLElement | undefined): FormEffects {
  const fields = fieldsOf(form);
  const button = (submitter ?? submitterOf(form)) as HTMLButtonElement | undefined;
  const method = button?.hasAttribute('formmethod') ? button.formMethod : own(form, 'method');
  return {
    action: button?.hasAttribute('formaction') ? button.formAction : own(form, 'action'),
    wording: button ? wordingOf(button) : '',
    hasButton: button !== undefined,
    searches: method === 'get' && isSearchForm(form, fields),
    asksForCard: fields.some(
      ({ autocomplete, name, value, type }) =>
        /cc-(number|csc|exp)|card.?number|cv[cv]/i.test(`${autocomplete} ${name}`) ||
        (type !== 'hidden' && isCardNumber(value ?? '')),
    ),
    hidden: fields.filter(({ type }) => type === 'hidden').map(({ name, value }) => [name, value]),
  };
}

/** By its length and its Luhn check digit, whatever its field is called. */
function isCardNumber(text: string): boolean {
  const digits = text.replace(/[ -]/g, '');
  if (!/^[2-6]\d{12,18}$/.test(digits)) return false;
  const weighed = [...digits].reverse().map((digit, index) => Number(digit) * (index % 2 ? 2 : 1));
  return weighed.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

/** What a person who approves an action on an element takes to be settled. */
export interface FormState {
  /** Where it is sent, and how. */
  destination: string;
  text: string;
  fields: Array<{ name: string; type: string; value: string; disabled?: true }>;
  /** What is sent besides: the button's own value, and those of custom elements. */
  extras: string[][];
}

const FORMS = 'form,[role=form],dialog,[role=dialog],[role=alertdialog]';

export function readForm(key?: number): FormState {
  const element = key === undefined ? (focused() ?? document.body) : elementOf(key);
  const form = (element as HTMLInputElement).form ?? closest(element, FORMS);
  const around = form ?? closest(element, 'tr,li,section,article,main') ?? document.body;
  // A field named "action" or "elements" shadows the form's own property.
  const attribute = (name: string): string =>
    element.getAttribute(`form${name}`) ?? (form && Element.prototype.getAttribute.call(form, name)) ?? '';
  const fields = fieldsIn(document).filter((field) => !form || field.form === form || closest(field, FORMS) === form);
  return {
    destination: `${attribute('method')} ${attribute('action')} ${element.getAttribute('href') ?? ''}`,
    text: (around as HTMLElement).innerText ?? '',
    fields: fields.map((field) => ({
      name: field.name,
      type: field.type,
      value: contentOf(field),
      ...(field.matches(':disabled') && { disabled: true }),
    })),
    extras: form instanceof HTMLFormElement ? extrasOf(form, element) : [],
  };
}

function extrasOf(form: HTMLFormElement, element: Element): string[][] {
  const members = fieldsOf(form);
  const button = closest(element, SUBMITTER) ?? members.find((member) => member.matches(SUBMITTER));
  const custom = members
    .filter(({ localName }) => localName.includes('-'))
    .map((each) => each.getAttribute('name') ?? '');
  // Only this can read a custom element's value, but the page hears of it, so it is not done without need.
  const data = custom.length ? new FormData(form) : undefined;
  return [
    ['name', 'value'].map((attribute) => button?.getAttribute(attribute) ?? ''),
    ...custom.map((name) => [name, ...(data?.getAll(name) ?? []).map(String)]),
  ];
}

function closest(element: Element, selector: string): Element | undefined {
  const root = element.getRootNode();
  return element.closest(selector) ?? (root instanceof ShadowRoot ? closest(root.host, selector) : undefined);
}

function fieldsIn(root: ParentNode): HTMLInputElement[] {
  return [...root.querySelectorAll('*')].flatMap((element) => {
    const shadow = shadowOf(element);
    if (shadow) return fieldsIn(shadow);
    return /^(input|select|textarea)$/.test(element.localName) ? [element as HTMLInputElement] : [];
  });
}

function contentOf(field: HTMLInputElement | HTMLSelectElement): string {
  if (field instanceof HTMLSelectElement) return [...field.selectedOptions].map(({ value }) => value).join('\n');
  if (field.type === 'file') return [...(field.files ?? [])].map(({ name, size }) => `${name} ${size}`).join('\n');
  return /^(checkbox|radio)$/.test(field.type) && !field.checked ? '' : field.value;
}
