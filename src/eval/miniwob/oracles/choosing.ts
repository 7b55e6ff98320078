// Lists, tick boxes and radio buttons.
import type { AnyAction } from '../../../core/action.ts';
import { check, click, clickButton, select, times, type } from '../../oracle-actions.ts';
import type { Oracle } from '../../task.ts';
import { position, quoted } from './goal.ts';

export const choosing: Record<string, Oracle> = {
  *'choose-list'(view) {
    yield [select(view.get('combobox'), view.asked(/^Select (.*) from the list/)[0]), clickButton(view)];
  },
  *'click-scroll-list'(view) {
    yield [select(view.get('combobox'), view.asked(/^Select (.*) from the scroll/)[0].split(', ')), clickButton(view)];
  },
  *'click-option click-checkboxes click-checkboxes-large click-checkboxes-transfer'(view) {
    const [listed] = view.asked(/^Select (.*) and click/);
    const names = listed === 'nothing' ? [] : listed.split(', ');
    yield [...names.map((name) => check(view.get('checkbox|radio', name))), clickButton(view)];
  },
  *'form-sequence-2'(view) {
    yield [
      check(view.nth('radio', position(view, 'radio'))),
      type(view.nth('textbox', position(view, 'textbox')), quoted(view)),
      clickButton(view),
    ];
  },
  *'form-sequence-3'(view) {
    yield select(view.nth('clickable', -1), view.asked(/^Choose (.*) from/)[0]);
    yield clickButton(view, quoted(view));
  },
  *'odd-or-even'(view) {
    const marks = view.all('button', /^(Odd|Even)$/);
    yield [
      ...marks.filter(({ name, row }) => (name === 'Odd') === (Number(row) % 2 !== 0)).map(click),
      clickButton(view),
    ];
  },
  *'order-food'(view) {
    const add = (near: string): AnyAction => click(view.get('clickable', '+', near));
    const [, count, kind] = /^Order (\d+) items that are (.*)/.exec(view.goal) ?? [];
    const order = kind
      ? times(Number(count), add(kind))
      : view
          .asked(/: +(.*)/)[0]
          .split(/, +/)
          .map(add);
    yield [...order, clickButton(view, 'Order!')];
  },
};
