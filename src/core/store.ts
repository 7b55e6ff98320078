/** Somewhere to keep JSON between runs. Keys look like `run/<id>`; any text is allowed after the slash. */
export interface Store {
  get(key: string): Promise<unknown>;
  set(key: string, value: unknown): Promise<void>;
  delete(key: string): Promise<void>;
  /** The keys that start with `prefix`, in no order. */
  keys(prefix: string): Promise<string[]>;
}

/** Starts the keys that hold the changes to another record. */
export const AMENDMENT_PREFIX = 'amendment/';
