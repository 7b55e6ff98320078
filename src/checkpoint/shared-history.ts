// The checkpoints of one run have most of their steps in common, so each step is stored once and names the one before it.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { TabwrightError } from '../core/errors.ts';
import type { Step } from '../core/step.ts';
import type { Store } from '../core/store.ts';
import { type Format, idsUnder, readRecord } from '../store/records.ts';
import { stepSchema } from '../store/runs.ts';

const PREFIX = 'checkpoint-step/';

const schema = z.object({ version: z.literal(1), previous: z.string().optional(), step: stepSchema });
type SharedStep = z.output<typeof schema>;
const format: Format<SharedStep> = { name: 'step of a checkpoint', version: 1, schema };

/** Stores those of the steps that are new, and gives the id of the last. */
export async function saveHistory(store: Store, runId: string, history: Step[]): Promise<string | undefined> {
  const chain: Array<{ id: string; record: SharedStep }> = [];
  for (const [index, step] of history.entries()) {
    const record: SharedStep = { version: 1, previous: chain.at(-1)?.id, step };
    const digest = createHash('sha256').update(JSON.stringify(record)).digest('hex').slice(0, 16);
    chain.push({ id: `${runId}@${String(index).padStart(6, '0')}-${digest}`, record });
  }
  // Steps are written from the first and deleted from the last, so one that is there has all before it.
  const missing: typeof chain = [];
  for (const link of chain.toReversed()) {
    if ((await store.get(PREFIX + link.id)) !== undefined) break;
    missing.unshift(link);
  }
  for (const { id, record } of missing) await store.set(PREFIX + id, record);
  return chain.at(-1)?.id;
}

/** The steps up to and with the one that has this id. */
export async function loadHistory(store: Store, lastId: string): Promise<Step[]> {
  const history: Step[] = [];
  for (let id: string | undefined = lastId; id !== undefined; ) {
    const record: SharedStep | undefined = await readRecord(store, PREFIX + id, format);
    if (!record)
      throw new TabwrightError(
        'store',
        `A checkpoint needs "${PREFIX}${id}", which is missing. Delete the checkpoint.`,
      );
    history.push(record.step);
    id = record.previous;
  }
  return history.reverse();
}

/** Deletes the steps of the runs that `isUnused` picks out. */
export async function deleteHistories(store: Store, isUnused: (runId: string) => boolean): Promise<void> {
  const ids = (await idsUnder(store, PREFIX)).filter((id) => isUnused(runIdIn(id)));
  for (const id of ids.sort().reverse()) await store.delete(PREFIX + id);
}

/** The id of a checkpoint, and that of a step, start with their run's. */
export function runIdIn(id: string): string {
  return id.slice(0, id.lastIndexOf('@'));
}
