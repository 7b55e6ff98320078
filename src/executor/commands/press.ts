import type { ArgsOf } from '../../actions/commands.ts';
import { chordOf, repeatsFreely } from '../../actions/keys.ts';
import { causeOf, TabwrightError } from '../../core/errors.ts';
import { quote } from '../../core/text.ts';
import { nameElement } from '../../perception/element-identity.ts';
import type { Handler, Operation } from '../operation.ts';
import { aimAt, clickOn } from '../pointer.ts';

export const press: Handler<ArgsOf<'press'>> = {
  async run({ key, times = 1 }, operation) {
    const { located, input } = operation;
    await operation.begin({ compare: true });
    if (located) {
      await aimAt(operation, located);
      if (!(await located.frame.call('focus', located.key))) await clickOn(operation, located);
    }
    const chord = chordOf(key);
    let pressed = 0;
    do {
      await operation.pressKey(chord).catch((error) => {
        if (!causeOf(error).startsWith('Unknown key')) throw error;
        input.landed = false;
        throw new TabwrightError(
          'invalid',
          `There is no key ${quote(key)}. Use a name such as Enter, Escape, ArrowDown or Control+A; for text, use type.`,
        );
      });
      // A key that moves or edits is repeated at once, as when it is held down.
      if (!repeatsFreely(chord)) await operation.settle();
    } while (++pressed < times && !hasLeftPage(operation));
    if (repeatsFreely(chord)) await operation.settle();
    operation.details.key = chord;
    if (times > 1) operation.details.times = pressed;
    const count = times > 1 ? ` ${pressed < times ? `${pressed} of ` : ''}${times} times` : '';
    return { message: `Pressed ${chord}${count}${located ? ` on ${nameElement(located.element)}` : ''}.` };
  },
};

/** Further keys would go to something that they were not meant for. */
function hasLeftPage({ tab, settler, newTabs }: Operation): boolean {
  return Boolean(tab.dialog) || tab.closed || settler?.activity.status !== undefined || newTabs.length > 0;
}
