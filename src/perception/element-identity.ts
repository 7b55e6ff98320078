// What an element means to a person: its role, its name, and the row or group that it belongs to. An element is
// found again by that, never by its position.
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
  if (node.purpose) element.purpose = node.purpose;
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

/** What says which element this is. One that is known by its `id` too is told from others that look the same. */
export type ElementIdentity = Pick<PageElement, 'role' | 'name' | 'row' | 'group' | 'frames'> & { id?: string };

/** Equal for an element and the one that a redraw puts in its place. Stored digests are made from it. */
export function signatureOf({ role, name, row, group }: ElementIdentity): string {
  return `${role}\n${name}\n${rowKey(row)}\n${group ?? ''}`;
}

function identityOf(element: ElementIdentity): string {
  return `${signatureOf(element)}\n${element.frames ?? ''}`;
}

/**
 * Finds an element again among `candidates`. Of several `matches` none is `found`, unless one has the wanted id.
 * An element that is known only by a pattern is `wanted` as a test.
 */
export function findAgain<Candidate extends ElementIdentity>(
  wanted: ElementIdentity | ((candidate: Candidate) => boolean),
  candidates: Candidate[],
): { found?: Candidate; matches: Candidate[] } {
  const isPattern = typeof wanted === 'function';
  const matches = candidates.filter(isPattern ? wanted : (each) => identityOf(each) === identityOf(wanted));
  if (matches.length === 1) return { found: matches[0], matches };
  return { found: isPattern ? undefined : matches.find(({ id }) => id && id === wanted.id), matches };
}

/** `findAgain` for a whole page in one pass. It pairs the elements that have no like, either before or now. */
export function findAllAgain<Old extends ElementIdentity, Candidate extends ElementIdentity>(
  wanted: Old[],
  candidates: Candidate[],
): Array<[Old, Candidate]> {
  const now = uniqueByIdentity(candidates);
  return [...uniqueByIdentity(wanted)].flatMap(([identity, old]): Array<[Old, Candidate]> => {
    const found = now.get(identity);
    return found ? [[old, found]] : [];
  });
}

function uniqueByIdentity<Element extends ElementIdentity>(elements: Element[]): Map<string, Element> {
  const unique = new Map<string, Element>();
  const shared = new Set<string>();
  for (const element of elements) {
    const identity = identityOf(element);
    if (unique.delete(identity) || shared.has(identity)) shared.add(identity);
    else unique.set(identity, element);
  }
  return unique;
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
