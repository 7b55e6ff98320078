// Decides which elements shape the page's text, and reads pieces of a finished tree.
import type { MarkedText, TreeElement, TreeKind, TreeNode } from '../../core/page-tree.ts';
import { fact } from './facts.ts';
import { FIELD_ROLES, GROUP_ROLES, LANDMARK_ROLES } from './roles.ts';

/** A control with more text than this keeps it as content. */
export const LONGEST_NAME = 120;
const LONGEST_ROW = 600;

/** The part that an element plays, or nothing when its content simply flows on in its parent. */
export function kindOf(element: Element, role: string, display: string, children: TreeNode[]): TreeKind | undefined {
  if (role === 'heading' || role === 'cell') return role;
  if (role === 'row' || role === 'listitem') return 'row';
  if (LANDMARK_ROLES.has(role)) return 'group';
  if (GROUP_ROLES.has(role) && hasName(element)) return 'group';
  if (display === 'inline' || display.startsWith('ruby')) return undefined;
  if (hasSeveralParts(children) && element.localName !== 'p' && hasTwin(element) && isShort(children)) return 'row';
  if (display === 'contents') return undefined;
  return display.startsWith('inline') && children.every(flows) ? undefined : 'block';
}

function hasName(element: Element): boolean {
  return (
    element.hasAttribute('aria-label') ||
    element.hasAttribute('aria-labelledby') ||
    element.firstElementChild?.localName === 'legend'
  );
}

function flows(node: TreeNode): boolean {
  return !isElement(node) || node.kind === 'control';
}

function hasSeveralParts(children: TreeNode[]): boolean {
  const elements = children.filter(isElement);
  if (elements.length !== 1) return elements.length > 1;
  const [only] = elements;
  return (
    children.some((child) => !isElement(child) && isContent(child)) ||
    (only?.kind === 'block' && hasSeveralParts(only.children))
  );
}

export function isShort(children: TreeNode[], longest = LONGEST_ROW): boolean {
  let room = longest;
  const fits = (node: TreeNode): boolean => {
    room -= isElement(node) ? (node.name?.length ?? 0) + 1 : wordsOf(node).length;
    return room > 0 && (!isElement(node) || node.children.every(fits));
  };
  return children.every(fits);
}

/** Cards and rows that are made of plain boxes show themselves by repeating. */
export const hasTwin = fact((element: Element): boolean => {
  const isTwin = (other: Element | null): boolean =>
    other?.localName === element.localName && other.classList[0] === element.classList[0];
  return isTwin(element.nextElementSibling) || isTwin(element.previousElementSibling);
});

export function isElement(node: TreeNode | undefined): node is TreeElement {
  return typeof node === 'object' && node.kind !== 'text';
}

export function wordsOf(node: string | MarkedText): string {
  return typeof node === 'string' ? node : node.text;
}

/** White space and our own notes are not, so neither gives the page any structure. */
export function isContent(node: TreeNode): boolean {
  return isElement(node) || (node !== ' ' && wordsOf(node).trim() !== '');
}

export function hasKind(nodes: TreeNode[], kind: TreeKind): boolean {
  return nodes.some((node) => isElement(node) && (node.kind === kind || hasKind(node.children, kind)));
}

/** A search box in a list that has opened is not the list's own field. */
export function hasOwnField(nodes: TreeNode[]): boolean {
  return nodes.some(
    (node) =>
      isElement(node) && (FIELD_ROLES.has(node.role ?? '') || (node.kind !== 'group' && hasOwnField(node.children))),
  );
}

export function controlsIn(nodes: TreeNode[], found: TreeElement[] = []): TreeElement[] {
  for (const node of nodes) {
    if (!isElement(node)) continue;
    if (node.kind === 'control') found.push(node);
    else controlsIn(node.children, found);
  }
  return found;
}

/** The words in `nodes`, with `between` separating blocks. `most` keeps only the first few blocks. */
export function textOf(nodes: TreeNode[], between: string, most = Number.POSITIVE_INFINITY): string {
  if (nodes.length < 2 && typeof nodes[0] !== 'object') return nodes[0]?.trim() ?? '';
  const blocks = [''];
  const add = (node: TreeNode): void => {
    if (typeof node === 'string') blocks[blocks.length - 1] += node;
    else if (node.kind === 'text') add(node.symbol ? ' ' : node.text);
    else if (node.kind === 'control') add(` ${node.name ?? ''} `);
    else {
      blocks.push('');
      node.children.forEach(add);
      blocks.push('');
    }
  };
  nodes.forEach(add);
  return blocks
    .map((block) => block.trim())
    .filter(Boolean)
    .slice(0, most)
    .join(between);
}
