// An element with no role that reacts to the pointer may be a control, or may only listen on behalf of its content.
import type { TreeElement, TreeNode } from '../../core/page-tree.ts';
import { squash } from '../../core/text.ts';
import { checked } from './facts.ts';
import { frontsTextArea } from './fields.ts';
import { SHAPES } from './graphics.ts';
import { type Box, styleOf } from './measures.ts';
import { ariaName, iconWord, tooltipOf } from './names.ts';
import { findElement, listensFor, listensToPointer } from './registry.ts';
import { controlsIn, hasKind, hasTwin, isContent, isElement, LONGEST_NAME, textOf } from './structure.ts';
import type { Visit } from './visit.ts';

/**
 * A `textbox` or a `clickable` becomes a control of that role. The others keep their structure: a `handle` to click it
 * by goes before the content, and a `named handle` takes the content's place. With `items`, it is no control itself,
 * and each of those is.
 */
export type Treatment = 'textbox' | 'clickable' | 'handle' | 'named handle' | { items: TreeElement[] };

const ACTIVE_CURSOR = /^(pointer|grab|grabbing|move|cell|crosshair|zoom-in|copy|\w+-resize)$/;
/** In a drawing with more shapes than this, one listener serves a chart's tooltips or a map's panning. */
const MOST_OFFERED_SHAPES = 200;

export function treatmentOf(visit: Visit, viewport: Box): Treatment | undefined {
  const { element, tag, role, cursor, children } = visit;
  if (cursor === 'text' && hasOwnCursor(visit) && visit.visible && checked(() => frontsTextArea(element)))
    return 'textbox';
  const draggable = element.getAttribute('draggable') === 'true';
  const looksActive = draggable || (ACTIVE_CURSOR.test(cursor) && hasOwnCursor(visit));
  const listens = listensToPointer(element) || isServedByOthers(visit);
  if ((!looksActive && !listens) || tag === 'body' || tag === 'html' || !visit.visible) return undefined;

  const isRoot = children.some(isContent) && holdsThePage(visit, viewport);
  const items = draggable ? [] : itemsOf(visit, looksActive, isRoot);
  if (items.length) return { items };
  if (isRoot || (visit.drawing === visit && hasKind(children, 'control'))) return undefined;

  const inner = controlsIn(children).filter((control) => !accessories.has(control));
  const text = squash(textOf(children, ' '));
  const onlyWraps = inner.length > 0 && text === squash(inner.map(({ name }) => name).join(' '));
  const onlyLendsCursor = cursor === 'pointer' && !listens && !draggable && role !== 'row';
  if (onlyWraps && (inner.length === 1 ? inner[0]?.role !== 'clickable' : onlyLendsCursor)) return undefined;
  if (!looksActive) {
    const isItem = role === 'row' || role === 'listitem';
    if ((inner.length > 0 && !isItem) || text.length > LONGEST_NAME || hasKind(children, 'row')) return undefined;
    if (!text && visit.box.right - visit.box.left > viewport.right / 2 && role !== 'cell') return undefined;
  }
  const isPlain = !inner.length && role !== 'row' && text.length <= LONGEST_NAME;
  const keepsItsPart =
    role === 'cell' || role === 'heading' || (role === 'listitem' && !looksActive && isAddressedByDocument(visit));
  if (!keepsItsPart && (isPlain || (inner.length === 1 && !text))) return 'clickable';
  return isPlain ? 'named handle' : 'handle';
}

function hasOwnCursor({ cursor, parent, element: { parentElement } }: Visit): boolean {
  return cursor !== (parent?.cursor ?? (parentElement && styleOf(parentElement).cursor));
}

/** An application listens at its root for everything in it. */
function holdsThePage({ element, box, children }: Visit, viewport: Box): boolean {
  const isLarge = box.right - box.left > viewport.right * 0.8 && box.bottom - box.top > viewport.bottom * 0.7;
  const isAllThere = element.parentElement === document.body && element.querySelector('main,h1') !== null;
  return isLarge || isAllThere || hasKind(children, 'frame');
}

/** Whether an element with no listener of its own shows by other signs that one further out acts for it. */
function isServedByOthers(visit: Visit): boolean {
  const { element, role, parent, drawing } = visit;
  if (visit.control) return false;
  if (drawing && drawing !== visit)
    return listensFor(drawing.element, 'click') && drawing.shapeCount <= MOST_OFFERED_SHAPES && element.matches(SHAPES);
  if (isAddressedByDocument(visit)) return true;
  // A roving tabindex: the arrow keys move the focus among the items of a list, a tree or a grid.
  if (element.hasAttribute('tabindex') && role !== 'heading') {
    const isItem = (at: Visit | undefined): boolean => /^(row|listitem|cell)$/.test(at?.role ?? '');
    const peerRoves = (): boolean =>
      (element.nextElementSibling ?? element.previousElementSibling)?.hasAttribute('tabindex') === true;
    return isItem(visit) || isItem(parent) || (hasTwin(element) && checked(peerRoves));
  }
  return role === 'cell' && visit.tag !== 'th' && !visit.children.some(isContent) && isInEditableGrid(visit);
}

const ADDRESS = /^data-([\w-]+-)?(id|key|href|url|link|path|file)$/;
const COMMAND = /^data-(action|(bs-)?(toggle|dismiss))$/;

/** Nearly every page listens on its document, so it takes an attribute that would tell that listener what was clicked. */
function isAddressedByDocument({ element, role, children }: Visit): boolean {
  if (!element.hasAttributes() || !(listensFor(document, 'click') || listensFor(document.body, 'click'))) return false;
  const isItem = role === 'row' || role === 'listitem';
  const says = (name: string): boolean =>
    COMMAND.test(name)
      ? !/tooltip|->(?<!click->)/.test(element.getAttribute(name) ?? '')
      : ADDRESS.test(name) &&
        (isItem || (role !== 'cell' && hasTwin(element) && styleOf(element).display !== 'inline'));
  return element.getAttributeNames().some(says) && children.some(isContent) && !hasKind(children, 'control');
}

/** An empty cell has no words to be called by, so it needs an id if anything would come of clicking it. */
function isInEditableGrid({ element, cursor }: Visit): boolean {
  const table = element.closest('table,[role=grid],[role=treegrid]');
  if (!table || element.matches('[role$=header],thead *')) return false;
  const holders = [table, element.parentElement?.parentElement ?? table];
  return cursor === 'cell' || table.matches('[role$=grid]') || holders.some((at) => listensFor(at, 'dblclick'));
}

/** Under a listening container, each of several like items is what a person would click or drag. */
function itemsOf(visit: Visit, looksActive: boolean, isRoot: boolean): TreeElement[] {
  const { element, role, children } = visit;
  const isList = /^(list|table|grid|treegrid|tree)$/.test(role) || visit.tag === 'tbody';
  if (visit.control || role === 'row' || role === 'cell' || (looksActive && !isList)) return [];
  const content = unwrapped(children);
  const direct = content.filter(isElement).filter(({ kind }) => kind === 'row' || kind === 'block');
  const areAlike = direct.length === content.length && direct.every((item) => isRepeated(item));
  const isSortable = listensFor(element, 'press') && listensFor(element, 'drop');
  // A list that is sorted by dragging waits for a press on its items, whatever they hold.
  const awaitsPress = isSortable || (areAlike && listensFor(element, 'press') && !listensFor(element, 'click'));
  const isOwnChild = ({ key }: TreeElement): boolean => findElement(key)?.parentElement === element;
  if (awaitsPress && !isRoot && direct.length > 0 && direct.every(isOwnChild)) return direct;

  const rows = rowsIn(children);
  const isUnselectable = ({ key }: TreeElement): boolean => styleOf(findElement(key) ?? element).userSelect === 'none';
  const appLike = rows.filter((row) => isUnselectable(row) && !controlsIn(ownPartOf(row)).length);
  if (isRoot && !isList) return appLike;
  const isBare = (item: TreeElement): boolean => !controlsIn(ownPartOf(item)).some(({ name }) => name);
  if (areAlike && direct.length > 1 && !direct.some(({ children: parts }) => hasKind(parts, 'row')))
    return direct.every(isBare) ? direct.filter((item) => !isHeaderRow(item)) : appLike;
  // Rows that have controls of their own are served through those, and a list among prose is only a part of it.
  const declared = rows.filter((row) => !row.guessed && !isHeaderRow(row));
  const wordsIn = (nodes: TreeNode[]): number => textOf(nodes, '').length;
  const isMost = declared.reduce((sum, row) => sum + wordsIn(ownPartOf(row)), 0) > wordsIn(children) / 2;
  return isMost && declared.filter(isBare).length > declared.length / 2 ? declared.filter(isBare) : appLike;
}

/** The content of an element, inside whatever only wraps it. */
function unwrapped(nodes: TreeNode[]): TreeNode[] {
  const content = nodes.filter(isContent);
  const [only] = content;
  const isWrapper = content.length === 1 && only && isElement(only) && /^(block|group)$/.test(only.kind);
  return isWrapper && only.children.some(isElement) ? unwrapped(only.children) : content;
}

function rowsIn(nodes: TreeNode[], found: TreeElement[] = []): TreeElement[] {
  for (const node of nodes) {
    if (!isElement(node) || node.kind === 'control') continue;
    if (node.kind === 'row') found.push(node);
    rowsIn(node.children, found);
  }
  return found;
}

/** What an item shows before the items that are nested in it. */
export function ownPartOf({ children }: TreeElement): TreeNode[] {
  const nested = children.findIndex((child) => hasKind([child], 'row'));
  return nested < 0 ? children : children.slice(0, nested);
}

function isRepeated({ key }: TreeElement): boolean {
  const element = findElement(key);
  return element !== undefined && hasTwin(element);
}

function isHeaderRow({ key }: TreeElement): boolean {
  const row = findElement(key);
  return row?.matches('tr:not(:has(> td)),thead *,:has(> [role=columnheader])') === true;
}

/** Small controls inside another that do something of their own, such as the cross that closes a tab. */
export const accessories = new WeakSet<TreeElement>();

const CROSS = /^[×✕✖✗✘⨯╳x]$/i;
const CLOSES = /close|remove|delete|dismiss/i;

/** What to call a wordless part of a tab, a chip or an item, if it does something of its own. */
export function accessoryName(visit: Visit): string | undefined {
  const { element, children, parent, control } = visit;
  if (!parent || children.length > 3 || element.childElementCount > 1 || element instanceof SVGGeometryElement)
    return undefined;
  const inItem = /^(tab|treeitem|option)$/.test(control?.role ?? '');
  const hasListener = listensToPointer(element);
  if (!inItem && !(hasListener && (control || isInClickable(parent)))) return undefined;
  const text = textOf(children, ' ');
  if (hasKind(children, 'control') || (text && !CROSS.test(text)) || !visit.visible) return undefined;
  const label = ariaName(element) || tooltipOf(element);
  const closes = text !== '' || CLOSES.test(`${label} ${element.getAttribute('class')}`);
  return closes ? label || 'close' : hasListener ? label || iconWord(element) || undefined : undefined;
}

function isInClickable(parent: Visit): boolean {
  return [parent, parent.parent].some((at) => at && (at.cursor === 'pointer' || listensToPointer(at.element)));
}
