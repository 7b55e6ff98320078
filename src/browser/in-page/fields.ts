// Reads and sets fields. Values are assigned only where a keyboard cannot do it: native pickers and lists.
import type { Point } from '../../core/action.ts';
import { fold, squash } from '../../core/text.ts';
import { isPassword } from './controls.ts';
import { firstWithin, focused, holds, lineage } from './flat-tree.ts';
import { elementOf, findElement, keyOf } from './registry.ts';
import { editContextOf, isDisabled, isEditor, isNativeField } from './roles.ts';
import { isDrawn } from './visibility.ts';

export interface Field {
  key: number;
  kind: 'text' | 'editor' | 'terminal' | 'picker' | 'list' | 'slider' | 'toggle' | 'file';
  /** The input's `type`, where it has one. */
  type: string;
  /** What it holds now. */
  value: string | undefined;
  multiline: boolean;
  readOnly: boolean;
  password: boolean;
  /** -1 when there is no limit. */
  maxLength: number;
  /** It is a box for a character or a few, with others like it after it. */
  linked: boolean;
  /** False for the field behind a code editor, and for a tick box behind its artwork. */
  drawn: boolean;
  /** Where a code editor or a terminal draws the text of a field that is not drawn. */
  faceKey?: number;
}

const PICKERS = /^(date|time|datetime-local|month|week|color|range)$/;
const TOGGLES = '[aria-checked],[aria-pressed],[role=checkbox],[role=switch],[role=radio]';

function kindOf(element: HTMLElement): Field['kind'] | undefined {
  if (element instanceof HTMLSelectElement) return 'list';
  if (element instanceof HTMLTextAreaElement) return isBehindTerminal(element) ? 'terminal' : 'text';
  if (editContextOf(element)) return 'editor';
  if (element instanceof HTMLInputElement) {
    if (/^(hidden|button|submit|reset|image)$/.test(element.type)) return undefined;
    if (element.type === 'checkbox' || element.type === 'radio') return 'toggle';
    return element.type === 'file' ? 'file' : PICKERS.test(element.type) ? 'picker' : 'text';
  }
  if (isEditor(element) || (element === document.body && element.isContentEditable)) return 'editor';
  if (element.hasAttribute('aria-valuenow')) return 'slider';
  return element.matches(TOGGLES) ? 'toggle' : undefined;
}

/** A code editor draws its own text, and takes its keys through an EditContext or a text area that is tucked away. */
function isBehindEditor(element: HTMLElement): boolean {
  if (editContextOf(element)) return true;
  return (
    element instanceof HTMLTextAreaElement &&
    (!isDrawn(element) || element.clientWidth < 8 || element.parentElement?.offsetHeight === 0)
  );
}

/** The box around such a field in which its text is drawn. */
function faceOf(field: HTMLElement): HTMLElement | undefined {
  const around = [...lineage(field)].slice(0, 4).filter((at) => at !== document.body && isDrawn(at));
  return around.find((at) => at.innerText?.trim() || at.matches('canvas,:has(canvas)')) ?? around.at(-1);
}

/** It takes a line at a time and passes it on, so it holds nothing that could be selected or read back. */
function isBehindTerminal(area: HTMLTextAreaElement): boolean {
  if (!isBehindEditor(area) || area.ariaMultiLine === 'true') return false;
  const face = faceOf(area);
  return area.ariaMultiLine === 'false' || Boolean(face?.querySelector('canvas') && !face.innerText.trim());
}

/** The field of the editor whose text is drawn in this element, if it is one. */
function fieldBehind(element: Element): HTMLElement | undefined {
  if (element.localName !== 'div') return undefined;
  const candidates = (at: Element): HTMLElement[] =>
    [...at.querySelectorAll<HTMLElement>('textarea,[role=textbox]')].filter(
      (each) => each.localName === 'textarea' || editContextOf(each),
    );
  const holder = [...lineage(element)].slice(0, 6).find((at) => candidates(at).length);
  const [field] = holder ? candidates(holder) : [];
  return field?.checkVisibility() && isBehindEditor(field) ? field : undefined;
}

/** Whether this is where such an editor draws its text. */
export function frontsTextArea(element: Element): boolean {
  return fieldBehind(element) !== undefined;
}

function describe(element: HTMLElement | null | undefined): Field | undefined {
  const kind = element && kindOf(element);
  if (!kind) return undefined;
  const input = element as HTMLInputElement;
  const face = isBehindEditor(element) ? faceOf(element) : undefined;
  return {
    key: keyOf(element),
    kind,
    type: input.type ?? '',
    value: valueIn(keyOf(element)),
    multiline: !(element instanceof HTMLInputElement),
    readOnly: input.readOnly === true,
    password: isPassword(element),
    maxLength: input.maxLength ?? -1,
    linked: kind === 'text' && boxesFrom(input).length > 1,
    drawn: kind === 'toggle' ? isDrawn(element) : !isBehindEditor(element),
    faceKey: face && keyOf(face),
  };
}

/** The field that an element is, labels, lies in or wraps. */
export function fieldOf(key: number): Field | undefined {
  const element = elementOf(key);
  const chain = [...lineage(element)];
  const label = chain.find((at) => at instanceof HTMLLabelElement);
  return (
    describe(element) ??
    describe(label?.control) ??
    describe(chain.find(isEditor)) ??
    describe(firstWithin(element, (inner) => kindOf(inner) !== undefined && isDrawn(inner))) ??
    describe(element.role === 'textbox' || getComputedStyle(element).cursor === 'text' ? fieldBehind(element) : null) ??
    describe(element.querySelector<HTMLElement>(':scope > input:is([type=checkbox],[type=radio])'))
  );
}

export function focusedField(): Field | undefined {
  return describe(focused());
}

/** Returns whether the focus went there. */
export function focus(key: number): boolean {
  const element = elementOf(key);
  element.focus({ preventScroll: true });
  const active = focused();
  return active !== null && holds(element, active);
}

/** Focuses a text field with all of its text selected. Returns whether it holds any, or nothing if it refused the focus. */
export function selectText(key: number): { empty: boolean } | undefined {
  if (!focus(key)) return undefined;
  const field = elementOf(key) as HTMLInputElement;
  field.select();
  return { empty: field.value === '' && !field.validity.badInput };
}

/** Offers text as a paste, without touching the clipboard. Returns whether the page took it. */
export function paste(key: number, text: string): boolean {
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  return !elementOf(key).dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
}

/** What a field holds now, or nothing if it has gone. */
export function valueIn(key: number): string | undefined {
  const element = findElement(key);
  if (!element) return undefined;
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => squash(option.label)).join(', ');
  if (isBehindEditor(element)) return faceOf(element)?.innerText ?? '';
  return isNativeField(element) ? element.value : (element.getAttribute('aria-valuenow') ?? element.innerText);
}

/** All that is selected in a code editor, drawn or not. It is asked for a copy, which never reaches the clipboard. */
export function copyFrom(key: number): string {
  const element = elementOf(key);
  const clipboardData = new DataTransfer();
  element.dispatchEvent(new ClipboardEvent('copy', { clipboardData, bubbles: true, cancelable: true }));
  const held = element instanceof HTMLTextAreaElement ? element.value : editContextOf(element)?.text;
  return clipboardData.getData('text/plain') || (held ?? '');
}

/** How a slider's value is laid out on the screen. */
export interface SliderScale {
  /** How far the pointer goes for one unit of the value. */
  perUnit: Point;
  /** Where to take hold of it, from its middle. */
  grip: Point;
}

/** Nothing if it does not say its range. The element is either the thumb or the whole track. */
export function sliderScale(key: number): SliderScale | undefined {
  const slider = elementOf(key);
  const [least, most] = [Number(slider.ariaValueMin ?? 0), Number(slider.ariaValueMax ?? 100)];
  const own = slider.getBoundingClientRect();
  const thickness = Math.min(own.width, own.height);
  const isLong = ({ width, height }: DOMRect): boolean => Math.max(width, height) > 3 * thickness;
  const track = [...lineage(slider)].map((at) => at.getBoundingClientRect()).find(isLong);
  if (!track || !(most > least) || slider.role === 'spinbutton') return undefined;
  const isUpright = slider.ariaOrientation === 'vertical' || track.height > track.width;
  const sign = isUpright || getComputedStyle(slider).direction === 'rtl' ? -1 : 1;
  const perUnit = (sign * (isUpright ? track.height : track.width)) / (most - least);
  // The very end of a track is not on it.
  const grip = isLong(own) ? 0.99 * perUnit * (Number(slider.ariaValueNow) - (least + most) / 2) : 0;
  const along = (length: number): Point => (isUpright ? { x: 0, y: length } : { x: length, y: 0 });
  return { perUnit: along(perUnit), grip: along(grip) };
}

const WIDEST_BOX = 72;

/** A short box and the short boxes that follow it, as a one-time code or a card number is split over. */
function boxesFrom(first: HTMLInputElement): HTMLInputElement[] {
  const isBox = (box: HTMLInputElement): boolean =>
    (box.maxLength > 0 ? box.maxLength <= 4 : box.offsetWidth <= WIDEST_BOX) && isDrawn(box);
  const group = isBox(first)
    ? [...lineage(first)].slice(1, 4).find((at) => at.querySelectorAll('input').length > 1)
    : undefined;
  const boxes = [...(group?.querySelectorAll('input') ?? [])].filter(
    (box) => isBox(box) && box.getBoundingClientRect().top === first.getBoundingClientRect().top,
  );
  return boxes.slice(boxes.indexOf(first));
}

/** The values of linked boxes, run together; only the first's, if the focus never left it. */
export function linkedValue(key: number): string | undefined {
  const first = findElement(key);
  if (!(first instanceof HTMLInputElement)) return undefined;
  const boxes = focused() === first ? [first] : boxesFrom(first);
  return boxes.map((box) => box.value).join('');
}

function announce(element: Element): void {
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

/** Returns false, and leaves the picker as it was, when the browser does not take `value`. */
export function setPicker(key: number, value: string): boolean {
  const input = elementOf(key) as HTMLInputElement;
  const trial = input.cloneNode() as HTMLInputElement;
  trial.value = value;
  const taken =
    input.type === 'range'
      ? Number(trial.value) === Number(value)
      : input.type === 'color'
        ? trial.value === value.toLowerCase()
        : trial.value !== '' || value === '';
  if (!taken) return false;
  input.focus({ preventScroll: true });
  input.value = value;
  announce(input);
  return true;
}

export type Choice =
  { chosen: string[] } | { problem: 'missing' | 'ambiguous' | 'disabled'; value: string; options: string[] };

/** Chooses options of a native list by label, or else by value. */
export function chooseOptions(key: number, values: string[]): Choice {
  const list = elementOf(key) as HTMLSelectElement;
  const options = [...list.options];
  const labels = (some: HTMLOptionElement[]): string[] => some.map((option) => squash(option.label));
  const picked: HTMLOptionElement[] = [];
  for (const value of values) {
    const tests: Array<(option: HTMLOptionElement) => boolean> = [
      (option) => squash(option.label) === squash(value),
      (option) => fold(option.label) === fold(value),
      (option) => option.value === value,
    ];
    const matches = tests.map((test) => options.filter(test)).find((some) => some.length) ?? [];
    const [match] = matches;
    if (!match) return { problem: 'missing', value, options: labels(options) };
    if (matches.some((other) => other.value !== match.value))
      return { problem: 'ambiguous', value, options: matches.map((option) => option.value) };
    if (isDisabled(match) || isDisabled(list)) return { problem: 'disabled', value, options: [] };
    picked.push(match);
  }
  list.focus({ preventScroll: true });
  for (const option of options) if (list.multiple || picked.includes(option)) option.selected = picked.includes(option);
  announce(list);
  return { chosen: labels(picked) };
}

/** Whether a tick box, switch or toggle button is on; nothing if it has gone or does not say. */
export function isChecked(key: number): boolean | undefined {
  const element = findElement(key);
  if (element instanceof HTMLInputElement) return element.checked;
  return element && (element.getAttribute('aria-checked') ?? element.getAttribute('aria-pressed')) === 'true';
}

/** Whether the element would accept a file that is dragged over it. */
export function takesDrops(key: number): boolean {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([], 'file'));
  return !elementOf(key).dispatchEvent(
    new DragEvent('dragover', { bubbles: true, cancelable: true, composed: true, dataTransfer }),
  );
}

export function isMac(): boolean {
  // Under a browser profile, this world sees the real platform but the profile's user agent.
  return navigator.platform.startsWith('Mac') || navigator.userAgent.includes('Macintosh');
}
