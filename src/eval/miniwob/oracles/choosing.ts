// Lists, tick boxes and radio buttons.
import { check, push, select } from '../../moves.ts';
import type { Oracle } from '../../task.ts';

export const choosing: Record<string, Oracle> = {
  *'choose-list'(view) {
    yield [select(view.get('combobox'), view.asked(/^Select (.*) from the list/)[0]), push(view)];
  },
  *'click-option click-checkboxes click-checkboxes-large click-checkboxes-transfer'(view) {
    const [listed] = view.asked(/^Select (.*) and click/);
    const names = listed === 'nothing' ? [] : listed.split(', ');
    yield [...names.map((name) => check(view.get('checkbox|radio', name))), push(view)];
  },
};
