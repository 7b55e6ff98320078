// Decides which elements shape the page's text, and reads pieces of a finished tree.
import type { TreeElement, TreeKind, TreeNode } from '../../core/page-tree.ts';
import { findElement } from './registry.ts';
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
  if (display === 'inline') return undefined;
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
  return typeof node === 'string' || node.kind === 'control';
}

function hasSeveralParts(children: TreeNode[]): boolean {
  const elements = children.filter((child) => typeof child === 'object');
  if (elements.length !== 1) return elements.length > 1;
  const [only] = elements;
  return (
    children.some((child) => typeof child === 'string' && child.trim()) ||
    (only?.kind === 'block' && hasSeveralParts(only.children))
  );
}

function isShort(children: TreeNode[]): boolean {
  let room = LONGEST_ROW;
  const fits = (node: TreeNode): boolean => {
    room -= typeof node === 'string' ? node.length : (node.name?.length ?? 0) + 1;
    return room > 0 && (typeof node === 'string' || node.children.every(fits));
  };
  return children.every(fits);
}

/** Cards and rows that are made of plain boxes show themselves by repeating. */
function hasTwin(element: Element): boolean {
  const isTwin = (other: Element | null): boolean =>
    other?.localName === element.localName && other.classList[0] === element.classList[0];
  return isTwin(element.nextElementSibling) || isTwin(element.previousElementSibling);
}

export function isContent(node: TreeNode): boolean {
  return typeof node !== 'string' || (node !== ' ' && node.trim() !== '');
}

export function hasRows(nodes: TreeNode[]): boolean {
  return nodes.some((node) => typeof node === 'object' && (node.kind === 'row' || hasRows(node.children)));
}

/** A search box in a list that has opened is not the list's own field. */
export function hasOwnField(nodes: TreeNode[]): boolean {
  return nodes.some(
    (node) =>
      typeof node === 'object' &&
      (FIELD_ROLES.has(node.role ?? '') || (node.kind !== 'group' && hasOwnField(node.children))),
  );
}

export function isRepeated(key: number): boolean {
  const element = findElement(key);
  return element !== undefined && hasTwin(element);
}

export function controlsIn(nodes: TreeNode[], found: TreeElement[] = []): TreeElement[] {
  for (const node of nodes) {
    if (typeof node === 'string') continue;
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
