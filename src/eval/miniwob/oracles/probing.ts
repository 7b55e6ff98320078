// The page answers each try, and the next depends on that answer.
import type { AnyAction } from '../../../core/action.ts';
import { click, clickButton, press, type } from '../../oracle-actions.ts';
import { notShown } from '../../oracle-view.ts';
import type { Oracle } from '../../task.ts';

export const probing: Record<string, Oracle> = {
  *'find-greatest'(view) {
    const cards = view.all('clickable');
    const values: number[] = [];
    for (const card of cards) {
      yield click(card);
      values.push(Number(view.get('clickable', /^\d+$/).name));
    }
    yield click(view.nth('clickable', values.indexOf(Math.max(...values))));
    yield clickButton(view);
  },
  *'generate-number'(view) {
    const [kind, bound] = view.asked(/(odd|even|less|greater)(?: than (\d+))?/);
    const fits = (n: number): boolean | undefined =>
      ({ odd: n % 2 === 1, even: n % 2 === 0, less: n < Number(bound), greater: n > Number(bound) })[kind];
    do yield clickButton(view, 'Generate');
    while (!fits(Number(view.read(/^- (\d+)/)[0])));
    yield clickButton(view);
  },
  *'guess-number'(view) {
    let [least, most] = [0, 9];
    while (least <= most) {
      const guess = Math.floor((least + most) / 2);
      yield [type(view.get('spinbutton'), String(guess)), clickButton(view)];
      if (view.read(/(higher|lower) than/)[0] === 'higher') least = guess + 1;
      else most = guess - 1;
    }
  },
  *terminal(view) {
    const enter = (line: string): AnyAction[] => [...line, 'Enter'].map((key) => press(key));
    const [, extension] = /extension (\.\S+)/.exec(view.goal) ?? [];
    // The page takes the focus by itself, but only after a delay.
    yield [{ command: 'click', target: 'user$' }, ...enter('ls')];
    const files = view
      .read(/\$ ls(?: \(\w+\))?[\s|-]+([^|(\n]+)/)[0]
      .trim()
      .split(' ');
    const file = files.find((name) => (extension ? name.endsWith(extension) : !name.includes('.')));
    yield enter(`rm ${file ?? notShown('such file')}`);
  },
};
