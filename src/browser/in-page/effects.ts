// What pressing an element would set off, as far as its markup tells.
import { squash } from '../../core/text.ts';
import { fieldOf } from './fields.ts';
import { focused, lineage } from './flat-tree.ts';
import { ariaName } from './names.ts';
import { elementOf, keyOf } from './registry.ts';
import { standIns } from './secret-masks.ts';

export interface FormEffects {
  /** Where it is sent. */
  action: string;
  /** The wording of the button that Enter would press. */
  wording: string;
  asksForCard: boolean;
}

/** None of this is redacted: it is for judging and comparing, never for showing. */
export interface Effects {
  /** It takes text, so its wording is a label and promises nothing. */
  takesText: boolean;
  /** It is a frame, whose inside cannot be seen from here. */
  frame: boolean;
  holdsSecret: boolean;
  /** A click on it sends its form. */
  submits: boolean;
  /** The wording of the button or link that it is, or lies in. */
  wording: string;
  href?: string;
  form?: FormEffects;
}

const PRESSABLE = 'a[href],area[href],button,input,label,summary,[role=button],[role=link],[role=menuitem]';
const SUBMITTER = 'button:not([type=button i],[type=reset i]),input[type=submit i],input[type=image i]';

export function effectsOf(key: number): Effects {
  const element = elementOf(key);
  const chain = [...lineage(element)];
  const closest = chain.find((at) => at.matches(PRESSABLE));
  const control = (closest instanceof HTMLLabelElement && closest.control) || closest;
  const field = fieldOf(key);
  const takesText = field?.kind === 'text' || field?.kind === 'editor';
  const member = control ?? (field && elementOf(field.key));
  const form = (member as HTMLInputElement | undefined)?.form ?? chain.find((at) => at instanceof HTMLFormElement);
  const submitter = form && control?.matches(SUBMITTER) ? control : undefined;
  return {
    takesText,
    frame: element.matches('iframe,frame,object,embed'),
    holdsSecret: takesText && standIns.has(elementOf(field.key)),
    submits: submitter !== undefined,
    wording: control ? wordingOf(control) : '',
    href: chain.find((at): at is HTMLAnchorElement => at.matches('a[href],area[href]'))?.href?.toString(),
    form: form && describeForm(form, submitter),
  };
}

/** The element of this document that keys would go to. */
export function focusedKey(): number | undefined {
  const element = focused();
  return element && element !== document.body ? keyOf(element) : undefined;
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

function describeForm(form: HTMLFormElement, submitter: HTMLElement | undefined): FormEffects {
  const fields = fieldsOf(form);
  const button = (submitter ?? fields.find((field) => field.matches(SUBMITTER))) as HTMLButtonElement | undefined;
  return {
    action: button?.hasAttribute('formaction') ? button.formAction : own(form, 'action'),
    wording: button ? wordingOf(button) : '',
    asksForCard: fields.some((field) =>
      /cc-(number|csc)|card.?number|cv[cv]/i.test(`${field.autocomplete} ${field.name}`),
    ),
  };
}

/** What a person who approves an action on an element takes to be settled. */
export interface FormState {
  /** Where it is sent, and how. */
  destination: string;
  text: string;
  fields: Array<{ name: string; type: string; value: string }>;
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
    fields: fields.map((field) => ({ name: field.name, type: field.type, value: contentOf(field) })),
  };
}

function closest(element: Element, selector: string): Element | undefined {
  const root = element.getRootNode();
  return element.closest(selector) ?? (root instanceof ShadowRoot ? closest(root.host, selector) : undefined);
}

function fieldsIn(root: ParentNode): HTMLInputElement[] {
  return [...root.querySelectorAll('*')].flatMap((element) => {
    if (element.shadowRoot) return fieldsIn(element.shadowRoot);
    return /^(input|select|textarea)$/.test(element.localName) ? [element as HTMLInputElement] : [];
  });
}

function contentOf(field: HTMLInputElement | HTMLSelectElement): string {
  if (field instanceof HTMLSelectElement) return [...field.selectedOptions].map(({ value }) => value).join('\n');
  if (field.type === 'password') return field.value && 'filled';
  if (field.type === 'file') return [...(field.files ?? [])].map(({ name, size }) => `${name} ${size}`).join('\n');
  return /^(checkbox|radio)$/.test(field.type) && !field.checked ? '' : field.value;
}
