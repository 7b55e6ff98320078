// An element id means nothing once its page has been loaded again, so an action that must wait is kept with its meaning.
import { z } from 'zod';
import type { Session } from '../browser/session.ts';
import type { AnyAction } from '../core/action.ts';
import type { PageElement } from '../core/observation.ts';
import { TargetResolver } from '../executor/locate.ts';
import { ElementIds } from '../perception/element-ids.ts';
import { actionSchema, elementSchema } from '../store/runs.ts';

/** An action, and the elements that its ids stood for. */
export interface Pinned {
  action: AnyAction;
  elements: PageElement[];
}

export const pinnedSchema = z.looseObject({ action: actionSchema, elements: z.array(elementSchema) });

const AIMS = ['target', 'to'];

function isId(target: unknown): target is string {
  return typeof target === 'string' && /^e\d+$/.test(target);
}

export function pin(session: Session, action: AnyAction): Pinned {
  const ids = AIMS.map((aim) => action[aim]).filter(isId);
  return { action, elements: ids.flatMap((id) => ElementIds.of(session).get(id)?.element ?? []) };
}

/** The action, aimed at the same elements on the page as it is now; or nothing, if one cannot be told for certain. */
export async function unpin(session: Session, { action, elements }: Pinned): Promise<AnyAction | undefined> {
  const aimed = { ...action };
  for (const aim of AIMS.filter((each) => isId(action[each]))) {
    const element = elements.find(({ id }) => id === action[aim]);
    aimed[aim] = element && (await new TargetResolver(session, await session.tab()).idOf(element));
    if (!aimed[aim]) return undefined;
  }
  return aimed;
}
