import type { Store } from '../core/store.ts';

/** A store that lasts as long as the process. */
export function memoryStore(): Store {
  const texts = new Map<string, string>();
  return {
    get: async (key) => (texts.has(key) ? JSON.parse(texts.get(key) ?? '') : undefined),
    set: async (key, value) => void texts.set(key, JSON.stringify(value)),
    delete: async (key) => void texts.delete(key),
    keys: async (prefix) => [...texts.keys()].filter((key) => key.startsWith(prefix)),
  };
}
