import type { ArgsOf } from '../../actions/commands.ts';
import type { FrameContext } from '../../browser/frame-context.ts';
import { fingerprintOf } from '../../browser/kept-walk.ts';
import { TabwrightError } from '../../core/errors.ts';
import { fold, hasPhrase, quote } from '../../core/text.ts';
import { nameElement } from '../../perception/element-identity.ts';
import { describeRoom } from '../../perception/render.ts';
import { search } from '../../perception/search.ts';
import { ancestorsOf, nodesOf, type PageNode } from '../../perception/snapshot.ts';
import type { Located } from '../locate.ts';
import type { CommandOutcome, Handler, Operation } from '../operation.ts';
import { aimAt } from '../pointer.ts';

const WAYS = { down: { x: 0, y: 1 }, up: { x: 0, y: -1 }, left: { x: -1, y: 0 }, right: { x: 1, y: 0 } };
/** A little of each screen stays in view, so that nothing is passed over under a sticky bar. */
const SCREEN = 0.9;
/** A page may scroll further than the wheel turns. */
const WHEEL_SCREEN = 0.6;
/** Scroll listeners run in the next frame, and often draw in the one after. */
const FRAMES = 2;
const LONGEST_SEARCH_MS = 20_000;

type Direction = keyof typeof WAYS;

interface Pane {
  frame: FrameContext;
  key: number;
}

export const scroll: Handler<ArgsOf<'scroll'>> = {
  suits: (node) => node.scroll !== undefined,

  async run({ direction, amount, text }, operation) {
    const { located } = operation;
    await operation.begin();
    if (text) return scrollToText(operation, text, direction);
    const isEditor = located?.element.states?.includes('partial');
    if (isEditor) return scrollBy(operation, undefined, direction ?? 'down', amount ?? WHEEL_SCREEN);
    const pane = await paneOf(operation, WAYS[direction ?? 'down'].y !== 0);
    if (located && !direction && !amount && pane?.key !== located.key && located.element.role !== 'frame') {
      await located.frame.call('reveal', located.key);
      await operation.settle(FRAMES);
      operation.details.scrolled = 'into-view';
      return { message: `${nameElement(located.element)} is in view.`, changed: true };
    }
    return scrollBy(operation, pane, direction ?? 'down', amount ?? SCREEN);
  },
};

async function paneOf({ located, tab, locator }: Operation, vertical: boolean): Promise<Pane | undefined> {
  const paneIn = async (frame: FrameContext | undefined, key?: number): Promise<Pane | undefined> => {
    const found = await frame?.call('paneFor', key, vertical);
    return frame && found ? { frame, key: found } : undefined;
  };
  if (located)
    return located.element.role === 'frame'
      ? paneIn(await tab.frames.inside(located.frame, located.key))
      : paneIn(located.frame, located.key);
  const own = await paneIn(await tab.mainFrame());
  if (own) return own;
  const holder = nodesOf((await locator.snapshot()).root).find(
    (node) => node.kind === 'frame' && node.scroll && describeRoom(node.scroll),
  );
  return holder && paneIn(await tab.frames.inside(holder.frame, holder.key));
}

async function scrollBy(
  operation: Operation,
  pane: Pane | undefined,
  direction: Direction,
  screens: number,
): Promise<CommandOutcome> {
  const { x, y } = WAYS[direction];
  if (!pane) {
    await operation.begin({ compare: true });
    await turnWheel(operation, operation.located, direction, screens);
    if (await operation.differs()) return { message: `Turned the wheel ${direction}.`, changed: true };
    return { message: `Nothing here has more to scroll ${direction}; the wheel was turned.` };
  }
  const { moved } = await pane.frame.call('scrollPane', pane.key, { x: x * screens, y: y * screens });
  if (!moved) return { message: `Already as far ${direction} as it goes.`, changed: false };
  operation.details.scrolled = moved;
  await operation.settle(FRAMES);
  // Asked again, because reaching the end may have loaded more.
  const { room } = await pane.frame.call('scrollPane', pane.key, { x: 0, y: 0 });
  return {
    message: `Scrolled ${direction} ${moved}px; ${room[direction] ? `${room[direction]}px more` : 'that is the end'}.`,
    changed: true,
  };
}

/** A map, an editor or a hand-made scroller has no overflow, and answers only to the wheel. */
async function turnWheel(
  operation: Operation,
  over: Located | undefined,
  direction: Direction,
  screens: number,
): Promise<void> {
  const viewport = operation.tab.page.viewportSize() ?? { width: 800, height: 600 };
  const point = over ? await aimAt(operation, over) : { x: viewport.width / 2, y: viewport.height / 2 };
  const { width, height } = over ? await over.frame.call('sizeInView', over.key) : viewport;
  const { x, y } = WAYS[direction];
  await operation.input.wheel(point, x * screens * width, y * screens * height);
  await operation.settle(FRAMES);
}

/** Moves a screen that way, and returns whether anything moved. */
type Pager = (direction: Direction) => Promise<boolean>;

function panePager(operation: Operation, pane: Pane): Pager {
  return async (direction) => {
    const { x, y } = WAYS[direction];
    // A feed may ask the same address for more at every move, which is no poll.
    operation.settler?.activity.repeats.clear();
    const { moved } = await pane.frame.call('scrollPane', pane.key, { x: x * SCREEN, y: y * SCREEN });
    if (moved) await operation.settle(FRAMES);
    return moved > 0;
  };
}

function wheelPager(operation: Operation, over: Located): Pager {
  const picture = (): Promise<number> => fingerprintOf(over.frame);
  return async (direction) => {
    const before = await picture();
    await turnWheel(operation, over, direction, WHEEL_SCREEN);
    return (await picture()) !== before;
  };
}

/** Where text that is not drawn may yet be: in the pane, along whichever way it scrolls, and in an editor that draws only a part. */
async function placesToSearch(
  operation: Operation,
  direction: Direction | undefined,
): Promise<Array<[Pager, Direction]>> {
  const { located, locator } = operation;
  const editors = nodesOf((await locator.snapshot()).root).filter(
    ({ states, frame, key }) =>
      states?.includes('partial') && (!located || (frame === located.frame && key === located.key)),
  );
  const places: Array<[Pager, Direction]> = [];
  for (const node of editors)
    places.push([wheelPager(operation, await locator.locateMatch({ node })), direction ?? 'down']);
  if (located && places.length) return places;

  for (const way of direction ? [direction] : (['down', 'right'] as const)) {
    const pane = await paneOf(operation, WAYS[way].y !== 0);
    if (!pane) continue;
    // A strip that scrolls sideways is searched before the page around it.
    if (pane.key === located?.key) places.unshift([panePager(operation, pane), way]);
    else places.push([panePager(operation, pane), way]);
  }
  if (located && !places.length) places.push([wheelPager(operation, located), direction ?? 'down']);
  return places;
}

/** The text may not exist until its pane has been scrolled to it, so the pane is paged through: onward, then back. */
async function scrollToText(
  operation: Operation,
  text: string,
  direction: Direction | undefined,
): Promise<CommandOutcome> {
  const { locator, located } = operation;
  const pane = await paneOf(operation, WAYS[direction ?? 'down'].y !== 0);
  const isInside = (node: PageNode): boolean =>
    [node, ...ancestorsOf(node)].some(
      ({ frame, key }) => frame === located?.frame && (key === located.key || key === pane?.key),
    );
  const reveal = async (): Promise<boolean> => {
    const { root } = await locator.snapshot();
    const scoped = located && nodesOf(root).some((node) => isInside(node) && node.scroll);
    const [match] = search(root, { name: text }, undefined, scoped ? isInside : undefined);
    if (!match)
      return nodesOf(root).some(
        ({ states, value = '' }) => states?.includes('partial') && hasPhrase(fold(value), fold(text)),
      );
    const found = await locator.locateMatch(match);
    await found.frame.call('reveal', found.key);
    await operation.settle(FRAMES);
    return true;
  };

  const found = { message: `${quote(text)} is in view.`, changed: true };
  if (await reveal()) return found;
  const until = performance.now() + LONGEST_SEARCH_MS;
  for (const [move, onward] of await placesToSearch(operation, direction)) {
    for (const way of [onward, OPPOSITE[onward]]) {
      while (await move(way)) {
        if (await reveal()) return found;
        if (performance.now() > until) {
          const again = `scroll for it again with direction "${way}" to go on from here`;
          throw new TabwrightError('not_found', `${quote(text)} has not come up yet; ${again}.`);
        }
      }
    }
  }
  throw new TabwrightError(
    'not_found',
    `${quote(text)} is nowhere in ${located ? nameElement(located.element) : 'the page'}, which was scrolled to its end.`,
  );
}

const OPPOSITE = { down: 'up', up: 'down', left: 'right', right: 'left' } as const;
