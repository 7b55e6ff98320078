import type { DecideContext } from '../core/planner.ts';

const TAGGED_ID = /(?<=\[)e\d+\b/g;

/** The ids on the page, and those that the last step turned up elsewhere on it, as `find` and `read` do. */
export function idsShown({ observation, history = [] }: DecideContext): string[] {
  const found = history.at(-1)?.results.flatMap(({ message }) => message.match(TAGGED_ID) ?? []) ?? [];
  return [...new Set([...(observation.elements ?? []).map(({ id }) => id), ...found])];
}
