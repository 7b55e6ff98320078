import { ignore } from '../core/deadline.ts';
import type { AgentEvent, Events } from '../core/events.ts';

/** The events of one run, as they happen. Leaving the loop early aborts the run. */
export async function* streamRun(
  events: Events,
  runId: string,
  start: (signal: AbortSignal) => Promise<unknown>,
): AsyncGenerator<AgentEvent, void> {
  const queue: AgentEvent[] = [];
  let wake: (() => void) | undefined;
  let ended = false;
  const listener = (event: AgentEvent): void => {
    if (event.runId === runId) queue.push(event);
    wake?.();
  };
  const leaving = new AbortController();
  events.on('event', listener);
  const run = start(leaving.signal).finally(() => {
    ended = true;
    wake?.();
  });
  run.catch(ignore);
  try {
    while (!ended || queue.length) {
      if (queue.length) yield* queue.splice(0);
      else
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
    }
    await run;
  } finally {
    events.off('event', listener);
    leaving.abort();
    await run.catch(ignore);
  }
}
