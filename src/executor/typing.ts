// The ways of getting a value into a field, and of telling whether it stayed there.

import type { Field } from '../browser/in-page/fields.ts';
import { listensForKeys } from '../browser/listeners.ts';
import { ignore } from '../core/deadline.ts';
import { TabwrightError } from '../core/errors.ts';
import { quote, squash } from '../core/text.ts';
import { nameElement } from '../perception/element-identity.ts';
import { HumanInput } from './human-input.ts';
import type { Operation } from './operation.ts';
import { clickOn } from './pointer.ts';
import { SHORT_TIMER_MS } from './settler.ts';
import { protectSecrets, spanOf } from './text-parts.ts';
import { holdsText } from './typed-value.ts';

/** Longer text is entered in one piece even where the page listens for keys, but for its last character. */
const LONGEST_KEYED = 200;
const LONGEST_RETYPED = 1_000;
/** Keys that have been sent cannot be called back, so a burst is no more than the page takes in this long. */
const BURST_MS = 50;
const FIRST_BURST = 2;
const LONGEST_BURST = 16;
const MOST_FRAMES_A_KEY = 8;

const FORMATS: Record<string, string> = {
  date: '2030-01-31',
  time: '18:45',
  'datetime-local': '2030-01-31T18:45',
  month: '2030-01',
  week: '2030-W05',
  color: '#ff8800',
  range: 'a number within its range and on its steps',
};

/** One of several boxes that pass the focus along. */
function isLinked(field: Field, text: string): boolean {
  return field.linked && text.length > Math.max(1, field.maxLength);
}

/** What the field holds once the page has reacted; nothing if it has gone. Text that was lost is typed once more. */
export async function readBack(operation: Operation, field: Field, text: string): Promise<string | undefined> {
  const linked = isLinked(field, text);
  const read = async (): Promise<string | undefined> => {
    const shown = await operation.settleAndRead(() =>
      operation.target.frame.call(linked ? 'linkedValue' : 'valueIn', field.key).catch(ignore),
    );
    const isInDoubt = shown !== undefined && (!field.drawn || (field.kind === 'editor' && !holdsText(shown, text)));
    const whole = isInDoubt && field.multiline ? await wholeText(operation, field).catch(ignore) : undefined;
    // An empty editor still draws the number of its first line.
    return whole || (whole === '' && !text && /^[1\s\u200b]*$/.test(shown ?? '') ? '' : shown);
  };
  const value = await read();
  const activity = operation.settler?.activity;
  const isText = field.drawn && (field.kind === 'text' || field.kind === 'editor');
  const tooLong = text.length > (field.maxLength > 0 ? field.maxLength : LONGEST_RETYPED);
  if (!isText || linked || tooLong || value === undefined || holdsText(value, text)) return value;
  if (activity?.submitted || activity?.navigated || (!value && !field.multiline && /[,;\s]$/.test(text))) return value;
  // Some fields drop text that arrives in one piece or too fast. Nothing has been sent, so going slowly is safe.
  await selectContent(operation, field, text);
  await typeKeys(operation, field, charactersOf(field, text), true);
  return read();
}

/** A code editor draws only the lines in view, and its own numbers and hints among them. Empty if it does not tell. */
async function wholeText(operation: Operation, field: Field): Promise<string> {
  await selectAll(operation, field);
  const text = await operation.target.frame.call('copyFrom', field.key);
  await operation.input.press('ArrowRight');
  await operation.settle();
  return text.replaceAll('\r\n', '\n');
}

/** Puts `text` in the place of `part`. Returns what the field should hold then, and what it does. */
export async function replacePart(
  operation: Operation,
  field: Field,
  part: string,
  text: string,
): Promise<{ wanted: string; value: string | undefined }> {
  const { target, input } = operation;
  const { frame, element } = target;
  const isCode = !field.drawn || element.states?.includes('partial');
  const whole = isCode ? await wholeText(operation, field) : await frame.call('selectableText', field.key);
  await protectSecrets(operation, whole, field);
  const [start, end] = spanOf(operation, whole, part);
  if (field.kind === 'text' && field.drawn && whole.includes(part)) operation.details.plainField = true;
  const wanted = whole.slice(0, start) + charactersOf(field, text).join('') + whole.slice(end);
  // Code is plain text, so nothing is lost by entering all of it again. Formatted text must be edited in place.
  if (isCode || !(await frame.call('selectRange', field.key, start, end))) {
    await enterText(operation, field, wanted);
    return { wanted, value: await readBack(operation, field, wanted) };
  }
  // An editor that keeps its own selection hears of the browser's a moment later.
  await operation.settle();
  await operation.beforeText?.();
  await (text ? input.insert(charactersOf(field, text).join('')) : input.press('Backspace'));
  await operation.settle();
  const value = await frame.call('selectableText', field.key).catch(ignore);
  return { wanted, value: squash(value ?? '') === squash(wanted) ? wanted : value };
}

/** Adds text to a terminal's line. What its program makes of that cannot be known from here. */
export async function typeInTerminal(operation: Operation, field: Field, text: string): Promise<void> {
  if (!text || /[\r\n]/.test(text))
    throw new TabwrightError(
      'invalid',
      `${nameElement(operation.target.element)} is a terminal. Type one line at a time, with submit to run it; press Control+U to clear it.`,
    );
  await takeFocus(operation, field);
  await typeKeys(operation, field, [...text], false);
  operation.details.terminal = true;
  await operation.settle();
}

function charactersOf(field: Field, text: string): string[] {
  return [...text.replace(/\r?\n/g, field.multiline ? '\n' : ' ')];
}

/** Replaces what a text field or an editor holds. */
export async function enterText(operation: Operation, field: Field, text: string): Promise<void> {
  const { input, target } = operation;
  const characters = charactersOf(field, text);
  const linked = isLinked(field, text);
  // Boxes that pass the focus along cannot take a slip back.
  input.sensitive ||= field.password || linked;
  const [, listens] = await Promise.all([selectContent(operation, field, text), listensForKeys(target.frame)]);
  // Code editors complete brackets and indent lines as keys arrive, so they get the text whole.
  const isPlain = field.kind === 'text' && field.drawn;
  if (isPlain && !linked && input instanceof HumanInput) {
    return input.type(characters, {
      value: () => target.frame.call('valueIn', field.key).catch(ignore),
      select: () => selectContent(operation, field, text),
      beforeText: operation.beforeText,
    });
  }
  if (isPlain && (linked || (listens && characters.length <= LONGEST_KEYED))) {
    return typeKeys(operation, field, characters, linked);
  }
  // Even of text that comes whole, Monaco indents each line like the one before. Only a paste is left as it is.
  if (!field.drawn && characters.includes('\n')) {
    await operation.beforeText?.();
    if (await target.frame.call('paste', field.key, characters.join(''))) return;
  }
  // A last key brings up a field's suggestions, which in a code editor would only be in the way.
  const last = listens && field.drawn && /\w$/.test(text) ? characters.splice(-1) : [];
  await operation.beforeText?.();
  if (characters.length) await input.insert(characters.join(''));
  await typeKeys(operation, field, last, false);
}

/** Keys go out in bursts, which the browser delivers in order; `slowly` lets the page finish with each first. */
async function typeKeys(operation: Operation, field: Field, characters: string[], slowly: boolean): Promise<void> {
  const { input } = operation;
  const strike = (key: string): Promise<void> =>
    key === '\n' && field.kind === 'editor' ? input.press('Shift+Enter') : input.character(key);
  // Where each key must be cleared first, as a secret's are, they go one at a time.
  const longest = slowly || input.alwaysKeyed || operation.beforeText ? 1 : LONGEST_BURST;
  for (let left = [...characters], size = FIRST_BURST; left.length; ) {
    await operation.beforeText?.();
    const burst = left.splice(0, Math.min(size, longest));
    const started = performance.now();
    await Promise.all(burst.map(strike));
    size = Math.ceil((burst.length * BURST_MS) / (performance.now() - started));
    if (slowly) await letPageCatchUp(operation).catch(ignore);
  }
}

/** Masks move the caret, and code boxes the focus, from a short timer, which a busy page runs only after it has drawn. */
async function letPageCatchUp({ target }: Operation): Promise<void> {
  for (let frame = 0; frame < MOST_FRAMES_A_KEY; frame++) {
    const { wait } = await target.frame.timers('tick', 1);
    if (!wait || wait > SHORT_TIMER_MS) return;
  }
}

/** Focuses the field and selects all of it, so that what is typed next replaces it. */
async function selectContent(operation: Operation, field: Field, text: string): Promise<void> {
  const { input, target } = operation;
  const { frame } = target;
  const selected = field.kind === 'text' && field.drawn ? await frame.call('selectText', field.key) : undefined;
  if (!selected) await selectAll(operation, field);
  if (!text && !selected?.empty) await input.press('Backspace');
}

/** Selects all of a field with the keys, which every kind of editor understands. */
export async function selectAll(operation: Operation, field: Field): Promise<void> {
  const [isMac] = await Promise.all([operation.target.frame.call('isMac'), takeFocus(operation, field)]);
  await operation.input.selectAll(isMac);
  // An editor that keeps its own selection hears of the browser's a moment later.
  await operation.settle();
}

async function takeFocus(operation: Operation, field: Field): Promise<void> {
  const { target } = operation;
  if ((await target.frame.call('focusedField'))?.key !== field.key)
    await clickOn(operation, { ...target, key: field.faceKey ?? target.key });
  // A field may have its document's focus while another frame has the keys.
  if (!(await target.frame.call('focus', field.key)))
    throw new TabwrightError('invalid', `${nameElement(target.element)} does not take the focus.`);
}

export async function setPicker({ target, input }: Operation, field: Field, text: string): Promise<void> {
  const value = field.type === 'datetime-local' ? text.trim().replace(' ', 'T') : text.trim();
  if (!(await target.frame.call('setPicker', field.key, value))) {
    throw new TabwrightError(
      'invalid',
      `${nameElement(target.element)} does not take ${quote(text)}; write it as ${FORMATS[field.type]}.`,
    );
  }
  input.landed = true;
}
