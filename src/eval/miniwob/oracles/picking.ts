// Widgets that take several steps to set: calendars, suggestions, sliders and spinners.
import type { PageElement } from '../../../core/observation.ts';
import { check, click, clickButton, press, times, type } from '../../oracle-actions.ts';
import type { View } from '../../oracle-view.ts';
import type { Moves, Oracle } from '../../task.ts';
import { bestFare } from './fares.ts';
import { position } from './goal.ts';

function* pickDate(view: View, field: PageElement): Moves {
  const [month, day, year] = view.asked(/(\d+)\/(\d+)\/(\d+)/);
  const monthsAhead = (): number => {
    const [name, shownYear] = view.read(/([A-Z][a-z]+)\s(\d{4})/);
    const shown = new Date(`${name} 1, ${shownYear}`);
    return (Number(year) - shown.getFullYear()) * 12 + Number(month) - 1 - shown.getMonth();
  };
  yield click(field);
  while (monthsAhead()) yield clickButton(view, monthsAhead() > 0 ? 'Next' : 'Prev');
  yield click(view.get('link', String(Number(day))));
}

function* pickSuggestion(view: View, field: PageElement, typed: string, fits: (name: string) => boolean): Moves {
  yield type(field, typed);
  yield click(view.all('*').find((each) => each.id !== field.id && fits(each.name)) ?? view.get('option'));
}

/** Sets the slider at `index`, whose value is the number that follows it. */
function* slide(view: View, index: number, wanted: number): Moves {
  const slider = (): PageElement => view.nth('clickable', index);
  const gap = (): number => wanted - Number(view.read(new RegExp(`\\[${slider().id} .*?\\][ |]+(-?\\d+)`))[0]);
  while (gap()) {
    const key = gap() > 0 ? 'ArrowRight' : 'ArrowLeft';
    // The first key gives it the focus, and changes the figure that its id was given beside.
    yield [press(key, slider()), ...times(Math.abs(gap()) - 1, press(key))];
  }
}

export const picking: Record<string, Oracle> = {
  *'choose-date choose-date-easy choose-date-medium choose-date-nodelay'(view) {
    yield* pickDate(view, view.get('textbox'));
    yield clickButton(view);
  },
  *'use-autocomplete use-autocomplete-nodelay'(view) {
    const [start, end = ''] = view.asked(/starts with "(.*?)"(?: and ends with "(.*)")?/);
    yield* pickSuggestion(view, view.get('textbox'), start, (name) => name.startsWith(start) && name.endsWith(end));
    yield clickButton(view);
  },
  *'book-flight book-flight-nodelay'(view) {
    const [from, to] = view.asked(/from: (.*) to: (.*) on /);
    for (const [label, place] of Object.entries({ 'From:': from, 'To:': to })) {
      const fits = (name: string): boolean => name.includes(/^[A-Z]{3}$/.test(place) ? `(${place})` : place);
      yield* pickSuggestion(view, view.get('textbox', label), place, fits);
    }
    yield* pickDate(view, view.get('textbox', /Date/));
    yield clickButton(view, 'Search');
    yield bestFare(view);
  },
  *'use-slider'(view) {
    yield* slide(view, 0, Number(view.asked(/(-?\d+)/)[0]));
    yield clickButton(view);
  },
  *'use-slider-2'(view) {
    for (const [index, value] of view
      .asked(/\[(.*)\]/)[0]
      .split(',')
      .entries())
      yield* slide(view, index, Number(value));
    yield clickButton(view);
  },
  *'form-sequence'(view) {
    yield* slide(view, 0, Number(view.asked(/(-?\d+)/)[0]));
    yield [check(view.nth('checkbox', position(view, 'checkbox'))), clickButton(view)];
  },
  *'use-spinner'(view) {
    const wanted = Number(view.asked(/(-?\d+)/)[0]);
    yield [...times(Math.abs(wanted), click(view.nth('button', wanted > 0 ? 0 : 1))), clickButton(view)];
  },
};
