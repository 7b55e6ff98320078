// An element id means nothing once its page has been loaded again, so an action that must wait is kept with its meaning.
import { z } from 'zod';
import type { Session } from '../browser/session.ts';
import type { Action } from '../core/action.ts';
import type { PageElement } from '../core/observation.ts';
import { TargetResolver } from '../executor/locate.ts';
import { signatureOf, toPageElement } from '../perception/element-identity.ts';
import { ElementIds } from '../perception/element-ids.ts';
import { nodesOf } from '../perception/snapshot.ts';
import { actionSchema, elementSchema } from '../store/runs.ts';

/** An action, and the elements that its ids stood for. */
export interface Pinned {
  action: Action;
  elements: PageElement[];
}

export const pinnedSchema = z.looseObject({ action: actionSchema, elements: z.array(elementSchema) });

const AIMS = ['target', 'to'];

function isId(target: unknown): target is string {
  return typeof target === 'string' && /^e\d+$/.test(target);
}

export function pin(session: Session, action: Action): Pinned {
  const ids = AIMS.map((aim) => action[aim]).filter(isId);
  return { action, elements: ids.flatMap((id) => ElementIds.of(session).get(id)?.element ?? []) };
}

/** The action, aimed at the same elements on the page as it is now; or nothing, if one cannot be told for certain. */
export async function unpin(session: Session, { action, elements }: Pinned): Promise<Action | undefined> {
  const aimed = { ...action };
  for (const aim of AIMS.filter((each) => isId(action[each]))) {
    const element = elements.find(({ id }) => id === action[aim]);
    aimed[aim] = element && (await findAgain(session, element));
    if (!aimed[aim]) return undefined;
  }
  return aimed;
}

async function findAgain(session: Session, element: PageElement): Promise<string | undefined> {
  const ids = ElementIds.of(session);
  const isSame = (other: PageElement): boolean =>
    signatureOf(other) === signatureOf(element) && String(other.frames) === String(element.frames);
  const shown = ids.get(element.id);
  if (shown?.frame.alive && isSame(shown.element)) return element.id;
  const { root } = await new TargetResolver(session, await session.tab()).snapshot();
  const [only, other] = nodesOf(root).filter(
    (node) => (node.name ?? '') === element.name && isSame(toPageElement(node, '')),
  );
  return only && !other ? ids.show(only).id : undefined;
}
