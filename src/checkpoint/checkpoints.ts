import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { ConfigError } from '../core/errors.ts';
import { type Events, emit } from '../core/events.ts';
import { anEmitter, checkOptions, objectWith } from '../core/options.ts';
import type { Step } from '../core/step.ts';
import type { Store } from '../core/store.ts';
import { quote } from '../core/text.ts';
import type { Usage } from '../core/usage.ts';
import type { Executor } from '../executor/executor.ts';
import { memoryStore } from '../store/memory-store.ts';
import { type Format, idsUnder, readRecord } from '../store/records.ts';
import { migrateStep, stepSchema, usageSchema } from '../store/runs.ts';
import { aStore, type StoreSource, toStore } from '../store/to-store.ts';
import { type BrowserState, browserStateSchema } from './browser-state.ts';
import { restore } from './restore.ts';
import { deleteHistories, loadHistory, runIdIn, saveHistory } from './shared-history.ts';
import { StateTracker } from './state-tracker.ts';

/** The browser at one moment, with how far its run had got. It holds cookies, so guard it like a password. */
export interface Checkpoint {
  version: 2;
  id: string;
  runId?: string;
  label?: string;
  /** ISO 8601. */
  createdAt: string;
  /** The active tab's address. */
  url: string;
  history: Step[];
  usage: Usage;
  /** @internal */
  browser: BrowserState;
}

/** What to keep beside the browser. An agent's checkpoints take these from its latest run. */
export type CheckpointDetails = Partial<Pick<Checkpoint, 'label' | 'runId' | 'history' | 'usage'>>;

const PREFIX = 'checkpoint/';

/** With `lastStep`, its history is kept apart, and shared with the run's other checkpoints. */
type StoredCheckpoint = Checkpoint & { lastStep?: string };

const format: Format<StoredCheckpoint> = {
  name: 'checkpoint',
  version: 2,
  schema: z.looseObject({
    version: z.literal([1, 2]),
    id: z.string(),
    runId: z.string().optional(),
    createdAt: z.string(),
    url: z.string(),
    history: z.array(stepSchema),
    lastStep: z.string().optional(),
    usage: usageSchema,
    browser: browserStateSchema,
  }) as z.ZodType<StoredCheckpoint>,
  migrate: (checkpoint) => ({ ...checkpoint, version: 2, history: checkpoint.history.map(migrateStep) }),
};

const detailsSchema = z.strictObject({
  label: z.string().optional(),
  runId: z.string().optional(),
  history: z.array(stepSchema).optional(),
  usage: usageSchema.optional(),
});

/** Saves the browser's state, and puts it back. A rollback cannot undo what a server did. */
export class Checkpoints {
  /** @internal The run that checkpoints belong to. */
  latestRun: CheckpointDetails | undefined;
  readonly #executor: Executor;
  readonly #tracker: StateTracker;
  readonly #store: Store;
  readonly #events: Events | undefined;

  /** Make it before the executor acts, so that it sees what is typed. With no store, checkpoints are kept in memory. */
  constructor(executor: Executor, options: { store?: StoreSource; events?: Events } = {}) {
    checkOptions('new Checkpoints', objectWith('execute', 'an Executor'), executor);
    checkOptions('new Checkpoints', z.strictObject({ store: aStore, events: anEmitter }).partial(), options);
    this.#executor = executor;
    this.#tracker = StateTracker.of(executor);
    this.#store = toStore(options.store ?? memoryStore());
    this.#events = options.events;
  }

  /** Saves the browser as it is now. Text is taken as the label. */
  async create(details: string | CheckpointDetails = {}): Promise<Checkpoint> {
    const given = typeof details === 'string' ? { label: details } : details;
    checkOptions('checkpoints.create', detailsSchema, given);
    const {
      runId,
      usage = { inputTokens: 0, outputTokens: 0, calls: 0 },
      history = [],
      ...rest
    } = { ...this.latestRun, ...given };
    const browser = await this.#tracker.capture();
    const checkpoint: Checkpoint = {
      version: 2,
      id: `${runId ?? ''}@${randomUUID().slice(0, 13)}`,
      ...(runId && { runId }),
      createdAt: new Date().toISOString(),
      url: browser.tabs.find(({ active }) => active)?.url ?? '',
      ...this.#executor.session.redactor.hide(JSON.parse(JSON.stringify({ ...rest, history, usage }))),
      browser,
    };
    const lastStep = runId && (await saveHistory(this.#store, runId, checkpoint.history));
    await this.#store.set(PREFIX + checkpoint.id, lastStep ? { ...checkpoint, history: [], lastStep } : checkpoint);
    emit(this.#events, { type: 'checkpoint', ...(runId && { runId }), id: checkpoint.id, step: history.length });
    return checkpoint;
  }

  /** The checkpoints of one run, or all in the store, oldest first. */
  async list(runId?: string): Promise<Checkpoint[]> {
    const ids = await checkpointIds(this.#store, runId);
    const found = await Promise.all(ids.map((id) => this.#read(id)));
    return found.flatMap((each) => each ?? []).sort((a, b) => a.createdAt.localeCompare(b.createdAt));
  }

  /** Throws if there is no such checkpoint, or its record is damaged or newer. */
  async get(id: string): Promise<Checkpoint> {
    const checkpoint = await this.#read(id);
    if (checkpoint) return checkpoint;
    throw new ConfigError(`There is no checkpoint ${quote(String(id))}. Pass an id from create() or list().`);
  }

  /** Puts back tabs, cookies, storage, what was typed and how far pages were scrolled. Returns the checkpoint. */
  async rollback(checkpoint: string | { id: string }, { signal }: { signal?: AbortSignal } = {}): Promise<Checkpoint> {
    const found = await this.get(typeof checkpoint === 'object' ? checkpoint.id : checkpoint);
    await restore(this.#executor, found.browser, signal);
    return found;
  }

  delete(id: string): Promise<void> {
    return deleteCheckpoints(this.#store, [id]);
  }

  /** @internal For one whose run has a newer checkpoint, so that the store need not be searched. */
  deleteSuperseded(id: string): Promise<void> {
    return this.#store.delete(PREFIX + id);
  }

  async #read(id: string): Promise<Checkpoint | undefined> {
    const stored = await readRecord(this.#store, PREFIX + id, format);
    if (!stored?.lastStep) return stored;
    const { lastStep, ...checkpoint } = stored;
    return { ...checkpoint, history: await loadHistory(this.#store, lastStep) };
  }
}

/** An id starts with its run's, so that a run's checkpoints are found without reading any. */
export async function checkpointIds(store: Store, runId?: string): Promise<string[]> {
  const ids = await idsUnder(store, PREFIX);
  return ids.filter((id) => runId === undefined || runIdIn(id) === runId);
}

/** When a checkpoint was taken, if it is still there. */
export async function checkpointTime(store: Store, id: string): Promise<string | undefined> {
  return (await readRecord(store, PREFIX + id, format))?.createdAt;
}

/** Deletes checkpoints, and the history of each run that is left with none. */
export async function deleteCheckpoints(store: Store, ids: string[]): Promise<void> {
  if (!ids.length) return;
  for (const id of ids) await store.delete(PREFIX + id);
  const unused = new Set(ids.map(runIdIn));
  for (const id of await checkpointIds(store)) unused.delete(runIdIn(id));
  await deleteHistories(store, (runId) => unused.has(runId));
}

export async function deleteCheckpointsOf(store: Store, runId: string): Promise<void> {
  for (const id of await checkpointIds(store, runId)) await store.delete(PREFIX + id);
  await deleteHistories(store, (each) => each === runId);
}
