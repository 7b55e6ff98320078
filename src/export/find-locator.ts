// Finds a locator for an element while its page is still there, by asking Playwright what each candidate finds.
import type { Locator, Page } from 'playwright-core';
import type { FrameContext } from '../browser/frame-context.ts';
import type { Selectors } from '../browser/in-page/for-playwright.ts';
import type { Point } from '../core/action.ts';
import type { CheckedLocator, Finder } from '../core/locator.ts';
import type { PageElement } from '../core/observation.ts';
import { liveLocator } from './checked-locator.ts';
import { isFleeting, tellsTime } from './fleeting.ts';

interface Subject {
  frame: FrameContext;
  key: number;
  element: PageElement;
}

const MOST_CELLS = 4;

/** The plainest locator that finds this element alone. There is none on a very large page, or one that moves meanwhile. */
export async function findLocator(page: Page, { frame, key, element }: Subject): Promise<CheckedLocator | undefined> {
  const texts = textsAround(element);
  const [selectors, around] = await Promise.all([frame.call('selectorsFor', key, texts), framesAround(page, frame)]);
  if (!selectors || !around) return undefined;
  const frames = around.map(({ css }) => css);
  if (around.at(-1)?.isScaled) return placeInFrame(frame, selectors.centre, around);
  const { path, css, position, editor, slider } = selectors;
  const live = (candidate: CheckedLocator): Locator => liveLocator(page, candidate);
  const self = live({ frames, finder: { by: 'css', css: path } });
  const spot = selectors.spot && (await spotIn(self, frame, selectors.spot));
  const common: Omit<CheckedLocator, 'finder'> = {
    ...(frames.length > 0 && { frames }),
    ...(position && { position }),
    ...(spot && { spot }),
    ...(editor && { editor }),
    ...(slider && { slider }),
  };
  const byPath: CheckedLocator = { ...common, finder: { by: 'css', css: path } };
  const count = (candidate: CheckedLocator): Promise<[own: number, all: number]> =>
    Promise.all([live(candidate).and(self).count(), live(candidate).count()]);
  const isAlone = async (candidate: CheckedLocator): Promise<boolean> =>
    (await count(candidate)).every((found) => found === 1);

  let shared: CheckedLocator | undefined;
  for (const finder of [...(position ? [] : findersByName(element)), ...findersByCss(css, element)]) {
    const [own, all] = await count({ ...common, finder });
    if (own && all === 1) return { ...common, finder };
    if (!own) continue;
    // `getByRole` leaves hidden elements out by itself.
    const likes: CheckedLocator = { ...common, finder, ...(finder.by !== 'role' && { visible: true }) };
    for (const candidate of [likes, ...boxesFor(texts, selectors).map((box) => ({ ...likes, box }))])
      if (await isAlone(candidate)) return candidate;
    shared ??= likes;
    // What tells look-alikes apart is their place, whichever way they are found.
    if (finder.by !== 'role' || finder.name) break;
  }

  const counted = shared && { ...shared, nth: await self.locator('xpath=preceding::*').and(live(shared)).count() };
  const last = counted && (await isAlone(counted)) ? counted : (await isAlone(byPath)) ? byPath : undefined;
  return (await frame.call('selectorsFor', key, []))?.path === path ? last : undefined;
}

/** Playwright counts from inside the borders of a box of its own measuring, which for a shape takes in the stroke. */
async function spotIn(
  self: Locator,
  frame: FrameContext,
  { point, border }: NonNullable<Selectors['spot']>,
): Promise<Point | undefined> {
  let points = [point];
  for (let { owner } = frame; owner; { owner } = owner.frame)
    points = await owner.frame.call('fromFrame', owner.key, points);
  const [at] = points;
  const box = (await self.count()) === 1 && (await self.boundingBox());
  return at && box ? { x: Math.round(at.x - box.x - border.x), y: Math.round(at.y - box.y - border.y) } : undefined;
}

function findersByName({ role, name, states = [] }: PageElement): Finder[] {
  const kind = states.includes('multiple') ? 'listbox' : role;
  const hasRole = !/^(text|clickable|pane|frame|canvas|video|audio)$/.test(role);
  const byRole = (more: object): Finder[] => (hasRole ? [{ by: 'role', role: kind, ...more }] : []);
  if (!name) return byRole({});
  // Playwright's name may have more to it than ours, such as an icon's glyph or what a clock adds.
  const start = name.replace(/…$/, '');
  const steady = tellsTime(name) && /^\D{3,}?(?= \S*\d)/.exec(name)?.[0];
  return [
    ...(steady ? byRole({ name: steady }) : []),
    ...byRole({ name, exact: true }),
    ...byRole({ name: start }),
    ...(['label', 'placeholder', 'text', 'title'] as const).map((by) => ({ by, text: name })),
  ];
}

function findersByCss(css: string, { name }: PageElement): Finder[] {
  const hasText = name.replace(/…$/, '');
  return [...(hasText ? [{ by: 'css' as const, css, hasText }] : []), { by: 'css', css }];
}

/** What could say which row or group it is in, with what will last first. */
function textsAround({ row = '', group, name }: PageElement): string[] {
  const cells = row.split(' | ').filter((cell) => cell && cell !== name && !cell.endsWith('…'));
  const rank = (cell: string): number => (isFleeting(cell) ? 2 : /\p{L}/u.test(cell) ? 0 : 1);
  return [...cells.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_CELLS), ...(group ? [group] : [])];
}

/** Each text by itself, and then the first two together. */
function boxesFor(texts: string[], { boxes }: Selectors): Array<NonNullable<CheckedLocator['box']>> {
  const singles = texts.flatMap((text, index) => (boxes[index] ? [{ css: boxes[index], texts: [text] }] : []));
  const pairs = singles.slice(0, 2).map(({ css }) => ({ css, texts: texts.slice(0, 2) }));
  return [...singles, ...(pairs.length > 1 ? pairs : [])].flatMap((box) => [{ ...box, exact: true }, box]);
}

/** The frame elements around a document, outermost first, each with CSS that finds it alone. */
async function framesAround(page: Page, { owner }: FrameContext): Promise<Selectors[] | undefined> {
  if (!owner) return [];
  const [outer, selectors] = await Promise.all([
    framesAround(page, owner.frame),
    owner.frame.call('selectorsFor', owner.key, []),
  ]);
  if (!outer || !selectors) return undefined;
  const likes = liveLocator(page, { frames: outer.map(({ css }) => css), finder: { by: 'css', css: selectors.css } });
  return [...outer, (await likes.count()) === 1 ? selectors : { ...selectors, css: selectors.path }];
}

/** Playwright finds what is in a scaled frame, but clicks beside it. So the frame is clicked, at the element's place. */
async function placeInFrame(
  { owner }: FrameContext,
  centre: Point,
  around: Selectors[],
): Promise<CheckedLocator | undefined> {
  const [point] = (await owner?.frame.call('fromFrame', owner.key, [centre])) ?? [];
  const holder = around.at(-1);
  if (!point || !holder) return undefined;
  return {
    frames: around.slice(0, -1).map(({ css }) => css),
    finder: { by: 'css', css: holder.css },
    position: { x: Math.round(point.x - holder.corner.x), y: Math.round(point.y - holder.corner.y) },
  };
}
