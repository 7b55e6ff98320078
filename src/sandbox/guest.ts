// Runs inside QuickJS, beside the script. Only strings pass in and out, and calls queue here, under the memory cap.
import type { Globals, HostAnswer, SandboxTurn } from './protocol.ts';

/** How the worker drives a script. */
export interface Guest {
  start(script: () => Promise<unknown>): void;
  /** Settles the call that `turn` last gave. */
  answer(json: string): void;
  turn(): string;
}

interface HostCall {
  name: string;
  input: unknown;
  stack: string;
  promise: Watched;
  resolve(value: unknown): void;
  reject(error: Error): void;
}

/** QuickJS does not report unhandled rejections, so a promise notes whether anything waits for it. */
class Watched extends Promise<unknown> {
  awaited = false;

  // biome-ignore lint/suspicious/noThenProperty: it is a promise
  override then<A, B>(
    ...handlers: [((value: unknown) => A | PromiseLike<A>)?, ((error: unknown) => B | PromiseLike<B>)?]
  ): Promise<A | B> {
    this.awaited = true;
    return super.then(...handlers);
  }
}

const { parse, stringify } = JSON;

function show(value: unknown): string {
  return typeof value === 'object' && !(value instanceof Error) ? stringify(value) : String(value);
}

export function install(globalsJson: string, write: (line: string) => void): Guest {
  const { functions, variables }: Globals = parse(globalsJson);
  const queue: HostCall[] = [];
  const failedCalls = new Map<unknown, number>();
  let answered = 0;
  let ending: SandboxTurn | undefined;

  const fail = (error: unknown): void => {
    if (ending?.type === 'threw') return;
    const stack = error instanceof Error ? (error.stack ?? '') : '';
    ending = { type: 'threw', message: show(error), stack, call: failedCalls.get(error) };
  };

  const log = (...values: unknown[]): void => write(values.map(show).join(' '));
  Object.assign(globalThis, { variables, log, console: { log, info: log, warn: log, error: log } });
  for (const name of functions) {
    const call = (given: unknown): Promise<unknown> => {
      const [input] = parse(stringify([given]));
      let settle!: Pick<HostCall, 'resolve' | 'reject'>;
      const promise = new Watched((resolve, reject) => {
        settle = { resolve, reject };
      });
      queue.push({ name, input, stack: new Error().stack ?? '', promise, ...settle });
      return promise;
    };
    Object.assign(globalThis, { [name]: call });
  }

  return {
    start(script) {
      script()
        .then((value) => {
          ending ??= { type: 'returned', json: stringify(value) };
        })
        .catch(fail);
    },

    answer(json) {
      const answer: HostAnswer = parse(json);
      const { resolve, reject, promise, stack } = queue.shift() as HostCall;
      const position = answered++;
      if (!('kind' in answer)) return resolve(answer.value);
      const error = Object.assign(new Error(answer.message), { kind: answer.kind, stack });
      failedCalls.set(error, position);
      // A forgotten `await` must not hide a failure.
      if (ending || !promise.awaited) fail(error);
      else reject(error);
    },

    turn() {
      const [next] = queue;
      if (next && ending?.type !== 'threw')
        return stringify({ type: 'call', name: next.name, input: next.input, stack: next.stack });
      return stringify(
        ending ?? { type: 'threw', message: 'It awaits a promise that nothing will settle.', stack: '' },
      );
    },
  };
}
