import { once } from 'node:events';
import type { Settings } from './settings-schema.ts';

/** What a command is called with. */
export interface Invocation {
  args: Array<string | undefined>;
  settings: Settings;
  /** Fires on Ctrl+C, and on a request to terminate. */
  signal: AbortSignal;
}

/** Does a command's work, and gives its exit code. */
export type CommandHandler = (invocation: Invocation) => Promise<number>;

/** For a command that goes on until it is told to stop. */
export async function untilAborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, 'abort');
}
