// What is wanted lies behind a tab, a section, a menu or a folder.
import { click } from '../../moves.ts';
import type { Oracle } from '../../task.ts';

export const revealing: Record<string, Oracle> = {
  *'click-collapsible click-collapsible-nodelay'(view) {
    yield click(view.get('*', /^Section/));
    yield click(view.nth('*', -1, 'Submit'));
  },
};
