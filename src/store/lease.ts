// Keeps two processes from working on one run. A store has no atomic claim, so the holder checks before every write.

import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import pLimit from 'p-limit';
import { z } from 'zod';
import { ignore, pause } from '../core/deadline.ts';
import { TabwrightError } from '../core/errors.ts';
import type { Store } from '../core/store.ts';
import { type Format, readRecord } from './records.ts';

export interface Lease {
  /** Fires when a renewal or a check finds that another process has taken the run. */
  readonly lost: AbortSignal;
  /** Throws if another process has taken the run. */
  check(): Promise<void>;
  release(): Promise<void>;
}

const schema = z.looseObject({
  version: z.literal(1),
  token: z.string(),
  host: z.string(),
  pid: z.number().int().positive(),
  until: z.number(),
});
type Holder = z.infer<typeof schema>;
const format: Format<Holder> = { name: 'lease', version: 1, schema };

const LASTS_MS = 30_000;
const RENEWALS = 3;
const POLL_MS = 200;
/** Of two claims that are written within this time of each other, only the later stands. */
const CONTEST_MS = 50;

const lengths = new WeakMap<Store, number>();

/** Sets how long a process on another host that falls silent keeps the runs that it has claimed in `store`. */
export function setLeaseMs(store: Store, ms: number): void {
  lengths.set(store, ms);
}

/** Waits until no living process holds the run, and takes it. A run that nobody else knows of is not `contested`. */
export async function claim(store: Store, runId: string, contested: boolean, signal?: AbortSignal): Promise<Lease> {
  const key = `lease/${runId}`;
  const token = randomUUID();
  const lastsMs = lengths.get(store) ?? LASTS_MS;
  const read = (): Promise<Holder | undefined> => readRecord(store, key, format);
  const isOurs = async (): Promise<boolean> => (await read())?.token === token;
  const write = (): Promise<void> =>
    store.set(key, { version: 1, token, host: hostname(), pid: process.pid, until: Date.now() + lastsMs });

  for (;;) {
    if (!contested || !isAlive(await read())) {
      await write();
      if (!contested || (await pause(CONTEST_MS).then(isOurs))) break;
    }
    await pause(POLL_MS, signal);
  }

  const inTurn = pLimit(1);
  const losing = new AbortController();
  const check = async (): Promise<void> => {
    if (!losing.signal.aborted && !(await isOurs()))
      losing.abort(new TabwrightError('store', 'Another process has taken over this run.'));
    losing.signal.throwIfAborted();
  };
  const timer = setInterval(() => inTurn(() => check().then(write)).catch(ignore), lastsMs / RENEWALS).unref();
  return {
    lost: losing.signal,
    check,
    async release() {
      clearInterval(timer);
      // One that cannot be deleted runs out by itself.
      await inTurn(async () => (await isOurs()) && store.delete(key)).catch(ignore);
    },
  };
}

function isAlive(holder: Holder | undefined): boolean {
  if (!holder || holder.until < Date.now()) return false;
  if (holder.host !== hostname()) return true;
  try {
    // Signal 0 only asks whether the process exists.
    return process.kill(holder.pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
