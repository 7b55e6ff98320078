import type { Settings } from './schema.ts';

/** What a command is called with. */
export interface Invocation {
  args: Array<string | undefined>;
  settings: Settings;
  /** Fires on Ctrl+C, and on a request to terminate. */
  signal: AbortSignal;
}

/** Does a command's work, and gives its exit code. */
export type Perform = (invocation: Invocation) => Promise<number>;
