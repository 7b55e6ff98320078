// Clicks on what is already in view.
import { click, clickButton, hasState } from '../../oracle-actions.ts';
import { notShown } from '../../oracle-view.ts';
import type { Oracle } from '../../task.ts';
import { bestFare } from './fares.ts';
import { position, quoted } from './goal.ts';

export const clicking: Record<string, Oracle> = {
  *'click-button unicode-test'(view) {
    yield clickButton(view, quoted(view));
  },
  *'click-test'(view) {
    yield click(view.get('button'));
  },
  *'click-test-2 click-test-transfer'(view) {
    yield clickButton(view, view.asked(/button (\w+)/)[0]);
  },
  *'click-button-sequence'(view) {
    yield [clickButton(view, 'ONE'), clickButton(view, 'TWO')];
  },
  *'click-link'(view) {
    yield click(view.get('clickable', quoted(view)));
  },
  *'click-dialog click-dialog-2'(view) {
    yield clickButton(view, quoted(view) === 'x' ? 'Close' : quoted(view));
  },
  *'click-tab'(view) {
    yield click(view.get('tab|link', view.asked(/(Tab #\d)/)[0]));
  },
  *'click-widget'(view) {
    const kind = quoted(view);
    const fitting = kind.startsWith('text')
      ? view.all('textbox').find((field) => hasState('multiline', field) === (kind === 'textarea'))
      : view.find(kind);
    yield click(fitting ?? notShown(kind));
  },
  *'focus-text'(view) {
    yield click(view.get('textbox'));
  },
  *'focus-text-2'(view) {
    yield click(view.nth('textbox', position(view, 'input')));
  },
  *'buy-ticket'(view) {
    yield bestFare(view);
  },
};
