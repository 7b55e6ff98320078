import type { ArgsOf } from '../../actions/commands.ts';
import { causeOf, TabwrightError } from '../../core/errors.ts';
import { quote } from '../../core/text.ts';
import { nameElement } from '../../perception/element-identity.ts';
import type { Handler } from '../operation.ts';
import { aimAt, clickOn } from '../pointer.ts';

const NAMED =
  'Enter Tab Escape Backspace Delete Insert Space Home End PageUp PageDown ArrowUp ArrowDown ArrowLeft ArrowRight Shift Control Alt Meta';
const KEYS = new Map([
  ...NAMED.split(' ').map((key) => [key.toLowerCase(), key] as const),
  ...['Up', 'Down', 'Left', 'Right'].map((way) => [way.toLowerCase(), `Arrow${way}`] as const),
  ...Object.entries({
    ctrl: 'Control',
    cmd: 'Meta',
    command: 'Meta',
    option: 'Alt',
    esc: 'Escape',
    return: 'Enter',
    del: 'Delete',
  }),
]);

function chordOf(key: string): string {
  const parts = key.split(/\+(?!$)/).map((part) => KEYS.get(part.toLowerCase().replace(/[\s_]/g, '')) ?? part);
  // "Control+A" means the key, not the capital.
  return parts
    .map((part) => (parts.length > 1 && part.length === 1 && !parts.includes('Shift') ? part.toLowerCase() : part))
    .join('+');
}

export const press: Handler<ArgsOf<'press'>> = {
  async run({ key }, operation) {
    const { located, input } = operation;
    await operation.begin({ compare: true });
    if (located) {
      await aimAt(operation, located);
      if (!(await located.frame.call('focus', located.key))) await clickOn(operation, located);
    }
    const chord = chordOf(key);
    await input.press(chord).catch((error) => {
      if (!causeOf(error).startsWith('Unknown key')) throw error;
      input.landed = false;
      throw new TabwrightError(
        'invalid',
        `There is no key ${quote(key)}. Use a name such as Enter, Escape, ArrowDown or Control+A; for text, use type.`,
      );
    });
    await operation.settle();
    operation.details.key = chord;
    return { message: `Pressed ${chord}${located ? ` on ${nameElement(located.element)}` : ''}.` };
  },
};
