// What the host, the worker and the interpreter inside it say to each other.
import type { Variables } from '../core/action.ts';

/** The name under which a script's lines appear in a stack trace. */
export const FILENAME = 'script.js';

/** What a script is given. */
export interface Globals {
  /** The names of the async functions that the host answers. */
  functions: string[];
  variables: Variables;
}

export interface SandboxJob extends Globals {
  /** The body of an async function. */
  code: string;
  /** Another body that must compile, or nothing runs. */
  probe?: string;
}

export interface WorkerSetup extends SandboxJob {
  /** An expression whose value is the exports of guest.ts. */
  guest: string;
  /** The file from which QuickJS's packages are resolved. */
  hostFile: string;
  /** Of a `BusyClock`. */
  clock: SharedArrayBuffer;
  memoryMb: number;
  outputBytes: number;
}

/** The host's answer to a call. */
export type HostAnswer = { value: unknown } | { kind: string; message: string };

/** What a script wants next, once it can compute no further. */
export type SandboxTurn =
  | { type: 'call'; name: string; input?: unknown; stack: string }
  | { type: 'returned'; json?: string }
  /** `call` is the position of the call whose failure this is. */
  | { type: 'threw'; message: string; stack: string; call?: number };

export type WorkerMessage = { memoryMb: number; outputBytes: number } & (
  | { type: 'ready' }
  | { type: 'log'; text: string }
  /** A `Turn`, as JSON that the script may have tampered with. */
  | { type: 'turn'; json: string }
  | { type: 'syntax'; message: string; stack: string; inProbe: boolean }
  | { type: 'exceeded'; limit: 'memoryMb' | 'outputBytes' }
);
