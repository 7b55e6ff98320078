import { fact } from './facts.ts';

const words = (list: string): Set<string> => new Set(list.split(' '));

export const CONTROL_ROLES = words(
  'button link checkbox radio switch textbox searchbox combobox spinbutton slider option tab treeitem menuitem ' +
    'menuitemcheckbox menuitemradio canvas video audio',
);

/** Controls whose content is their value rather than their name. */
export const FIELD_ROLES = words('textbox searchbox combobox spinbutton slider');

/** Groups that are worth a line even without a name. */
export const LANDMARK_ROLES = words('dialog alertdialog alert menu listbox tablist tree table grid navigation');

export const GROUP_ROLES = words(
  'region group radiogroup form search toolbar tabpanel menubar treegrid list complementary status log',
);

const TAG_ROLES = new Map(
  Object.entries({
    button: 'button',
    summary: 'button',
    textarea: 'textbox',
    canvas: 'canvas',
    video: 'video',
    audio: 'audio',
    dialog: 'dialog',
    nav: 'navigation',
    table: 'table',
    form: 'form',
    fieldset: 'group',
    section: 'region',
    aside: 'complementary',
    ul: 'list',
    ol: 'list',
    tr: 'row',
    li: 'listitem',
    td: 'cell',
    th: 'cell',
    img: 'img',
    progress: 'progressbar',
    meter: 'progressbar',
    ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, 'heading'])),
  }),
);

const INPUT_ROLES = new Map(
  Object.entries({
    button: 'button',
    submit: 'button',
    reset: 'button',
    image: 'button',
    file: 'button',
    checkbox: 'checkbox',
    radio: 'radio',
    range: 'slider',
    number: 'spinbutton',
    search: 'searchbox',
  }),
);

const CELL_ROLES = words('gridcell columnheader rowheader');

export function roleOf(element: Element, tag = element.localName): string {
  const native = nativeRole(element, tag);
  const explicit = element.getAttribute('role')?.trim().split(' ')[0];
  if (!explicit) return native;
  // Some lists show their choice in a make-believe text box, which is only a part of them.
  if (explicit === 'textbox' && !native && element.matches('[role=combobox] > [aria-readonly=true]')) return '';
  if (CELL_ROLES.has(explicit) && !CONTROL_ROLES.has(native)) return 'cell';
  // A role cannot take away what a native control does.
  return CONTROL_ROLES.has(native) && !CONTROL_ROLES.has(explicit) ? native : explicit;
}

function nativeRole(element: Element, tag: string): string {
  if (tag === 'a') return element.hasAttribute('href') ? 'link' : '';
  if (tag === 'area') return 'link';
  if (tag === 'body' && document.designMode === 'on') return 'textbox';
  if (tag === 'select') return 'combobox';
  if (tag === 'input' && element instanceof HTMLInputElement)
    return INPUT_ROLES.get(element.type) ?? (element.hasAttribute('list') ? 'combobox' : 'textbox');
  // Beside an EditContext, a text area only stands in for it while an input method is off.
  if (tag === 'textarea' && followsEditContext(element)) return '';
  return TAG_ROLES.get(tag) ?? (isEditor(element) ? 'textbox' : '');
}

const followsEditContext = fact(({ previousElementSibling: other }: Element) => Boolean(other && editContextOf(other)));

/** The outermost element of an editable area. */
export function isEditor(element: Element): boolean {
  return (
    element.hasAttribute('contenteditable') &&
    element instanceof HTMLElement &&
    element.isContentEditable &&
    !element.parentElement?.isContentEditable
  );
}

export function editContextOf(element: Element): { text: string } | undefined {
  return Reflect.get(element, 'editContext') ?? undefined;
}

export type NativeField = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

export function isNativeField(element: Element): element is NativeField {
  return (
    element instanceof HTMLInputElement ||
    element instanceof HTMLTextAreaElement ||
    element instanceof HTMLSelectElement
  );
}

export const isDisabled = fact(
  (element: Element): boolean => element.matches(':disabled') || element.getAttribute('aria-disabled') === 'true',
);
