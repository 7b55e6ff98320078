// Runs untrusted JavaScript in QuickJS, in a thread of its own.
import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import { z } from 'zod';
import { abortError, checkSignal, within } from '../core/deadline.ts';
import { messageOf, TabwrightError } from '../core/errors.ts';
import { clip } from '../core/text.ts';
import { BusyClock } from './busy-clock.ts';
import guest from './guest.ts?page';
import { exceeded, type ScriptLimits } from './limits.ts';
import { FILENAME, type HostAnswer, type SandboxJob, type WorkerMessage, type WorkerSetup } from './protocol.ts';
import program from './worker.ts?worker';

/** Answers one of a script's calls. A returned error is thrown into the script; a thrown one ends it. */
export type Host = (name: string, input: unknown) => Promise<{ value: unknown } | TabwrightError>;

/** In an application that is bundled as CommonJS, `import.meta` is empty. */
const HOST_FILE = import.meta.url ?? __filename;
const WATCH_MS = 20;
/** Under Bun, a thread that is inside one of QuickJS's built-ins ends only when that returns. */
const TERMINATE_MS = 5_000;
const LONGEST_ERROR = 1_000;

const turnSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('call'), name: z.string(), input: z.unknown().optional(), stack: z.string() }),
  z.object({ type: z.literal('returned'), json: z.string().optional() }),
  z.object({ type: z.literal('threw'), message: z.string(), stack: z.string(), call: z.number().optional() }),
]);

/** One run of one script. What it logged and used can be read however it ended. */
export class Sandbox {
  readonly logs: string[] = [];
  readonly used = { cpuMs: 0, memoryMb: 0, outputBytes: 0 };
  /** Where the script failed, when that is known. */
  line: number | undefined;
  /** By the position of each call, the error that it was answered with. */
  readonly #failures: Array<TabwrightError | undefined> = [];

  constructor(
    private readonly job: SandboxJob,
    private readonly limits: Required<ScriptLimits>,
    private readonly host: Host,
  ) {}

  /** Resolves with what the script returned. Calls reach the host one at a time, and none outlives this. */
  async run(signal: AbortSignal): Promise<unknown> {
    checkSignal(signal);
    const { memoryMb, outputBytes } = this.limits;
    const clock = new BusyClock();
    const worker = new Worker(program, {
      eval: true,
      env: {},
      execArgv: [],
      resourceLimits: { stackSizeMb: 8 },
      workerData: {
        ...this.job,
        guest,
        hostFile: HOST_FILE,
        clock: clock.buffer,
        memoryMb,
        outputBytes,
      } satisfies WorkerSetup,
    });
    const overrun = new AbortController();
    const stop = AbortSignal.any([signal, overrun.signal]);
    let unwatch: (() => void) | undefined;
    try {
      for await (const [message] of on(worker, 'message', { signal: stop }) as AsyncIterable<[WorkerMessage]>) {
        checkSignal(stop);
        Object.assign(this.used, { memoryMb: message.memoryMb, outputBytes: message.outputBytes });
        if (message.type === 'ready') unwatch = this.#watch(clock, overrun);
        const ending = await this.#hear(message, worker);
        if (ending) return ending.value;
      }
    } catch (cause) {
      if (cause instanceof TabwrightError) throw cause;
      if (stop.aborted) throw abortError(stop);
      throw new TabwrightError('script', `The sandbox broke down: ${messageOf(cause)}`, { cause });
    } finally {
      unwatch?.();
      await within(TERMINATE_MS, worker.terminate());
    }
  }

  /** QuickJS cannot interrupt its own built-ins, so the thread's busy time is watched from outside. */
  #watch(clock: BusyClock, overrun: AbortController): () => void {
    const read = (): { busy: number; cpu: number } => {
      const { user, system } = process.cpuUsage();
      return { busy: clock.ms, cpu: (user + system) / 1_000 };
    };
    let last = read();
    let spent = 0;
    const measure = (): void => {
      const now = read();
      // On a loaded machine a busy thread mostly waits for a core, but it cannot have had more than the process did.
      spent += Math.max(0, Math.min(now.busy - last.busy, now.cpu - last.cpu));
      last = now;
      this.used.cpuMs = Math.ceil(spent);
      if (spent > this.limits.cpuMs) overrun.abort(exceeded('cpuMs', this.limits));
    };
    const timer = setInterval(measure, WATCH_MS);
    return () => {
      clearInterval(timer);
      measure();
    };
  }

  async #hear(message: WorkerMessage, worker: Worker): Promise<{ value: unknown } | undefined> {
    switch (message.type) {
      case 'ready':
        return void worker.postMessage(undefined);
      case 'log':
        return void this.logs.push(message.text);
      case 'exceeded':
        throw exceeded(message.limit, this.limits);
      case 'syntax': {
        this.line = lineIn(message.stack);
        const hint = message.inProbe
          ? ' Note that {{name}} works only inside quotes; elsewhere write variables.name.'
          : '';
        throw new TabwrightError('script', `SyntaxError: ${message.message}.${hint}`);
      }
    }
    const turn = turnSchema.parse(JSON.parse(message.json));
    if (turn.type === 'returned') return { value: turn.json === undefined ? undefined : JSON.parse(turn.json) };
    this.line = lineIn(turn.stack);
    if (turn.type === 'threw')
      throw this.#failures[turn.call ?? -1] ?? new TabwrightError('script', clip(turn.message, LONGEST_ERROR));
    if (!this.job.functions.includes(turn.name)) throw new TabwrightError('script', 'It called an unknown function.');

    const reply = await this.host(turn.name, turn.input ?? undefined);
    const failed = reply instanceof TabwrightError;
    this.#failures.push(failed ? reply : undefined);
    this.line = undefined;
    worker.postMessage(
      JSON.stringify((failed ? { kind: reply.kind, message: reply.message } : reply) satisfies HostAnswer),
    );
    return undefined;
  }
}

function lineIn(stack: string): number | undefined {
  return Number.parseInt(stack.split(`${FILENAME}:`)[1] ?? '', 10) || undefined;
}
