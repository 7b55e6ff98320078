// Keyv is built for caches: it turns a failure into a miss or an event. A run that was not saved must not pass unnoticed.

import pLimit from 'p-limit';
import { z } from 'zod';
import { AMENDMENT_PREFIX, type Store } from '../core/store.ts';

/** The part of a Keyv instance that is used. */
export interface KeyvLike {
  get(key: string): Promise<unknown>;
  set(key: string, value: unknown): Promise<unknown>;
  delete(key: string): Promise<unknown>;
  has(key: string): Promise<unknown>;
  on(event: 'error', listener: (error: unknown) => void): unknown;
  iterator?(...args: never[]): AsyncIterable<unknown>;
}

/** A Redis client queues commands for as long as its server is away. */
const PATIENCE_MS = 15_000;
/** Where the keys are listed for an adapter that cannot list them itself. */
const INDEX = 'index/keys';

export function keyvStore(keyv: KeyvLike): Store {
  const watched = watcher(keyv);
  const get = (key: string): Promise<unknown> =>
    // Unlike `get`, `has` reports a failure.
    watched(async () => (await keyv.get(key)) ?? ((await keyv.has(key)) ? keyv.get(key) : undefined));
  const set = (key: string, value: unknown): Promise<void> =>
    watched(async () => {
      // Through JSON, so that every adapter gives back the same thing.
      if ((await keyv.set(key, JSON.parse(JSON.stringify(value)))) === false) throw new Error('Keyv refused it');
    });

  const indexed = async (): Promise<string[]> => z.array(z.string()).parse((await get(INDEX)) ?? []);
  const inTurn = pLimit(1);
  const index = async (key: string, present: boolean): Promise<void> => {
    // Amendments are found through their record, and there are many.
    if (keyv.iterator || key.startsWith(AMENDMENT_PREFIX)) return;
    await inTurn(async () => {
      const keys = await indexed();
      if (keys.includes(key) !== present) await set(INDEX, present ? [...keys, key] : keys.filter((k) => k !== key));
    });
  };

  return {
    get,
    set: (key, value) => set(key, value).then(() => index(key, true)),
    delete: (key) => watched(() => keyv.delete(key)).then(() => index(key, false)),
    async keys(prefix) {
      const entries = keyv.iterator?.()[Symbol.asyncIterator]();
      const keys = new Set(entries ? [] : await indexed());
      while (entries) {
        const { done, value } = await watched(() => entries.next());
        if (done) break;
        if (Array.isArray(value)) keys.add(value[0]);
      }
      return [...keys].filter((key) => key.startsWith(prefix));
    },
  };
}

/** Makes a call reject when Keyv emits an error during it, or gives no answer. */
function watcher(keyv: KeyvLike): <T>(call: () => Promise<T>) => Promise<T> {
  const waiting = new Set<(error: unknown) => void>();
  keyv.on('error', (error) => {
    for (const reject of waiting) reject(error);
  });
  return <T>(call: () => Promise<T>) => {
    let done = (): void => {};
    return new Promise<T>((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`no answer in ${PATIENCE_MS / 1000} s`)), PATIENCE_MS);
      done = () => {
        clearTimeout(timer);
        waiting.delete(reject);
      };
      waiting.add(reject);
      call().then(resolve, reject);
    }).finally(() => done());
  };
}
