// Tells a row whose contents have changed from one that a list has given to another record.
import type { Session } from '../browser/session.ts';
import type { ActionDetails } from '../core/action.ts';
import type { PageElement } from '../core/observation.ts';
import { fold } from '../core/text.ts';
import { ElementIds } from '../perception/element-ids.ts';
import { ancestorsOf, nodesOf, type PageNode } from '../perception/snapshot.ts';
import { holdsText } from './typed-value.ts';

/** What each field was given, by the field as it was last shown. A new observation makes it lapse. */
const entered = new WeakMap<PageElement, string>();

/** Call when an action has succeeded. */
export function noteEntered(session: Session, element: PageElement | undefined, details: ActionDetails): void {
  const shown = element && ElementIds.of(session).get(element.id)?.element;
  const value = details.typed ?? details.chosen?.join(', ');
  if (shown && value && value !== shown.value) entered.set(shown, value);
}

/** Whether `node`, which was shown as `before` and is now `now`, still belongs to the same record. */
export function isSameRow(ids: ElementIds, node: PageNode, before: PageElement, now: PageElement): boolean {
  const [was, is] = [partsOf(before), partsOf(now)];
  const onlyGained = was.every((part) => is.includes(part));
  const onlyLost = is.length > 0 && is.every((part) => was.includes(part));
  return onlyGained || onlyLost || holdsWhatWasEntered(ids, node);
}

function partsOf({ row }: PageElement): string[] {
  return row?.split(' | ').filter((part) => !part.endsWith('…')) ?? [];
}

/** A field of the row still has the value that we gave it, so the change is the page's answer to that. */
function holdsWhatWasEntered(ids: ElementIds, node: PageNode): boolean {
  const row = [...ancestorsOf(node)].find(({ kind }) => kind === 'row') ?? node.parent;
  return (row ? nodesOf(row) : []).some((field) => {
    const shown = ids.peek(field);
    const value = shown && entered.get(shown);
    return value !== undefined && (holdsText(field.value ?? '', value) || fold(field.name ?? '') === fold(value));
  });
}
