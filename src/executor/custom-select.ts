// Chooses from a list that a page has built itself: open it, find the option, click it.

import type { Modifier } from '../actions/keys.ts';
import { fingerprintOf } from '../browser/kept-walk.ts';
import type { OptionClick } from '../core/action.ts';
import { ignore } from '../core/deadline.ts';
import { TabwrightError } from '../core/errors.ts';
import { fold, hasPhrase, quote } from '../core/text.ts';
import { nameElement, textOf } from '../perception/element-identity.ts';
import { type Match, search } from '../perception/search.ts';
import { ancestorsOf, nodesOf, type PageNode } from '../perception/snapshot.ts';
import type { Located } from './locate.ts';
import type { Operation } from './operation.ts';
import { aimAt, clickOn } from './pointer.ts';

const MOST_LISTED = 20;
const MOST_SCREENS = 100;
/** A little of each screen stays in view, so that no option is passed over. */
const SCREEN = 0.8;

export function listOptions(names: string[]): string {
  const more = names.length > MOST_LISTED ? ` and ${names.length - MOST_LISTED} more` : '';
  return (
    names
      .slice(0, MOST_LISTED)
      .map((name) => quote(name, 50))
      .join(', ') + more
  );
}

/** Returns the names of the options that are chosen. Throws unless every one of them can be seen to be. */
export async function chooseFromWidget(operation: Operation, values: string[]): Promise<string[]> {
  const list = new CustomList(operation, (await operation.locator.snapshot()).root);
  const chosen: string[] = [];
  operation.details.optionClicks = list.clicks;
  for (const value of values) {
    const match = await list.find(value);
    // Among several, a second click would take the choice back.
    if (values.length === 1 || !isChosen(match.node)) await list.click(match);
    chosen.push(labelOf(match.node));
  }
  if (chosen.length === 1) return chosen;

  // Where a plain click replaces the choice, the others are added as in a file manager.
  const lost = await list.unchosenAmong(chosen);
  if (!lost.length) return chosen;
  const modifier = (await operation.target.frame.call('isMac')) ? 'Meta' : 'Control';
  if (list.staysOpen) for (const name of lost) await list.click(await list.find(name), [modifier]);
  const stillLost = list.staysOpen ? await list.unchosenAmong(chosen) : lost;
  if (!stillLost.length) return chosen;
  throw new TabwrightError(
    'validation',
    `${list.name} does not show ${listOptions(stillLost)} as chosen, although each was clicked. It may take only one value.`,
  );
}

function labelOf(node: PageNode): string {
  return node.name ?? textOf(node);
}

/** A list may mark an option by a checkbox inside it. */
function isChosen(option: PageNode): boolean {
  return nodesOf(option).some(({ states }) => states?.some((state) => /^(selected|checked)$/.test(state)));
}

/** One widget, for as long as its options are being chosen. */
class CustomList {
  readonly name: string;
  /** Whether its options could still be seen after the last click on one. */
  staysOpen = false;
  readonly clicks: OptionClick[] = [];
  /** What has been done since the last of those. */
  #search: Omit<OptionClick, 'label'> = {};
  readonly #target: Located;
  /** What was on the page before it was opened. */
  readonly #known: Set<number>;
  readonly #wasOpen: boolean;
  #root: PageNode;
  /** Every option that has come into view. */
  readonly #seen = new Set<string>();
  readonly #clicked = new Set<string>();
  /** What the widget shows of its choice. */
  #caption = '';
  #isOutdated = false;

  constructor(
    private readonly operation: Operation,
    root: PageNode,
  ) {
    this.#target = operation.target;
    const { element, frame } = this.#target;
    this.name = nameElement(element);
    this.#root = root;
    this.#known = new Set(nodesOf(root).flatMap((node) => (node.frame === frame ? node.key : [])));
    this.#wasOpen = element.role === 'listbox' || element.states?.includes('expanded') === true;
  }

  /** Opens the list if need be, and brings the one option into view that `value` names. */
  async find(value: string): Promise<Match> {
    await this.#open();
    const { frame } = this.#target;
    const isThere = (name: string) => (): boolean =>
      this.#matches(name).some(({ node }) => fold(labelOf(node)) === fold(name));
    const filter = isThere(value)() ? undefined : await frame.call('focusedField');
    if (filter?.kind === 'text' && !filter.readOnly) {
      await frame.call('selectText', filter.key);
      for (const character of value) await this.operation.input.character(character);
      this.#search.typed = this.operation.session.redactor.clean(value);
      await this.#look();
    }
    // An option that only holds the words may be in view, while the one that is just those lies further on.
    const similar = new Set<string>();
    const isFound = await this.#scrollUntil(() => {
      for (const { node } of this.#matches(value)) similar.add(labelOf(node));
      return isThere(value)();
    });
    const [only] = similar;
    if (!isFound && only !== undefined && similar.size === 1) await this.#scrollUntil(isThere(only));

    const matches = this.#matches(value);
    const rivals = isFound || similar.size < 2 ? matches.map(({ node }) => textOf(node)) : [...similar];
    if (rivals.length > 1)
      throw new TabwrightError(
        'ambiguous',
        `${this.name} has several options like ${quote(value)}: ${listOptions(rivals)}.`,
      );
    if (matches[0]) return matches[0];
    const options = this.#seen.size ? ` Its options are ${listOptions([...this.#seen])}.` : '';
    throw new TabwrightError('not_found', `${this.name} offers no ${quote(value)}.${options}`);
  }

  async click(match: Match, modifiers?: Modifier[]): Promise<void> {
    const { operation } = this;
    const option = await operation.locator.locateMatch(match);
    await aimAt(operation, option);
    const unchosen = await this.#picture();
    await clickOn(operation, option, { modifiers });
    await operation.settle();
    this.#isOutdated = true;
    this.#clicked.add(labelOf(match.node));
    this.clicks.push({ label: labelOf(match.node), ...this.#search, ...(modifiers && { adds: true }) });
    this.#search = {};
    const wasChosen = isChosen(match.node) || match.node.states?.includes('active');
    if (!wasChosen && !operation.settler?.activity.submitted && (await this.#picture()) === unchosen)
      throw new TabwrightError(
        'validation',
        `${quote(labelOf(match.node))} was clicked in ${this.name}, but nothing shows that it was chosen.`,
      );
  }

  /** Those of `names` that are neither marked in the list nor shown beside it, as tags are. */
  async unchosenAmong(names: string[]): Promise<string[]> {
    await this.#look();
    this.staysOpen = this.#isOpen;
    const caption = this.#caption;
    const lost: string[] = [];
    for (const name of names) {
      if (!hasPhrase(caption, fold(name)) && !isChosen((await this.find(name)).node)) lost.push(name);
    }
    return lost;
  }

  async #open(): Promise<void> {
    if (this.#isOutdated) await this.#look();
    if (this.#isOpen) return;
    await clickOn(this.operation, this.#target);
    this.#search = { opened: true };
    await this.#look();
  }

  get #isOpen(): boolean {
    if (this.#target.element.role === 'listbox') return true;
    const states = this.#own()?.states ?? [];
    if (states.includes('expanded') || states.includes('collapsed')) return states.includes('expanded');
    return this.#otherOptions().length > 0;
  }

  #otherOptions(): PageNode[] {
    return this.#options().filter((node) => this.#seen.has(labelOf(node)) && !this.#clicked.has(labelOf(node)));
  }

  async #look(frames = 1): Promise<void> {
    await this.operation.settle(frames);
    this.#root = (await this.operation.locator.snapshot()).root;
    this.#isOutdated = false;
    const { frame, key, element } = this.#target;
    if (!this.#clicked.size || element.role === 'listbox') return;
    // What a choice has left in the widget, such as a tag, is new as well, but is no option.
    const keysOf = (nodes: PageNode[]): number[] => nodes.map((node) => node.key);
    const fresh = nodesOf(this.#root).filter(this.#isOption);
    const { text, keys } = await frame.call('captionOfList', key, keysOf(this.#otherOptions()), keysOf(fresh));
    this.#caption = fold(text);
    for (const each of keys) this.#known.add(each);
  }

  #own(): PageNode | undefined {
    const { frame, key } = this.#target;
    return nodesOf(this.#root).findLast((node) => node.frame === frame && node.key === key);
  }

  /** Only what opening the list brought up can be one of its options; the same words may stand elsewhere on the page. */
  readonly #isOption = (node: PageNode): boolean => {
    const { frame, key, element } = this.#target;
    if (node.frame !== frame || node.key === key) return false;
    if (element.role === 'listbox') return [...ancestorsOf(node)].some((ancestor) => ancestor.key === key);
    return !this.#known.has(node.key) || (this.#wasOpen && node.role === 'option');
  };

  /** Its controls, or where the page has declared none, its lines of text. */
  #options(): PageNode[] {
    const fresh = nodesOf(this.#root).filter(this.#isOption);
    const controls = fresh.filter(({ kind, name, role }) => kind === 'control' && name && !/box$/.test(role ?? ''));
    const isLine = ({ children }: PageNode): boolean =>
      children.some((child) => typeof child === 'string' && child.trim());
    return controls.length ? controls : fresh.filter(isLine);
  }

  #matches(name: string): Match[] {
    for (const option of this.#options()) this.#seen.add(labelOf(option));
    return search(this.#root, { name }, (node) => node.role === 'option', this.#isOption);
  }

  /** A list opens at its present choice, so it is paged through both ways. */
  async #scrollUntil(isDone: () => boolean): Promise<boolean> {
    for (const way of [1, -1]) {
      for (let screen = 0; screen < MOST_SCREENS; screen++) {
        if (isDone()) return true;
        if (!(await this.#scroll(way))) break;
      }
    }
    return isDone();
  }

  /** Returns whether anything moved. */
  async #scroll(way: number): Promise<boolean> {
    const { frame, key } = this.#target;
    const before = this.#options();
    const middle = before[Math.floor(before.length / 2)];
    this.#search.scrolledFrom ??= middle && labelOf(middle);
    const pane = nodesOf(this.#root).find((node) => node.scroll && (node.key === key || this.#isOption(node)));
    if (pane) {
      if (!(await frame.call('scrollPane', pane.key, { x: 0, y: way * SCREEN })).moved) return false;
      await this.#look(2);
      return true;
    }
    // A list that draws its own scroll bar answers only to the wheel.
    const box = middle && (await frame.call('wheelBoxAround', middle.key, way));
    if (!box) return false;
    const point = await aimAt(this.operation, { ...this.#target, key: box.key, point: undefined });
    await this.operation.input.wheel(point, 0, way * box.height * SCREEN);
    await this.#look(2);
    return this.#options().map(labelOf).join() !== before.map(labelOf).join();
  }

  #picture(): Promise<number | undefined> {
    return fingerprintOf(this.#target.frame).catch(ignore);
  }
}
