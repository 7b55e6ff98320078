// Finds what a name or a piece of text refers to. It never chooses between equals.
import type { TargetQuery } from '../core/action.ts';
import { fold, hasPhrase, squash } from '../core/text.ts';
import { identifyingParts, partsOf, textOf } from './element-identity.ts';
import { ancestorsOf, nodesOf, type PageNode } from './snapshot.ts';

export interface Match {
  node: PageNode;
  /** Set when the match is plain text inside `node`. */
  text?: string;
}

type NodeTest = (node: PageNode) => boolean;

/** Lower is better. */
const Rank = { Name: 0, LooseName: 1, GroupName: 2, Text: 3, PartOfName: 4, PartOfText: 5 };

interface Candidate extends Match {
  rank: number;
}

/** The best matches for a query. `suits` picks out the controls that the command at hand can operate. */
export function search(root: PageNode, query: TargetQuery, suits?: NodeTest, among: NodeTest = () => true): Match[] {
  const name = fold(query.name);
  let found = nodesOf(root).flatMap((node) => (among(node) && candidate(node, query.name, name)) || []);
  if (query.exact)
    found = found.filter(
      ({ node, rank }) => rank < Rank.PartOfName && (!query.role || query.role === (node.role ?? 'text')),
    );
  if (query.near) found = found.filter(({ node }) => closeness(node, query) !== undefined);

  found = prefer(
    found,
    ({ node, rank }) => rank < Rank.PartOfName || (rank === Rank.PartOfName && suits?.(node) === true),
  );
  if (query.role) found = prefer(found, ({ node }) => (node.role ?? 'text') === query.role);
  if (/^(listitem|row|cell|gridcell)$/.test(query.role ?? ''))
    found = prefer(found, ({ node }) =>
      [node, ...ancestorsOf(node)].some(({ kind, guessed }) => kind === 'row' && !guessed),
    );
  if (suits) found = prefer(found, ({ node }) => suits(node));
  found = prefer(found, ({ node }) => !node.states?.includes('covered'));
  found = least(found, ({ rank }) => rank);
  if (query.near) {
    found = prefer(found, ({ node }) => closeness(node, query)?.whole === true);
    found = least(found, ({ node }) => closeness(node, query)?.size ?? 0);
    found = prefer(
      found,
      ({ node }) => node.heading !== undefined && hasPhrase(fold(textOf(node.heading)), fold(query.near ?? '')),
    );
  }
  // Links that read the same and lead to the same place are one choice.
  const href = found[0]?.node.href;
  return href &&
    /^http[^#]*(#.+)?$/.test(href) &&
    found.every(({ node }) => node.href === href) &&
    !query.near &&
    !found.some(inRow)
    ? found.slice(0, 1)
    : found;
}

function inRow({ node }: Match): boolean {
  return [...ancestorsOf(node)].some(
    (ancestor) => ancestor.kind === 'row' && identifyingParts(ancestor, node).some((part) => part !== node.name),
  );
}

function candidate(node: PageNode, given: string, name: string): Candidate | undefined {
  const own = fold(node.name ?? '');
  if (node.kind === 'control') {
    if (node.name === given) return { node, rank: Rank.Name };
    if (own.replace(/\s*[:*]+$/, '') === name || own === name || (node.hint && fold(node.hint) === name))
      return { node, rank: Rank.LooseName };
    if (hasPhrase(own, name)) return { node, rank: Rank.PartOfName };
    if (node.look && hasPhrase(fold(node.look), name)) return { node, rank: Rank.PartOfText };
    if (node.value && fold(node.value) === name) return { node, rank: Rank.PartOfText };
  } else if (own === name) return { node, rank: Rank.GroupName };

  const pieces = node.children.map((child) => (typeof child === 'string' ? child : '\0'));
  const runs = fold(pieces.join(''));
  if (!hasPhrase(runs, name)) return undefined;
  const whole = [...runs.split('\0'), ...pieces].some((piece) => fold(piece) === name);
  return { node, text: squash(given), rank: whole ? Rank.Text : Rank.PartOfText };
}

const closenessByQuery = new WeakMap<TargetQuery, Map<PageNode, { whole: boolean } | undefined>>();

/** The smallest thing that holds both the node and the `near` text, unless that text belongs to another row. */
function closeness(node: PageNode, query: TargetQuery): { size: number; whole: boolean } | undefined {
  const mentions = closenessByQuery.get(query) ?? new Map<PageNode, { whole: boolean } | undefined>();
  closenessByQuery.set(query, mentions);
  const mentionIn = (holder: PageNode): { whole: boolean } | undefined => {
    if (!mentions.has(holder)) mentions.set(holder, mention(holder, query));
    return mentions.get(holder);
  };

  let branch = node;
  for (const holder of [...(node.kind === 'control' ? [] : [node]), ...ancestorsOf(node)]) {
    const found = mentionIn(holder);
    if (found) {
      const isOwnRow = branch !== node && branch.kind !== 'cell' && identifyingParts(branch, node).length > 0;
      const source = holder.children.find((child) => typeof child !== 'string' && mentionIn(child)) as
        | PageNode
        | undefined;
      // A heading speaks for all that follows it, and a first line for the rest of its box.
      const speaksForAll =
        !source ||
        holder.kind === 'row' ||
        (branch.kind !== 'row' &&
          source.kind === 'block' &&
          source === holder.children.find((child) => typeof child !== 'string'));
      const isHeading = source?.kind === 'heading' && [node, ...ancestorsOf(node)].some((at) => at.heading === source);
      return isOwnRow && !speaksForAll && !isHeading ? undefined : { ...found, size: partsOf(holder).length };
    }
    branch = holder;
  }
  return undefined;
}

function mention(holder: PageNode, { near = '', exact }: TargetQuery): { whole: boolean } | undefined {
  const parts = partsOf(holder)
    .flatMap(({ text, control }) => (control?.value ? [text, control.value] : [text]))
    .map(fold);
  // A row may be quoted as the observation prints it.
  const wanted = near.split(' | ').map(fold);
  if (wanted.every((piece) => parts.includes(piece))) return { whole: true };
  const text = parts.join(' ');
  return !exact && wanted.every((piece) => hasPhrase(text, piece)) ? { whole: false } : undefined;
}

function prefer<T>(items: T[], test: (item: T) => boolean): T[] {
  const passing = items.filter(test);
  return passing.length ? passing : items;
}

function least<T>(items: T[], measure: (item: T) => number): T[] {
  const measures = items.map(measure);
  const smallest = measures.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
  return items.filter((_, index) => measures[index] === smallest);
}
