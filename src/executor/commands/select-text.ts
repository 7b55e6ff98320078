import type { ArgsOf } from '../../actions/commands.ts';
import { TabwrightError } from '../../core/errors.ts';
import { quote, squash } from '../../core/text.ts';
import { nameElement } from '../../perception/element-identity.ts';
import type { Handler, Operation } from '../operation.ts';
import { aimAt } from '../pointer.ts';
import { protectSecrets, type Span, spanOf } from '../text-parts.ts';
import { selectAll } from '../typing.ts';

export const selectText: Handler<ArgsOf<'select_text'>> = {
  async run({ target: given, text }, operation) {
    const { target, session } = operation;
    const { frame, element } = target;
    const name = nameElement(element);
    const found = element.role === 'text' ? undefined : await frame.call('fieldOf', target.key);
    const field = found && /^(text|editor)$/.test(found.kind) ? found : undefined;
    const key = field?.faceKey ?? field?.key ?? target.key;
    await operation.begin({ compare: true });
    await aimAt(operation, { ...target, key }, { evenDisabled: true });
    const whole = await frame.call('selectableText', key);
    await protectSecrets(operation, whole, field);
    if (!whole.trim()) throw new TabwrightError('invalid', `${name} has no text to select.`);

    // Words that are the target stand for themselves, and not for all of their paragraph.
    const words = typeof given === 'string' ? given : 'name' in given ? given.name : '';
    const part = text || (!field && squash(whole).includes(squash(words)) ? words : '');
    const span: Span = part ? spanOf(operation, whole, part) : [0, whole.length];
    if (field && !part) await selectAll(operation, field);
    else if (field?.faceKey) await selectByPointer(operation, key, span);
    else if (await frame.call('selectRange', key, ...span)) await frame.call('releaseOnSelection');
    else throw new TabwrightError('invalid', `The text of ${name} can be selected only as a whole.`);
    await operation.settle();
    const selected = part ? quote(session.redactor.clean(part)) : 'all the text';
    return { message: `Selected ${selected} in ${name}.`, changed: true };
  },
};

/** A code editor keeps a selection of its own, and knows nothing of the browser's. */
async function selectByPointer({ target, input }: Operation, faceKey: number, span: Span): Promise<void> {
  let ends = await target.frame.call('endsOfRange', faceKey, ...span);
  for (let { owner } = target.frame; owner && ends; { owner } = owner.frame)
    ends = await owner.frame.call('fromFrame', owner.key, ends);
  const [start, end] = ends ?? [];
  if (!start || !end) throw new TabwrightError('not_found', 'That text is not all in view; scroll to it first.');
  await input.click(start);
  await input.click(end, { modifiers: ['Shift'] });
}
