// Most of a page is the same from one step to the next, and a run keeps every step.
import type { Observation } from '../core/observation.ts';

/** The observation, holding the very lines and elements of the one before wherever they are equal. */
export function sharingWith(before: Observation | undefined, observation: Observation): Observation {
  const { lines, elements } = observation;
  if (!before?.lines || !lines) return observation;
  return { ...observation, lines: shared(lines, before.lines), elements: shared(elements, before.elements) };
}

function shared<Part>(parts: Part[] = [], earlier: Part[] = []): Part[] {
  const known = new Map(earlier.map((part) => [JSON.stringify(part), part]));
  return parts.map((part) => {
    const json = JSON.stringify(part);
    const same = known.get(json) ?? part;
    // Two equal lines of one page stay two objects.
    known.delete(json);
    return same;
  });
}
