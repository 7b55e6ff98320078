// Perception knows a row by its markup, which a redesign can blur: it may see none, or take a whole list for one.

import type { Session } from '../browser/session.ts';
import type { PageElement } from '../core/observation.ts';
import { TargetResolver } from '../executor/locate.ts';
import { identifyingParts, partsOf } from '../perception/element-identity.ts';
import { ElementIds } from '../perception/element-ids.ts';
import { ancestorsOf, nodesOf, type PageNode } from '../perception/snapshot.ts';

/**
 * Elements of one name, each as often as it has a row to itself: the row that perception gave it, and the text of the
 * smallest box around it that has words.
 */
export async function inOwnRows(likes: PageElement[], session: Session): Promise<PageElement[]> {
  const { root } = await new TargetResolver(session, await session.tab()).snapshot();
  const ids = ElementIds.of(session);
  const byId = new Map(likes.map((element) => [element.id, element]));
  const placed = nodesOf(root).flatMap((node) => {
    const element = node.kind === 'control' && byId.get(ids.peek(node)?.id ?? '');
    return element ? { node, element, holders: [...ancestorsOf(node)].filter(({ parent }) => parent) } : [];
  });

  // Links that lead to the same place count as one.
  const tenants = new Map<PageNode, Set<string>>();
  for (const { element, holders } of placed)
    for (const holder of holders)
      tenants.set(holder, (tenants.get(holder) ?? new Set<string>()).add(element.href ?? element.id));
  const isOwn = (holder: PageNode): boolean => tenants.get(holder)?.size === 1;

  return placed.flatMap(({ node, element, holders }) => {
    const row = holders.find((holder) => holder.kind === 'row' && identifyingParts(holder, node).length > 0);
    const box = holders.find(hasWords);
    return [
      ...(element.row && row && !isOwn(row) ? [] : [element]),
      ...(box && isOwn(box) ? [{ ...element, row: identifyingParts(box, node).join(' | ') }] : []),
    ];
  });
}

function hasWords(holder: PageNode): boolean {
  return partsOf(holder).some(({ text, control }) => (!control || control.role === 'link') && /\p{L}/u.test(text));
}
