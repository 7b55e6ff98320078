// Writes a locator for an element: by role or label, and narrowed only as far as its look-alikes make necessary.
import type { Observation, PageElement } from '../core/observation.ts';
import { type Piece, piecesOf } from '../core/page-text.ts';
import { fold } from '../core/text.ts';
import { signatureOf } from '../perception/element-identity.ts';
import { literal, object } from './code.ts';
import type { TestFile } from './test-file.ts';

/** Where a locator is written: the file, the name of the tab in it, and the page as it was last seen. */
export interface Place {
  file: TestFile;
  tab: string;
  page: Observation;
}

export function scopeOf({ file, tab }: Place, frames: string[] = []): string {
  return frames.reduce((scope, name) => `(await ${file.call('frameNamed', scope, file.text(name))})`, tab);
}

export function framesOf({ within }: Piece): string[] {
  return within.flatMap(({ role, name = '' }) => (role === 'frame' ? name : []));
}

/** Nothing is returned for an element that has neither a name nor a role to go by. */
export function locatorOf(element: PageElement, place: Place): string | undefined {
  const { file, page } = place;
  const scope = scopeOf(place, element.frames);
  if (element.role === 'frame') return `${scopeOf(place, [...(element.frames ?? []), element.name])}.locator('html')`;
  const own = finderOf(element, file);
  if (!own) return undefined;

  const isLike = (other: PageElement): boolean =>
    finderOf(other, file) === own && String(other.frames) === String(element.frames);
  const likes = page.elements.filter((other) => other.role === element.role && isLike(other));
  // An element that was redrawn since the page was observed is listed under another id.
  const twins = likes.filter((other) => signatureOf(other) === signatureOf(element));
  const self = likes.find(({ id }) => id === element.id) ?? (twins.length === 1 ? twins[0] : undefined);
  const rivals = likes.filter((other) => other !== self);
  // A script, or the token budget, may have kept the element's rivals out of sight.
  const isSeen = !page.truncated && likes.length > rivals.length;
  if (!rivals.length && (isSeen || !element.row || element.row === element.name)) return `${scope}.${own}`;

  const piece = piecesOf(page).find(({ id }) => id === (self ?? element).id);
  const inRow = rivals.filter(({ row }) => row === element.row);
  const inGroup = rivals.filter(({ group }) => group === element.group);
  if (element.row && !inRow.length) return byRow(element, rivals, { ...place, scope, own, piece });
  if (element.group && !inGroup.length) return byGroup(element.group, { ...place, scope, own, piece });
  // With no place to go by, Playwright refuses to choose, which is better than a guess.
  return self ? `${scope}.${own}.nth(${likes.indexOf(self)})` : `${scope}.${own}`;
}

function finderOf({ role, name, selector, states = [] }: PageElement, file: TestFile): string | undefined {
  const exactly = (method: string): string => `${method}(${file.text(name)}, { exact: true })`;
  if (selector === 'label' || selector === 'summary' || selector === '[role=combobox]')
    return `locator(${literal(selector)}, ${object({ hasText: file.text(name) })})`;
  if (selector) return `locator(${literal(selector)})`;
  if (/^(canvas|video|audio)$/.test(role)) return `locator(${literal(role)})`;
  if (role === 'pane') return name ? exactly('getByLabel') : undefined;
  if (role === 'text')
    return name ? `getByText(${file.text(name.replace(/…$/, ''))}).filter({ visible: true })` : undefined;
  if (role === 'clickable') return name ? `${exactly('getByText')}.filter({ visible: true })` : undefined;
  if (name && states.includes('file')) return exactly('getByLabel');
  const kind = literal(states.includes('multiple') ? 'listbox' : role);
  return name ? `getByRole(${kind}, ${object({ name: file.call('named', file.text(name)) })})` : `getByRole(${kind})`;
}

type Narrowing = Place & { scope: string; own: string; piece: Piece | undefined };

function byRow({ row = '', name }: PageElement, rivals: PageElement[], where: Narrowing): string {
  const { file, page, scope, own, piece } = where;
  const parts = row.split(' | ').filter((part) => !part.endsWith('…') && part !== name);
  const others = rivals.map((rival) => rival.row?.split(' | ') ?? []);
  // As many parts as it takes to have some words, and to be unlike every other row.
  const enough = (count: number): boolean =>
    /\p{L}/u.test(parts.slice(0, count).join('')) &&
    !others.some((other) => parts.slice(0, count).every((part) => other.includes(part)));
  const texts = parts.slice(0, parts.findIndex((_, index) => enough(index + 1)) + 1 || undefined);

  const line = piecesOf(page).filter((each) => each.line === piece?.line);
  const fillsCell = ({ cell }: Piece): boolean => line.filter((each) => each.cell === cell).length === 1;
  const isCell = (text: string): boolean =>
    line.some((each) => each.text === text && (each.role === 'link' || (each.role === 'text' && fillsCell(each))));
  if (/^(table|grid)$/.test(piece?.within.at(-1)?.role ?? '') && texts.every(isCell)) {
    const filters = texts.map((text) => `.filter({ has: ${scope}.getByText(${file.text(text)}, { exact: true }) })`);
    return `${scope}.getByRole('row')${filters.join('')}.${own}`;
  }
  // Any box with "Birchwood" in it has "Birch" too.
  const has = (within: string[], text: string): boolean => fold(within.join(' ')).includes(fold(text));
  const lookAlikes = others
    .filter((other) => texts.every((text) => has(other, text)))
    .flatMap((other) => other.find((part) => !has([row], part)) ?? []);
  const lists = [texts, ...(lookAlikes.length ? [lookAlikes] : [])];
  const written = lists.map((list) => `[${list.map((text) => file.text(text)).join(', ')}]`);
  return file.call('near', scope, `${scope}.${own}`, ...written);
}

function byGroup(group: string, { file, page, scope, own, piece }: Narrowing): string {
  const name = file.text(group);
  const isHeading = piecesOf(page).some(({ role, text }) => role === 'heading' && text === group);
  const holder = piece?.within.findLast((each) => each.name === group && each.role !== 'frame');
  if (holder && !isHeading)
    return holder.role === 'pane'
      ? `${scope}.getByLabel(${name}, { exact: true }).${own}`
      : `${scope}.getByRole(${literal(holder.role)}, { name: ${name}, exact: true }).${own}`;
  const heading = `${scope}.getByRole('heading', { name: ${name}, exact: true })`;
  return `${heading}.locator('xpath=following::*').and(${scope}.${own}).first()`;
}
