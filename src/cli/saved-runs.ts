// The store, and the ways in which a user names a run in it.
import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { ConfigError } from '../core/errors.ts';
import type { Run } from '../core/run.ts';
import type { Store } from '../core/store.ts';
import { quote } from '../core/text.ts';
import { fileStore } from '../store/file-store.ts';
import { checkRecord } from '../store/records.ts';
import { listRuns, loadRun, type RunSummary, runFormat, runIds } from '../store/runs.ts';
import { toStore } from '../store/to-store.ts';
import { fileLabel, readJson } from './files.ts';
import type { Settings } from './settings-schema.ts';
import { warn } from './terminal.ts';

const DEFAULT_STORE = '.tabwright';
const DAY_MS = 86_400_000;

/** Nothing for `--store none`. */
export function storeOf({ store = DEFAULT_STORE, queue }: Settings): Store | undefined {
  if (store === 'none') return undefined;
  if (/^rediss?:\/\//.test(store)) return storeInRedis(store, queue);
  if (store.includes('://')) throw new ConfigError('--store takes a folder, a redis:// address, or none.');
  const files = fileStore(store);
  if (store !== DEFAULT_STORE) return files;
  return {
    ...files,
    async set(key, value) {
      // Nobody chose this folder, and a run that can be resumed holds cookies. Tests are saved on purpose.
      if (!existsSync(store) && mkdirSync(store, { recursive: true, mode: 0o700 }))
        writeFileSync(path.join(store, '.gitignore'), '*\n!/test.*.json\n');
      await files.set(key, value);
    },
  };
}

/** The store that a queue's workers share. It connects when it is first used. */
function storeInRedis(address: string, queue: string | undefined): Store {
  let opening: Promise<Store> | undefined;
  const open = async (): Promise<Store> => {
    const { connect, DEFAULT_QUEUE, redisStore, WAIT_FOR_RECONNECT } = await import('../integrations/queue/redis.ts');
    return redisStore(await connect(address, WAIT_FOR_RECONNECT), queue ?? DEFAULT_QUEUE);
  };
  const opened = (): Promise<Store> => {
    opening ??= open().catch((error) => {
      opening = undefined;
      throw error;
    });
    return opening;
  };
  return toStore({
    get: async (key: string) => (await opened()).get(key),
    set: async (key: string, value: unknown) => (await opened()).set(key, value),
    delete: async (key: string) => (await opened()).delete(key),
    keys: async (prefix: string) => (await opened()).keys(prefix),
  });
}

/** An address may hold a password, so it is never shown. */
function folderOf({ store }: Settings): string | undefined {
  return store?.includes('://') ? undefined : (store ?? DEFAULT_STORE);
}

export function requireStore(settings: Settings): Store {
  const store = storeOf(settings);
  if (!store) throw new ConfigError('This needs a store. Give --store a folder.');
  return store;
}

/** Newest first, and no older than `--days`. */
export async function recentRuns(settings: Settings): Promise<RunSummary[]> {
  const { runs, unreadable } = await listRuns(requireStore(settings));
  for (const { error } of unreadable) warn(error.message);
  const { days = Number.POSITIVE_INFINITY } = settings;
  return runs.filter(({ startedAt }) => Date.now() - Date.parse(startedAt) <= days * DAY_MS);
}

/** A run by its id, the start of its id, or `last`. */
export async function findStoredRun(name: string, settings: Settings): Promise<Run> {
  const store = requireStore(settings);
  const ids = await runIds(store);
  const [id, another] = ids.includes(name)
    ? [name]
    : name === 'last'
      ? [(await recentRuns(settings))[0]?.id]
      : ids.filter((each) => name && each.startsWith(name));
  if (another) throw new ConfigError(`More than one run starts with ${quote(name)}, such as ${id} and ${another}.`);
  const run = id && (await loadRun(store, id));
  if (run) return run;
  const place = folderOf(settings) ?? 'Redis';
  throw new ConfigError(
    ids.length
      ? `There is no run ${quote(name)} in ${place}. "tabwright runs" lists them.`
      : `There are no runs in ${place}. Make one with "tabwright run", or name another folder with --store.`,
  );
}

export function isFile(name: string): boolean {
  return name === '-' || name.endsWith('.json') || Boolean(statSync(name, { throwIfNoEntry: false })?.isFile());
}

/** A stored run, or one in a JSON file. */
export async function findRun(name = 'last', settings: Settings): Promise<Run> {
  return isFile(name) ? checkRecord(readJson(name), `in ${fileLabel(name)}`, runFormat) : findStoredRun(name, settings);
}

/** Enough of an id to name the run again. Only a random one can be cut. */
export function shortId(id: string): string {
  return /^[\da-f-]{36}$/.test(id) ? id.slice(0, 8) : id;
}
