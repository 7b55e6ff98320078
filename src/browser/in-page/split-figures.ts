// A price whose sign, units and cents are boxes of their own is still one figure.
import type { TreeNode } from '../../core/page-tree.ts';
import { descendants } from './flat-tree.ts';
import { hasKind, isContent, isElement, textOf } from './structure.ts';
import { seamBetween } from './text-reader.ts';
import { isDrawn } from './visibility.ts';
import type { ChildSpan, Visit } from './visit.ts';

const MOST_PARTS = 6;
const ENDS_PART = /[\d\p{Sc}.,+−-]$/u;
const STARTS_PART = /^[.,]?\d|^[\p{Sc}%.,]/u;

/** Makes running text of an element's boxes, if all are plain words and two of them meet within a figure. */
export function joinSplitFigure(visit: Visit): void {
  const { spans, children, role } = visit;
  if (spans.length < 2 || spans.length > MOST_PARTS || role === 'row' || !spans.every(isPlain)) return;
  // The minus of a stepper is no sign of the figure beside it.
  if (hasKind(children, 'control')) return;
  const isSideBySide = visit.display.endsWith('flex') || spans.every((span) => span.visit.display.startsWith('inline'));
  if (!isSideBySide && spans[0]?.visit.style.float === 'none') return;
  const seams = spans.map((span, index) => {
    const before = spans[index - 1];
    return before && !children.slice(before.end, span.start).some(isContent) ? seamOf(before.visit, span.visit) : ' ';
  });
  if (seams.every((seam) => seam === ' ')) return;
  const joined: TreeNode[] = [];
  spans.forEach(({ visit: part, start }, index) => {
    const between = children.slice(spans[index - 1]?.end ?? 0, start);
    if (seams[index] === ' ') joined.push(...between, ' ');
    else joined.push(seams[index] ?? '');
    joined.push(...part.children.filter(isContent).map(trimmed));
  });
  children.splice(0, spans.at(-1)?.end ?? 0, ...joined, ' ');
  spans.length = 0;
  visit.markReworded();
}

function isPlain({ visit: { children, role }, start, end }: ChildSpan): boolean {
  return !role && end > start && children.filter(isContent).length === 1 && !children.some(isElement);
}

function trimmed(node: TreeNode): TreeNode {
  if (isElement(node)) return node;
  return typeof node === 'string' ? node.trim() : { ...node, text: node.text.trim() };
}

function seamOf(before: Visit, after: Visit): string {
  if (!ENDS_PART.test(textOf(before.children, '')) || !STARTS_PART.test(textOf(after.children, ''))) return ' ';
  const [last, first] = [textsIn(before.element).at(-1), textsIn(after.element)[0]];
  return last && first ? seamBetween(last, first, true) : ' ';
}

function textsIn(element: Element): Text[] {
  return [...descendants(element)].filter(
    (node): node is Text => node instanceof Text && /\S/.test(node.data) && isDrawn(node.parentElement ?? element),
  );
}
