// The answer is on the page, and must be read off it or worked out.
import type { AnyAction } from '../../../core/action.ts';
import { clickButton, scrollToEnd, type } from '../../oracle-actions.ts';
import { notShown, type View } from '../../oracle-view.ts';
import type { Oracle } from '../../task.ts';
import { position } from './goal.ts';

function answer(view: View, text: string | number | undefined): AnyAction[] {
  const blank = view.all('textbox').find(({ value }) => !value) ?? notShown('empty field');
  return [type(blank, String(text ?? notShown('answer'))), clickButton(view)];
}

function cell(view: View, label: string): string {
  return view.read(new RegExp(`- ${label} \\| (.*)`))[0];
}

/** The text that comes before the first control. */
function passage(view: View): string {
  return view.read(/^- ([^[]*) \| \[/)[0];
}

export const reading: Record<string, Oracle> = {
  *'copy-paste'(view) {
    yield answer(view, view.all('textbox').find(({ value }) => value)?.value);
  },
  *'copy-paste-2'(view) {
    yield answer(view, view.nth('textbox', position(view, 'text area')).value);
  },
  *'find-word'(view) {
    const words = passage(view).match(/\w+/g);
    yield answer(view, words?.at(view.goal.includes('last word') ? -1 : position(view, 'word')));
  },
  *'text-transform'(view) {
    yield answer(view, passage(view).replace(/[\s|]/g, ''));
  },
  *'scroll-text'(view) {
    const area = view.get('textbox');
    // A long value is cut short in the observation.
    const isCut = view.shows(/…"/);
    if (isCut) yield { command: 'read', target: area.id };
    const text = isCut ? view.result?.message.match(/= "(.*)"/)?.[1] : area.value;
    yield answer(view, text?.match(/\w+/g)?.at(-1));
  },
  *'scroll-text-2'(view) {
    yield [scrollToEnd(view.get('textbox'), view.goal.includes('bottom') ? 'down' : 'up'), clickButton(view)];
  },
  *'read-table'(view) {
    yield answer(view, cell(view, view.asked(/value of (.*) into/)[0]));
  },
  *'read-table-2'(view) {
    yield [...view.all('textbox').map((field) => type(field, cell(view, field.name))), clickButton(view)];
  },
  *'simple-arithmetic'(view) {
    const [left, sign, right] = view.read(/(\d+) ([-+x]) (\d+) =/);
    const [a, b] = [Number(left), Number(right)];
    yield answer(view, { '+': a + b, '-': a - b, x: a * b }[sign]);
  },
  *'visual-addition'(view) {
    const heaps = [...view.text.matchAll(/square(?: x(\d+))?\)/g)];
    yield answer(
      view,
      heaps.reduce((sum, [, count = 1]) => sum + Number(count), 0),
    );
  },
  *'simple-algebra'(view) {
    const [left, sign, right, total] = view.read(/(\w+) ([-+]) (\w+) = (\d+)/);
    const [known, sum] = [Number(left === 'x' ? right : left), Number(total)];
    yield answer(view, sign === '+' ? sum - known : left === 'x' ? sum + known : known - sum);
  },
};
