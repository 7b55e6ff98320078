// A closed shadow root cannot be seen from script. The host asks the browser about elements that might have one.
import { restsOn } from './facts.ts';
import type { Visit } from './visit.ts';

const POSSIBLE_HOST = /^(div|span|section|article|aside|main|nav|header|footer|p|body)$|-/;
const MOST_AT_ONCE = 200;

/** The size that each element had when it was cleared: a root that is attached later changes it. */
const cleared = new WeakMap<Element, number>();
const pending = new Map<Element, number>();

export function suspect(visit: Visit): void {
  const { element, tag, children } = visit;
  const odd = !children.length || tag.includes('-') || element.firstElementChild?.hasAttribute('slot');
  if (!odd || !POSSIBLE_HOST.test(tag) || !visit.shown) return;
  const size = Math.round(visit.box.bottom - visit.box.top);
  if (cleared.get(element) === size) return;
  // One that has to wait its turn must be come upon again.
  if (pending.size < MOST_AT_ONCE) pending.set(element, size);
  else restsOn();
}

export function countSuspects(): number {
  return pending.size;
}

export function takeSuspects(): Element[] {
  const elements = [...pending.keys()];
  for (const [element, size] of pending) cleared.set(element, size);
  pending.clear();
  return elements;
}
