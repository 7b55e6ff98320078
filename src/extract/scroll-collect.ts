// Scrolls through a page and its panes, for the rows that exist only once they are scrolled to.
import type { ActionResult, AnyAction } from '../core/action.ts';
import type { Observation } from '../core/observation.ts';
import { linesIn } from '../core/page-text.ts';
import { dropsRows, PageText, type PageView } from './page-text.ts';

/** The means to look at the page and to act on it. */
export interface Browsing {
  look(): Promise<Observation>;
  /** Waits while the page is loading, and resolves with it once it is not, or time is up. */
  awaitLoaded(page: Observation): Promise<Observation>;
  /** Throws when the action fails. */
  perform(action: AnyAction): Promise<ActionResult>;
}

/** In screens: to the very end. */
const FAR = 100_000;
const MOST_SCREENS = 500;

/** What scrolls up or down: a pane by its id, or the page itself. */
function scrollersIn(page: Observation): Array<{ target?: string; atTop: boolean }> {
  const panes = linesIn(page).flatMap(({ opens }) => opens ?? []);
  return [...panes, { id: undefined, scroll: page.scroll }].flatMap(({ id, scroll }) =>
    scroll?.up || scroll?.down ? [{ target: id, atTop: !scroll.up }] : [],
  );
}

/** One pass over a page. Its `text` holds what was seen, even if the pass is cut short. */
export class ScrollCollector {
  readonly text: PageText;
  #view: PageView;
  #latest: Observation;
  /** The page was still loading when the wait for it ran out. */
  stalled = false;

  constructor(
    private readonly browsing: Browsing,
    first: Observation,
    /** How often a list may load more of itself. */
    private readonly mostLoads: number,
  ) {
    this.#latest = first;
    this.text = new PageText(first);
    this.#view = this.text.lines;
  }

  /** Resolves with why there may be more, if there may. */
  async run(): Promise<string | undefined> {
    // On a long page, a spinner may be one that waits to be scrolled to.
    if (!scrollersIn(this.#latest).length) await this.settle();
    const scrollers = scrollersIn(this.#latest);
    for (const { target, atTop } of scrollers) if (!atTop) await this.#scroll(target, 'up', FAR);
    this.text.lines = this.#view;
    let shortfall = scrollersIn(this.#latest).every(({ atTop }) => atTop)
      ? undefined
      : 'A list has more above what was read.';
    for (const { target } of scrollers) {
      if (!(await this.#leap(target))) shortfall = 'A list was still going on when scrolling stopped.';
    }
    return shortfall ?? this.text.doubt;
  }

  /** Takes the page as it is once it has loaded. */
  async settle(): Promise<void> {
    if (await this.#awaitLoaded()) this.text.lines = this.#view;
  }

  /** Resolves with whether there was a wait. */
  async #awaitLoaded(): Promise<boolean> {
    if (!this.#latest.busy || this.stalled) return false;
    this.#see(await this.browsing.awaitLoaded(this.#latest));
    this.stalled = this.#latest.busy === true;
    return true;
  }

  #see(page: Observation): void {
    this.#latest = page;
    this.#view = this.text.view(page);
  }

  /** Goes straight to the end, for as long as that only adds to the page. Resolves with whether the end was reached. */
  async #leap(target: string | undefined): Promise<boolean> {
    const top = this.#view;
    let loads = 0;
    for (let before = top; loads <= this.mostLoads && (await this.#scroll(target, 'down', FAR)); before = this.#view) {
      if (dropsRows(before, this.#view)) return this.#walk(target);
      loads++;
    }
    this.text.extend(top, this.#view);
    await this.#scroll(target, 'up', FAR);
    return loads <= this.mostLoads;
  }

  /** A screen at a time, for a list that drops the rows that are out of view. */
  async #walk(target: string | undefined): Promise<boolean> {
    await this.#scroll(target, 'up', FAR);
    if (!this.text.stitched) this.text.lines = this.#view;
    const isAlwaysBusy = this.#latest.busy;
    for (let screens = 0; screens < MOST_SCREENS; screens++) {
      const before = this.#view;
      if (!(await this.#scroll(target, 'down'))) return true;
      // Rows that have yet to come would be scrolled past.
      if (!isAlwaysBusy) await this.#awaitLoaded();
      this.text.stitch(before, this.#view);
    }
    return false;
  }

  /** Resolves with whether it moved, or the page went on loading. */
  async #scroll(target: string | undefined, direction: 'up' | 'down', amount?: number): Promise<boolean> {
    const { pageChanged } = await this.browsing.perform({
      command: 'scroll',
      direction,
      ...(target && { target }),
      ...(amount && { amount }),
    });
    if (pageChanged) this.#see(await this.browsing.look());
    // At the end of a list, a spinner means that more is on its way.
    const mayGrow = direction === 'down' && !pageChanged;
    return (mayGrow && (await this.#awaitLoaded())) || pageChanged;
  }
}
