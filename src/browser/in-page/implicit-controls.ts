// An element with no role that reacts to the pointer may be a control, or may only listen on behalf of its content.
import type { TreeElement, TreeNode } from '../../core/page-tree.ts';
import { squash } from '../../core/text.ts';
import { frontsTextArea } from './fields.ts';
import { listening } from './registry.ts';
import { controlsIn, hasRows, isContent, isRepeated, LONGEST_NAME, textOf } from './structure.ts';
import { styleOf } from './visibility.ts';
import type { Visit } from './visit.ts';

/**
 * A `textbox` or a `clickable` becomes a control of that role. The others keep their structure: a `handle` to click it
 * by goes before the content, and a `named handle` takes the content's place.
 */
export type ImplicitControlKind = 'textbox' | 'clickable' | 'handle' | 'named handle';

const ACTIVE_CURSORS = new Set(['pointer', 'grab', 'move']);

export function treatmentOf(visit: Visit, viewportWidth: number): ImplicitControlKind | undefined {
  const { element, tag, role, cursor, children } = visit;
  if (cursor === 'text' && hasOwnCursor(visit) && visit.visible && frontsTextArea(element)) return 'textbox';
  const draggable = element.getAttribute('draggable') === 'true';
  const looksActive = draggable || (ACTIVE_CURSORS.has(cursor) && hasOwnCursor(visit));
  const listens = listening.has(element);
  if ((!looksActive && !listens) || tag === 'body' || tag === 'html' || !visit.visible) return undefined;

  const inner = controlsIn(children);
  const text = squash(textOf(children, ' '));
  const onlyWraps = inner.length > 0 && text === squash(inner.map(({ name }) => name).join(' '));
  const onlyLendsCursor = cursor === 'pointer' && !listens && !draggable && role !== 'row';
  if (onlyWraps && (inner.length === 1 ? inner[0]?.role !== 'clickable' : onlyLendsCursor)) return undefined;
  if (!looksActive) {
    const delegates = inner.length > 0 && role !== 'row' && role !== 'listitem';
    if (delegates || offerItems(children) || text.length > LONGEST_NAME || hasRows(children)) return undefined;
    if (!text && visit.box.right - visit.box.left > viewportWidth / 2) return undefined;
  }
  const isPlain = !inner.length && role !== 'row' && text.length <= LONGEST_NAME;
  if (role !== 'cell' && role !== 'heading' && (isPlain || (inner.length === 1 && !text))) return 'clickable';
  return isPlain ? 'named handle' : 'handle';
}

function hasOwnCursor({ cursor, parent, element: { parentElement } }: Visit): boolean {
  return cursor !== (parent?.cursor ?? (parentElement && styleOf(parentElement).cursor));
}

/** Under a listening container, each of several like items is what a person would click. */
function offerItems(children: TreeNode[]): boolean {
  const items = children.filter(isContent);
  const isPlainItem = (item: TreeNode): item is TreeElement =>
    typeof item === 'object' && item.children.every((part) => typeof part === 'string') && isRepeated(item.key);
  if (items.length < 2 || !items.every(isPlainItem)) return false;
  for (const item of items) {
    const name = squash(item.children.join(''));
    if (name.length <= LONGEST_NAME)
      item.children = [{ ...item, kind: 'control', role: 'clickable', name, children: [] }];
  }
  return true;
}
