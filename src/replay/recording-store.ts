// Keeps recordings in a store, within bounds. How one has fared is a record of its own, so that a replay leaves a
// committed recording as it is.
import pLimit, { type LimitFunction } from 'p-limit';
import { z } from 'zod';
import { ignore } from '../core/deadline.ts';
import { aLimit } from '../core/options.ts';
import type { Store } from '../core/store.ts';
import { type Format, readRecord } from '../store/records.ts';
import { idOf, type Recording } from './recording.ts';
import { recordingFormat } from './recording-format.ts';

/** Bounds on the recordings in a store. A named recording is exempt from them. */
export interface RecordingLimits {
  /** A recording expires this long after it last worked. Default 90. */
  maxAgeDays?: number;
  /** Beyond this many, those that worked longest ago are dropped. Default 1,000. */
  maxCount?: number;
  /** A recording is dropped when it has failed this many times in a row. Default 3. */
  maxFailures?: number;
}

export const recordingLimits = z.strictObject({
  maxAgeDays: aLimit.optional(),
  maxCount: aLimit.optional(),
  maxFailures: aLimit.optional(),
});

const tallySchema = z.object({
  version: z.literal(1),
  uses: z.number(),
  successes: z.number(),
  failuresInARow: z.number(),
  lastUsedAt: z.string().optional(),
  lastWorkedAt: z.string().optional(),
});

type RecordingStats = z.output<typeof tallySchema>;

export interface StoredRecording {
  id: string;
  recording: Recording;
  tally: RecordingStats;
}

export interface RecordingSlot {
  id: string;
  variant?: number;
  stored?: StoredRecording;
}

const tallyFormat: Format<RecordingStats> = { name: 'tally of a recording', version: 1, schema: tallySchema };
const RECORDING = 'recording/';
const TALLY = 'recording-tally/';
const MOST_VARIANTS = 10;
const DAY_MS = 86_400_000;
/** The latest time that a `Date` can hold. */
const NEVER = 8.64e15;

/** Counting reads and then writes, so the agents that share a store take turns. */
const countQueues = new WeakMap<Store, LimitFunction>();

export class RecordingStore {
  constructor(
    private readonly store: Store,
    private readonly limits: RecordingLimits = {},
  ) {}

  async ids(): Promise<string[]> {
    return (await this.store.keys(RECORDING)).map((key) => key.slice(RECORDING.length));
  }

  async read(id: string): Promise<StoredRecording | undefined> {
    const recording = await readRecord(this.store, RECORDING + id, recordingFormat);
    if (!recording) return undefined;
    const tally = await readRecord(this.store, TALLY + id, tallyFormat);
    return { id, recording, tally: tally ?? { version: 1, uses: 0, successes: 0, failuresInARow: 0 } };
  }

  /** The places for the recordings of one goal and starting page, the first one first, and what each holds. */
  variantsOf(key: Pick<Recording, 'goal' | 'url'>): Promise<RecordingSlot[]> {
    const slots = Array.from({ length: MOST_VARIANTS }, async (_, index) => {
      const variant = index ? index + 1 : undefined;
      const id = idOf({ ...key, variant });
      return { id, variant, stored: await this.read(id) };
    });
    return Promise.all(slots);
  }

  /** Those that can be read. */
  async entries(): Promise<StoredRecording[]> {
    const entries: StoredRecording[] = [];
    for (const id of await this.ids()) {
      const entry = await this.read(id).catch(ignore);
      if (entry) entries.push(entry);
    }
    return entries;
  }

  async write(recording: Recording, id = idOf(recording)): Promise<void> {
    await this.store.set(RECORDING + id, recordingFormat.schema.parse(recording));
  }

  async remove(id: string): Promise<void> {
    await this.store.delete(RECORDING + id);
    await this.store.delete(TALLY + id);
  }

  /** Counts one replay, and drops a recording that keeps failing. Returns whether it did. */
  count(id: string, outcome: 'worked' | 'repaired' | 'failed'): Promise<boolean> {
    const inTurn = countQueues.get(this.store) ?? pLimit(1);
    countQueues.set(this.store, inTurn);
    return inTurn(async () => {
      const entry = await this.read(id);
      if (!entry) return false;
      const { tally, recording } = entry;
      tally.uses++;
      tally.lastUsedAt = new Date().toISOString();
      tally.failuresInARow = outcome === 'failed' ? tally.failuresInARow + 1 : 0;
      if (outcome === 'worked')
        Object.assign(tally, { successes: tally.successes + 1, lastWorkedAt: tally.lastUsedAt });
      const drops = !recording.name && tally.failuresInARow >= (this.limits.maxFailures ?? 3);
      await (drops ? this.remove(id) : this.store.set(TALLY + id, tally));
      return drops;
    });
  }

  /** Drops recordings until the store is within its bound, and returns their ids. */
  async trim(): Promise<string[]> {
    const excess = (await this.ids()).length - (this.limits.maxCount ?? 1_000);
    if (excess <= 0) return [];
    const unnamed = (await this.entries()).filter(({ recording }) => !recording.name);
    const dropped = unnamed.sort((a, b) => workedAt(a) - workedAt(b)).slice(0, excess);
    for (const { id } of dropped) await this.remove(id);
    return dropped.map(({ id }) => id);
  }

  /** When it expires through lack of use, if it ever does. */
  expiryOf(entry: StoredRecording): Date | undefined {
    const time = workedAt(entry) + (this.limits.maxAgeDays ?? 90) * DAY_MS;
    return entry.recording.name || time > NEVER ? undefined : new Date(time);
  }
}

function workedAt({ recording, tally }: StoredRecording): number {
  return Math.max(Date.parse(recording.recordedAt), Date.parse(tally.lastWorkedAt ?? recording.recordedAt));
}
