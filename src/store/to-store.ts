import { z } from 'zod';
import { ConfigError, isKind, messageOf, TabwrightError } from '../core/errors.ts';
import { hasMethod } from '../core/options.ts';
import type { Store } from '../core/store.ts';
import { type KeyvLike, keyvStore } from './keyv-store.ts';

/** What the `store` option takes. */
export type StoreSource = Store | KeyvLike;

const EXPECTED = 'expected fileStore(dir), memoryStore() or a Keyv instance';

const has = (value: unknown, ...methods: string[]): boolean => methods.every((method) => hasMethod(value, method));
const isStore = (value: unknown): value is Store =>
  !(value instanceof Map) && has(value, 'get', 'set', 'delete', 'keys');
const isKeyv = (value: unknown): value is KeyvLike => has(value, 'get', 'set', 'delete', 'has', 'on');

export const aStore: z.ZodType = z.custom((value) => isStore(value) || isKeyv(value), EXPECTED);

const stores = new WeakMap<StoreSource, Store>();

/** A store or a Keyv instance, as a `Store` whose every failure is an error of kind `store`. */
export function toStore(source: StoreSource): Store {
  if (!isStore(source) && !isKeyv(source)) throw new ConfigError(`store: ${EXPECTED}.`);
  const store = stores.get(source) ?? explained(isStore(source) ? source : keyvStore(source));
  stores.set(source, store).set(store, store);
  return store;
}

function explained(store: Store): Store {
  return {
    get: (key) => asStoreCall(`read "${key}"`, async () => (await store.get(key)) ?? undefined),
    set: (key, value) => asStoreCall(`write "${key}"`, () => store.set(key, value)),
    delete: (key) => asStoreCall(`delete "${key}"`, () => store.delete(key)),
    keys: (prefix) => asStoreCall(`list "${prefix}"`, () => store.keys(prefix)),
  };
}

/** Makes any failure of `work` an error of kind `store`. */
export async function asStoreCall<T>(what: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    if (isKind(cause, 'store')) throw cause;
    throw new TabwrightError(
      'store',
      `The store could not ${what} (${messageOf(cause)}). Check that it can be reached and written to, and has room.`,
      { cause },
    );
  }
}
