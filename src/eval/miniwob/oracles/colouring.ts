// Colours that the goal names.
import { click, clickButton, type } from '../../oracle-actions.ts';
import { notShown } from '../../oracle-view.ts';
import type { Oracle } from '../../task.ts';

/** The observation has fewer words for colours than CSS has. */
const SHOWN_AS: Record<string, string> = {
  aqua: 'cyan',
  lime: 'green',
  magenta: 'purple',
  olive: 'dark yellow',
  pink: 'light red',
  purple: 'dark purple',
};

/** As CSS defines them. */
const HEX: Record<string, string> = {
  aqua: '00FFFF',
  black: '000000',
  blue: '0000FF',
  gold: 'FFD700',
  gray: '808080',
  green: '008000',
  lime: '00FF00',
  magenta: 'FF00FF',
  maroon: '800000',
  navy: '000080',
  olive: '808000',
  orange: 'FFA500',
  pink: 'FFC0CB',
  purple: '800080',
  red: 'FF0000',
  silver: 'C0C0C0',
  teal: '008080',
  white: 'FFFFFF',
  yellow: 'FFFF00',
};

/** What the observation calls a CSS colour. */
export function shownAs(colour: string): string {
  return SHOWN_AS[colour] ?? colour;
}

export const colouring: Record<string, Oracle> = {
  *'click-color'(view) {
    const [colour] = view.asked(/the (\w+) colored/);
    // A box as white as the page has no colour to be called by. The goal's own swatch, if it has one, comes first.
    yield click(view.nth('clickable', -1, colour === 'white' ? 'color' : `${shownAs(colour)} square`));
  },
  *'click-shades'(view) {
    const colour = new RegExp(view.asked(/shades of (\w+)/)[0]);
    const left = () => view.all('clickable', colour).filter(({ states }) => !states?.includes('selected'));
    while (left().length) yield left().map(click);
    yield clickButton(view);
  },
  *'use-colorwheel'(view) {
    const hex = HEX[view.asked(/^Select (\w+)/)[0]] ?? notShown('known colour');
    yield [type(view.get('textbox'), hex), clickButton(view)];
  },
};
