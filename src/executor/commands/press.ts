import type { ArgsOf } from '../../actions/commands.ts';
import { chordOf } from '../../actions/keys.ts';
import { causeOf, TabwrightError } from '../../core/errors.ts';
import { quote } from '../../core/text.ts';
import { nameElement } from '../../perception/element-identity.ts';
import type { Handler } from '../operation.ts';
import { aimAt, clickOn } from '../pointer.ts';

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
