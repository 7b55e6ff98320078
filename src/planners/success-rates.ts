// How often each template and remedy has worked, kept in the agent's store.
import pLimit, { type LimitFunction } from 'p-limit';
import { z } from 'zod';
import { messageOf } from '../core/errors.ts';
import type { Store } from '../core/store.ts';
import { memoryStore } from '../store/memory-store.ts';
import { type Format, readRecord } from '../store/records.ts';
import { type StoreSource, toStore } from '../store/to-store.ts';

/** How something has fared. `rate` is from 0 to 1. */
export interface SuccessRate {
  tries: number;
  successes: number;
  rate: number;
}

export interface SuccessRates {
  templates: Array<{ name: string } & SuccessRate>;
  /** `site` is an origin, and `kind` that of the failure. */
  remedies: Array<{ site: string; kind: string; remedy: string } & SuccessRate>;
}

export type Counts = Record<string, Omit<SuccessRate, 'rate'>>;

export const TEMPLATES_KEY = 'rates/templates';
/** Followed by a site. Its counts are named `<kind> <remedy>`. */
export const REMEDIES_PREFIX = 'rates/remedies/';

const VERSION = 1;
const count = z.number().int().min(0);
const FORMAT: Format<{ counts: Counts }> = {
  name: 'success record',
  version: VERSION,
  schema: z.object({
    version: z.literal(VERSION),
    counts: z.record(z.string(), z.object({ tries: count.min(1), successes: count })),
  }),
};

/** Agents that share a store take turns, so that no count is lost within a process. */
const writeQueues = new WeakMap<Store, LimitFunction>();

/** Counts outcomes. It is only an aid, so a store that fails gives a warning and never disturbs a run. */
export class SuccessCounter {
  readonly #store: Store;

  constructor(store: StoreSource = memoryStore()) {
    this.#store = toStore(store);
  }

  async read(key: string): Promise<Counts> {
    return (await countsAt(this.#store, key).catch(warn)) ?? {};
  }

  add(key: string, name: string, worked: boolean): Promise<void> {
    const write = async (): Promise<void> => {
      const counts = await countsAt(this.#store, key);
      const { tries = 0, successes = 0 } = counts[name] ?? {};
      counts[name] = { tries: tries + 1, successes: successes + Number(worked) };
      await this.#store.set(key, { version: VERSION, counts });
    };
    const inTurn = writeQueues.get(this.#store) ?? pLimit(1);
    writeQueues.set(this.#store, inTurn);
    return inTurn(write).catch(warn);
  }
}

/** Reads how the script templates, and the remedies on each site, have fared for the agents that use `store`. */
export async function successRates(source: StoreSource): Promise<SuccessRates> {
  const store = toStore(source);
  const ratesAt = async (key: string): Promise<SuccessRates['templates']> =>
    Object.entries(await countsAt(store, key)).map(([name, { tries, successes }]) => ({
      name,
      tries,
      successes,
      rate: successes / tries,
    }));
  const remedies: SuccessRates['remedies'] = [];
  for (const key of (await store.keys(REMEDIES_PREFIX)).sort()) {
    for (const { name, ...rate } of await ratesAt(key)) {
      const [kind = '', remedy = ''] = name.split(' ');
      remedies.push({ site: key.slice(REMEDIES_PREFIX.length), kind, remedy, ...rate });
    }
  }
  return { templates: await ratesAt(TEMPLATES_KEY), remedies };
}

async function countsAt(store: Store, key: string): Promise<Counts> {
  return (await readRecord(store, key, FORMAT))?.counts ?? {};
}

function warn(error: unknown): undefined {
  process.emitWarning(`Success rates are not being kept: ${messageOf(error)}`);
  return undefined;
}
