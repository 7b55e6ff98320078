import { z } from 'zod';
import { checkpointIds, checkpointTime, deleteCheckpoints } from '../checkpoint/checkpoints.ts';
import { loadProgress, progressKey } from '../checkpoint/progress.ts';
import { runIdIn } from '../checkpoint/shared-history.ts';
import { isKind } from '../core/errors.ts';
import { checkOptions } from '../core/options.ts';
import { isOver, type Run } from '../core/run.ts';
import type { Store } from '../core/store.ts';
import { deleteRecord, deleteStrayAmendments, RecordWriter } from '../store/amendments.ts';
import { claim } from '../store/lease.ts';
import { idsUnder, readEach, type Unreadable } from '../store/records.ts';
import { loadRun, runIds, runKey } from '../store/runs.ts';
import { type StoreSource, toStore } from '../store/to-store.ts';

/** What `pruneStore` removes. */
export interface PruneOptions {
  /** Whatever was started or made longer ago than this. 0 takes everything. */
  olderThanDays: number;
  /** Also runs that are waiting for a person. */
  paused?: boolean;
  /** Keep no outcome of a run that sent something. Running its id again then sends it again. */
  forget?: boolean;
  /** Only count. */
  dryRun?: boolean;
}

/** What `pruneStore` did. */
export interface PruneResult {
  /** The ids of the runs that are gone. */
  deleted: string[];
  /** The ids of the runs that sent something, of which only the outcome is left. */
  reduced: string[];
  /** How many checkpoints, and messages and reports of the service, are gone. */
  otherRecords: number;
  /** These were left as they are. */
  unreadable: Unreadable[];
}

const pruneOptions = z.strictObject({
  olderThanDays: z.number('expected a number of days').min(0),
  paused: z.boolean().optional(),
  forget: z.boolean().optional(),
  dryRun: z.boolean().optional(),
});

const DAY_MS = 86_400_000;
const SERVICE_PREFIXES = ['message/', 'report/'];
const dated = z.object({ createdAt: z.string() });
const CUT_OFF = 'The run had not ended when it was pruned, and cannot go on.';

type Fate = 'deleted' | 'reduced' | 'kept';

/**
 * Removes old runs with their cookies and checkpoints, and the service's old messages and reports. A run that sent
 * something keeps its outcome, so that its id is never run twice. Runs in progress, recordings and tests stay.
 */
export async function pruneStore(source: StoreSource, options: PruneOptions): Promise<PruneResult> {
  checkOptions('pruneStore', pruneOptions, options);
  const store = toStore(source);
  const cutoff = Date.now() - options.olderThanDays * DAY_MS;
  const isOld = (time: string | undefined): boolean => Date.parse(time ?? '') <= cutoff;

  const runs = await readEach(await runIds(store), async (id) => {
    const run = await loadRun(store, id);
    return run && { id, fate: isOld(run.startedAt) ? await pruneRun(store, id, run, options) : 'kept' };
  });
  const fates = new Map(runs.items.map(({ id, fate }) => [id, fate]));
  for (const { id } of runs.unreadable) fates.set(id, 'kept');

  // A run that is kept may need its checkpoints, however old they are.
  const checkpoints = await readEach(await checkpointIds(store), async (id) => {
    const fate = fates.get(runIdIn(id));
    const goes = fate ? fate !== 'kept' : isOld(await checkpointTime(store, id));
    return goes ? id : undefined;
  });
  const serviceKeys = (await Promise.all(SERVICE_PREFIXES.map((prefix) => store.keys(prefix)))).flat();
  const service = await readEach(serviceKeys, async (key) =>
    isOld(dated.safeParse(await store.get(key)).data?.createdAt) ? key : undefined,
  );

  if (!options.dryRun) {
    await deleteCheckpoints(store, checkpoints.items);
    for (const key of service.items) await store.delete(key);
    await deleteLeftovers(store, new Set(fates.keys()));
  }
  const idsThatWere = (wanted: Fate): string[] => [...fates].flatMap(([id, fate]) => (fate === wanted ? id : []));
  return {
    deleted: idsThatWere('deleted'),
    reduced: idsThatWere('reduced'),
    otherRecords: checkpoints.items.length + service.items.length,
    unreadable: [runs, checkpoints, service].flatMap(({ unreadable }) => unreadable),
  };
}

async function pruneRun(store: Store, id: string, seen: Run, options: PruneOptions): Promise<Fate> {
  const { paused, forget, dryRun } = options;
  const prune = async (run: Run | undefined): Promise<Fate> => {
    if (!run || (run.status === 'paused' && !paused) || (run.pruned && !forget)) return 'kept';
    // After a crash between their two writes, the progress knows of a submission before the run does.
    const submitted =
      run.submitted === 'no' && !isOver(run) && (await loadProgress(store, id))?.sent.length
        ? 'unknown'
        : run.submitted;
    const fate = submitted === 'no' || forget ? 'deleted' : 'reduced';
    if (dryRun) return fate;
    // The run goes first, so that it is never resumed without its guard against sending again.
    if (fate === 'deleted') await deleteRecord(store, runKey(id));
    else await new RecordWriter(store, runKey(id)).replace(outcomeOf({ ...run, submitted }));
    await deleteRecord(store, progressKey(id));
    return fate;
  };
  // Taking a run costs a wait, so one that nobody can be working on is not taken.
  const isIdle = isOver(seen) && (await store.get(`lease/${id}`)) === undefined;
  if (isIdle) return prune(seen);
  return (await unlessHeld(store, id, async () => prune(await loadRun(store, id)))) ?? 'kept';
}

function outcomeOf({ pending: _pending, ...run }: Run): Run {
  const outcome: Run = { ...run, steps: [], pruned: true };
  if (isOver(run)) return outcome;
  return {
    ...outcome,
    status: 'stopped',
    output: undefined,
    message: CUT_OFF,
    error: { kind: 'limit', message: CUT_OFF },
  };
}

/** What a process that died, or the deletion of a run's record alone, has left without a run. */
async function deleteLeftovers(store: Store, known: Set<string>): Promise<void> {
  const ids = [...(await idsUnder(store, progressKey(''))), ...(await idsUnder(store, 'lease/'))];
  for (const id of new Set(ids.filter((each) => !known.has(each)))) {
    await unlessHeld(store, id, async () => {
      if ((await store.get(runKey(id))) === undefined) await deleteRecord(store, progressKey(id));
    });
  }
  await deleteStrayAmendments(store);
}

/** Takes a run for the length of `work`, unless a living process has it. */
async function unlessHeld<T>(store: Store, id: string, work: () => Promise<T>): Promise<T | undefined> {
  const lease = await claim(store, id, true, AbortSignal.abort()).catch((error) => {
    if (!isKind(error, 'aborted')) throw error;
  });
  return lease ? work().finally(() => lease.release()) : undefined;
}
