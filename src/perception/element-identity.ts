// What an element means to a person: its role, its name, and the row or group that it belongs to.
import type { PageElement } from '../core/observation.ts';
import { clip, quote, squash } from '../core/text.ts';
import type { PageNode } from './snapshot.ts';

const LONGEST_ROW = 200;
const MOST_PARTS = 24;

/** A piece of a node's text: one run of plain text, or one control's name. */
export interface Part {
  text: string;
  /** The control that it names, if it does. */
  control?: PageNode;
}

const partsByNode = new WeakMap<PageNode, Part[]>();

export function partsOf(node: PageNode): Part[] {
  const known = partsByNode.get(node);
  if (known) return known;
  const parts: Part[] = [];
  let run = '';
  const flush = (): void => {
    if (run.trim()) parts.push({ text: squash(run) });
    run = '';
  };
  if (node.name && !(node.kind === 'control' && node.children.length))
    parts.push({ text: node.name, control: node.kind === 'control' ? node : undefined });
  for (const child of node.children) {
    if (typeof child === 'string') run += child;
    else {
      flush();
      for (const part of partsOf(child)) parts.push(part);
    }
  }
  flush();
  partsByNode.set(node, parts);
  return parts;
}

export function textOf(node: PageNode): string {
  return partsOf(node)
    .map((part) => part.text)
    .join(' ');
}

/** Text and links say which row this is; its buttons and fields are the same in every row. */
export function identifyingParts(holder: PageNode, except?: PageNode): string[] {
  const identifies = ({ control }: Part): boolean =>
    !control || (control !== except && /^(link|clickable|checkbox|radio)$/.test(control.role ?? ''));
  return [
    ...new Set(
      partsOf(holder)
        .slice(0, MOST_PARTS)
        .filter(identifies)
        .map((part) => part.text),
    ),
  ];
}

function rowOf(node: PageNode): string | undefined {
  let depth = 0;
  let line: string[] = [];
  for (let ancestor = node.parent; ancestor; ancestor = ancestor.parent) {
    if (ancestor.kind === 'group' || ancestor.kind === 'frame') break;
    const isOwnLine =
      depth++ === 0 &&
      ancestor.children.length < 12 &&
      ancestor.children.some((child) => typeof child === 'string' && child.trim());
    if (ancestor.kind !== 'row' && !isOwnLine) continue;
    if (isOwnLine && ancestor.kind !== 'row' && node.role === 'link') continue;
    const parts = identifyingParts(ancestor, node);
    // A caption such as "Subject:" is the same in every row, so the row that holds it says more.
    const isCaption = parts.length === 1 && parts[0]?.endsWith(':') === true;
    if (ancestor.kind === 'row' && parts.length && !isCaption) return clip(parts.join(' | '), LONGEST_ROW);
    if (isOwnLine || isCaption) line = parts;
  }
  return line.length ? clip(line.join(' | '), LONGEST_ROW) : undefined;
}

export function toPageElement(node: PageNode, id: string): PageElement {
  const element: PageElement = {
    id,
    role: node.role ?? (node.kind === 'frame' ? 'frame' : 'text'),
    name: node.name ?? '',
  };
  if (node.value !== undefined) element.value = node.value;
  if (node.states) element.states = node.states;
  if (node.href) element.href = node.href;
  if (node.options) element.options = node.options;
  if (node.selector) element.selector = node.selector;
  const row = rowOf(node);
  if (row) element.row = row;
  let group: string | undefined;
  for (let at = node.parent; at; at = at.parent) {
    const { kind, name } = at;
    if (kind === 'group' && name) group ??= name;
    if (kind === 'frame') element.frames = [name ?? '', ...(element.frames ?? [])];
  }
  group ??= node.heading && textOf(node.heading);
  if (group) element.group = clip(group, LONGEST_ROW);
  return element;
}

/** Equal for an element and the one that a redraw puts in its place. */
export function signatureOf({ role, name, row, group }: PageElement): string {
  return `${role}\n${name}\n${rowKey(row)}\n${group ?? ''}`;
}

/** A row is known by how it starts; totals and times further along may change. */
export function rowKey(row = ''): string {
  return /^.*?\p{L}.*?(?= \| |$)/u.exec(row)?.[0] ?? row;
}

/** Such as `e12 (button "Pay")`. */
export function nameElement({ id, role, name }: PageElement): string {
  const described = name ? `${role} ${quote(name, 60)}` : role;
  return id ? `${id} (${described})` : described;
}

export function nameCover({ role, name }: { role: string; name: string }): string {
  return name ? `${role} ${quote(name, 60)}` : `an unnamed ${role}`;
}
