// Chooses from a list that a page has built itself: open it, find the option, click it.
import { ignore } from '../core/deadline.ts';
import { TabwrightError } from '../core/errors.ts';
import { fold, quote } from '../core/text.ts';
import { nameElement, textOf } from '../perception/element-identity.ts';
import { type Match, search } from '../perception/search.ts';
import { ancestorsOf, nodesOf, type PageNode } from '../perception/snapshot.ts';
import { COMPARED_CHARACTERS, type Operation } from './operation.ts';
import { aimAt, clickOn } from './pointer.ts';

const MOST_LISTED = 20;
const MOST_SCREENS = 100;

export function listOptions(names: string[]): string {
  const more = names.length > MOST_LISTED ? ` and ${names.length - MOST_LISTED} more` : '';
  return (
    names
      .slice(0, MOST_LISTED)
      .map((name) => quote(name, 50))
      .join(', ') + more
  );
}

/** Returns the name of the option that was clicked. */
export async function chooseFromWidget(operation: Operation, value: string): Promise<string> {
  const { target, locator, input } = operation;
  const isOpen = target.element.role === 'listbox' || target.element.states?.includes('expanded');
  const before = nodesOf((await locator.snapshot()).root);
  const known = new Set(before.filter((node) => node.frame === target.frame).map((node) => node.key));
  // Only what opening the list brought up can be one of its options; the same words may stand elsewhere on the page.
  const isOption = (node: PageNode): boolean => {
    if (node.frame !== target.frame || node.key === target.key) return false;
    if (target.element.role === 'listbox')
      return [...ancestorsOf(node)].some((ancestor) => ancestor.key === target.key);
    return !known.has(node.key) || (isOpen === true && node.role === 'option');
  };
  let offered: PageNode[] = [];
  const look = async (): Promise<Match[]> => {
    const { root } = await locator.snapshot();
    offered = nodesOf(root).filter(isOption);
    return search(root, { name: value }, (node) => node.role === 'option', isOption);
  };
  const isExact = ([match]: Match[]): boolean =>
    match !== undefined && fold(match.node.name ?? textOf(match.node)) === fold(value);

  if (!isOpen) {
    await clickOn(operation, target);
    await operation.settle();
  }
  let matches = await look();
  const names = offered.flatMap((node) =>
    node.kind === 'control' && node.name && !/box$/.test(node.role ?? '') ? [node.name] : [],
  );
  const filter = await target.frame.call('focusedField');
  if (!isExact(matches) && filter?.kind === 'text' && !filter.readOnly) {
    await target.frame.call('selectText', filter.key);
    for (const character of value) await input.character(character);
    await operation.settle();
    matches = await look();
  }
  const pane = target.element.role === 'listbox' ? target.key : offered.find((node) => node.scroll)?.key;
  for (let screen = 0; pane && !matches.length && screen < MOST_SCREENS; screen++) {
    if (!(await target.frame.call('scrollPane', pane, { x: 0, y: 0.9 })).moved) break;
    await operation.settle(2);
    matches = await look();
  }

  const [match] = matches;
  const name = nameElement(target.element);
  if (!match)
    throw new TabwrightError(
      'not_found',
      `${name} offers no ${quote(value)}.${names.length ? ` Its options are ${listOptions(names)}.` : ''}`,
    );
  if (matches.length > 1) {
    throw new TabwrightError(
      'ambiguous',
      `${name} has several options like ${quote(value)}: ${listOptions(matches.map(({ node }) => textOf(node)))}.`,
    );
  }
  const option = await locator.locateMatch(match);
  const chosen = match.node.name ?? textOf(match.node);
  await aimAt(operation, option);
  const picture = (): Promise<number | undefined> =>
    target.frame.call('fingerprint', COMPARED_CHARACTERS).catch(ignore);
  const unchosen = await picture();
  await clickOn(operation, option);
  await operation.settle();
  const wasChosen = match.node.states?.some((state) => /^(selected|checked|active)$/.test(state));
  if (!wasChosen && !operation.settler?.activity.submitted && (await picture()) === unchosen)
    throw new TabwrightError(
      'validation',
      `${quote(chosen)} was clicked in ${name}, but nothing shows that it was chosen.`,
    );
  return chosen;
}
