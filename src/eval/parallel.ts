import { ignore } from '../core/deadline.ts';

/**
 * Works through `items`, at most `lanes` at a time. The first failure stops new work from starting, and is thrown once
 * what was under way has ended.
 */
export async function inParallel<T>(
  items: Iterable<T>,
  lanes: number,
  work: (item: T) => Promise<void>,
): Promise<void> {
  const queue = items[Symbol.iterator]();
  const errors: unknown[] = [];
  const lane = async (): Promise<void> => {
    for (let next = queue.next(); !next.done && !errors.length; next = queue.next()) {
      await work(next.value).catch((error) => errors.push(error));
    }
  };
  await Promise.all(Array.from({ length: lanes }, lane));
  if (errors.length) throw errors[0];
}

/** How many outcomes may wait, for each lane, behind one that is slow. */
const BACKLOG = 16;

/** Like `inParallel`, but hands each outcome to `take` in the order of `items`, whichever ends first. */
export function inOrder<T, Outcome>(
  items: Iterable<T>,
  lanes: number,
  work: (item: T) => Promise<Outcome>,
  take: (item: T, outcome: Outcome) => void,
): Promise<void> {
  const turns: Promise<void>[] = [];
  return inParallel(items, lanes, async (item) => {
    const outcome = work(item);
    const turn = Promise.all([outcome, turns.at(-1)]).then(([done]) => take(item, done));
    // Its failure is thrown below, or by a later turn.
    turn.catch(ignore);
    turns.push(turn);
    const oldest = turns.length > lanes * BACKLOG ? turns.shift() : undefined;
    await outcome;
    await oldest;
  }).then(() => turns.at(-1));
}
