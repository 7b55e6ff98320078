import type { z } from 'zod';
import { deleteCheckpoints } from '../checkpoint/checkpoints.ts';
import { loadProgress, newProgress, type Progress, progressKey } from '../checkpoint/progress.ts';
import { StateTracker } from '../checkpoint/state-tracker.ts';
import { ignore } from '../core/deadline.ts';
import { ConfigError } from '../core/errors.ts';
import type { Run } from '../core/run.ts';
import type { Store } from '../core/store.ts';
import { quote } from '../core/text.ts';
import type { Executor } from '../executor/executor.ts';
import { deleteRecord, RecordWriter } from '../store/amendments.ts';
import { claim, type Lease } from '../store/lease.ts';
import { memoryStore } from '../store/memory-store.ts';
import { loadRun, runKey } from '../store/runs.ts';
import { type StoreSource, toStore } from '../store/to-store.ts';
import type { RunOptions } from './options.ts';

export interface StoredRun {
  run: Run;
  progress: Progress;
}

/** A run that this process may work on. There is a lease only where the store outlasts the process. */
export interface ClaimedRun {
  lease?: Lease;
  stored?: StoredRun;
}

/** The options of a run that are code, which only its own agent can remember. */
type Unstorable = Pick<RunOptions<z.ZodType>, 'output' | 'verify'>;

interface RunToClaim {
  runId: string;
  isNamed?: boolean;
  resumption?: StoredRun;
}

/** Beside those that are paused. */
const MOST_REMEMBERED = 10;
const KEEP_PATIENCE_MS = 1_000;

/** Where an agent's runs wait between calls: in its store, or else in memory. */
export class RunStore {
  readonly store: Store;
  readonly isDurable: boolean;
  readonly #executor: Executor;
  readonly #recent = new Map<string, { unstorable: Unstorable; isPaused: boolean; checkpoints: string[] }>();
  /** The run that last took the browser somewhere of its own. */
  #occupant: string | undefined;

  constructor(executor: Executor, store: StoreSource | undefined) {
    this.#executor = executor;
    this.store = toStore(store ?? memoryStore());
    this.isDurable = store !== undefined;
  }

  /** Waits until no other process has the run, then takes it and reads what is stored of it. */
  async claim({ runId, isNamed, resumption }: RunToClaim, signal: AbortSignal): Promise<ClaimedRun> {
    const mayBeStored = resumption !== undefined || (isNamed === true && this.isDurable);
    const lease = await this.#lease(runId, mayBeStored, signal);
    try {
      return { lease, stored: mayBeStored ? await this.#find(runId) : undefined };
    } catch (error) {
      await lease?.release();
      throw error;
    }
  }

  async #lease(runId: string, contested: boolean, signal: AbortSignal): Promise<Lease | undefined> {
    return this.isDurable ? claim(this.store, runId, contested, signal) : undefined;
  }

  async #find(runId: string): Promise<StoredRun | undefined> {
    const run = await loadRun(this.store, runId);
    const opened = Boolean(run?.steps.length);
    return run && { run, progress: (await loadProgress(this.store, runId)) ?? { ...newProgress(), opened } };
  }

  /** Throws if there is no such run. */
  async get(runId: string): Promise<StoredRun> {
    const found = await this.#find(runId);
    if (found) return found;
    const advice = this.isDurable
      ? 'in the store. Check the id, and that this is the store that it ran with.'
      : 'in this agent. To resume in another agent or process, give both the same store.';
    throw new ConfigError(`There is no run ${quote(runId)} ${advice}`);
  }

  unstorableOf(runId: string): Unstorable {
    return this.#recent.get(runId)?.unstorable ?? {};
  }

  async remember({ id, status }: Run, { checkpoints }: Progress, { output, verify }: Unstorable): Promise<void> {
    this.#recent.delete(id);
    this.#recent.set(id, { unstorable: { output, verify }, checkpoints, isPaused: status === 'paused' });
    const ended = [...this.#recent].filter(([, { isPaused }]) => !isPaused);
    for (const [oldId, old] of ended.slice(0, -MOST_REMEMBERED)) {
      this.#recent.delete(oldId);
      if (this.isDurable) continue;
      await Promise.all([runKey(oldId), progressKey(oldId)].map((key) => deleteRecord(this.store, key)));
      await deleteCheckpoints(this.store, old.checkpoints);
    }
  }

  /**
   * Gives the browser to a run, and says whether another had taken it elsewhere. A call that `moves` nowhere, such as an
   * `act` during a takeover, counts as part of what the person does.
   */
  async occupy(runId: string, moves: boolean): Promise<boolean> {
    const displaced = this.#occupant !== undefined && this.#occupant !== runId;
    if (displaced && moves) await this.keepTakeover();
    if (moves || !this.#occupant || !this.#recent.get(this.#occupant)?.isPaused) this.#occupant = runId;
    return displaced;
  }

  /** Before the browser is left: saves what a person has done in it since its run paused, such as logging in. */
  async keepTakeover(): Promise<void> {
    const runId = this.#occupant;
    if (!runId || !this.#recent.get(runId)?.isPaused) return;
    let lease: Lease | undefined;
    const keep = async (): Promise<void> => {
      lease = await this.#lease(runId, true, AbortSignal.timeout(KEEP_PATIENCE_MS));
      const [progress, browser] = await Promise.all([
        loadProgress(this.store, runId),
        StateTracker.of(this.#executor).capture(),
      ]);
      // Other tabs mean that the run has been resumed elsewhere.
      if (!progress?.browser || !browser.tabs.some(({ targetId }) => progress.tabs?.includes(targetId))) return;
      await new RecordWriter(this.store, progressKey(runId)).rest({ ...progress, browser });
    };
    // The run can still be resumed as it was when it paused.
    await keep().catch(ignore);
    await lease?.release();
  }
}
