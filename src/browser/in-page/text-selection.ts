// Selects a part of an element's text, by its offsets in `selectableText`.
import type { Point } from '../../core/action.ts';
import { descendants, elementAt, holds, lineage } from './flat-tree.ts';
import { styleOf } from './measures.ts';
import { elementOf } from './registry.ts';

/** A text node, and the offset at which it starts in the whole. */
interface Run {
  node: Text;
  start: number;
}

function isTextField(element: Element): element is HTMLInputElement | HTMLTextAreaElement {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
}

function runsOf(root: Element): { text: string; runs: Run[] } {
  const runs: Run[] = [];
  let text = '';
  let lastBlock: Element | undefined;
  for (const node of descendants(root)) {
    if (node instanceof HTMLBRElement) text += '\n';
    if (!(node instanceof Text) || node.parentElement?.checkVisibility({ visibilityProperty: true }) === false)
      continue;
    const block = [...lineage(node)].find((at) => !/^(inline|contents)/.test(styleOf(at).display));
    if (lastBlock && block !== lastBlock) text += '\n';
    lastBlock = block;
    runs.push({ node, start: text.length });
    text += node.data;
  }
  return { text, runs };
}

/** A field's value, or the text that an element draws. It is not redacted. */
export function selectableText(key: number): string {
  const element = elementOf(key);
  return isTextField(element) ? element.value : runsOf(element).text;
}

function rangeIn(element: Element, start: number, end: number): Range {
  const { runs } = runsOf(element);
  const first = runs.findLast((run) => run.start <= start) ?? runs[0];
  const last = runs.findLast((run) => run.start < end);
  const range = document.createRange();
  if (!first || !last) return range;
  range.setStart(first.node, Math.max(0, Math.min(start - first.start, first.node.length)));
  range.setEnd(last.node, Math.min(end - last.start, last.node.length));
  return range;
}

/** Returns false for a field that has no way to say what is selected, such as one for a number. */
export function selectRange(key: number, start: number, end: number): boolean {
  const element = elementOf(key);
  if (isTextField(element)) {
    element.focus();
    if (element.selectionStart === null) return false;
    element.setSelectionRange(start, end);
    return true;
  }
  // Keys go to the field that has the focus, wherever the selection is.
  const editor = [...lineage(element)].findLast((at) => at.isContentEditable);
  if (editor) editor.focus({ preventScroll: true });
  else if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  const { startContainer, startOffset, endContainer, endOffset } = rangeIn(element, start, end);
  startContainer.parentElement?.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  getSelection()?.setBaseAndExtent(startContainer, startOffset, endContainer, endOffset);
  return true;
}

/** Pages offer what can be done with a selection when the button comes up on it. */
export function releaseOnSelection(): void {
  const selection = getSelection();
  const holder = selection?.isCollapsed ? undefined : selection?.focusNode?.parentElement;
  const box = holder && [...(selection?.getRangeAt(0).getClientRects() ?? [])].at(-1);
  if (!box) return;
  const where = { bubbles: true, composed: true, clientX: box.right, clientY: (box.top + box.bottom) / 2 };
  holder.dispatchEvent(new PointerEvent('pointerup', { ...where, pointerType: 'mouse', isPrimary: true }));
  holder.dispatchEvent(new MouseEvent('mouseup', where));
}

/** Where the pointer goes to select a part of what a code editor draws. Nothing if that is not all in view. */
export function endsOfRange(key: number, start: number, end: number): Point[] | undefined {
  const element = elementOf(key);
  const boxes = [...rangeIn(element, start, end).getClientRects()];
  const [first, last] = [boxes[0], boxes.at(-1)];
  if (!first || !last) return undefined;
  const ends = [
    { x: first.left + 1, y: (first.top + first.bottom) / 2 },
    { x: last.right - 1, y: (last.top + last.bottom) / 2 },
  ];
  const isReached = ({ x, y }: Point): boolean => {
    const hit = elementAt(x, y);
    return hit !== null && holds(element, hit);
  };
  return ends.every(isReached) ? ends : undefined;
}
