// What is wanted lies behind a tab, a section, a menu, a folder or a page.
import { click, clickButton, hasState, hover, type } from '../../oracle-actions.ts';
import { notShown } from '../../oracle-view.ts';
import type { Oracle } from '../../task.ts';
import { position, quoted } from './goal.ts';

const RESULTS_PER_PAGE = 3;
/** What each icon usually stands for. */
const ICONS: Record<string, string> = {
  disk: 'Save',
  'seek start': 'Prev',
  stop: 'Stop',
  play: 'Play',
  'seek end': 'Next',
  zoomin: 'Zoom In',
  zoomout: 'Zoom Out',
};

export const revealing: Record<string, Oracle> = {
  *'click-collapsible click-collapsible-nodelay'(view) {
    yield click(view.get('*', /^Section/));
    yield click(view.nth('*', -1, 'Submit'));
  },
  *'click-collapsible-2 click-collapsible-2-nodelay click-tab-2 click-tab-2-easy click-tab-2-medium click-tab-2-hard'(
    view,
  ) {
    for (const tab of view.all('tab').filter((each) => !hasState('expanded', each))) {
      if (!view.find('clickable', quoted(view))) yield click(tab);
    }
    yield click(view.get('clickable', quoted(view)));
  },
  *'click-menu'(view) {
    const path = view.asked(/^Select (.*)/)[0].split('>');
    for (const [depth, name] of path.entries())
      yield (depth < path.length - 1 ? hover : click)(view.get('menuitem', name));
  },
  *'click-menu-2'(view) {
    const [, label] = /labeled "(.*)"/.exec(view.goal) ?? [];
    const wanted = label ?? ICONS[view.read(/\(([\w ]+) icon\)/)[0]] ?? notShown('known icon');
    yield clickButton(view, 'Menu');
    if (!view.find('menuitem', wanted)) yield hover(view.get('menuitem', 'Playback'));
    yield click(view.get('menuitem', wanted));
  },
  *'click-pie click-pie-nodelay'(view) {
    yield click(view.get('clickable', '+'));
    yield click(view.get('clickable', quoted(view)));
    // A slice and the label on it have one name, and the first click may only turn the wheel.
    yield click(view.nth('clickable', -1, quoted(view)));
  },
  *'navigate-tree'(view) {
    while (!view.find('clickable', quoted(view))) yield click(view.get('clickable', /expandable hitarea/));
    yield click(view.get('clickable', quoted(view)));
  },
  *'phone-book'(view) {
    const [name, detail] = view.asked(/^Find (.*) in the contact book and click on their (\w+)/);
    while (view.read(/## (.*)/)[0] !== name) yield clickButton(view, '>');
    yield { command: 'click', target: view.read(new RegExp(`${detail}: \\[(e\\d+)`, 'i'))[0] };
  },
  *'search-engine'(view) {
    const index = position(view, 'search result');
    const page = Math.floor(index / RESULTS_PER_PAGE) + 1;
    yield [type(view.get('textbox'), quoted(view)), clickButton(view, 'Search')];
    if (page > 1) yield clickButton(view, String(page));
    yield click(view.nth('link', index % RESULTS_PER_PAGE));
  },
};
