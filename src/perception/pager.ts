// Whether a list goes on beyond what a page shows, and by which control. `extract` and scripts both ask here.
import type { Observation, PageElement, PageLine } from '../core/observation.ts';
import { isNotice, linesIn, type Piece, piecesOf, wordsIn } from '../core/page-text.ts';
import { fold } from '../core/text.ts';
import { nameElement } from './element-identity.ts';

export interface ListQuery {
  /** What was read from the page, by which the list is found on it. */
  rows: unknown[];
  /** The name of the control that a model or a script says leads on, or that has done so before. */
  name?: string;
  /** The list has been paged through, so what `name` leaves unexplained raises no doubt. */
  followed?: boolean;
  /** A model has said that no control leads on, which outweighs weak signs. */
  vouched?: boolean;
  /** The ids of controls that were clicked and brought no rows. */
  tried?: string[];
}

/** With neither, the list ends here. */
export interface ListEnd {
  next?: PageElement;
  /** A control that may lead on, though nothing shows that it is safe to try. */
  doubt?: string;
}

type Control = PageElement & Pick<Piece, 'line' | 'within'>;
type LineRange = { first: number; last: number };

/** These only ever add a way on; the lack of them shows nothing. */
const NEXT_WORDS = /^((go to )?(the )?next( page| results)?|older( posts| entries)?)[ ›»→>]*$|^[›→>]$|\S [›→]$/;
const MORE_WORDS = /^(load|show) more( \w+)?[ .…]*$/;
/** A control this close to a list is taken to belong to it. */
const NEARBY_LINES = 3;
/** First, previous, next and last. More links of one form are a list's items. */
const MOST_WORDED_LINKS = 4;

export function findListEnd(page: Observation, { rows, name, followed, vouched, tried = [] }: ListQuery): ListEnd {
  const pieces = piecesOf(page);
  const list = rangeOf(rows, linesIn(page));
  // A pager is mostly at the foot of its list, while a carousel's arrows may be anywhere.
  const distance = ({ line }: Control): number =>
    line >= list.last ? line - list.last : pieces.length + list.last - line;
  const controls = controlsIn(page, pieces).sort((a, b) => distance(a) - distance(b));
  const usable = controls.filter((control) => isUsable(control) && !tried.includes(control.id));

  const isNamed = (control: Control): boolean => name !== undefined && fold(control.name) === fold(name);
  const isNext = (control: Control): boolean => control.purpose === 'next' || NEXT_WORDS.test(fold(control.name));
  const isOff = ({ states }: Control): boolean => states?.includes('disabled') === true;
  const named = usable.find(isNamed);
  if (named || controls.filter(isOff).some(isNamed)) return { next: named };

  const outside = usable.filter(({ line }) => line >= list.last || line < list.first);
  const more = usable.filter((control) => MORE_WORDS.test(fold(control.name)));
  const next =
    byNumber(pieces, controls, page.url).findLast((control) => usable.includes(control)) ??
    (vouched ? undefined : byAddress(outside, page.url)) ??
    usable.find(isNext) ??
    (more.length === 1 ? more[0] : undefined);
  if (next || vouched || (followed && name)) return { next };

  const after = controls.filter(({ line }) => line > list.last && line <= list.last + NEARBY_LINES);
  if (after.filter(isOff).some(isNext)) return {};
  const unexplained = after.find((control) => usable.includes(control) && mayLeadOn(control, page.url, list));
  return unexplained ? { doubt: `${nameElement(unexplained)} comes after the list, and may lead to more.` } : {};
}

/** Why some of a list's rows may be on this very page, and yet not have been shown. */
export function findUnshown(page: Observation, rows: unknown[]): string | undefined {
  const lines = linesIn(page);
  const notice = page.problem ?? lines.flatMap(({ cells }) => cells.flat()).find(isNotice)?.notice;
  if (notice) return `Part of the page could not be read: ${notice}`;

  const { first, last } = rangeOf(rows, lines);
  const toggles = controlsIn(page, piecesOf(page)).filter(isDisclosure);
  const collapsed = toggles.filter(({ states }) => states?.includes('collapsed'));
  const above = toggles.filter(({ line }) => line < first && line >= first - 2 * NEARBY_LINES);
  // Just above a list, a collapsed toggle is its filter. An open one heads a section, and the others are its like.
  const isSectioned = above.some((toggle) => !collapsed.includes(toggle));
  const closed = collapsed.find(
    ({ line }) => !rows.length || isSectioned || (line >= first && line <= last + NEARBY_LINES),
  );
  return closed && `${nameElement(closed)} is collapsed, and may hold more.`;
}

/** Whether a control shows or hides part of the page's content, rather than a menu. */
export function isDisclosure({ role, states = [], purpose, within }: Control): boolean {
  const isMenu =
    purpose === 'popup' || role === 'combobox' || within.some((group) => /^(navigation|menu)$/.test(group.role));
  return !isMenu && (states.includes('collapsed') || states.includes('expanded'));
}

export function controlsIn({ elements }: Observation, pieces: Piece[]): Control[] {
  const byId = new Map(elements.map((element) => [element.id, element]));
  return pieces.flatMap(({ id = '', line, within }) => {
    const element = byId.get(id);
    return element ? { ...element, line, within } : [];
  });
}

export function isUsable({ role, states }: PageElement): boolean {
  return /^(link|button|clickable|menuitem|tab)$/.test(role) && !states?.includes('disabled');
}

/** From the first line with a value of the first row to the end of the last row; the whole page if they are not on it. */
function rangeOf(rows: unknown[], lines: PageLine[]): LineRange {
  const texts = lines.map((line) => fold(wordsIn(line).join(' ')));
  const holds = (row: unknown): ((text: string) => boolean) => {
    const [longest] = valuesIn(row)
      .filter((value) => texts.some((text) => text.includes(value)))
      .sort((a, b) => b.length - a.length);
    return (text) => longest !== undefined && text.includes(longest);
  };
  const first = Math.max(0, texts.findIndex(holds(rows[0])));
  const found = texts.findLastIndex(holds(rows.at(-1)));
  if (found < 0) return { first, last: lines.length - 1 };
  const depth = lines[found]?.row ? (lines[found].depth ?? 0) + 1 : (lines[found]?.depth ?? 0);
  const after = depth ? lines.findIndex((line, index) => index > found && (line.depth ?? 0) < depth) : found + 1;
  return { first, last: (after < 0 ? lines.length : after) - 1 };
}

function valuesIn(row: unknown): string[] {
  if (typeof row === 'object') return Object.values(row ?? {}).flatMap(valuesIn);
  return row === undefined || row === '' ? [] : [fold(String(row))];
}

/** In a run of page numbers, the one after that which is marked, is no control, or links to this very page. */
function byNumber(pieces: Piece[], controls: Control[], url: string): Control[] {
  const byId = new Map(controls.map((control) => [control.id, control]));
  const inTable = ({ within }: Piece): boolean => within.some(({ role }) => role === 'table' || role === 'grid');
  const rowsWithText = new Set(
    pieces.filter((piece) => !piece.id && /\p{L}/u.test(piece.text) && inTable(piece)).map(({ row }) => row),
  );
  return pieces.flatMap((piece, index) => {
    const control = byId.get(piece.id ?? '');
    const before = pieces[index - 1];
    if (!control || !before || !isUsable(control) || !/^\d{1,4}$/.test(piece.text)) return [];
    if (piece.within.some(({ role }) => role === 'grid') || (inTable(piece) && rowsWithText.has(piece.row))) return [];
    if (Number(before.text.split(' ').at(-1)) !== Number(piece.text) - 1) return [];
    const current = byId.get(before.id ?? '');
    const isMarked = current?.states?.some((state) => /^(current|active|selected|pressed|disabled)$/.test(state));
    return !current || isMarked || current.href === url ? control : [];
  });
}

/** A link to this same address with one number raised or added: `?p=2`, `/seite/3`, `?start=40`. */
function byAddress(controls: Control[], url: string): Control | undefined {
  const formOf = (href = ''): string => href.replace(/\d+/g, '0');
  const steps = controls.flatMap((control) => {
    const step =
      control.href && /\D/.test(control.name) && control.purpose !== 'previous' ? stepBetween(url, control.href) : 0;
    return step === 1 || (step >= 5 && step % 5 === 0) ? { control, step } : [];
  });
  const [nearest] = steps.sort((a, b) => a.step - b.step);
  const alike = controls.filter(({ href, name }) => formOf(href) === formOf(nearest?.control.href) && /\D/.test(name));
  return new Set(alike.map(({ href }) => href)).size <= MOST_WORDED_LINKS ? nearest?.control : undefined;
}

/** By how much `href` raises the one number in which it differs from `url`; 0 if it is another address. */
function stepBetween(url: string, href: string): number {
  if (!URL.canParse(url) || !URL.canParse(href) || new URL(url).origin !== new URL(href).origin) return 0;
  const partsOf = (address: string): string[] =>
    address.slice(new URL(address).origin.length).match(/\d+|[^\d/?&=#._-]+/g) ?? [];
  const added = partsOf(href);
  const dropped: string[] = [];
  for (const part of partsOf(url)) {
    if (added.includes(part)) added.splice(added.indexOf(part), 1);
    else dropped.push(part);
  }
  const [to, another] = added.map(Number).filter(Number.isInteger);
  if (to === undefined || another !== undefined || dropped.length > 1 || added.length > 2 - dropped.length) return 0;
  // The first page mostly has no number. It is page 1, or offset 0.
  return to - (dropped.length ? Number(dropped[0]) : to === 2 ? 1 : 0) || 0;
}

/** A button, a link to this address with another query, or a link that comes straight after the list. */
function mayLeadOn({ name, href, purpose, line, states = [] }: Control, url: string, list: LineRange): boolean {
  if (purpose === 'previous' || purpose === 'popup' || states.includes('expanded') || /^\d$/.test(name)) return false;
  if (!href || !URL.canParse(url) || !href.startsWith('http')) return !/^(mailto|tel):/.test(href ?? '');
  const [here, there] = [new URL(url), new URL(href)];
  if (there.origin !== here.origin || stepBetween(href, url) > 0) return false;
  return there.pathname === here.pathname ? there.search !== here.search : line === list.last + 1;
}
