// Lists to reorder. Their items are plain text, so they are addressed by their words.
import type { AnyAction } from '../../../core/action.ts';
import { clickButton, drag } from '../../oracle-actions.ts';
import { notShown, type View } from '../../oracle-view.ts';
import type { Oracle } from '../../task.ts';
import { position } from './goal.ts';

function items(view: View): string[] {
  return [...view.text.matchAll(/^- (.+)/gm)].map(([, item = '']) => item);
}

function move(view: View, item: string, to: (from: number) => number): AnyAction {
  const list = items(view);
  return { command: 'drag', target: item, to: list.at(to(list.indexOf(item))) ?? notShown('such place') };
}

export const dragging: Record<string, Oracle> = {
  *'drag-box'(view) {
    yield [drag(view.get('clickable', 's'), view.get('clickable', 'L')), clickButton(view)];
  },
  *'drag-items'(view) {
    const [item, way] = view.asked(/^Drag (.+?) (?:to the )?(up|down|top|bottom|\d)/);
    yield move(
      view,
      item,
      (from) => ({ up: from - 1, down: from + 1, top: 0, bottom: -1 })[way] ?? position(view, 'position'),
    );
  },
  *'drag-sort-numbers'(view) {
    for (const [place, item] of items(view)
      .sort((a, b) => Number(a) - Number(b))
      .entries()) {
      if (items(view)[place] !== item) yield move(view, item, () => place);
    }
    yield clickButton(view);
  },
};
