// Perception knows a row by its markup, which a redesign can blur. What is written in an element's own box remains.
import type { PageElement } from '../../core/observation.ts';
import { Locator } from '../../executor/locate.ts';
import { ElementIds } from '../../perception/element-ids.ts';
import { identifyingParts, partsOf } from '../../perception/meaning.ts';
import { ancestorsOf, nodesOf, type PageNode } from '../../perception/snapshot.ts';
import type { Session } from '../../session/session.ts';

/** Those of `likes` that have a box with words in it to themselves, each with that box's text as its row. */
export async function inOwnBoxes(likes: PageElement[], session: Session): Promise<PageElement[]> {
  const { root } = await new Locator(session, await session.tab()).snapshot();
  const ids = ElementIds.of(session);
  const byId = new Map(likes.map((element) => [element.id, element]));
  const elementOf = (node: PageNode): PageElement | undefined => byId.get(ids.peek(node)?.id ?? '');
  const nodes = nodesOf(root).filter((node) => node.kind === 'control' && elementOf(node));

  const likesIn = new Map<PageNode, number>();
  for (const holder of nodes.flatMap((node) => [...ancestorsOf(node)]))
    likesIn.set(holder, (likesIn.get(holder) ?? 0) + 1);
  return nodes.flatMap((node) => {
    const box = [...ancestorsOf(node)].find((holder) => holder.parent && likesIn.get(holder) === 1 && hasWords(holder));
    return box ? { ...(elementOf(node) as PageElement), row: identifyingParts(box, node).join(' | ') } : [];
  });
}

function hasWords(holder: PageNode): boolean {
  return partsOf(holder).some(({ text, control }) => (!control || control.role === 'link') && /\p{L}/u.test(text));
}
