// One click does it.
import { click, push } from '../../moves.ts';
import type { Oracle } from '../../task.ts';

export const clicking: Record<string, Oracle> = {
  *'click-button'(view) {
    yield push(view, view.asked(/"(.*)"/)[0]);
  },
  *'click-link'(view) {
    yield click(view.get('clickable', view.asked(/"(.*)"/)[0]));
  },
  *'click-dialog'(view) {
    yield push(view, 'Close');
  },
  *'click-tab'(view) {
    yield click(view.get('tab|link', view.asked(/(Tab #\d)/)[0]));
  },
};
