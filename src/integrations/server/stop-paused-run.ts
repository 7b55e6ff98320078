import { announce } from '../../agent/run.ts';
import type { ActionResult } from '../../core/action.ts';
import type { Run } from '../../core/run.ts';
import { RecordWriter } from '../../store/amendments.ts';
import { claim } from '../../store/lease.ts';
import { loadRun, runKey } from '../../store/runs.ts';
import type { SharedServiceParts } from './service-context.ts';

/** Ends a stored run that waits for a person, as an abort would have. Any other run is left alone, and not returned. */
export async function stopPausedRun(
  { settings: { store }, events }: SharedServiceParts,
  id: string,
  message: string,
): Promise<Run | undefined> {
  if ((await loadRun(store, id))?.status !== 'paused') return undefined;
  // Another process may be about to resume it.
  const lease = await claim(store, id, true);
  try {
    const paused = await loadRun(store, id);
    if (paused?.status !== 'paused') return undefined;
    const error = { kind: 'aborted', message } as const;
    const steps = paused.steps.map((step) => ({
      ...step,
      results: step.results.map(
        (result): ActionResult =>
          result.pending ? { ...result, ok: false, message, error, pending: undefined } : result,
      ),
    }));
    const run: Run = { ...paused, status: 'stopped', message, error, steps, pending: undefined };
    await new RecordWriter(store, runKey(id)).replace(run);
    return announce(events, run);
  } finally {
    await lease.release();
  }
}
