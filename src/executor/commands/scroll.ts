import type { ArgsOf } from '../../actions/commands.ts';
import type { FrameContext } from '../../browser/frame-context.ts';
import { TabwrightError } from '../../core/errors.ts';
import { quote } from '../../core/text.ts';
import { nameElement } from '../../perception/element-identity.ts';
import { describeRoom } from '../../perception/render.ts';
import { search } from '../../perception/search.ts';
import { ancestorsOf, nodesOf, type PageNode } from '../../perception/snapshot.ts';
import type { CommandOutcome, Handler, Operation } from '../operation.ts';
import { aimAt } from '../pointer.ts';

const WAYS = { down: { x: 0, y: 1 }, up: { x: 0, y: -1 }, left: { x: -1, y: 0 }, right: { x: 1, y: 0 } };
/** A little of each screen stays in view, so that nothing is passed over under a sticky bar. */
const SCREEN = 0.9;
/** Scroll listeners run in the next frame, and often draw in the one after. */
const FRAMES = 2;
const LONGEST_SEARCH_MS = 20_000;

interface Pane {
  frame: FrameContext;
  key: number;
}

export const scroll: Handler<ArgsOf<'scroll'>> = {
  suits: (node) => node.scroll !== undefined,

  async run({ direction, amount, text }, operation) {
    const { located } = operation;
    await operation.begin();
    if (text) return scrollToText(operation, text, direction ?? 'down');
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
  direction: keyof typeof WAYS,
  screens: number,
): Promise<CommandOutcome> {
  const { x, y } = WAYS[direction];
  if (!pane) {
    // A map or a hand-made scroller has no overflow, and answers only to the wheel.
    const { width, height } = operation.tab.page.viewportSize() ?? { width: 800, height: 600 };
    const point = operation.located ? await aimAt(operation, operation.located) : { x: width / 2, y: height / 2 };
    await operation.begin({ compare: true });
    await operation.input.wheel(point, x * screens * width, y * screens * height);
    await operation.settle(FRAMES);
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

/** The text may not exist until its pane has been scrolled to it, so the pane is paged through: onward, then from its start. */
async function scrollToText(operation: Operation, text: string, direction: keyof typeof WAYS): Promise<CommandOutcome> {
  const { locator, located } = operation;
  const way = WAYS[direction];
  const pane = await paneOf(operation, way.y !== 0);
  const isInside = (node: PageNode): boolean =>
    [node, ...ancestorsOf(node)].some(
      ({ frame, key }) => frame === located?.frame && (key === located.key || key === pane?.key),
    );
  const reveal = async (): Promise<boolean> => {
    const { root } = await locator.snapshot();
    const scoped = located && nodesOf(root).some((node) => isInside(node) && node.scroll);
    const [match] = search(root, { name: text }, undefined, scoped ? isInside : undefined);
    if (!match) return false;
    const found = await locator.locateMatch(match);
    await found.frame.call('reveal', found.key);
    await operation.settle(FRAMES);
    return true;
  };
  const move = async (screens: number): Promise<boolean> => {
    // A feed may ask the same address for more at every move, which is no poll.
    operation.settler?.activity.repeats.clear();
    const { moved } =
      (await pane?.frame.call('scrollPane', pane.key, { x: way.x * screens, y: way.y * screens })) ?? {};
    if (moved) await operation.settle(FRAMES);
    return Boolean(moved);
  };

  const until = performance.now() + LONGEST_SEARCH_MS;
  let fromStart = !(pane && (await pane.frame.call('scrollPane', pane.key, { x: 0, y: 0 })).room[OPPOSITE[direction]]);
  while (!(await reveal())) {
    if (performance.now() > until)
      throw new TabwrightError(
        'not_found',
        `${quote(text)} has not come up yet; scroll for it again to go on from here.`,
      );
    if (await move(SCREEN)) continue;
    if (fromStart)
      throw new TabwrightError(
        'not_found',
        `${quote(text)} is nowhere in ${located ? nameElement(located.element) : 'the page'}, which was scrolled to its end.`,
      );
    fromStart = true;
    await move(-1e6);
  }
  return { message: `${quote(text)} is in view.`, changed: true };
}

const OPPOSITE = { down: 'up', up: 'down', left: 'right', right: 'left' } as const;
