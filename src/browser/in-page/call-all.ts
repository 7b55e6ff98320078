/** Each argument is wrapped, because a list would turn `undefined` into `null` on the way. */
export interface Call {
  name: string;
  args: Array<{ value: unknown }>;
}

export interface CallOutcome {
  value?: unknown;
  thrown?: string;
}

/** Makes several calls to this world's functions, in order. One that throws does not stop the rest. */
export function callAll(this: Record<string, (...args: unknown[]) => unknown>, calls: Call[]): Promise<CallOutcome[]> {
  const answer = async ({ name, args }: Call): Promise<CallOutcome> => {
    try {
      return { value: await this[name]?.(...args.map(({ value }) => value)) };
    } catch (error) {
      return { thrown: String(error) };
    }
  };
  return Promise.all(calls.map(answer));
}
