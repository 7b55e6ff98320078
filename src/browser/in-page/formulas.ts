// MathML draws its meaning: what lies over a bar, under a root or in a corner. This writes that on one line.
import type { TreeNode } from '../../core/page-tree.ts';
import { isContent, isElement, textOf } from './structure.ts';
import type { Visit } from './visit.ts';

/** What is written before each part but the first. */
const SIGNS: Record<string, string[]> = {
  mfrac: ['/'],
  msub: ['_'],
  msup: ['^'],
  msubsup: ['_', '^'],
  munder: ['_'],
  mover: ['^'],
  munderover: ['_', '^'],
};
const NEEDS_NO_BRACKETS = /^(\d[\d.,]*|\p{L}+|.|[([][^()[\]]*[)\]])$/u;

/** Makes running text of the parts of a MathML element, each of which has been read as a block. */
export function writeFormula(visit: Visit): void {
  const { element, children, spans } = visit;
  if (!spans.length || !(element instanceof MathMLElement)) return;
  const drawn = new Map<Element, TreeNode[]>(
    spans.map(({ visit: part, start, end }) => [part.element, children.slice(start, end).filter(isContent)]),
  );
  const hasOwnText = [...drawn.values()].flat().length < children.filter(isContent).length;
  if (hasOwnText) return;
  const parts = [...element.children].map((child) => drawn.get(child)?.flatMap(unwrapped) ?? []);
  children.splice(0, children.length, ...written(element, parts));
  spans.length = 0;
  visit.markReworded();
}

/** The same for a name, given the words of each of the element's children. */
export function formulaText(element: Element, words: string[]): string {
  const parts = words.map((part) => (part.trim() ? [part.trim()] : []));
  return textOf(written(element, parts), ' ');
}

function written(element: Element, parts: TreeNode[][]): TreeNode[] {
  const { localName: tag } = element;
  const [first = [], ...rest] = parts;
  if (tag === 'msqrt') return ['√', ...bracketed(joined(parts, ' '))];
  if (tag === 'mroot') return [...bracketed(first), '^(1/', ...bracketed(joined(rest, ' ')), ')'];
  // An empty cell keeps its column.
  if (tag === 'mtr') return [...first, ...rest.flatMap((part) => [', ', ...part])];
  // With no bar it is no fraction, but such as a binomial coefficient.
  if (tag === 'mtable' || Number.parseFloat(element.getAttribute('linethickness') ?? '') === 0)
    return joined(parts, '; ');
  const signs = SIGNS[tag];
  if (!signs) return joined(parts, ' ');
  return [
    ...bracketed(first),
    ...rest.flatMap((part, index) => (part.length ? [signs[index] ?? ' ', ...bracketed(part)] : [])),
  ];
}

function joined(parts: TreeNode[][], separator: string): TreeNode[] {
  const filled = parts.filter((part) => part.some(isContent));
  return filled.flatMap((part, index) => (index ? [separator, ...part] : part));
}

function bracketed(part: TreeNode[]): TreeNode[] {
  return !part.length || NEEDS_NO_BRACKETS.test(textOf(part, ' ')) ? part : ['(', ...part, ')'];
}

function unwrapped(node: TreeNode): TreeNode[] {
  return isElement(node) && (node.kind === 'block' || node.kind === 'row') ? node.children.flatMap(unwrapped) : [node];
}
