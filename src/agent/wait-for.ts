import { pause } from '../core/deadline.ts';
import type { Observation, Observer } from '../core/observation.ts';
import type { Run } from '../core/run.ts';
import { withLines } from '../perception/render.ts';

/** How long `waitFor` waits, unless it is told. */
export const WAIT_FOR_MS = 30_000;
const FIRST_POLL_MS = 100;
/** A page with a clock on it always differs, so each check that fails doubles the wait for the next, up to this. */
const LONGEST_POLL_MS = 3_200;

/**
 * Repeats `check` while it finds its claim false. A check costs a model call, so it is made again only once the page
 * has changed, and a last time when `timeoutMs` is over, since a change may lie outside the view.
 */
export async function checkUntilTrue(
  check: (isFirst: boolean) => Promise<Run>,
  perception: Observer,
  { timeoutMs, signal }: { timeoutMs: number; signal?: AbortSignal },
): Promise<Run> {
  const until = performance.now() + timeoutMs;
  let run = await check(true);
  for (let pollMs = FIRST_POLL_MS; run.error?.kind === 'goal'; pollMs = Math.min(2 * pollMs, LONGEST_POLL_MS)) {
    const judged = run.steps[0] && contentOf(run.steps[0].observation);
    while (performance.now() < until) {
      await pause(Math.min(pollMs, until - performance.now()), signal);
      if (contentOf(await perception.observe({ signal })) !== judged) break;
    }
    const isLast = performance.now() >= until;
    run = await check(false);
    if (isLast) break;
  }
  return run;
}

/** Without what an observation says of the one before it. */
function contentOf(observation: Observation): string {
  const { url, title, dialog, lines } = withLines(observation);
  return JSON.stringify([url, title, dialog, lines], (key, value) => (key === 'isNew' ? undefined : value));
}
