// Lists, tick boxes and radio buttons.
import type { Action } from '../../../core/action.ts';
import { check, click, push, select, times, type } from '../../moves.ts';
import type { Oracle } from '../../task.ts';
import { position, quoted } from './goal.ts';

export const choosing: Record<string, Oracle> = {
  *'choose-list'(view) {
    yield [select(view.get('combobox'), view.asked(/^Select (.*) from the list/)[0]), push(view)];
  },
  *'click-scroll-list'(view) {
    yield [select(view.get('combobox'), view.asked(/^Select (.*) from the scroll/)[0].split(', ')), push(view)];
  },
  *'click-option click-checkboxes click-checkboxes-large click-checkboxes-transfer'(view) {
    const [listed] = view.asked(/^Select (.*) and click/);
    const names = listed === 'nothing' ? [] : listed.split(', ');
    yield [...names.map((name) => check(view.get('checkbox|radio', name))), push(view)];
  },
  *'form-sequence-2'(view) {
    yield [
      check(view.nth('radio', position(view, 'radio'))),
      type(view.nth('textbox', position(view, 'textbox')), quoted(view)),
      push(view),
    ];
  },
  *'form-sequence-3'(view) {
    yield select(view.nth('clickable', -1), view.asked(/^Choose (.*) from/)[0]);
    yield push(view, quoted(view));
  },
  *'odd-or-even'(view) {
    const marks = view.all('button', /^(Odd|Even)$/);
    yield [...marks.filter(({ name, row }) => (name === 'Odd') === (Number(row) % 2 !== 0)).map(click), push(view)];
  },
  *'order-food'(view) {
    const add = (near: string): Action => click(view.get('clickable', '+', near));
    const [, count, kind] = /^Order (\d+) items that are (.*)/.exec(view.goal) ?? [];
    const order = kind
      ? times(Number(count), add(kind))
      : view
          .asked(/: +(.*)/)[0]
          .split(/, +/)
          .map(add);
    yield [...order, push(view, 'Order!')];
  },
};
